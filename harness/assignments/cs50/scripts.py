"""The calls that a check makes, the board that they describe, and what the confined side reports after each."""

import json
from collections.abc import Iterable
from itertools import product
from string import ascii_lowercase
from typing import Any, NamedTuple

from harness.assignments.cs50.child import AI_CLASS, SENTENCE_CLASS
from harness.languages.channel import Garbage

Cell = tuple[int, int]
ADD_KNOWLEDGE, MARK_MINE, MARK_SAFE = "add_knowledge", "mark_mine", "mark_safe"


class Call(NamedTuple):
    name: str
    arguments: tuple[Any, ...] = ()


class Script(NamedTuple):
    # The first makes the object.
    calls: tuple[Call, ...]
    # What must have been found by the end.
    mines: frozenset[Cell] = frozenset()
    safes: frozenset[Cell] = frozenset()

    @property
    def is_for_a_sentence(self) -> bool:
        return self.calls[0].name == SENTENCE_CLASS

    @property
    def size(self) -> tuple[int, int]:
        """Rows and columns."""
        first, second = self.calls[0].arguments
        return (1, len(first)) if self.is_for_a_sentence else (first, second)

    @property
    def board(self) -> frozenset[Cell]:
        height, width = self.size
        return frozenset(product(range(height), range(width)))

    def around(self, cell: Cell) -> frozenset[Cell]:
        return frozenset(each for each in self.board if max(abs(each[0] - cell[0]), abs(each[1] - cell[1])) == 1)

    def cells_given_to(self, method: str) -> frozenset[Cell]:
        return frozenset(call.arguments[0] for call in self.calls if call.name == method)

    def then(self, method: str, *arguments: Any, times: int = 1) -> "Script":
        return self._replace(calls=self.calls + (Call(method, arguments),) * times)

    def first(self, calls: int) -> "Script":
        return self._replace(calls=self.calls[:calls])


def sentence(cells: int, count: int) -> Script:
    return Script((Call(SENTENCE_CLASS, (tuple((0, column) for column in range(cells)), count)),))


def position(picture: str) -> Script:
    """Rows are parted by /. The cells M and S are given to mark_mine and mark_safe, and then a, b, c... are played.

    The AI must find that ! is a mine and that + is safe. It need not find the mine * or the safe cell . (a dot).
    """
    rows = picture.split("/")
    symbols = {(row, column): symbol for row, line in enumerate(rows) for column, symbol in enumerate(line)}

    def marked(wanted: str) -> list[Cell]:
        return sorted((cell for cell, symbol in symbols.items() if symbol in wanted), key=symbols.__getitem__)

    script = Script((Call(AI_CLASS, (len(rows), len(rows[0]))),), frozenset(marked("!")), frozenset(marked("+")))
    for cell in marked("MS"):
        script = script.then(MARK_MINE if symbols[cell] == "M" else MARK_SAFE, cell)
    for cell in marked(ascii_lowercase):
        script = script.then(ADD_KNOWLEDGE, cell, len(script.around(cell).intersection(marked("M!*"))))
    return script


def set_text(cells: Iterable[Cell | str]) -> str:
    in_order = sorted(cells, key=lambda cell: (isinstance(cell, str), cell))
    return f"{{{', '.join(map(str, in_order))}}}" if in_order else "set()"


def as_python(script: Script) -> tuple[str, ...]:
    (maker, (first, second)), *calls = script.calls
    if script.is_for_a_sentence:
        name, arguments = "sentence", f"{set_text(first)}, {second}"
    else:
        name, arguments = "ai", f"height={first}, width={second}"
    later = (f"{name}.{call.name}({', '.join(map(str, call.arguments))})" for call in calls)
    return f"{name} = {maker}({arguments})", *later


def drawn(script: Script) -> str:
    """The board as the object was told of it, with a key."""
    symbols = dict.fromkeys(script.board, "-")
    for name, arguments in script.calls[1:]:
        if arguments and arguments[0] in symbols:
            symbols[arguments[0]] = {MARK_MINE: "M", MARK_SAFE: "S"}.get(name) or str(arguments[1])
    height, width = script.size
    step = 3 if width > 10 else 2
    lines = ["   " + "".join(f"{column:>{step}}" for column in range(width))]
    lines += [
        f"{row} |" + "".join(f"{symbols[row, column]:>{step}}" for column in range(width)) for row in range(height)
    ]
    meanings = {"-": "hidden", "M": "marked as a mine", "S": "marked as safe"}
    key = ", ".join(f"{symbol} {meaning}" for symbol, meaning in meanings.items() if symbol in symbols.values())
    return "\n".join([*lines, f"({key})"] if key else lines)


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
    """Reads a report of the confined side. Raises Garbage if it is none, since the student's code can write too."""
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
