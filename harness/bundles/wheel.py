"""A wheel of the installed msweep without the answers. It needs no source tree, build tool or network."""

import hashlib
import re
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from harness.bundles.packing import Packed, as_zip
from harness.support.errors import GraderError
from harness.support.version import VERSION

WHEEL_NAME = f"msweep-{VERSION}-py3-none-any.whl"

_ROOT = Path(__file__).parent.parent.parent
_WHOLE_PACKAGES = ("asm", "backend", "harness")
# All else in solvers/ stays out, so a new solver is never handed out by oversight.
_KEPT_IN_SOLVERS = ("__init__.py", "catalog.py")
# The rest of solvers/exact/ analyses a position for `msweep hint`, and plays no game.
_EXACT_PLAYER = ("__init__.py", "player.py", "compiled.py")
# Only the exact solver needs it. Every command is in the wheel, so all other libraries are too.
_NOT_FOR_STUDENTS = {"numba"}
_FOR_GRADING = {"charset-normalizer", "click", "numpy", "tomli", "unicorn"}


def student_wheel() -> bytes:
    info = f"msweep-{VERSION}.dist-info"
    fields = _metadata()
    lines = [
        "Metadata-Version: 2.1",
        "Name: msweep",
        f"Version: {VERSION}",
        f"Summary: {fields['Summary']} (the copy for students)",
        f"Requires-Python: {fields['Requires-Python']}",
        *(
            f"Requires-Dist: {requirement}"
            for requirement in _requirements()
            if _name(requirement) not in _NOT_FOR_STUDENTS
        ),
    ]
    files = [
        *(Packed(path.relative_to(_ROOT).as_posix(), path.read_bytes()) for path in _shipped_paths()),
        Packed(f"{info}/METADATA", "\n".join([*lines, ""]).encode()),
        Packed(f"{info}/WHEEL", b"Wheel-Version: 1.0\nGenerator: msweep\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
        Packed(f"{info}/entry_points.txt", b"[console_scripts]\nmsweep = harness.cli:main\n"),
    ]
    record = "".join(f"{file.name},sha256={_digest(file.data)},{len(file.data)}\n" for file in files)
    return as_zip([*files, Packed(f"{info}/RECORD", f"{record}{info}/RECORD,,\n".encode())])


def grading_requirements() -> list[str]:
    """All that `msweep grade` needs for a platform's format."""
    return [requirement for requirement in _requirements() if _name(requirement) in _FOR_GRADING]


def _shipped_paths() -> Iterator[Path]:
    for package in _WHOLE_PACKAGES:
        for path in sorted((_ROOT / package).rglob("*")):
            if path.is_file() and "__pycache__" not in path.relative_to(_ROOT).parts and not path.name.startswith("."):
                yield path
    yield from (_ROOT / "solvers" / name for name in _KEPT_IN_SOLVERS)
    yield from (path for path in sorted(_ROOT.glob("solvers/exact/*.py")) if path.name not in _EXACT_PLAYER)


def _metadata() -> metadata.PackageMetadata:
    try:
        return metadata.metadata("msweep")
    except metadata.PackageNotFoundError:
        raise GraderError("msweep must be installed, as with pip, before it can make a bundle") from None


def _requirements() -> list[str]:
    return [each for each in _metadata().get_all("Requires-Dist") or () if "extra ==" not in each]


def _name(requirement: str) -> str:
    return re.split(r"[^\w-]", requirement)[0].lower()


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
