"""Autolab's feedback, whose last line is the scores as JSON."""

import json
from collections.abc import Iterable

from harness.model.kind import Kind
from harness.model.result import Result
from harness.reports.platforms.sections import headline, ranked_rows, ranked_value, rounded, sections, shares_of_total

# Autolab sorts any text as 0. That is last among totals, but first among figures, where less is better.
_NO_TOTAL, _UNRANKED = "-", 9_999_999_999
_BLANK_SCORE = "Autolab leaves a part that was not graded blank, and adds it up as 0 until it is graded."


def report(result: Result) -> str:
    parts = sections(result)
    scores = dict(zip((part.name for part in parts), shares_of_total(result), strict=True))
    graded = {name: points for name, points in scores.items() if points is not None}
    ranked = {row.key: ranked_value(row) for row in ranked_rows(result)}
    figures = map(ranked.get, _metrics(each.kind for each in result.parts))
    total = _NO_TOTAL if result.points is None else rounded(result.points)
    last_line = {
        # Autolab answers a result that names no problem by releasing zeros, so then each is named without a score.
        "scores": graded or scores,
        # Where there is a scoreboard, a result without one is an error.
        "scoreboard": [total, *(_UNRANKED if figure is None else figure for figure in figures)],
    }
    ending = f"{headline(result)} {_BLANK_SCORE}" if result.points is None else headline(result)
    return "\n\n".join([*(part.text for part in parts), ending, json.dumps(last_line)]) + "\n"


def scoreboard_columns(kinds: Iterable[Kind]) -> str:
    """The column specification that Autolab's scoreboard settings ask for."""
    columns = [{"hdr": "Total"}, *({"hdr": metric.capitalize(), "asc": 1} for metric in _metrics(kinds))]
    return json.dumps({"scoreboard": columns}) + "\n"


def _metrics(kinds: Iterable[Kind]) -> list[str]:
    return [metric for kind in kinds for metric in kind.baselines]
