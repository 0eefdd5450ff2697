"""A standard program's output and input, in the editor's debug console."""

import codecs
from bisect import bisect_right

from asm.interrupts import Refusal
from harness.languages.assembly.stepper import Stepper
from harness.trials.faults import FaultKind

END_OF_INPUT = "^D"


class Keyboard:
    """What has been typed. A run is played whole, so it stops for want of input, and is played again with more."""

    def __init__(self) -> None:
        self.is_wanted = False
        self._typed, self._given, self._has_ended = b"", 0, False

    def more(self) -> bytes:
        more, self._given = self._typed[self._given :], len(self._typed)
        if more or self._has_ended:
            return more
        self.is_wanted = True
        raise Refusal(FaultKind.END_OF_INPUT, "The program is waiting for input.")

    def type(self, line: str) -> None:
        """Makes ready for another play."""
        self._has_ended = line == END_OF_INPUT
        self._typed += b"" if self._has_ended else line.encode(errors="replace") + b"\n"
        self.is_wanted, self._given = False, 0


class Screen:
    """Each print is shown once, when the debugger first passes it."""

    def __init__(self, stepper: Stepper) -> None:
        self._stepper = stepper
        self._shown = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def new_text(self) -> str:
        if not (system := self._stepper.run.system):
            return ""
        marks = system.console.marks
        count = bisect_right(marks, self._stepper.step, key=lambda mark: mark[2])
        start, self._shown = self._shown, max(self._shown, marks[count - 1][0] if count else 0)
        return self._decoder.decode(bytes(system.console.printed[start : self._shown]))
