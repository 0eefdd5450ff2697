"""What can go wrong in a trial: a fault, and the clues to its cause."""

from typing import NamedTuple

from backend.field import Square
from harness.model.parts import Word


class Value(NamedTuple):
    # As the student would name it: `$t5`, `Hi`, `Board+8`, or `memory[99996]` outside the data.
    place: str
    value: int
    # None for a register.
    address: int | None = None


class Executed(NamedTuple):
    """One instruction as it ran. Steps count the instructions that have run, from 1."""

    step: int
    line: int
    address: int
    # Without its label and comment.
    text: str
    read: tuple[Value, ...] = ()
    wrote: tuple[Value, ...] = ()
    # How many words its interrupt defined.
    filled: int = 0


class Origin(NamedTuple):
    """Where the value of a register came from."""

    register: Value
    # Its last write. While that only moved the value, the write from which it was moved follows.
    writes: tuple[Executed, ...]


class Overrun(NamedTuple):
    """A store whose address was reckoned from one label, and that landed in another's data."""

    store: Executed
    label: str
    label_bytes: int
    # From the label to the address, so negative for a store before its start.
    offset: int
    landed_in: str


class Clues(NamedTuple):
    """What led up to a fault of assembly."""

    last_steps: tuple[Executed, ...] = ()
    origins: tuple[Origin, ...] = ()
    overruns: tuple[Overrun, ...] = ()


class FaultKind(Word):
    OPENED_MINE = "opened-mine"
    WRONG_FLAG = "wrong-flag"
    UNNECESSARY_GUESS = "unnecessary-guess"
    OVERWRITE = "overwrite"
    OUT_OF_BOUNDS = "out-of-bounds"
    UNFINISHED = "unfinished"
    WRONG_ANSWER = "wrong-answer"

    UNDEFINED_REGISTER = "undefined-register"
    UNDEFINED_MEMORY = "undefined-memory"
    UNALIGNED = "unaligned"
    BAD_ADDRESS = "bad-address"
    DIVIDE_BY_ZERO = "divide-by-zero"
    WRITE_TO_ZERO = "write-to-zero"
    BAD_JUMP = "bad-jump"
    STACK_NOT_RESTORED = "stack-not-restored"
    BAD_INTERRUPT = "bad-interrupt"
    STEP_LIMIT = "step-limit"
    MISSING_LABEL = "missing-label"
    REGISTER_NOT_RESTORED = "register-not-restored"
    OVERFLOW = "overflow"
    TRAP = "trap"
    STACK_OVERFLOW = "stack-overflow"
    BAD_SYSTEM_CALL = "bad-system-call"
    BAD_INPUT = "bad-input"
    END_OF_INPUT = "end-of-input"
    CONVENTION = "convention"

    CRASH = "crash"
    TIMEOUT = "timeout"
    MEMORY_LIMIT = "memory-limit"
    OUTPUT_LIMIT = "output-limit"
    NOT_RUN = "not-run"


SIMULATOR_FAULTS = frozenset({
    FaultKind.UNDEFINED_REGISTER, FaultKind.UNDEFINED_MEMORY, FaultKind.UNALIGNED, FaultKind.BAD_ADDRESS,
    FaultKind.DIVIDE_BY_ZERO, FaultKind.WRITE_TO_ZERO, FaultKind.BAD_JUMP, FaultKind.STACK_NOT_RESTORED,
    FaultKind.BAD_INTERRUPT, FaultKind.STEP_LIMIT, FaultKind.OUT_OF_BOUNDS, FaultKind.OVERFLOW, FaultKind.TRAP,
    FaultKind.STACK_OVERFLOW, FaultKind.BAD_SYSTEM_CALL, FaultKind.BAD_INPUT, FaultKind.END_OF_INPUT,
})  # fmt: skip
LIMIT_FAULTS = frozenset({FaultKind.STEP_LIMIT, FaultKind.TIMEOUT, FaultKind.MEMORY_LIMIT, FaultKind.OUTPUT_LIMIT})
_FOUND_AT_THE_RETURN = (
    FaultKind.UNFINISHED,
    FaultKind.WRONG_ANSWER,
    FaultKind.REGISTER_NOT_RESTORED,
    FaultKind.CONVENTION,
)
# A fault keeps only the innermost. A runaway recursion has hundreds of thousands.
MOST_CALLERS = 50


class Fault(NamedTuple):
    kind: FaultKind
    # What happened, and what to try.
    message: str = ""
    tip: str = ""
    line: int | None = None
    moves_before: int = 0
    # Counts from 1, and is None unless a move is at fault.
    move: int | None = None
    square: Square | None = None
    # What the solver could see, a character a square: a count, - for hidden or x for marked.
    board: str = ""
    # For an unnecessary guess: the square whose count allowed a move, and the squares that it settled.
    witness: Square | None = None
    settled: tuple[Square, ...] = ()
    # The source lines of the calls that led to it, innermost first.
    callers: tuple[int, ...] = ()
    # Assembly only, and only for the faults that a report shows.
    clues: Clues | None = None

    @property
    def text(self) -> str:
        return f"{self.message} {self.tip}".rstrip()

    @property
    def stopped_the_program(self) -> bool:
        return self.move is None and self.kind not in _FOUND_AT_THE_RETURN

    def with_remark(self, remark: str) -> "Fault":
        return self._replace(tip=f"{self.tip} {remark}".strip())
