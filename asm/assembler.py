"""Statements to a program, in two passes: lay out the labels, then read the operands."""

import re
from typing import NamedTuple

from asm import diagnostics
from asm.diagnostics import Mistake, Remark, Token, quoted
from asm.isa import DATA_START, OPERATIONS, REGISTER_NAMES, Instruction, Program, address_of, signed
from asm.parser import Statement, parse

MAX_INSTRUCTIONS = 20_000
MEMORY_BYTES = 1 << 20

_MOST_ERRORS = 1000
# Each of these tips searches all the labels.
_MOST_LABEL_TIPS = 25
_NUMBER = re.compile(r"([-+]?)(?:0[xX]([0-9a-fA-F]{1,100})|([0-9]{1,100}))")
_NAME = re.compile(r"[A-Za-z0-9_]+")
_NUMBERED_REGISTER = re.compile(r"\$0*([0-9]{1,2})")
_NAMED_REGISTERS = {f"${name}": number for number, name in enumerate(REGISTER_NAMES)} | {"$s8": 30}
_ADDRESS = re.compile(r"([^\s()]*)\s*\(\s*([^\s()]+)\s*\)")


class Assembly(NamedTuple):
    """`program` is None if any remark is an error."""

    program: Program | None
    remarks: list[Remark]


class _GiveUp(Exception):
    pass


def assemble(
    source: str, strict: bool = False, max_instructions: int = MAX_INSTRUCTIONS, memory_bytes: int = MEMORY_BYTES
) -> Assembly:
    """`source` has LF line ends. With `strict`, syntax that MiSaSiM rejects is an error instead of a note."""
    assembler = _Assembler(tuple(source.removesuffix("\n").split("\n")), strict, max_instructions, memory_bytes)
    try:
        program = assembler.run()
    except _GiveUp:
        program = None
    remarks = sorted(assembler.remarks, key=lambda remark: (remark.at.line, remark.at.column))
    return Assembly(None if assembler.errors else program, remarks)


