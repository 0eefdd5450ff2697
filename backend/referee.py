"""The course's game: open, flag and guess on 8x8, where a guess is only allowed when no single count helps."""

from typing import NamedTuple

from backend.field import ALL_SQUARES, AROUND, SIDE, SQUARES, Square, SquareSet, squares_in
from backend.position import FLAG, FLAGGED, GUESS, MINE, OPEN

HANDOUT, ORIGINAL = "handout", "original"
RULES = (HANDOUT, ORIGINAL)

_BIT = tuple(1 << square for square in range(SQUARES))
_NOT_LEFT_EDGE = 0xFEFEFEFEFEFEFEFE
_NOT_RIGHT_EDGE = 0x7F7F7F7F7F7F7F7F


def _with_neighbours(squares: SquareSet) -> SquareSet:
    rows = squares | squares << 1 & _NOT_LEFT_EDGE | squares >> 1 & _NOT_RIGHT_EDGE
    return rows | rows << SIDE | rows >> SIDE


def can_infer(mines: SquareSet, hidden: SquareSet) -> bool:
    """While every mark is true, a count helps exactly when its hidden neighbours are all mines or all safe."""
    buried = hidden & mines
    counts = ALL_SQUARES ^ (hidden | mines)
    return bool(counts & (_with_neighbours(buried) ^ _with_neighbours(hidden ^ buried)))


class Inference(NamedTuple):
    """The count on `witness` settles the hidden squares around it: `command` is right for all of them."""

    witness: Square
    shows: int
    command: int
    settled: SquareSet


class Board(NamedTuple):
    """The game at one moment."""

    mines: SquareSet
    hidden: SquareSet
    wrong_flags: SquareSet

    @property
    def marked(self) -> SquareSet:
        return self.mines & ~self.hidden | self.wrong_flags

    def inference(self) -> Inference | None:
        marked = self.marked
        for witness in squares_in(_with_neighbours(self.hidden) & ALL_SQUARES & ~self.hidden & ~marked):
            around = AROUND[witness]
            count, settled = (around & self.mines).bit_count(), around & self.hidden
            missing = count - (around & marked).bit_count()
            if missing in (0, settled.bit_count()):
                return Inference(witness, count, FLAG if missing else OPEN, settled)
        return None

    def text(self) -> str:
        """A character a square: its count, `-` if hidden, `x` if flagged or a revealed mine."""
        marked = self.marked
        return "".join(
            "-" if self.hidden & bit else "x" if marked & bit else str((around & self.mines).bit_count())
            for bit, around in zip(_BIT, AROUND, strict=True)
        )


class Violation(NamedTuple):
    """A broken rule, with the board as it was just before. Moves count from 1; `unfinished` has no move."""

    kind: str
    board: Board
    move: int | None = None
    command: int = OPEN
    row: int = 0
    column: int = 0
    # For a second action on a square: the move that last acted on the square, and its command.
    earlier: tuple[int, int] | None = None


