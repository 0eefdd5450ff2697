"""Autolab's feedback, whose last line is the scores as JSON."""

import json
from collections.abc import Iterable

from harness.model.kind import Kind
from harness.model.scores import Result
from harness.reports.platforms.sections import headline, ranked_rows, ranked_value, rounded, sections, shares_of_total

_BLANK = "-"


def report(result: Result) -> str:
    parts = sections(result)
    scores = dict(zip((part.name for part in parts), shares_of_total(result), strict=True))
    graded = {name: points for name, points in scores.items() if points is not None}
    ranked = {row.key: ranked_value(row) for row in ranked_rows(result)}
    cells = [rounded(result.points), *map(ranked.get, _metrics(each.kind for each in result.parts))]
    last_line = {
        # Autolab answers a result that names no problem by releasing zeros, so then each is named without a score.
        "scores": graded or scores,
        # Where there is a scoreboard, a result without one is an error.
        "scoreboard": [_BLANK if cell is None else cell for cell in cells],
    }
    return "\n\n".join([*(part.text for part in parts), headline(result), json.dumps(last_line)]) + "\n"


def scoreboard_columns(kinds: Iterable[Kind]) -> str:
    """The column specification that Autolab's scoreboard settings ask for."""
    columns = [{"hdr": "Total"}, *({"hdr": metric.capitalize(), "asc": 1} for metric in _metrics(kinds))]
    return json.dumps({"scoreboard": columns}) + "\n"


def _metrics(kinds: Iterable[Kind]) -> list[str]:
    return [metric for kind in kinds for metric in kind.baselines]
