"""The limits on a confined solver, and why it ended before its game did, in a student's words."""

from typing import NamedTuple

from harness.languages.channel import OUT_OF_MEMORY, READ_STDIN, STACK_OVERFLOW, Message
from harness.model.settings import Limits
from harness.sandbox.process import CLOCK, CPU, FILES, MEMORY, OUTPUT, Ending
from harness.sandbox.protocol import ASKING, Task, signal_name
from harness.support.text import size_in_words
from harness.trials.faults import FaultKind

LOADER_FAILED = 127
_FOLDER_BYTES = 64 << 20


class Death(NamedTuple):
    kind: FaultKind
    # What the program did. It completes the sentence "The solver ...".
    action: str
    tip: str


GARBAGE = Death(
    FaultKind.CRASH, "wrote garbage to the channel that carries its moves", "Write only to stdout and stderr."
)
STDIN_TIP = "It read stdin, which is empty: a solver learns only from the replies to its moves."

_MEMORY_TIP = "Check array indexes at the field's edges, pointers, and variables or arrays that were given no value."
_SIGNALS = {
    "SIGSEGV": ("a bad memory access", _MEMORY_TIP),
    "SIGBUS": ("a bad memory access", _MEMORY_TIP),
    "SIGFPE": ("a division by zero", "Test the divisor first."),
    "SIGABRT": ("an abort", "An assert may have failed, or an overrun may have damaged the heap or the stack."),
    "SIGILL": ("an illegal instruction", "gcc plants one where it has proved undefined behaviour."),
    "SIGXFSZ": ("a file past the size limit", "A solver needs no files."),
    "SIGKILL": ("it killed itself, or closed its channel to the referee", "Leave file descriptors 3 and 4 alone."),
}


def cause_of_death(ending: Ending, last_words: Message | None, task: Task) -> Death:
    signs = last_words.first if last_words else 0
    death = _cause(ending, signs, last_words.text if last_words else "", task)
    return death._replace(tip=STDIN_TIP) if signs & READ_STDIN else death


def _cause(ending: Ending, signs: int, exception: str, task: Task) -> Death:
    if ending.limit == OUTPUT:
        action = f"printed more than the limit of {size_in_words(task.output_bytes)}"
        return Death(FaultKind.OUTPUT_LIMIT, action, "Look for an endless loop that prints, or print less.")
    if ending.limit == FILES:
        action = f"wrote more files than the limit of {size_in_words(task.folder_bytes)}"
        return Death(FaultKind.OUTPUT_LIMIT, action, "A solver needs no files.")
    if ending.limit == MEMORY or signs & OUT_OF_MEMORY:
        action = f"asked for more memory than the limit of {size_in_words(task.memory_bytes)}"
        return Death(FaultKind.MEMORY_LIMIT, action, "Look for a huge array, or a loop that allocates without end.")
    if ending.limit == CPU and ending.evidence.endless:
        # The proof is of the optimised program, which lacks any step of the source that makes no difference.
        rounds = "repeats moves that change nothing" if ending.evidence.endless == ASKING else "gets no nearer its end"
        action = f"was in an endless loop, and so would never finish in the limit of {task.cpu_seconds:g} s of CPU time"
        return Death(FaultKind.TIMEOUT, action, f"The loop {rounds} as it goes round: check what its exit tests.")
    if ending.limit == CPU:
        action = f"used up the limit of {task.cpu_seconds:g} s of CPU time"
        return Death(
            FaultKind.TIMEOUT, action, "Look for an endless loop, such as one that waits for a move that never comes."
        )
    if ending.limit == CLOCK:
        action = f"was still waiting at the limit of {task.clock_seconds:g} s on the clock"
        return Death(FaultKind.TIMEOUT, action, "It used little CPU time, so look for a sleep or a blocking read.")
    if exception:
        tip = "Look for recursion that never ends." if signs & STACK_OVERFLOW else ""
        return Death(FaultKind.CRASH, f"raised {exception}", tip)
    if ending.status >= 0:
        return Death(
            FaultKind.CRASH, f"called exit({ending.status})", "Only the referee ends a game: keep making moves."
        )
    name = signal_name(-ending.status)
    if signs & STACK_OVERFLOW:
        return Death(
            FaultKind.CRASH,
            f"overflowed its stack ({name})",
            "Look for recursion that never ends, or a huge local array.",
        )
    meaning, tip = _SIGNALS.get(name, ("a signal", ""))
    return Death(FaultKind.CRASH, f"crashed with {name} ({meaning})", tip)


def game_task(limits: Limits) -> Task:
    task = Task(limits.cpu_seconds, limits.clock_seconds, limits.memory_mib << 20, limits.output_kib << 10)
    return task._replace(folder_bytes=_FOLDER_BYTES)


def cut_short(task: Task, share: float) -> Task:
    """The task with a share of its time, to replay a game that never ended without waiting it out again."""
    seconds = share * task.cpu_seconds
    return task._replace(cpu_seconds=seconds, clock_seconds=min(task.clock_seconds, seconds + 0.3), provable=False)
