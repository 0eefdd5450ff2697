from hypothesis import example, given, settings
from hypothesis import strategies as st

from backend.clean_games import is_clean, move_code, replies_on
from backend.field import ALL_SQUARES, SQUARES
from backend.position import COMMAND_NAMES, GUESS, OPEN
from backend.referee import RULES, Referee
from tests.games import FIELDS, nearly_clean_games


@settings(max_examples=100)
@given(FIELDS, st.randoms(use_true_random=False))
def test_each_foreseen_reply_is_the_referees_whatever_came_before(mines, random):
    moves = [(command, square) for command in COMMAND_NAMES for square in range(SQUARES)]
    referee, replies = Referee(mines, runs_on=True), memoryview(replies_on(mines)).cast("b")
    for move in random.sample(moves, 100):
        assert replies[move_code(*move)] == referee.move(*move)


@settings(max_examples=600)
@example((0, [(OPEN, 1), (GUESS, 0)]))
@example((ALL_SQUARES, [(GUESS, square) for square in range(SQUARES)]))
@example((ALL_SQUARES >> 1, [*((GUESS, square) for square in range(SQUARES - 2)), (GUESS, 63), (GUESS, 62)]))
@given(nearly_clean_games())
def test_a_game_is_confirmed_exactly_when_the_referee_passes_it_under_both_rules(game):
    mines, moves = game
    violations = []
    for rules in RULES:
        referee = Referee(mines, rules, runs_on=True)
        for move in moves:
            referee.move(*move)
        referee.finish()
        violations += referee.violations
    assert is_clean(mines, bytes(move_code(*move) for move in moves)) == (not violations)
