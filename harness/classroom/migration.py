"""From format 1 to format 2. A copy is kept, and the step can be cut short and taken again."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress

from harness.assignments.registry import read_rubric
from harness.classroom import folder as names
from harness.classroom.adjustments import replace_sheets
from harness.classroom.course import usual_parts
from harness.classroom.decisions import ADJUST, COMMENT, PICK
from harness.classroom.folder import ClassFolder, stem_of, writing_to
from harness.classroom.history import Decision
from harness.classroom.measuring import digest_of_terms
from harness.classroom.records import FIRST_FORMAT, StudentRecord
from harness.classroom.stored import FORMAT, Damaged, format_of, stored_text
from harness.intake.submission import answers_to
from harness.support.errors import InputError

COPY = "format-1"
_OF_FORMAT_1 = (
    names.STATE, names.RUBRIC, names.MEASUREMENTS, names.RESULTS, names.FEEDBACK,
    names.GRADES, names.CANVAS, names.INDEX, names.SUMMARY,
)  # fmt: skip
# Format 1 did not remember its sheet. Only these words at the end of a comment tell that a file was picked.
_PICK = re.compile(r"(?P<comment>.*?) ?\((?P<file>(?:[^()]|\([^()]*\))+) was graded\)", re.DOTALL)


def is_outdated(folder: ClassFolder) -> bool:
    return (folder.path / names.STATE).exists() and format_of(folder.path / names.STATE) < FORMAT


def migrate(folder: ClassFolder) -> bool:
    """Call it with the folder opened. Returns whether there was anything to do."""
    if not is_outdated(folder):
        return False
    _keep_a_copy(folder)
    old, state = ClassFolder(folder.path / COPY), folder.state()
    assert state
    rubric = read_rubric(old.path / names.RUBRIC) if (old.path / names.RUBRIC).exists() else read_rubric()
    decisions: list[Decision] = []
    handed_in = []
    for stem in old.stems():
        # A damaged file is reported, or replaced from a download, like any other.
        with suppress(Damaged):
            record = old.record(stem)
            measurements = tuple(
                each._replace(digest=digest_of_terms(each.part.solver, rubric)) if each.digest else each
                for each in record.measurements
            )
            folder.write(f"{names.MEASUREMENTS}/{stem}.json", stored_text(record._replace(measurements=measurements)))
            handed_in.append([each.part.name for each in measurements])
            decisions += (each._replace(from_sheet=True, attempt=FIRST_FORMAT) for each in _adjustments(old, record))
    replace_sheets(folder, decisions, "the last sheet of format 1")
    state.usual_parts = usual_parts(handed_in)
    folder.write(names.STATE, stored_text(state))
    return True


def _keep_a_copy(folder: ClassFolder) -> None:
    copy, unfinished = folder.path / COPY, folder.path / f".{COPY}.unfinished"
    if (copy / names.STATE).exists():
        if (copy / names.STATE).read_bytes() != (folder.path / names.STATE).read_bytes():
            raise InputError(f"{copy} is in the way of a copy of this class, and holds another. Move it away")
        return
    with writing_to(copy):
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(0o700)
        for path in (folder.path / name for name in _OF_FORMAT_1):
            if path.exists():
                (shutil.copytree if path.is_dir() else shutil.copy2)(path, unfinished / path.name)
        unfinished.rename(copy)


def _adjustments(old: ClassFolder, record: StudentRecord) -> Iterator[Decision]:
    """A percent comes back as the points that it took."""
    path = old.path / names.RESULTS / f"{stem_of(record.id)}.json"
    try:
        rows = [
            (row["part"] or "", row["points"], row["comment"]) for row in json.loads(path.read_bytes())["adjustments"]
        ]
    except FileNotFoundError:
        return
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{path} is damaged, and may hold adjustments. Delete it to go on without them") from None
    for part, points, comment in rows:
        files = [each for each in record.measurements if each.part.name == part]
        pick = _PICK.fullmatch(comment)
        if pick and any(answers_to(pick["file"], each.part.file, each.path) for each in files):
            comment = pick["comment"]
            yield Decision(record.id, PICK, part, {"file": pick["file"]}, "" if points else comment)
        elif not points:
            yield Decision(record.id, COMMENT, part, {}, comment)
        if points:
            yield Decision(record.id, ADJUST, part, {"points": points, "percent": 0}, comment)
