from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.board_file import parse_board
from backend.classic import PRESETS, FirstClick, Forfeit, Game, Setup, shuffled_field
from backend.field import Field, FieldError, squares_in
from backend.position import FLAG, FLAGGED, GUESS, HIDDEN, MINE, OPEN
from tests.pictures import fields


def game_on(picture):
    return Game.on_field(parse_board(picture.replace(" ", "\n")))


def test_the_presets_have_their_usual_sizes_and_mines():
    assert [(setup.width, setup.height, setup.mines) for setup in PRESETS.values()] == [
        (9, 9, 10),
        (16, 16, 40),
        (30, 16, 99),
    ]


@given(fields(), st.data())
def test_a_click_reveals_what_the_recursive_rule_reveals(field, data):
    def around(row, column):
        near = [(row + down, column + right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
        return [(row, column) for row, column in near if 0 <= row < field.height and 0 <= column < field.width]

    def check(row, column):
        square = row * field.width + column
        if square not in shown:
            count = sum(field.is_mine(row * field.width + column) for row, column in around(row, column))
            shown[square] = MINE if field.is_mine(square) else count
            if shown[square] == 0:
                for near in around(row, column):
                    check(*near)

    game, shown, squares = Game.on_field(field), {}, range(field.width * field.height)
    for square in data.draw(st.permutations(squares)):
        game.reveal(square)
        check(*divmod(square, field.width))
        assert game.position.cells == [shown.get(square, HIDDEN) for square in squares]
        assert sorted(game.position.history) == sorted(shown)
        assert game.lost == (MINE in shown.values())
        assert game.won == (not game.lost and len(shown) == len(squares) - field.total)
        if game.over:
            break
    assert game.over


def test_the_largest_board_floods_in_one_click():
    game = Game.on_field(Field(1, 255, 255))
    game.reveal(255 * 255 - 1)
    assert game.won
    assert game.position.cells.count(HIDDEN) == 1


def test_a_flag_is_only_a_reminder():
    game = game_on("...*.")
    game.toggle_flag(1)
    game.toggle_flag(3)
    game.toggle_flag(4)
    game.toggle_flag(4)
    game.reveal(0)
    game.toggle_flag(0)
    assert game.position.cells == [0, 0, 1, FLAGGED, HIDDEN]
    game.reveal(3)
    assert game.lost


@given(st.integers(1, 7), st.integers(1, 7), st.sampled_from(FirstClick), st.integers(), st.data())
def test_the_first_click_is_protected_even_on_a_full_board(width, height, rule, seed, data):
    kept_free = min(width, 3) * min(height, 3) if rule is FirstClick.OPENING else 1
    setup = Setup(width, height, width * height - kept_free, rule)
    first = data.draw(st.integers(0, width * height - 1))
    game = Game.shuffled(setup, Random(seed))
    game.reveal(first)
    assert game.field.total == setup.mines
    assert rule is FirstClick.ANY or not game.lost
    assert rule is not FirstClick.OPENING or game.position.cells[first] == 0
    assert game.position.starts_with_opening == (rule is FirstClick.OPENING)
    with pytest.raises(FieldError, match="too many mines"):
        Setup(width, height, setup.mines + 1, rule)


@pytest.mark.parametrize(("rule", "layouts"), [(FirstClick.ANY, 15), (FirstClick.SAFE, 10), (FirstClick.OPENING, 6)])
def test_every_allowed_field_is_equally_likely(rule, layouts):
    rng = Random(1)
    seen = Counter(shuffled_field(Setup(6, 1, 2, rule), rng, 0) for _ in range(400 * layouts))
    assert len(seen) == layouts
    assert all(320 < times < 480 for times in seen.values())


@given(st.integers(), st.integers(0, 80), st.integers(0, 80))
def test_another_first_click_moves_at_most_one_mine(seed, first, other):
    one, two = (shuffled_field(Setup(9, 9, 30, FirstClick.SAFE), Random(seed), square) for square in (first, other))
    assert len(list(squares_in(one.mines & ~two.mines))) <= 1


@pytest.mark.parametrize(("rule", "guesses"), [(FirstClick.ANY, 2), (FirstClick.SAFE, 1)])
def test_a_protected_first_click_is_no_guess(rule, guesses):
    game = Game(Setup(4, 1, 1, rule), lambda first: parse_board(".*.."))
    game.play_out([(GUESS, 0), (FLAG, 1), (GUESS, 2), (OPEN, 3), "never asked for"])
    assert (game.won, game.guesses) == (True, guesses)


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ([], "stopped before the game was over"),
        ([(7, 0)], "gave the command 7"),
        ([(OPEN, -1)], "chose square -1, but the squares are 0 to 5"),
        ([(FLAG, 6)], "chose square 6"),
        ([(GUESS, 3), (OPEN, 3)], "tried to open row 1, column 0, which is already revealed"),
        ([(FLAG, 1), (FLAG, 1)], "tried to flag row 0, column 1, which is already flagged"),
        ([(OPEN, 1)], "called row 0, column 1 safe, but it is a mine"),
    ],
)
def test_nonsense_forfeits_the_game(moves, message):
    game = game_on(".*. ...")
    with pytest.raises(Forfeit, match=message):
        game.play_out(moves)
    assert not game.won
