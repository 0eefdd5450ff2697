"""One run of `msweep similar`. It changes nothing in what it reads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from harness.classroom.copies.programs import (
    Entrant,
    kept_solutions,
    known_entrants,
    students_in_download,
    students_in_folder,
)
from harness.classroom.copies.ranking import program_of, rank, starters_of
from harness.classroom.exports.cache import current_grades
from harness.classroom.inputs.programs import handed_in, known_solutions
from harness.classroom.record import state_as_it_is
from harness.classroom.store.folder import ClassFolder
from harness.model.rubric import Rubric
from harness.similarity import Comparison, export_layout
from harness.similarity.comparison import joined


class Candidates(NamedTuple):
    rubric: Rubric
    entrants: list[Entrant]
    # Sentences on what was passed over. `comparison` adds to them.
    remarks: list[str]
    folder: ClassFolder | None = None

    def comparison(self, workers: int) -> Comparison:
        found = []
        for kind in self.rubric.kinds:
            ranking = rank(kind, [each for each in self.entrants if each.part == kind.name], self.folder, workers)
            self.remarks.extend(ranking.problems)
            found.append(ranking.comparison)
        return joined(found)

    def layout(self) -> dict[str, str]:
        """For MOSS and JPlag: each file's text by its path."""
        students = [program_of(each, self.folder) for each in self.entrants if each.students]
        used = {(each.part, each.language) for each in students}
        known = [program_of(each, None) for each in self.entrants if not each.students]
        starters = [each for kind in self.rubric.kinds for each in starters_of(kind)]
        return export_layout(
            students,
            [each for each in known if (each.part, each.language) in used],
            [each for each in starters if (each.part, each.language) in used],
        )


@contextmanager
def of_results_folder(path: Path, against: Sequence[Path], parts: Sequence[str]) -> Iterator[Candidates]:
    """`against` comes on top of what the folder remembers."""
    with state_as_it_is(path) as state:
        rubric, grades = state.course.rubric, current_grades(state)
        wanted = [kind.name for kind in (rubric.parts_named(parts) if parts else rubric.kinds)]
        solutions, remarks = known_solutions(against, rubric, [path])
        entrants = students_in_folder(grades)
        entrants += known_entrants([*solutions, *kept_solutions(state)], [each.who for each in grades], rubric)
        entrants = [each for each in dict.fromkeys(entrants) if each.part in wanted]
        yield Candidates(rubric, entrants, remarks, state.folder)


def of_downloads(
    paths: Sequence[Path], against: Sequence[Path], parts: Sequence[str], rubric: Rubric, layout: str
) -> Candidates:
    names = tuple(kind.name for kind in rubric.parts_named(parts)) if parts else ()
    students, known = handed_in(paths, rubric, layout, names), known_solutions(against, rubric, paths)
    entrants = students_in_download(students.solutions)
    entrants += known_entrants(known.solutions, [each.who for each in students.solutions], rubric)
    return Candidates(rubric, entrants, students.remarks + known.remarks)
