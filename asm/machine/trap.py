"""Serves a quick `swi` while the guest runs."""

import weakref
from collections.abc import Callable
from mmap import mmap
from struct import iter_unpack
from typing import Protocol

from asm.machine import layout
from asm.machine.faults import State


class _Owner(State, Protocol):
    line: int

    def server_of(self, number: int) -> Callable[..., object]: ...


# The line of a swi, its `serve`, and the operands' values.
_Call = tuple[int, Callable[..., object], tuple[int, ...]]

_START_OF_NOTES = layout.ANSWERED - layout.REPLIES


class Trap:
    """The emulator keeps it alive, so it refers to the machine weakly."""

    def __init__(self, machine: _Owner, report: memoryview, ahead: mmap, operand_bits: int) -> None:
        self._machine: _Owner = weakref.proxy(machine)
        self._report = report
        self._operand_bits = operand_bits
        self._raised: list[BaseException] = []
        self._calls: dict[int, _Call] = {}
        self._ahead = ahead
        # Where the notes of the calls that are answered ahead end in that page, or 0 if none is.
        self._end_of_notes = 0

    def callback(self) -> Callable[[object, int], int]:
        """What the emulator calls at each swi. It is a closure because that is faster than a method."""
        machine, calls = self._machine, self._calls

        def answer(emulator: object, offset: int) -> int:
            try:
                if self._end_of_notes:
                    self.catch_up()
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

    def reset(self) -> None:
        self._end_of_notes = self._report[layout.ROOM_AHEAD] = 0

    def answer_ahead(self, replies: bytes, calls: int) -> None:
        self._ahead[: len(replies)] = replies
        self._report[layout.ROOM_AHEAD] = room = min(4 * calls, layout.PAGE - _START_OF_NOTES)
        self._end_of_notes = _START_OF_NOTES + room

    def answered_ahead(self) -> bytes | None:
        if not self._end_of_notes:
            return None
        # The operands are the lowest byte of each note.
        return self._notes()[-4::-4]

    def catch_up(self) -> None:
        notes, calls = self._notes(), self._calls
        self.reset()
        for (note,) in reversed([*iter_unpack("<I", notes)]):
            if (offset := 4 * note) not in calls:
                calls[offset] = self._call_at(offset)
            self._machine.line, serve, values = calls[offset]
            serve(*values)

    def _notes(self) -> bytes:
        return self._ahead[_START_OF_NOTES + self._report[layout.ROOM_AHEAD] : self._end_of_notes]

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
        return instruction.line, self._machine.server_of(instruction.value), tuple(reversed(values))

    def _word_of(self, offset: int, returned: object) -> int:
        number = self._machine.program.instructions[offset >> self._operand_bits + 2].value
        return self._machine.interrupts[number].words_of(number, returned)[0]
