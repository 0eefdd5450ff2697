"""Serves a quick `swi` while the guest runs."""

import weakref
from collections.abc import Callable
from typing import Protocol

from asm import layout
from asm.faults import State


class _Owner(State, Protocol):
    line: int


# The line of a swi, its `serve`, and the operands' values.
_Call = tuple[int, Callable[..., object], tuple[int, ...]]


class Trap:
    """The emulator keeps it alive, so it refers to the machine weakly."""

    def __init__(self, machine: _Owner, report: memoryview, operand_bits: int) -> None:
        self._machine: _Owner = weakref.proxy(machine)
        self._report = report
        self._operand_bits = operand_bits
        self._raised: list[BaseException] = []

    def callback(self) -> Callable[[object, int], int]:
        """What the emulator calls at each swi. It is a closure because that is faster than a method."""
        machine = self._machine
        calls: dict[int, _Call] = {}

        def answer(emulator: object, offset: int) -> int:
            try:
                try:
                    machine.line, serve, values = calls[offset]
                except KeyError:
                    machine.line, serve, values = calls[offset] = self._call_at(offset)
                # Python makes a call with plain arguments much faster, and two is the usual number.
                returned = serve(values[0], values[1]) if len(values) == 2 else serve(*values)
                return returned if type(returned) is int else self._word_of(offset, returned)
            except BaseException as error:
                # An exception cannot pass through the emulator, so it waits until the guest has stopped.
                self._raised.append(error)
                self._report[layout.RAISED] = 1
                return layout.MAYBE_RAISED

        return answer

    def raise_again(self) -> None:
        """Raises what made the guest stop."""
        self._report[layout.RAISED] = 0
        raise self._raised.pop()

    def _call_at(self, offset: int) -> _Call:
        index, packed = divmod(offset // 4, 1 << self._operand_bits)
        instruction = self._machine.program.instructions[index]
        interrupt, values = self._machine.interrupts[instruction.value], []
        for operand in reversed(interrupt.operands):
            packed, position = divmod(packed, 1 << operand.bits)
            values.append(operand.values[position])
        return instruction.line, interrupt.serve, tuple(reversed(values))

    def _word_of(self, offset: int, returned: object) -> int:
        number = self._machine.program.instructions[offset >> self._operand_bits + 2].value
        return self._machine.interrupts[number].words_of(number, returned)[0]
