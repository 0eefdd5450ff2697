"""The seed of the bundle that a new one replaces. To keep it keeps the grades of those who have submitted."""

import io
import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path

from harness.model.rubric import general_keys
from harness.model.tables import parse_toml
from harness.support.errors import InputError

# Where each platform's bundle has its rubric.
_HOLDERS = {"gradescope": "rubric.toml", "autolab": "autograde.tar", "prairielearn": "tests/rubric.toml"}


def earlier_seed(platform: str, out: Path) -> int | None:
    """`out` is the bundle's zip or folder. What is no bundle of this platform has no seed."""
    with suppress(FileNotFoundError, NotADirectoryError, KeyError, ValueError, zipfile.BadZipFile, tarfile.TarError):
        try:
            seed: int | None = general_keys(parse_toml(_rubric_in(out, _HOLDERS[platform]).decode())).get("seed")
        except PermissionError:
            raise InputError(
                f"cannot read the seed of the earlier bundle {out}; give --seed or another --out"
            ) from None
        return seed
    return None


def _rubric_in(out: Path, holder: str) -> bytes:
    if out.is_file():
        with zipfile.ZipFile(out) as archive:
            data = archive.read(holder)
    else:
        data = (out / holder).read_bytes()
    if not holder.endswith(".tar"):
        return data
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        member = tar.extractfile("msweep/rubric.toml")
        return member.read() if member else b""
