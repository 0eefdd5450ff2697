"""One run of `decide`, `regrade`, `undo` or `log`: it opens the class, and prints what the command did to it."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from harness.classroom.copies.findings import last_search
from harness.classroom.decisions.kinds import Adjust, Extend, Regrade
from harness.classroom.exports.cache import current_grades
from harness.classroom.exports.log_lines import change_words, entry_words, log_lines, moved_lines
from harness.classroom.exports.overview import Overview
from harness.classroom.exports.summary import release_command
from harness.classroom.grades.grade import Grade
from harness.classroom.inputs.rubric_file import Edit, edit_in
from harness.classroom.moves import count_of_reported_moves
from harness.classroom.record import ClassRecord, Entry
from harness.classroom.store.database import Move
from harness.classroom.store.log import Change, all_of
from harness.classroom.update import UpdateOptions, record_rubric_edit, update
from harness.intake.submission import listed
from harness.model.parts import NOT_GRADED
from harness.support.errors import GraderError, InputError
from harness.support.text import one_line
from harness.support.workers import available_cores


class StaffCommand:
    def __init__(
        self, path: Path, author: str, say: Callable[[str], None], staging: Path | None = None, only_reads: bool = False
    ) -> None:
        """Opens the class. If rubric.toml has been edited, it records that first, and prints the totals that moved."""
        self.record, self._say, self._options = (
            ClassRecord(path, staging),
            say,
            UpdateOptions(author, available_cores()),
        )
        with self.record.folder.reading() as opened:
            self._moves_reported = count_of_reported_moves(opened)
        remarks = self.record.remarks
        try:
            edit = edit_in(self.record.state())
        except InputError as error:
            if not only_reads:
                raise
            say(f"This edit is not in force: {one_line(str(error))}")
            return
        if remarks or edit != Edit((), []):
            with self.record.folder.lock():
                remarks += record_rubric_edit(self.record, self._options)
                update(self.record, self._options)
            moves = self._new_moves()
            for line in (*remarks, *(moved_lines(moves, self.record.state()) if moves else ())):
                say(line)

    def overview(self) -> Overview:
        state = self.record.state()
        return Overview(state, current_grades(state), last_search(state.folder))

    def finish(self, entry: Entry, asked: Sequence[Change] = ()) -> bool:
        """Announces the entry, updates the outputs, and returns whether all of its students are graded."""
        changes, say = entry.changes or asked, self._say
        verb = f"Recorded as entry {entry.number}" if entry.number else "Already recorded"
        say(f"{verb}: {entry_words(changes, entry.state, with_names=False, with_comments=False)}.")
        try:
            with self.record.folder.lock():
                overview = update(self.record, self._options._replace(entry=entry.number)).overview
        except (GraderError, OSError) as error:
            raise GraderError(
                f"the decision is safe, but the outputs are not up to date; run msweep class --out "
                f"{self.record.folder.path}. The cause: {error}"
            ) from None
        subjects, moves = list(entry.state.history.subjects(changes)), self._new_moves()
        owners = (overview.roll.by_any_id.get(each.student) for each in subjects)
        grades = [overview.by_id[key] for key in dict.fromkeys(who.id for who in owners if who)]
        if len(grades) == 1:
            own = [move for move in moves if move.student == grades[0].who.id and move.entry == entry.number]
            moves = [move for move in moves if move not in own]
            for line in self._outcome(grades[0], own[0].before if own else "", entry.changes, overview):
                say(line)
        if moves or len(grades) != 1:
            for line in moved_lines(moves, self.record.state()):
                say(line)
        return all(grade.status != NOT_GRADED for grade in grades)

    def _new_moves(self) -> list[Move]:
        with self.record.folder.reading() as opened:
            moves, self._moves_reported = opened.moves(self._moves_reported), opened.count_of_moves()
        return moves

    def _outcome(self, grade: Grade, before: str, changes: Sequence[Change], overview: Overview) -> Iterator[str]:
        state = overview.state
        out_of = "" if grade.so_far is None else f" / {grade.max_points:g}"
        yield f"{grade.label}: {f'{before} -> ' if before else ''}{grade.shown_total}{out_of}"
        if all_of(changes, Regrade):
            # Points that were given by hand for the old file would otherwise count twice, unnoticed.
            for each in all_of(state.student(grade.who.id).decisions, Adjust):
                yield f"  Still counts: {change_words(each, state)}"
        yield from self._open_cases(grade, overview, "Still open")
        if all_of(changes, Extend) and not before:
            yield "The extension moves no points now."

    def _open_cases(self, grade: Grade, overview: Overview, word: str) -> Iterator[str]:
        for case in overview.cases_by_student.get(grade.who.id, ()):
            yield f"  {'Held' if case.holds else word}, {case.kind}: {one_line(case.message)}"
            if case.holds:
                yield f"    To settle it: {release_command(case, str(self.record.folder.path))}."

    def descriptions(self, typed: Sequence[str]) -> Iterator[str]:
        overview = self.overview()
        for key in dict.fromkeys([overview.roll.find(each).id for each in typed]):
            grade = overview.by_id[key]
            yield f"{grade.label}: {grade.shown_total}" + (f" ({one_line(grade.why_zero)})" if grade.why_zero else "")
            for number, attempt in enumerate(overview.state.student(key).attempts, 1):
                yield f"  Attempt {number}: {one_line(listed(attempt.paths)) or 'no files'}"
            yield from self._open_cases(grade, overview, "Open")
            yield from (f"  {line}" for line in self.log(key))

    def log(self, student_id: str | None) -> Iterator[str]:
        with self.record.folder.reading() as opened:
            state, moves = self.record.state_in(opened), opened.moves()
        is_gone = student_id not in state.roll.students and any(move.student == student_id for move in moves)
        ids = [] if student_id is None else [student_id] if is_gone else state.roll.find(student_id).ids
        return log_lines(state, moves, ids)
