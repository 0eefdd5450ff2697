"""A machine that can go back to any step of its run, and pause at marks.

It copies its state now and then, and keeps what each interrupt did. Going back restores a copy and runs on from there,
with the interrupts answered from that record, so whoever serves them sees each call once.
"""

import struct
import weakref
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, cast

from asm.dialect import FLOATS, WORD_MASK
from asm.interrupts import Exit, Interrupt
from asm.machine import layout
from asm.machine.faults import Halt
from asm.machine.machine import Machine
from asm.machine.memory import MemoryCopy
from asm.machine.monitors import Watching
from asm.machine.probes import BLOCK_IS_MARKED, DEEPEST_CALL, FIRST_TEST, GuestTest, stack_offset
from asm.program import Program

# A run is cut into this many stretches, or into fewer if their copies of memory could take more than this room.
_MOST_COPIES, _ROOM_FOR_COPIES = 32, 96 << 20
_SHORTEST_STRETCH = 1000
_TEST_BYTES = 8 << 20


class Mark(NamedTuple):
    """Pauses before an instruction if a value is from `low` to `high`, counting upward modulo 2**32.

    The value is the call depth if `depth`, else the word at `address` if that is given, and else the register's.
    One that is undefined may pause too.
    """

    instruction: int
    register: int = 0
    low: int = 0
    high: int = 0
    address: int | None = None
    depth: bool = False


class Definition(NamedTuple):
    address: int
    words: tuple[int, ...]
    counted: bool

    @property
    def addresses(self) -> range:
        return range(self.address, self.address + 4 * len(self.words), 4)


class _Copy(NamedTuple):
    executed: int
    instruction: int
    line: int
    results_given: int
    memory: MemoryCopy
    # In the order of `_regions`.
    regions: list[bytes]


def _exit_again(machine: Machine, status: int) -> None:
    raise Exit(status)


