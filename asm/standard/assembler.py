"""Standard MIPS to a program, in two passes: lay out the code and the data, then fill in the labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from asm.diagnostics import MOST_ERRORS, GiveUp, Mistake, NearMisses, Token, quoted
from asm.dialect import WORD_MASK, Dialect
from asm.program import Assembly, Instruction, Program
from asm.standard import expansion, syntax, tips
from asm.standard.data import Data
from asm.standard.dialect import DIRECTIVES, MARS
from asm.standard.forms import FORMS, Form
from asm.standard.labels import Labels
from asm.standard.macros import Line, Reader
from asm.standard.operands import Operand, Operands
from asm.standard.report import MARS_ONLY, NEITHER, SPIM_ONLY, Report
from asm.standard.sources import Sources
from asm.standard.statements import form_of

MAX_INSTRUCTIONS = 100_000

_WHOLE_FILE = Token("", 1, 1)
_SIZES = {".byte": 1, ".half": 2, ".word": 4, ".float": 4, ".double": 8, ".ascii": 1, ".asciiz": 1}
_REALS = (".float", ".double")
# These are for debuggers and linkers.
_IGNORED = ".ent .end .aent .frame .mask .fmask .file .loc .option .verstamp .livereg .bgnb .endb .noalias .alias"


def assemble(
    sources: str | Sequence[tuple[str, str]],
    dialect: Dialect = MARS,
    *,
    folder: Path | None = None,
    includes: Mapping[str, str] = {},
    max_instructions: int = MAX_INSTRUCTIONS,
    most_errors: int | None = MOST_ERRORS,
    given: Mapping[str, Sequence[int]] = {},
    room: Mapping[str, int] = {},
) -> Assembly:
    """`sources` is one text, or the name and the text of each file, with LF line ends.

    `.include` reads one of those, one of `includes`, or a file under `folder`. Words `given` for a data label take the
    place of its values, or start its `.space`. A label has at least its `room` in words.
    """
    files = Sources([("", sources)] if isinstance(sources, str) else sources, includes, folder)
    report = Report(dialect.name, files, most_errors)
    try:
        program = _Assembler(dialect, report, Data(dialect, given, room), max_instructions).run()
    except GiveUp:
        program = None
    assembly = Assembly(None if report.remarks.errors else program, report.remarks.in_order())
    assembly.lines, assembly.files = tuple(files.lines), tuple(files.files)
    return assembly


class _Written(NamedTuple):
    """An instruction as it is written, with its steps as they are while no label is known."""

    file: int
    line: int
    name: str
    form: Form
    operands: list[Operand]
    steps: list[expansion.Step]


class _Reference(NamedTuple):
    """Data that is a label's address."""

    file: int
    line: int
    operand: Operand
    address: int | None
    size: int
    repeats: int


