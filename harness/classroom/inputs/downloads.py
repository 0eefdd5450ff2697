"""A download as changes for the log: itself, and the attempts in it."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from harness.classroom.decisions.attempts import Attempt, attempts_of
from harness.classroom.decisions.settings import Download
from harness.classroom.grades.course import Identity
from harness.classroom.grades.file_selection import described
from harness.classroom.store.kept_files import KeptFiles, key_of
from harness.classroom.store.log import Change, all_of
from harness.intake.downloads import FOLDER_NAME, Student, read_downloads
from harness.intake.downloads.layouts import WITH_OWN_IDS
from harness.model.rubric import Rubric
from harness.support.errors import InputError


def download_changes(
    paths: Sequence[Path], layout: str, rubric: Rubric, kept: KeptFiles, standing: Sequence[Change], out: Path
) -> list[Change]:
    """Stores the downloads' files, and returns their changes. One that is already `standing` adds nothing."""
    earlier, keys = all_of(standing, Attempt), {each.key for each in all_of(standing, Download)}
    owners, known, changes = _Owners(earlier), sorted({each.student for each in earlier}), list[Change]()
    # Each is read alone, so that two downloads in one run give what they give in two.
    for path in sorted(paths):
        with ExitStack() as stack:
            found = read_downloads([path], rubric, stack, out, layout, known)
            students = (owners.named(each) for each in sorted(found.students, key=lambda each: "@" in each.id))
            attempts = [attempt for each in students for attempt in attempts_of(each, kept, rubric)]
        key = key_of(attempts, sorted(found.strays))
        if key not in keys:
            keys.add(key)
            download = Download(
                name=path.resolve().name,
                key=key,
                students=len(found.students),
                layouts=tuple(sorted(found.layouts)),
                strays=tuple(found.strays),
            )
            changes += described(download, attempts, rubric, kept)
    return changes


class _Owners:
    """Which student of the class each student of a download is."""

    def __init__(self, earlier: Sequence[Attempt]) -> None:
        self._layouts: dict[str, set[str]] = {}
        # Gradescope knows a student by their email until their id is entered.
        self._by_email: dict[str, str] = {}
        for each in earlier:
            self._add(Identity(each.student, each.name, each.layout, aliases=each.aliases))

    def named(self, student: Student) -> Student:
        owners = (self._by_email.get(key) for key in (student.id, *student.aliases))
        by_email = [owner for owner in owners if owner and "@" in student.id + owner]
        if by_email and student.id not in self._layouts:
            student = replace(student, id=by_email[0], aliases=(*student.aliases, student.id))
        self._add(Identity(student.id, student.name, student.layout, aliases=student.aliases))
        systems = self._layouts[student.id] - {FOLDER_NAME}
        if len(systems) > 1 and systems & WITH_OWN_IDS:
            raise InputError(
                f"the id {student.id} is in downloads of {' and '.join(sorted(systems))}, and may be two people. "
                "Grade each system's download into a results folder of its own"
            )
        return student

    def _add(self, who: Identity) -> None:
        self._layouts.setdefault(who.id, set()).add(who.layout)
        for key in (who.id, *who.aliases):
            if "@" in key:
                self._by_email.setdefault(key, who.id)
