"""One launched trial as a debugger shows it: where it stands, why it stopped, and its calls."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from asm.dialect import Control
from harness.editor.debugger.breakpoints import Breakpoints
from harness.languages.assembly.stepper import Reason, Stepper
from harness.reports.clue_lines import leads
from harness.reports.view import Json
from harness.support.text import printable
from harness.trials.faults import Fault


class Motion(NamedTuple):
    go: Callable[[Stepper], Reason]
    is_forward: bool
    # Whether it is about one instruction.
    is_short: bool


# By the protocol's command.
MOTIONS = {
    "continue": Motion(Stepper.resume, True, False),
    "stepOut": Motion(Stepper.step_out, True, False),
    "next": Motion(Stepper.step_over, True, True),
    "stepIn": Motion(Stepper.step_in, True, True),
    "stepBack": Motion(Stepper.step_back, False, True),
    "reverseContinue": Motion(Stepper.reverse, False, False),
}


class Debuggee:
    """The stepper stands after a move that was at fault. While that fault is on show, so is the move's line."""

    def __init__(self, stepper: Stepper, breakpoints: Breakpoints, reported: Sequence[Fault]) -> None:
        """`reported` are the trial's faults as its report has them, with their clues."""
        self.stepper, self._breakpoints = stepper, breakpoints
        self._clues = {(fault.kind, fault.move): fault.clues for fault in reported if fault.clues}
        self.shown_faults: list[Fault] = []
        self._routines = stepper.machine.program.labels_of_code()

    def begin(self, stops_on_entry: bool) -> Json | None:
        """Like `move`."""
        if stops_on_entry:
            return self.stop("entry")
        return self._stop_for(Reason.BREAKPOINT) if self._is_at_breakpoint() else self.move(MOTIONS["continue"])

    def move(self, motion: Motion) -> Json | None:
        """The body of the `stopped` event, or None once the program is over."""
        stepper = self.stepper
        if motion.is_forward and stepper.step == stepper.last_step:
            return self._stop_for(Reason.FAULT) if stepper.faults and not self.shown_faults else None
        if motion.is_forward and self.shown_faults and (self._is_at_breakpoint() or motion.is_short):
            return self._stop_for(Reason.BREAKPOINT if self._is_at_breakpoint() else Reason.STEP)
        reason = motion.go(stepper)
        if reason is Reason.END and motion is MOTIONS["continue"]:
            return None
        is_passing = reason is Reason.FAULT and motion.is_short and not motion.is_forward
        return self._stop_for(Reason.STEP if is_passing else reason)

    def stay(self) -> Json:
        """The stop for a motion that cannot be made."""
        return self._stop_for(Reason.FAULT) if self.shown_faults else self.stop("step")

    def jump(self, step: int) -> Json:
        self.stepper.go_to(step)
        return self._stop_for(Reason.FAULT) if self.stepper.faults else self.stop("goto")

    def stop(self, reason: str, **more: object) -> Json:
        self.shown_faults = self.stepper.faults if reason == "exception" else []
        return {"reason": reason, **more}

    def _is_at_breakpoint(self) -> bool:
        return bool(self._breakpoints.hit(self.stepper))

    def _stop_for(self, reason: Reason) -> Json:
        if reason is Reason.FAULT:
            faults = self.stepper.faults
            return self.stop("exception", description=f"Fault: {faults[0].kind}", text=self.explanation(faults))
        if reason is Reason.BREAKPOINT:
            return self.stop("breakpoint", hitBreakpointIds=self._breakpoints.hit(self.stepper))
        if reason is Reason.END and not self.stepper.next_instruction:
            return self.stop("step", description="The program has returned")
        return self.stop({Reason.WATCHPOINT: "data breakpoint", Reason.START: "entry"}.get(reason, "step"))

    def frames(self, start: int, count: int) -> tuple[list[tuple[str, int]], int]:
        """The routine and line of some frames, innermost first, and the number of all."""
        machine = self.stepper.machine
        instructions, calls = machine.program.instructions, machine.calls(start + count)
        here = next((fault.line for fault in self.shown_faults if fault.line), self.stepper.line)
        first = machine.program.address_of(machine.program.entry)

        def frame(depth: int) -> tuple[str, int]:
            entry = instructions[calls[depth]].value if depth < len(calls) else first
            name = self._routines.get(entry, "start" if entry == first else f"routine at {entry}")
            if depth < len(calls) and instructions[calls[depth]].control is Control.INDIRECT:
                name = "routine called through a register"
            return name, instructions[calls[depth - 1]].line if depth else here

        return list(map(frame, range(machine.depth + 1)[start : start + count])), machine.depth + 1

    def explanation(self, faults: list[Fault]) -> str:
        lines = []
        for fault in faults:
            lines += [fault.text, *(sentence for sentence, _ in leads(self._clues.get((fault.kind, fault.move))))]
        return printable("\n".join(lines))
