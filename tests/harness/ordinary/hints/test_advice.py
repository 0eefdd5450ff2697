import re
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.position import FLAGGED, HIDDEN, Position
from harness.ordinary.hints import reasons
from harness.ordinary.hints.advice import State, advise, hint_in_words
from harness.ordinary.hints.phrases import percent, whole_percent
from harness.ordinary.hints.reasons import Reason
from harness.support.errors import InputError
from tests.harness.ordinary.hints.boards import board_of, counts_of, layouts, random_board

seeds = st.integers(0, 10**6)


def sentences(rows, mines):
    advice = advise(board_of(rows, mines))
    return [advice.describe(move) for move in advice.moves]


@settings(max_examples=150)
@given(seeds, st.integers(1, 5))
def test_chances_and_wrong_flags_match_brute_force(seed, mines):
    board = random_board(seed, 4, 4, mines, revealed=0.45, flagged=0.3)
    advice, fitting = advise(board), layouts(board, counts_of(board), mines)
    hidden = set(range(16)) - set(counts_of(board))
    chances = {square: sum(square in layout for layout in fitting) / len(fitting) for square in hidden}
    assert advice.chances == pytest.approx([chances.get(square) for square in range(16)])
    assert set(advice.wrong_flags) == {s for s in hidden if chances[s] == 0 and board.symbols[s] == "F"}
    assert (advice.state is State.WON) == (len(hidden) == mines)
    if advice.state is State.PLAYING:
        assert chances[advice.best] == 0 if 0 in chances.values() else chances[advice.best] < 1


def test_every_sure_square_gets_a_true_reason_and_the_simplest():
    used = set()
    for seed in range(120):
        board = random_board(seed, 4, 4, 4, revealed=0.45)
        advice, counts, known = advise(board), counts_of(board), {}
        for move in advice.moves:

            def proves(some, square, move=move, board=board, known=known):
                around = {near for count in some for near in board.facts().neighbours[count]}
                mines, safe = ({s for s in around if known.get(s) is mined} for mined in (True, False))
                fitting = [layout for layout in layouts(board, some, None) if mines <= layout and not safe & layout]
                return square in around and {square in layout for layout in fitting} == {move.mined}

            used.add(move.reason)
            first = move.squares[0]
            if move.reason is Reason.TOTAL:
                assert not proves(counts, first)
            else:
                assert all(proves(move.counts, square) for square in move.squares)
                assert min(len(move.counts), 3) == list(Reason).index(move.reason) + 1
                assert not any(proves(few, first) for few in combinations(counts, min(len(move.counts), 3) - 1))
            known |= dict.fromkeys(move.squares, move.mined)
        if advice.state is State.PLAYING:
            assert known == {square: chance == 1 for square, chance in enumerate(advice.chances) if chance in (0, 1)}
    assert used == set(Reason)


def test_a_reason_from_one_count_is_put_in_words():
    assert sentences("1H1H0H", 1)[:2] == [
        "Flag (0, 1) [one count]: the 1 at (0, 0) has no other place for its mine.",
        "Open (0, 3) [one count]: the 1 at (0, 2) already has its mine, at (0, 1).",
    ]
    assert sentences("0HH", 1)[0] == "Open (0, 1) [one count]: the 0 at (0, 0) touches no mine."


def test_a_reason_from_two_counts_is_put_in_words():
    assert sentences("HHH 121", 2)[0] == (
        "Flag (0, 2) [two counts]: the 2 at (1, 1) still needs 2, and the squares it shares with the 1 at (1, 0) "
        "hold 1 at most."
    )
    assert sentences("HHH 11H", 1) == [
        "Open (0, 2) and (1, 2) [two counts]: the 1 at (1, 1) still needs 1, and the 1 at (1, 0) must put that many "
        "on the squares they share."
    ]


def test_a_reason_from_the_total_of_mines_is_put_in_words():
    assert sentences("H1HHH", 1) == [
        "Open (0, 3) and (0, 4) [the total]: with 1 mine left, any other way to meet the counts takes too many "
        "or too few."
    ]
    assert sentences("1HHH", 1)[-1] == "Open (0, 2) and (0, 3) [the total]: every mine is accounted for."


