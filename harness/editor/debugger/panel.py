"""The page that draws the field beside the editor, and what it needs to know at each stop."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from pathlib import Path

from harness.languages.assembly.details import traced_picture
from harness.languages.assembly.stepper import Stepper
from harness.reports.trials_view import TrialsView
from harness.reports.view import TEMPLATES, Json
from harness.support.pages import render_page
from harness.trials.faults import Fault
from harness.trials.traces import Trace, move_of

_PAGE = Path(__file__).with_name("templates") / "panel.html"


class Panel:
    def __init__(self, view: TrialsView, stepper: Stepper) -> None:
        assert stepper.trial.replay is not None
        self._view, self._stepper, self._replay = view, stepper, stepper.trial.replay
        # The numbers of the moves on each square.
        self._moves_on: defaultdict[int, list[int]] = defaultdict(list)
        for number, (_, square, _) in enumerate(self._replay.moves, 1):
            self._moves_on[square].append(number)

    def page(self) -> Json:
        view, stepper, trial = self._view, self._stepper, self._stepper.trial
        trace = Trace(trial.field, stepper.last_step, len(self._replay.moves), [], [], picture=traced_picture(stepper))
        # The first of a kind on a square decides how that looks from then on.
        faults = {(fault.kind, fault.square): fault for fault in reversed(trial.faults)}
        game = {"field": view.field_json(trace), "steps": trace.steps, "faults": list(map(_json, faults.values()))}
        folders, drawing = (*view.template_folders, TEMPLATES), view.drawing(trace)
        html = render_page(_PAGE, folders, drawing=drawing, game=game, title=view.facts(trial)[0])
        return {"html": html, "hasPicture": bool(drawing)}

    def position(self) -> Json:
        stepper = self._stepper
        made = bisect_right(stepper.move_steps, stepper.step)
        latest = (numbers[bisect_right(numbers, made) - 1] for numbers in self._moves_on.values() if numbers[0] <= made)
        instruction = stepper.next_instruction
        return {
            "step": stepper.step,
            "moves": [move_of(self._replay, number, 0)._asdict() for number in sorted(latest)],
            "faults": list(map(_json, stepper.faults)),
            "address": stepper.next_address(),
            "stores": instruction is not None and instruction.operation.group == "store",
        }

    def step_of_move_on(self, square: int) -> int | None:
        """The next one, or after the last the first."""
        steps = [self._stepper.move_steps[number - 1] for number in self._moves_on.get(square, ())]
        return steps[bisect_left(steps, self._stepper.step + 1) % len(steps)] if steps else None


def _json(fault: Fault) -> Json:
    return {name: getattr(fault, name) for name in ("kind", "move", "square", "witness", "settled", "message")}
