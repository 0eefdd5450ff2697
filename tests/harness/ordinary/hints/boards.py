"""Small boards, and every layout that fits them."""

from itertools import combinations
from random import Random

from backend.field import Field, neighbour_table, square_set
from harness.ordinary.hints.board import COUNTS, Board


def board_of(rows, mines):
    return Board(len(rows.split()[0]), mines, "".join(rows.split()))


def random_board(seed, width, height, mines, revealed, flagged=0.0):
    """A possible position. Its flags are put anywhere."""
    random, squares = Random(seed), range(width * height)
    field = Field(square_set(random.sample(squares, mines)), width, height)
    symbols = [
        str(count) if not field.is_mine(square) and random.random() < revealed else "HF"[random.random() < flagged]
        for square, count in enumerate(field.counts())
    ]
    return Board(width, mines, "".join(symbols))


def counts_of(board):
    return [square for square, symbol in enumerate(board.symbols) if symbol in COUNTS]


def layouts(board, counts, total):
    """Sets of mines that meet `counts`. With no total, they cover only the squares that those counts touch."""
    around = neighbour_table(board.width, board.height)
    squares = {near for count in counts for near in around[count]} if total is None else range(len(board.symbols))
    hidden = [square for square in squares if board.symbols[square] not in COUNTS]
    return [
        mines
        for size in (range(len(hidden) + 1) if total is None else [total])
        for mines in map(set, combinations(hidden, size))
        if all(len(mines.intersection(around[count])) == int(board.symbols[count]) for count in counts)
    ]