def test_sure_moves_outlast_the_search_for_their_reasons(monkeypatch):
    board = next(
        board
        for board in (random_board(seed, 6, 6, 9, 0.4) for seed in range(200))
        if any(move.reason is Reason.CONTRADICTION for move in advise(board).moves)
    )
    full = advise(board)
    monkeypatch.setattr(reasons, "_WORK_LIMIT", 0)
    hurried = advise(board)
    assert hurried.moves[-1].why == "no other layout fits all the counts and the total"
    assert sorted(s for move in hurried.moves for s in move.squares) == sorted(s for m in full.moves for s in m.squares)


def test_a_hint_checks_the_players_flags():
    advice = advise(board_of("1F1FH", 2))
    assert advice.flag_warnings() == ["The flag at (0, 3) is wrong: the 1 at (0, 2) already has its mine, at (0, 1)."]
    assert [move.squares for move in advice.moves] == [[3], [4]]
    assert advice.verdict() == "Best move: open (0, 3), under its flag. It is safe."
    assert advise(board_of("F1F", 1)).flag_warnings() == [
        "The 1 at (0, 1) touches 2 flags, so (0, 0) and (0, 2) cannot both be mines.",
        "There are more flags than the 1 mine of the game.",
    ]


def test_a_known_mine_is_trusted():
    board = board_of("F1H", 1)
    assert advise(board).chances == [0.5, None, 0.5]
    assert advise(replace(board, known_mines=frozenset([0]))).chances == [1, None, 0]


@pytest.mark.parametrize(
    ("rows", "mines", "cause"),
    [
        ("3H HH", 2, "the 3 at (0, 0) cannot be right with a total of 2 mines"),
        ("4H HH", 3, "the 4 at (0, 0) cannot be right: around it, only 3 squares are hidden"),
        ("*1*", 2, "the 1 at (0, 1) cannot be right: around it, 0 squares are hidden and 2 mines known"),
        ("0H1 HHH HHH", 9, "it has a total of 9 mines, but only 7 squares are hidden"),
        ("1H0HH1H", 2, "the 1 at (0, 0) and the 0 at (0, 2) cannot both be right"),
    ],
)
def test_an_impossible_position_has_its_conflict_put_in_words(rows, mines, cause):
    with pytest.raises(InputError, match=f"^the position is impossible: {re.escape(cause)}$"):
        advise(board_of(rows, mines))


@given(seeds, st.integers(0, 15), st.sampled_from("012345"))
def test_the_counts_named_do_conflict(seed, square, count):
    board = random_board(seed, 4, 4, 4, revealed=0.55)
    board = replace(board, symbols=board.symbols[:square] + count + board.symbols[square + 1 :])
    if layouts(board, counts_of(board), 4):
        assert advise(board).exact
        return
    with pytest.raises(InputError) as refusal:
        advise(board)
    message = str(refusal.value)
    named = [4 * int(row) + int(column) for row, column in re.findall(r"\((\d), (\d)\)", message)]
    assert not layouts(board, named, 4 if "total" in message else None)


def test_a_position_past_the_limit_says_that_it_is_estimated():
    advice = advise(random_board(1, 40, 40, 400, revealed=0.3))
    assert not advice.exact
    assert re.match(r"The chances are estimates: .* the limit of [\d,]+ steps", advice.notes()[0])


def test_only_what_is_sure_is_shown_as_sure():
    assert [whole_percent(chance) for chance in (0, 1e-9, 0.254, 1 - 1e-9, 1)] == [0, 1, 25, 99, 100]
    assert [percent(chance) for chance in (1e-9, 0.254, 1 - 1e-9)] == ["under 0.1%", "25.4%", "over 99.9%"]


def test_the_console_games_hint_is_put_in_words():
    assert hint_in_words(Position(3, 1, 1, [FLAGGED, 1, HIDDEN])).endswith("Its chance of a mine is 50.0%.")
    lines = hint_in_words(random_board(3, 16, 16, 40, revealed=0.6).facts()).split("\n")
    assert len(lines) <= 5
    assert any(line.startswith("Open") for line in lines)
