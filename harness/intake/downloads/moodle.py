"""Moodle: `Jane Doe_PARTICIPANT_assignsubmission_file`, as a folder or before `_FILE`."""

import re

from harness.intake.downloads.claims import Claim, Context, Found, file_of
from harness.intake.entries import Entry

# A group has its own number in place of a participant's. The default group, of all who are in no other, has none.
_NAME = re.compile(r"(?P<student>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z0-9]+(?:_(?P<original>.*))?", re.DOTALL)


def read(entries: list[Entry], context: Context) -> Found:
    names = ((entry, _NAME.fullmatch(entry.path[0])) for entry in entries)
    return Found(
        [
            Claim(name["id"] or name["student"], name["student"], "moodle", file_of(entry, name["original"]))
            for entry, name in names
            if name and (name["id"] or name["student"])
        ]
    )
