"""Whether the host or the program itself ended a confined process. docs/security.md, "Whose fault", gives the rules."""

import shutil
import signal
import tempfile

from harness.sandbox.process import CLOCK, HELD_UP, Ending, Process
from harness.sandbox.protocol import signal_name

# The timer counts in the kernel's ticks, so it can ring a little before the measured CPU time reaches the limit.
_NEARLY = 0.9
_NO_ROOM_BYTES = 64 << 10
# A program brings these on itself by what it executes.
_SIGNALS_OF_A_FAULT = ("SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGABRT", "SIGTRAP", "SIGSYS", "SIGXFSZ", "SIGALRM")


def _died_of_a_signal(process: Process, ending: Ending) -> bool:
    """A signal that the grader sent, or one for its CPU time, does not count."""
    was_due = ending.cpu_seconds > _NEARLY * process.task.cpu_seconds or bool(ending.evidence.endless)
    was_out_of_cpu = ending.status == -signal.SIGPROF and was_due
    return process.hung_up and ending.status < 0 and not was_out_of_cpu and not _was_past_its_cpu(process, ending)


def _was_past_its_cpu(process: Process, ending: Ending) -> bool:
    return ending.cpu_seconds > process.task.cpu_seconds


def is_in_doubt(process: Process, for_compiler: bool) -> bool:
    """Whether only a watch could tell who caused this ending. A compiler's exit status may hide a stage's signal."""
    ending = process.finish()
    failed_to_compile = for_compiler and process.hung_up and ending.status > 0
    return not ending.evidence.watched and (
        ending.limit == CLOCK or failed_to_compile or _died_of_a_signal(process, ending)
    )


def trouble_of_the_host(process: Process) -> str:
    """What the host did to the process, or nothing if its ending can be held against it."""
    ending = process.finish()
    evidence = ending.evidence
    if ending.limit == HELD_UP:
        return "it was stopped, or kept waiting for a core or the disk"
    if evidence.trouble:
        return evidence.trouble
    limits = " or ".join(evidence.tight_limits)
    if evidence.killed and not _was_past_its_cpu(process, ending):
        return f"it was killed from outside (SIGKILL), perhaps for {limits or 'lack of memory'}"
    if process.hung_up and ending.status:
        if shutil.disk_usage(tempfile.gettempdir()).free < _NO_ROOM_BYTES:
            return "the disk is full"
        if not evidence.watched and limits:
            return f"the host's limit is lower than msweep needs ({limits})"
    if not evidence.watched and ending.limit != CLOCK and _died_of_a_signal(process, ending):
        name = signal_name(-ending.status)
        return "" if name in _SIGNALS_OF_A_FAULT else f"it was ended by {name}, and the host does not show who sent it"
    return ""
