"""The confined side. It makes the calls and reports what the object then holds; it judges nothing."""

import json
import operator
import os
import reprlib
import time
from collections import deque
from collections.abc import Iterable, Iterator, Set
from itertools import islice
from typing import Any

from harness.languages import channel
from harness.languages.python.child import build, load, run_to_the_end, tell

# A piece of a report, which is the last one if `first` is 1; and the name of something that the file lacks.
REPORT, LACKS = channel.DYING + 1, channel.DYING + 2
SENTENCE_CLASS, AI_CLASS = "Sentence", "MinesweeperAI"

# Far more than the checks' boards can give, so these cut only what is wrong already.
_MOST_CELLS, _MOST_SENTENCES = 100, 1000

# A class and its arguments, and then each method and its arguments.
Script = list[tuple[str, tuple[Any, ...]]]


def _cell(value: Any) -> tuple[int, int] | str:
    """Anything but a pair of small whole numbers is only described."""
    if isinstance(value, tuple) and len(value) == 2 and str not in map(type, pair := tuple(map(_number, value))):
        return pair  # type: ignore[return-value]
    return reprlib.repr(value)


def _number(value: Any) -> int | str:
    try:
        number = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    except TypeError:
        return reprlib.repr(value)
    return number if abs(number) < 10**9 else "a huge number"


def _cells(values: Any) -> tuple[tuple[int, int] | str, ...]:
    each = values if isinstance(values, Iterable) else [values]
    return tuple(sorted(set(map(_cell, each)), key=str)[:_MOST_CELLS])


def _member(owner: Any, name: str, title: str) -> Any:
    if not hasattr(owner, name):
        tell(LACKS, text=f"{title} has no {name}")
        os._exit(0)
    return getattr(owner, name)


def _sentence(sentence: Any, title: str) -> tuple[object, ...]:
    return _cells(_member(sentence, "cells", title)), _number(_member(sentence, "count", title))


def _state(subject: Any, class_name: str) -> dict[str, Any]:
    if class_name == SENTENCE_CLASS:
        return {"knowledge": [_sentence(subject, class_name)]}
    sentences = {_sentence(each, "An item of knowledge") for each in _member(subject, "knowledge", class_name)}
    sets = {name: _cells(_member(subject, name, class_name)) for name in ("moves_made", "mines", "safes")}
    return {**sets, "knowledge": sorted(sentences, key=str)[:_MOST_SENTENCES]}


def _answer(value: Any) -> dict[str, Any]:
    """What is no set fails one check for that, and is read for its cells as kindly as can be."""
    cells = [value]
    if value is None or (isinstance(value, int | str) and not value):
        cells = []
    elif isinstance(value, Set | list | tuple | dict | deque | Iterator) and isinstance(_cell(value), str):
        cells = list(islice(value, _MOST_CELLS))
    return {
        "text": reprlib.repr(value),
        "is_none": value is None,
        "is_set": isinstance(value, Set),
        "cell": _cell(value),
        "cells": _cells(cells),
    }


def _report(value: Any, subject: Any, class_name: str) -> None:
    text = json.dumps({"answer": _answer(value), **_state(subject, class_name)})
    for start in range(0, len(text), channel.LONGEST_TEXT):
        end = start + channel.LONGEST_TEXT
        tell(REPORT, end >= len(text), text=text[start:end])


def _follow(code: bytes, scripts: list[Script]) -> None:
    if not scripts:
        load(code, 0)
    for (class_name, arguments), *calls in scripts:
        # Loaded afresh, so that what fails here also fails when a student makes these calls alone.
        maker = _member(load(code, 0), class_name, "The file")
        first, second = arguments
        subject = maker(set(first), second) if class_name == SENTENCE_CLASS else maker(height=first, width=second)
        _report(None, subject, class_name)
        for method, arguments in calls:
            _report(_member(subject, method, class_name)(*arguments), subject, class_name)


def main(payload: str | tuple[bytes, list[Script]]) -> None:
    """Builds a source, or follows scripts with the code that building gave. With no scripts, it only loads it."""
    if isinstance(payload, str):
        build(payload)
    # No check is about what a file prints or how long it pauses, so neither can pass a limit.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)
    time.sleep = lambda seconds: None
    run_to_the_end(lambda: _follow(*payload))
