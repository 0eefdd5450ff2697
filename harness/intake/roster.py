"""Who is in a download: Canvas's flat list of files, a folder for each student, or an archive for each."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from harness.intake import ARCHIVE_ENDING
from harness.intake.canvas import canvas_name
from harness.intake.entries import A_FOLDER, Entry, folder_entries, inner_entries, open_archive
from harness.intake.members import Allowance
from harness.intake.names import is_a_projects_folder, read_name
from harness.intake.submission import File
from harness.model.rubric import Limits, Rubric
from harness.support.errors import InputError

# What a student's id is: Canvas's user id, its stand-in under anonymous grading, or the name of a folder or archive.
CANVAS_ID, ANONYMOUS_ID, FOLDER_NAME = "canvas", "anonymous", "folder"

# A folder is not bound by the limit on an archive, but a mistaken `/` should not be read to its end.
_FOLDER_ALLOWANCE = 25
_OUTSIDE = ("", "..")
_CANVAS_DOWNLOAD = re.compile(r"submissions( ?\(\d+\)|[-_ ]\d{1,2})?\.zip")


@dataclass(slots=True)
class Student:
    id: str
    name: str
    id_kind: str
    files: list[File] = field(default_factory=list)


class Roster(NamedTuple):
    students: list[Student]
    # The files that belong to no student, each with any reason not to read it.
    strays: list[str]


def read_roster(download: Path, rubric: Rubric, stack: ExitStack, out: Path, known: Collection[str] = ()) -> Roster:
    """`out` is left out if it lies inside the download. A folder with a `known` name is a student's, even alone."""
    limits = rubric.limits
    if download.is_dir():
        entries = folder_entries(download, _FOLDER_ALLOWANCE * limits.archive_entries, without=out)
    else:
        entries = open_archive(download, limits, stack, is_class=True)
    entries = _out_of_canvas_downloads(entries, limits, stack)
    strays = []
    while True:
        strays += [entry for entry in entries if not _has_owner(entry) and entry.path[-1] != A_FOLDER]
        entries = [entry for entry in entries if _has_owner(entry)]
        if not (wrapper := _wrapper([entry for entry in entries if entry.path[-1] != A_FOLDER], known, rubric)):
            break
        entries = [entry._replace(path=entry.path[1:]) for entry in entries if entry.path[0] == wrapper]
    if all(entry.path[-1] == A_FOLDER for entry in entries):
        raise InputError(
            f"{download} holds no submissions: expected Canvas's download, or a folder or a zip for each student. "
            "For one student's files, use msweep grade"
        )
    shown = [f"{entry.shown} ({entry.refusal})" if entry.refusal else entry.shown for entry in strays]
    return Roster(sorted(_students(entries), key=lambda student: student.id), shown)


def _out_of_canvas_downloads(entries: list[Entry], limits: Limits, stack: ExitStack) -> list[Entry]:
    """A folder or a submissions.zip that holds Canvas's files of several students is no student's own."""
    opened = []
    for entry in entries:
        if len(entry.path) == 1 and _CANVAS_DOWNLOAD.fullmatch(entry.path[0]):
            inside = inner_entries(entry, limits, stack, Allowance(limits), is_class=True)
            opened += [inner._replace(archives_around=1) for inner in inside]
        else:
            opened.append(entry)
    ids_in = defaultdict(set)
    for entry in opened:
        if len(entry.path) > 1 and entry.path[0] not in _OUTSIDE and (canvas := canvas_name(entry.path[1])):
            ids_in[entry.path[0]].add(canvas.id)
    downloads = {top for top, ids in ids_in.items() if len(ids) > 1 or _CANVAS_DOWNLOAD.fullmatch(top)}
    return [entry._replace(path=entry.path[1:]) if entry.path[0] in downloads else entry for entry in opened]


def _has_owner(entry: Entry) -> bool:
    if entry.path[0] in _OUTSIDE:
        return False
    return len(entry.path) > 1 or entry.is_archive or canvas_name(entry.path[0]) is not None


def _wrapper(entries: list[Entry], known: Collection[str], rubric: Rubric) -> str | None:
    """The one folder that holds everything, if it is not a student's."""
    tops = {entry.path[0] for entry in entries}
    if len(tops) != 1 or any(len(entry.path) == 1 for entry in entries):
        return None
    if (top := tops.pop()) in known or canvas_name(top):
        return None
    inside = [entry._replace(path=entry.path[1:]) for entry in entries]
    owners = {entry.path[0] for entry in inside if _has_owner(entry)}
    if any(map(canvas_name, owners)):
        return top
    owners = {name for name in owners if not is_a_projects_folder(name)}
    has_source = any(
        len(entry.path) == 1 and not _has_owner(entry) and read_name(entry.path[0], rubric.kinds) for entry in inside
    )
    return top if len(owners) > has_source else None


def _students(entries: list[Entry]) -> list[Student]:
    names_of_id = defaultdict(set)
    for entry in entries:
        if canvas := canvas_name(entry.path[0]):
            names_of_id[canvas.id].add(canvas.student)
    students: dict[str, Student] = {}
    for entry in entries:
        top, *below = entry.path
        if canvas := canvas_name(top):
            student = Student(canvas.id, canvas.student, ANONYMOUS_ID if canvas.anonymous else CANVAS_ID)
            if len(names_of_id[canvas.id]) > 1:
                # Names such as lee_2024_01_project.zip only look like Canvas's, and must not merge two people.
                student = Student(f"{canvas.student}_{canvas.id}", canvas.student, FOLDER_NAME)
            file = File(entry, below[-1] if below else canvas.original, canvas.upload, canvas.late)
        else:
            name = top if below else ARCHIVE_ENDING.sub("", top)
            student = Student(name, name, FOLDER_NAME)
            file = File(entry._replace(path=tuple(below)) if below else entry, entry.path[-1])
        students.setdefault(student.id, student).files.append(file)
    return list(students.values())
