"""Trials that the guest answers itself, beside whole trials, in which the referee answers every move."""

from hypothesis import given, settings
from hypothesis import strategies as st

from backend.referee import RULES
from harness.assignments.registry import read_rubric
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.run import Run
from harness.model.settings import Keep, Settings
from harness.parts.played.puzzle_source import PuzzleSource
from tests.games import nearly_clean_games

ENDINGS = ["jr $31", "swi 567\njr $31", "Stuck: j Stuck", "addi $2, $0, 64\nswi 568\njr $31", "lw $9, 2($0)\njr $31"]


def trials(source, fields, keep, rules="handout", counting=False, **limits):
    limits = read_rubric().limits._replace(executed_instructions=2000, **limits)
    run = Run(Attempt(source, PuzzleSource("minesweeper"), Settings(rules, limits, keep)), counting)
    return [run.play(field) for field in fields]


@settings(max_examples=70)
@given(
    nearly_clean_games(),
    st.just("jr $31") | st.sampled_from(ENDINGS),
    st.sampled_from(RULES),
    st.just(1000) | st.integers(1, 70),
)
def test_answering_ahead_changes_no_reply_fault_or_count(game, ending, rules, most_moves):
    mines, moves = game
    # Each reply decides how many instructions run, so a wrong one shows in the count.
    lines = [
        f"addi $2, $0, {square}\naddi $3, $0, {command}\nswi 568\n"
        f"L{at}: addi $4, $4, -1\nslti $5, $4, -1\nbeq $5, $0, L{at}"
        for at, (command, square) in enumerate(moves)
    ]
    source, fields = "\n".join(["swi 567", *lines, ending]), [mines, mines ^ 1, mines]
    quick, whole = (
        trials(source, fields, keep, rules, moves=most_moves) for keep in (Keep.ALL_FAULTS, Keep.WHOLE_TRIALS)
    )
    for one, other in zip(quick, whole, strict=True):
        assert one._replace(replay=None) == other._replace(replay=None)
        if one.faults:
            assert one.replay[:4] == other.replay[:4]


def test_branches_reach_across_a_program_of_nothing_but_moves():
    busy = [f"add ${number}, ${number}, ${number}" for number in range(5, 31)]
    source = "\n".join(["Top: swi 567", *busy, *["swi 568"] * (400 - len(busy) - 3), "beq $0, $1, Top", "jr $31"])
    [trial] = trials(source, [1], Keep.ALL_FAULTS, counting=True)
    assert [fault.line for fault in trial.faults] == [2]
