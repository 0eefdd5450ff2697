"""The values of a client's JSON request, each checked for its type as it is taken."""

from typing import Any, TypeVar

from harness.support.errors import InputError

Value = TypeVar("Value")

_TYPE_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


def optional(arguments: Any, name: str, default: Value) -> Value:
    """The value of that name, which must be of the default's type. Null counts as absent."""
    if not isinstance(arguments, dict):
        raise InputError(f"expected an object with {name}")
    value = arguments.get(name)
    if value is not None and type(value) is not type(default):
        raise InputError(f"{name} must be {_TYPE_NAMES[type(default)]}")
    return default if value is None else value


def required(arguments: Any, name: str, kind: type[Value]) -> Value:
    value = optional(arguments, name, kind())
    if arguments.get(name) is None:
        raise InputError(f"{name} is missing")
    return value
