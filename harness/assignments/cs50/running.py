"""Following scripts with a student's classes, in confined processes."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from harness.assignments.cs50 import child
from harness.assignments.cs50.scripts import Script
from harness.assignments.cs50.states import State, read_state
from harness.languages import channel, deaths
from harness.model.faults import FaultKind
from harness.sandbox.box import Sandbox
from harness.sandbox.process import Process
from harness.sandbox.protocol import Task

_LONGEST_REPORT = 1 << 20
# In place of the tips for a solver, which speak of moves and a referee.
_TIPS = {
    FaultKind.TIMEOUT: "Look for an endless loop.",
    FaultKind.MEMORY_LIMIT: "Look for a list that grows without end.",
}


class Stop(NamedTuple):
    """Why a call did not return."""

    kind: FaultKind
    # It follows the name of the call.
    action: str
    tip: str = ""
    line: int | None = None
    # The lines of the calls that led to `line`, innermost first.
    callers: tuple[int, ...] = ()


class Run(NamedTuple):
    # One for each call that returned.
    states: list[State]
    stop: Stop | None
    cpu_seconds: float = 0


def load_only(sandbox: Sandbox, task: Task, code: bytes) -> Run:
    return sandbox.run(task._replace(payload=(code, [])), partial(_listen, 0))


def follow(sandbox: Sandbox, task: Task, code: bytes, scripts: Sequence[Script]) -> Iterator[tuple[Script, Run]]:
    """Scripts share a process for speed, but one is blamed for a stop only if it had a fresh process to itself."""
    while scripts:
        payload = code, [[tuple(call) for call in script.calls] for script in scripts]
        calls = sum(len(script.calls) for script in scripts)
        states, stop, _ = sandbox.run(task._replace(payload=payload), partial(_listen, calls))
        if len(states) < len(scripts[0].calls):
            yield scripts[0], Run(states, stop)
            scripts = scripts[1:]
            continue
        while scripts and len(states) >= (length := len(scripts[0].calls)):
            yield scripts[0], Run(states[:length], None)
            scripts, states = scripts[1:], states[length:]


def _listen(calls: int, process: Process) -> Run:
    states: list[State] = []
    report, last_words = "", None
    try:
        for message in channel.messages(process.receive):
            if message.code == child.REPORT and len(states) < calls and len(report) < _LONGEST_REPORT:
                report += message.text
                if message.first:
                    states.append(read_state(report))
                    report = ""
            elif message.code == child.LACKS:
                return Run(states, Stop(FaultKind.CRASH, f"could not be checked. {message.text}"))
            elif message.code == channel.RETURNED and len(states) == calls:
                return Run(states, None, process.finish().cpu_seconds)
            elif message.code == channel.DYING:
                last_words = message
            else:
                raise channel.Garbage
    except channel.Garbage:
        return Run(states, Stop(FaultKind.CRASH, "wrote to the grader's channel", deaths.GARBAGE.tip))
    kind, action, _ = deaths.cause_of_death(process.finish(), last_words, process.task)
    line, callers = (last_words.line or None, last_words.callers) if last_words else (None, ())
    return Run(states, Stop(kind, action.rstrip("."), _TIPS.get(kind, ""), line, callers))
