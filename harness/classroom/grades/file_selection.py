"""Which parts a download has files for, and which of a student's files could count for each part."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from harness.classroom.decisions.attempts import Attempt
from harness.classroom.decisions.kinds import Pick, Regrade
from harness.classroom.decisions.settings import Download
from harness.classroom.grades.course import Course, Student
from harness.classroom.grades.isolation import Failure, guarded
from harness.classroom.store import FolderError
from harness.classroom.store.kept_files import KeptFiles
from harness.classroom.store.log import Change, all_of
from harness.intake import ARCHIVE_ENDING
from harness.intake.names import Fit, is_called
from harness.intake.solvers import with_own_headers
from harness.intake.submission import (
    AMBIGUOUS,
    NO_PART,
    Choice,
    File,
    NoSuchFile,
    Note,
    Submission,
    choose_files,
    headers_called,
)
from harness.model.kind import Kind
from harness.model.parts import Part, Solver
from harness.model.rubric import Rubric
from harness.support.errors import InputError
from harness.support.headers import apart, carried, included, left_to_students

# A note for the student, which needs no person.
EARLIER = "earlier attempt"


class Rank(IntEnum):
    """How likely a file is to be the work for a part. A smaller rank wins, even over a newer file."""

    NAMED_FOR_THE_PART = 0
    OTHER_SOURCE = 1
    SHELL = 2
    UNUSABLE = 3


class Candidate(NamedTuple):
    # With nothing measured.
    part: Part
    # The key of its attempt, or the digest of a regraded file.
    attempt: str = ""
    # Of the attempt, counted from 1.
    number: int = 0
    rank: Rank = Rank.NAMED_FOR_THE_PART
    path: str = ""
    notes: tuple[Note, ...] = ()
    # The earliest and the latest date that the file has in the downloads that hold it.
    dates: tuple[float, float] = (0, 0)
    # These four are as in the download's File.
    upload: int = 0
    late: bool | None = None
    time: datetime | None = None
    due: datetime | None = None

    def is_older_than(self, other: "Candidate") -> bool:
        """Whether it is known to be older. If nothing tells, neither file is older than the other."""
        return self.upload < other.upload if self.upload and other.upload else self.dates[1] < other.dates[0]


def newest(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The newest file of the best rank. If the dates do not tell, all that may be newest, the likeliest first."""
    rank = min(each.rank for each in candidates)
    equals = [each for each in candidates if each.rank == rank]
    left = [each for each in equals if not any(map(each.is_older_than, equals))] or equals
    return sorted(left, key=lambda each: (each.dates[1], each.number), reverse=True)


