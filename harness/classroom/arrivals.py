"""The students of the downloads that a run was given, on their way into the record."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from harness.classroom.attempts import Store, TrialStore, with_downloads
from harness.classroom.course import Course, Identity, identity_of
from harness.classroom.isolation import Failure, guarded
from harness.classroom.records import StudentRecord
from harness.classroom.stored import Damaged
from harness.classroom.updating import load_cache, recorded_students
from harness.intake.downloads import CANVAS_ID, FOLDER_NAME, Student, read_downloads
from harness.support.errors import InputError

# The ids of these systems are numbers of their own, which may equal anybody's elsewhere.
_NUMBERING = {CANVAS_ID, "brightspace", "moodle"}
# Stands for an attempt until its files have been read.
_NOT_YET_KEPT = "new"


class Arrivals:
    """It writes nothing before `keep`. The downloads can be read until `stack` closes."""

    def __init__(self, paths: Sequence[Path], layout: str, course: Course, stack: ExitStack) -> None:
        folder, self._course = course.folder, course
        # Each is read alone, so that two downloads in one run give what they give in two.
        known = folder.stems()
        downloads = [
            (path, read_downloads([path], course.rubric, stack, folder.path, layout, known)) for path in sorted(paths)
        ]
        students = [student for _, download in downloads for student in download.students]
        self.layouts = {name for _, download in downloads for name in download.layouts}
        self.strays: dict[str, list[str]] = {}
        for path, download in downloads:
            self.strays.setdefault(path.resolve().name, []).extend(download.strays)
        recorded = recorded_students(folder, load_cache(folder), [student.id for student in students])
        self.everybody = {who.id: who for who in recorded}
        self._found: dict[str, list[Student]] = {}
        # Gradescope knows a student by their email until their id is entered.
        owners = {key: who.id for who in recorded for key in (*who.aliases, who.id) if "@" in key}
        for student in sorted(students, key=lambda student: "@" in student.id):
            emails = [key for key in (student.id, *student.aliases) if "@" in key]
            is_by_email = [key for key in emails if key in owners and "@" in student.id + owners[key]]
            key = student.id if student.id in self.everybody or not is_by_email else owners[is_by_email[0]]
            owners |= {email: key for email in emails if email not in owners}
            self._add(key, student)

    def _add(self, key: str, student: Student) -> None:
        who = self.everybody.get(key)
        systems = {student.layout, who.layout} - {FOLDER_NAME} if who and who.attempt else set()
        if len(systems) > 1 and systems & _NUMBERING:
            raise InputError(
                f"the id {key} is in downloads of {' and '.join(sorted(systems))}, and may be two people. "
                "Grade each system's download into a results folder of its own"
            )
        if not (who and who.attempt):
            who = Identity(key, student.name, student.layout, student.section, student.aliases, _NOT_YET_KEPT)
        self.everybody[key] = who
        self._found.setdefault(key, []).append(student)

    def trial_record(self, who: Identity) -> tuple[StudentRecord, Store]:
        """As it will be after `keep`, and where its files can be read until then."""
        store = TrialStore(self._course.folder)
        return self._updated(self._stored(who) or who.bare_record, store), store

    def keep(self) -> dict[str, str]:
        """Stores everybody's new attempts. Returns the cause, by id, for those whose attempts could not be."""
        outcomes = {key: guarded(self._keep_student, self.everybody[key]) for key in self._found}
        return {key: outcome.cause for key, outcome in outcomes.items() if isinstance(outcome, Failure)}

    def _keep_student(self, who: Identity) -> None:
        folder, stored = self._course.folder, self._stored(who)
        record = self._updated(stored or who.bare_record, folder)
        if record != stored:
            folder.store(record)
        self.everybody[who.id] = identity_of(record)

    def _stored(self, who: Identity) -> StudentRecord | None:
        with suppress(FileNotFoundError, Damaged):
            return self._course.folder.record(who.stem)
        return None

    def _updated(self, record: StudentRecord, store: Store) -> StudentRecord:
        return with_downloads(record, self._found.get(record.id, ()), store, self._course.rubric.limits)
