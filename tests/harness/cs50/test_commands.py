"""The CS50 project through the commands."""

import csv
import json
import shutil

import pytest

from harness.assignments.registry import read_rubric
from harness.intake.names import read_name
from harness.intake.solvers import solver_from_text
from tests.support import FIXTURES, ROOT, msweep

RIGHT, WRONG = (FIXTURES / "cases" / "cs50" / name for name in ("right.py", "wrong.py"))


def graded(*arguments, cwd):
    done = msweep("grade", *arguments, "--format", "json", cwd=cwd)
    (part,) = json.loads(done.stdout)["parts"]
    return done.returncode, part


def test_the_report_in_the_cs50_page_of_the_docs_is_real(tmp_path):
    shutil.copy(WRONG, tmp_path / "minesweeper.py")
    done = msweep("grade", "minesweeper.py", "--html", "page.html", cwd=tmp_path)
    example = (ROOT / "docs" / "cs50.md").read_text().split("$ msweep grade minesweeper.py\n")[1].split("...\n```")[0]
    assert done.returncode == 1
    assert done.stdout.startswith(example)
    assert "ai.add_knowledge((0, 0), 2)" in (tmp_path / "page.html").read_text()


def test_a_cs50_folder_is_graded_without_its_runner_and_report(tmp_path):
    shutil.copy(RIGHT, tmp_path / "minesweeper.py")
    (tmp_path / "runner.py").write_text("import pygame\nfrom minesweeper import Minesweeper, MinesweeperAI\n")
    (tmp_path / "minesweeper.pdf").write_bytes(b"%PDF-1.4")
    for options in ((), ("--part", "cs50")):
        status, part = graded(".", *options, cwd=tmp_path)
        assert (status, part["part"], part["score"], part["diagnostics"]) == (0, "cs50", 100, [])


@pytest.mark.parametrize(
    ("name", "source", "part"),
    [
        ("minesweeper.py", "from minefield import guess\ndef solver(total): pass\n", "P1-1"),
        ("minesweeper.py", "import minefield\nclass Sentence: pass\nclass MinesweeperAI: pass\n", "P1-1"),
        ("homework.py", "class MinesweeperAI(): pass\n", "cs50"),
        ("minesweeper.py", '"""A solver (for CS50)."""\nclass Sentence: pass\nsolver = None\n', "cs50"),
    ],
)
def test_a_python_file_is_told_from_a_cs50_project_by_its_text(name, source, part):
    assert solver_from_text(name, source, read_rubric()).part == part


def test_a_report_called_minesweeper_is_no_submission():
    assert read_name("minesweeper.pdf", read_rubric().kinds) is None


def test_the_cs50_starter_runs_and_passes_nothing(tmp_path):
    assert "msweep grade minesweeper.py" in msweep("init", "--part", "cs50", cwd=tmp_path).stdout
    assert "[cs50]" in (tmp_path / "msweep.toml").read_text()
    (tmp_path / "minesweeper-shell.py").rename(tmp_path / "minesweeper.py")
    status, part = graded("minesweeper.py", cwd=tmp_path)
    assert (status, part["score"]) == (1, 0)
    assert all("raised NotImplementedError, at line" in check["message"] for check in part["checks"])


@pytest.mark.parametrize(("line", "words"), [("def broken(:", "syntax"), ("import pygame", "No module named 'pygame'")])
def test_a_cs50_file_that_cannot_be_imported_gets_one_error_with_its_line(tmp_path, line, words):
    (tmp_path / "minesweeper.py").write_text(f"\n{line}\n{RIGHT.read_text()}")
    status, part = graded("minesweeper.py", cwd=tmp_path)
    (error,) = part["diagnostics"]
    assert (status, part["score"], error["line"]) == (1, 0, 2)
    assert words in error["message"]


def test_a_class_of_cs50_projects_is_graded_and_read_back(tmp_path):
    for student, file in (("ada", RIGHT), ("bob", WRONG)):
        (tmp_path / "in" / student).mkdir(parents=True)
        shutil.copy(file, tmp_path / "in" / student / "minesweeper.py")
    for _ in range(2):
        done = msweep("class", "in", "--out", "out", "--part", "cs50", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        with open(tmp_path / "out" / "grades.csv", encoding="utf-8-sig") as sheet:
            assert [float(row["total"]) for row in csv.DictReader(sheet)] == [100, 91.43]
    assert any("0 | 2 M" in page.read_text() for page in (tmp_path / "out").rglob("*.html"))
