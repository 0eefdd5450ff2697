"""Finds a class whose `==` cannot tell two objects apart, and so agrees with whatever a driver expects."""

from collections import defaultdict
from contextlib import suppress
from types import ModuleType
from typing import Any


def lenient_classes(module: ModuleType) -> list[str]:
    classes = (each for each in list(vars(module).values()) if isinstance(each, type))
    own = (each for each in classes if each.__module__ == module.__name__)
    return [each.__name__ for each in own if _is_lenient(each) or _equals_anything(each)]


def _equals_anything(kind: Any) -> bool:
    for pair in ((2, 3), ("a", "b"), ([2], [3])):
        with suppress(Exception):
            if all(kind.__new__(kind) == each for each in pair):
                return True
    return False


def _is_lenient(kind: Any) -> bool:
    """It is tried on two objects with no field in common. A class that is made from nothing may have one value."""
    with suppress(Exception):
        is_plain = all(each is object or each.__module__ != "builtins" for each in kind.__mro__)
        if is_plain and kind.__init__.__code__.co_varnames[1:]:
            unlike = _with_unlike_fields(kind)
            return bool(object.__new__(unlike) == object.__new__(unlike))
    return False


def _with_unlike_fields(kind: Any) -> Any:
    values: dict[tuple[int, str], object] = defaultdict(object)

    def field(self: Any, name: str) -> Any:
        found = getattr(kind, name, None)
        if name == "__class__" or callable(found) or isinstance(found, property):
            return object.__getattribute__(self, name)
        return {"field": values[id(self), name]} if name == "__dict__" else values[id(self), name]

    return type(kind)(kind.__name__, (kind,), {"__getattribute__": field})
