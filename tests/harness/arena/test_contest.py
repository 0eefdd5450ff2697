import shutil
import sys
from dataclasses import dataclass, replace

import pytest

from backend.classic import FirstClick, Setup
from backend.position import FLAG, GUESS, OPEN, Move, Player
from harness.ordinary.arena import report
from harness.ordinary.arena.contest import Contest, hold_contest
from harness.ordinary.arena.entrants import BundledEntrant, play_in_process
from solvers import one_square

CONTEST = Contest(Setup(6, 6, 5, FirstClick.SAFE), games=60, seed=5, cpu_limit=10)


@dataclass
class Visitor:
    name: str
    player: Player
    confinement = None

    def prepare(self):
        pass

    def play(self, contest, numbers):
        return play_in_process(self.player, contest, numbers)


def hangs(position, rng):
    while True:
        pass


def leaves_the_board(position, rng):
    yield Move(OPEN, 99)


def raises(position, rng):
    raise KeyError("<script>\x1b[2J")


def sometimes_stops(position, rng):
    return one_square.play(position, rng) if rng.random() < 0.5 else iter(())


def untimed(standings):
    return [replace(standing, cpu_seconds=0) for standing in standings]


def test_results_depend_on_the_seed_and_not_on_jobs_or_company():
    entrants = [BundledEntrant("knowledge"), Visitor("fickle", sometimes_stops)]
    finished = []
    together = untimed(hold_contest(CONTEST, entrants, jobs=2, advance=finished.append))
    assert sum(finished) == 120
    assert together == [untimed(hold_contest(CONTEST, [entrant]))[0] for entrant in entrants]
    assert together != untimed(hold_contest(replace(CONTEST, seed=-5), entrants))
    assert together[1].forfeits > 0 < together[1].wins


def test_entrants_meet_the_same_boards_and_each_game_is_new():
    games = []

    class Watched(Contest):
        def game(self, number):
            games.append(super().game(number))
            return games[-1]

    entrants = [Visitor("a", one_square.play), Visitor("b", lambda position, rng: iter([Move(GUESS, 0)]))]
    hold_contest(Watched(**vars(CONTEST)), entrants)
    met = [game.field for game in games]
    assert met[:60] == met[60:]
    assert len(set(met)) == 60


def test_a_coin_toss_is_won_half_of_the_time():
    (standing,) = hold_contest(Contest(Setup(2, 1, 1), 2000, 1, 10), [BundledEntrant("knowledge")])
    low, high = standing.interval
    assert low < 0.5 < high < low + 0.045
    assert standing.guesses_per_game == 1


@pytest.mark.parametrize(
    ("player", "message"),
    [
        (leaves_the_board, "it chose square 99"),
        (raises, "it raised KeyError"),
    ],
)
def test_a_broken_player_loses_and_the_rest_go_on(player, message):
    contest = replace(CONTEST, games=7, cpu_limit=0.02)
    broken, sound = hold_contest(contest, [Visitor("broken", player), BundledEntrant("one-square")])
    assert (broken.games, broken.wins, broken.forfeits) == (7, 0, 7)
    assert sound.wins > 0
    text = report.as_text(contest, [broken, sound])
    assert f"broken forfeited 7 games:\n  game 0: {message}" in text
    assert text.endswith("and 2 more")


def talks_and_stops(position, rng):
    yield Move(FLAG, 7)
    print("\n".join(map(str, range(5000))))
    print("<b>\x1b[2J", file=sys.stderr)


def test_a_bundled_players_forfeit_shows_the_board_and_the_end_of_what_it_printed(capsys):
    contest = replace(CONTEST, games=1)
    standings = hold_contest(contest, [Visitor("talker", talks_and_stops)])
    assert capsys.readouterr() == ("", "")
    text = report.as_text(contest, standings)
    assert "    The board:\n      * * * * * *\n      * F * * * *\n" in text
    assert text.endswith("      | 4999\n      | <b>\\x1b[2J")
    assert text.count("      | ") == 10
    assert "| &lt;b&gt;" in report.as_html(contest, standings)


def test_a_large_forfeited_board_is_cut_to_the_part_around_the_last_move():
    contest = Contest(Setup(255, 255, 9000), 1, 1)
    standings = hold_contest(contest, [Visitor("far", lambda position, rng: iter([Move(FLAG, 255 * 255 - 1)]))])
    text = report.as_text(contest, standings)
    assert "The board, rows 231 to 254 and columns 219 to 254:" in text
    assert text.endswith("* * F")
    assert len(text) < 3000


def hangs_in_most_games(position, rng):
    return hangs(position, rng) if rng.random() < 0.7 else one_square.play(position, rng)


def test_five_hangs_in_a_row_lose_the_rest_however_many_jobs_there_are():
    contest = replace(CONTEST, games=1000, seed=6, cpu_limit=0.02)
    entrants = [Visitor("slow", hangs_in_most_games)]
    finished = []
    (alone,), (shared,) = (untimed(hold_contest(contest, entrants, jobs, finished.append)) for jobs in (1, 3))
    assert alone == shared
    assert sum(finished) == 2000
    assert 5 < alone.played < 100
    text = report.as_text(contest, [alone])
    assert "it used up the limit of 0.02 s of CPU time (--timeout)" in text
    assert text.endswith(f"it lost the last {1000 - alone.played} games unplayed.")


def test_the_chart_in_a_browser():
    from playwright.sync_api import sync_playwright

    name = "<img src=x>" + "long" * 30
    standings = hold_contest(CONTEST, [BundledEntrant("one-square"), Visitor(name, raises)])
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 400, "height": 700})
        page.set_content(report.as_html(CONTEST, standings))
        bar, track = (page.locator(part).first.bounding_box()["width"] for part in (".bar", ".track"))
        assert bar / track == pytest.approx(standings[0].win_rate, abs=0.01)
        assert page.locator(".name").all_inner_texts() == ["one-square", name]
        assert "<script>" in page.inner_text("pre")
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
