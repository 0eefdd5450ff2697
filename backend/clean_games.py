"""A quick way to confirm that the referee would find nothing wrong with a finished game of assembly.

It never fails a game: one that it does not confirm goes to the referee. A move here is one byte, its `move_code`.
The field is one big number with a byte for each square, so that a shift or a sum works on all squares at once.
"""

from backend.field import SIDE, SQUARES, Square, SquareSet
from backend.position import FLAG, FLAGGED, GUESS, OPEN

_CODES_A_SQUARE = 4
_CODES = range(_CODES_A_SQUARE * SQUARES)
_BYTE = 8
_ROW = SIDE * _BYTE


def move_code(command: int, square: Square) -> int:
    return _CODES_A_SQUARE * square + command - GUESS


def _by_command(values: dict[int, int]) -> bytes:
    return bytes(values.get(code % _CODES_A_SQUARE + GUESS, 0) for code in _CODES)


def _in_columns(columns: range, byte: int = 0xFF) -> int:
    return sum(byte << _BYTE * square for square in range(SQUARES) if square % SIDE in columns)


_ONES, _ON_THE_FIELD = _in_columns(range(SIDE), 1), _in_columns(range(SIDE))
_NOT_LEFT_EDGE, _NOT_RIGHT_EDGE = _in_columns(range(1, SIDE)), _in_columns(range(SIDE - 1))
_GUESSES, _OPENS = (slice(move_code(command, 0), None, _CODES_A_SQUARE) for command in (GUESS, OPEN))
_FLAG_REPLIES = _by_command({FLAG: FLAGGED})
_EACH_SQUARE = bytes(range(SQUARES))

# What a game says of a square: bit 0 that it is safe, and bit 1 that it is a mine. One left untouched must be safe.
_SAFE, _MINE, _UNTOUCHED = 0b001, 0b010, 0b101
# Tables for bytes.translate, by a move's code.
_SQUARE_OF = bytes(code // _CODES_A_SQUARE for code in _CODES)
_CLAIM_OF, _IS_GUESS = _by_command({OPEN: _SAFE, FLAG: _MINE}), _by_command({GUESS: 1})
# A table for each run of eight guesses, by the number before it. From the guesses made by the time that a square is
# touched, it gives a bit for each of the eight before which the square was hidden.
_LOW_BITS = bytes((1 << bits) - 1 for bits in range(_BYTE))
_HIDDEN_BEFORE = [(bytes(earlier) + _LOW_BITS).ljust(len(_CODES), b"\xff") for earlier in range(SQUARES)]


def _spread(mines: SquareSet) -> int:
    # The lowest bit of a digit's character is its value.
    return int.from_bytes(f"{mines:b}".encode(), "big") & _ONES


def replies_on(mines: SquareSet) -> bytearray:
    """The referee's reply to each move, by its code, as a signed byte. No reply depends on earlier moves."""
    mined = _spread(mines)
    in_row = mined + (mined << _BYTE & _NOT_LEFT_EDGE) + (mined >> _BYTE & _NOT_RIGHT_EDGE)
    counts = in_row + (in_row << _ROW & _ON_THE_FIELD) + (in_row >> _ROW)
    replies = bytearray(_FLAG_REPLIES)
    replies[_GUESSES] = replies[_OPENS] = (counts | 0xFF * mined).to_bytes(SQUARES, "little")
    return replies


def is_clean(mines: SquareSet, codes: bytes) -> bool:
    squares, mined = codes.translate(_SQUARE_OF), _spread(mines)
    claims = _by_square(squares, codes.translate(_CLAIM_OF), _UNTOUCHED)
    touched_once = claims.count(_UNTOUCHED) == SQUARES - len(codes)
    if not touched_once or int.from_bytes(claims, "little") & (_SAFE * mined | _MINE * (mined ^ _ONES)):
        return False
    # Multiplying by a 1 in each byte makes running totals.
    totals = (int.from_bytes(codes.translate(_IS_GUESS), "little") * _ONES & _ON_THE_FIELD).to_bytes(SQUARES, "little")
    guesses, mined = totals[-1], 0xFF * mined
    guesses_made = _by_square(squares, totals[: len(codes)], guesses)
    # A guess that is the first move is always needed.
    for earlier in range(totals[0], guesses, _BYTE):
        # The referee's `can_infer`, on eight boards at once. One that is past the last guess has nothing hidden.
        hidden = int.from_bytes(guesses_made.translate(_HIDDEN_BEFORE[earlier]), "little")
        buried, counts = hidden & mined, _ON_THE_FIELD ^ (hidden | mined)
        if counts & (_with_neighbours(buried) ^ _with_neighbours(hidden ^ buried)):
            return False
    return True


def _by_square(squares: bytes, values: bytes, for_others: int) -> bytes:
    return bytes.maketrans(_EACH_SQUARE + squares, bytes([for_others]) * SQUARES + values)[:SQUARES]


def _with_neighbours(squares: int) -> int:
    rows = squares | squares << _BYTE & _NOT_LEFT_EDGE | squares >> _BYTE & _NOT_RIGHT_EDGE
    return rows | rows << _ROW | rows >> _ROW
