"""Positions drawn as text, and random fields, for the tests of the ordinary game and its solvers."""

from random import Random

from hypothesis import strategies as st

from backend.field import Field, square_set
from backend.position import FLAGGED, HIDDEN, MINE, Position

_CELLS = {"H": HIDDEN, "F": FLAGGED, "M": MINE} | {str(count): count for count in range(9)}


def position_of(picture, mines):
    """Rows apart by spaces: counts, H for hidden, F for a flag and M for a revealed mine."""
    rows = picture.split()
    position = Position.untouched(len(rows[0]), len(rows), mines)
    for square, letter in enumerate("".join(rows)):
        if letter != "H":
            position.show(square, _CELLS[letter])
    return position


@st.composite
def fields(draw, longest_side=9):
    """Any shape and density, with at least one safe square."""
    width, height = draw(st.integers(1, longest_side)), draw(st.integers(1, longest_side))
    density = draw(st.sampled_from([0.2, 0.3, 0.1, 0.5, 0.8, 0]))
    mines = Random(draw(st.integers())).sample(range(width * height), int(width * height * density))
    return Field(square_set(mines), width, height)
