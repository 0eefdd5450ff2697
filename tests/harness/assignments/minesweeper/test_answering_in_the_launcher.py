"""Games that the launcher answers from a script, beside games in which the referee answers every move."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.field import SIDE
from backend.referee import RULES, Referee
from harness.assignments.minesweeper import confined
from harness.assignments.minesweeper.c import build
from harness.assignments.minesweeper.game import USUAL_RAND, Game
from harness.assignments.registry import read_rubric
from harness.languages.c.prebuilt import built_spawner
from harness.languages.deaths import game_task
from harness.model.settings import Keep, Settings
from harness.sandbox.box import PROGRAM, Sandbox
from harness.trials.played import Trial
from tests.classes import ONE_SQUARE
from tests.games import nearly_clean_games

LIMITS = read_rubric().limits._replace(cpu_seconds=20, clock_seconds=60)
TASK = game_task(LIMITS)._replace(command=(PROGRAM,))
# It does what ORDERS says, and exits with 99 at a reply that it was not told to expect.
OBEDIENT = r"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include "minefield.h"
void solver(int total) {
    const char *orders = getenv("ORDERS");
    int order, r, c, reply, used;
    for (; sscanf(orders, "%d %d %d %d%n", &order, &r, &c, &reply, &used) == 4; orders += used) {
        if ((order == -1 && guess(r, c) != reply) || (order == 0 && open(r, c) != reply)) exit(99);
        if (order == 1) flag(r, c);
        if (order == 2) display_field_discovered_so_far();
        if (order == 3) printf("%d mines", total);
        if (order == 4) fputs("hm", stderr);
        if (order == 5) fclose(fopen("note", "w"));
        if (order == 6) usleep(30000);
        if (order == 7) write(3, "\xf5swp and twenty more bytes", 24);
        if (order == 8) write(3, "\xf5swp", 4);
        if (order == 9) exit(3);
        if (order == 10) return;
    }
}
"""
OFF_THE_FIELD = st.tuples(st.integers(-1, 1), st.sampled_from([-1, 0, 8]), st.sampled_from([-1, 8]), st.just(0))
ODDITIES = st.integers(2, 10).map(lambda order: (order, 0, 0, 0)) | OFF_THE_FIELD


def sandboxes(source):
    program = build(source, Settings("handout", LIMITS), optimised=True).runner.program
    return Sandbox(False, program, spawner=built_spawner(confined.ANSWERS)), Sandbox(False, program)


@pytest.fixture(scope="module")
def obedient():
    quick, general = sandboxes(OBEDIENT)
    with quick, general:
        yield quick, general


def trials(played, terms):
    return [each.trial(terms) if isinstance(each, Game) else each for each in played]


@settings(max_examples=150, deadline=None)
@given(
    nearly_clean_games(),
    st.just([]) | st.lists(st.tuples(st.integers(0, 64), ODDITIES), max_size=2),
    st.sampled_from(RULES),
    st.sampled_from(Keep),
    st.just(1000) | st.integers(1, 70),
)
def test_a_script_changes_no_reply_fault_or_output(obedient, game, oddities, rules, keep, most_moves):
    (quick, general), (mines, moves) = obedient, game
    referee = Referee(mines, rules, runs_on=True)
    orders = [(command, *divmod(square, SIDE), referee.move(command, square)) for command, square in moves]
    for place, oddity in oddities:
        orders.insert(place, oddity)
    task = TASK._replace(environment=(("ORDERS", " ".join(str(number) for order in orders for number in order)),))
    terms, fields = Settings(rules, LIMITS._replace(moves=most_moves), keep), [mines, mines ^ 1, mines]
    expected = trials((confined.play_confined(general, task, each, terms, USUAL_RAND) for each in fields), terms)
    assert trials(confined.play_each(quick, task, fields, terms), terms) == expected


def test_clean_games_need_no_referee():
    # However busy the machine is, the launcher's time runs out in only some of the games.
    fields = [0x0102_0000_4000_0810 << shift for shift in range(6)] * 10
    quick, general = sandboxes(ONE_SQUARE)
    terms = Settings("handout", LIMITS)
    with quick, general:
        played = list(confined.play_each(quick, TASK, fields, terms))
        assert all(isinstance(each, Game) for each in confined.play_each(general, TASK, fields[:3], terms))
    assert trials(played, terms) == list(map(Trial, fields))
    assert any(isinstance(each, Trial) for each in played)


def test_a_won_game_that_passed_its_cpu_time_is_still_a_timeout():
    # It ignores the timer, and is done before the launcher's time is up.
    slow = """
#include <signal.h>
#include <time.h>
__attribute__((constructor)) static void dawdle(void) { signal(SIGPROF, SIG_IGN); while (clock() < 11000) {} }
"""
    source = ONE_SQUARE.replace("(void)total_mine_num;", "signal(SIGPROF, SIG_IGN);")
    terms, task = Settings("handout", LIMITS), TASK._replace(cpu_seconds=0.01)
    quick, general = sandboxes(slow + source)
    with quick, general:
        found = trials(confined.play_each(quick, task, [1 << 20] * 5, terms), terms)
    assert [[fault.kind for fault in trial.faults] for trial in found] == [["timeout"]] * 5
