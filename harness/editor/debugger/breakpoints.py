"""The client's breakpoints on lines and on data, as the stepper takes them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from asm.machine.machine import Machine
from asm.program import Program
from harness.editor.debugger.expressions import condition
from harness.editor.debugger.launch import program_at
from harness.editor.debugger.protocol import Client
from harness.editor.debugger.variables import places_named, watch_text
from harness.languages.assembly.places import Breakpoint, Place
from harness.languages.assembly.stepper import Stepper
from harness.reports.view import Json
from harness.support.errors import GraderError, InputError
from harness.support.files import is_same
from harness.support.json_values import optional, required

_MOST_MESSAGES = 1000
_IN_BRACES = re.compile(r"\{([^{}]*)\}")

_TEXTS = ("condition", "hitCondition", "logMessage")


class Logpoint(NamedTuple):
    at: Breakpoint
    message: Callable[[Machine], str]


def message_of(template: str, program: Program) -> Callable[[Machine], str]:
    """Each pair of braces holds a watch. Raises InputError."""
    watches = {text: watch_text(text, program) for text in _IN_BRACES.findall(template)}
    return lambda machine: _IN_BRACES.sub(lambda found: watches[found[1]](machine), template)


def logged(stepper: Stepper, logpoints: Sequence[Logpoint], first: int) -> list[str]:
    """The messages from step `first` to the current one, where the stepper stays."""
    machine, now = stepper.machine, stepper.step
    if not logpoints or first > now:
        return []
    messages: list[str] = []

    def collect() -> bool:
        """Whether there are too many to go on."""
        messages.extend(each.message(machine) for each in logpoints if stepper.is_at(each.at))
        return len(messages) > _MOST_MESSAGES

    lines = [each.line for each in machine.program.instructions]
    stepper.go_to(first)
    stepper.run_until([each.at.mark(lines.index(each.at.line)) for each in logpoints], collect, now)
    stepper.go_to(now)
    if collect():
        messages[_MOST_MESSAGES:] = [f"The messages after these {_MOST_MESSAGES:,} are left out. Add a condition."]
    return messages


class _Wanted(NamedTuple):
    id: int
    line: int
    condition: str
    hit_count: str
    log_message: str


class Breakpoints:
    """A client may set those on lines before the launch, and in files that are not the program."""

    def __init__(self, client: Client, dialect: str | None = None) -> None:
        self._client, self._dialect = client, dialect
        self._ids = count(1)
        self._early: dict[Path, list[_Wanted]] = {}
        self._launched: tuple[Path, Stepper] | None = None
        self._set: dict[int, Breakpoint] = {}
        self.logpoints: list[Logpoint] = []

    def attach(self, path: Path, stepper: Stepper) -> list[Json]:
        """What has become of those that came before the launch."""
        self._launched = path, stepper
        return [answer for file, wanted in self._early.items() for answer in self._place(file, wanted)]

    def set_lines(self, path: Path, asked: Sequence[Any]) -> list[Json]:
        lines = [self._client.own_line(required(each, "line", int)) for each in asked]
        texts = ([optional(each, name, "").strip() for each in asked] for name in _TEXTS)
        wanted = list(map(_Wanted, self._ids, lines, *texts))
        if self._launched:
            return self._place(path, wanted)
        self._early[path] = wanted
        try:
            program = program_at(path, self._dialect)
        except (InputError, GraderError) as error:
            return _refused(wanted, str(error))
        return self._resolved(wanted, program)[0] if program else _refused(wanted, "The program does not build.")

    def set_data(self, stepper: Stepper, asked: Sequence[Any]) -> list[Json]:
        answers: list[Json] = []
        watched: list[Place] = []
        for each in asked:
            try:
                if any(optional(each, name, "") for name in _TEXTS) or optional(each, "accessType", "write") != "write":
                    raise InputError("A data breakpoint stops at every write, and takes no condition.")
                watched += places_named(required(each, "dataId", str), stepper.machine.program)
                answers.append({"id": next(self._ids), "verified": True})
            except InputError as error:
                answers.append({"id": next(self._ids), "verified": False, "message": str(error)})
        stepper.watchpoints = list(dict.fromkeys(watched))
        return answers

    def hit(self, stepper: Stepper) -> list[int]:
        """The ids of those that hold where the stepper stands."""
        return [key for key, each in self._set.items() if stepper.is_at(each)]

    def _place(self, path: Path, wanted: list[_Wanted]) -> list[Json]:
        assert self._launched
        program_path, stepper = self._launched
        if not is_same(path, program_path):
            return _refused(wanted, f"The program being debugged is {program_path.name}.")
        answers, resolved = self._resolved(wanted, stepper.machine.program)
        self._set = {key: each for key, each in resolved.items() if isinstance(each, Breakpoint)}
        self.logpoints = [each for each in resolved.values() if isinstance(each, Logpoint)]
        stepper.breakpoints = list(self._set.values())
        return answers

    def _resolved(self, wanted: list[_Wanted], program: Program) -> tuple[list[Json], dict[int, Breakpoint | Logpoint]]:
        """One on a comment or a lone label moves down to the next instruction."""
        end = program.files[1].first_line if program.files[1:] else len(program.lines) + 1
        lines = sorted(each.line for each in program.instructions if each.line < end)
        answers: list[Json] = []
        resolved: dict[int, Breakpoint | Logpoint] = {}
        for each in wanted:
            try:
                if (index := bisect_left(lines, each.line)) == len(lines):
                    raise InputError("There is no instruction on this line or after it.")
                if each.hit_count:
                    raise InputError("A breakpoint takes no hit count. Give it a condition, such as $5 == 7.")
                test: Callable[[Machine], bool] | None = condition(each.condition, program) if each.condition else None
                at = Breakpoint(lines[index], test)
                resolved[each.id] = Logpoint(at, message_of(each.log_message, program)) if each.log_message else at
                answers.append({"id": each.id, "verified": True, "line": self._client.line(lines[index])})
            except InputError as error:
                answers += _refused([each], str(error))
        return answers, resolved


def _refused(wanted: list[_Wanted], reason: str) -> list[Json]:
    return [{"id": each.id, "verified": False, "message": reason} for each in wanted]