class _Assembler:
    def __init__(self, dialect: Dialect, report: Report, data: Data, max_instructions: int) -> None:
        self._dialect, self._report, self._data, self._max_instructions = dialect, report, data, max_instructions
        self._files = Reader(report).files()
        self._labels = Labels(report, len(self._files))
        self._constants: dict[str, int] = {}
        self._operands = Operands(dialect, report, self._constants)
        self._mnemonics, self._directives = NearMisses(FORMS), NearMisses(DIRECTIVES)
        self._file = self._line = self._count = 0
        self._in_data = False
        # The directive that a line of bare values goes on with.
        self._continued = ""
        self._code: list[_Written] = []
        self._references: list[_Reference] = []
        self._shared: list[tuple[int, Token]] = []
        self._externs: list[tuple[Token, int]] = []

    def run(self) -> Program:
        for file, lines in enumerate(self._files):
            self._file = file
            self._lay_out_file(lines)
        for file, name in self._shared:
            self._labels.share(file, name)
        for name, size in self._externs:
            with self._report.statement(name.line):
                if label := self._labels.extern(name):
                    label.bind(self._data.extern(name, size))
        for reference in self._references:
            with self._report.statement(reference.line):
                self._fill_in(reference)
        instructions: list[Instruction] = []
        for written in self._code:
            with self._report.statement(written.line):
                instructions += self._instructions(written, self._dialect.address_of(len(instructions)))
        code_labels, sources = self._labels.addresses(is_code=True), self._report.sources
        return Program(
            tuple(instructions),
            self._data.words(),
            code_labels,
            self._labels.addresses(is_code=False),
            self._data.end,
            tuple(sources.lines),
            self._dialect,
            entry=self._entry(code_labels),
            files=tuple(sources.files),
        )

    def _entry(self, code_labels: Mapping[str, int]) -> int:
        index = (code_labels.get("main", self._dialect.text_start) - self._dialect.text_start) // 4
        if self._report.remarks.errors:
            return 0
        if not self._count:
            self._report.error(_WHOLE_FILE, "the file has no instructions", "code goes after .text")
        elif "main" not in code_labels:
            self._report.taken_by(MARS_ONLY, _WHOLE_FILE, "a program with no main", "put main: where it starts")
        elif index == self._count:
            self._report.error(self._labels.named("main").at, "no instruction follows main")
        elif index and self._dialect.name == MARS.name:
            message = (
                "the program starts at main, but MARS itself starts at the first instruction unless it is set not to"
            )
            self._report.note(self._labels.named("main").at, message, "put main first")
        return index

    def _lay_out_file(self, lines: list[Line]) -> None:
        self._in_data, self._continued, self._data.aligns = False, "", True
        self._constants.clear()
        # A constant may be used above its definition.
        for line in filter(_is_assignment, lines):
            with self._report.statement(line.number):
                self._assign(line.rest)
        for line in lines:
            self._line = line.number
            # SPIM lets a variable be among the code. It goes in the data, since the code here holds no bytes.
            is_variable = not self._in_data and bool(line.labels and line.rest) and line.rest[0].text == ".word"
            if is_variable:
                self._report.taken_by(SPIM_ONLY, line.rest[0], ".word in the code", "write .data before it")
                self._switch(in_data=True)
            with self._report.statement(line.number):
                self._lay_out(line)
            if is_variable:
                self._switch(in_data=False)
        with self._report.statement(self._line):
            self._data.bind_labels()

    def _assign(self, rest: list[Token]) -> None:
        name, groups = rest[0], _as_sum(syntax.grouped(rest[2:]))
        if not syntax.is_name(name.text) or len(groups) != 1:
            raise Mistake(rest[1], "= goes between a name and one number", "for example: SIZE = 40")
        self._report.taken_by(SPIM_ONLY, rest[1], "a constant that is defined with =", "write .eqv NAME value")
        value = self._number(groups[0])
        if self._constants.setdefault(name.text, value) != value:
            raise Mistake(name, f"{quoted(name)} is already defined", "rename one of them")

    def _lay_out(self, line: Line) -> None:
        for at in line.labels:
            if at.text in self._constants:
                self._report.error(at, f"{quoted(at)} is already a constant", "rename one of them")
            label = self._labels.define(self._file, at, is_code=not self._in_data)
            if self._in_data:
                self._data.label(at, label.bind)
            else:
                label.bind(self._dialect.address_of(self._count))
        if not line.rest or _is_assignment(line):
            return
        first, name = line.rest[0], line.rest[0].text.lower()
        if name[0] == "." and not name[1:2].isdigit():
            if name != first.text:
                self._report.taken_by(MARS_ONLY, first, "a directive in capitals", "write it in lower case")
            self._directive(first, name, syntax.grouped(line.rest[1:]))
        elif line.rest[1:] and line.rest[1].text in DIRECTIVES and syntax.is_name(first.text):
            self._labels.define(self._file, first, is_code=False)
            raise Mistake(first, f"the label {quoted(first)} has no colon", f"write {first.text}:")
        elif name in FORMS:
            self._instruction(first, name, line.rest[1:])
        elif self._continued:
            self._report.taken_by(
                MARS_ONLY, first, "data on a line with no directive", f"start it with {self._continued}"
            )
            self._values(first, self._continued, syntax.grouped(line.rest))
        elif f".{name}" in DIRECTIVES:
            raise Mistake(first, f"unknown instruction {quoted(first)}", f"did you mean '.{name}'?")
        else:
            raise tips.unknown_instruction(first, self._mnemonics)

    def _instruction(self, opcode: Token, name: str, rest: list[Token]) -> None:
        if self._in_data:
            self._switch(in_data=False)
            self._report.error(opcode, "an instruction cannot be in the data", "write .text before the code")
        operands = [self._operands.read(group, is_real=name in ("li.s", "li.d")) for group in syntax.grouped(rest)]
        form = form_of(opcode, operands, self._report)
        steps = expansion.steps(form, operands, {}, self._dialect.name)
        self._code.append(_Written(self._file, self._line, name, form, operands, steps))
        self._count += len(steps)
        if self._count > self._max_instructions:
            message = f"the program has more than the limit of {self._max_instructions:,} instructions"
            raise self._report.give_up(opcode, message)

    def _switch(self, in_data: bool) -> None:
        self._in_data, self._continued, self._data.aligns = in_data, "", True
        self._data.bind_labels()

    def _directive(self, at: Token, name: str, groups: list[list[Token]]) -> None:
        if name in (".ktext", ".kdata"):
            raise self._report.give_up(at, f"{name}: {tips.NO_HANDLERS}", tips.HANDLER_TIP)
        if name in (".text", ".data", ".rdata", ".sdata"):
            self._section(at, name, groups)
        elif name in (".globl", ".global"):
            if name == ".global":
                self._report.note(at, "MARS ignores .global, and SPIM refuses it", "write .globl")
            self._shared += [(self._file, self._name(group)) for group in groups]
        elif name in (".extern", ".comm", ".lcomm"):
            if len(groups) != 2:
                raise Mistake(at, f"{name} takes a label and its size in bytes", f"for example: {name} total 4")
            self._report.taken_by("" if name == ".extern" else SPIM_ONLY, at, name, "write .extern")
            self._externs.append((self._name(groups[0]), self._size(at, groups[1:])))
        elif name == ".align":
            self._align(at, self._size(at, groups))
        elif name in _SIZES or name == ".space":
            if not self._in_data:
                self._switch(in_data=True)
                self._report.error(
                    at, f"{name} cannot be in the code", "write .data before it, and .text before the code"
                )
            self._continued = name if name in _SIZES else ""
            if name in _SIZES:
                self._values(at, name, groups)
            else:
                self._data.bind_labels()
                self._data.reserve(at, self._size(at, groups))
        elif name == ".set":
            self._report.may_use_at |= any(group[0].text == "noat" for group in groups)
        elif name == ".alloc":
            raise Mistake(at, ".alloc is MiSaSiM's", "write .space, with 4 bytes for each word")
        elif name not in _IGNORED.split():
            message, tip = f"unknown directive {quoted(at)}", self._directives.tip(name)
            if self._dialect.name != MARS.name:
                raise Mistake(at, message, tip)
            self._report.note(at, f"{message}: its line is ignored, as in MARS", tip)

    def _section(self, at: Token, name: str, groups: list[list[Token]]) -> None:
        self._switch(in_data=name != ".text")
        if name in (".rdata", ".sdata"):
            self._report.taken_by(SPIM_ONLY, at, name, "write .data")
        if groups[1:]:
            raise Mistake(groups[1][0], f"{name} takes at most an address", "put the rest on a line of its own")
        address = self._number(groups[0]) & WORD_MASK if groups else None
        if address is not None and self._in_data:
            self._data.move_to(syntax.joined(groups[0]), address)
        elif address not in (None, MARS.text_start, self._dialect.address_of(self._count)):
            self._report.note(at, "the address is ignored: all code follows the code before it")

    def _align(self, at: Token, power: int) -> None:
        if power > 16:
            raise Mistake(at, ".align takes a power of 2, from 0 to 16", "for a word, write .align 2")
        if not self._in_data:
            self._report.taken_by(SPIM_ONLY, at, ".align in the code", "delete it")
        elif power:
            self._data.align(1 << power)
        else:
            self._data.aligns = False

    def _name(self, group: list[Token]) -> Token:
        at = syntax.joined(group)
        if not syntax.is_name(at.text):
            raise Mistake(at, f"{quoted(at)} cannot be a label")
        return at

    def _number(self, group: list[Token]) -> int:
        operand = self._operands.read(group)
        if operand.number is None or operand.label or operand.base is not None:
            raise Mistake(operand.at, f"{quoted(operand.at)} is not a whole number")
        return operand.number

    def _size(self, directive: Token, groups: list[list[Token]]) -> int:
        if len(groups := _as_sum(groups)) != 1:
            at = groups[1][0] if groups else directive
            raise Mistake(at, f"{directive.text} takes one number", tips.stray(at))
        size = self._number(groups[0])
        if size < 0 and groups[0][0].text == "-":
            raise Mistake(syntax.joined(groups[0]), "a size cannot be negative")
        return size & WORD_MASK

    def _values(self, directive: Token, name: str, groups: list[list[Token]]) -> None:
        # With no values yet, a label still waits for the first.
        if groups:
            self._data.bind_labels(_SIZES[name])
        index = 0
        while index < len(groups):
            group, count = groups[index], None
            index += 1
            if index < len(groups) and groups[index][0].text == ":":
                count = self._size(groups[index][0], groups[index + 1 : index + 2])
                index += 2
            if name in (".ascii", ".asciiz"):
                self._data.add(directive, self._string(name, syntax.joined(group)), count)
            else:
                self._value(name, self._operands.read(group, is_real=name in _REALS), count)

    def _string(self, name: str, at: Token) -> bytes:
        if not syntax.STRING.fullmatch(at.text):
            if at.text[0] == '"':
                raise tips.not_a_value(at)
            raise Mistake(at, f"{name} takes strings, not {quoted(at)}", tips.stray(at) or "put it in double quotes")
        data = (syntax.string if self._dialect.name == MARS.name else syntax.spim_string)(at.text)
        return data + b"\0" * (name == ".asciiz")

    def _value(self, name: str, operand: Operand, count: int | None) -> None:
        at, size, is_real = operand.at, _SIZES[name], name in _REALS
        if not operand.fits("X" if is_real else "N"):
            tip = "for a fraction, write .float or .double" if operand.real is not None else ""
            raise Mistake(at, f"{name} cannot hold {quoted(at)}", tip)
        number = operand.number or 0
        if is_real:
            if at.text.lstrip("+-").isdigit():
                self._report.taken_by(MARS_ONLY, at, f"{name} of a number with no point", "add .0")
            self._data.add(at, expansion.packed(number if operand.real is None else operand.real, name[1]), count)
            return
        if not operand.label and not -(1 << 8 * size - 1) <= number < 1 << 8 * size:
            self._report.note(at, f"{name} keeps only the lowest {8 * size} bits of a number")
        address = self._data.add(at, _bytes_of(number, size), count)
        if operand.label:
            if operand.number is not None:
                self._report.taken_by(NEITHER, at, "a sum in the data")
            self._references.append(
                _Reference(self._file, self._line, operand, address, size, 1 if count is None else count)
            )

    def _fill_in(self, reference: _Reference) -> None:
        file, _, operand, address, size, repeats = reference
        assert operand.label is not None
        value = self._labels.find(file, operand.label).address + (operand.number or 0)
        if address is not None:
            self._data.write(address, _bytes_of(value, size) * repeats)

    def _instructions(self, written: _Written, address: int) -> list[Instruction]:
        file, line, name, form, operands, steps = written
        addresses = {}
        for word, operand in zip(form.operands.split(), operands, strict=True):
            if operand.label:
                label = self._labels.find(file, operand.label)
                addresses[operand.label.text] = label.address
                if word == "L":
                    self._check_target(operand, label.address + (operand.number or 0), label.is_code)
        if addresses:
            steps = expansion.steps(form, operands, addresses, self._dialect.name)
        pseudo = "" if len(steps) == 1 and steps[0][0] == name else name
        return [expansion.instruction(step, address + 4 * part, line, pseudo, part) for part, step in enumerate(steps)]

    def _check_target(self, operand: Operand, address: int, is_code: bool) -> None:
        if not is_code:
            raise Mistake(
                operand.at, f"{quoted(operand.at)} is in the data, so it cannot be run", "write .text before its label"
            )
        if address % 4 or not self._dialect.text_start <= address <= self._dialect.address_of(self._count):
            raise Mistake(operand.at, f"{quoted(operand.at)} is not the address of an instruction")


def _is_assignment(line: Line) -> bool:
    return len(line.rest) > 1 and line.rest[1].text == "="


def _as_sum(groups: list[list[Token]]) -> list[list[Token]]:
    """Where only one number can go, `4 + 4` is a sum."""
    if groups[1:] and all(group[0].text in syntax.SIGNS for group in groups[1:]):
        return [[piece for group in groups for piece in group]]
    return groups


def _bytes_of(number: int, size: int) -> bytes:
    return (number % (1 << 8 * size)).to_bytes(size, "little")
