"""A statement's form and operands to real instructions."""

import struct
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from asm.dialect import FLAGS, signed
from asm.program import Instruction
from asm.standard.forms import Form
from asm.standard.operands import RANGES, Operand
from asm.standard.rows import OPERATIONS, SYSTEM_CALL

_AT = 1
_FIXED = {"$0": 0, "$at": _AT, "$ra": 31, "flag": FLAGS[0], "over": None}
# A real instruction's name, then a number for each operand, but an offset and a base for an address.
Step = tuple[Any, ...]


class _Address(NamedTuple):
    value: int
    base: int | None
    has_offset: bool
    has_label: bool

    @property
    def is_short(self) -> bool:
        return not self.has_label and self.value in RANGES["I"]


def packed(real: float, kind: str) -> bytes:
    """`kind` is f or d. A number too large for it is infinite."""
    try:
        return struct.pack(f"<{kind}", real)
    except OverflowError:
        return struct.pack(f"<{kind}", real * float("inf"))


def _long(register: int, value: int) -> Iterator[Step]:
    yield "lui", _AT, value >> 16 & 0xFFFF
    yield "ori", register, _AT, value & 0xFFFF


def _wide(value: int) -> Iterator[Step]:
    return _long(_AT, value)


def _load(value: int) -> Iterator[Step]:
    if value in RANGES["I"]:
        yield "addi", _AT, 0, value
    else:
        yield from _wide(value)


def _address(register: int, address: _Address) -> Iterator[Step]:
    value, base, has_offset, has_label = address
    if base is None:
        yield from _long(register, value)
    elif not has_offset:
        yield "addi", register, base, 0
    else:
        yield from [("ori", _AT, 0, value)] if value in RANGES["P"] and not has_label else _wide(value)
        yield "add", register, base, _AT


def _far(name: str, register: int, address: _Address, further: int) -> Iterator[Step]:
    value, base = address.value + further, address.base
    if not address.has_offset or (base is None and address.is_short and value in RANGES["I"]):
        yield name, register, value, base or 0
        return
    yield "lui", _AT, value + 0x8000 >> 16 & 0xFFFF
    if base is not None:
        yield "addu", _AT, _AT, base
    yield name, register, signed(value, 16), _AT


def _near(name: str, register: int, address: _Address, further: int) -> Iterator[Step]:
    return _far(name, register, address._replace(has_offset=not address.is_short), further)


def _real(register: int, data: bytes) -> Iterator[Step]:
    for offset, (word,) in enumerate(struct.iter_unpack("<i", data)):
        yield from _wide(word)
        yield "mtc1", _AT, register + offset


def _single(register: int, real: float) -> Iterator[Step]:
    return _real(register, packed(real, "f"))


def _double(register: int, real: float) -> Iterator[Step]:
    return _real(register, packed(real, "d"))


def _at_most_in_mars(register: int, value: int, target: int) -> Iterator[Step]:
    """It overflows on the least word, as MARS's does."""
    yield from (("addi", _AT, register, -1), ("slti", _AT, _AT, value), ("bne", _AT, 0, target))


def _at_most_in_spim(register: int, value: int, target: int) -> Iterator[Step]:
    yield from (("addi", _AT, 0, value), ("slt", _AT, _AT, register), ("beq", _AT, 0, target))


_SHARED: dict[str, Any] = {"long": _long, "wide": _wide, "load": _load, "address": _address}
_SHARED |= {"far": _far, "near": _near, "single": _single, "double": _double}
_HELPERS = {"mars": _SHARED | {"at_most": _at_most_in_mars}, "spim": _SHARED | {"at_most": _at_most_in_spim}}


@cache
def _steps_of(form: Form) -> list[list[str]]:
    return [step.split() for step in form.steps.split(";")]


def _meaning(word: str, operand: Operand, addresses: Mapping[str, int]) -> Any:
    if operand.register is not None:
        return operand.register
    if word == "X":
        return float(operand.number or 0) if operand.real is None else operand.real
    value = signed((operand.number or 0) + (addresses.get(operand.label.text, 0) if operand.label else 0))
    if word in "AM":
        has_offset = operand.number is not None or operand.label is not None
        return _Address(value, operand.base, has_offset, operand.label is not None)
    return FLAGS[value] if word == "C" else value


def _argument(word: str, meanings: dict[str, Any]) -> Any:
    if word in meanings:
        return meanings[word]
    if word[-1] == "+":
        return signed(meanings[word[0]] + 1)
    if word[0] == "-":
        return -meanings[word[1]] % 32
    return int(word) if word.isdigit() else word


def steps(form: Form, operands: list[Operand], addresses: Mapping[str, int], tool: str) -> list[Step]:
    meanings = dict(_FIXED)
    for word, operand in zip(form.operands.split(), operands, strict=True):
        meanings[word] = _meaning(word, operand, addresses)
    has_label = any(operand.label for word, operand in zip(form.operands.split(), operands, strict=True) if word == "N")
    result: list[Step] = []
    for name, *words in _steps_of(form):
        arguments = [_argument(word, meanings) for word in words]
        # How long a step is must not depend on a label's address, which is not known at first.
        if helper := _HELPERS[tool].get("wide" if name == "load" and has_label else name):
            result += helper(*arguments)
        elif words[-1:] == ["M"]:
            result.append((name, arguments[0], *arguments[1][:2]))
        else:
            result.append((name, *arguments))
    return result


def instruction(step: Step, address: int, line: int, pseudo: str, part: int) -> Instruction:
    row, numbers = OPERATIONS[step[0]], iter(step[1:])
    destination, sources, value = None, [], SYSTEM_CALL if row.name == "syscall" else 0
    for letter in row.operands:
        number = next(numbers)
        if letter in "dDEC":
            destination = number
        elif letter in "ilm":
            value = address + 8 if number is None else number
            sources += [next(numbers)] if letter == "m" else []
        else:
            sources.append(number)
    return Instruction(row, line, sources[0] if row.name == "sc" else destination, tuple(sources), value, pseudo, part)
