"""Converts a folder of format 1 or 2, such that a kill at any point loses nothing and the next command goes on.

The new record and the copy are first made whole in a hidden folder, while the old class stays as it is. Moving
class.json into the copy then decides the matter. record.db comes last, once nothing is left to convert a second time.
"""

import os
import shutil
from itertools import count
from pathlib import Path

from harness.classroom.migration.old_records import HISTORY, MEASUREMENTS, SEARCH, STATE, copy_name
from harness.classroom.store import database, writing_to
from harness.classroom.store.folder import CANVAS, DATABASE, FILES, OUTPUTS, RUBRIC, UPLOAD, ClassFolder
from harness.classroom.store.log import History

_WORK, _COPY = ".converting", "copy"
# The note in which the new record names the copy's folder.
_NAME_OF_THE_COPY = "copy of the old format"
# These leave the folder for the copy: the old record, its caches and lock, and grades that could still be uploaded.
_MOVED = (STATE, HISTORY, f"{HISTORY}-journal", MEASUREMENTS, SEARCH, ".grades.json", ".writing", UPLOAD, CANVAS)
_COPIED = (RUBRIC, *(name for name in OUTPUTS if name not in _MOVED))


def is_outdated(path: Path) -> bool:
    """Whether the folder has an earlier format, even if it has lost its class.json, which `convert` then reports."""
    if os.path.exists(path / DATABASE):
        return False
    has_measurements = os.path.isdir(path / MEASUREMENTS) and os.path.isfile(path / RUBRIC)
    return os.path.isfile(path / STATE) or has_measurements or _is_decided(path)


def convert(folder: ClassFolder) -> str:
    """Converts the folder, and returns a sentence for staff. Hold the folder's lock."""
    path, work = folder.path, folder.path / _WORK
    if not _is_decided(path):
        _discard(work)
        try:
            _prepare(path, work)
        except BaseException:
            _discard(work)
            raise
    with database.transaction(work / DATABASE) as opened:
        copy, sentence = opened.note(_NAME_OF_THE_COPY), opened.history(History()).changes[-1].words()
    with writing_to(path):
        if (work / _COPY).exists():
            for name in _MOVED:
                if os.path.lexists(path / name):
                    os.rename(path / name, work / _COPY / name)
            os.rename(work / _COPY, path / copy)
        os.rename(work / DATABASE, path / DATABASE)
        shutil.rmtree(work, ignore_errors=True)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _is_decided(path: Path) -> bool:
    copy = path / _WORK / _COPY
    return os.path.exists(path / _WORK / DATABASE) and (os.path.exists(copy / STATE) or not os.path.exists(copy))


def _discard(work: Path) -> None:
    """Deletes an unfinished conversion. The record goes first, since on its own it would look finished."""
    with writing_to(work):
        (work / DATABASE).unlink(missing_ok=True)
        if work.exists():
            shutil.rmtree(work)


def _prepare(path: Path, work: Path) -> None:
    """Builds the new record in `work`. Outside that folder it only adds kept files."""
    from harness.classroom.migration.new_record import write_record
    from harness.classroom.migration.old_class import read_old_class

    old = read_old_class(path)
    first = copy_name(old.state.format)
    copy = next(name for n in count(1) if not os.path.lexists(path / (name := f"{first}-{n}" if n > 1 else first)))
    puzzle = [old.rubric.puzzle.file_name] if old.rubric.puzzle.is_a_file else []
    # Format 1 had no kept files, so any that are there are from an earlier try.
    kept = [FILES] if old.state.format > 1 else []
    with writing_to(path / copy):
        work.mkdir(0o700)
        (work / _COPY).mkdir(0o700)
        for each in (path / name for name in (*_COPIED, *kept, *puzzle)):
            if each.is_dir():
                shutil.copytree(each, work / _COPY / each.name, symlinks=True)
            elif each.exists():
                shutil.copy2(each, work / _COPY)
    database.create(work / DATABASE)
    with database.transaction(work / DATABASE, writes=True) as opened:
        write_record(opened, old, copy)
        opened.put_note(_NAME_OF_THE_COPY, copy)
