"""Assembles a student's file as its `Staging` says."""

import re
from collections.abc import Collection, Iterable, Iterator

from asm.diagnostics import MOST_ERRORS, NearMisses, Remark, Token
from asm.dialect import Control, signed
from asm.flow.blocks import registers_written
from asm.misasim.assembler import Assembly, assemble
from asm.misasim.dialect import MISASIM
from asm.program import DataLabels, Program
from harness.languages.assembly.staging import MEMORY, Staging
from harness.support.errors import GraderError

DIALECT = MISASIM
_WHOLE_FILE = Token("", 1, 1)
_NAME = re.compile(r"(?<![\w$.])\w+")
# A saved register starts with this plus its number, which no function arrives at by chance.
_CALLERS_VALUE = 0x5A7ED000


def staged(source: str, staging: Staging, strict: bool, most_instructions: int, memory_bytes: int) -> Assembly:
    """Raises GraderError if a staff file is at fault."""
    if staging == Staging():
        return assemble(source, strict, most_instructions, memory_bytes)
    files = _Files(source, staging)
    given = {files.label(name): tuple(map(signed, words)) for name, words in staging.given}
    room = {files.label(name): count for name, count in staging.results}
    program, remarks = assemble(files.text, strict, most_instructions, memory_bytes, given=given, room=room)
    remarks = files.for_the_student(remarks)
    if program is None:
        return Assembly(None, remarks)
    errors = [*_banned_uses(program, staging.bans, files.own_lines), *_missing_labels(program, staging, files)]
    if not errors:
        program = _started(program, staging, files)
        if program.data_end > memory_bytes:
            errors = [Remark("error", _WHOLE_FILE, "the data leaves no room in memory for the arguments")]
    if errors:
        return Assembly(None, sorted([*remarks, *errors[:MOST_ERRORS]], key=lambda remark: remark.at.line))
    if MEMORY in map(str.lower, staging.bans):
        program = _confined(program, {*map(files.label, staging.shared_labels), *files.staff_labels}, files)
    # Cases know the staff's labels by the names that the staff wrote.
    aliases = {name: program.data_labels[new] for name, new in files.renamed.items() if new in program.data_labels}
    return Assembly(program._replace(data_labels=program.data_labels | aliases), remarks)


def _labels_in(lines: Iterable[str]) -> set[str]:
    return {label.text for statement in DIALECT.syntax.parse(lines) for label in statement.labels}


class _Files:
    """The student's lines, then the staff's. Where both define a label, each uses its own, and a case the staff's."""

    def __init__(self, source: str, staging: Staging) -> None:
        lines = source.split("\n")
        self.own_lines = len(lines)
        self._places: list[str] = []
        staff: list[str] = []
        for name, text in staging.staff_files:
            added = [DIALECT.idioms["code"], *text.split("\n")]
            self._places += [f"{name}, line {number}" for number in range(len(added))]
            staff += added
        own, theirs = _labels_in(lines if staff else ()), _labels_in(staff)
        taken = own | theirs
        self.renamed: dict[str, str] = {}
        for name in sorted(own & theirs):
            new = f"{name}Staff"
            while new in taken:
                new += "0"
            taken.add(new)
            self.renamed[name] = new
        self.staff_labels = set(map(self.label, theirs))
        self.main = next((self.label(name) for name in sorted(theirs) if name.lower() == "main"), "")
        self.text = "\n".join([*lines, *map(self._with_new_labels, staff)])
        self.arguments = range(0)

    def label(self, name: str) -> str:
        return self.renamed.get(name, name)

    def _with_new_labels(self, line: str) -> str:
        for labels, _, operands in DIALECT.syntax.parse([line]):
            for token in reversed([*labels, *operands]):
                text = _NAME.sub(lambda found: self.label(found[0]), token.text)
                line = line[: token.column - 1] + text + line[token.column - 1 + len(token.text) :]
        return line

    def for_the_student(self, remarks: list[Remark]) -> list[Remark]:
        """An error in a staff file is the student's only if it names a label that their file lacks."""
        own = [each for each in remarks if each.at.line <= self.own_lines]
        if any(each.kind == "error" for each in own):
            return own
        for remark in remarks:
            if remark.at.line > self.own_lines and remark.kind == "error":
                place = self._places[remark.at.line - self.own_lines - 1]
                if not remark.message.endswith("is not defined"):
                    raise GraderError(f"{place}: {remark.message}")
                own.append(Remark("error", _WHOLE_FILE, f"the file has no label {remark.at.text}, which {place} uses"))
        return own


