"""A translated program under Unicorn. One machine serves any number of runs."""

import struct
from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby

from asm import faults, layout, watch
from asm.assembler import MEMORY_BYTES
from asm.emulator import Emulator
from asm.faults import Halt
from asm.flow import is_defined, register_set
from asm.interrupts import Interrupt, Refusal
from asm.isa import HI_LO, LINK, STACK_POINTER, STACK_TOP, WORD_MASK, Program
from asm.translator import Translator
from asm.watch import Sighting, StrayReturn, Watching

_NEVER_STORAGE = register_set([HI_LO, LINK])
_STACK_POINTER_BIT = register_set([STACK_POINTER])
_BELOW_STACK_TOP = STACK_TOP // 4


class _Trap:
    """Answers each `swi`. The emulator keeps it alive, so it must not refer to the machine."""

    def __init__(self, program: Program, interrupts: Mapping[int, Interrupt], operand_bits: int) -> None:
        self.refusal: Halt | None = None
        self._program = program
        self._interrupts = interrupts
        self._operand_bits = operand_bits
        self._calls: dict[int, Callable[[], int]] = {}

    def answer(self, emulator: object, offset: int) -> int:
        try:
            return (self._calls.get(offset) or self._calls.setdefault(offset, self._call_at(offset)))()
        except Refusal as refusal:
            line = self._program.instructions[offset >> self._operand_bits + 2].line
            self.refusal = Halt(refusal.kind, line, refusal.message, refusal.tip)
            return layout.REFUSED

    def _call_at(self, offset: int) -> Callable[[], int]:
        index, packed = divmod(offset // 4, 1 << self._operand_bits)
        instruction = self._program.instructions[index]
        interrupt, values = self._interrupts[instruction.value], []
        for operand in reversed(interrupt.operands):
            packed, position = divmod(packed, 1 << operand.bits)
            values.append(operand.allowed[position])
        return partial(interrupt.serve, instruction.line, *reversed(values))


class Machine:
    """Call `reset`, then `advance` until it returns a Halt.

    `counting` makes `executions` work, and `watching` does so for `stray_return` and `sightings`. Both slow a run.
    """

    def __init__(
        self,
        program: Program,
        interrupts: Mapping[int, Interrupt],
        memory_bytes: int = MEMORY_BYTES,
        counting: bool = False,
        watching: Watching = Watching.NOTHING,
    ) -> None:
        self.program = program
        self.interrupts = interrupts
        self.memory_bytes = memory_bytes
        self.executed = 0
        # The instruction that runs next, or after a halt the one that ended the run.
        self.index = 0
        self._length = len(program.instructions)
        self._translation = translation = Translator(program, interrupts, memory_bytes, counting, watching).translate()
        self._entry = translation.start
        self._trap = _Trap(program, interrupts, translation.operand_bits)

        self._emulator = emulator = Emulator(layout.CODE, translation.code, 3 * memory_bytes)
        self._data = emulator.share(layout.DATA, memory_bytes)
        self._shadow = emulator.share(layout.SHADOW, memory_bytes // 4 + 1)
        self._log = memoryview(emulator.share(layout.LOG, memory_bytes)).cast("I")
        self._report = memoryview(emulator.share(layout.REPORT, layout.PAGE)).cast("i")
        self._counters = emulator.share(layout.COUNTERS, 12 * self._length) if counting else None
        emulator.share(layout.JUMP_TABLE, 4 * self._length).write(
            struct.pack(f"<{self._length}I", *translation.entries)
        )
        size = watch.record_bytes(program)
        self._record = memoryview(emulator.share(layout.WATCH, size))[:size] if watching else None
        emulator.trap(layout.TRAP, self._length << translation.operand_bits + 2, self._trap.answer)

        self._initial_data = []
        for _, run in groupby(enumerate(sorted(program.data)), lambda pair: pair[1] - 4 * pair[0]):
            addresses = [address for _, address in run]
            content = struct.pack(f"<{len(addresses)}i", *(program.data[address] for address in addresses))
            self._initial_data.append((slice(addresses[0], addresses[-1] + 4), content))
        for address in program.data:
            self._shadow[address // 4 + 1] = 1
        self.reset()

    def reset(self) -> None:
        report, shadow = self._report, self._shadow
        for slot in self._log[: report[layout.LOG_SIZE] // 4]:
            shadow[slot] = 0
        for place, content in self._initial_data:
            self._data[place] = content
        if self._counters is not None:
            self._counters[:] = bytes(len(self._counters))
        if self._record is not None:
            self._record[:] = bytes(len(self._record))
        report[layout.LOG_SIZE] = report[layout.WRITTEN] = self.executed = self.index = 0
        report[STACK_POINTER], report[LINK] = STACK_TOP, self.program.return_address
        self._entry = self._translation.start
        self._trap.refusal = None

    def advance(self, instructions: int) -> Halt | None:
        """Runs at most this many instructions (under 2**31). None means that the program can go on."""
        report, budget = self._report, instructions - self._length
        report[layout.BUDGET] = budget
        report[layout.RESUME] = self._translation.entries[self.index]
        self._emulator.run(self._entry)
        self._entry = self._translation.resume
        done = budget - report[layout.BUDGET]
        self.executed += done
        where = report[layout.WHERE]
        if where < 0:
            self.index = ~where
            return faults.after_leaving(self, report[layout.TARGET])
        self.index = where
        if done == instructions:
            return None
        return self._trap.refusal or faults.before_running(self)

    def stray_return(self) -> StrayReturn | None:
        """The first jr since `reset` that returned from a call a second time."""
        return None if self._record is None else watch.stray_return_in(self._record.cast("i"))

    def sightings(self) -> list[Sighting]:
        """For each instruction, the first time since `reset` that MiSaSiM 2.31 may have computed another value."""
        return [] if self._record is None else watch.sightings_in(self._record.cast("i"))

    def register(self, number: int) -> int | None:
        """The signed value, or None if undefined. 32 is Hi and 33 is Lo."""
        return self._report[number] if is_defined(min(number, HI_LO), self._report[layout.WRITTEN]) else None

    def word(self, address: int) -> int | None:
        """The signed word that holds the byte at `address`, or None if undefined."""
        if not 0 <= address < self.memory_bytes or not self._shadow[address // 4 + 1]:
            return None
        start = address & ~3
        return int.from_bytes(self._data[start : start + 4], "little", signed=True)

    def storage(self, count_stack_pointer: bool) -> tuple[int, int, int]:
        """Registers written, memory words defined outside the stack, and the stack's words."""
        ignored = _NEVER_STORAGE if count_stack_pointer else _NEVER_STORAGE | _STACK_POINTER_BIT
        words = len(self.program.data) + self._report[layout.LOG_SIZE] // 4
        stack = _BELOW_STACK_TOP - self._shadow.rfind(b"\0", 0, _BELOW_STACK_TOP + 1)
        return (self._report[layout.WRITTEN] & WORD_MASK & ~ignored).bit_count(), words - stack, stack

    def written_registers(self) -> list[int]:
        return [number for number in range(1, HI_LO) if self._report[layout.WRITTEN] >> number & 1]

    def defined_addresses(self) -> list[int]:
        stored = (4 * (slot - 1) for slot in self._log[: self._report[layout.LOG_SIZE] // 4])
        return sorted([*self.program.data, *stored])

    def executions(self) -> list[int]:
        """How often each instruction has run since `reset`."""
        assert self._counters is not None
        counters = struct.unpack_from(f"<{3 * self._length}I", self._counters)
        counts = []
        for block in self._translation.blocks:
            in_fast_copy = counters[3 * block.start + layout.ENTERED]
            for index in range(block.start, block.end):
                in_fast_copy -= counters[3 * index + layout.LEFT]
                counts.append(in_fast_copy + counters[3 * index + layout.SINGLY])
        return counts
