"""Everything that meets a user. The names in `__all__` are msweep's public Python API; all else is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from harness.support.errors import InputError

if TYPE_CHECKING:
    from harness.api import assemble, grade, play
    from harness.languages.assembly.puzzle import Grid, Puzzle, interrupt

__all__ = ["Grid", "InputError", "Puzzle", "assemble", "grade", "interrupt", "play"]
_FOR_PUZZLES = ("Grid", "Puzzle", "interrupt")


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a command pays only for the imports that it needs.
    if name not in __all__:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    return getattr(import_module("harness.languages.assembly.puzzle" if name in _FOR_PUZZLES else "harness.api"), name)
