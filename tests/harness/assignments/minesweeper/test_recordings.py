"""Everything recorded from minefield.o and MiSaSiM, replayed in this process."""

import json

import pytest

import harness
from backend.rand import glibc, minefield_field
from harness.assignments.minesweeper.c import CRunner
from harness.assignments.minesweeper.course import deal_of_seed, play_course_game
from harness.assignments.minesweeper.game import Build
from harness.assignments.minesweeper.runners import build_solver
from harness.assignments.registry import read_rubric
from harness.intake.solvers import solver_from_text
from harness.model.settings import Settings
from tests.support import FIXTURES

RECORDINGS = FIXTURES / "recordings"
MIPS, GAMES = (
    list(map(json.loads, (RECORDINGS / f"{name}.jsonl").read_text().splitlines())) for name in ("mips", "minefield")
)
STATUS_UNDER_THE_HANDOUT = dict.fromkeys(["open-twice", "open-flagged", "guess-revealed", "guess-flagged"], 103)
STATUS_UNDER_THE_HANDOUT["returns-early"] = 106


@pytest.mark.parametrize("case", MIPS, ids=lambda case: case["program"])
def test_assembly_runs_as_recorded_from_misasim(case):
    [part] = harness.play(RECORDINGS / "mips" / case["program"], field=case["field"], rules="original")["parts"]
    [trial] = part["trials"]
    if "fault" in case:
        fault = trial["faults"][-1]
        assert (fault["kind"], fault["line"]) == (case["fault"], case.get("line", fault["line"]))
        return

    def squares(kind):
        return sorted(fault["square"] for fault in trial["faults"] if fault["kind"] == kind)

    got = trial | {
        "program": case["program"],
        "static": part["static"],
        "unnecessary": squares("unnecessary-guess"),
        "overwrites": squares("overwrite"),
        "final_registers": {number: trial["final_registers"][number] for number in case.get("final_registers", ())},
    }
    assert {key: got[key] for key in case} == case


def test_seeds_give_minefield_os_fields():
    for case in GAMES:
        assert minefield_field(float(case["args"][0]), glibc(int(case["args"][1]))).text() == case["field"]


def calls(case):
    """Each call that the recorded solver made, with the reply that it got."""
    yield "total_mine_num", case["field"].count("*")
    for move, reply in zip(case["moves"], [*case["returns"], None], strict=False):
        name, *place = move.replace("display", "display_field_discovered_so_far").split()
        yield f"{name}({', '.join(place)})", reply


def first_free_draw(case):
    """A solver's rand() continues the stream that laid the field, so this tells one C program which game it is in."""
    draws = glibc(int(case["args"][1]))
    minefield_field(0.5, draws)
    return next(draws), case["field"].count("*")


def solver_for(language, cases):
    if language == "python":
        lines = [call if reply is None else f"assert {call} == {reply}" for call, reply in calls(cases[0])]
        return "P1-1.py", "from minefield import *\ndef solver(total_mine_num):\n    " + "\n    ".join(lines)
    lines = ['#include "minefield.h"', "void solver(int total_mine_num) {", "int draw = rand();"]
    for case in cases:
        lines.append("if (draw == {} && total_mine_num == {}) {{".format(*first_free_draw(case)))
        lines += [f"{call};" if reply is None else f"if ({call} != {reply}) abort();" for call, reply in calls(case)]
        lines.append("return; }")
    return "P1-1.c", "\n".join([*lines, "abort(); }"])


@pytest.mark.parametrize("language", ["c", "python"])
def test_the_course_command_plays_as_recorded_from_minefield_o(language, capsys, monkeypatch):
    """C plays them all from one build. Python shares all but its `minefield` module, and plays one of each kind."""
    cases = GAMES if language == "c" else list({case["kind"]: case for case in reversed(GAMES)}.values())
    assert len(set(map(first_free_draw, cases))) == len(cases)
    rubric = read_rubric()
    limits = rubric.limits
    if language == "c":
        everything = solver_from_text(*solver_for("c", cases), rubric)
        program = build_solver(everything, Settings("original", limits), optimised=False).runner.program

        def built_already(solver, settings):
            return Build(CRunner(solver.source, program, settings), [])

        monkeypatch.setattr("harness.assignments.minesweeper.course.build_solver", built_already)

    def play(case, rules):
        density, seed, verbose = case["args"]
        solver = solver_from_text(*solver_for(language, [case]), rubric)
        deal = deal_of_seed(float(density), int(seed), "glibc")
        status = play_course_game(solver, Settings(rules, limits), deal, verbose == "1")
        return capsys.readouterr().out, status

    for case in cases:
        assert play(case, "original") == (case["stdout"], case["exit"])
    for case in {case["kind"]: case for case in cases}.values():
        stdout, status = play(case, "handout")
        if case["kind"] in STATUS_UNDER_THE_HANDOUT:
            assert (stdout.splitlines()[-1], status) == ("-1", STATUS_UNDER_THE_HANDOUT[case["kind"]])
        else:
            assert (stdout, status) == (case["stdout"], 0 if case["exit"] == 234 else case["exit"])
