"""The late rule on Gradescope, which applies none itself and gives the times in submission_metadata.json.

A run gets only the newest files, and the results of the run before it. So each result keeps, in its extra_data, the
earlier files that may still count. It keeps no points: those are secret, and would go stale with the rubric.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from harness.grading.results import measure, score_part
from harness.intake.submission import is_untouched_shell
from harness.model.late import Lateness, LateRule, lateness
from harness.model.parts import Solver
from harness.model.plan import Plan
from harness.model.result import History, Result, ScoredPart
from harness.model.rubric import Rubric
from harness.support.errors import GraderError, InputError
from harness.support.text import MIB, read_text

# It holds the results of an earlier submission too.
_LARGEST = 64 * MIB
_LOST = (
    "Gradescope no longer has the result of an earlier submission that was less late, so the lateness is not known. "
    "Tell the course staff."
)


class _Attempt(NamedTuple):
    sent: datetime
    # When this text was first handed in, which is how late it is.
    time: datetime
    solver: Solver


class _Past(NamedTuple):
    """What is known of one part from earlier submissions."""

    # Oldest first.
    attempts: list[_Attempt]
    # By the hash of each text that was ever handed in.
    first_times: dict[str, datetime]
    # Of the submissions whose files are not known.
    lost_times: list[datetime]
    # The student's own due time for it.
    own_due: datetime | None


class _Metadata(NamedTuple):
    submitted: datetime
    due: datetime | None
    own_due: datetime | None
    pasts: dict[str, _Past]


class _Candidate(NamedTuple):
    # None if nothing was ever handed in.
    attempt: _Attempt | None
    scored: ScoredPart
    late: Lateness


def with_late_rule(result: Result, path: Path, plan: Plan) -> Result:
    """Of each part's files, the newest of each period is graded, and those that give the best total count."""
    rubric, names = plan.rubric, [each.part.name for each in result.parts]
    if not any(rubric.late_rule(name).due for name in names):
        return result
    metadata = _read(path, names, rubric.late_rule(next(name for name in names if rubric.late_rule(name).due)))
    now, rules = metadata.submitted, _rules(rubric, names, metadata)
    pasts = {
        each.part.name: _with_newest(metadata.pasts[each.part.name], each, now, rules[each.part.name], rubric)
        for each in result.parts
    }
    choices = [_candidates(each, pasts[each.part.name], now, rules[each.part.name], plan) for each in result.parts]

    def counting(chosen: Sequence[_Candidate]) -> Result:
        late = {each.scored.part.name: each.late for each in chosen}
        return replace(result, parts=[each.scored for each in chosen], lateness=late)

    def worth(chosen: tuple[_Candidate, ...]) -> float:
        # If one of the files could not be graded, nobody knows which is best.
        return float("inf") if (points := counting(chosen).points) is None else points

    chosen = list(max(product(*map(reversed, choices)), key=worth))
    remarks, notes, kept = [], {}, {}
    for index, (name, newest) in enumerate(zip(names, result.parts, strict=True)):
        past, rule, (attempt, scored, late) = pasts[name], rules[name], chosen[index]
        last = choices[index][-1]
        if last.scored is not newest:
            remarks.append(f"This submission has no work on {name}, so an earlier file counts.")
        elif last.attempt and last.late.percent:
            remarks.append(f"{name} is {last.late.sentence} An earlier file counts if it gives a better total.")
        if attempt and scored is not newest:
            notes[name] = f"The file that counts was handed in {rule.local(attempt.time):%Y-%m-%d %H:%M %Z}."
        if any(lateness(rule, time).percent < late.percent for time in past.lost_times):
            remarks.append(f"{name}: {_LOST}")
            scored = scored.not_graded(_LOST)
        chosen[index] = _Candidate(attempt, scored, late if attempt else Lateness())
        # Gradescope holds one date for a student, which the last part may need next.
        is_early = rule.due and metadata.due and rule != rubric.late_rule(name) and rule.due < metadata.due
        own_due = rule.due if is_early else None
        kept[name] = _written(past._replace(attempts=_still_in_the_running(choices[index]), own_due=own_due))
    return replace(counting(chosen), history=History(remarks, notes, {"until": now.isoformat(), "parts": kept}))


def _rules(rubric: Rubric, names: list[str], metadata: _Metadata) -> dict[str, LateRule]:
    """Gradescope's due date is for the parts that are due last. A student's own is for those due last before it."""
    rules = {name: rubric.late_rule(name) for name in names}
    # A part without a due time is taken to be the one that Gradescope's date is for.
    stated = {name: rule.local(rule.due) for name, rule in rules.items() if rule.due}
    last = max(stated.values()) if stated.keys() == rules.keys() else metadata.due
    moved = {name: metadata.pasts[name].own_due for name in stated}
    if (own := metadata.own_due) and own != metadata.due:
        passed = max((time for time in (*stated.values(), last) if time and time <= own), default=None)
        moved |= {name: own for name, time in stated.items() if time == passed}
    for name, time in stated.items():
        times = (time, moved[name], metadata.due if time == last else None)
        if (due := max(filter(None, times))) != time:
            rules[name] = rules[name]._replace(due=rules[name].local(due))
    return rules


