"""What the confined side reports after each call."""

import json
from typing import Any, NamedTuple

from harness.assignments.cs50.scripts import Cell, set_text
from harness.languages.channel import Garbage

# A string describes something that should have been a cell, and is not.
Cells = frozenset[Cell | str]


class Statement(NamedTuple):
    """What one Sentence holds."""

    cells: Cells
    mines: int | str

    def __str__(self) -> str:
        return f"{set_text(self.cells)} = {self.mines}"


class Answer(NamedTuple):
    """What a call returned."""

    text: str
    is_none: bool
    is_set: bool
    # Read as one cell, and as a collection of them.
    cell: Cell | str
    cells: Cells


class State(NamedTuple):
    answer: Answer
    # For a Sentence, only itself.
    knowledge: tuple[Statement, ...]
    moves_made: Cells
    mines: Cells
    safes: Cells


def _cell(value: Any) -> Cell | str:
    if isinstance(value, str):
        return value
    row, column = value
    return int(row), int(column)


def _cells(values: Any) -> Cells:
    return frozenset(map(_cell, values))


def read_state(text: str) -> State:
    """Raises Garbage, since the student's code can write to the channel too."""
    try:
        record = json.loads(text)
        given = record["answer"]
        answer = Answer(
            str(given["text"]),
            bool(given["is_none"]),
            bool(given["is_set"]),
            _cell(given["cell"]),
            _cells(given["cells"]),
        )
        knowledge = tuple(
            Statement(_cells(cells), count if isinstance(count, int) else str(count))
            for cells, count in record["knowledge"]
        )
        return State(answer, knowledge, *(_cells(record.get(name, ())) for name in ("moves_made", "mines", "safes")))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise Garbage from None
