"""Assembles a student's file as its `Staging` says."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from asm.diagnostics import MOST_ERRORS, NearMisses, Remark, Token
from asm.dialect import Control, Dialect, signed
from asm.dialects import dialect_named, told_once
from asm.flow.blocks import registers_written
from asm.misasim.assembler import assemble
from asm.program import Assembly, DataLabels, Instruction, Program, place_of
from harness.languages.assembly.staging import MEMORY, PSEUDO, Staging
from harness.support.errors import GraderError

_WHOLE_FILE = Token("", 1, 1)
_NAME = re.compile(r"(?<![\w$.])\w+")
_INCLUDE = re.compile(r'^[^#"\n]*\.include\s+"([^"\n]+)"', re.MULTILINE | re.IGNORECASE)
# A saved register starts with this plus its number, which no function arrives at by chance.
_CALLERS_VALUE = 0x5A7ED000
# Keeps a place between the student's code and the staff's.
_FENCE = "jr $31  # the end of your file"


def first_cause(remarks: list[Remark], source: str, dialect: Dialect) -> list[Remark]:
    """The remarks on a file that does not build, or one error if it is in another language or dialect."""
    from harness.support.source_signs import wrong_language

    cause = wrong_language(source, "mips")
    return [Remark("error", _WHOLE_FILE, cause)] if cause else told_once(remarks, source, dialect)


def staged(source: str, staging: Staging, strict: bool, most_instructions: int, memory_bytes: int) -> Assembly:
    """Raises GraderError if a staff file is at fault."""
    if staging == Staging():
        program, remarks = assemble(source, strict, most_instructions, memory_bytes)
        return Assembly(program, remarks if program else first_cause(remarks, source, dialect_named(staging.dialect)))
    files = _Files(source, staging)
    given = {files.label(name): tuple(map(signed, words)) for name, words in staging.given}
    room = {files.label(name): count for name, count in staging.results}
    if files.dialect.is_standard:
        from asm.standard import assembler

        assembly = assembler.assemble(
            files.sources,
            files.dialect,
            folder=Path(staging.folder) if staging.folder else None,
            includes=files.includes,
            max_instructions=most_instructions,
            given=given,
            room=room,
        )
    else:
        assembly = assemble(files.text, strict, most_instructions, memory_bytes, given=given, room=room)
    program, remarks = assembly.program, files.for_the_student(assembly)
    if program is None:
        return Assembly(None, first_cause(remarks, source, files.dialect))
    errors = [*_banned_uses(program, staging.bans, files.own_lines), *_missing_labels(program, staging, files)]
    if not errors:
        program = _started(_fenced(program, files) if files.sources[1:] else program, staging, files)
        dialect = program.dialect
        if program.data_end > (dialect.data_bottom + dialect.data_bytes if dialect.is_standard else memory_bytes):
            errors = [Remark("error", _WHOLE_FILE, "the data leaves no room in memory for the arguments")]
    if errors:
        return Assembly(None, sorted([*remarks, *errors[:MOST_ERRORS]], key=lambda remark: remark.at.line))
    if MEMORY in map(str.lower, staging.bans):
        program = _confined(program, {*map(files.label, staging.shared_labels), *files.staff_labels}, files)
    # Cases know the staff's labels by the names that the staff wrote.
    aliases = {name: program.data_labels[new] for name, new in files.renamed.items() if new in program.data_labels}
    return Assembly(program._replace(data_labels=program.data_labels | aliases), remarks)


def labels_in(lines: Iterable[str], dialect: Dialect) -> set[str]:
    return {label.text for statement in dialect.syntax.parse(lines) for label in statement.labels}


def words_in(text: str) -> set[str]:
    """Those that could be labels, so not the t1 of $t1."""
    return set(_NAME.findall(text))


class _Files:
    """The student's lines, then the staff's. Where both define a label, each uses its own, and a case the staff's."""

    def __init__(self, source: str, staging: Staging) -> None:
        lines = source.split("\n")
        self.own_lines = len(lines)
        self._places: list[str] = []
        staff: list[str] = []
        self.dialect = dialect = dialect_named(staging.dialect)
        # A staff file that is included is built there, and not a second time.
        texts = [source, *dict(staging.staff_files).values()] if dialect.is_standard and staging.staff_files else []
        included = {name for text in texts for name in _INCLUDE.findall(text)}
        self.includes = {name: text for name, text in staging.staff_files if name in included}
        linked = [(name, text.split("\n")) for name, text in staging.staff_files if name not in included]
        if linked:
            linked.insert(0, ("the end of the file", [_FENCE]))
        for name, theirs_lines in linked:
            added = [dialect.idioms["code"], *theirs_lines]
            self._places += [f"{name}, line {number}" for number in range(len(added))]
            staff += added
        own, theirs = labels_in(lines if staff else (), dialect), labels_in(staff, dialect)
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
        self.sources = [("", source), *((name, "\n".join(map(self._with_new_labels, each))) for name, each in linked)]
        self.text = f"\n{dialect.idioms['code']}\n".join(text for _, text in self.sources)
        self.arguments = range(0)

    def label(self, name: str) -> str:
        return self.renamed.get(name, name)

    def _with_new_labels(self, line: str) -> str:
        for labels, _, operands in self.dialect.syntax.parse([line]):
            for token in reversed([*labels, *(each for each in operands if not each.text.startswith(("'", '"')))]):
                text = _NAME.sub(lambda found: self.label(found[0]), token.text)
                line = line[: token.column - 1] + text + line[token.column - 1 + len(token.text) :]
        return line

    def for_the_student(self, assembly: Assembly) -> list[Remark]:
        """An error in a staff file is the student's only if it names a label that their file lacks."""
        remarks = assembly.remarks
        own = [each for each in remarks if each.at.line <= self.own_lines]
        if any(each.kind == "error" for each in own):
            return own
        for remark in remarks:
            if remark.at.line > self.own_lines and remark.kind == "error":
                name, number = place_of(remark.at.line, assembly.files)
                place = f"{name}, line {number}" if name else self._places[remark.at.line - self.own_lines - 1]
                if name in self.includes:
                    # Where it was included may be the cause.
                    own.append(Remark("error", _WHOLE_FILE, f"{place}: {remark.message}"))
                    continue
                if not remark.message.endswith("is not defined"):
                    raise GraderError(f"{place}: {remark.message}")
                own.append(Remark("error", _WHOLE_FILE, f"the file has no label {remark.at.text}, which {place} uses"))
        return own


