"""Real code that notices where a standard program breaks the conventions. It changes nothing that the program sees.

Only the registers that have a doubtful read are followed, so a program that keeps the conventions pays little.
"""

import enum
from array import array
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from asm.dialect import HI_LO
from asm.flow.blocks import RegisterSet, register_set
from asm.flow.conventions import Conventions
from asm.interrupts import Interrupt
from asm.machine import layout
from asm.machine.emulator import Emulator
from asm.machine.encoder import TRAP_REGISTER, ZERO, Code
from asm.machine.layout import A, B, C, Registers
from asm.program import Program
from asm.standard.conventions import TEMPORARIES

# The record has a word for each register: 0 if it may be read, _UNWRITTEN, or the place of the call that spoilt it.
# A place is an instruction's index plus one, so that 0 means none.
_UNWRITTEN = -1
# Then come the slots.
_FIRST_SLOT = HI_LO
# A frame holds the registers that a call must restore, and then the call's place. Once they are full, none is checked.
_FRAME_BYTES = 16 << 20
# The first words stay 0, which is no call's place.
_EMPTY = layout.FRAMES + 4 * HI_LO
_FULL = layout.FRAMES + _FRAME_BYTES - layout.PAGE


class Rule(enum.Enum):
    UNWRITTEN_REGISTER = enum.auto()
    UNWRITTEN_STACK = enum.auto()
    NOT_RESTORED = enum.auto()
    TEMPORARY = enum.auto()


class Breach(NamedTuple):
    rule: Rule
    # The indexes of the instruction that read or returned, and of the call if one is involved.
    instruction: int
    register: int = 0
    call: int = 0
    # What a register held at the call, and at the return.
    before: int = 0
    after: int = 0


