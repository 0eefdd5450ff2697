"""Grading what one student hands in: files, a folder or an archive."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from harness.grading import Plan, grade
from harness.intake import holds_files
from harness.result import Diagnostic, Part, Result
from harness.solver import find_solver

if TYPE_CHECKING:
    from harness.intake.submission import Note


def grade_arguments(
    names: Sequence[str], plan: Plan, expected: Sequence[str] = (), rubric_file: str = "", for_platform: bool = False
) -> Result:
    """The one way in for `msweep grade` and `harness.grade`. An expected part that is missing scores zero."""
    if not (for_platform or expected or any(map(holds_files, names))):
        # Nothing has to be searched for, so the readers of archives, which are slow to load, stay out.
        return grade([find_solver(name, plan.rubric.limits) for name in names], plan, rubric_file=rubric_file)

    from harness.intake.gathering import gather

    entries, notes = gather(names, plan.rubric.limits, expected, for_platform)
    result = grade(entries, plan, expected, rubric_file)
    add_notes([part for part, _ in result.parts], notes)
    return result


def add_notes(parts: Sequence[Part], notes: Sequence["Note"]) -> None:
    """Makes the notes diagnostics, which every report shows. Why a part has no file that can be used is an error."""
    for part in parts:
        said = {diagnostic.message for diagnostic in part.diagnostics}
        is_empty = not part.source and not part.trials
        part.diagnostics[:0] = [
            Diagnostic("error" if is_empty else "note", note.message)
            for note in notes
            if note.message not in said
            and (note.part == part.name or (not note.part and (is_empty or part is parts[0])))
        ]
