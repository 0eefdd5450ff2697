"""One run of `msweep similar`. It changes nothing in what it reads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from harness.classroom.copies.programs import (
    kept_solutions,
    known_programs,
    students_in_download,
    students_in_folder,
)
from harness.classroom.copies.ranking import rank, starters_of, with_source
from harness.classroom.exports.cache import current_grades
from harness.classroom.inputs.programs import handed_in, known_solutions, read_file
from harness.classroom.record import read_only_state
from harness.classroom.store.folder import ClassFolder
from harness.intake.submission import listed
from harness.model.rubric import Rubric
from harness.similarity.comparison import Comparison, joined
from harness.similarity.programs import Program, Starter, export_layout
from harness.support.errors import InputError
from harness.support.languages import LANGUAGE_NAMES


class Candidates(NamedTuple):
    rubric: Rubric
    programs: list[Program]
    # Sentences on what was passed over. `comparison` adds to them.
    remarks: list[str]
    folder: ClassFolder | None = None
    # They count besides those of the rubric.
    starters: tuple[Starter, ...] = ()

    def with_starters(self, paths: Sequence[Path]) -> "Candidates":
        """Each is a starter of every part that has programs in its language. Raises InputError."""
        starters = []
        for path in paths:
            given = read_file(path, self.rubric)
            if not (students := [each for each in self.programs if each.students and each.language == given.language]):
                raise InputError(f"--starter {path} is {LANGUAGE_NAMES[given.language]}, but none of the programs is")
            words = given.source.split()
            if same := [each.label for each in students if with_source(each, self.folder).source.split() == words]:
                self.remarks.append(
                    f"The starter {path} is the same as the file of {listed(same)}. If it is really a solution, "
                    "give it with --against instead, or its copies are not found."
                )
            starters += [Starter(each.part, given.language, given.source) for each in students]
        return self._replace(starters=tuple(dict.fromkeys(starters)))

    def comparison(self, workers: int) -> Comparison:
        found = []
        for kind in self.rubric.kinds:
            programs = [each for each in self.programs if each.part == kind.name]
            ranking = rank(kind, programs, self.folder, workers, named=self.starters)
            self.remarks.extend(ranking.problems)
            found.append(ranking.comparison)
        return joined(found)

    def layout(self) -> dict[str, str]:
        """For MOSS and JPlag: each file's text by its path."""
        students = [with_source(each, self.folder) for each in self.programs if each.students]
        used = {(each.part, each.language) for each in students}
        known = [each for each in self.programs if not each.students]
        starters = dict.fromkeys([*(each for kind in self.rubric.kinds for each in starters_of(kind)), *self.starters])
        return export_layout(
            students,
            [each for each in known if (each.part, each.language) in used],
            [each for each in starters if (each.part, each.language) in used],
        )


@contextmanager
def of_results_folder(path: Path, against: Sequence[Path], parts: Sequence[str]) -> Iterator[Candidates]:
    """`against` comes on top of what the folder remembers."""
    with read_only_state(path) as state:
        rubric, grades = state.course.rubric, current_grades(state)
        wanted = [kind.name for kind in (rubric.parts_named(parts) if parts else rubric.kinds)]
        solutions, remarks = known_solutions(against, rubric, [path])
        programs = students_in_folder(grades)
        programs += known_programs([*solutions, *kept_solutions(state)], [each.who for each in grades], rubric)
        programs = [each for each in dict.fromkeys(programs) if each.part in wanted]
        yield Candidates(rubric, programs, remarks, state.folder)


def of_downloads(
    paths: Sequence[Path], against: Sequence[Path], parts: Sequence[str], rubric: Rubric, layout: str
) -> Candidates:
    names = tuple(kind.name for kind in rubric.parts_named(parts)) if parts else ()
    students, known = handed_in(paths, rubric, layout, names), known_solutions(against, rubric, paths)
    programs = students_in_download(students.solutions)
    programs += known_programs(known.solutions, [each.who for each in students.solutions], rubric)
    return Candidates(rubric, programs, students.remarks + known.remarks)