class _Assembler:
    def __init__(self, lines: tuple[str, ...], strict: bool, max_instructions: int, memory_bytes: int) -> None:
        self.remarks: list[Remark] = []
        self.errors = 0
        self._lines = lines
        self._strict = strict
        self._max_instructions = max_instructions
        self._memory_bytes = memory_bytes
        self._definitions: dict[str, Token] = {}
        self._code_labels: dict[str, int] = {}
        self._data_labels: dict[str, int] = {}
        self._unbound: list[str] = []
        self._in_data = False
        self._code: list[tuple[Token, list[Token]]] = []
        self._words: dict[int, Token] = {}
        self._data_end = DATA_START

    def run(self) -> Program:
        for statement in parse(self._lines):
            try:
                self._lay_out(statement)
            except Mistake as mistake:
                self._add(mistake.remark)
        self._bind_labels(self._in_data)
        if not self._code and not self.errors:
            self._add(Remark("error", Token("", 1, 1), "the file has no instructions", "a program ends with jr $31"))
        instructions = tuple(self._instruction(index, *written) for index, written in enumerate(self._code))
        data = {}
        for address, token in self._words.items():
            try:
                data[address] = self._word(token)
            except Mistake as mistake:
                self._add(mistake.remark)
        return Program(instructions, data, self._code_labels, self._data_labels, self._data_end, self._lines)

    def _add(self, remark: Remark, give_up: bool = False) -> None:
        if remark.kind == "error":
            self.errors += 1
        elif len(self.remarks) >= _MOST_ERRORS:
            return
        self.remarks.append(remark)
        if self.errors == _MOST_ERRORS:
            self.remarks.append(Remark("error", remark.at, f"gave up after {_MOST_ERRORS:,} errors"))
        if give_up or self.errors == _MOST_ERRORS:
            raise _GiveUp

    def _extension(self, at: Token, what: str, tip: str) -> None:
        self._add(Remark("error" if self._strict else "note", at, f"MiSaSiM does not accept {what}", tip))

    def _lay_out(self, statement: Statement) -> None:
        labels, opcode, operands = statement
        name = opcode.text.lower() if opcode else ""
        if name in (".data", ".text"):
            self._bind_labels(self._in_data)
            self._in_data = name == ".data"
        for label in labels:
            self._define(label, alone=opcode is None or label is not labels[-1])
        if opcode is None:
            return
        if name in (".data", ".text"):
            if operands:
                tip = diagnostics.stray_character_tip(operands[0].text) or "put what follows on a line of its own"
                raise Mistake(operands[0], f"{name} takes no operand", tip)
        elif name in (".word", ".alloc"):
            self._bind_labels(in_data=True)
            self._reserve(opcode, operands)
        elif name in OPERATIONS:
            self._bind_labels(in_data=False)
            self._code.append((opcode, operands))
            if len(self._code) > self._max_instructions:
                message = f"the program has more than the limit of {self._max_instructions:,} instructions"
                self._add(Remark("error", opcode, message), give_up=True)
        else:
            raise diagnostics.unknown_opcode(opcode, operands)

    def _define(self, label: Token, alone: bool) -> None:
        name = label.text
        if not _NAME.fullmatch(name) or _NUMBER.fullmatch(name):
            tip = diagnostics.stray_character_tip(name) or "a label is letters and digits, and is not a number"
            self._add(Remark("error", label, f"{quoted(label)} cannot be a label", tip))
            return
        if name in self._definitions:
            message = f"label {quoted(label)} is already defined on line {self._definitions[name].line}"
            self._add(Remark("error", label, message, "rename one of them"))
            return
        self._definitions[name] = label
        self._unbound.append(name)
        after = self._lines[label.line - 1][label.column - 1 + len(name) :][:2]
        if "_" in name:
            self._extension(label, "_ in a label", "use letters and digits")
        if alone:
            self._extension(label, "a label without an instruction or data of its own", "join it to the next line")
        elif not re.fullmatch(r":[\s,]", after):
            self._extension(label, "this spacing", "write the label, a colon, then a space")

    def _bind_labels(self, in_data: bool) -> None:
        for name in self._unbound:
            if in_data:
                self._data_labels[name] = self._data_end
            else:
                self._code_labels[name] = address_of(len(self._code))
        self._unbound.clear()

    def _reserve(self, directive: Token, operands: list[Token]) -> None:
        is_word = directive.text.lower() == ".word"
        if is_word and not operands:
            raise Mistake(directive, ".word needs at least one value", "to reserve N undefined words, write .alloc N")
        count = len(operands) if is_word else _number(operands[0].text) if len(operands) == 1 else None
        if count is None or count < 0:
            tip = diagnostics.stray_character_tip(" ".join(operand.text for operand in operands))
            raise Mistake(directive, ".alloc takes one number: how many words", tip or "for example: .alloc 16")
        if self._data_end + 4 * count > self._memory_bytes:
            raise Mistake(directive, f"the data goes past the limit of {self._memory_bytes:,} bytes of memory")
        if is_word:
            self._words.update((self._data_end + 4 * offset, token) for offset, token in enumerate(operands))
        self._data_end += 4 * count

    def _word(self, token: Token) -> int:
        if ":" in token.text:
            raise Mistake(token, ".word has no repeat count", "write each value out, or reserve N words with .alloc N")
        return self._as_word(token, self._value(token))

    def _instruction(self, index: int, opcode: Token, operands: list[Token]) -> Instruction:
        operation = OPERATIONS[opcode.text.lower()]
        name, wanted = operation.name, len(operation.operands)
        if name == "sltiu":
            self._extension(opcode, "sltiu", "use slti, or sltu with a register")
        if len(operands) != wanted:
            tip = diagnostics.stray_character_tip(" ".join(operand.text for operand in operands))
            message = f"{name} takes {wanted} operand{'s' * (wanted > 1)}, not {len(operands)}"
            at = operands[wanted] if operands[wanted:] else opcode
            self._add(Remark("error", at, message, tip or f"for example: {diagnostics.example_of(operation)}"))
            return Instruction(operation, opcode.line, None, (), 0)
        destination, sources, value = None, [], 0
        for letter, token in zip(operation.operands, operands, strict=True):
            try:
                if letter == "d":
                    destination = self._register(token, name)
                elif letter == "s":
                    sources.append(self._register(token, name))
                elif letter == "i":
                    value = self._immediate(token, name)
                elif letter == "m":
                    value, base = self._address(token, name)
                    sources.append(base)
                else:
                    value = self._constant(token, name)
                    if operation.group == "branch" and _NUMBER.fullmatch(token.text):
                        value = address_of(index + 1 + value)
            except Mistake as mistake:
                self._add(mistake.remark)
        return Instruction(operation, opcode.line, destination, tuple(sources), signed(value))

    def _register(self, token: Token, opcode: str) -> int:
        if (found := _NUMBERED_REGISTER.fullmatch(token.text)) and int(found[1]) < len(REGISTER_NAMES):
            return int(found[1])
        if (number := _NAMED_REGISTERS.get(token.text.lower())) is not None:
            self._extension(token, f"the register name {token.text}", f"write ${number}")
            return number
        tip = diagnostics.stray_character_tip(token.text)
        if token.text.startswith("$"):
            raise Mistake(token, f"there is no register {quoted(token)}", tip or "registers are $0 to $31")
        tip = tip or diagnostics.wrong_operand_tip(opcode, wants_register=True)
        raise Mistake(token, f"{opcode} needs a register here, not {quoted(token)}", tip)

    def _address(self, token: Token, opcode: str) -> tuple[int, int]:
        found = _ADDRESS.fullmatch(token.text)
        if not found:
            written = f"0({token.text})" if token.text.startswith("$") else f"{token.text}($0)"
            tip = (
                f"write {written}" if re.fullmatch(r"\$?\w{1,40}", token.text) else "for example: Table($2) or -4($29)"
            )
            tip = diagnostics.stray_character_tip(token.text) or tip
            raise Mistake(token, f"{opcode} needs offset($register) here, not {quoted(token)}", tip)
        base = self._register(Token(found[2], token.line, token.column + found.start(2)), opcode)
        if not found[1]:
            self._extension(token, "an address without an offset", f"write 0({found[2]})")
            return 0, base
        return self._constant(token._replace(text=found[1]), opcode), base

    def _immediate(self, token: Token, opcode: str) -> int:
        if definition := self._definitions.get(token.text):
            if opcode == "lui":
                self._extension(token, "lui of a label", "addi loads the whole address")
            elif definition.line > token.line:
                self._extension(token, "a label as an immediate before its definition", "define it further up")
            return self._value(token)
        value = self._constant(token, opcode)
        if opcode in ("addi", "slti"):
            return self._as_held(token, value, signed(value, 16), f"{opcode} sign-extends 16 bits")
        if OPERATIONS[opcode].group == "shift":
            return self._as_held(token, value, value % 32, "a shift amount is taken modulo 32")
        if opcode == "lui" and not -0x8000 <= value <= 0xFFFF:
            return self._as_held(token, value, value & 0xFFFF, "lui keeps 16 bits")
        return value

    def _constant(self, token: Token, opcode: str) -> int:
        if token.text.startswith("$"):
            tip = diagnostics.wrong_operand_tip(opcode, wants_register=False)
            raise Mistake(token, f"{opcode} needs a number or a label here, not a register", tip)
        value = self._value(token)
        found = _NUMBER.fullmatch(token.text)
        if found and found[2]:
            cut = int(found[1] + found[2][-4:], 16)
            return self._as_held(token, value, cut, "hex in an instruction is cut to 16 bits")
        return self._as_word(token, value)

    def _as_word(self, token: Token, value: int) -> int:
        return self._as_held(token, value, signed(value) if value < 0 else value & 0xFFFFFFFF, "a word has 32 bits")

    def _as_held(self, token: Token, written: int, held: int, reason: str) -> int:
        if held != written:
            self._add(Remark("note", token, f"{quoted(token)} acts as {held}: {reason}"))
        return signed(held)

    def _value(self, token: Token) -> int:
        text = token.text
        if (number := _number(text)) is not None:
            if text[0] in "+-" and "x" in text.lower():
                self._extension(token, "a sign before hex", f"write {number}")
            return number
        if (address := self._code_labels.get(text, self._data_labels.get(text))) is not None:
            return address
        if _NAME.fullmatch(text) and not text[0].isdigit():
            tip = diagnostics.near_miss(text, self._definitions) if self.errors < _MOST_LABEL_TIPS else ""
            raise Mistake(token, f"label {quoted(token)} is not defined", tip)
        tip = diagnostics.stray_character_tip(text) or "write a decimal number, hex such as 0x1F, or one label"
        raise Mistake(token, f"{quoted(token)} is not a number or a label", tip)


def _number(text: str) -> int | None:
    found = _NUMBER.fullmatch(text)
    if not found:
        return None
    return int(found[1] + found[2], 16) if found[2] else int(found[1] + found[3])
