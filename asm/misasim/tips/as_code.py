"""A statement that does not assemble, read for what it was meant to do and written as real code."""

import re
from typing import NamedTuple, cast

from asm.diagnostics import Fix, Tip, Token, quoted
from asm.dialect import signed
from asm.misasim import syntax
from asm.misasim.dialect import OPERATIONS
from asm.misasim.syntax import span, without_comment
from asm.misasim.tips.comparisons import without_sltu
from asm.misasim.tips.meanings import MAY_SET_HI_LO, MEANINGS, Meaning, NoCode
from asm.misasim.tips.shortest import Code, Register, Step, Value, divide, fits, spares_in, step
from asm.misasim.tips.source import Source

_MOST_TERMS = 3
_BRACKETS = re.compile(r"([^\[\]()]*)[\[(]([^\[\]()]+)[\])]")


class Rewritten(NamedTuple):
    code: Code
    # What was wrong with the statement, where the code does not make that plain.
    causes: list[str]


def meant_by(opcode: Token, operands: list[Token], source: Source, strict: bool) -> Rewritten:
    """Raises NoCode if the meaning is not clear. The code's spare registers are still to be chosen."""
    return _Reading(opcode, source, strict).rewritten(operands)


def rewrite(opcode: Token, operands: list[Token], source: Source, strict: bool, labelled: bool) -> Tip:
    """The tip is empty if the statement's meaning is not clear."""
    line = source.lines[opcode.line - 1]
    try:
        code, causes = meant_by(opcode, operands, source, strict)
    except NoCode as reason:
        return Tip(str(reason))
    statement = span(line, opcode, (operands or [opcode])[-1])
    if not code:
        if labelled:
            return Tip("it has no effect: delete it, and move its label to the next instruction")
        return Tip("it has no effect: delete it", (Fix(statement, ""),))
    for label in _immediate_labels(code):
        if source.label_lines[label] > opcode.line:
            advice = f"MiSaSiM needs {label} defined above this line"
            if strict:
                return Tip(f"{advice}: move it up first")
            causes.append(advice)
    named = {each.number for _, values in code for each in values if isinstance(each, Register)}
    needed = spares_in(code)
    free = (Register(number) for number in source.spare_registers if number not in named) if needed else ()
    spares = dict(zip(needed, free, strict=False))
    if len(spares) < len(needed):
        names = " and ".join(name for name, _ in code)
        return Tip(f"this takes {names} with a spare register, and the program leaves none unused")
    causes += [f"the program does not use ${register.number}" for register in spares.values()]
    sets_hi_lo = opcode.text.lower().startswith(MAY_SET_HI_LO) and not OPERATIONS[code[-1][0]].also_writes
    if sets_hi_lo and source.opcodes & {"mfhi", "mflo"}:
        causes.append("after it, no mfhi or mflo may rely on Hi and Lo")
    if len(code) > 1 and source.has_numeric_branch:
        causes.append("a branch by a number that leads across this line must count the new instructions too")
    lines = [written(each, spares) for each in code]
    aside = f"  ({'; '.join(dict.fromkeys(causes))})" if causes else ""
    return Tip(f"write: {'  then  '.join(lines)}{aside}", (Fix(statement, "\n".join(lines)),))


def _immediate_labels(code: Code) -> list[str]:
    computing = [values for name, values in code if "l" not in OPERATIONS[name].operands]
    return [value for values in computing for value in values if isinstance(value, str)]


def written(instruction: Step, spares: dict[Register, Register]) -> str:
    name, values = instruction
    letters = OPERATIONS[name].operands
    texts = [
        f"${spares.get(value, value).number}" if isinstance(value, Register) else f"{'$' * (letter == 's')}{value}"
        for letter, value in zip(letters.replace("m", "is"), values, strict=True)
    ]
    if "m" in letters:
        texts[1:] = [f"{texts[1]}({texts[2]})"]
    return f"{name} {', '.join(texts)}"


