"""No hint blames something that the program does right."""

import pytest

from tests.harness.cs50.test_checks import LOOP, MINES, RIGHT, SAFES, SUBSET, edited, failed
from tests.harness.grading_support import graded, part_of
from tests.support import FIXTURES

CASES = FIXTURES / "cases" / "cs50"


def test_empty_braces_cost_one_check_and_are_called_a_dict():
    assert graded(CASES / "cs50-empty-braces.py").points == 96
    [check] = failed((CASES / "cs50-empty-braces.py").read_text()).values()
    assert "{} is an empty dict" in check.tip


@pytest.mark.parametrize("wrap", ["dict.fromkeys({})", "iter({})", "({}) or False", "list({})"])
def test_the_right_cells_in_another_container_fail_only_the_check_for_a_set(wrap):
    edits = [text for old in (MINES, SAFES) for text in (old, f"return {wrap.format(old.removeprefix('return '))}")]
    assert [name for name, check in failed(edited(*edits)).items() if check.group == "sentence"] == [
        "known cells come as a set"
    ]


def test_a_sentence_that_was_skipped_is_named():
    check = failed((CASES / "cs50-wrong-hint.py").read_text())["a move settles an earlier sentence"]
    assert check.tip == "The sentence {(0, 3)} = 0 has a count of 0, but was not acted on."


@pytest.mark.parametrize(
    ("edit", "name", "words"),
    [
        (
            ("self.mark_safe(cell)\n        cells", "self.safes.add(cell)\n        cells"),
            "a move settles",
            "not learnt",
        ),
        ((SUBSET, "if False:"), "the subset rule", "The subset rule settles more from"),
        ((LOOP, "pass"), "a full count", "as many mines as cells"),
        (("i < self.height", "i <= self.height"), "edges and corners", "off the board"),
        (("(i, j) != cell", "(i == cell[0]) != (j == cell[1])"), "edges and corners", "is left out"),
    ],
)
def test_a_hint_names_what_the_state_shows(edit, name, words):
    assert words in next(check.tip for title, check in failed(edited(*edit)).items() if title.startswith(name))


def test_a_wrong_count_gets_no_hint_about_neighbours():
    checks = failed(edited("Sentence(cells, count)", "Sentence(cells, count + 1)"))
    assert checks["a move adds a sentence"].tip == checks["edges and corners"].tip == ""


def test_a_missing_module_gets_a_tip_about_the_import():
    [error] = part_of(CASES / "cs50-import-tip.py").diagnostics
    assert error.tip.startswith("Remove this import")


@pytest.mark.parametrize(
    ("code", "plays"),
    [
        ("input()", True),
        ("MinesweeperAI().add_knowledge(None, 1)", True),
        ("from typing import Lisst", False),
        ("def f(cells: Cells): pass", False),
        ("class Board(Grid): pass", False),
        ("class Board:\n    size = 1 / 0", False),
    ],
)
def test_only_code_that_plays_is_sent_under_main(code, plays):
    [error] = part_of("minesweeper.py", f"{RIGHT}\n{code}\n").diagnostics
    assert ("__main__" in error.tip) == plays
