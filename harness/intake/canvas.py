"""The names that Canvas gives to the files of "Download submissions"."""

import re
from typing import NamedTuple

_REST = r"_(?:(?P<upload>[0-9]{1,20})_(?P<original>.+)|(?P<typed>text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?P<late>(?i:late)_)?anon_(?!LATE_[0-9]+_[0-9]+_)(?P<id>[A-Za-z0-9]+){_REST}", re.DOTALL)
_NAMED = re.compile(rf"(?P<student>.*?)(?P<late>[-_](?i:late))?_(?P<id>[0-9]+){_REST}", re.DOTALL)


class CanvasName(NamedTuple):
    student: str
    id: str
    anonymous: bool
    late: bool
    # The attachment's id, which grows with time. It is 0 for a text or URL entry.
    upload: int
    original: str


def canvas_name(name: str) -> CanvasName | None:
    found = _ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name)
    if not found:
        return None
    anonymous = found.re is _ANONYMOUS
    student = f"anon_{found['id']}" if anonymous else found["student"]
    original = found["original"] or f"{found['typed']}.html"
    return CanvasName(student, found["id"], anonymous, bool(found["late"]), int(found["upload"] or 0), original)
