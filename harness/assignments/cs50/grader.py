"""Runs a student's classes through the checks, in confined processes."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from harness.assignments.cs50 import child
from harness.assignments.cs50.checks import REQUIREMENTS, Requirement
from harness.assignments.cs50.judges import Mismatch
from harness.assignments.cs50.scripts import Script, State, as_python, drawn, read_state
from harness.languages import channel, deaths
from harness.languages.deaths import game_task
from harness.languages.python.build import compile_python
from harness.model.parts import Check, CheckedPart, Diagnostic, Solver
from harness.model.settings import Limits
from harness.sandbox.box import Sandbox
from harness.sandbox.process import Process
from harness.sandbox.protocol import Task
from harness.support.confinement import Demand
from harness.trials.faults import LIMIT_FAULTS, FaultKind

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
    report, listener = "", channel.Listener(process.receive)
    for message in listener:
        if message.code == child.REPORT and len(states) < calls and len(report) < _LONGEST_REPORT:
            report += message.text
            if message.first:
                try:
                    states.append(read_state(report))
                except channel.Garbage:
                    listener.heard_garbage = True
                report = ""
        elif message.code == child.LACKS:
            return Run(states, Stop(FaultKind.CRASH, f"could not be checked. {message.text}"))
        elif message.code == channel.RETURNED and len(states) == calls:
            return Run(states, None, process.finish().cpu_seconds)
        else:
            listener.heard_garbage = True
    if listener.heard_garbage:
        return Run(states, Stop(FaultKind.CRASH, "wrote to the grader's channel", deaths.GARBAGE.tip))
    last_words = listener.last_words
    kind, action, _ = deaths.cause_of_death(process.finish(), last_words, process.task)
    line, callers = (last_words.line or None, last_words.callers) if last_words else (None, ())
    return Run(states, Stop(kind, action.rstrip("."), _TIPS.get(kind, ""), line, callers))


# Once a file has run out of time, its other small positions get this share of the limit, so that grading stays quick.
_SHARE_AFTER_A_LOOP = 0.2
_LONGEST_SIDE = 600
_IMPORT = re.compile(r"\s*(?:import|from)\b")
_DEFINITION = re.compile(r"\s*(?:(?:class|def)\b|@)")


class _Failure(NamedTuple):
    # It ends with the call that went wrong.
    script: Script
    cause: Mismatch | Stop

    @property
    def kind(self) -> FaultKind:
        return self.cause.kind if isinstance(self.cause, Stop) else FaultKind.WRONG_ANSWER


def measure_project(solver: Solver, limits: Limits, require_sandbox: Demand) -> CheckedPart:
    with Sandbox(require_sandbox, python_module=child.__name__, python_source=solver.source) as sandbox:
        part = CheckedPart(*solver, confinement=sandbox.confinement)
        code = compile_python(sandbox, solver.source, limits)
        if isinstance(code, Diagnostic):
            part.diagnostics.append(code)
            return part
        game = game_task(limits)
        _, stop, seconds_to_load = load_only(sandbox, game, code)
        if stop:
            tip = _tip_on_loading(stop, solver.source)
            part.diagnostics.append(Diagnostic("error", f"importing the file {stop.action}", stop.line, tip=tip))
            return part
        task, short_seconds = game, game.cpu_seconds * _SHARE_AFTER_A_LOOP
        for requirement in REQUIREMENTS:
            check = _Checker(sandbox, game if requirement.plays_games else task, code, requirement).check()
            part.checks.append(check)
            # A file that is slow to import needs that time again in every process.
            if check.kind == FaultKind.TIMEOUT and seconds_to_load < short_seconds / 2:
                task = game._replace(cpu_seconds=short_seconds)
    return part


def _tip_on_loading(stop: Stop, source: str) -> str:
    """A tip for a file that fails to load, chosen by the top-level statement that was running."""
    line = stop.callers[-1] if stop.callers else stop.line
    statement = "".join(source.split("\n")[line - 1 : line]) if line else ""
    if _IMPORT.match(statement):
        return "Remove this import, or move it to the file that needs it, such as runner.py."
    if _DEFINITION.match(statement) or (stop.action.startswith("raised NameError") and not stop.callers):
        return ""
    return 'Code that plays or tests belongs under: if __name__ == "__main__":' if statement else ""


class _Checker(NamedTuple):
    sandbox: Sandbox
    task: Task
    code: bytes
    requirement: Requirement

    def check(self) -> Check:
        requirement = self.requirement
        check = Check(requirement.group, requirement.name)
        failure = self._first_failure(requirement.scripts)
        if failure is None:
            return check
        if failure.kind not in LIMIT_FAULTS:
            failure = self._smallest(failure)
        script, cause = failure
        check = check._replace(kind=failure.kind.value, moves=as_python(script), board=drawn(script))
        if isinstance(cause, Stop):
            message = f"{script.calls[-1].name} {cause.action}{f', at line {cause.line}' if cause.line else ''}."
            return check._replace(message=message, tip=cause.tip, line=cause.line)
        message, expected, got, tip = (
            text if len(text) <= _LONGEST_SIDE else f"{text[:_LONGEST_SIDE]}..." for text in cause
        )
        return check._replace(message=message, tip=tip, expected=expected, printed=got)

    def _smallest(self, failure: _Failure) -> _Failure:
        while True:
            calls = failure.script.calls
            if self.requirement.plays_games:
                smaller = [Script(calls[:place] + calls[place + 1 :]) for place in range(1, len(calls) - 1)]
            else:
                smaller = [each for each in self.requirement.smaller if len(each.board) < len(failure.script.board)]
            found = self._first_failure(smaller)
            if found is None or found.kind is not failure.kind:
                return failure
            failure = found

    def _first_failure(self, scripts: Sequence[Script]) -> _Failure | None:
        runs = follow(self.sandbox, self.task, self.code, scripts)
        return next(filter(None, (self._failure(script, run) for script, run in runs)), None)

    def _failure(self, script: Script, run: Run) -> _Failure | None:
        for place in range(1, len(run.states)):
            # Earlier calls only set the position up, unless they are like the last: a move asked for again, or a game.
            if self.requirement.plays_games or script.calls[place] == script.calls[-1]:
                so_far = script.first(place + 1)
                if mismatch := next(self.requirement.judge(so_far, *run.states[place - 1 : place + 1]), None):
                    return _Failure(so_far, mismatch)
        return _Failure(script.first(len(run.states) + 1), run.stop) if run.stop else None
