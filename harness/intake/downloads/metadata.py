"""Gradescope's submission_metadata.yml. Each entry is parsed alone, so that a damaged one costs only its own owner."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

METADATA = "submission_metadata.yml"

_ENTRY = re.compile(r"""^["']?(submission_[0-9]+)["']?:""", re.MULTILINE)
_WANTED = ("submitters", "created_at")
_NULLS = ("~", "null")
# Test results quote what a student's program printed, which YAML may not allow.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_DEEPEST, _MOST_EVENTS = 50, 200_000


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
