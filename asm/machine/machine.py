"""A translated program under Unicorn. One machine serves any number of runs."""

import math
import struct
import weakref
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from mmap import mmap
from operator import ge, ne
from struct import iter_unpack
from typing import TYPE_CHECKING

from asm.dialect import FLAGS, FLOATS, HI_LO, MEMORY_BYTES, WORD_MASK, signed
from asm.flow.blocks import Block, is_defined, register_set
from asm.interrupts import Exit, Interrupt, Refusal, Waiting
from asm.machine import faults, layout, standard_faults
from asm.machine import monitors as watch
from asm.machine.emulator import Emulator
from asm.machine.faults import RETURNED, Halt, HaltKind
from asm.machine.folded_memory import FoldedMemory
from asm.machine.memory import Memory
from asm.machine.monitors import Sighting, StrayReturn, Watching
from asm.machine.translator import Translator
from asm.program import Program

if TYPE_CHECKING:
    from asm.machine.conventions import Breach

# The line of a swi, its `serve`, and the operands' values.
_Call = tuple[int, Callable[..., object], tuple[int, ...]]

_START_OF_NOTES = layout.ANSWERED - layout.REPLIES
_SOME_FAULT = Halt(HaltKind.BAD_ADDRESS, 0, "", "")


def _no_system(machine: "Machine") -> None:
    raise Refusal(HaltKind.BAD_INTERRUPT, "This program is run without system calls.")


