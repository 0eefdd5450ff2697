"""Breakpoints that print a message and do not stop."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from asm.machine.machine import Machine
from asm.program import Program
from harness.editor.debugger.variables import watch_text
from harness.languages.assembly.places import Breakpoint
from harness.languages.assembly.stepper import Stepper

_MOST_MESSAGES = 1000
_IN_BRACES = re.compile(r"\{([^{}]*)\}")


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
        here = (each for each in logpoints if stepper.next_instruction and each.at.line == stepper.line)
        messages.extend(each.message(machine) for each in here if each.at.holds(machine))
        return len(messages) > _MOST_MESSAGES

    lines = [each.line for each in machine.program.instructions]
    stepper.go_to(first)
    stepper.run_until([each.at.mark(lines.index(each.at.line)) for each in logpoints], collect, now)
    stepper.go_to(now)
    if collect():
        messages[_MOST_MESSAGES:] = [f"The messages after these {_MOST_MESSAGES:,} are left out. Add a condition."]
    return messages
