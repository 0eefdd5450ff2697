"""Statements to a program, in two passes: lay out the labels, then read the operands."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from asm.diagnostics import MOST_ERRORS, GiveUp, Mistake, Remark, Remarks, Tip, Token, quoted
from asm.dialect import MEMORY_BYTES, Statement
from asm.misasim import syntax
from asm.misasim.dialect import DATA_START, OPERATIONS, address_of
from asm.misasim.operands import Operands
from asm.misasim.strictness import Strictness
from asm.misasim.syntax import parse
from asm.misasim.tips.in_words import Tips, stray_character_tip
from asm.misasim.tips.source import Source
from asm.program import Assembly as Assembly
from asm.program import Program

MAX_INSTRUCTIONS = 20_000


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Tokens form no cycles, and walking all of them again and again makes a large file slower by the byte."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_cycle_collection()
def assemble(
    source: str,
    strict: bool = False,
    max_instructions: int = MAX_INSTRUCTIONS,
    memory_bytes: int = MEMORY_BYTES,
    most_errors: int | None = MOST_ERRORS,
    given: Mapping[str, Sequence[int]] = {},
    room: Mapping[str, int] = {},
) -> Assembly:
    """`source` has LF line ends. With `strict`, it builds only if MiSaSiM builds it, and computes as it does.

    Words `given` for a data label take the place of its `.word` lines, or start its `.alloc`. A label has at least
    its `room` in words. The data that follows moves to suit.
    """
    remarks = Remarks(most_errors)
    try:
        program = _Assembler(Source(source), remarks, strict, max_instructions, memory_bytes, given, room).run()
    except GiveUp:
        program = None
    return Assembly(None if remarks.errors else program, remarks.in_order())


class _Assembler:
    def __init__(
        self,
        source: Source,
        remarks: Remarks,
        strict: bool,
        max_instructions: int,
        memory_bytes: int,
        given: Mapping[str, Sequence[int]],
        room: Mapping[str, int],
    ) -> None:
        self._given, self._room = given, room
        # Whether `.word` lines are being left out for given words, and the address below which no new label may be.
        self._is_replacing, self._least_end = False, DATA_START
        self._source = source
        self._remarks = remarks
        self._strictness = Strictness(source, remarks, strict)
        self._tips = Tips(source, strict)
        self._max_instructions = max_instructions
        self._memory_bytes = memory_bytes
        self._defined_on: dict[str, int] = {}
        self._code_labels: dict[str, int] = {}
        self._data_labels: dict[str, int] = {}
        self._unbound: list[str] = []
        self._in_data = False
        self._code: list[tuple[Token, list[Token]]] = []
        # The values of each `.word` line, after the address of the first.
        self._words: list[tuple[int, list[Token]]] = []
        self._data_end = DATA_START

    def run(self) -> Program:
        for statement in parse(self._source.lines):
            try:
                self._lay_out(statement)
            except Mistake as mistake:
                self._remarks.add(mistake.remark)
        self._bind_labels(self._in_data)
        self._data_end = max(self._data_end, self._least_end)
        if self._data_end > self._memory_bytes:
            self._error(Token("", 1, 1), f"the data goes past the limit of {self._memory_bytes:,} bytes of memory")
        if not self._code and not self._remarks.errors:
            self._error(Token("", 1, 1), "the file has no instructions", "a program ends with jr $31")
        addresses = self._code_labels | self._data_labels
        operands = Operands(self._source, self._remarks, self._strictness, self._tips, addresses)
        instructions = tuple(operands.instruction(index, *written) for index, written in enumerate(self._code))
        data = {
            start + 4 * offset: operands.word(token)
            for start, values in self._words
            for offset, token in enumerate(values)
        }
        for name in self._given.keys() & self._data_labels.keys():
            data |= {self._data_labels[name] + 4 * offset: word for offset, word in enumerate(self._given[name])}
        return Program(
            instructions,
            data,
            self._code_labels,
            self._data_labels,
            self._data_end,
            self._source.lines,
            self._strictness.dialect,
        )

    def _error(self, at: Token, message: str, tip: str = "") -> None:
        self._remarks.add(Remark("error", at, message, tip))

    def _lay_out(self, statement: Statement) -> None:
        labels, opcode, operands = statement
        name = opcode.text.lower() if opcode else ""
        if name in (".data", ".text"):
            self._bind_labels(self._in_data)
            self._in_data = name == ".data"
        for label in labels:
            self._define(label, marks=opcode if label is labels[-1] else None)
        if opcode is None:
            return
        if name in (".data", ".text"):
            self._expect_end(operands, f"{name} takes no operand")
        elif name == ".word":
            self._define_words(opcode, operands)
        elif name == ".alloc":
            self._allocate(opcode, operands)
        elif name in OPERATIONS:
            self._bind_labels(in_data=False)
            self._code.append((opcode, operands))
            if len(self._code) > self._max_instructions:
                self._error(opcode, f"the program has more than the limit of {self._max_instructions:,} instructions")
                raise GiveUp
        else:
            raise self._tips.unknown_opcode(opcode, operands)

    def _define(self, label: Token, marks: Token | None) -> None:
        name = label.text
        if not syntax.NAME.fullmatch(name) or syntax.NUMBER.fullmatch(name):
            tip = stray_character_tip(label) or "a label is letters and digits, and is not a number"
            self._error(label, f"{quoted(label)} cannot be a label", tip)
        elif name in self._defined_on:
            message = f"label {quoted(label)} is already defined on line {self._defined_on[name]}"
            self._error(label, message, "rename one of them")
        else:
            self._defined_on[name] = label.line
            self._unbound.append(name)
            self._strictness.check_label(label, marks)

    def _bind_labels(self, in_data: bool) -> None:
        if not in_data:
            self._code_labels |= dict.fromkeys(self._unbound, address_of(len(self._code)))
        elif self._unbound:
            self._data_end = self._least_end = max(self._data_end, self._least_end)
            self._is_replacing = False
            for name in self._unbound:
                if name in self._given and self._is_replacing:
                    self._data_end = self._least_end
                self._data_labels[name] = self._data_end
                self._is_replacing |= name in self._given
                words = max(len(self._given.get(name, ())), self._room.get(name, 0))
                self._least_end = max(self._least_end, self._data_end + 4 * words)
        self._unbound.clear()

    def _expect_end(self, rest: list[Token], message: str) -> None:
        if not rest:
            return
        tip = stray_character_tip(rest[0]) or "delete it, or put it on a line of its own"
        if not self._strictness.strict:
            raise Mistake(rest[0], message, tip)
        self._strictness.drop(rest[0], Tip(tip))

    def _define_words(self, directive: Token, values: list[Token]) -> None:
        self._bind_labels(in_data=True)
        if not values and not self._strictness.strict:
            raise Mistake(directive, ".word needs at least one value", "to reserve N undefined words, write .alloc N")
        values = self._strictness.words_kept(directive, values)
        if self._is_replacing:
            self._data_end = max(self._data_end, self._least_end)
        else:
            self._words.append((self._reserve(directive, len(values)), values))

    def _allocate(self, directive: Token, operands: list[Token]) -> None:
        self._bind_labels(in_data=True)
        message = ".alloc takes one number: how many words"
        count = syntax.number(operands[0].text) if operands else None
        if count is None or count < 0:
            raise Mistake(directive, message, stray_character_tip(*operands) or "for example: .alloc 16")
        self._reserve(directive, count)
        self._strictness.check_size(operands[0], count)
        self._expect_end(operands[1:], message)

    def _reserve(self, directive: Token, words: int) -> int:
        start = self._data_end
        if start + 4 * words > self._memory_bytes:
            raise Mistake(directive, f"the data goes past the limit of {self._memory_bytes:,} bytes of memory")
        self._data_end += 4 * words
        return start
