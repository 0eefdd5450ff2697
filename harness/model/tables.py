"""The rubric's tables: what a key may hold, and how a table is read from TOML and written back with its comments.

A table is a record whose fields are annotated with what they allow. Its defaults are commented TOML.
"""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import date, time
from functools import cache
from pathlib import PurePath, PurePosixPath
from typing import Annotated, Any, NamedTuple, get_type_hints

from harness.support.text import one_line

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Toml = dict[str, Any]


class Allowed(NamedTuple):
    words: str
    accepts: Callable[[Any], bool]


def is_line(value: Any) -> bool:
    return type(value) is str and value.isprintable() and 0 < len(value) <= 200 and value == value.strip()


def is_path(value: Any) -> bool:
    return is_line(value) and not re.search(r"^/|\\|:|(^|/)\.\.(/|$)", value) and bool(PurePosixPath(value).name)


PATH = Allowed('a path inside the rubric\'s folder, with / and without "..", such as "staff/main.c"', is_path)


def whole(low: int, high: int) -> Allowed:
    return Allowed(f"a whole number from {low} to {high}", lambda value: type(value) is int and low <= value <= high)


def number(low: float, high: float) -> Allowed:
    return Allowed(f"a number from {low} to {high}", lambda value: type(value) in (int, float) and low <= value <= high)


def one_of(*choices: str) -> Allowed:
    return Allowed(" or ".join(f'"{choice}"' for choice in choices), lambda value: value in choices)


def some_of(*choices: str) -> Allowed:
    return Allowed(
        "a list of one or more of " + ", ".join(f'"{choice}"' for choice in choices),
        lambda value: type(value) is tuple and bool(value) and all(each in choices for each in value),
    )


Points = Annotated[float, number(0, 100_000)]


def parse_toml(text: str) -> Toml:
    """Raises ValueError."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def toml_tip(error: ValueError, text: str, file: str) -> str:
    """What to add to the message of a rubric that is not TOML."""
    if not isinstance(error, tomllib.TOMLDecodeError):
        return ""
    if PurePath(file).suffix.lower() not in ("", ".toml"):
        return ". This does not look like a rubric, which is a TOML file such as rubric.toml"
    place = re.search(r"^Invalid value \(at line (\d+), column (\d+)\)", str(error))
    word = place and re.match(r"[A-Za-z][\w./-]{0,40}", text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :])
    if not word:
        return ""
    if word[0].lower() in ("true", "false"):
        return f". Write {word[0]} in lower case: {word[0].lower()}"
    return f". Write text in quotes, and a yes or no as true or false: {word[0]} is neither"


@cache
def keys_of(record: type) -> dict[str, Allowed]:
    hints = get_type_hints(record, include_extras=True)
    return {key: hint.__metadata__[0] for key, hint in hints.items() if hasattr(hint, "__metadata__")}


def checked(keys: Mapping[str, Allowed] | type, values: Toml, prefix: str = "") -> Toml:
    """`values` as a record with these keys holds them. Raises ValueError for one that is not allowed."""
    held = {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}
    rules = keys_of(keys) if isinstance(keys, type) else keys
    for key, value in held.items():
        if not (allowed := rules[key]).accepts(value):
            raise ValueError(f"{prefix}{key} must be {allowed.words}, not {as_toml(value)[:40]}")
    return held


def unknown_key(key: str, prefix: str, known: Sequence[str]) -> ValueError:
    """`known` holds every key of the file, each after the name of its table and a dot."""
    from difflib import get_close_matches

    message = f"unknown key {one_line(prefix + key)[:60]}"
    misplaced = [name for name in known if name.rpartition(".")[2] == key]
    if close := misplaced or get_close_matches(f"{prefix}{key}".lower(), known, 1):
        message += f"; did you mean {close[0]}{'' if '.' in close[0] or not prefix else ', above the first table'}?"
    return ValueError(message)


def as_toml(value: object) -> str:
    import json

    if isinstance(value, tuple | list):
        return f"[{', '.join(map(as_toml, value))}]"
    if isinstance(value, dict):
        pairs = (
            f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else as_toml(key)} = {as_toml(value[key])}" for key in value
        )
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, str):
        # A JSON string is a TOML string too. What cannot be seen is escaped, or reading the file would tidy it away.
        text = json.dumps(value, ensure_ascii=False)
        return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in text)
    return str(value).lower()


def filled_in(template: str, values: Mapping[str, object]) -> str:
    """Our own commented TOML with these values. A key that the template comments out stays so while it is None."""
    lines = []
    for line in template.splitlines():
        key, is_setting, _ = line.removeprefix("# ").partition(" =")
        lines.append(f"{key} = {as_toml(values[key])}" if is_setting and values.get(key) is not None else line)
    return "\n".join(lines) + "\n"