class HandedIn:
    """One student's files. Nothing here depends on the order in which the downloads came."""

    def __init__(self, student: Student, course: Course) -> None:
        self._student, self._course, self.attempts = student, course, student.attempts
        # By the number of an attempt and a part: why it is unclear which header completes its file.
        self.doubts: dict[tuple[int, str], str] = {}
        self._headers: dict[tuple[int, str], list[tuple[File, str]]] = {}
        self._found: list[Submission] = []
        for number in range(1, len(self.attempts) + 1):
            self._found.append(self._choose(number))
        # By part, oldest first.
        self.candidates: dict[str, list[Candidate]] = {}
        for number, found in enumerate(self._found, 1):
            for name in found.choices:
                self.candidates.setdefault(name, []).append(self._candidate(found, name, number))
        last = self._found[-1] if self._found else Submission()
        # Of the newest attempt: its files, and what concerns no one part.
        self.listing, self.notes = last.listing, [note for note in last.notes if not note.part]

    def damage(self, part: str) -> str:
        """Why a file that may be the part's newest could not be read, through no fault of the student's."""
        usable = (each.number for each in self.candidates.get(part, ()) if each.part.source)
        return next((each.damage for each in self._found[max(usable, default=0) :] if each.damage), "")

    def is_among(self, seen: Collection[str], file: Candidate) -> bool:
        """Whether an attempt or regraded file whose key is in `seen` has the same source as `file`."""
        others = self.candidates.get(file.part.name, ())
        return any(each.attempt in seen and each.part.source == file.part.source for each in (file, *others))

    def regraded(self, regrade: Regrade) -> Candidate:
        name = f"{regrade.file}, which was regraded for {regrade.student}"
        source = self._course.folder.files.read(regrade.digest, name).decode()
        solver = Solver(regrade.part, regrade.file, regrade.language, source)
        return Candidate(self._course.rubric.kind(regrade.part).new_part(solver), regrade.digest)

    def picked(self, pick: Pick) -> dict[str, Candidate]:
        """The file that a pick chooses for each part. Raises InputError if it fits no file, or several."""
        first_error: InputError | None = None
        for number, attempt in reversed(list(enumerate(self.attempts, 1))):
            if attempt.key not in ([pick.attempt] if pick.attempt else pick.seen):
                continue
            try:
                found = self._choose(number, {} if _holds_all(pick.file, attempt) else {pick.part: pick.file})
            except NoSuchFile as error:
                first_error = first_error or error
                continue
            found.notes = [note for note in found.notes if note.kind != AMBIGUOUS]
            if not (names := [name for name in found.choices if pick.part in ("", name)]):
                raise InputError(f"that attempt has no file for {pick.part or 'any part'}, only {found.listing}")
            return {name: self._candidate(found, name, number) for name in names}
        raise first_error or InputError(f"{self._student.who.id} has handed in no such attempt")

    def _choose(self, number: int, picked: dict[str, str] | None = None) -> Submission:
        course, attempt = self._course, self.attempts[number - 1]
        found = choose_files(attempt.opened(course.folder.files), course.rubric, course.named_parts, picked)
        for kind in course.rubric.kinds if number > 1 else ():
            if kind.has_cases and kind.languages == ("c",):
                self._complete(found, number, kind)
        return found

    def _headers_called(self, name: str, number: int) -> list[tuple[File, str]]:
        if (number, name) not in self._headers:
            files = self.attempts[number - 1].opened(self._course.folder.files)
            self._headers[number, name] = headers_called(name, files, self._course.rubric)
        return self._headers[number, name]

    def _complete(self, found: Submission, number: int, kind: Kind) -> None:
        """Takes the headers or the C file that an attempt lacks from earlier ones. The whole is as late as it is."""
        own = found.choices.get(kind.name)
        earlier = (each.choices.get(kind.name) for each in reversed(self._found[: number - 1]))
        base = own or next((each for each in earlier if each and _rank(each) < Rank.SHELL), None)
        if not base or not isinstance(base.content, Solver):
            return
        held, taken, doubts = carried(base.content.source), dict[str, tuple[int, File]](), list[str]()

        def text_of(name: str) -> str | None:
            numbers = ([] if own else [number]) + ([] if name in held else [*range(number - 1, 0, -1)])
            copies = [(at, *each) for at in numbers for each in self._headers_called(name, at)]
            if name in kind.staff_files or not copies:
                return held.get(name)
            at, file, text = copies[0]
            # Only the system's own count tells for certain which of two earlier headers is the newer.
            rivals = {each for other, _, each in copies if other == at or not (file.upload or at == number)}
            if len(rivals) > 1:
                doubts.append(f"attempt {number} may be meant for any of {len(rivals)} different files called {name}")
            taken[name] = at, file
            return text

        solver = with_own_headers(base.content._replace(source=apart(base.content.source)[0]), kind, text_of)
        new = [file for at, file in taken.values() if at == number]
        if solver == base.content or not (own or new):
            return
        words = [f"{name} was taken from attempt {at}" for name, (at, _) in taken.items() if at != number]
        if not own:
            file = max(new, key=lambda each: each.upload)
            base = base._replace(
                path=file.entry.shown, upload=file.upload, late=file.late, time=file.time, due=file.due
            )
            words.append(f"{solver.file} was taken from an earlier attempt, and built with the newer {file.name}")
            if len(new) == len(self.attempts[number - 1].paths):
                found.notes = [note for note in found.notes if note.kind != NO_PART]
        found.choices[kind.name] = base._replace(content=solver)
        found.notes += [Note(EARLIER, each, kind.name) for each in words]
        if doubts:
            self.doubts[number, kind.name] = doubts[0]

    def _candidate(self, found: Submission, name: str, number: int) -> Candidate:
        choice, key, kind = found.choices[name], self.attempts[number - 1].key, self._course.rubric.kind(name)
        part = kind.new_part(choice.content) if isinstance(choice.content, Solver) else choice.content
        files = (file for each in self._student.copies if each.key == key for file in each.files)
        dates = [file.modified for file in files if f"{choice.path}/".startswith(f"{'/'.join(file.path)}/")] or [0]
        return Candidate(
            *(part, key, number, Rank.UNUSABLE if kind.refuses(part.language) else _rank(choice), choice.path),
            *(tuple(note for note in found.notes if note.part == name), (min(dates), max(dates))),
            upload=choice.upload,
            late=choice.late,
            time=choice.time,
            due=choice.due,
        )


