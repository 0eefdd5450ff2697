"""Where things are in the guest: its memory and its registers."""

from collections import Counter
from collections.abc import Iterable

from asm.dialect import FLOATS as FLOAT_REGISTERS
from asm.dialect import HI_LO, WORD_MASK, Dialect
from asm.machine.encoder import TRAP_REGISTER, ZERO, Code

PAGE = 0x1000

# The odd page numbers keep the busy pages of different regions from sharing a slot of the emulator's TLB.
DATA = 0x0000_0000
# A byte a data word: 0 until it is defined, and then negative if it may only be read.
# Slot 0 is never defined and stands for every bad address.
SHADOW = 0x0502_3000
# The shadow slots that this run has defined, a word each.
LOG = 0x0703_1000
REPORT = 0x0C03_5000
# The number and the argument of each system call that is to be served later, the last first.
DEFERRED, DEFERRED_BYTES = 0x0C04_9000, 8 * PAGE
JUMP_TABLE = 0x0C13_7000
COUNTERS = 0x0C23_B000
WATCH = 0x0C33_D000
# conventions.py says what these two hold.
CONVENTIONS = 0x0C93_9000
FRAMES = 0x0E03_3000
# One page for answering ahead: a reply for each choice of operands, then a note of each call, the last first.
REPLIES = 0x0C02_7000
ANSWERED = REPLIES + 256
# Only a rewindable machine has these three. probes.py says what they hold.
MARKS = 0x1C04_1000
CALLS = 0x1C44_3000
TESTS = 0x1D04_5000
# Nothing else may lie in these 128 MiB, where stores are slow: see emulator.py.
CODE = 0x1000_9000
# A byte a shadow slot, nonzero where no store may define the word.
GUARD = 0x1803_F000
# A load from here is answered by Python: the offset says which `swi` asks, and with what operands.
TRAP = 0x2002_9000
# The same for system calls, with a word an instruction.
SYSTEM_TRAP = 0x1E04_7000
# The trap's answer when `serve` raised. It may be a true result too, and the report's RAISED says which.
MAYBE_RAISED = 0x80000000

# The words of the report, which the guest writes when it stops. Words 1 to 31 are the registers.
HI, LO, WHERE, TARGET, BUDGET, WRITTEN, LOG_SIZE, RESUME, RAISED, ROOM_AHEAD = range(32, 42)
# In standard MIPS: the guest's address at which the data ends, and the program's at which the heap does.
DATA_LIMIT, HEAP_END = range(42, 44)
# The bytes of DEFERRED that are still free.
ROOM_TO_DEFER = 44
# From this word on, the report is the only home of the program's floating-point registers and flags.
FLOATS = 64

# Standard MIPS has its data in the lower half of the guest's memory, and its stack in the upper.
STACK_HALF = 4 << 20
FOLDED_BYTES = 2 * STACK_HALF
# The program's address just above its stack.
STACK_END = 0x8000_0000

# Three counters an instruction: a fast block began here; one was left here; it ran in the careful copy.
ENTERED, LEFT, SINGLY = range(3)

# The real registers that the translation keeps for itself.
A, B, C, BUDGET_REGISTER, WRITTEN_REGISTER = range(1, 6)
LOG_SIZE_FLOAT = 0
_FREE = range(TRAP_REGISTER + 1, 32)


def word_in_report(register: int) -> int:
    return register if register < FLOAT_REGISTERS.start else FLOATS + register - FLOAT_REGISTERS.start


def address_in_report(register: int) -> int:
    return REPORT + 4 * word_in_report(register)


def system_registers(dialect: Dialect) -> tuple[int, ...]:
    """Those that a system call may read and write."""
    return dialect.result_register, *dialect.argument_registers


class Folding:
    """Turns a program's addresses into the guest's by flipping bits, chosen by the one bit that tells the halves apart.

    No two addresses fold to one, so whatever is neither data nor stack lands outside the guest's memory.
    """

    def __init__(self, dialect: Dialect) -> None:
        self._for_data, self._for_stack = dialect.data_bottom, STACK_END - FOLDED_BYTES

    def to_guest(self, address: int) -> int:
        return address & WORD_MASK ^ (self._for_stack if address & STACK_HALF else self._for_data)

    to_program = to_guest

    def write(self, code: Code) -> None:
        """Writes code that folds the address in A."""
        code.shift("sll", B, A, 32 - STACK_HALF.bit_length())
        code.shift("sra", B, B, 31)
        code.compute_with("and", B, B, self._for_data ^ self._for_stack, C)
        code.compute("xor", A, A, B)
        code.compute_with("xor", A, A, self._for_data, C)


class Registers:
    """The program's registers. The most used live in real ones, and the rest in floating-point registers."""

    def __init__(self, code: Code, mentions: Iterable[int]) -> None:
        self._code = code
        self.used = [register for register, _ in Counter(mentions).most_common() if 0 < register < HI_LO]
        self._real = {0: ZERO} | dict(zip(self.used, _FREE, strict=False))
        idle = set(range(32)) - {LOG_SIZE_FLOAT, *self.used[len(_FREE) :]}
        # Two real pairs to compute in, a home for the report's DATA_LIMIT, and at least 20 for a monitor to keep.
        self.spare_floats = [number for number in range(0, 32, 2) if {number, number + 1} <= idle][:2]
        self.data_limit_float, *self.free_floats = sorted(each for each in idle if each & ~1 not in self.spare_floats)

    def read(self, register: int, spare: int) -> int:
        if register in self._real:
            return self._real[register]
        if register < HI_LO:
            self._code.from_float(spare, register)
        else:
            self._code.access("lw", spare, address_in_report(register), ZERO, spare)
        return spare

    def put(self, register: int, real: int) -> None:
        """Copies a real register to one of the program's. For a floating-point register or a flag, it uses C."""
        if register in self._real:
            self._code.compute("addu", self._real[register], real)
        elif register < HI_LO:
            self._code.to_float(register, real)
        else:
            self._code.access("sw", real, address_in_report(register), ZERO, C)

    def result(self, register: int) -> int:
        """The real register in which to compute a new value, before calling `keep`."""
        return self._real.get(register, A)

    def keep(self, register: int) -> None:
        if register not in self._real:
            self._code.to_float(register, A)
