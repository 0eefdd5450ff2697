"""What minefield.o prints and how it exits. Its wording and spelling are its interface."""

from collections.abc import Iterator
from itertools import islice

from backend.field import SIDE, Field, squares_in
from backend.position import FLAG, GUESS, OPEN
from backend.referee import HANDOUT, Board, Referee, Violation

USAGE_STATUS = 255
_SOLVED_ORIGINALLY = 234
_MINE, _OUT_OF_BOUNDS, _UNNECESSARY, _USED, _FLAG_ON_FLAG, _FLAG_ON_COUNT, _RETURNED = range(100, 107)
DIED_STATUS = 107


def _grid(title: str, cells: str) -> str:
    rows = (f"{row:3d}:  {' '.join(cells[row * SIDE : (row + 1) * SIDE])}\n" for row in range(SIDE))
    return f"\n------- {title}\n{''.join(rows)}"


def work_in_progress(board: Board) -> str:
    return _grid("Work in Progress ------------", board.text())


def _solution(board: Board) -> str:
    return _grid("Solution ----------------", Board(board.mines, 0, 0).text().replace("x", "."))


def _opened(row: int, column: int) -> str:
    return f"({row:3d}, {column:3d}) -                    openned.\n"


def _stepped_on(row: int, column: int, board: Board) -> str:
    return f"Oops, stepped on a mine at ({row}, {column})\n{_solution(board)}{work_in_progress(board)}-1\n"


def _guessed(row: int, column: int, board: Board) -> str:
    found = "bomb" if Field(board.mines).is_mine(row * SIDE + column) else "empty"
    return f"({row:3d}, {column:3d}) -------              guessed, {found}.\n"


def move_texts(referee: Referee) -> list[str]:
    """The verbose text of each move. A move that broke a rule is left to `ending`."""
    stop = referee.stopped_by
    return list(islice(each_move_text(referee), stop.move - 1 if stop and stop.move else None))


def each_move_text(referee: Referee) -> Iterator[str]:
    """It can be read while the game goes on, as long as each text is asked for after its move."""
    field, marks = Field(referee.mines), 0
    for command, square, _ in referee.moves:
        row, column = divmod(square, SIDE)
        text = _guessed(row, column, referee.board) if command == GUESS else ""
        if command == FLAG or field.is_mine(square):
            marks += 1
            yield f"{text}({row:3d}, {column:3d}) x flagged, {marks:3d}/{field.total:3d}.\n"
        else:
            yield text + _opened(row, column)


def ending(referee: Referee, verbose: bool) -> tuple[str, int]:
    """The last text and the exit status, once the referee says that the game is over."""
    strict = referee.rules == HANDOUT
    text, status = _stop(referee.stopped_by, strict) if referee.stopped_by else _open_the_rest(referee.board, strict)
    if verbose or not text:
        return text, status
    return "-1\n" if referee.violations else "0\n", status


def _open_the_rest(board: Board, strict: bool) -> tuple[str, int]:
    text = ""
    for square in squares_in(board.hidden):
        row, column = divmod(square, SIDE)
        if Field(board.mines).is_mine(square):
            return text + _stepped_on(row, column, board), _MINE
        text += _opened(row, column)
        board = board._replace(hidden=board.hidden ^ 1 << square)
    return f"{text}\nCongratulations - problem solved!\n{_solution(board)}", 0 if strict else _SOLVED_ORIGINALLY


def _stop(stop: Violation, strict: bool) -> tuple[str, int]:
    board, row, column = stop.board, stop.row, stop.column
    place = f"({row}, {column})"
    if stop.kind == "unfinished":
        return ("Oops, the solver returned before the game was over\n-1\n", _RETURNED) if strict else ("", 0)
    if stop.kind == "opened-mine":
        return _stepped_on(row, column, board), _MINE
    if stop.kind == "unnecessary-guess":
        return f"Guess of {place} is unnecessary.\n{_solution(board)}{work_in_progress(board)}", _UNNECESSARY
    if stop.kind == "out-of-bounds":
        return f"Oops, {place.replace(',', '') if stop.command == OPEN else place} out of bound\n-1\n", _OUT_OF_BOUNDS
    if strict and stop.command != FLAG:
        return f"Oops, {place} was already opened, flagged or guessed\n-1\n", _USED
    if not board.marked >> row * SIDE + column & 1:
        return f"Oops, {place} was revealed, is now being reflagged\n-1\n", _FLAG_ON_COUNT
    guessed = _guessed(row, column, board) if stop.command == GUESS else ""
    return f"{guessed}Oops, {place} is being reflagged\n-1\n", _FLAG_ON_FLAG
