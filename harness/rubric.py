"""Every number that decides a grade. The defaults are in rubric.toml; this says what each key may hold."""

import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from backend.referee import RULES
from harness.errors import InputError
from harness.text import one_line, read_text

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FILE_NAME = "msweep.toml"
MAX_TRIALS = 10_000_000
MAX_SEED = 2**64 - 1
ZERO_PART, FAIL_TRIAL = "zero-part", "fail-trial"


class _Allowed(NamedTuple):
    words: str
    accepts: Callable[[Any], bool]


def _whole(low: int, high: int) -> _Allowed:
    return _Allowed(f"a whole number from {low} to {high}", lambda value: type(value) is int and low <= value <= high)


def _number(low: float, high: float) -> _Allowed:
    return _Allowed(
        f"a number from {low} to {high}", lambda value: type(value) in (int, float) and low <= value <= high
    )


def _one_of(*choices: str) -> _Allowed:
    return _Allowed(" or ".join(f'"{choice}"' for choice in choices), lambda value: value in choices)


_DENSITIES = _Allowed(
    "a list of numbers between 0 and 1",
    lambda value: type(value) is tuple and bool(value) and all(type(each) is float and 0 < each < 1 for each in value),
)
Points = Annotated[float, _number(0, 100_000)]
Baseline = Annotated[float, _number(1, 1_000_000_000)]
Seconds = Annotated[float, _number(0.01, 3600)]
Consequence = Annotated[str, _one_of(ZERO_PART, FAIL_TRIAL)]


class HighLevelRubric(NamedTuple):
    points: Points
    densities: Annotated[tuple[float, ...], _DENSITIES]
    warning_penalty: Annotated[float, _number(0, 1)]
    style_points: Points


class AssemblyRubric(NamedTuple):
    correct_points: Points
    mines: Annotated[int, _whole(1, 63)]
    static_points: Points
    static_baseline: Baseline
    dynamic_points: Points
    dynamic_baseline: Baseline
    storage_points: Points
    storage_baseline: Baseline
    failure_penalty: Annotated[float, _number(0, MAX_TRIALS)]
    simulator_fault: Consequence
    overwrite: Consequence
    fastest: Annotated[int, _whole(0, 1000)]
    style_points: Points


class ConsoleRubric(NamedTuple):
    play_points: Points
    text_points: Points
    function_points: Points
    style_points: Points


class Limits(NamedTuple):
    source_kib: Annotated[int, _whole(1, 65_536)]
    source_instructions: Annotated[int, _whole(1, 50_000)]
    executed_instructions: Annotated[int, _whole(1, 2_000_000_000)]
    data_kib: Annotated[int, _whole(128, 65_536)]
    moves: Annotated[int, _whole(1, 10_000_000)]
    cpu_seconds: Seconds
    clock_seconds: Seconds
    memory_mib: Annotated[int, _whole(32, 65_536)]
    output_kib: Annotated[int, _whole(1, 65_536)]
    in_a_row: Annotated[int, _whole(1, MAX_TRIALS)]
    compiler_seconds: Seconds
    compiler_mib: Annotated[int, _whole(128, 65_536)]
    archive_entries: Annotated[int, _whole(1, 10_000_000)]
    archive_mib: Annotated[int, _whole(1, 1_048_576)]


class Rubric(NamedTuple):
    """A field that is itself a record is a table of the file, named with - for _."""

    rules: Annotated[str, _one_of(*RULES)]
    trials: Annotated[int, _whole(1, MAX_TRIALS)]
    p1_1: HighLevelRubric
    p1_2: AssemblyRubric
    console: ConsoleRubric
    limits: Limits
    seed: Annotated[int | None, _whole(0, MAX_SEED)] = None


@cache
def _default_text() -> str:
    return Path(__file__).with_name("rubric.toml").read_text(encoding="utf-8")


def _fields(record: Any) -> dict[str, Any]:
    return dict(record.__annotations__)


def _is_table(annotation: Any) -> bool:
    return not hasattr(annotation, "__metadata__")


def _unknown_key(key: str, prefix: str) -> str:
    from difflib import get_close_matches

    known = []
    for name, annotation in _fields(Rubric).items():
        table = name.replace("_", "-")
        known += [table, *(f"{table}.{each}" for each in _fields(annotation))] if _is_table(annotation) else [name]
    misplaced = [name for name in known if name.rpartition(".")[2] == key]
    close = misplaced or get_close_matches(f"{prefix}{key}".lower(), known, 1)
    hint = (
        f"; did you mean {close[0]}{'' if '.' in close[0] or not prefix else ', above the first table'}?"
        if close
        else ""
    )
    return f"unknown key {one_line(prefix + key)[:60]}{hint}"


def _read_table(record: Any, defaults: dict[str, Any], given: dict[str, Any], prefix: str = "") -> Any:
    fields = _fields(record)
    names = {name.replace("_", "-") if _is_table(annotation) else name: name for name, annotation in fields.items()}
    if unknown := [key for key in given if key not in names]:
        raise ValueError(_unknown_key(unknown[0], prefix))
    values = {}
    for key, value in (defaults | given).items():
        annotation = fields[names[key]]
        if _is_table(annotation):
            if not isinstance(value, dict):
                raise ValueError(f"{key} must be a table, written [{key}]")
            values[names[key]] = _read_table(annotation, defaults[key], given.get(key, {}), f"{key}.")
            continue
        values[key] = tuple(value) if isinstance(value, list) else value
        if not (allowed := annotation.__metadata__[0]).accepts(values[key]):
            raise ValueError(f"{prefix}{key} must be {allowed.words}, not {_as_toml(values[key])[:40]}")
    return record(**values)


def parse_rubric(text: str, name: str = "the rubric") -> Rubric:
    try:
        rubric: Rubric = _read_table(Rubric, tomllib.loads(_default_text()), tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: {error}") from None
    return rubric


def load_rubric(path: Path | None = None) -> Rubric:
    return parse_rubric(read_text(path), str(path)) if path else parse_rubric("")


def with_limits(rubric: Rubric, settings: Iterable[str]) -> Rubric:
    """Each setting is NAME=VALUE, and stands for that line under [limits]."""
    for setting in settings:
        name, has_value, text = map(str.strip, setting.partition("="))
        try:
            if not has_value:
                raise ValueError("write NAME=VALUE, as in moves=5000")
            if name not in Limits._fields:
                raise ValueError(f"there is no such limit; the limits are {', '.join(Limits._fields)}")
            rubric = rubric._replace(limits=_read_table(Limits, rubric.limits._asdict(), {name: _from_toml(text)}))
        except ValueError as error:
            raise InputError(f"--limit {one_line(setting)[:60]}: {error}") from None
    return rubric


def _from_toml(text: str) -> object:
    """What is no TOML value stays text, for the check of its key to refuse."""
    try:
        return tomllib.loads(f"value = {one_line(text)}")["value"]
    except (ValueError, RecursionError):
        return one_line(text)


def _as_toml(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_as_toml, value))}]"
    return f'"{value}"' if isinstance(value, str) else str(value).lower()


def rubric_text(rubric: Rubric) -> str:
    """The commented default file, holding this rubric's values."""
    table: object = rubric
    lines = []
    for line in _default_text().splitlines():
        if found := re.fullmatch(r"\[(.+)]", line):
            table = getattr(rubric, found[1].replace("-", "_"))
        elif (found := re.match(r"(?:# )?(\w+) =", line)) and getattr(table, found[1]) is not None:
            line = f"{found[1]} = {_as_toml(getattr(table, found[1]))}"
        lines.append(line)
    return "\n".join(lines) + "\n"
