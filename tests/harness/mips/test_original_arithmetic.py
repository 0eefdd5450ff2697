"""Programs that lean on MiSaSiM's arithmetic: their verdict under its rules, and both scores under the default ones."""

import json

import pytest

from tests.harness.grading_support import part_of
from tests.support import FIXTURES, msweep

MEDIAN = (FIXTURES / "recordings/puzzles/median.asm").read_text()
SWEEP = (FIXTURES / "recordings/mips/sweep.asm").read_text()
# Each leaves 0 in $28 in MiSaSiM, and something else on a 32-bit machine.
LEANING = {
    "sltu": "addi $28, $0, -1\nsltu $28, $0, $28",
    "Hi": "addi $28, $0, -1\nmult $28, $29\nmfhi $28",
    "multu": "addi $28, $0, -1\nmultu $28, $28\nmfhi $28",
    "divu": "addi $28, $0, -1\ndivu $28, $29\nmflo $28\naddi $28, $28, 1",
}


@pytest.fixture
def saved(tmp_path):
    def save(source):
        (tmp_path / "P1-2.asm").write_text(source)
        return tmp_path / "P1-2.asm"

    return save


def graded(file, *options):
    done = msweep("grade", file, "--seed", "1", "--trials", "5", "--format", "json", *options)
    return json.loads(done.stdout)["parts"][0]


def starting_with(code, source=SWEEP):
    return source.replace(".text\n", f".text\n{code}\n", 1)


def test_a_median_that_compares_with_sltu_gets_misasims_verdict_and_both_scores(saved):
    file = saved(MEDIAN.replace("slt  $5", "sltu $5"))
    original, default = graded(file, "--puzzle", "median", "--rules", "original"), graded(file, "--puzzle", "median")
    assert (original["solved"], original["diagnostics"], default["score"]) == (5, [], 0)
    assert default["other_scores"] == {"original": original["score"]}


@pytest.mark.parametrize("name", LEANING)
def test_a_solver_that_fails_only_by_the_arithmetic_is_known_to(saved, name):
    part = part_of(saved(starting_with(f"{LEANING[name]}\nbeq $28, $0, 1\njr $31")), trials=3)
    assert (part.solved, part.reruns["original"].solved, part.fails_by_arithmetic) == (0, 3, True)


def test_a_solver_that_passes_or_fails_either_way_gets_one_score(saved):
    assert part_of(saved(starting_with(LEANING["sltu"])), trials=3).reruns == {}
    assert part_of(saved(starting_with(f"{LEANING['sltu']}\njr $31")), trials=3).reruns == {}


def test_an_overwrite_beside_a_harmless_sltu_is_not_put_down_to_the_arithmetic(saved):
    twice = (FIXTURES / "recordings/mips/sweep-flags-twice.asm").read_text()
    part = part_of(saved(starting_with("sltu $28, $0, $29", twice)), trials=3)
    assert (part.solved, part.reruns["original"].solved, part.fails_by_arithmetic) == (0, 3, False)


def test_the_stepper_computes_as_misasim_does_too(saved):
    file = saved("addi $8, $0, -1\nsltu $9, $8, $0\nmult $8, $29\nmfhi $10\njr $31\n")
    trace = msweep("run", file, "--puzzle", "none", "--rules", "original", "--trace").stdout
    assert ("-> $9 = 1" in trace, "-> $10 = 0" in trace) == (True, True)
