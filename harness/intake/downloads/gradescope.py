"""Gradescope's export: a folder submission_N for each, and submission_metadata.yml to say whose they are."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

from harness.intake.downloads.claims import Claim, Context, Found, empty_folder, file_of
from harness.intake.entries import Entry
from harness.support.text import MIB

METADATA = "submission_metadata.yml"

_ENTRY = re.compile(r"""^["']?(submission_[0-9]+)["']?:""", re.MULTILINE)
_WANTED = ("submitters", "created_at")
_NULLS = ("~", "null")
# Test results quote what a student's program printed, which YAML may not allow.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_DEEPEST, _MOST_EVENTS = 50, 200_000

EXPORT = re.compile(r"assignment_[0-9]+_export(?: ?\([0-9]+\))?")
_FOLDER = re.compile(r"submission_[0-9]+")
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.\d+)? ?(?:(Z|UTC)|([-+]\d\d):?(\d\d))?")
_LARGEST_GROUP, _LONGEST_VALUE = 50, 200


def submissions_in(data: bytes) -> dict[str, dict[str, Any]]:
    """The submitters and time of each folder. Keys lose their colon. Values stay text, so an id keeps its zeros."""
    _, *pieces = _ENTRY.split(_UNPRINTABLE.sub("\ufffd", data.decode("utf-8-sig", "replace")))
    anchors: dict[str, Any] = {}
    return {folder: _entry(text, anchors) for folder, text in zip(pieces[::2], pieces[1::2], strict=True)}


def _entry(text: str, anchors: dict[str, Any]) -> dict[str, Any]:
    import yaml

    found: dict[str, Any] = {}
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    # Passes over the starts of the stream and the document.
    events = islice(yaml.parse(text, loader), 2, _MOST_EVENTS)
    with suppress(yaml.YAMLError, StopIteration):
        if isinstance(next(events), yaml.MappingStartEvent):
            while len(found) < len(_WANTED) and not isinstance(event := next(events), yaml.MappingEndEvent):
                key, value = _key(_value(event, events, anchors)), _value(next(events), events, anchors)
                if key in _WANTED:
                    found[key] = value
    return found


def _key(value: Any) -> str:
    return value.removeprefix(":") if isinstance(value, str) and len(value) < 100 else ""


def _value(event: Any, events: Iterator[Any], anchors: dict[str, Any], depth: int = 0) -> Any:
    """An alias shares its anchor's value and is never copied, so no file is larger in memory than its events."""
    import yaml

    value: Any
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(str(event.anchor))
    if isinstance(event, yaml.ScalarEvent):
        value = "" if event.value in _NULLS and not event.style else event.value
    elif depth > _DEEPEST:
        raise yaml.YAMLError
    else:
        value = []
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            value.append(_value(inner, events, anchors, depth + 1))
        if isinstance(event, yaml.MappingStartEvent):
            value = dict(zip(map(_key, value[::2]), value[1::2], strict=True))
    if event.anchor:
        anchors[event.anchor] = value
    return value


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