def _banned_uses(program: Program, bans: Collection[str], last_line: int) -> Iterator[Remark]:
    """The return through the link register is no use of it, since no program can end without one."""
    dialect, names = program.dialect, {ban.lower() for ban in bans}
    registers = {dialect.syntax.register(ban): ban for ban in bans}
    for each in program.instructions if bans else ():
        is_return = each.control is Control.INDIRECT and each.sources == (dialect.link,)
        used = [*(() if is_return else each.sources), *registers_written(each, {})]
        banned = [each.name] * (each.name in names) + [registers[number] for number in used if number in registers]
        if banned and each.line <= last_line:
            _, opcode, operands = next(dialect.syntax.parse([program.lines[each.line - 1]]))
            named = (token for token in operands if registers.get(dialect.syntax.register(token.text) or -1))
            at = opcode if each.name in names else next(named, opcode)
            assert at is not None
            message = f"{banned[0]} is banned in this assignment"
            yield Remark("error", at._replace(line=each.line), message, "do the same without it")


def _missing_labels(program: Program, staging: Staging, files: _Files) -> Iterator[Remark]:
    wanted = {name: "in its data, where the input is put" for name, _ in staging.given}
    wanted |= {name: "in its data, where a result is read" for name, _ in staging.results if name not in wanted}
    missing = {name: use for name, use in wanted.items() if files.label(name) not in program.data_labels}
    if staging.call and program.index_at(program.code_labels.get(files.label(staging.call), -1)) is None:
        missing[staging.call] = "on an instruction, which is the function to call"
    for name, use in missing.items():
        meant = NearMisses({*program.code_labels, *program.data_labels} - {name, *wanted}).meant_by(name)
        tip = f"rename {meant} to {name}" if meant else "spell each label as the assignment does"
        yield Remark("error", _WHOLE_FILE, f"the file has no label {name} {use}", tip)


def _started(program: Program, staging: Staging, files: _Files) -> Program:
    """Starts it at the function to call, or else at the staff's main, with a caller's values in the saved registers."""
    dialect, start = program.dialect, files.label(staging.call) or files.main
    program = program._replace(entry=program.index_at(program.code_labels.get(start, -1)) or 0)
    if not start:
        return program
    data, end, values = dict(program.data), program.data_end, []
    for argument in staging.arguments:
        if isinstance(argument, int):
            values.append(signed(argument))
        elif isinstance(argument, str):
            values.append(program.data_labels[files.label(argument)])
        else:
            values.append(end)
            data |= {end + 4 * offset: signed(word) for offset, word in enumerate(argument)}
            # The gap makes a load past the end a fault.
            end += 4 * len(argument) + 4
    files.arguments = range(program.data_end, end)
    saved = ((number, _CALLERS_VALUE + number) for number in dialect.saved_registers)
    registers = (*zip(dialect.argument_registers, values, strict=False), *saved)
    return program._replace(data=data, data_end=end, first_registers=registers)


def _confined(program: Program, labels: Collection[str], files: _Files) -> Program:
    """The student's own words are left undefined, so that a load from one faults as a store does."""
    finder = DataLabels(program)
    extents = (finder.at(program.data_labels[name]) for name in labels if name in program.data_labels)
    usable = (*(range(each.start, each.end) for each in extents if each), files.arguments)
    data = {address: word for address, word in program.data.items() if any(address in each for each in usable)}
    return program._replace(data=data, usable=usable)
