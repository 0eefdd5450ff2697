"""The usual reasons why a program plays another game than the one expected. They name a fault and never decide one."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from backend.console import SEED, SETUP, Command, drawn_field
from backend.field import Field, square_set, squares_in
from backend.rand import GENERATORS
from harness.console.play import after_start, course_of, wrong_cells
from harness.console.program import HostRand
from harness.console.reading import Output
from harness.console.scripts import Script

# Fewer grids than this could agree with a wrong idea by chance.
_LEAST_EVIDENCE = 3


class Cause(NamedTuple):
    kind: str
    message: str


def _as_typed(command: Command) -> Command:
    return command


def _swapped(command: Command) -> Command:
    return command._replace(row=command.column, column=command.row)


def _ideas(field: Field, rand: HostRand) -> Iterator[tuple[Cause, Field, Callable[[Command], Command]]]:
    side = SETUP.width
    mirrored = Field(square_set(mine % side * side + mine // side for mine in squares_in(field.mines)), side, side)
    message = "The mines are mirrored, because the column was drawn first. Draw row = rand() % 10, then the column."
    yield Cause("column-first", message), mirrored, _as_typed
    for played in (field, mirrored):
        yield Cause("swapped-move", "Moves land on the mirrored cell: read the row, then the column."), played, _swapped
    message = f"The mines are those of an unseeded rand(). Call srand({SEED}) once, before placing them."
    yield Cause("wrong-field", message), drawn_field(SETUP, iter(rand.unseeded)), _as_typed
    message = "Each mine took one rand() % 100. Draw row = rand() % 10, then col = rand() % 10."
    squares = list(dict.fromkeys(draw % (side * side) for draw in rand.seeded))[: SETUP.mines]
    yield Cause("wrong-field", message), Field(square_set(squares), side, side), _as_typed
    for library, system in (("msvc", "Windows"), ("macos", "macOS")):
        message = f"The mines are those that {system} lays. Place them with rand(), whose numbers differ here."
        yield Cause("wrong-field", message), drawn_field(SETUP, GENERATORS[library](SEED)), _as_typed


def _fits(field: Field, read: Callable[[Command], Command], games: Sequence[tuple[Script, Output]]) -> bool:
    evidence = 0
    for script, output in games:
        # On another field a flood may reach a flag, and programs differ in what it does there.
        if not (checks := list(takewhile(lambda command: command.letter == "c", script.commands))):
            continue
        course = course_of(field, map(read, checks))
        for step, grid in zip(course.steps, after_start(output, course.start).grids, strict=False):
            if wrong_cells(step, grid, course):
                return False
            evidence += 1
    return evidence >= _LEAST_EVIDENCE


def common_cause(field: Field, rand: HostRand, code: str, games: Sequence[tuple[Script, Output]]) -> Cause | None:
    """`code` is the source without its comments and strings."""
    # The first game opens only numbers, so it shows the field even if the flood is broken.
    if _fits(field, _as_typed, games[:1]):
        return None
    seeds = [seed.strip() for seed in re.findall(r"\bsrand\s*\(([^;]{0,200})\)\s*;", code)]
    if set(seeds) - {str(SEED)} and re.search(r"\b(?:time|clock|gettimeofday|clock_gettime)\s*\(", code):
        message = f"rand() is seeded from the clock, so each run has other mines. Call srand({SEED}) instead."
        return Cause("clock-seed", message)
    for cause, other, read in _ideas(field, rand):
        if _fits(other, read, games) or _fits(other, read, games[:1]):
            return cause
    if others := [seed for seed in seeds if seed.isdigit() and seed != str(SEED)]:
        return Cause("wrong-field", f"The program calls srand({others[0]}). The seed must be {SEED}.")
    return None
