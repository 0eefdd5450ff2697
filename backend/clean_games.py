"""A quick way to confirm that the referee would find nothing wrong with a finished game of assembly.

It never fails a game: one that it does not confirm goes to the referee. A move here is one byte, its `move_code`.
"""

from itertools import accumulate

from backend.field import ALL_SQUARES, SIDE, SQUARES, Square, SquareSet
from backend.position import FLAG, FLAGGED, GUESS, OPEN
from backend.referee import STACKED_BOARD, can_infer

_CODES_A_SQUARE = 4
_CODES = range(_CODES_A_SQUARE * SQUARES)


def move_code(command: int, square: Square) -> int:
    return _CODES_A_SQUARE * square + command - GUESS


def _codes_of(command: int) -> slice:
    return slice(move_code(command, 0), None, _CODES_A_SQUARE)


def _table(codes: slice, for_those: bytes, for_others: bytes) -> bytes:
    table = bytearray(for_others * len(_CODES))
    table[codes] = for_those * len(_CODES[codes])
    return bytes(table)


def _ones_in(columns: range) -> int:
    return sum(1 << 8 * square for square in range(SQUARES) if square % SIDE in columns)


_GUESSES, _OPENS, _FLAGS = map(_codes_of, (GUESS, OPEN, FLAG))
_FLAG_REPLIES = _table(_FLAGS, bytes([FLAGGED]), b"\0")
# The counts are worked out in one big number with a byte for each square, so a shift or a sum works on all at once.
_ONES, _NOT_LEFT_EDGE, _NOT_RIGHT_EDGE = map(_ones_in, (range(SIDE), range(1, SIDE), range(SIDE - 1)))
_ON_THE_FIELD = 0xFF * _ONES

# A game is checked with bytes.translate, since a loop over its moves would take a tenth of the trial.
_SQUARE_OF = bytes(code // _CODES_A_SQUARE for code in _CODES)
_IS_GUESS, _IS_FLAG = _table(_GUESSES, b"1", b"0"), _table(_FLAGS, b"1", b"0")
_NO_GUESSES = bytes([*_CODES[_OPENS], *_CODES[_FLAGS]])
_NO_MOVE, _NEVER = bytes([move_code(FLAG, 0) + 1]), bytes([SQUARES])
_NUMBERS, _UNTOUCHED = bytes(range(SQUARES)), _NEVER * SQUARES
_HIDDEN_BEFORE = [(b"0" * turn).ljust(len(_CODES), b"1") for turn in range(SQUARES)]
_EMPTY_ROW = b"0" * SIDE
# By the number of boards in a stack, the first square of each.
_CORNERS = [0, *accumulate(1 << STACKED_BOARD * board for board in range(SQUARES))]


def replies_on(mines: SquareSet) -> bytearray:
    """The referee's reply to each move, by its code, as a signed byte. No reply depends on earlier moves."""
    # The lowest bit of a digit's character is its value.
    mined = int.from_bytes(f"{mines:b}".encode(), "big") & _ONES
    in_row = mined + (mined << 8 & _NOT_LEFT_EDGE) + (mined >> 8 & _NOT_RIGHT_EDGE)
    counts = in_row + (in_row << 8 * SIDE & _ON_THE_FIELD) + (in_row >> 8 * SIDE)
    replies = bytearray(_FLAG_REPLIES)
    replies[_GUESSES] = replies[_OPENS] = (counts | 0xFF * mined).to_bytes(SQUARES, "little")
    return replies


def is_clean(mines: SquareSet, codes: bytes) -> bool:
    if len(codes) > SQUARES:
        return False
    # By square, the last first: the turn on which it was touched. Translated to digits, it is a set of squares.
    table = bytes.maketrans(_NUMBERS + codes.translate(_SQUARE_OF), _UNTOUCHED + _NUMBERS[: len(codes)])
    turns = table[SQUARES - 1 :: -1]
    if turns.count(_NEVER) != SQUARES - len(codes):
        return False
    commands = turns.translate(codes.ljust(len(_CODES), _NO_MOVE))
    flagged, guessed = int(commands.translate(_IS_FLAG), 2), int(commands.translate(_IS_GUESS), 2)
    if flagged | (guessed & mines) != mines:
        return False
    boards = [turns.translate(_HIDDEN_BEFORE[codes.index(guess)]) for guess in codes.translate(None, _NO_GUESSES)]
    hidden, corners = int(_EMPTY_ROW.join(boards) or b"0", 2), _CORNERS[len(boards)]
    return not can_infer(mines * corners, hidden, ALL_SQUARES * corners)
