"""Assembly under a real limit on the address space."""

import gc
import json
import mmap
import shutil
import subprocess
import sys
import weakref

import pytest

from harness.assignments.registry import read_rubric
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.run import Run
from harness.model.settings import Settings
from harness.parts.played.puzzle_source import PuzzleSource
from tests.support import MSWEEP, ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
TUNED = ROOT / "solvers" / "tuned.asm"


def limited(*command):
    shell = ["sh", "-c", 'ulimit -v 1000000 && exec "$@"', "sh"]
    return subprocess.run([*shell, *map(str, command)], cwd=ROOT, capture_output=True, text=True, timeout=170)


def test_a_profile_and_its_page_are_made_in_a_gigabyte_of_address_space(tmp_path):
    done = limited(*MSWEEP, "grade", TUNED, "--trials", 5, "--profile", "--html", tmp_path / "page.html")
    assert (done.returncode, done.stderr.count("Could not allocate")) == (0, 0)
    assert (tmp_path / "page.html").stat().st_size


def test_a_class_is_graded_in_a_gigabyte_of_address_space(tmp_path):
    for name in ("ada", "bo"):
        (tmp_path / "download" / name).mkdir(parents=True)
        shutil.copy(TUNED, tmp_path / "download" / name / "P1-2.asm")
    done = limited(*MSWEEP, "class", tmp_path / "download", "--out", tmp_path / "out", "--trials", 5)
    assert done.returncode == 0, done.stderr
    assert "not-graded" not in (tmp_path / "out" / "grades.csv").read_text()


def test_the_longest_program_runs_in_a_gigabyte_of_address_space(tmp_path):
    (tmp_path / "long.asm").write_text("swi 567\n" + "sw $1, 0($0)\n" * 19_998 + "jr $31\n")
    done = limited(*MSWEEP, "run", tmp_path / "long.asm", "--format", "json")
    assert json.loads(done.stdout)["parts"][0]["trials"][0]["dynamic"] == 20_000


GRADES_MANY = """
import gc, pathlib, sys, harness
gc.disable()
file = pathlib.Path(sys.argv[1])
for number in range(100):
    file.write_text(f"swi 567\\naddi $5, $0, {number}\\nswi 567")
    assert harness.grade(file, trials=1)["parts"][0]["status"] == "graded"
"""


def test_one_process_grades_more_programs_than_its_address_space_could_hold(tmp_path):
    done = limited(sys.executable, "-c", GRADES_MANY, tmp_path / "P1-2.asm")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("rewindable", [False, True])
def test_an_emulator_and_its_memory_are_freed_without_the_cycle_collector(rewindable):
    attempt = Attempt("swi 567\nswi 567", PuzzleSource("minesweeper"), Settings("handout", read_rubric().limits))
    game = Run(attempt, rewindable=rewindable)
    assert game.play(1).faults[0].kind == "bad-interrupt"
    unicorn = weakref.ref(game.machine._emulator._unicorn)
    shared = [weakref.ref(each) for each in game.machine._emulator._kept_alive if isinstance(each, mmap.mmap)]
    gc.disable()
    try:
        del game
        assert unicorn() is None
        assert {each() for each in shared} == {None}
    finally:
        gc.enable()


LEFT_WITH = """
import resource, sys, harness, harness.cli
harness.grade(sys.argv.pop(), trials=1)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (12 << 20),) * 2)
harness.cli.main()
"""


def test_a_host_that_refuses_the_emulator_its_memory_leaves_the_part_not_graded():
    done = limited(
        sys.executable, "-c", LEFT_WITH, "grade", TUNED, "--format", "json", ROOT / "solvers" / "baseline.asm"
    )
    assert (done.returncode, json.loads(done.stdout)["parts"][0]["status"]) == (3, "not-graded")
    assert "refused the emulator" in done.stdout
