"""A wheel of the installed msweep with only what students use. It needs no source tree, build tool or network."""

import hashlib
import re
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from harness.assignments import vouched
from harness.bundles.packed_files import Packed, as_zip
from harness.support import manual
from harness.support.errors import GraderError
from harness.support.version import VERSION

WHEEL_NAME = f"msweep-{VERSION}-py3-none-any.whl"

_ROOT = Path(__file__).parent.parent.parent
_COMMANDS = "run debug grade compare assemble sim init docs doctor course play arena editors"
_COMMANDS_HELPERS = "__init__ options board_options output grade_request watch_mode"
_WHOLE_FOLDERS = "assignments editor grading languages model parts reports sandbox style support trials ordinary/arena"
# Only what is named goes in, so a new solver, command or tool for staff is never handed out by oversight.
_SHIPPED = (
    "asm/**/*",
    "backend/**/*",
    "solvers/__init__.py",
    "solvers/catalog.py",
    *(f"harness/{name}.py" for name in ("__init__", "__main__", "api", "entry")),
    *(f"harness/{folder}/**/*" for folder in _WHOLE_FOLDERS.split()),
    *(f"harness/cli/{name}.py" for name in f"{_COMMANDS} {_COMMANDS_HELPERS}".split()),
    *(f"harness/bundles/{name}.py" for name in ("__init__", "kit", "makefile", "packed_files", "gradescope_metadata")),
    "harness/bundles/machine.py",
    "harness/bundles/secrets.py",
    "harness/bundles/*.in",
    *(f"harness/ordinary/{name}.py" for name in ("__init__", "boards")),
    "harness/intake/*.py",
)
# These read a class's roster.
_LEFT_OUT = ("harness/intake/sheets.py", "harness/intake/workbooks.py")
_FOR_GRADING = {"chardet", "click", "numpy", "tomli", "unicorn"}
_FOR_STUDENTS = {*_FOR_GRADING, "jinja2", "pygls", "pygments", "rich", "tzdata"}


def student_wheel(kit_code: Iterable[str] = ()) -> bytes:
    """It vouches for `kit_code`, which a rubric that is merely found may then name."""
    info = f"msweep-{VERSION}.dist-info"
    fields = _metadata()
    lines = [
        "Metadata-Version: 2.1",
        "Name: msweep",
        f"Version: {VERSION}",
        f"Summary: {fields['Summary']} (the copy for students)",
        f"Requires-Python: {fields['Requires-Python']}",
        *(f"Requires-Dist: {requirement}" for requirement in _requirements() if _name(requirement) in _FOR_STUDENTS),
    ]
    files = [
        *(Packed(path.relative_to(_ROOT).as_posix(), path.read_bytes()) for path in _shipped_paths()),
        *(Packed(f"{manual.INSTALLED_FOLDER}/{topic}.md", manual.page(topic).encode()) for topic in manual.TOPICS),
        Packed(vouched.FILE.relative_to(_ROOT).as_posix(), "\n".join(map(vouched.digest_of, kit_code)).encode()),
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
    for path in sorted({path for pattern in _SHIPPED for path in _ROOT.glob(pattern)}):
        name = path.relative_to(_ROOT).as_posix()
        if path.is_file() and "__pycache__" not in name and not path.name.startswith(".") and name not in _LEFT_OUT:
            yield path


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