class _Reading:
    def __init__(self, opcode: Token, source: Source, strict: bool) -> None:
        self._strict = strict
        self._opcode = opcode
        self._name = opcode.text.lower()
        self._source = source
        self._causes: list[str] = []
        self._has_dollar = "$" in without_comment(source.lines[opcode.line - 1])

    def rewritten(self, operands: list[Token]) -> Rewritten:
        name = self._name
        meaning, texts = self._arranged([operand.text for operand in operands])
        letters = meaning.operands
        lost_dollars = self._lost_dollars(letters, texts)
        values: list[Value] = []
        address: list[list[Value]] = []
        for letter, text in zip(letters, texts, strict=True):
            if letter == "m":
                address.append(self._address(text, lost_dollars))
            elif letter == "d":
                values.append(self._destination(self._with_dollar(text, letter, lost_dollars)))
            else:
                values.append(self._value(self._with_dollar(text, letter, lost_dollars)))
        if name in ("addi", "slti") and re.fullmatch("0[xX][0-9a-fA-F]{4}", texts[2]):
            values[2] = signed(int(texts[2], 16), 16)
        if name == "jr" and values and isinstance(values[0], str):
            self._causes.append("jr goes to a register, and j to a label")
        code = meaning.code(*values, *address)
        if name in ("rem", "mod", "div", "divi") and letters == "dss":
            plain = divide("div", "mflo" if "div" in name else "mfhi", cast(Register, values[0]), *values[1:])
            if len(plain) < len(code):
                shorter = ", ".join(each for each, _ in plain)
                self._causes.append(f"it rounds toward zero as in MARS; if no operand is negative, {shorter} will do")
        if self._strict:
            if letters == "dss" and any(each == "divu" for each, _ in code):
                raise NoCode("MiSaSiM has no unsigned division: if neither operand is negative, use div")
            code = without_sltu(code)
        # What was written stays, if only its spelling was wrong.
        if code and name in OPERATIONS and letters in ("dss", "dsi", "di") and fits(name, values):
            code = code if name == "lui" and isinstance(values[1], str) else step(name, *values)
        return Rewritten(code, self._causes)

    def _arranged(self, texts: list[str]) -> tuple[Meaning, list[str]]:
        """The meaning that takes these operands, and the operands in its order."""
        meanings = MEANINGS.get(self._name)
        if not meanings:
            raise NoCode
        meaning = next((each for each in meanings if len(each.operands) == len(texts)), meanings[0])
        letters = meaning.operands
        if letters[1:] == "m" and len(texts) == 3 and "(" not in "".join(texts):
            texts = [texts[0], f"{texts[1]}+{texts[2]}"]
        elif len(texts) == len(letters) - 1:
            line = self._source.lines[self._opcode.line - 1]
            code = without_comment(line)
            if re.match(r"\s*#[-+]?[0-9]", line[len(code) :]):
                raise NoCode("# starts a comment: a number is written without it")
            lacks_immediate = letters == "dsi" and syntax.register_meant(texts[1]) is not None
            copies = self._name in ("move", "mov")
            if letters.startswith("ds") and not (code.endswith(",") or lacks_immediate or copies):
                self._causes.append("the first operand is taken to be both read and written")
                texts = [texts[0], *texts]
        if len(texts) != len(letters):
            raise NoCode
        if letters[1:] == "m" and self._is_address(texts[0]) and not self._is_address(texts[1]):
            self._causes.append("the register comes first, then the address")
            texts = texts[::-1]
        elif letters[1:].endswith("l") and self._is_label(texts[0]) and not self._is_label(texts[-1]):
            self._causes.append("the label comes last")
            texts = [*texts[1:], texts[0]]
        elif self._name in ("li", "lui") and syntax.register_meant(texts[0]) is None and "$" in texts[1]:
            self._causes.append("the register comes first")
            texts = texts[::-1]
        return meaning, texts

    def _is_label(self, text: str) -> bool:
        return text in self._source.label_lines

    def _is_address(self, text: str) -> bool:
        return self._is_label(text) or text.endswith((")", "]"))

    def _lost_dollars(self, letters: str, texts: list[str]) -> bool:
        """Whether a small number in a register's place is that register, as in `addi 8, 8, 1` and `jr 31`."""
        if letters.startswith("d") and texts[0].isdigit():
            return not self._has_dollar
        if letters == "dsi" and syntax.number(texts[2]) is not None:
            return syntax.numbered_register(f"${texts[1]}") in self._source.used_registers
        return self._name == "jr"

    def _with_dollar(self, text: str, letter: str, lost_dollars: bool) -> str:
        """Where a label could stand, `a1` is more likely a misspelt label than a register."""
        if text.startswith("$") or self._is_label(text):
            return text
        if text.isdigit():
            is_register = lost_dollars and letter in "ds"
        else:
            is_register = letter in "ds" or text == "ra" or (letter != "l" and not self._has_dollar)
        if is_register and syntax.register_meant(f"${text}") is not None:
            self._causes.append("a register starts with $")
            return f"${text}"
        return text

    def _destination(self, text: str) -> Register:
        if not text.startswith("$"):
            raise NoCode("the first operand is the register that gets the result")
        register = self._value(text)
        if not isinstance(register, Register):
            raise NoCode("$0 cannot be written: put the result in another register")
        return register

    def _value(self, text: str) -> Value:
        if self._is_label(text):
            return text
        if text.startswith("$") and (register := syntax.register_meant(text)) is not None:
            return Register(register) if register else 0
        for number in (syntax.number(text), syntax.foreign_number(text)):
            if number is not None:
                if not -(2**31) <= number < 2**32:
                    raise NoCode(f"{quoted(self._opcode._replace(text=text))} does not fit in a word of 32 bits")
                return signed(number)
        if syntax.NAME.fullmatch(text) and not text[0].isdigit() and self._name not in OPERATIONS:
            undefined = f"label {quoted(self._opcode._replace(text=text))} is not defined"
            raise NoCode(f"{undefined}; {self._source.near_labels.tip(text) or 'define it first'}")
        raise NoCode

    def _address(self, text: str, lost_dollars: bool) -> list[Value]:
        """The values whose sum is the address, however they are bracketed."""
        offset, base = found.groups() if (found := _BRACKETS.fullmatch(text)) else (text, "")
        offset, base = offset.replace(",", " ").strip(), base.strip()
        # In Table(4), the 4 could be a register without its $ or an index.
        if base.isdigit() and self._is_label(offset) and not lost_dollars:
            raise NoCode
        base = self._with_dollar(base, "s", lost_dollars or syntax.number(offset or "0") is not None)
        total = "+".join(filter(None, (offset, base)))
        parts = [part.strip() for part in re.split(r"\+|(?<=\w)(?=-)", total, maxsplit=_MOST_TERMS + 1)]
        terms = [self._value(self._with_dollar(part, "m", False)) for part in (parts if parts[0] else parts[1:])]
        if not 0 < len(terms) <= _MOST_TERMS or sum(isinstance(term, Register) for term in terms) == _MOST_TERMS:
            raise NoCode
        return terms
