"""The keys of `[[part]]` and `[[part.case]]`, and what each may hold."""

import math
import re
from pathlib import PurePosixPath
from typing import Any

from asm.dialects import NAMES
from harness.model.late import LateRule
from harness.model.style import STYLE_TABLES
from harness.model.tables import PATH, Allowed, is_line, is_path, keys_of, number, one_of, whole
from harness.parts.checked.terms import COMPARISONS, CheckedTable
from harness.support.languages import LANGUAGES

_DEEPEST_VALUE = 8


def _is_text(value: Any) -> bool:
    return type(value) is str and "\0" not in value


def _is_file_name(value: Any) -> bool:
    return is_path(value) and "/" not in value


def _is_identifier(value: Any) -> bool:
    return type(value) is str and bool(re.fullmatch(r"[A-Za-z_][\w.]*", value, re.ASCII))


def is_value(value: Any, depth: int = 0) -> bool:
    if type(value) in (list, tuple):
        return depth < _DEEPEST_VALUE and all(is_value(each, depth + 1) for each in value)
    if type(value) is dict:
        return depth < _DEEPEST_VALUE and all(is_value(each, depth + 1) for each in value.values())
    return type(value) in (int, bool, str) or (type(value) is float and math.isfinite(value))


def _list_of(words: str, accepts: Any) -> Allowed:
    return Allowed(f"a list of {words}", lambda value: type(value) is tuple and all(map(accepts, value)))


def _table_of(words: str, is_key: Any, accepts: Any, or_names: bool = False) -> Allowed:
    def is_allowed(value: Any) -> bool:
        if or_names and type(value) is tuple:
            return all(map(is_key, value))
        return type(value) is dict and all(map(is_key, value)) and all(map(accepts, value.values()))

    return Allowed(words, is_allowed)


NAME = Allowed("one line of up to 200 characters in quotes", is_line)
_PATHS = _list_of('paths inside the rubric\'s folder, without "..", such as ["cases/five.txt"]', is_path)
_TEXT = Allowed("text in quotes", _is_text)

PART_KEYS = {
    "name": Allowed(
        'up to 40 letters, digits, spaces, dots and hyphens in quotes, such as "HW2-1"',
        lambda value: is_line(value) and bool(re.fullmatch(r"\w[\w .-]{0,39}", value)),
    ),
    "file": Allowed(
        f"a file's name without a folder that ends in one of {', '.join(LANGUAGES)}",
        lambda value: _is_file_name(value) and PurePosixPath(value).suffix.lower() in LANGUAGES,
    ),
    "points": keys_of(CheckedTable)["points"],
    "style_points": keys_of(CheckedTable)["style_points"],
    "style": STYLE_TABLES,
    "due": keys_of(LateRule)["due"],
    "starter": PATH,
    "reference": PATH,
    "puzzle": PATH._replace(words=f"the name of a puzzle, or {PATH.words}"),
    "dialect": one_of(*NAMES),
    "conventions": one_of("note", "fault"),
    "ban": _list_of('names in quotes, such as ["jal", "$29"]', is_line),
}
CHECKED_KEYS = {
    **PART_KEYS,
    **keys_of(CheckedTable),
    "with": _PATHS,
    "compare": Allowed(
        f"{one_of(*COMPARISONS).words} or the path of a checker's .py file",
        lambda value: value in COMPARISONS or (is_path(value) and value.endswith(".py")),
    ),
    "tolerance": number(0, 1e9),
    "hidden_cases": whole(0, 10_000_000),
    "case": _list_of("cases, each under the heading [[part.case]]", lambda value: type(value) is dict),
}
CASE_KEYS = {
    "name": NAME,
    "weight": number(0, 100_000),
    "hidden": Allowed("true or false", lambda value: type(value) is bool),
    "args": _list_of('words, such as ["five.txt", "3"]', lambda value: _is_text(value) or type(value) is int),
    "stdin": _TEXT,
    "stdin_file": PATH,
    "files": _PATHS,
    "given": _table_of("values by name, such as { A = [1, 2], N = 2 }", _is_identifier, is_value),
    "call": Allowed("the name of a function in quotes", _is_identifier),
    "arguments": _list_of("values, such as [3, [1, 2]]", is_value),
    "stdout": _TEXT,
    "stdout_file": PATH,
    "exit": whole(0, 255),
    "may_exit": Allowed("true or false", lambda value: type(value) is bool),
    "expect": _table_of(
        'values by name, such as { Sum = 7 }, or names, such as ["Sum"]', _is_identifier, is_value, True
    ),
    "returns": Allowed("a number, a string, true, false or a list", is_value),
    "writes": _table_of(
        'texts by file name, such as { "out.txt" = "7" }, or names, such as ["out.txt"]', _is_file_name, _is_text, True
    ),
}
