"""The late rule on Gradescope, which applies none itself and gives the times in submission_metadata.json."""

import json
from datetime import datetime
from pathlib import Path

from harness.model.late import Lateness, LateRule, lateness
from harness.support.errors import GraderError, InputError
from harness.support.text import MIB, read_text

# It holds the results of an earlier submission too.
_LARGEST = 64 * MIB


def lateness_in(path: Path, rule: LateRule) -> Lateness | None:
    """Nobody is late before the due date that Gradescope shows them, so the later of that and the rubric's counts."""
    if rule.due is None:
        return None
    try:
        metadata = json.loads(read_text(path, _LARGEST))
        submitted = _time(metadata["created_at"])
        assignments = [each.get("assignment") or {} for each in (metadata, *(metadata.get("users") or ()))]
        due_times = [_time(each["due_date"]) for each in assignments if each.get("due_date")]
        return lateness(rule._replace(due=max(map(rule.local, [rule.due, *due_times]))), submitted)
    except (InputError, ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise GraderError(f"the late rule needs the times in {path}, which cannot be read") from None


def _time(text: str) -> datetime:
    # Python 3.10 does not know Z.
    return datetime.fromisoformat(text.replace("Z", "+00:00"))
