"""A set of files as a zip, a tar or a folder."""

import io
import os
import stat
import tarfile
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.support.errors import GraderError, InputError
from harness.support.files import check_output_folder, check_outputs, write_output

PUBLIC, SCRIPT, SECRET = 0o644, 0o755, 0o600
# Enough of a file to get past "#!/usr/bin/env bash" and into its own words.
_OPENING = 40


class Packed(NamedTuple):
    name: str
    data: bytes
    mode: int = PUBLIC


def as_zip(files: Iterable[Packed]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for file in files:
            member = zipfile.ZipInfo(file.name)
            member.external_attr = (stat.S_IFREG | file.mode) << 16
            archive.writestr(member, file.data, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def as_tar(files: Iterable[Packed]) -> bytes:
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for file in files:
            member = tarfile.TarInfo(file.name)
            member.size, member.mode = len(file.data), file.mode
            archive.addfile(member, io.BytesIO(file.data))
    return data.getvalue()


def read_tar(path: Path) -> dict[str, bytes]:
    """The files that `as_tar` packed. It reads to the end, so whatever feeds a pipe has finished by then."""
    try:
        with tarfile.open(fileobj=io.BytesIO(path.read_bytes())) as archive:
            return {each.name: file.read() for each in archive if (file := archive.extractfile(each))}
    except (OSError, tarfile.TarError) as error:
        raise GraderError(f"cannot read the bundle's files: {error}") from None


def _is_earlier_copy(path: Path, file: Packed) -> bool:
    try:
        if path.is_symlink() or not path.is_file():
            return False
        with path.open("rb") as earlier:
            return earlier.read(_OPENING) == file.data[:_OPENING]
    except OSError:
        return False


def write_files(folder: Path, files: Sequence[Packed], inputs: Iterable[str] = ()) -> None:
    """Writes none if one would replace an input or source code, other than the same file of an earlier bundle."""
    paths = {folder / file.name: file for file in files}
    for each in dict.fromkeys([folder, *(path.parent for path in paths)]):
        check_output_folder(each)
    taken = (path for path, file in paths.items() if os.path.lexists(path) and not _is_earlier_copy(path, file))
    check_outputs(taken, inputs)
    for path, file in paths.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {path.parent}: {error.strerror}") from None
        mask = os.umask(0o777 & ~file.mode)
        try:
            write_output(path, file.data)
        finally:
            os.umask(mask)
        if file.mode == SCRIPT:
            path.chmod(SCRIPT)
