"""Who is in a class's downloads, and which files are theirs. Each system has one small reader."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from harness.intake.downloads.claims import ANONYMOUS_ID, CANVAS_ID, FOLDER_NAME, FOLDERS, Context
from harness.intake.downloads.layouts import CHOICES, LAYOUTS
from harness.intake.downloads.students import Student, students_of
from harness.intake.downloads.walk import Walk
from harness.intake.entries import folder_entries, open_archive
from harness.model.rubric import Rubric
from harness.support.errors import InputError

__all__ = ["ANONYMOUS_ID", "CANVAS_ID", "FOLDER_NAME", "LAYOUTS", "Downloads", "Student", "read_downloads"]

# A folder is not bound by the limit on an archive, but a mistaken `/` should not be read to its end.
_FOLDER_ALLOWANCE = 25


class Downloads(NamedTuple):
    # Those of LAYOUTS that were read, in its order.
    layouts: tuple[str, ...]
    # In the order of their ids.
    students: list[Student]
    # The files that belong to no student, each with any reason not to read it.
    strays: list[str]


def read_downloads(
    paths: Sequence[Path], rubric: Rubric, stack: ExitStack, out: Path, layout: str = "", known: Collection[str] = ()
) -> Downloads:
    """Reads folders and archives as one class, whatever their order. The files can be read until `stack` closes.

    `out` is left out if it lies inside a download. `layout` is one of LAYOUTS, or empty to go by the names.
    `known` holds the ids already in the class: a folder with such a name is a student's, even alone.
    Raises InputError for a download that cannot be opened, or that fits no layout or two.
    """
    if layout and layout not in LAYOUTS:
        raise InputError(f"there is no layout {layout}. {CHOICES}")
    limits, context = rubric.limits, Context(rubric, layout, frozenset(known))
    claims, strays = [], set()
    for _, path in sorted({path.resolve(): path for path in paths}.items()):
        if path.is_dir():
            entries = folder_entries(path, _FOLDER_ALLOWANCE * limits.archive_entries, without=out)
        else:
            entries = open_archive(path, limits, stack, is_class=True)
        walk = Walk(path, context, stack)
        walk.read(entries)
        if not walk.claims and layout:
            raise InputError(f"{path} holds no submissions in the layout {layout}. {CHOICES}")
        if not walk.claims:
            raise InputError(
                f"{path} holds no submissions in any known layout. {CHOICES}. For one student's files, use msweep grade"
            )
        claims += walk.claims
        strays.update(walk.strays)
    read = {{ANONYMOUS_ID: CANVAS_ID, FOLDER_NAME: FOLDERS}.get(claim.layout, claim.layout) for claim in claims}
    return Downloads(tuple(name for name in LAYOUTS if name in read), students_of(claims, context), sorted(strays))
