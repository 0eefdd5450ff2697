"""Records as JSON that every later version must open.

A record is an object whose keys are the names of its fields. A missing key takes the field's default and an unknown
one is ignored, so a field may be added if it has a default. Names and defaults that were ever stored must not change.
"""

import json
from enum import Enum
from functools import cache
from typing import Any, TypeVar

from cattrs import Converter, override
from cattrs.cols import is_namedtuple, namedtuple_dict_structure_factory, namedtuple_dict_unstructure_factory
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

from harness.languages.assembly.part import AssemblyPart
from harness.model.parts import CheckedPart, Part
from harness.parts.checked.cases import CasesPart
from harness.trials.played import PlayedPart, Trial

Record = TypeVar("Record")
# A stored part names its class in the key "type", which is left out where its name implies it.
_PART_TYPES: dict[str, type[Part]] = {
    "played": PlayedPart,
    "assembly": AssemblyPart,
    "checked": CheckedPart,
    "cases": CasesPart,
}
_IMPLIED_TYPES = {"P1-1": "played", "P1-2": "assembly", "console": "checked", "cs50": "checked"}


def _checked(value: Any, kind: type) -> Any:
    """Returns the value if it has the right type. cattrs would convert a wrong one, and so hide damage."""
    if type(value) is kind:
        return value
    if issubclass(kind, Enum):
        return kind(value)
    if isinstance(value, kind) or (kind is float and isinstance(value, int)):
        return value
    raise TypeError(value)


def _make_converter() -> Converter:
    converter = Converter(omit_if_default=True, detailed_validation=False)
    converter.register_structure_hook_factory(
        is_namedtuple, lambda kind: namedtuple_dict_structure_factory(kind, converter)
    )
    converter.register_unstructure_hook_factory(
        is_namedtuple, lambda kind: namedtuple_dict_unstructure_factory(kind, converter, True)
    )
    for kind in (str, int, float, bool):
        converter.register_structure_hook(kind, _checked)
    # JSON's keys are always text.
    converter.register_structure_hook_func(
        lambda kind: kind == dict[int, int], lambda value, _: {int(key): _checked(value[key], int) for key in value}
    )
    field = override(rename="mines")
    converter.register_structure_hook(Trial, namedtuple_dict_structure_factory(Trial, converter, field=field))
    converter.register_unstructure_hook(Trial, namedtuple_dict_unstructure_factory(Trial, converter, True, field=field))
    reader = cache(lambda key: make_dict_structure_fn(_PART_TYPES[key], converter))
    writer = cache(lambda key: make_dict_unstructure_fn(_PART_TYPES[key], converter, _cattrs_omit_if_default=True))

    def read_part(part: dict[str, Any], kind: type) -> Any:
        return reader(part.get("type") or _IMPLIED_TYPES[part["name"]])(part, kind)

    def write_part(part: Part) -> Any:
        key = next(key for key, cls in _PART_TYPES.items() if cls is type(part))
        return writer(key)(part) | ({} if _IMPLIED_TYPES.get(part.name) == key else {"type": key})

    converter.register_structure_hook_func(lambda kind: kind is Part, read_part)
    converter.register_unstructure_hook_func(lambda kind: kind is Part, write_part)
    return converter


_CONVERTER = _make_converter()


def stored_text(record: Any, kind: Any = None) -> str:
    return json.dumps(_CONVERTER.unstructure(record, kind), separators=(",", ":"), check_circular=False)


def from_stored(text: str | bytes, kind: type[Record], **more: object) -> Record:
    """Reads a record from JSON, with `more` as further fields. Raises ValueError if the text is not such a record."""
    try:
        return _CONVERTER.structure(json.loads(text) | more, kind)
    except (TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(error) from None
