"""Where things are in the guest: its memory and its registers."""

from collections import Counter
from collections.abc import Iterable

from asm.dialect import HI_LO
from asm.machine.encoder import ZERO, Code

PAGE = 0x1000

# The odd page numbers keep the busy pages of different regions from sharing a slot of the emulator's TLB.
DATA = 0x0000_0000
# A byte a data word: 0 until it is defined, and then negative if it may only be read.
# Slot 0 is never defined and stands for every bad address.
SHADOW = 0x0502_3000
# The shadow slots that this run has defined, a word each.
LOG = 0x0703_1000
REPORT = 0x0C03_5000
JUMP_TABLE = 0x0C13_7000
COUNTERS = 0x0C23_B000
WATCH = 0x0C33_D000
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
# The trap's answer when `serve` raised. It may be a true result too, and the report's RAISED says which.
MAYBE_RAISED = 0x80000000

# The words of the report, which the guest writes when it stops. Words 1 to 31 are the registers.
HI, LO, WHERE, TARGET, BUDGET, WRITTEN, LOG_SIZE, RESUME, RAISED, ROOM_AHEAD = range(32, 42)

# Three counters an instruction: a fast block began here; one was left here; it ran in the careful copy.
ENTERED, LEFT, SINGLY = range(3)

# The real registers that the translation keeps for itself.
A, B, C, BUDGET_REGISTER, WRITTEN_REGISTER = range(1, 6)
LOG_SIZE_FLOAT = 0
_FREE = range(6, 32)


class Registers:
    """The program's registers. The most used live in real ones, and the rest in floating-point registers."""

    def __init__(self, code: Code, mentions: Iterable[int]) -> None:
        self._code = code
        self.used = [register for register, _ in Counter(mentions).most_common() if 0 < register < HI_LO]
        self._real = {0: ZERO} | dict(zip(self.used, _FREE, strict=False))

    def read(self, register: int, spare: int) -> int:
        if register in self._real:
            return self._real[register]
        self._code.from_float(spare, register)
        return spare

    def result(self, register: int) -> int:
        """The real register in which to compute a new value, before calling `keep`."""
        return self._real.get(register, A)

    def keep(self, register: int) -> None:
        if register not in self._real:
            self._code.to_float(register, A)
