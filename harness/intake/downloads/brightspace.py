"""Brightspace: `USER-ASSIGNMENT - Jane Doe - Oct 12, 2026 455 PM`, as a folder or before ` - FILE`."""

import re
from datetime import datetime

from harness.intake.downloads.claims import Claim, Context, Found, file_of
from harness.intake.entries import Entry

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = re.compile(
    r"(?P<id>[0-9]+)-(?P<assignment>[0-9]+) - (?P<student>.+?) ?- "
    r"(?:(?P<month>[^\W\d]+)\.? (?P<day>[0-9]{1,2})|(?P<day_first>[0-9]{1,2})\.? (?P<month_last>[^\W\d]+)\.?)"
    r",? (?P<year>[0-9]{4}),? (?P<hour>[0-9]{1,2})[:_.h]?(?P<minute>[0-9]{2})(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
    r"(?: ?\([0-9]+\))?(?: ?- (?P<original>.+))?",
    re.DOTALL,
)
_STUDENT_NUMBER = re.compile(r"\(?\b([A-Za-z]{0,2}[0-9]{4,})\b\)?")


def read(entries: list[Entry], context: Context) -> Found:
    claims = []
    for entry in entries:
        if found := _NAME.fullmatch(entry.path[0]):
            name = " ".join(_STUDENT_NUMBER.sub("", found["student"]).split()).strip(" -_,")
            numbers = tuple(_STUDENT_NUMBER.findall(found["student"]))
            file = file_of(entry, found["original"], time=_time(found))
            claims.append(
                Claim(
                    found["id"],
                    name or found["student"],
                    "brightspace",
                    file,
                    aliases=numbers,
                    assignment=found["assignment"],
                )
            )
    return Found(claims, ["index.html"])


def _time(found: re.Match[str]) -> datetime | None:
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    try:
        month = _MONTHS.index((found["month"] or found["month_last"])[:3].lower()) + 1
        return datetime(int(found["year"]), month, int(found["day"] or found["day_first"]), hour, int(found["minute"]))
    except ValueError:
        return None
