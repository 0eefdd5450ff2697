"""One run of `msweep similar`. It changes nothing in what it reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.classroom.entrants import Entrant, known_entrants, students_in_download, students_in_folder
from harness.classroom.folder import ClassFolder
from harness.classroom.ranking import program_of, rank, starters_of
from harness.classroom.record import ClassRecord
from harness.classroom.solutions import handed_in, kept_solutions, known_solutions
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


def of_results_folder(path: Path, against: Sequence[Path], parts: Sequence[str]) -> Candidates:
    """`against` comes on top of what the folder remembers."""
    record = ClassRecord(path)
    overview = record.overview()
    rubric, folder = overview.course.rubric, record.folder
    wanted = [kind.name for kind in (rubric.parts_named(parts) if parts else rubric.kinds)]
    solutions, remarks = known_solutions(against, rubric, [path])
    solutions += kept_solutions(folder, overview.state.known_digest)
    entrants = students_in_folder(overview.grades)
    entrants += known_entrants(solutions, [each.who for each in overview.grades], rubric)
    return Candidates(rubric, [each for each in dict.fromkeys(entrants) if each.part in wanted], remarks, folder)


def of_downloads(
    paths: Sequence[Path], against: Sequence[Path], parts: Sequence[str], rubric: Rubric, layout: str
) -> Candidates:
    names = tuple(kind.name for kind in rubric.parts_named(parts)) if parts else ()
    students, known = handed_in(paths, rubric, layout, names), known_solutions(against, rubric, paths)
    entrants = students_in_download(students.solutions)
    entrants += known_entrants(known.solutions, [each.who for each in students.solutions], rubric)
    return Candidates(rubric, entrants, students.remarks + known.remarks)