def _banned_uses(program: Program, bans: Collection[str], last_line: int) -> Iterator[Remark]:
    """A ban is on what is written, not on what a pseudo-instruction stands for.

    The return through the link register is no use of it, since no program can end without one.
    """
    dialect, names = program.dialect, {ban.lower() for ban in bans}
    registers = {dialect.syntax.register(ban): ban for ban in bans}
    seen: set[int] = set()
    for each in program.instructions if bans else ():
        is_return = each.control is Control.INDIRECT and each.sources == (dialect.link,)
        used = [*(() if is_return else each.sources), *registers_written(each, {})]
        used = [number for number in used if not (each.pseudo and number in (0, dialect.assembler_register))]
        written = each.pseudo or each.name
        banned = [written] * (written in names)
        if each.pseudo and PSEUDO in names:
            banned.append(f"{'this form of ' * (written in dialect.operations)}{written}, a pseudo-instruction,")
        is_by_name = bool(banned)
        banned += [registers[number] for number in used if number in registers]
        if banned and each.line <= last_line and each.line not in seen:
            seen.add(each.line)
            _, opcode, operands = next(dialect.syntax.parse([program.lines[each.line - 1]]))
            named = (token for token in operands if registers.get(dialect.syntax.register(token.text) or -1))
            at = (opcode if is_by_name else next(named, opcode)) or _WHOLE_FILE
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


def _fenced(program: Program, files: _Files) -> Program:
    """To run past the student's last instruction is to run past the program's, and not into the staff's code."""
    code, line = list(program.instructions), program.lines.index(_FENCE, files.own_lines) + 1
    at = next(index for index, each in enumerate(code) if each.line == line)
    last_line = min(code[at - 1].line, files.own_lines) if at else 1
    code[at] = Instruction(program.dialect.operations["j"], last_line, None, (), program.address_of(len(code)))
    return program._replace(instructions=tuple(code), own_lines=files.own_lines)


def _started(program: Program, staging: Staging, files: _Files) -> Program:
    """Starts it at the function to call, or else at the staff's main, with a caller's values in the saved registers."""
    dialect, start = program.dialect, files.label(staging.call) or files.main
    if not start:
        return program
    program = program._replace(entry=program.index_at(program.code_labels.get(start, -1)) or 0)
    if dialect.is_standard and not staging.call:
        return program
    data, end, values = dict(program.data), program.data_end + -program.data_end % 4, []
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
    preset = {dialect.stack_pointer, *dict(dialect.first_registers)}
    saved = ((number, _CALLERS_VALUE + number) for number in dialect.saved_registers if number not in preset)
    registers = (*zip(dialect.argument_registers, values, strict=False), *saved)
    return program._replace(data=data, data_end=end, first_registers=registers)


def _confined(program: Program, labels: Collection[str], files: _Files) -> Program:
    """The student's own words are left undefined, so that a load from one faults as a store does."""
    finder = DataLabels(program)
    extents = (finder.at(program.data_labels[name]) for name in labels if name in program.data_labels)
    usable = (*(range(each.start, each.end) for each in extents if each), files.arguments)
    data = {address: word for address, word in program.data.items() if any(address in each for each in usable)}
    return program._replace(data=data, usable=usable)
