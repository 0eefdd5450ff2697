"""Keeps a students' kit and what is secret in separate folders."""

import tarfile
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from harness.model.rubric import FILE_NAME, Rubric
from harness.support.errors import InputError
from harness.support.files import is_results_folder

# Where the bundles for Gradescope, PrairieLearn and Autolab's tar have a file that only msweep writes.
_MARKS = ("not-graded.txt", "tests/not-graded.txt", "msweep/not-graded.txt")
_AUTOLAB = {"autograde.tar", "autograde-Makefile"}
_MOST_OF_A_RUBRIC = 16 << 20


def _content(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_MOST_OF_A_RUBRIC)
    return b""


def kit_around(folder: Path, rubric_file: str = "") -> Path | None:
    """The kit that the folder is, or is in. One that its maker works in, as `init` invites, is not for handing out."""
    folder = folder.resolve()
    for each in (folder, *folder.parents):
        text = _content(each / FILE_NAME)
        has_guide = b"msweep" in _content(each / ".devcontainer/devcontainer.json")
        is_in_use = bool(rubric_file) and Path(rubric_file).resolve() == each / FILE_NAME
        is_in_use |= b"\n[[part]]" not in b"\n" + text and Path.cwd().is_relative_to(each)
        if text and (has_guide or b"\nhidden_cases =" in text) and not is_in_use:
            return each
    return None


def _is_secret_bundle(path: Path) -> bool:
    with suppress(OSError, ValueError, zipfile.BadZipFile, tarfile.TarError):
        if path.suffix.lower() == ".zip" and path.is_file():
            with zipfile.ZipFile(path) as archive:
                names = set(archive.namelist())
            return not names.isdisjoint(_MARKS) or names >= _AUTOLAB
        if path.name == "autograde.tar" and path.is_file():
            with tarfile.open(path) as tar:
                return not set(tar.getnames()).isdisjoint(_MARKS)
        return path.name == "tests" and (path / _MARKS[0]).is_file()
    return False


def refuse_bundles_in(folder: Path) -> None:
    """Looks in the folder and in those directly below it."""
    if bundle := next(filter(_is_secret_bundle, [*folder.glob("*"), *folder.glob("*/*")]), None):
        raise InputError(f"{bundle} is an autograder, which students must not get; move it out of the kit's folder")


def refuse_secrets_in(folder: Path, whole: Rubric, rubric_path: Path, kit: Mapping[str, bytes]) -> None:
    """`whole` is the teacher's rubric. A file of it is secret if the kit has none with its content."""
    secrets = {rubric_path.parent / name: data for name, data in whole.files.items() if data not in kit.values()}
    has_hidden = any(case.hidden for kind in whole.kinds for case in getattr(kind, "cases", ()))
    paths = [*secrets, *([rubric_path] if has_hidden or whole.seed is not None else [])]
    inside = [path for path in paths if path.resolve().is_relative_to(folder.resolve())]
    places = [folder / name for name in (*(kind.file for kind in whole.kinds), *whole.files)]
    copies = [path for path in places if (_content(path) or None) in secrets.values()]
    if found := [*inside, *copies, *filter(is_results_folder, [folder, *folder.glob("*")])]:
        raise InputError(f"{folder} holds {found[0]}, which students must not get; make the kit in a new folder")