class Machine:
    """Call `reset`, then `advance` until it returns a Halt.

    `counting` makes `executions` work, and `watching` does so for `stray_return` and `sightings`. Both slow a run.

    In standard MIPS the dialect sets the memory's size, and each system call is a call of `system` with the machine.
    That may use the result and argument registers, the floats, the memory and the heap, and may raise Exit, Waiting
    or a Refusal.
    """

    _has_probes = False
    # Wording a fault takes longer than a short run. Without it, every fault of an instruction is the same Halt.
    words_faults = True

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
        self._is_standard = program.dialect.is_standard
        self.memory_bytes = memory_bytes = layout.FOLDED_BYTES if self._is_standard else memory_bytes
        self.system: Callable[[Machine], None] = _no_system
        self.exit_status = 0
        # Whether the last `advance` stopped at a system call that has no input yet.
        self.is_waiting = False
        self.executed = 0
        # The instruction that runs next, or after a halt the one that ended the run.
        self.index = 0
        # The source line of the swi that is being served, or that was served last.
        self.line = 0
        self._length = len(program.instructions)
        self._stack_pointer, self._link = program.dialect.stack_pointer, program.dialect.link
        self._first_values = program.dialect.stack_top, program.return_address
        self._first_written = signed(register_set(dict(program.first_registers)))
        self._never_storage = register_set([HI_LO, self._link])
        self._translation = translation = Translator(
            program, interrupts, memory_bytes, counting, watching, self._has_probes
        ).translate()
        self._entry = translation.start
        self._refusal: Halt | None = None
        self._halt: Halt | None = None
        self._last_way_out: tuple[int, ...] = ()

        self._emulator = emulator = Emulator(layout.CODE, translation.code, 3 * memory_bytes)
        self._report = memoryview(emulator.share(layout.REPORT, layout.PAGE)).cast("i")
        # The quickest way to read a register: its signed value, by its number.
        self.words = self._report
        self._memory = (
            FoldedMemory(emulator, self._report, program)
            if self._is_standard
            else Memory(emulator, self._report, memory_bytes, program)
        )
        self._trap = Trap(self, self._report, emulator.share(layout.REPLIES, layout.PAGE), translation.operand_bits)
        self._counters = emulator.share(layout.COUNTERS, 12 * self._length) if counting else None
        emulator.share(layout.JUMP_TABLE, 4 * self._length).write(
            struct.pack(f"<{self._length}I", *translation.entries)
        )
        size = watch.record_bytes(program)
        self._record = memoryview(emulator.share(layout.WATCH, size))[:size] if watching else None
        if translation.conventions:
            translation.conventions.attach(emulator)
        emulator.trap(layout.TRAP, self._length << translation.operand_bits + 2, self._trap.callback())
        if self._is_standard:
            emulator.trap(layout.SYSTEM_TRAP, 4 * self._length, self._trap.system_callback())
            self._deferred = memoryview(emulator.share(layout.DEFERRED, layout.DEFERRED_BYTES)).cast("i")
        self.reset()

    def reset(self) -> None:
        report = self._report
        self._memory.reset()
        self._trap.reset()
        report[layout.ROOM_TO_DEFER] = self._room_given = 0
        if self._translation.conventions:
            self._translation.conventions.reset()
        if self._is_standard:
            self._zero_the_registers()
        if self._counters is not None:
            self._counters[:] = bytes(len(self._counters))
        if self._record is not None:
            self._record[:] = bytes(len(self._record))
        report[layout.RAISED] = self.executed = self.line = 0
        report[layout.WRITTEN], self.index = self._first_written, self.program.entry
        for register, value in self.program.first_registers:
            report[register] = value
        report[self._stack_pointer], report[self._link] = self._first_values
        self._entry = self._translation.start
        self._refusal = None

    def _zero_the_registers(self) -> None:
        for words in (range(layout.WHERE), range(layout.FLOATS, layout.word_in_report(FLAGS.stop))):
            self._report[words.start : words.stop] = array("i", bytes(4 * len(words)))
        for register, value in self.program.dialect.first_registers:
            self._report[register] = value
        self.exit_status, self.is_waiting, self._halt = 0, False, None

    def advance(self, instructions: int) -> Halt | None:
        """Runs at most this many instructions (under 2**31). None means that the program can go on."""
        self.is_waiting = False
        self._halt = self._refusal or self._run(instructions)
        return self._halt

    def _run(self, instructions: int) -> Halt | None:
        before_running = standard_faults.before_running if self._is_standard else faults.before_running
        report, translation, end = self._report, self._translation, self.executed + instructions
        resume, self._executed_at_no_budget = translation.resumes[self.index], end - translation.margin
        while True:
            report[layout.BUDGET] = budget = end - self.executed - translation.margin
            report[layout.RESUME] = resume
            self._emulator.run(self._entry, translation.escapes)
            self._entry = translation.resume
            self.executed += budget - report[layout.BUDGET]
            where = report[layout.WHERE]
            if where < 0:
                self.index = ~where
                return self._after_leaving(report[layout.TARGET])
            # At a mark, the guest reports the index plus the program's length.
            self.index = where % self._length
            if self.executed == end or where >= self._length:
                return None
            try:
                if report[layout.RAISED]:
                    self._trap.raise_again()
                if where not in translation.served or not self._serve():
                    return before_running(self) if self.words_faults else _SOME_FAULT
            except Refusal as refusal:
                self._refusal = Halt(refusal.kind, self.line, refusal.message, refusal.tip)
                return self._refusal
            except Exit as ending:
                return self._exit(ending.status)
            except Waiting:
                self.is_waiting = True
                return None
            resume = translation.served[where]

    def _after_leaving(self, target: int) -> Halt:
        """Most runs leave the code just as the last one did, and nothing else decides how that is judged."""
        way_out = self.index, target, self._report[self._stack_pointer]
        if way_out != self._last_way_out:
            after_leaving = standard_faults.after_leaving if self._is_standard else faults.after_leaving
            self._last_way_out, self._its_halt = way_out, after_leaving(self, target)
        return self._its_halt

    def _exit(self, status: int) -> Halt:
        """The guest stopped before the system call, which has run all the same."""
        self.exit_status, self._refusal = status, RETURNED
        self.executed += 1
        self._report[layout.WHERE] = ~self.index
        if self._counters is not None:
            memoryview(self._counters).cast("I")[3 * self.index + layout.SINGLY] += 1
        return RETURNED

    @property
    def fetched(self) -> int:
        """The count that MARS gives: `executed`, and an instruction that faulted or was sought past the last one."""
        if not self._halt or not self.has_left_the_code:
            return self.executed + bool(self._halt)
        end = self.program.address_of(self._length)
        return self.executed + (not self._refusal and self._report[layout.TARGET] == end)

    def defer(self, calls: int) -> None:
        """Lets the guest pass over up to this many of the dialect's `deferrable_calls`, which is much faster.

        `deferred` must be asked first, and again before any other call is served. It is not for a machine that rewinds.
        """
        room = 8 * calls
        self._report[layout.ROOM_TO_DEFER] = self._room_given = (
            room if room < layout.DEFERRED_BYTES else layout.DEFERRED_BYTES
        )

    def deferred(self) -> list[int]:
        """The argument and then the number of each call that was passed over since this was last asked."""
        if (left := self._report[layout.ROOM_TO_DEFER]) == self._room_given:
            return []
        words, self._room_given = self._deferred[left >> 2 : self._room_given >> 2], left
        return words[::-1].tolist()

    def call_system(self) -> None:
        """What the trap calls at a system call."""
        self.system(self)

    def _serve(self) -> bool:
        """Serves the swi at which the guest stopped. False if its operands will not do."""
        instruction = self.program.instructions[self.index]
        interrupt, values = self.interrupts[instruction.value], []
        for operand in interrupt.operands:
            value = self.register(operand.register)
            if value is None or not operand.allows(value):
                return False
            values.append(value)
        self.catch_up()
        self.line = instruction.line
        words = self._results_of(instruction.value, values)
        for register, word in zip(interrupt.results, words, strict=True):
            if register:
                self._report[register] = word
        return True

    def _results_of(self, number: int, values: list[int]) -> Sequence[int]:
        interrupt = self.interrupts[number]
        return interrupt.words_of(number, interrupt.serve(*values))

    def server_of(self, number: int) -> Callable[..., object]:
        """What the trap calls for this swi while the guest runs. It must not keep the machine alive."""
        return self.interrupts[number].serve

    def answer_ahead(self, replies: bytes | bytearray, calls: int) -> None:
        """Lets the guest answer up to this many calls of the `foreseen` interrupt itself, which is much faster.

        `replies` has a signed byte for each choice of operands, packed with the first highest. `serve` must agree with
        it and not raise. It hears of these calls at `catch_up`, which comes before any other call is served.
        """
        self._trap.answer_ahead(replies, calls)

    def answered_ahead(self) -> bytes | None:
        """The packed operands of each call since `answer_ahead`, or None once `serve` has caught up."""
        return self._trap.answered_ahead()

    def catch_up(self) -> None:
        self._trap.catch_up()

    @property
    def has_left_the_code(self) -> bool:
        """Whether the last `advance` ended with a return, or a jump to where there is no instruction."""
        return self._report[layout.WHERE] < 0

    def stray_return(self) -> StrayReturn | None:
        """The first jr since `reset` that returned from a call a second time."""
        return None if self._record is None else watch.stray_return_in(self._record.cast("i"))

    def sightings(self) -> list[Sighting]:
        """For each instruction, the first time since `reset` that MiSaSiM 2.31 may have computed another value."""
        return [] if self._record is None else watch.sightings_in(self._record.cast("i"))

    def breaches(self) -> "list[Breach]":
        """Where the run since `reset` broke the conventions. Going back in a run spoils the answer."""
        return list(self._translation.conventions.breaches()) if self._translation.conventions else []

    def register(self, number: int) -> int | None:
        """The signed value, or None if undefined. 32 is Hi and 33 is Lo, and then come FLOATS and FLAGS."""
        if self._is_standard:
            return self._report[layout.word_in_report(number)]
        has_value = is_defined(min(number, HI_LO), self._report[layout.WRITTEN], self.program.dialect)
        return self._report[number] if has_value else None

    def set_register(self, number: int, value: int) -> None:
        """For a system call. The value is taken modulo 2**32."""
        self._report[layout.word_in_report(number)] = signed(value)
        if number < HI_LO:
            self._report[layout.WRITTEN] |= 1 << number

    def float_word(self, number: int) -> int:
        return self._report[layout.FLOATS + number]

    def condition(self, number: int) -> bool:
        return bool(self.register(FLAGS[number]))

    def single(self, number: int) -> float:
        return float(struct.unpack_from("<f", self._report, 4 * (layout.FLOATS + number))[0])

    def double(self, number: int) -> float:
        return float(struct.unpack_from("<d", self._report, 4 * (layout.FLOATS + number))[0])

    def set_single(self, number: int, value: float) -> None:
        try:
            packed = struct.pack("<f", value)
        except OverflowError:
            packed = struct.pack("<f", math.copysign(math.inf, value))
        self.set_register(FLOATS[number], int.from_bytes(packed, "little"))

    def set_double(self, number: int, value: float) -> None:
        for half, word in enumerate(struct.unpack("<2i", struct.pack("<d", value))):
            self.set_register(FLOATS[number + half], word)

    @property
    def _folded(self) -> FoldedMemory:
        assert isinstance(self._memory, FoldedMemory)
        return self._memory

    def read(self, address: int, count: int) -> bytes:
        return self._folded.read(address, count)

    def read_string(self, address: int) -> bytes:
        """The bytes before the next zero."""
        return self._folded.read_string(address)

    def write(self, address: int, content: bytes) -> None:
        self._folded.write(address, content)

    def grow_heap(self, count: int) -> int:
        """Adds this many bytes, rounded up to whole words, and gives the address of the first."""
        return self._folded.grow_heap(count)

    def regions(self) -> list[range]:
        """The addresses of the data with the heap, and those of the stack."""
        return self._folded.regions()

    def holds(self, address: int) -> bool:
        """Whether the address is in the memory."""
        return self._memory.holds(address)

    def is_written(self, address: int) -> bool:
        """Whether its word was declared or stored to. In standard MIPS any other reads as 0."""
        return self._memory.is_written(address)

    def word(self, address: int) -> int | None:
        """The signed word that holds the byte at `address`, or None if undefined."""
        return self._memory.word(address)

    def define(self, address: int, words: Sequence[int], counted: bool = True) -> None:
        """Writes words, modulo 2**32. Unless `counted`, they are no part of `storage`, whatever defined them before."""
        self._memory.define(address, words, counted)

    def protect(self, address: int, count: int) -> None:
        """Makes it a fault to store to these words."""
        self._memory.protect(address, count, self.line)

    def protecting_line(self, address: int) -> int | None:
        """The line of the swi that protected the byte at `address`, if any did."""
        return self._memory.protecting_line(address)

    def storage(self, count_stack_pointer: bool) -> tuple[int, int, int]:
        """Registers written, memory words defined outside the stack, and the stack's words."""
        ignored = self._never_storage | (0 if count_stack_pointer else 1 << self._stack_pointer)
        words, stack = self._memory.storage()
        return (self._report[layout.WRITTEN] & WORD_MASK & ~ignored).bit_count(), words, stack

    def written_registers(self) -> list[int]:
        return [number for number in range(1, HI_LO) if self._report[layout.WRITTEN] >> number & 1]

    def defined_addresses(self) -> list[int]:
        return self._memory.defined_addresses()

    def count_defined(self) -> int:
        return self._memory.count_defined()

    def stored_addresses(self) -> list[int]:
        """The defined words that count as storage."""
        return self._memory.stored_addresses()

    def executions(self, counters: Sequence[int] = ()) -> list[int]:
        """How often each instruction has run since `reset`, or in all the runs of which `counters` is the sum."""
        counters = counters or self.counters()
        return [count for block in self._translation.blocks for count in _executions_in(block, counters)]

    def counters(self) -> Sequence[int]:
        """A copy, for `ran_since`."""
        assert self._counters is not None
        return array("I", self._counters[: 12 * self._length])

    def ran_since(self, before: Sequence[int]) -> bytes:
        """A byte an instruction, nonzero if it has run since those counters were taken."""
        now, ran = self.counters(), bytearray()
        for block in self._translation.blocks:
            place, length = slice(3 * block.start, 3 * block.end), block.end - block.start
            if now[place] == before[place]:
                ran += bytes(length)
            elif _went_through(now[place], before[place]):
                ran += b"\1" * length
            else:
                ran.extend(map(ne, _executions_in(block, now), _executions_in(block, before)))
        return bytes(ran)


