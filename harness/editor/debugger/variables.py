"""Registers, memory and watches at the stepper's step, as the protocol's trees of variables."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from asm.dialect import FLOATS, HI_LO, WORD_MASK
from asm.machine.machine import Machine
from asm.program import DataLabels, Instruction, Program
from harness.editor.debugger.expressions import parse
from harness.languages.assembly.places import Byte, Place, Word
from harness.languages.assembly.stepper import Stepper
from harness.reports.view import Json
from harness.support.errors import InputError
from harness.support.text import plural

_PREVIEWED_WORDS, _MOST_WATCHED_WORDS, _LONGEST_PAGE = 8, 1024, 10_000
_PREVIEWED_BYTES = 60
_WITH_BASE = re.compile(r"(.*),\s*([xhd])\s*", re.DOTALL)
_REGISTERS = (*(f"${number}" for number in range(HI_LO)), "Hi", "Lo")


def _labelled_words(program: Program) -> dict[str, range]:
    """The addresses from each data label up to the next: of bytes, if it starts or ends inside a word."""
    starts = sorted(set(program.data_labels.values()))
    ends = dict(pairwise([*starts, program.data_end]))
    return {
        label: range(start, ends[start], 1 if (start | ends[start]) % 4 else 4)
        for label, start in program.data_labels.items()
    }


def places_named(text: str, program: Program) -> Sequence[Place]:
    """What a data breakpoint on a register, a word or a label watches. Raises InputError."""
    if text in program.data_labels:
        if len(addresses := _labelled_words(program)[text]) > _MOST_WATCHED_WORDS:
            raise InputError(f"{text} has more than {_MOST_WATCHED_WORDS:,} words. Choose one of them.")
        return list(map(Word if addresses.step == 4 else Byte, addresses))
    if place := parse(text, program).place:
        return [place]
    raise InputError("Only a register, a data label or a word at a fixed address can have a data breakpoint.")


def watch_text(text: str, program: Program) -> Callable[[Machine], str]:
    """How a watch reads at each step. Raises InputError."""
    text, is_hex = _without_base(text, False)
    if (addresses := _labelled_words(program).get(text)) is not None:
        return lambda machine: _preview(machine, addresses, is_hex)
    value = parse(text, program).value
    return lambda machine: _shown(value(machine), is_hex)


def _without_base(text: str, is_hex: bool) -> tuple[str, bool]:
    """`,x` or `,d` at the end chooses the base."""
    chosen = _WITH_BASE.fullmatch(text)
    return (chosen[1].strip(), chosen[2] != "d") if chosen else (text.strip(), is_hex)


def _preview(machine: Machine, addresses: range, is_hex: bool) -> str:
    if addresses.step == 1:
        text = bytes(Byte(each).value(machine) or 0 for each in addresses[:_PREVIEWED_BYTES])
        return repr(text)[1:] + "…" * (len(addresses) > len(text))
    first = [_shown(machine.word(each), is_hex) for each in addresses[:_PREVIEWED_WORDS]]
    return first[0] if len(addresses) == 1 else f"[{', '.join(first + ['…'] * (len(addresses) > len(first)))}]"


class _Rows(NamedTuple):
    """The children of a variable. Only those that are asked for are made."""

    keys: Sequence[object]
    row: Callable[..., Json]


class Variables:
    def __init__(self, stepper: Stepper) -> None:
        self._machine, self._program = stepper.machine, stepper.machine.program
        # The extension's switch, for requests that name no base.
        self.is_hex = False
        # A reference is a place in this list, counted from 1. It stays good at every step.
        self._lists: list[Callable[[], _Rows]] = []
        self._references: dict[object, int] = {}
        self._indexed: set[int] = set()
        # By reference and name, the expression of each variable that has been shown.
        self._expressions: dict[tuple[int, str], str] = {}
        self._labels = _labelled_words(self._program)
        self._uses_bytes = any(each.operation.width == 1 for each in self._program.instructions)
        # Those that the program names, each with whether it is ever the first of a double.
        self._floats = sorted({each for one in self._program.instructions for each in _floats_of(one)})

    def scopes(self) -> list[Json]:
        registers = self._reference("registers", lambda: _Rows(range(len(_REGISTERS)), self._register))
        scopes: list[Json] = [
            {"name": "Registers", "variablesReference": registers, "presentationHint": "registers"},
            {"name": "Memory", "variablesReference": self._reference("memory", self._memory)},
            {"name": "Stack", **self._paged("stack", self._stack, len(self._stack_addresses()))},
        ]
        if self._floats:
            reference = self._reference("floats", lambda: _Rows(self._floats, self._float))
            scopes.insert(1, {"name": "Floating point", "variablesReference": reference})
        return [{**scope, "expensive": False} for scope in scopes]

    def children(self, reference: int, start: int, count: int, is_hex: bool) -> list[Json]:
        if not 0 < reference <= len(self._lists) or start < 0 or count < 0:
            raise InputError("there are no such variables")
        keys, row = self._lists[reference - 1]()
        rows = [row(key, is_hex) for key in keys[start : start + min(count or _LONGEST_PAGE, _LONGEST_PAGE)]]
        self._expressions |= {(reference, each["name"]): each.get("evaluateName", "") for each in rows}
        return rows

    def is_indexed(self, reference: int) -> bool:
        """Whether its children were announced by number, in which case none of them counts as named."""
        return reference in self._indexed

    def expression_of(self, reference: int, name: str) -> str:
        return self._expressions.get((reference, name)) or name

    def evaluate(self, text: str, is_hex: bool) -> Json:
        """A data label alone stands for its words."""
        text, is_hex = _without_base(text, is_hex)
        if text in self._labels:
            found = self._label(text, is_hex)
            return {**found, "result": found["value"]}
        if (number := self._program.dialect.syntax.register(text) or 0) in FLOATS:
            key = number - FLOATS[0], (number - FLOATS[0], True) in self._floats
            return {"result": self._float(key, is_hex)["value"], "variablesReference": 0}
        return {"result": _shown(parse(text, self._program).value(self._machine), is_hex), "variablesReference": 0}

    def _reference(self, key: object, rows: Callable[[], _Rows]) -> int:
        if key not in self._references:
            self._lists.append(rows)
            self._references[key] = len(self._lists)
        return self._references[key]

    def _paged(self, key: object, rows: Callable[[], _Rows], count: int) -> Json:
        """For a list that may be long, which the client then asks for a page at a time."""
        self._indexed.add(reference := self._reference(key, rows))
        return {"variablesReference": reference, "indexedVariables": count}

    def _register(self, number: int, is_hex: bool) -> Json:
        name = _REGISTERS[number]
        kind = f"${self._program.dialect.registers[number]}" if number < HI_LO else name
        if self._program.dialect.is_standard:
            name, kind = kind, name
        return _variable(name, _shown(self._machine.register(number), is_hex), name, kind)

    def _float(self, key: tuple[int, bool], is_hex: bool) -> Json:
        number, is_double = key
        if is_double:
            return _variable(f"$f{number} (double)", repr(self._machine.double(number)), "", "double")
        value = _shown(self._machine.float_word(number), True) if is_hex else f"{self._machine.single(number):.9g}"
        return _variable(f"$f{number}", value, "", "float")

    def _memory(self) -> _Rows:
        def row(label: str | None, is_hex: bool) -> Json:
            if label is not None:
                return self._label(label, is_hex)
            found = _variable("other words", plural(len(others), "word"), "", "defined, and under no label")
            return found | self._paged("others", lambda: _Rows(self._unlabelled(), self._numbered_word), len(others))

        others = self._unlabelled()
        return _Rows([*self._labels, *([None] if others else [])], row)

    def _unlabelled(self) -> list[int]:
        end = self._program.data_end
        labelled, stack = range(min(self._program.data_labels.values(), default=end), end), self._stack_addresses()
        return [each for each in self._machine.defined_addresses() if each not in labelled and each not in stack]

    def _stack_addresses(self) -> range:
        pointer = self._machine.register(self._program.dialect.stack_pointer) or 0
        # A program may use the stack pointer for something else.
        dialect = self._program.dialect
        lowest = dialect.stack_top - dialect.stack_bytes if dialect.is_standard else self._program.data_end
        return range(pointer & ~3, dialect.stack_top, 4) if pointer >= lowest else range(0)

    def _stack(self) -> _Rows:
        addresses = self._stack_addresses()
        pointer = self._machine.register(self._program.dialect.stack_pointer) or 0
        dialect = self._program.dialect
        name = dialect.registers[dialect.stack_pointer] if dialect.is_standard else dialect.stack_pointer
        return _Rows(addresses, lambda at, is_hex: self._word(f"{at - pointer}(${name})", f"*{at}", at, is_hex))

    def _numbered_word(self, address: int, is_hex: bool) -> Json:
        return self._word(str(address), f"*{address}", address, is_hex)

    def _label(self, label: str, is_hex: bool) -> Json:
        addresses = self._labels[label]
        if addresses.step == 1:
            kind = f"{plural(len(addresses), 'byte')} at {addresses.start}"
            found = _variable(label, _preview(self._machine, addresses, is_hex), label, kind)
            return found | self._paged(("label", label), partial(_Rows, addresses, self._byte), len(addresses))
        if len(addresses) == 1:
            return self._word(label, f"{label}[0]", addresses.start, is_hex)

        def row(index: int, is_hex: bool) -> Json:
            return self._word(f"[{index}]", f"{label}[{index}]", addresses[index], is_hex)

        preview = _preview(self._machine, addresses, is_hex)
        found = _variable(label, preview, label, f"{plural(len(addresses), 'word')} at {addresses.start}")
        return found | self._paged(("label", label), partial(_Rows, range(len(addresses)), row), len(addresses))

    def _word(self, name: str, expression: str, address: int, is_hex: bool) -> Json:
        word = self._machine.word(address)
        found = _variable(name, _shown(word, is_hex), expression, f"word at {address}")
        if word is not None and self._uses_bytes:
            found["variablesReference"] = self._reference(
                address, partial(_Rows, range(address, address + 4), self._byte)
            )
        return found

    def _byte(self, address: int, is_hex: bool) -> Json:
        name, value = DataLabels(self._program).name_of(address) or str(address), Byte(address).value(self._machine)
        return _variable(name, _shown(value, is_hex, digits=2), f"byte({name})", f"byte at {address}")


def _floats_of(instruction: Instruction) -> Iterator[tuple[int, bool]]:
    letters = [letter for letter in instruction.operation.operands if letter in "smSTF"]
    named = [*zip(instruction.sources, letters, strict=False)]
    named.append((instruction.destination or 0, "T" if "E" in instruction.operation.operands else "S"))
    return ((number - FLOATS[0], letter == "T") for number, letter in named if number in FLOATS)


def _variable(name: str, value: str, expression: str, kind: str) -> Json:
    found = {"name": name, "value": value, "type": kind, "variablesReference": 0}
    return {**found, "evaluateName": expression} if expression else found


def _shown(value: int | None, is_hex: bool, digits: int = 8) -> str:
    return "undefined" if value is None else f"0x{value & WORD_MASK:0{digits}x}" if is_hex else str(value)
