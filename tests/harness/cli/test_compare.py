import json
import shlex
from pathlib import Path

import pytest

from tests.support import FIXTURES, ROOT

BASELINE = (ROOT / "solvers/baseline.asm").read_text()
# It gives up when the last square holds a mine that it has to flag.
GIVES_UP = BASELINE.replace(
    "        swi   568\n",
    "        slti  $8, $2, 63\n        slt   $8, $8, $3\n        bne   $8, $0, Done\n        swi   568\n",
)
SEEDED = "--seed 1 --trials 40"


@pytest.fixture
def compared(call):
    def run(line, **sources):
        for name, source in sources.items():
            Path(f"{name}.asm").write_text(source)
        done = call(f"compare {line} --format json")
        return done.status, json.loads(done.out)["files"]

    return run


def test_compare_gives_the_figures_that_grade_gives_on_the_same_seed(call):
    done = call(f"compare baseline.asm tuned.asm {SEEDED} --format json")
    document = json.loads(done.out)
    assert (done.status, document["format"], document["seed"]) == (0, 1, 1)
    for found in document["files"]:
        (part,) = json.loads(call(f"grade {found['file']} {SEEDED} --format json").out)["parts"]
        assert all(found[key] == part[key] for key in ("score", "solved", "static", "dynamic", "storage"))
    first, tuned = document["files"]
    assert first["difference"] == first["low"] == first["high"] == 0
    assert 0 < tuned["low"] < tuned["difference"] == pytest.approx(tuned["score"] - first["score"])
    assert tuned["difference"] < tuned["high"]
    moved = sum(each["dynamic"] - each["first_dynamic"] for each in tuned["labels"])
    assert moved == pytest.approx(tuned["metrics"]["dynamic"]["difference"])


def test_compare_prices_an_instruction_that_never_runs_exactly_and_names_its_label(call, compared):
    _, (_, longer) = compared(f"baseline.asm longer.asm {SEEDED}", longer=BASELINE + "        jr $15\n")
    assert longer["low"] == longer["difference"] == longer["high"] == pytest.approx(-15 / 110)
    assert [(each["label"], each["first_static"], each["static"]) for each in longer["labels"]] == [("Done", 1, 2)]
    text = call(f"compare baseline.asm longer.asm {SEEDED}").out
    assert text.startswith("longer.asm against baseline.asm: worse by 0.14 points\n")
    assert "-0.14 to -0.14" in text


def test_compares_default_trials_show_less_than_one_instructions_worth_where_the_path_changes(compared):
    backwards = BASELINE.replace("-10, -9, -8, -1, 1, 8, 9, 10", "10, 9, 8, 1, -1, -8, -9, -10")
    backwards = backwards.replace(
        "        bne   $13, $0, Sweep", "        addi  $8, $0, 0\n        bne   $13, $0, Sweep"
    )
    _, (_, other) = compared("baseline.asm other.asm --seed 1 --jobs 1", other=backwards)
    assert other["solved"] == 2000
    assert 0 < other["high"] - other["low"] < 15 / 110


def test_compare_sees_no_change_in_a_renamed_label(compared):
    _, (_, renamed) = compared(f"baseline.asm renamed.asm {SEEDED}", renamed=BASELINE.replace("Tally", "Count"))
    assert (renamed["labels"], renamed["low"], renamed["high"]) == ([], 0, 0)


def test_compare_replays_each_field_that_only_one_version_solves(call, compared):
    status, (_, other) = compared(f"baseline.asm quits.asm {SEEDED}", quits=GIVES_UP)
    failures = other["only_first_solves"]
    assert (status, other["only_this_solves"]) == (1, [])
    assert 0 < len(failures) == 40 - other["solved"]
    assert compared(f"quits.asm baseline.asm {SEEDED}")[1][1]["only_this_solves"] == failures
    assert failures[0]["replay"] in call(f"compare baseline.asm quits.asm {SEEDED}").out
    replay = shlex.join(shlex.split(failures[0]["replay"])[1:])
    assert (call(replay).status, call(replay.replace("quits", "baseline")).status) == (1, 0)


def test_compare_takes_c_and_python_and_gives_them_no_metrics(compared):
    status, files = compared(f"one-square.c one-square {FIXTURES}/misbehaving/raises.py --trials 3")
    assert (status, [each["solved"] for each in files]) == (1, [3, 3, 0])
    assert [each["difference"] for each in files] == [0, 0, -25]
    assert {each[key] for each in files for key in ("static", "dynamic", "storage")} == {None}


def test_compare_takes_another_puzzle_and_a_file_of_fields(call, compared):
    Path("fields").write_text("0x0000000000000001\n0x0000000000000002\n")
    short, long = "jr $31\n", "addi $1, $0, 1\njr $31\n"
    status, (_, other) = compared("a.asm b.asm --puzzle none --fields fields", a=short, b=long)
    assert (status, other["solved"]) == (0, 2)
    assert other["metrics"]["dynamic"] == {"difference": 1, "low": 1, "high": 1}


@pytest.mark.parametrize(("line", "sign"), [("baseline.asm typo.asm", -1), ("typo.asm baseline.asm", 1)])
def test_compare_scores_a_version_that_does_not_build_as_zero_and_shows_its_error(call, compared, line, sign):
    status, files = compared(f"{line} {SEEDED}", typo="addd $1, $2, $3\n")
    assert (status, files[1]["difference"]) == (1, pytest.approx(sign * max(each["score"] for each in files)))
    assert files[1]["low"] < files[1]["difference"] < files[1]["high"]
    text = call(f"compare {line} {SEEDED}").out
    assert "typo.asm:1:1: error" in text
    assert "baseline.asm scores" in text


def test_compare_gives_no_difference_when_the_grader_fails(call, compared, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    status, (first, other) = compared("one-square one-square.c --trials 2")
    assert (status, first["score"], other["status"]) == (3, 25, "not-graded")
    assert {other[key] for key in ("score", "solved", "difference", "low", "high")} == {None}
    assert "this is not a zero" in call("compare one-square.c one-square --trials 2").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("baseline.asm", "name a second version"),
        ("baseline.asm one-square.c", "baseline.asm is P1-2 and one-square.c is P1-1"),
        ("baseline.asm missing.asm", "there is no file missing.asm"),
        ("baseline.asm .", "is a folder"),
        (f"{FIXTURES}/cases/cs50/right.py {FIXTURES}/cases/cs50/wrong.py", "not a solver"),
    ],
)
def test_compare_refuses_what_is_not_two_versions_of_a_solver(call, line, cause):
    done = call(f"compare {line}")
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
