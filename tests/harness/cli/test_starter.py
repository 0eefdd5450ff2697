import os
import shutil
import subprocess

import pytest

from harness.assignments.registry import read_rubric
from harness.bundles.kit import kit_files
from harness.intake.submission import is_untouched_shell
from tests.harness.grading_support import part_of
from tests.support import ROOT, msweep


def shell(command, folder):
    # With . first in the PATH, ./msweep must still not call itself.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    environment["PATH"] = f".:{environment['PATH']}"
    return subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True, timeout=170)


def test_the_handouts_commands_work_as_printed(tmp_path):
    kit = tmp_path / "my kit"
    assert f"\nGo to the kit: cd '{kit}'\nRename P1-1-shell.c" in msweep("init", kit).stdout
    made = shell("mv P1-1-shell.c P1-1.c && make && ./msweep 0.25 -1 1", kit)
    assert " -O3 -c P1-1.c -o /dev/null\n(  0,   0) -------" in made.stdout
    assert "warning" not in made.stderr
    assert made.returncode == 106

    shutil.copy(ROOT / "solvers" / "one-square.c", kit / "P1-1.c")
    assert shell("make -s && ./msweep 0.50 5302 0", kit).stdout == "0\n"


def test_make_leaves_no_file_that_is_taken_for_a_solver(tmp_path):
    msweep("init", tmp_path)
    assert shell("make", tmp_path).returncode == 0
    assert "only the starter shells" in msweep("grade", "--trials", 1, cwd=tmp_path).stdout


@pytest.mark.parametrize(("part", "file"), [("P1-1", "P1-1.c"), ("P1-2", "P1-2.asm"), ("cs50", "minesweeper.py")])
def test_a_second_init_does_not_say_to_rename_a_shell_over_the_work(tmp_path, part, file):
    (tmp_path / file).write_text("a week's work")
    said = msweep("init", "--part", part, cwd=tmp_path).stdout
    assert said.endswith(f"\n\n{file} is there already. Grade it with: msweep grade {file}\n")
    assert "Rename" not in said


def test_make_check_grades_what_has_been_started(tmp_path):
    msweep("init", tmp_path)
    checked = shell("mv P1-2-shell.asm P1-2.asm && make check", tmp_path)
    assert checked.returncode != 0
    assert "20,000 unfinished" in checked.stdout
    assert "P1-1" not in checked.stdout


def test_the_shells_build_cleanly_and_do_not_solve(tmp_path):
    msweep("init", tmp_path)
    for name in ("P1-1-shell.c", "P1-1-shell.py", "P1-2-shell.asm"):
        part = part_of(tmp_path / name, rules="original")
        assert (part.diagnostics, [fault.kind for fault in part.trials[0].faults]) == ([], ["unfinished"])


def test_the_rubric_is_copied_without_its_seed_and_nothing_is_overwritten(tmp_path):
    (tmp_path / "staff.toml").write_text("seed = 987654321\n[p1-2]\nstatic_baseline = 90")
    (tmp_path / "Makefile").write_text("mine")
    done = msweep("init", "--rubric", "staff.toml", cwd=tmp_path)
    assert "kept Makefile" in done.stdout
    assert (tmp_path / "Makefile").read_text() == "mine"
    assert "987654321" not in (tmp_path / "msweep.toml").read_text()
    assert read_rubric(tmp_path / "msweep.toml") == read_rubric(tmp_path / "staff.toml")._replace(seed=None)


def test_the_assembly_shell_warns_that_sb_needs_a_defined_word(tmp_path):
    msweep("init", tmp_path)
    assert "sb reads the word that it changes" in (tmp_path / "P1-2-shell.asm").read_text()


def test_an_untouched_shell_is_recognised_whatever_its_comments():
    rubric = read_rubric()
    signed = "# Name: Ann Example\n" + kit_files(rubric, rubric.kinds)["P1-2-shell.asm"].decode()
    assert is_untouched_shell(signed, rubric)
    assert not is_untouched_shell(signed.replace("$2, $0, 0", "$2, $0, 9"), rubric)
    assert all(
        is_untouched_shell(text.decode(), rubric)
        for name, text in kit_files(rubric, rubric.kinds).items()
        if "shell" in name
    )
