"""The kinds of decision, and what those in force say about one student."""

from collections.abc import Callable, Sequence
from typing import Any

from backend.referee import RULES
from harness.classroom.history import Decision
from harness.model.kind import Kind
from harness.model.rubric import Rubric
from harness.model.scores import STYLE
from harness.support.errors import InputError
from harness.support.text import one_line

EXCLUDE, EXCUSE, EXTEND, RULES_PICKED, SCORE, COMMENT = "exclude", "excuse", "extend", "rules", "score", "comment"
# REGRADE brings a file of its own, and PICK names a file or an attempt that was handed in.
REGRADE, PICK, ADJUST, DISMISS = "regrade", "pick", "adjust", "dismiss"
# Says which row of the roster a student of the download is.
MATCH = "match"
# An ITEM belongs to no student. A MARK puts an item or a comment on a source, and REVIEWED says that it was read.
ITEM, MARK, REVIEWED = "item", "mark", "reviewed"
# Closes cases as DISMISS does, because somebody else is to deal with them.
REFER = "refer"

_MOST_DAYS = 1000
# Beating the baselines can earn more than the maximum, but never twice as much.
_MOST_TIMES_THE_MAXIMUM = 2

# A kind is known once it is here. `grades.grade_of` gives it its effect, and `cases.is_settled` its cases.
_WORDS: dict[str, Callable[[Any], str]] = {
    EXCLUDE: lambda values: "excluded",
    EXCUSE: lambda values: "excused",
    EXTEND: lambda values: f"extended by {values['days']:g} day{'s' * (values['days'] != 1)}",
    RULES_PICKED: lambda values: f"graded under the {values['rules']} rules",
    SCORE: lambda values: f"total set to {values['points']:g}",
    MATCH: lambda values: f"matched to {values['key']} of the roster",
    COMMENT: lambda values: "comment",
    REGRADE: lambda values: f"{values['file']} was graded",
    PICK: lambda values: f"{values.get('file') or 'attempt ' + str(values['number'])} was graded",
    ADJUST: lambda values: f"{values['percent']:+g}%" if values.get("percent") else f"{values['points']:+g} points",
    STYLE: lambda values: f"{values['points']:g} for style",
    DISMISS: lambda values: f"no action on {', '.join(values['cases'])}",
    REFER: lambda values: f"referred {', '.join(values['cases'])}",
    ITEM: lambda values: _item_in_words(values),
    MARK: lambda values: _mark_in_words(values),
    REVIEWED: lambda values: "reviewed",
}


def _item_in_words(values: Any) -> str:
    takes = f" takes {values['points']:g}" if "points" in values else ""
    if values.get("is_new"):
        return f'new item "{values["title"]}"{takes}'
    renamed = f' is now "{values["title"]}"{" and" * bool(takes)}' if "title" in values else ""
    return f'item "{values.get("was", values["key"])}"{renamed}{takes}'


def _mark_in_words(values: Any) -> str:
    first, last = values.get("lines", (0, 0))
    place = "" if not first else f" at line {first}" if first == last else f" at lines {first}-{last}"
    return f"{values.get('title') or 'comment'}{place}"


def is_known(decision: Decision) -> bool:
    return decision.kind in _WORDS


def in_words(decision: Decision) -> str:
    """Without its part and its comment."""
    return one_line(_WORDS[decision.kind](decision.values) if is_known(decision) else decision.kind)


def latest(decisions: Sequence[Decision], *kinds: str, part: str = "") -> Decision | None:
    """Of these kinds, and about this part or the whole submission."""
    return next((each for each in reversed(decisions) if each.kind in kinds and each.part in ("", part)), None)


def rubric_for(decisions: Sequence[Decision], rubric: Rubric) -> Rubric:
    picked = latest(decisions, RULES_PICKED)
    return rubric._replace(rules=picked.values["rules"]) if picked else rubric


def most_for_style(kind: Kind) -> float:
    return sum(row.max_points for row in kind.score(kind.unusable_part("")).categories if row.key == STYLE)


def check_decision(decision: Decision, rubric: Rubric, max_points: float) -> None:
    """Raises InputError for one that cannot be meant."""
    kind, values = decision.kind, decision.values
    if not is_known(decision):
        raise InputError(f"there is no decision called {one_line(kind)}")
    if decision.part:
        rubric.kind(decision.part)
    if kind == EXTEND and not 0 < values["days"] <= _MOST_DAYS:
        raise InputError(f"an extension is more than 0 and at most {_MOST_DAYS:,} days, not {values['days']:g}")
    if kind == RULES_PICKED and values["rules"] not in RULES:
        raise InputError(f"the rules are {' or '.join(RULES)}")
    most = rubric.capped(_MOST_TIMES_THE_MAXIMUM * max_points)
    if kind == SCORE and not 0 <= values["points"] <= most:
        raise InputError(f"a score out of {max_points:g} must be from 0 to {most:g}, not {values['points']:g}")
    if kind == ITEM and not 0 <= values.get("points", 0) <= (most := most_for_style(rubric.kind(decision.part))):
        raise InputError(f"an item of {decision.part} takes from 0 to {most:g} points, not {values['points']:g}")
    if kind == STYLE:
        part = rubric.kind(decision.part)
        if not (most := most_for_style(part)):
            raise InputError(f"the rubric has no style points for {part.name}: set style_points in [{part.table_name}]")
        if not 0 <= values["points"] <= most:
            raise InputError(f"style for {part.name} must be from 0 to {most:g}, not {values['points']:g}")
