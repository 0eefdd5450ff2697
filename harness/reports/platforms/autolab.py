"""Autolab's feedback, whose last line is the scores as JSON."""

import json
from typing import Any

from harness.model.scores import Result
from harness.reports.platforms.sections import headline, ranked_metrics, rounded, sections


def report(result: Result) -> str:
    parts = sections(result)
    scores: dict[str, Any] = {"scores": {part.name: part.points for part in parts if part.points is not None}}
    if result.points is not None and (metrics := ranked_metrics(result)):
        scores["scoreboard"] = [rounded(result.points), *metrics.values()]
    return "\n\n".join([*(part.text for part in parts), headline(result), json.dumps(scores)]) + "\n"
