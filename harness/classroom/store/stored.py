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

from harness.assignments.registry import KINDS
from harness.model.parts import Part, Trial

Record = TypeVar("Record")


def _checked(value: Any, kind: type) -> Any:
    """Left to itself, cattrs would turn a value of the wrong type into the right one, and so hide damage."""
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
    # A part is of the class that its kind measures into.
    part_types = {kind.name: kind.part_type for kind in KINDS}
    reader = cache(lambda name: make_dict_structure_fn(part_types[name], converter))
    writer = cache(lambda name: make_dict_unstructure_fn(part_types[name], converter, _cattrs_omit_if_default=True))
    converter.register_structure_hook_func(
        lambda kind: kind is Part, lambda part, kind: reader(part["name"])(part, kind)
    )
    converter.register_unstructure_hook_func(lambda kind: kind is Part, lambda part: writer(part.name)(part))
    return converter


_CONVERTER = _make_converter()


def stored_text(record: Any, kind: Any = None) -> str:
    return json.dumps(_CONVERTER.unstructure(record, kind), separators=(",", ":"), check_circular=False)


def from_stored(text: str | bytes, kind: type[Record], **more: object) -> Record:
    """`more` are further fields. Raises ValueError if the text is not such a record."""
    try:
        return _CONVERTER.structure(json.loads(text) | more, kind)
    except (TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(error) from None