class RewindableMachine(Machine):
    """After `reset`, one `advance` plays the whole run. `go_to` and `run_to_mark` then move within it."""

    _has_probes = True

    def __init__(
        self,
        program: Program,
        interrupts: Mapping[int, Interrupt],
        memory_bytes: int,
        counting: bool,
        watching: Watching,
    ) -> None:
        self._calls = self._marks = memoryview(b"")
        self._marked: list[int] = []
        super().__init__(program, interrupts, memory_bytes, counting, watching)
        self._stack_offset = stack_offset(program)
        self._calls = memoryview(self._emulator.share(layout.CALLS, self._stack_offset + 4 * DEEPEST_CALL))
        self._depth_word, self._links = self._calls.cast("I"), self._calls[self._stack_offset :].cast("I")
        self._marks = memoryview(self._emulator.share(layout.MARKS, 8 * self._length)).cast("I")
        self._tests = self._emulator.share(layout.TESTS, _TEST_BYTES)
        self._block_starts = [each.start for each in self._translation.blocks for _ in range(each.start, each.end)]
        # Called with the step's number when an interrupt has really been served.
        self.after_interrupt: Callable[[int], None] | None = None

    def reset(self) -> None:
        super().reset()
        if self._calls:
            self._calls[: self._stack_offset] = bytes(self._stack_offset)
        self.mark(())
        self._copies: list[_Copy] = []
        self._recent: _Copy | None = None
        self._results, self._results_given = array("i"), 0
        self._is_playing = False
        # By the step of the interrupt, which counts from 1.
        self.definitions: dict[int, list[Definition]] = {}
        self._protections: dict[int, list[tuple[int, int]]] = {}
        # What each system call did, as methods of Machine with their arguments.
        self._effects: defaultdict[int, list[tuple[Callable[..., object], tuple[object, ...]]]] = defaultdict(list)
        self._distinct: dict[Definition, Definition] = {}

    def advance(self, instructions: int) -> Halt | None:
        copies = max(1, min(_MOST_COPIES, _ROOM_FOR_COPIES // (3 * self.memory_bytes)))
        if self._is_standard:
            # Little of its memory is likely to be used, so the copies are spaced by the room that they really take.
            copies = _MOST_COPIES
        stretch, end, halt = max(_SHORTEST_STRETCH, -(-instructions // copies)), self.executed + instructions, None
        self._is_playing = True
        try:
            while not halt and self.executed < end:
                self._copies.append(self._copy())
                stretch = max(stretch, instructions * self._copies[-1].memory.size // _ROOM_FOR_COPIES)
                halt = super().advance(min(stretch, end - self.executed))
                if self.is_waiting:
                    break
        finally:
            self._is_playing = False
        return halt

    def go_to(self, step: int) -> None:
        """The step must be within the run. Marks are passed over."""
        if step == self.executed and not self._refusal:
            return
        if self._marked:
            self.mark(())
        if self._refusal or not 0 < step - self.executed <= _SHORTEST_STRETCH:
            self._come_near(step)
        if step > self.executed:
            super().advance(step - self.executed)

    def _come_near(self, step: int) -> None:
        earlier = (each for each in (*self._copies, self._recent) if each and each.executed <= step)
        nearest, goes_back = max(earlier, key=lambda each: each.executed), step <= self.executed
        if goes_back or nearest.executed > self.executed:
            self._restore(nearest)
        # One step back is usually followed by more.
        if goes_back and step - self.executed > 2 * _SHORTEST_STRETCH:
            super().advance(step - _SHORTEST_STRETCH - self.executed)
            self._recent = self._copy()

    def run_to_mark(self, end: int) -> None:
        """Runs at least one instruction, and then up to a mark or to step `end`, which must be within the run."""
        super().advance(end - self.executed)

    def mark(self, marks: Iterable[Mark]) -> None:
        """Replaces all the marks."""
        for index in self._marked:
            self._marks[2 * index + FIRST_TEST] = self._marks[2 * self._block_starts[index] + BLOCK_IS_MARKED] = 0
        tests: defaultdict[int, list[int]] = defaultdict(list)
        for mark in marks:
            tests[mark.instruction] += self._guest_test(mark)
        # With no room for its tests an instruction pauses every time.
        too_many = 4 * sum(len(words) + 1 for words in tests.values()) > _TEST_BYTES
        self._marked, offset = list(tests), 0
        for index, words in tests.items():
            kept = [*(self._guest_test(Mark(index)) if too_many else words), self._translation.resumes[index]]
            struct.pack_into(f"<{len(kept)}I", self._tests, offset, *(word & WORD_MASK for word in kept))
            self._marks[2 * index + FIRST_TEST] = layout.TESTS + offset
            self._marks[2 * self._block_starts[index] + BLOCK_IS_MARKED] = 1
            offset += 4 * len(kept)

    def _guest_test(self, mark: Mark) -> Sequence[int]:
        """The words that make the guest test a mark. There are none for a value that no run can define."""
        readers, where, span = self._translation.readers, self._length + mark.instruction, mark.high - mark.low
        assert readers is not None
        if mark.depth:
            return GuestTest(readers.word, 4 * mark.low, 4 * span, where, layout.CALLS)
        if mark.address is not None:
            address = self._memory.guest_address(mark.address)
            is_in_memory = 0 <= address < self.memory_bytes
            return GuestTest(readers.word, mark.low, span, where, layout.DATA + address & ~3) if is_in_memory else ()
        if mark.register >= FLOATS.start:
            return GuestTest(readers.word, mark.low, span, where, layout.address_in_report(mark.register))
        reader = readers.registers.get(mark.register)
        return GuestTest(reader, mark.low, span, where, 0) if reader else ()

    @property
    def depth(self) -> int:
        """How many calls are open."""
        return self._depth_word[0] // 4

    def calls(self, most: int = DEEPEST_CALL) -> list[int]:
        """The index of the jal of each open call, innermost first."""
        return [link // 4 - 1 for link in reversed(array("I", self.links(most)))]

    def links(self, most: int) -> bytes:
        """The innermost open calls as bytes: a key for `calls` that is much quicker to get."""
        depth = self._depth_word[0] // 4
        return self._links[depth - most if depth > most else 0 : depth].tobytes()

    def define(self, address: int, words: Sequence[int], counted: bool = True) -> None:
        super().define(address, words, counted)
        if self._is_playing:
            made = Definition(address, tuple(words), counted)
            self.definitions.setdefault(self.executed + 1, []).append(self._distinct.setdefault(made, made))

    def protect(self, address: int, count: int) -> None:
        super().protect(address, count)
        if self._is_playing:
            self._protections.setdefault(self.executed + 1, []).append((address, count))

    @property
    def step(self) -> int:
        """The step, from 1, of the system call or quick interrupt that is being served."""
        return self._executed_at_no_budget - self._report[layout.BUDGET] + 1

    def call_system(self) -> None:
        if not self._is_playing:
            for method, arguments in self._effects.get(self.step, ()):
                method(self, *arguments)
            return
        try:
            super().call_system()
        except Exit as ending:
            self._record_effect(_exit_again, ending.status)
            raise
        if self.after_interrupt:
            self.after_interrupt(self.step)

    def _record_effect(self, method: Callable[..., object], *arguments: object) -> None:
        if self._is_playing:
            self._effects[self.step].append((method, arguments))

    def set_register(self, number: int, value: int) -> None:
        super().set_register(number, value)
        self._record_effect(Machine.set_register, number, value)

    def write(self, address: int, content: bytes) -> None:
        super().write(address, content)
        self._record_effect(Machine.write, address, bytes(content))
        if self._is_playing and content:
            addresses = range(address & ~3, address + len(content), 4)
            made = Definition(addresses.start, tuple(self.word(each) or 0 for each in addresses), True)
            self.definitions.setdefault(self.step, []).append(made)

    def grow_heap(self, count: int) -> int:
        address = super().grow_heap(count)
        self._record_effect(Machine.grow_heap, count)
        return address

    def server_of(self, number: int) -> Callable[..., object]:
        return partial(RewindableMachine._quick_result, weakref.ref(self), number)

    @staticmethod
    def _quick_result(reference: "weakref.ref[RewindableMachine]", number: int, *values: int) -> int:
        machine = reference()
        assert machine is not None
        if machine._is_playing:
            interrupt = machine.interrupts[number]
            returned = interrupt.serve(*values)
            is_word = type(returned) is int and -(1 << 31) <= returned < 1 << 31
            machine._results.append(cast(int, returned) if is_word else interrupt.words_of(number, returned)[0])
            if machine.after_interrupt:
                machine.after_interrupt(machine.step)
        machine._results_given += 1
        return machine._results[machine._results_given - 1]

    def _results_of(self, number: int, values: list[int]) -> Sequence[int]:
        step, given = self.executed + 1, self._results_given
        if self._is_playing:
            self._results.extend(super()._results_of(number, values))
            if self.after_interrupt:
                self.after_interrupt(step)
        else:
            for definition in self.definitions.get(step, ()):
                self.define(*definition)
            for protection in self._protections.get(step, ()):
                self.protect(*protection)
        self._results_given += len(self.interrupts[number].results)
        return self._results[given : self._results_given]

    def _regions(self) -> list[memoryview]:
        optional = (self._counters, self._record)
        return [self._report.cast("B"), *(memoryview(each) for each in optional if each is not None)]

    def _copy(self) -> _Copy:
        regions = [*map(bytes, self._regions()), bytes(self._calls[: self._stack_offset + 4 * self.depth])]
        return _Copy(self.executed, self.index, self.line, self._results_given, self._memory.copy(), regions)

    def _restore(self, copy: _Copy) -> None:
        self.executed, self.index, self.line, self._results_given, memory, regions = copy
        for region, content in zip((*self._regions(), self._calls), regions, strict=True):
            region[: len(content)] = content
        self._memory.restore(memory)
        self._refusal = None