def _went_through(now: Sequence[int], before: Sequence[int]) -> bool:
    """After a rewind, the same executions may stand under other counters, and then some counter has gone down."""
    return _times_through(now) > _times_through(before) and all(map(ge, now, before))


def _times_through(counters_of_block: Sequence[int]) -> int:
    return counters_of_block[layout.ENTERED] - sum(counters_of_block[layout.LEFT :: 3])


def _executions_in(block: Block, counters: Sequence[int]) -> Iterator[int]:
    in_fast_copy = counters[3 * block.start + layout.ENTERED]
    for index in range(block.start, block.end):
        in_fast_copy -= counters[3 * index + layout.LEFT]
        yield in_fast_copy + counters[3 * index + layout.SINGLY]


class Trap:
    """Serves quick interrupts while the guest runs. The emulator keeps it alive, so it holds the machine weakly."""

    def __init__(self, machine: Machine, report: memoryview, ahead: mmap, operand_bits: int) -> None:
        self._machine: Machine = weakref.proxy(machine)
        self._reference = weakref.ref(machine)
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

    def system_callback(self) -> Callable[[object, int], int]:
        """What the emulator calls at each system call. It answers 0 if the guest is to go on."""
        # A reference is quicker than a proxy.
        reference, lines = self._reference, [each.line for each in self._machine.program.instructions]

        def answer(emulator: object, offset: int) -> int:
            try:
                if self._end_of_notes:
                    self.catch_up()
                machine = reference()
                assert machine is not None
                machine.line = lines[offset >> 2]
                machine.call_system()
            except BaseException as error:
                self._raised.append(error)
                self._report[layout.RAISED] = 1
                return 1
            return 0

        return answer

    def reset(self) -> None:
        self._end_of_notes = self._report[layout.ROOM_AHEAD] = 0

    def answer_ahead(self, replies: bytes | bytearray, calls: int) -> None:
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
