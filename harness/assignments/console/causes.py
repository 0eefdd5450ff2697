"""The usual reasons why a program plays another game than the one expected. They never fail a check."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from backend.console import SEED, SETUP, Command, drawn_field
from backend.field import Field, Square, square_set, squares_in
from backend.rand import GENERATORS
from harness.assignments.console.checks import ConsoleFault
from harness.assignments.console.course import after_start, course_of, wrong_cells
from harness.assignments.console.output import Output
from harness.assignments.console.scripts import Script

# Fewer grids than this could agree with a wrong explanation by chance.
_LEAST_EVIDENCE = 3
_SIDE = SETUP.width
_HOW_TO_DRAW = "Draw row = rand() % 10, then col = rand() % 10."

_Reading = Callable[[Command], Command]


class Cause(NamedTuple):
    kind: ConsoleFault
    # One sentence each: what the program does, and what to change.
    message: str
    tip: str = ""

    @property
    def text(self) -> str:
        return f"{self.message} {self.tip}".rstrip()

    @property
    def as_note(self) -> str:
        """In the style of a compiler's note: clauses, with no capital and no full stop."""
        sentences = filter(None, (self.message, self.tip))
        return "; ".join(each[0].lower() + each[1:].removesuffix(".") for each in sentences)


def _as_typed(command: Command) -> Command:
    return command


def _swapped(command: Command) -> Command:
    return command._replace(row=command.column, column=command.row)


def _counted_from_one(command: Command) -> Command:
    return command._replace(row=command.row - 1, column=command.column - 1)


def _first_mines(squares: Iterable[Square]) -> Field:
    return Field(square_set(list(dict.fromkeys(squares))[: SETUP.mines]), _SIDE, _SIDE)


def _explanations(field: Field, draws: Sequence[int]) -> Iterator[tuple[Cause, Field, _Reading]]:
    mirrored = _first_mines(mine % _SIDE * _SIDE + mine // _SIDE for mine in squares_in(field.mines))
    message = "The mines are mirrored, because the column was drawn first."
    yield Cause(ConsoleFault.COLUMN_FIRST, message, "Draw row = rand() % 10, then the column."), mirrored, _as_typed
    for played in (field, mirrored):
        yield (
            Cause(ConsoleFault.SWAPPED_MOVE, "Moves land on the mirrored cell: read the row, then the column."),
            played,
            _swapped,
        )
    message = "Moves land one row up and one column to the left."
    yield (
        Cause(ConsoleFault.SHIFTED_MOVE, message, "The input counts from 0, so subtract nothing."),
        field,
        _counted_from_one,
    )
    message = "Each mine took one rand() % 100."
    yield (
        Cause(ConsoleFault.WRONG_FIELD, message, _HOW_TO_DRAW),
        _first_mines(draw % (_SIDE * _SIDE) for draw in draws),
        _as_typed,
    )
    pairs = list(zip(draws[::2], draws[1::2], strict=False))
    for least, formula in ((0, "rand() % 9"), (1, "rand() % 9 + 1")):
        squares = ((row % 9 + least) * _SIDE + column % 9 + least for row, column in pairs)
        message = f"The mines are those of {formula}, which leaves out a row and a column."
        yield Cause(ConsoleFault.WRONG_FIELD, message, _HOW_TO_DRAW), _first_mines(squares), _as_typed
    for library, system in (("msvc", "Windows"), ("macos", "macOS")):
        message = f"The mines are those that {system} lays."
        tip = "Place them with rand(), whose numbers differ here."
        yield Cause(ConsoleFault.WRONG_FIELD, message, tip), drawn_field(SETUP, GENERATORS[library](SEED)), _as_typed


def _evidence(field: Field, read: _Reading, games: Sequence[tuple[Script, Output]]) -> int | None:
    """How many grids agree with this field and this way of reading moves, or None if any does not."""
    evidence = 0
    for script, output in games:
        # On another field a flood may reach a flag, and programs differ in what it does there.
        checks = map(read, takewhile(lambda command: command.letter == "c", script.commands))
        if not (on_grid := [command for command in checks if min(command.row, command.column) >= 0]):
            continue
        course = course_of(field, on_grid)
        for step, grid in zip(course.steps, after_start(output, course.start).grids, strict=False):
            if wrong_cells(step, grid, course):
                return None
            evidence += 1
    return evidence


def _fits(field: Field, read: _Reading, games: Sequence[tuple[Script, Output]]) -> bool:
    return (_evidence(field, read, games) or 0) >= _LEAST_EVIDENCE


def shows_field(field: Field, first_script: Script, output: Output) -> bool:
    """The first game opens only numbers, so it shows the field even if the flood is broken."""
    return _fits(field, _as_typed, [(first_script, output)])


def common_cause(field: Field, draws: Sequence[int], games: Sequence[tuple[Script, Output]]) -> Cause | None:
    """The usual mistake that explains the games of a program whose seed is right."""
    if shows_field(field, *games[0]) or _evidence(field, _as_typed, games) is not None:
        return None
    for cause, other, read in _explanations(field, draws):
        if _fits(other, read, games) or _fits(other, read, games[:1]):
            return cause
    return None
