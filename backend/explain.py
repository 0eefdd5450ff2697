"""A broken rule, in a student's words."""

from typing import NamedTuple

from backend.field import SIDE, Square, SquareSet, squares_in
from backend.position import COMMAND_NAMES, FLAG, GUESS, OPEN
from backend.referee import Board, Violation

_DONE = {GUESS: "guessed", OPEN: "opened", FLAG: "flagged"}
_MOST_LISTED = 4


class Explanation(NamedTuple):
    statement: str
    tip: str = ""


def place(square: Square, numbered: bool) -> str:
    """Assembly knows a square by its number, C and Python by its row and column."""
    row, column = divmod(square, SIDE)
    return f"square {square} (row {row}, column {column})" if numbered else f"({row}, {column})"


def _places(squares: SquareSet, numbered: bool) -> str:
    names = [str(square) if numbered else place(square, False) for square in squares_in(squares)]
    if len(names) > _MOST_LISTED:
        names[_MOST_LISTED - 1 :] = [f"{len(names) - _MOST_LISTED + 1} more"]
    listed = f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]
    return f"square{'s' if names[1:] else ''} {listed}" if numbered else listed


def _missed_inference(board: Board, numbered: bool) -> str:
    inference = board.inference()
    assert inference is not None
    count = f"the {inference.shows} at {place(inference.witness, numbered)}"
    if inference.command == FLAG:
        reason = f"{count} needed a mine on every hidden neighbour"
    else:
        reason = f"{count} had {'all its mines marked' if inference.shows else 'no mine around it'}"
    return f"{reason}, so you could {COMMAND_NAMES[inference.command]} {_places(inference.settled, numbered)}"


def _unfinished(board: Board, numbered: bool) -> Explanation:
    buried = board.hidden & board.mines
    if not board.mines:
        return Explanation("The field has no mine, and under the original rules nothing ends such a game.")
    left = f"{buried.bit_count()} of {board.mines.bit_count()} mines"
    return Explanation(
        f"The solver returned with {left} not accounted for, at {_places(buried, numbered)}.",
        "Keep playing until flags plus guessed mines make the total.",
    )


def explain(violation: Violation, numbered: bool) -> Explanation:
    kind, board, move, command, row, column, earlier = violation
    if kind == "unfinished":
        return _unfinished(board, numbered)
    on_field = 0 <= row < SIDE and 0 <= column < SIDE
    did = f"Move {move} {_DONE[command]} {place(row * SIDE + column, numbered) if on_field else (row, column)}"
    if earlier:
        besides = f" Besides, {_missed_inference(board, numbered)}." if kind == "unnecessary-guess" else ""
        return Explanation(
            f"{did}, which move {earlier[0]} had already {_DONE[earlier[1]]}.{besides}",
            "A square takes one action: record each move, and act only on hidden squares.",
        )
    if kind == "unnecessary-guess":
        return Explanation(
            f"{did}, but {_missed_inference(board, numbered)}.",
            "Guess only when no count on the whole field settles a square.",
        )
    if kind == "out-of-bounds":
        return Explanation(
            f"{did}, which is off the field.",
            f"Rows and columns run from 0 to {SIDE - 1}: check neighbours at the edges.",
        )
    if kind == "wrong-flag":
        return Explanation(
            f"{did}, which holds no mine.",
            "Flag only when a count equals its marked plus hidden neighbours, "
            "and take care that no neighbour is missed or wraps around an edge.",
        )
    tip = (
        f"The wrong flag on {_places(board.wrong_flags, numbered)} may have misled the solver."
        if board.wrong_flags
        else "Open only next to a count whose mines are all marked; when nothing is certain, guess."
    )
    return Explanation(f"{did}, which holds a mine.", tip)
