from dataclasses import replace

import pytest

from harness.assignments.registry import MINESWEEPER, read_rubric
from harness.classroom.store.stored import from_stored, stored_text
from harness.grading.results import measure, score_parts
from harness.model.kind import Assignment
from harness.model.parts import Part, Solver
from harness.model.plan import make_plan
from harness.model.rubric import make_rubric
from harness.parts.played.kind import PuzzleAssembly
from harness.parts.played.puzzle_source import PuzzleSource
from harness.support.errors import InputError


def test_two_parts_of_one_kind_have_their_own_names_files_and_points():
    parts = tuple(PuzzleAssembly(name=name, file=f"{name}.asm", puzzle=PuzzleSource("none")) for name in ("A", "B"))
    tables = {"a": {"correct_points": 3}, "b": {"correct_points": 7}}
    rubric = make_rubric(tables, Assignment("Homework", parts))
    plan = make_plan(rubric, trials=1, seed=1)
    measured = [measure(Solver(kind.name, kind.usual_file, "mips", "jr $31\n"), plan) for kind in rubric.kinds]
    scored = score_parts(measured, rubric).parts
    assert [(each.part.file, each.score.points) for each in scored] == [("A.asm", 3), ("B.asm", 7)]


@pytest.mark.parametrize("kind", MINESWEEPER.parts, ids=lambda kind: kind.name)
@pytest.mark.parametrize("name", ["HW2-1", "P1-1", "P1-2", "console"])
def test_a_part_of_any_name_is_stored_with_its_class(kind, name):
    part = replace(kind, name=name).unusable_part("missing")
    assert from_stored(stored_text(part, Part), Part) == part


def test_an_assignment_is_named_for_its_puzzle():
    assert [read_rubric(puzzle=each).assignment.name for each in (None, "median")] == ["Minesweeper", "Puzzle median"]


def test_an_unknown_part_is_refused_with_the_names_that_exist():
    with pytest.raises(InputError, match="no part P9, only P1-1 and P1-2"):
        read_rubric().parts_named(["P9"])
