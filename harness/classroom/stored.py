"""Records as JSON that every later version must open.

A record is an object whose keys are the names of its fields. A missing key takes the field's default and an unknown
one is ignored, so a field may be added if it has a default. Names and defaults that were ever stored must not change.
"""

import dataclasses
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from harness.errors import InputError

FORMAT = 1

Kind = TypeVar("Kind")


class Damaged(InputError):
    """A stored file is not what msweep wrote."""


def stored_text(record: Any) -> str:
    return json.dumps({"format": FORMAT, **_plain(record)}, separators=(",", ":"), check_circular=False) + "\n"


def load_stored(path: Path, kind: type[Kind]) -> Kind:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] <= FORMAT:
            record: Kind = _reader(cast(Any, kind))(document)
            return record
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise Damaged(f"{path} is damaged") from None
    raise InputError(f"{path} has format {document['format']}, which needs a later version of msweep")


@cache
def _defaults(kind: Any) -> dict[str, Any] | None:
    """By field, with MISSING for a field that has none. None if `kind` is no record."""
    if dataclasses.is_dataclass(kind):
        return {
            each.name: each.default if each.default_factory is dataclasses.MISSING else each.default_factory()
            for each in dataclasses.fields(kind)
        }
    if hasattr(kind, "_fields"):
        return {name: kind._field_defaults.get(name, dataclasses.MISSING) for name in kind._fields}
    return None


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, int | str | float):
        return value
    if (defaults := _defaults(value.__class__)) is not None:
        return {name: _plain(held) for name, default in defaults.items() if (held := getattr(value, name)) != default}
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    return list(map(_plain, value))


@cache
def _field_kinds(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind)


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, inner = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        (only,) = set(inner) - {NoneType}
        return lambda value: None if value is None else _reader(only)(value)
    if origin is dict:
        return lambda value: {inner[0](key): _reader(inner[1])(each) for key, each in value.items()}
    if origin is list or inner[1:] == (...,):
        return lambda value: origin(map(_reader(inner[0]), value))
    if origin is tuple:
        readers = list(map(_reader, inner))
        return lambda value: tuple(read(each) for read, each in zip(readers, value, strict=True))
    if _defaults(kind) is not None:
        kinds = _field_kinds(kind)
        return lambda value: kind(**{key: _reader(kinds[key])(each) for key, each in value.items() if key in kinds})

    def checked(value: Any) -> Any:
        if not isinstance(value, int | float if kind is float else kind):
            raise TypeError(value)
        return value

    return checked
