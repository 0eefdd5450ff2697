"""Strategies for games of the course's Minesweeper."""

from random import Random

from hypothesis import strategies as st

from backend.field import ALL_SQUARES, SQUARES, square_set, squares_in
from backend.position import COMMAND_NAMES, GUESS
from backend.referee import Referee

FIELDS = st.integers(0, ALL_SQUARES) | st.sets(st.integers(0, SQUARES - 1), max_size=20).map(square_set)
_MOVES = st.tuples(st.sampled_from(list(COMMAND_NAMES)), st.integers(0, SQUARES - 1))


@st.composite
def nearly_clean_games(draw):
    """The mines and the moves of a clean game, with up to two slips."""
    mines, random = draw(FIELDS), Random(draw(st.integers()))
    referee = Referee(mines, runs_on=True)
    while referee.hidden & mines:
        inference = referee.board.inference()
        command, squares = (inference.command, inference.settled) if inference else (GUESS, referee.hidden)
        referee.move(command, random.choice([*squares_in(squares)]))
    moves = [move[:2] for move in referee.moves]
    for slip in draw(st.lists(st.sampled_from(["drop", "add", "repeat", "swap", "command"]), max_size=2)):
        place = random.randrange(len(moves) + 1)
        if slip == "add" or place == len(moves):
            moves.insert(place, draw(_MOVES))
        elif slip == "drop":
            del moves[place]
        elif slip == "repeat":
            moves.append(moves[place])
        elif slip == "swap":
            moves.insert(random.randrange(len(moves)), moves.pop(place))
        else:
            moves[place] = random.choice(list(COMMAND_NAMES)), moves[place][1]
    return mines, moves
