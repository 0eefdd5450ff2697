"""Serves a quick `swi` while the guest runs."""

import weakref
from collections.abc import Callable
from functools import partial
from typing import Protocol

from asm import layout
from asm.faults import State


class _Owner(State, Protocol):
    line: int


class Trap:
    """The emulator keeps it alive, so it refers to the machine weakly."""

    def __init__(self, machine: _Owner, report: memoryview, operand_bits: int) -> None:
        self._machine: _Owner = weakref.proxy(machine)
        self._report = report
        self._operand_bits = operand_bits
        self._calls: dict[int, tuple[int, Callable[[], object]]] = {}
        self._raised: list[BaseException] = []

    def answer(self, emulator: object, offset: int) -> int:
        try:
            self._machine.line, call = self._calls.get(offset) or self._calls.setdefault(offset, self._call_at(offset))
            returned = call()
            return returned if type(returned) is int else self._word_of(offset, returned)
        except BaseException as error:
            # An exception cannot pass through the emulator, so it waits until the guest has stopped.
            self._raised.append(error)
            self._report[layout.RAISED] = 1
            return layout.MAYBE_RAISED

    def raise_again(self) -> None:
        """Raises what made the guest stop."""
        self._report[layout.RAISED] = 0
        raise self._raised.pop()

    def _call_at(self, offset: int) -> tuple[int, Callable[[], object]]:
        index, packed = divmod(offset // 4, 1 << self._operand_bits)
        instruction = self._machine.program.instructions[index]
        interrupt, values = self._machine.interrupts[instruction.value], []
        for operand in reversed(interrupt.operands):
            packed, position = divmod(packed, 1 << operand.bits)
            values.append(operand.values[position])
        return instruction.line, partial(interrupt.serve, *reversed(values)) if values else interrupt.serve

    def _word_of(self, offset: int, returned: object) -> int:
        number = self._machine.program.instructions[offset >> self._operand_bits + 2].value
        return self._machine.interrupts[number].words_of(number, returned)[0]
