"""The pages of `run` and `grade`, and a student's feedback. The same record always gives the same bytes."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from backend.field import Field
from harness.reliability import reliability
from harness.reports import charts, replay_data, wording
from harness.reports.costs import Line
from harness.reports.excerpts import fault_board, quoted_line
from harness.reports.failures import Failure, failures_to_show
from harness.reports.formulas import score_rows
from harness.reports.page import render_page
from harness.reports.profiles import Profiled, game_of, profiled, ran_as_assembly
from harness.reports.replay_data import clipped
from harness.reports.tracing import trace_instructions, trace_moves
from harness.result import Part, Result, Score, Trial
from harness.rubric import Rubric
from harness.runners.mips import MipsGame
from harness.text import one_line, plural

# These keep a page under 5 MB. A part's replays share the steps.
_MOST_STEPS = 120_000
_MOST_LISTED_CHARACTERS = 150_000
_MOST_LISTED_LINES = 2000
_MOST_DIAGNOSTICS = 100
_MOST_FAILED_TRIALS = 1000
_MOST_COMMAND_CHARACTERS = 200_000
# Tracing is most of the time that a page takes, and a class has thousands of pages.
_MOST_STEPS_IN_FEEDBACK = 12_000


class Adjustment(NamedTuple):
    # The name of a part, or empty for the total.
    part: str
    # What it added, so a penalty is negative.
    points: float
    comment: str = ""


class Feedback(NamedTuple):
    """What a class adds to a student's page."""

    title: str = ""
    # The names of the parts that came late.
    late: Sequence[str] = ()
    # The page's total is the result's points plus these.
    adjustments: Sequence[Adjustment] = ()
    # Sentences for the top of the page.
    notes: Sequence[str] = ()
    # The most failing fields that the whole page may give away. None shows one for each kind of fault.
    most_fields: int | None = None


class _Player(NamedTuple):
    # Its place among the games of the part's data.
    game: int
    unit: str
    left_out: str


class _Replays:
    """The games of one part that a page can replay."""

    def __init__(self, part: Part, game: MipsGame | None, steps_each: int) -> None:
        self._part = part
        self._game = game
        self._steps_each = steps_each
        self._games: list[replay_data.Json] = []

    def add(self, trial: Trial, opens_at: str) -> _Player | None:
        if self._game:
            unit, trace = "instruction", trace_instructions(self._game, trial.mines, self._steps_each)
        elif trial.replay:
            unit, trace = "move", trace_moves(trial, self._steps_each)
        else:
            return None
        self._games.append(replay_data.game_json(trace, trial.replay.printed if trial.replay else (), opens_at))
        return _Player(len(self._games) - 1, unit, replay_data.left_out(trace, unit))

    def packed(self) -> str:
        machine = self._game.machine if self._game else None
        return replay_data.packed(self._part, machine, self._games) if self._games else ""


class _FailedTrial(NamedTuple):
    number: int
    kinds: list[str]
    # Empty if the page may not give the field away.
    command: str


class _Section(NamedTuple):
    part: Part
    score: Score
    failures: list[tuple[Failure, _Player | None]]
    failed_trials: list[_FailedTrial]
    data: str
    profile: Profiled | None


def run_page(result: Result) -> str:
    part, score = result.parts[0]
    if not part.trials:
        return grade_page(result)
    trial = part.trials[0]
    replays = _Replays(part, game_of(part, result.rubric) if ran_as_assembly(part) else None, _MOST_STEPS)
    player = replays.add(trial, trial.faults[0].kind if trial.faults else "")
    return _render("run.html", result, part=part, score=score, trial=trial, player=player, data=replays.packed())


def grade_page(result: Result, extra: Feedback | None = None) -> str:
    steps = _MOST_STEPS if extra is None else _MOST_STEPS_IN_FEEDBACK
    shown = failures_to_show(result, extra.most_fields if extra else None)
    # A class may be graded again on the same fields, so its pages give away no more than they were told to.
    spare = None if extra is None else max(0, (extra.most_fields or 0) - sum(map(len, shown)))
    sections = []
    for (part, score), failures in zip(result.parts, shown, strict=True):
        failed_trials = _failed_trials(part, result, failures, spare)
        sections.append(_section(part, score, failures, failed_trials, result.rubric, steps))
        if spare:
            spare = max(0, spare - (len(part.trials) - part.solved - len(failures)))
    extra = extra or Feedback()
    total = None if result.points is None else result.points + sum(each.points for each in extra.adjustments)
    return _render("grade.html", result, extra=extra, total=total, sections=sections)


def _failed_trials(part: Part, result: Result, shown: list[Failure], spare: int | None) -> list[_FailedTrial]:
    """The first ones. Those that are `shown` have their command, and so do `spare` others, or all if that is None."""
    failed = list(islice((number for number, trial in enumerate(part.trials) if trial.faults), _MOST_FAILED_TRIALS))
    given_away = {each.number for each in shown}
    given_away.update([number for number in failed if number not in given_away][:spare])
    rows, room = [], _MOST_COMMAND_CHARACTERS
    for number in failed:
        trial = part.trials[number]
        command = one_line(wording.replay_command(part, trial, result)) if number in given_away else ""
        if (room := room - len(command)) < 0:
            break
        rows.append(_FailedTrial(number, list(dict.fromkeys(fault.kind for fault in trial.faults)), command))
    return rows


def _section(
    part: Part, score: Score, failures: list[Failure], failed_trials: list[_FailedTrial], rubric: Rubric, steps: int
) -> _Section:
    is_assembly = ran_as_assembly(part)
    game = game_of(part, rubric) if is_assembly and (failures or part.profile) else None
    replays = _Replays(part, game, steps // max(1, len(failures)))
    played = [(each, replays.add(part.trials[each.number], each.faults[0].kind)) for each in failures]
    profile = profiled(part, score, rubric, game) if is_assembly else None
    return _Section(part, score, played, failed_trials, replays.packed(), profile)


def _spread(part: Part, score: Score, rubric: Rubric) -> charts.Chart | None:
    if score.dynamic is None:
        return None
    baseline = rubric.p1_2.dynamic_baseline
    marks = [
        charts.Mark(baseline, f"baseline {wording.figure(baseline)}"),
        charts.Mark(score.dynamic, f"your mean {wording.figure(score.dynamic)}"),
    ]
    return charts.histogram([trial.dynamic for trial in part.trials if trial.solved], marks)


def _listed(lines: list[Line]) -> list[Line]:
    """All the lines, or the busiest if they are too many."""
    kept, room = [], _MOST_LISTED_CHARACTERS
    for line in sorted(lines, key=lambda line: 1 if line.executions is None else -line.executions)[:_MOST_LISTED_LINES]:
        text = clipped(line.text)
        room -= len(text)
        if room < 0:
            break
        kept.append(line._replace(text=text))
    return sorted(kept)


def _render(template: str, result: Result, **values: Any) -> str:
    helpers = (Field, clipped, fault_board, one_line, plural, quoted_line, reliability, score_rows)
    return render_page(
        template,
        result=result,
        rubric=result.rubric,
        wording=wording,
        spread=_spread,
        listed=_listed,
        most_diagnostics=_MOST_DIAGNOSTICS,
        **{helper.__name__: helper for helper in helpers},
        **values,
    )
