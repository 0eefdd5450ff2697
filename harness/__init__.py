"""Everything that meets a user. The names in `__all__` are msweep's public Python API; all else is private."""

from typing import TYPE_CHECKING, Any

from harness.errors import InputError

if TYPE_CHECKING:
    from harness.api import assemble, grade, play

__all__ = ["InputError", "assemble", "grade", "play"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a command pays only for the imports that it needs.
    if name not in __all__:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    from harness import api

    return getattr(api, name)
