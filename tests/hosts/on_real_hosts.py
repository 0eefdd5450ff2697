"""`make test-hosts`: the tests of the C dialect under the real gcc 12, gcc 15 and clang, and the cases under gVisor."""

import json
import subprocess

import pytest

from tests.harness.grading_support import graded
from tests.hosts.test_c_dialect import *  # noqa: F403
from tests.hosts.test_c_dialect import CASES, HABITS, SCORES, kinds_of_diagnostic, with_habit
from tests.support import MSWEEP, ROOT

COMPILERS = {"gcc 12": "gcc-12", "gcc 15": str(ROOT / ".venv/gcc15/bin/gcc"), "clang": "clang"}
GVISOR = ["runsc", "--network=none", "--ignore-cgroups", "do"]


@pytest.fixture(params=COMPILERS)
def compiler(request, monkeypatch):
    monkeypatch.setenv("CC", COMPILERS[request.param])
    return request.param.split()[0]


@pytest.mark.parametrize(("group", "kinds"), [("clean", set()), ("warns", {"warning"})])
def test_a_habit_costs_the_same_with_each_compiler(compiler, group, kinds):
    assert [name for name, text in HABITS[group].items() if kinds_of_diagnostic(text) != kinds] == []


def test_what_only_gcc_warns_of_builds_with_each_compiler(compiler):
    for text in HABITS["only-gcc-warns"].values():
        assert kinds_of_diagnostic(text) == ({"warning"} if compiler == "gcc" else set())


@pytest.mark.parametrize("habit", HABITS["extensions"])
def test_what_gcc_builds_is_never_a_zero_for_not_building(compiler, habit):
    part = graded("P1-1.c", with_habit(HABITS["extensions"][habit])).parts[0].part
    assert part.ran or (compiler == "clang" and "name gcc with CC" in part.grader_failure)


def under_gvisor(file):
    command = [*GVISOR, *MSWEEP, "grade", str(file), "--seed", "1", "--trials", "12", "--format", "json"]
    done = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)["parts"][0]


@pytest.mark.parametrize(("case", "score"), [*SCORES.items(), ("crashes-sometimes.c", 16.67)])
def test_a_c_case_earns_the_same_under_gvisor(case, score):
    assert under_gvisor(CASES / case)["score"] == pytest.approx(score, abs=0.005)


def test_a_syntax_error_is_one_under_gvisor():
    part = under_gvisor(ROOT / "fixtures/misbehaving/syntax-error.c")
    assert part["score"] == 0
    assert part["diagnostics"][0]["line"]