class Referee:
    """Judges one game. As minefield.o, it ends at the last mark or a broken rule; with `runs_on`, as MiSaSiM, never."""

    __slots__ = (
        "_last_action",
        "_listed",
        "_marks_left",
        "_moves_seen",
        "hidden",
        "mines",
        "moves",
        "over",
        "rules",
        "runs_on",
        "stopped_by",
        "violations",
        "wrong_flags",
    )

    def __init__(self, mines: SquareSet, rules: str = HANDOUT, runs_on: bool = False) -> None:
        self.mines = mines
        self.rules = rules
        self.runs_on = runs_on
        self.hidden = ALL_SQUARES
        self.wrong_flags = 0
        self.moves: list[tuple[int, Square, int]] = []
        self.violations: list[Violation] = []
        self.stopped_by: Violation | None = None
        self.over = not mines and rules == HANDOUT and not runs_on
        self._marks_left = mines.bit_count()
        self._listed: set[tuple[str, Square]] = set()
        self._last_action: dict[Square, tuple[int, int]] = {}
        self._moves_seen = 0

    @property
    def board(self) -> Board:
        return Board(self.mines, self.hidden, self.wrong_flags)

    def move(self, command: int, square: Square) -> int:
        """Makes a move on the field and returns SWI 568's reply."""
        bit, hidden, mines = _BIT[square], self.hidden, self.mines
        if not hidden & bit:
            return self._second_action(command, square)
        if command == GUESS and self._can_infer():
            self._break("unnecessary-guess", command, square)
        if mines & bit:
            reply = FLAGGED if command == FLAG else MINE
            if command == OPEN:
                self._break("opened-mine", command, square)
            self._count_mark()
        elif command == FLAG:
            reply = FLAGGED
            # minefield.o lets a wrong flag stand until the game ends, and tells it then.
            if self.runs_on or not self.violations:
                self._break("wrong-flag", command, square, stops=False)
            self.wrong_flags |= bit
            self._count_mark()
        else:
            reply = (AROUND[square] & mines).bit_count()
        self.hidden = hidden ^ bit
        self.moves.append((command, square, reply))
        return reply

    def move_at(self, command: int, row: int, column: int) -> int:
        """A move as minefield.o takes it, which may be off the field."""
        if 0 <= row < SIDE and 0 <= column < SIDE:
            return self.move(command, row * SIDE + column)
        kind = "unnecessary-guess" if command == GUESS and self._can_infer() else "out-of-bounds"
        self._list(Violation(kind, self.board, len(self.moves) + 1, command, row, column), stops=True)
        return MINE

    def finish(self) -> None:
        """The solver has returned."""
        unfinished = self.hidden & self.mines if self.runs_on else not self.over
        if unfinished:
            self._list(Violation("unfinished", self.board), stops=True)

    def _can_infer(self) -> bool:
        if self.wrong_flags:
            return self.board.inference() is not None
        return can_infer(self.mines, self.hidden)

    def _count_mark(self) -> None:
        self._marks_left -= 1
        if not self._marks_left and not self.runs_on:
            self.over = True

    def _second_action(self, command: int, square: Square) -> int:
        bit = _BIT[square]
        is_mine = bool(self.mines & bit)
        for earlier_command, acted_on, _ in self.moves[self._moves_seen :]:
            self._moves_seen += 1
            self._last_action[acted_on] = self._moves_seen, earlier_command
        earlier = self._last_action[square]

        if command == GUESS and self._can_infer():
            self._break("unnecessary-guess", command, square, earlier=earlier)
        if not self._tolerates(command, earlier[1], is_mine):
            self._break("overwrite", command, square, earlier=earlier)
        if command == OPEN and is_mine:
            self._break("opened-mine", command, square)
        if command == FLAG and not is_mine:
            self._break("wrong-flag", command, square)
            self.wrong_flags |= bit
        else:
            self.wrong_flags &= ~bit
        reply = FLAGGED if command == FLAG else MINE if is_mine else (AROUND[square] & self.mines).bit_count()
        self.moves.append((command, square, reply))
        return reply

    def _tolerates(self, command: int, earlier_command: int, is_mine: bool) -> bool:
        if self.rules == HANDOUT:
            return False
        if self.runs_on:
            return command == earlier_command != GUESS
        return command == OPEN or (command == GUESS and not is_mine)

    def _break(
        self, kind: str, command: int, square: Square, stops: bool = True, earlier: tuple[int, int] | None = None
    ) -> None:
        if (kind, square) not in self._listed and not self.over:
            self._listed.add((kind, square))
            row, column = divmod(square, SIDE)
            self._list(Violation(kind, self.board, len(self.moves) + 1, command, row, column, earlier), stops)

    def _list(self, violation: Violation, stops: bool) -> None:
        self.violations.append(violation)
        if stops and not self.runs_on:
            self.over = True
            self.stopped_by = violation
