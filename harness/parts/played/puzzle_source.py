"""Finding a puzzle by name or path, and saying what is wrong with a teacher's file."""

import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from harness.languages.assembly.puzzle import Puzzle, blaming, calls_of, check_draw
from harness.languages.assembly.staging import Staging
from harness.model.rubric import names_a_file
from harness.support.errors import GraderError, InputError
from harness.support.text import read_text

ENTRY_POINTS = "msweep.puzzles"
METRICS = ("static", "dynamic", "storage")
PLAIN = "none"
BUNDLED = {
    "minesweeper": "harness.assignments.minesweeper.puzzle",
    "median": "harness.assignments.puzzles.median",
    "icon-match": "harness.assignments.puzzles.icon_match",
    PLAIN: "harness.assignments.puzzles.plain",
}


class PuzzleSource(NamedTuple):
    """All that another process needs to load a puzzle."""

    # As --puzzle takes it.
    name: str
    # Empty for a bundled puzzle.
    text: str = ""
    # Why its file could not be read.
    failure: str = ""
    # The bans and staff files of the part that is played on it.
    staging: Staging = Staging()

    def load(self) -> type[Puzzle]:
        """Runs the puzzle's code and gives its class. Raises GraderError if that fails."""
        return _loaded(PuzzleSource(self.name, self.text, self.failure))

    def tip_for(self, number: int | None) -> str:
        """Which puzzle to try, for a program that calls an interrupt that this one lacks, or (None) calls none."""
        if number is None:
            return f"To run a program that needs no interrupts, give --puzzle {PLAIN}."
        for name in BUNDLED:
            if any(call.number == number for call in calls_of(PuzzleSource(name).load()).values()):
                return f"swi {number} belongs to another puzzle: give --puzzle {name}."
        return ""


def find_puzzle(name: str) -> PuzzleSource:
    """Runs no code of a file."""
    if name in BUNDLED:
        return PuzzleSource(name)
    path = Path(name) if names_a_file(name) else _installed_file(name)
    try:
        return PuzzleSource(name, read_text(path))
    except InputError as error:
        return PuzzleSource(name, failure=f"the puzzle cannot be loaded: {error}")


def _installed_file(name: str) -> Path:
    from importlib.metadata import entry_points
    from importlib.util import find_spec

    installed = entry_points(group=ENTRY_POINTS)
    if name not in installed.names:
        names = ", ".join([*BUNDLED, *sorted(installed.names)])
        raise InputError(f"there is no puzzle {name[:60]}; name a .py file, or one of {names}")
    module = installed[name].module
    try:
        found = find_spec(module)
    except Exception as error:
        raise GraderError(f"the puzzle {name} cannot be loaded: {error}") from None
    return Path(found.origin if found and found.origin else module)


@cache
def _loaded(source: PuzzleSource) -> type[Puzzle]:
    if source.failure:
        raise GraderError(source.failure)
    if not source.text:
        return _puzzles_in(import_module(BUNDLED[source.name]))[0]
    # dataclasses looks a class's module up by name.
    module = sys.modules["msweep_puzzle"] = ModuleType("msweep_puzzle")
    module.__file__ = source.name
    vars(module)["print"] = _print_to_stderr
    with blaming(source.name):
        exec(compile(source.text, source.name, "exec", dont_inherit=True), vars(module))
    puzzles = _puzzles_in(module)
    if len(puzzles) != 1:
        raise GraderError(f"the puzzle {source.name} must define one subclass of harness.Puzzle, not {len(puzzles)}")
    if lack := _what_it_lacks(puzzles[0]):
        raise GraderError(f"the puzzle {source.name}, line {_line_of(puzzles[0], source)}: {lack}")
    with blaming(source.name):
        check_draw(puzzles[0])
    return puzzles[0]


def _print_to_stderr(*values: object, file: Any = None, **options: Any) -> None:
    """Standard output may be a platform's result, which one stray line would make unreadable."""
    print(*values, file=file or sys.stderr, **options)


def _puzzles_in(module: ModuleType) -> list[type[Puzzle]]:
    """The puzzles that a module defines, except those that are a base of another."""
    classes = {each for each in vars(module).values() if isinstance(each, type) and each.__module__ == module.__name__}
    puzzles = [each for each in classes if issubclass(each, Puzzle)]
    return [each for each in puzzles if not any(each in other.__mro__[1:] for other in puzzles)]


def _line_of(puzzle: type[Puzzle], source: PuzzleSource) -> int:
    import ast

    classes = (each for each in ast.walk(ast.parse(source.text)) if isinstance(each, ast.ClassDef))
    return next((each.lineno for each in classes if each.name == puzzle.__name__), 1)


def _what_it_lacks(puzzle: type[Puzzle]) -> str:
    name, baselines = puzzle.__name__, puzzle.baselines
    numbers = [call.number for call in calls_of(puzzle).values()]
    if puzzle.draw is Puzzle.draw:
        return f"{name} lacks the method draw(self, random), which returns the words of a field"
    if puzzle.verdict is Puzzle.verdict:
        return f"{name} lacks the method verdict(self), which returns None or what was wrong"
    if twice := [number for number in numbers if numbers.count(number) > 1]:
        return f"{name} has two methods for swi {twice[0]}"
    if "baseline" in vars(puzzle) and not baselines:
        return f"{name} sets baseline, which scores nothing: write baselines"
    if not isinstance(baselines, dict) or not all(
        key in METRICS and type(value) in (int, float) and 1 <= value <= 1e9 for key, value in baselines.items()
    ):
        return f"{name}.baselines must be a dict from {', '.join(METRICS)} to numbers of at least 1"
    if not (isinstance(puzzle.file, str) and puzzle.file.endswith(".asm") and Path(puzzle.file).name == puzzle.file):
        return f'{name}.file must be a name such as "P1-2.asm"'
    return "" if isinstance(puzzle.starter, str) else f"{name}.starter must be a string"
