"""A set of files as a zip, a tar or a folder."""

import io
import os
import stat
import tarfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from harness.errors import InputError
from harness.files import write_output

PUBLIC, SCRIPT, SECRET = 0o644, 0o755, 0o600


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


def write_files(folder: Path, files: Iterable[Packed]) -> None:
    for file in files:
        path = folder / file.name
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
