"""Gradescope's export: a folder submission_N for each, and submission_metadata.yml to say whose they are."""

import re
from collections import defaultdict
from datetime import datetime
from typing import Any

from harness.intake.downloads.claims import Claim, Context, Found, empty_folder, file_of
from harness.intake.downloads.metadata import METADATA, submissions_in
from harness.intake.entries import Entry
from harness.support.text import MIB

EXPORT = re.compile(r"assignment_[0-9]+_export(?: ?\([0-9]+\))?")
_FOLDER = re.compile(r"submission_[0-9]+")
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.\d+)? ?(?:(Z|UTC)|([-+]\d\d):?(\d\d))?")
_LARGEST_GROUP, _LONGEST_VALUE = 50, 200


def read(entries: list[Entry], context: Context) -> Found:
    metadata = next((entry for entry in entries if entry.path == (METADATA,)), None)
    folders = defaultdict(list)
    for entry in entries:
        if len(entry.path) > 1 and _FOLDER.fullmatch(entry.path[0]):
            folders[entry.path[0]].append(entry)
    if not (metadata and folders):
        return Found([])
    submissions = submissions_in(metadata.read(context.rubric.limits.archive_mib * MIB))
    claims, ownerless = [], []
    for folder in sorted({*folders, *submissions}):
        submission = submissions.get(folder, {})
        time, people = _time(_text(submission, "created_at")), submission.get("submitters")
        people = people if isinstance(people, list) else []
        if len(people) > _LARGEST_GROUP:
            ownerless.append((folder, f"has more than the limit of {_LARGEST_GROUP} submitters"))
            continue
        files = [file_of(entry, None, time=time) for entry in folders.get(folder) or [empty_folder(folder)]]
        keys = [[_text(person, key) for key in ("sid", "email", "name")] for person in people]
        for person, (sid, email, name) in zip(people, keys, strict=True):
            if sid or email:
                aliases = (email, email.partition("@")[0])
                own = [file._replace(due=_due(person)) for file in files]
                claims += [Claim(sid or email, name, "gradescope", file, aliases=aliases) for file in own]
        if not keys or not all(sid or email for sid, email, _ in keys):
            ownerless.append((folder, f"has a submitter whose id and email cannot be read from {METADATA}"))
    return Found(claims, [METADATA], ownerless)


def _due(person: dict[str, Any]) -> datetime | None:
    return _time(_text(person.get("assignment"), "due_date") or _text(person, "due_date"))


def _text(mapping: Any, key: str) -> str:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value.strip() if isinstance(value, str) and len(value) <= _LONGEST_VALUE else ""


def _time(text: str) -> datetime | None:
    if not (found := _TIME.fullmatch(text)):
        return None
    day, clock, is_utc, hours, minutes = found.groups()
    zone = "+00:00" if is_utc else f"{hours}:{minutes}" if hours else ""
    try:
        time = datetime.fromisoformat(f"{day}T{clock}{zone}")
    except ValueError:
        return None
    return time if 1970 < time.year < 9999 else None
