"""Which file counts for each part: the one that staff decided on, or else the one from the newest attempt."""

from collections.abc import Sequence

from harness.classroom.attempts import Store, files_of
from harness.classroom.course import Course
from harness.classroom.decisions import PICK, REGRADE, latest
from harness.classroom.history import Decision
from harness.classroom.records import Attempt, Measurement, Selection, StudentRecord
from harness.intake import ARCHIVE_ENDING
from harness.intake.downloads import FOLDER_NAME
from harness.intake.submission import AMBIGUOUS, Choice, NoSuchFile, Note, answers_to, choose_files
from harness.model.parts import Solver
from harness.model.rubric import Rubric
from harness.support.errors import InputError

# A note for the student, which needs no person.
EARLIER = "earlier attempt"


def newest_files(record: StudentRecord, course: Course, store: Store) -> Selection:
    """An earlier attempt supplies the parts that later ones lack. A student's folder stands for all that they have."""
    attempts = record.attempts[-1:] if record.id_kind == FOLDER_NAME else record.attempts
    if not attempts:
        return Selection()
    found = _selection(attempts[-1], course, store)
    newest_has_none = not found.measurements
    for number in range(len(attempts) - 1, 0, -1):
        taken = {each.part.name for each in found.measurements}
        if found.damage or taken >= set(course.named_parts or [kind.name for kind in course.rubric.kinds]):
            break
        earlier = _selection(attempts[number - 1], course, store)
        for each in earlier.measurements:
            if (name := each.part.name) not in taken and (each.part.source or not earlier.damage):
                message = f"{each.path} is from attempt {number}, since no later one has a file for {name}"
                note = Note(AMBIGUOUS if newest_has_none else EARLIER, message, name)
                found = _with_part(found, each, [*(note for note in earlier.notes if note.part == name), note])
    return found


def with_decisions(found: Selection, record: StudentRecord, course: Course, decisions: Sequence[Decision]) -> Selection:
    for kind in course.rubric.parts_named(course.named_parts) if course.named_parts else course.rubric.kinds:
        decision = latest(decisions, REGRADE, PICK, part=kind.name)
        if decision and decision.kind == REGRADE:
            values = decision.values
            source = b"".join(course.folder.chunks(values["digest"])).decode()
            part = kind.new_part(Solver(kind.name, values["file"], values["language"], source))
            # It is as late as the file that it replaces.
            replaced = next((each for each in found.measurements if each.part.name == kind.name), Measurement(part))
            found = _with_part(found, replaced._replace(part=part), [])
        elif decision:
            try:
                picked = picked_files(decision, record, course, course.folder)
            except InputError as error:
                found = found._replace(notes=(*found.notes, Note(AMBIGUOUS, f"the pick fails: {error}", kind.name)))
                continue
            notes = [note for note in picked.notes if note.part == kind.name and note.kind != AMBIGUOUS]
            chosen = next((each for each in picked.measurements if each.part.name == kind.name), None)
            found = _with_part(found, chosen, notes) if chosen else found
            found = found._replace(damage=found.damage or picked.damage)
    order = [kind.name for kind in course.rubric.kinds]
    return found._replace(measurements=tuple(sorted(found.measurements, key=lambda each: order.index(each.part.name))))


def picked_files(pick: Decision, record: StudentRecord, course: Course, store: Store) -> Selection:
    """Raises InputError if the pick fits no file, or several."""
    name, key = pick.values.get("file", ""), pick.values.get("attempt")
    first_error: InputError | None = None
    for attempt in reversed(record.attempts):
        if key not in (None, attempt.key):
            continue
        try:
            found = _selection(attempt, course, store, {} if _holds_all(name, attempt) else {pick.part: name})
        except NoSuchFile as error:
            first_error = first_error or error
            continue
        if not any(pick.part in ("", each.part.name) for each in found.measurements):
            raise InputError(f"that attempt has no file for {pick.part or 'any part'}, only {found.listing}")
        return found
    raise first_error or InputError(f"{record.id} has handed in no such attempt")


def _holds_all(name: str, attempt: Attempt) -> bool:
    """Whether the name is none, or that of the attempt's own archive or folder."""
    tops = {file.path[0] for file in attempt.files if len(file.path) > 1 or ARCHIVE_ENDING.search(file.path[0])}
    return not name or tops == {name}


def _with_part(found: Selection, chosen: Measurement, notes: Sequence[Note]) -> Selection:
    name = chosen.part.name
    return found._replace(
        measurements=(*(each for each in found.measurements if each.part.name != name), chosen),
        notes=(*(note for note in found.notes if note.part != name), *notes),
    )


def _selection(attempt: Attempt, course: Course, store: Store, picked: dict[str, str] | None = None) -> Selection:
    rubric = course.rubric
    if attempt.chosen is None:
        found = choose_files(files_of(attempt, store), rubric, course.named_parts, picked)
        measurements = tuple(_unplayed(choice, rubric) for choice in found.choices.values())
        return Selection(measurements, tuple(found.notes), found.listing, found.damage)
    wanted = course.named_parts or [kind.name for kind in rubric.kinds]
    kept = {each.part.name: each for each in attempt.chosen.measurements if each.part.name in wanted}
    for part, name in (picked or {}).items():
        if part not in kept or not answers_to(name, kept[part].part.file, kept[part].path):
            raise NoSuchFile(f"to pick {name}, give the download that holds it")
    return attempt.chosen._replace(measurements=tuple(kept.values()))


def _unplayed(choice: Choice, rubric: Rubric) -> Measurement:
    content = choice.content
    part = rubric.kind(content.part).new_part(content) if isinstance(content, Solver) else content
    return Measurement(
        part, "", choice.path, choice.upload, choice.late, choice.time.isoformat() if choice.time else ""
    )
