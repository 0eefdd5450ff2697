"""How a script goes when it is played rightly."""

from collections.abc import Iterable
from typing import NamedTuple

from backend.classic import Game
from backend.console import LOSS, WIN, Command, apply_command, grid_text
from backend.field import Field
from harness.assignments.console.output import Grid, Output, grid_of


class Step(NamedTuple):
    """A move, and the grid after it."""

    number: int
    command: Command
    grid: Grid
    # The moves just before it that change nothing.
    idle: tuple["Step", ...] = ()

    def __str__(self) -> str:
        return f"move {self.number} ({self.command})"


class Course(NamedTuple):
    """How a script goes on a field."""

    field: Field
    start: Grid
    # Those that change the grid, without the losing move, whose grid the handout does not show.
    steps: list[Step]
    last: Step
    # WIN or LOSS. Empty if the script leaves the game open.
    outcome: str


def course_of(field: Field, commands: Iterable[Command]) -> Course:
    game = Game.on_field(field)
    start = before = grid_of(grid_text(game.position))
    steps = []
    idle: tuple[Step, ...] = ()
    for number, command in enumerate(commands, 1):
        apply_command(game, command)
        step = Step(number, command, grid_of(grid_text(game.position)), idle)
        idle = (*idle, step) if step.grid == before else ()
        if not idle and not game.lost:
            steps.append(step)
        before = step.grid
        if game.over:
            break
    return Course(field, start, steps, step, WIN if game.won else LOSS if game.lost else "")


def after_start(output: Output, start: Grid) -> Output:
    """The grid before the first move tells nothing of the game, so only the exact text needs it."""
    if output.grids[:1] != [start]:
        return output
    return Output(output.grids[1:], [(max(0, grids - 1), line) for grids, line in output.words])


def wrong_cells(step: Step, grid: Grid, course: Course) -> list[tuple[int, int]]:
    """A winning grid may show the mines in any way."""
    return [
        (row, column)
        for row, (ours, theirs) in enumerate(zip(step.grid, grid, strict=False))
        for column in range(len(ours))
        if ours[column] != theirs[column]
        and not (course.outcome == WIN and step is course.last and course.field.is_mine(row * len(ours) + column))
    ]
