"""The record of format 3 for an old class: all that it held as entry 1, its history, and a last entry that says so."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timezone

from harness.classroom.decisions.attempts import Attempt
from harness.classroom.decisions.kinds import Pick
from harness.classroom.decisions.settings import Column, Converted, Download, KnownSolutions, Parts, Roster, Sandbox
from harness.classroom.inputs.rubric_file import Written, note_as_written, rubric_changes
from harness.classroom.migration import format_1
from harness.classroom.migration.old_class import OldClass
from harness.classroom.migration.old_decisions import EARLIER_SHEETS, HistoryConverter, LogWriter
from harness.classroom.migration.old_measurements import baseline_of, measurements_of
from harness.classroom.migration.old_records import OldAttempt, OldStudent, in_force
from harness.classroom.store.database import Database, Move
from harness.classroom.store.kept_files import key_of
from harness.classroom.store.log import Change
from harness.intake.submission import choose_files
from harness.reports import wording

_AUTHOR, _DOWNLOAD = "msweep", "earlier downloads"


def write_record(opened: Database, old: OldClass, copy: str) -> None:
    """Writes the new record.db. `copy` names the folder in which the old files will be."""
    log, now = LogWriter(), datetime.now(timezone.utc).isoformat(timespec="seconds")
    log.begin(_AUTHOR, old.history[0].time if old.history else now)
    keys = {each.id: {one.key: _key(each, one) for one in format_1.old_attempts(each)} for each in old.students}
    for change in (*_settings(old), *_downloads(old), *baseline_of(old)):
        log.add(change)
    HistoryConverter(old, keys, log).convert()
    # The next update lists each total that differs from the old one under the entry after this.
    opened.put_note("settled", str(log.entry))
    opened.add_moves(_old_totals(old))
    log.begin(_AUTHOR, now)
    log.add(Converted(text=_in_words(old, copy)))
    opened.append(log.changes)
    opened.put_measurements(measurements_of(old))
    note_as_written(opened, Written(old.rubric_text, old.rubric.puzzle.text))


def _in_words(old: OldClass, copy: str) -> str:
    words = f"the folder was converted from format {old.state.format}, and a copy of what it held is in {copy}/"
    if any(each.from_sheet for each in in_force(old.history)):
        words += f'. Its sheets are now one, "{EARLIER_SHEETS}", which class --no-adjust --adjust FILE replaces'
    return words


def _settings(old: OldClass) -> Iterator[Change]:
    state = old.state
    yield from rubric_changes(old.rubric, None)
    if state.parts:
        yield Parts(names=tuple(state.parts))
    if state.assignment:
        yield Column(title=state.assignment)
    if state.roster_digest:
        yield Roster(name=state.roster_name, digest=state.roster_digest)
    if state.unconfined or state.require_sandbox:
        yield Sandbox(unconfined=state.unconfined, every_layer=state.require_sandbox)
    if state.known_digest:
        yield KnownSolutions(digest=state.known_digest, origins=tuple(state.known_origins))


def _downloads(old: OldClass) -> Iterator[Change]:
    """The old class's downloads. Only ownerless files are known by theirs, since that was not kept for attempts."""
    for name, strays in old.state.strays.items():
        yield Download(name=name, key=key_of(_DOWNLOAD, name), strays=tuple(strays))
    students = [each for each in old.students if format_1.old_attempts(each)]
    layouts = tuple(old.state.layouts or sorted({each.id_kind for each in students}))
    yield Download(name=_DOWNLOAD, key=key_of(_DOWNLOAD), students=len(students), layouts=layouts)
    for student in students:
        for attempt in format_1.old_attempts(student):
            yield from _attempt(old, student, attempt)


def _key(student: OldStudent, attempt: OldAttempt) -> str:
    """The new key of an old attempt. Students who share a key are a group."""
    return key_of(attempt.key, student.id)[:16] if attempt.chosen else attempt.key


def _attempt(old: OldClass, student: OldStudent, given: OldAttempt) -> Iterator[Change]:
    kept = old.folder.files
    attempt = Attempt(
        student=student.id,
        key=_key(student, given),
        files=format_1.files_of(given.chosen, student.id_kind, kept) if given.chosen else given.files,
        download=key_of(_DOWNLOAD),
        name=student.student,
        layout=student.id_kind,
        section=student.section,
        aliases=student.aliases,
    )
    found = choose_files(attempt.opened(kept), old.rubric, old.state.parts).choices
    chosen = given.chosen.measurements if given.chosen else ()
    yield replace(attempt, parts=tuple(dict.fromkeys([*found, *(each.part.name for each in chosen)])))
    if len(format_1.old_attempts(student)) > 1:
        return
    # Format 1 went on grading a file that an earlier sheet had picked.
    for each in chosen:
        name = each.part.name
        is_found = name in found and found[name].content.source == each.part.source
        if each.part.source and not is_found and not _is_picked(old, student.id, name):
            yield Pick(student=student.id, part=name, file=each.path, seen=(attempt.key,))


def _is_picked(old: OldClass, student: str, part: str) -> bool:
    return any((each.kind, each.student, each.part) == ("pick", student, part) for each in old.history)


def _old_totals(old: OldClass) -> Iterator[Move]:
    """The totals that the old folder showed, written as the log shows totals."""
    verdicts = {(each.student, each.kind) for each in in_force(old.history)}
    for key, total in old.state.totals.items():
        if total is not None:
            shown = wording.points(total)
        elif old.shown.get(key, {}).get("status") == "held":
            shown = f"held at {wording.points(0)}"
        else:
            shown = "excluded" if (key, "exclude") in verdicts else "excused" if (key, "excuse") in verdicts else ""
        yield Move(1, key, "", shown or "not graded")
