"""The files that a rubric names, as they lie beside the folder's rubric.toml, where staff may edit them."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from harness.classroom.store.folder import FILES, OWN_NAMES, ClassFolder
from harness.classroom.store.kept_files import digest_of
from harness.model.rubric import Rubric, reader_of
from harness.support.errors import InputError

# By path from the rubric.
Digests = Mapping[str, str]


class Copies(NamedTuple):
    edited: dict[str, bytes]
    # Missing or cut short.
    damaged: list[str]


def digests_of(files: Mapping[str, bytes]) -> Digests:
    return {name: digest_of([data]) for name, data in files.items()}


def _bytes_at(folder: ClassFolder, name: str) -> bytes | None:
    return reader_of(folder.path, None)(name) if (folder.path / name).exists() else None


def copies_in(folder: ClassFolder, recorded: Mapping[str, bytes], written: Sequence[Digests]) -> Copies:
    """The copies that are none of the versions which msweep has `written`, of which the last is the newest."""
    found = Copies({}, [])
    for name in written[-1]:
        data = _bytes_at(folder, name)
        if data is not None and any(digest_of([data]) == each.get(name) for each in written):
            continue
        if data is None or _is_cut_short(data, recorded[name]):
            found.damaged.append(name)
        else:
            found.edited[name] = data
    return found


def _is_cut_short(data: bytes, whole: bytes) -> bool:
    """Whether it is empty, or stops inside a line. To delete the last lines of a case is an edit."""
    stops_early = whole.endswith(b"\n") and whole.startswith(data) and whole[len(data) :].strip(b"\r\n")
    return not data.strip(b"\0") or bool(stops_early and not data.endswith(b"\n") and whole[len(data)] not in b"\r\n")


def write_copies(folder: ClassFolder, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        if _bytes_at(folder, name) != data:
            folder.write(name, data, is_secret=True)


def check_room(folder: ClassFolder, rubric: Rubric, recorded: Collection[str]) -> None:
    """Refuses a file whose copy would be among the outputs, or would replace a file that the log does not hold."""
    for name, data in rubric.files.items():
        top, *below = PurePosixPath(name.casefold()).parts
        if top in OWN_NAMES and not (top == FILES and below):
            raise InputError(f"the rubric names {name}, but a results folder has a {top} of its own; rename yours")
        if name not in recorded and _bytes_at(folder, name) not in (None, data):
            raise InputError(f"{folder.path / name} is not the file that the rubric names, and is in its way; move it")