def _period(rule: LateRule, time: datetime) -> tuple[bool, float]:
    """Within one, a newer file takes the place of an older."""
    late = lateness(rule, time)
    return late.days > 0, late.percent


def _with_newest(past: _Past, newest: ScoredPart, now: datetime, rule: LateRule, rubric: Rubric) -> _Past:
    """A missing file or an untouched shell is no attempt, and takes the place of none."""
    part = newest.part
    if not part.has_program or is_untouched_shell(part.source, rubric):
        return past
    key = _text_of(part.solver)
    first_times = {key: now} | past.first_times
    return past._replace(
        attempts=[*past.attempts, _Attempt(now, first_times[key], part.solver)],
        first_times=first_times,
        lost_times=[time for time in past.lost_times if _period(rule, time) != _period(rule, now)],
    )


def _candidates(newest: ScoredPart, past: _Past, now: datetime, rule: LateRule, plan: Plan) -> list[_Candidate]:
    """Oldest first."""
    graded = {_text_of(newest.part.solver): newest}
    found = []
    for attempt in {_period(rule, each.sent): each for each in past.attempts}.values():
        if (text := _text_of(attempt.solver)) not in graded:
            graded[text] = score_part(measure(attempt.solver, plan), plan.rubric)
        found.append(_Candidate(attempt, graded[text], lateness(rule, attempt.time)))
    return found or [_Candidate(None, newest, lateness(rule, now))]


def _text_of(solver: Solver) -> str:
    return hashlib.sha256(ascii((solver.language, solver.source)).encode()).hexdigest()


def _still_in_the_running(candidates: list[_Candidate]) -> list[_Attempt]:
    """The newest, and each that no older one matches in points at no more of a penalty."""

    def matches(older: _Candidate, one: _Candidate) -> bool:
        theirs, ours = older.scored.score.points, one.scored.score.points
        return theirs is not None and ours is not None and theirs >= ours and older.late.percent <= one.late.percent

    return [
        each.attempt
        for index, each in enumerate(candidates)
        if each.attempt and (each is candidates[-1] or not any(matches(older, each) for older in candidates[:index]))
    ]


def _written(past: _Past) -> dict[str, Any]:
    return {
        "attempts": [
            [sent.isoformat(), time.isoformat(), each.file, each.language, each.source]
            for sent, time, each in past.attempts
        ],
        "first_times": {key: time.isoformat() for key, time in past.first_times.items()},
        "lost_times": [time.isoformat() for time in past.lost_times],
        "own_due": past.own_due and past.own_due.isoformat(),
    }


def _read(path: Path, names: list[str], clock: LateRule) -> _Metadata:
    def time_of(text: str) -> datetime:
        # Python 3.10 does not know Z.
        time = datetime.fromisoformat(text.replace("Z", "+00:00"))
        return time if time.tzinfo else clock.local(time)

    def latest_due(holders: Iterable[Any]) -> datetime | None:
        dates = ((each.get("assignment") or {}).get("due_date") for each in holders)
        return max(map(time_of, filter(None, dates)), default=None)

    def past_of(name: str) -> _Past:
        if name not in kept["parts"]:
            return _Past([], {}, [time for time, _ in earlier], None)
        part, until = kept["parts"][name], time_of(kept["until"]) + timedelta(seconds=1)
        return _Past(
            [_Attempt(time_of(sent), time_of(time), Solver(name, *rest)) for sent, time, *rest in part["attempts"]],
            {key: time_of(time) for key, time in part["first_times"].items()},
            [*map(time_of, part["lost_times"]), *(time for time, _ in earlier if time > until)],
            part["own_due"] and time_of(part["own_due"]),
        )

    try:
        metadata = json.loads(read_text(path, _LARGEST))
        submitted = time_of(metadata["created_at"])
        previous = [(time_of(each["submission_time"]), each) for each in metadata.get("previous_submissions") or ()]
        earlier = sorted((pair for pair in previous if pair[0] < submitted), key=lambda pair: pair[0])
        extras = (((each.get("results") or {}).get("extra_data") or {}) for _, each in reversed(earlier))
        kept: Any = next((each["history"] for each in extras if "history" in each), {"parts": {}})
        pasts = {name: past_of(name) for name in names}
        return _Metadata(submitted, latest_due([metadata]), latest_due(metadata.get("users") or ()), pasts)
    except (InputError, ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise GraderError(f"the late rule needs the times in {path}, which cannot be read") from None
