"""A quick way to confirm that the referee would find nothing wrong with a finished game of assembly.

It never fails a game: one that it does not confirm goes to the referee. A move here is one byte, its `move_code`.
"""

from backend.field import ALL_SQUARES, SIDE, SQUARES, Square, SquareSet
from backend.position import FLAG, FLAGGED, GUESS, OPEN
from backend.referee import can_infer

# The replies are worked out in one big number with a lane of four bytes for each square, a byte for each command.
# A shift or a sum then works on all squares at once.
_LANE_BYTES = 4
_LANE = 8 * _LANE_BYTES
_CODES = range(_LANE_BYTES * SQUARES)


def move_code(command: int, square: Square) -> int:
    return _LANE_BYTES * square + command - GUESS


def _in_columns(columns: range, lane: int = (1 << _LANE) - 1) -> int:
    return sum(lane << _LANE * square for square in range(SQUARES) if square % SIDE in columns)


def _lanes_of_rows() -> list[bytes]:
    """By a row's mines. Each is a 1 in the bytes for a guess and an open, which get the same reply."""
    rows = [b""]
    for _ in range(SIDE):
        rows = [row + lane for lane in (b"\0\0\0\0", b"\1\1\0\0") for row in rows]
    return rows


_ROWS = _lanes_of_rows()
_ON_THE_FIELD = _in_columns(range(SIDE))
_NOT_LEFT_EDGE, _NOT_RIGHT_EDGE = _in_columns(range(1, SIDE)), _in_columns(range(SIDE - 1))
_FLAG_REPLIES = _in_columns(range(SIDE), FLAGGED << 8 * move_code(FLAG, 0))
_MOVES = [(code % _LANE_BYTES + GUESS, 1 << code // _LANE_BYTES) for code in _CODES]


def replies_on(mines: SquareSet) -> bytes:
    """The referee's reply to each move, by its code, as a signed byte. No reply depends on earlier moves."""
    mined = int.from_bytes(b"".join(map(_ROWS.__getitem__, mines.to_bytes(SIDE, "little"))), "little")
    in_row = mined + (mined << _LANE & _NOT_LEFT_EDGE) + (mined >> _LANE & _NOT_RIGHT_EDGE)
    counts = in_row + (in_row << SIDE * _LANE & _ON_THE_FIELD) + (in_row >> SIDE * _LANE)
    return (counts | 0xFF * mined | _FLAG_REPLIES).to_bytes(len(_CODES), "little")


def is_clean(mines: SquareSet, codes: bytes) -> bool:
    opened = flagged = guessed = 0
    for code in codes:
        command, bit = _MOVES[code]
        if command == OPEN:
            opened |= bit
        elif command == FLAG:
            flagged |= bit
        elif can_infer(mines, ALL_SQUARES ^ (opened | flagged | guessed)):
            return False
        else:
            guessed |= bit
    touched = opened | flagged | guessed
    return touched.bit_count() == len(codes) and not (opened & mines or flagged & ~mines or mines & ~touched)