class ConventionWatch:
    def __init__(self, code: Code, registers: Registers, program: Program, interrupts: Mapping[int, Interrupt]) -> None:
        self._code, self._registers, self._program = code, registers, program
        self._facts = facts = Conventions(program, interrupts)
        self._followed: RegisterSet = 0
        for reads in facts.doubtful_reads:
            self._followed |= reads
        self._spoilt = _members(self._followed & register_set(TEMPORARIES))
        calls = filter(facts.is_call, range(len(program.instructions) - 1))
        kept = {call: _members(facts.must_restore(call)) for call in calls}
        # The calls whose returns need a look, each with the registers that it must restore.
        self._calls = {call: registers for call, registers in kept.items() if registers or self._spoilt}
        # The first word of each slot, by the rule, the instruction and the register.
        self._slots: dict[tuple[Rule, int, int], int] = {}
        self._words = _FIRST_SLOT
        # Real floating-point registers are quicker than memory. They hold the end of the frames, the place of the
        # last jump through a register if it was a return, and the frame of a routine that calls none, last word first.
        self._top, self._return, *self._leaf_frame = registers.free_floats

    def at_start(self) -> None:
        self._code.constant(A, _EMPTY)
        self._code.to_float(self._top, A)
        self._code.to_float(self._return, ZERO)
        self._code.to_float(self._leaf_frame[0], ZERO)

    def before(self, index: int) -> None:
        """It may run twice for one execution, where the fast copy hands over."""
        for register in _members(self._facts.doubtful_reads[index]):
            self._load(A, register)
            with self._code.unless("beq", A):
                self._store(A, self._slot(Rule.UNWRITTEN_REGISTER, index, register))
        for register in _members(self._facts.writes[index] & self._followed):
            self._store(ZERO, register)

    def at_unwritten_load(self, index: int) -> None:
        """A holds the guest's address, and is kept. What lies above the first stack pointer is the system's."""
        code, dialect = self._code, self._program.dialect
        top = layout.Folding(dialect).to_guest(dialect.stack_top)
        code.compute_with("addu", B, A, -layout.STACK_HALF, B)
        code.compute_with("sltu", B, B, top - layout.STACK_HALF, C)
        with code.unless("beq", B):
            self._store(B, self._slot(Rule.UNWRITTEN_STACK, index))

    def at_call(self, index: int) -> None:
        """It uses only B and C, and the stack of frames."""
        code = self._code
        if self._calls and self._program.target_of(index) is None:
            code.to_float(self._return, ZERO)
        if not (kept := self._calls.get(index)):
            return
        if self._is_leaf(index):
            code.constant(B, index + 1)
            code.to_float(self._leaf_frame[0], B)
            for depth, register in enumerate(kept, 1):
                code.to_float(self._leaf_frame[depth], self._registers.read(register, B))
            return
        code.from_float(C, self._top)
        for depth, register in enumerate(kept, 1):
            code.immediate("sw", self._registers.read(register, B), C, 4 * (len(kept) - depth))
        code.constant(B, index + 1)
        code.immediate("sw", B, C, 4 * len(kept))
        code.compute_with("sltu", B, C, _FULL, B)
        code.immediate("addiu", C, C, 4 * len(kept) + 4)
        code.from_float(TRAP_REGISTER, self._top)
        code.compute("movz", C, TRAP_REGISTER, B)
        code.to_float(self._top, C)

    def _is_leaf(self, call: int) -> bool:
        return self._program.target_of(call) in self._facts.leaves

    def at_return(self, index: int) -> None:
        """At any `jr`. A is kept."""
        if self._calls:
            is_return = self._program.instructions[index].sources == (self._program.dialect.link,)
            self._code.constant(B, index + 1 if is_return else 0)
            self._code.to_float(self._return, B)

    def before_block(self, start: int) -> None:
        """After a call, writes the landing of a return that kept the conventions, which runs on into the block."""
        code, call = self._code, start - 1
        if not self._has_quick_landing(call):
            return
        code.label(("quick landing", call))
        self._test_frame(call)
        code.from_float(B, self._return)
        code.immediate("sltiu", B, B, 1)
        code.compute("or", TRAP_REGISTER, TRAP_REGISTER, B)
        for depth, register in enumerate(self._calls[call], 1):
            self._read_frame(call, depth)
            code.compute("xor", B, B, self._registers.read(register, C))
            code.compute("or", TRAP_REGISTER, TRAP_REGISTER, B)
        with code.unless("beq", TRAP_REGISTER):
            code.jump(("landing", call))
        self._drop_frame(call)
        self._spoil(call)

    def _has_quick_landing(self, call: int) -> bool:
        return bool(self._calls.get(call)) and not self._program.instructions[call].operation.falls_through

    def write_landings(self, entry: Callable[[int], Hashable]) -> dict[int, int]:
        """Writes the code through which a jump must reach the instruction after a call. Gives its address, by that."""
        code, landings = self._code, {}
        for call, kept in self._calls.items():
            code.label(("landing", call))
            landings[call + 1] = code.address(("quick landing" if self._has_quick_landing(call) else "landing", call))
            code.from_float(B, self._return)
            with code.unless("beq", B):
                self._spoil(call)
                if kept:
                    self._close_frame(call, kept)
            code.jump(entry(call + 1))
        return landings

    def _spoil(self, call: int) -> None:
        if self._spoilt:
            self._code.constant(A, call + 1)
        for register in self._spoilt:
            self._store(A, register)

    def _test_frame(self, call: int) -> None:
        """Leaves TRAP_REGISTER 0 if the last frame is this call's, and in A what `_read_frame` needs."""
        code = self._code
        code.from_float(A, self._top)
        self._read_frame(call, 0)
        code.compute_with("xor", TRAP_REGISTER, B, call + 1, C)
        if not self._is_leaf(call):
            code.constant(B, _FULL - 1)
            code.compute("sltu", B, B, A)
            code.compute("or", TRAP_REGISTER, TRAP_REGISTER, B)

    def _read_frame(self, call: int, depth: int) -> None:
        """Puts in B the word that is this far from the frame's last."""
        if self._is_leaf(call):
            self._code.from_float(B, self._leaf_frame[depth])
        else:
            self._code.immediate("lw", B, A, -4 * depth - 4)

    def _drop_frame(self, call: int) -> None:
        if self._is_leaf(call):
            self._code.to_float(self._leaf_frame[0], ZERO)
        else:
            self._code.immediate("addiu", B, A, -4 * len(self._calls[call]) - 4)
            self._code.to_float(self._top, B)

    def _close_frame(self, call: int, kept: Sequence[int]) -> None:
        code, done = self._code, object()
        self._test_frame(call)
        code.branch("bne", TRAP_REGISTER, ZERO, done)
        self._drop_frame(call)
        for depth, register in enumerate(kept, 1):
            self._read_frame(call, depth)
            with code.unless("beq", B, self._registers.read(register, C)):
                slot = self._slot(Rule.NOT_RESTORED, call, register)
                self._load(C, slot)
                with code.unless("bne", C):
                    self._store(B, slot + 1)
                    self._store(self._registers.read(register, B), slot + 2)
                    code.from_float(B, self._return)
                    self._store(B, slot)
        code.label(done)

    def attach(self, emulator: Emulator) -> None:
        """Gives it its memory, once all the code has been written."""
        self._record = memoryview(emulator.share(layout.CONVENTIONS, 4 * self._words)).cast("i")[: self._words]
        if any(self._calls.values()):
            emulator.share(layout.FRAMES, _FRAME_BYTES)
        self._first_record = words = array("i", bytes(4 * self._words))
        for register in _members(self._facts.unwritten_at_start):
            words[register] = _UNWRITTEN

    def reset(self) -> None:
        self._record[:] = self._first_record

    def breaches(self) -> Iterator[Breach]:
        record = self._record
        for (rule, index, register), slot in self._slots.items():
            if not (seen := record[slot]):
                continue
            if rule is Rule.NOT_RESTORED:
                yield Breach(rule, seen - 1, register, index, record[slot + 1], record[slot + 2])
            elif rule is Rule.UNWRITTEN_REGISTER and seen != _UNWRITTEN:
                yield Breach(Rule.TEMPORARY, index, register, seen - 1)
            else:
                yield Breach(rule, index, register)

    def _slot(self, rule: Rule, index: int, register: int = 0) -> int:
        if (rule, index, register) not in self._slots:
            self._slots[rule, index, register] = self._words
            self._words += 3 if rule is Rule.NOT_RESTORED else 1
        return self._slots[rule, index, register]

    def _load(self, register: int, word: int) -> None:
        self._code.access("lw", register, layout.CONVENTIONS + 4 * word, ZERO, C)

    def _store(self, register: int, word: int) -> None:
        self._code.access("sw", register, layout.CONVENTIONS + 4 * word, ZERO, C)


@lru_cache(maxsize=256)
def _members(registers: RegisterSet) -> Sequence[int]:
    return [number for number in range(1, HI_LO) if registers >> number & 1]