def _rank(choice: Choice) -> Rank:
    if not isinstance(choice.content, Solver):
        return Rank.UNUSABLE
    if choice.is_shell:
        return Rank.SHELL
    return Rank.NAMED_FOR_THE_PART if choice.fit <= Fit.SIMILAR_NAME else Rank.OTHER_SOURCE


def _holds_all(name: str, attempt: Attempt) -> bool:
    """Whether `name` means the whole attempt: it is empty, or names the attempt's own archive or folder."""
    tops = {file.path[0] for file in attempt.files if len(file.path) > 1 or ARCHIVE_ENDING.search(file.path[0])}
    return not name or tops == {name}


def described(download: Download, attempts: Sequence[Attempt], rubric: Rubric, kept: KeptFiles) -> list[Change]:
    """The download and its attempts, with a note of the parts that each has files for under this rubric."""
    own, is_strange = [], bool(attempts)
    for attempt in attempts:
        found = guarded(lambda files: choose_files(files, rubric, (), None), attempt.opened(kept))
        choices = (Submission() if isinstance(found, Failure) else found).choices
        is_strange = is_strange and not any(map(_is_named, choices.values())) and not _has_a_header(attempt, rubric)
        own.append(replace(attempt, download=download.key, parts=tuple(choices)))
    return [replace(download, has_strange_names=is_strange, usual_files=_usual_files(rubric)), *own]


def described_afresh(changes: Sequence[Change], rubric: Rubric, kept: KeptFiles) -> Sequence[Change]:
    """The changes, with each download described again if the rubric now asks for other file names."""
    fresh: dict[int, Change] = {}
    for download in all_of(changes, Download):
        if download.usual_files not in ((), _usual_files(rubric)):
            attempts = [each for each in all_of(changes, Attempt) if each.download == download.key]
            # Grading stops at a damaged file. Reading the log must not, or giving the file again could not mend it.
            with suppress(FolderError):
                fresh |= {each.number: each for each in described(download, attempts, rubric, kept)}
    return [fresh.get(each.number, each) for each in changes] if fresh else changes


def _is_named(choice: Choice) -> bool:
    """Whether the file is named for its part. One like P1-2.txt counts only if it can be read as source."""
    return choice.fit <= Fit.SIMILAR_NAME or (choice.fit == Fit.NAME_ONLY and isinstance(choice.content, Solver))


def _has_a_header(attempt: Attempt, rubric: Rubric) -> bool:
    """Whether it holds a header that is named like a C part, or that the part's starter or driver includes."""
    return any(
        is_called(file.name, name)
        for kind in rubric.kinds
        if kind.has_cases and kind.languages == ("c",)
        for name in (f"{kind.file[:-2]}.h", *included([kind.starter]), *left_to_students(kind.staff_files))
        for file in attempt.files
    )


def _usual_files(rubric: Rubric) -> tuple[str, ...]:
    return tuple(kind.usual_file for kind in rubric.kinds)
