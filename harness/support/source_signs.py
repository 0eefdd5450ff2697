"""Whether a file is somebody's source code, judged by its name or by what is in it."""

import re
from pathlib import Path

from harness.support.languages import LANGUAGE_NAMES, LANGUAGES, c_code_of

_MOST_READ = 1 << 20
# Also with what an editor or a backup adds, as in P1-1.c.txt.
_SOURCE_NAME = re.compile(
    r"(?:\.(?:asm|s|mips|c|h|cc|cpp|hpp|py|ipynb|java|js|sh)|^makefile|^dockerfile)(?:\.txt|\.orig|\.bak|~)?[ .]*$",
    re.IGNORECASE,
)
# How a line of each language starts. They need re.VERBOSE.
_LINES = {
    "c": r"""\#[ \t]*(?:include[ \t]*[<"]|define[ \t]+[A-Z_])
        | (?:static[ \t]+)?(?:void|int|char|bool|long|unsigned|float|double)\s[\s*]*\w+[ \t]*
          (?:\([^()]*\)\s*[{;]|[=;\[])""",
    "python": r"def[ \t]+\w+[ \t]*\( | class[ \t]+\w+[(:] | import[ \t]+[\w.]+$ | from[ \t]+[\w.]+[ \t]+import\b",
    "mips": r"""(?:\w+:[ \t]*)?(?i:\.(?:data|text|word|alloc)\b | swi[ \t]+\d | jr[ \t]+\$
        | [a-z]{2,5}[ \t]+\$\w+[ \t]*,[ \t]*[-$\w])""",
}
_SOURCE_LINE = re.compile(rf"\A\#!/ | ^[ \t]*(?:{'|'.join(_LINES.values())})".encode(), re.MULTILINE | re.VERBOSE)
# A page may quote source code, and a picture may hold any bytes.
_PAGE_OR_PICTURE = re.compile(
    rb"<!doctype html>\r?\n<html|\x89PNG|\xff\xd8\xff|GIF8|RIFF|BM.{4}\0{4}|II\*\0", re.DOTALL
)
_ARCHIVE = re.compile(rb"PK\x03\x04|\x1f\x8b|BZh\d|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar", re.DOTALL)
_IN_A_BUNDLE = re.compile(r"(?:^|/)not-graded\.txt$|^autograde\.tar$")
_IN_THE_WHEEL = re.compile(r"msweep-[^/]+\.dist-info/WHEEL")


def has_source_name(path: Path) -> bool:
    return bool(_SOURCE_NAME.search(path.name))


def wrong_language(source: str, language: str) -> str:
    """Why a file does not build, if its lines are clearly those of another language. Otherwise it is empty."""
    code = c_code_of(source) if language == "c" else re.sub("#.*", "", source)
    counts = {name: len(re.findall(rf"(?mx)^[ \t]*(?:{line})", code)) for name, line in _LINES.items()}
    likeliest = max(counts, key=lambda name: counts[name])
    if counts[likeliest] <= 4 * counts[language]:
        return ""
    extension = next(each for each, name in LANGUAGES.items() if name == likeliest)
    found, wanted = LANGUAGE_NAMES[likeliest], LANGUAGE_NAMES[language]
    return f"this file holds {found}, not {wanted}: if it is the right file, its name must end in {extension}"


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MOST_READ)


def is_page_or_picture(path: Path) -> bool:
    return bool(_PAGE_OR_PICTURE.match(_start_of(path)))


def holds_source(path: Path) -> bool:
    """Whether the file holds source code. An archive does, unless it is a bundle of msweep's. Raises OSError."""
    start = _start_of(path)
    if _ARCHIVE.match(start):
        return not (start.startswith(b"msweep/run.sh\0") or _is_zipped_bundle(path))
    # The signs are ASCII. Dropping all other bytes finds them in any encoding, and in a file that is damaged.
    plain = start.replace(b"\xa0", b" ").replace(b"\r", b"\n").translate(None, bytes([0, *range(128, 256)]))
    return not _PAGE_OR_PICTURE.match(start) and bool(_SOURCE_LINE.search(plain))


def _is_zipped_bundle(path: Path) -> bool:
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False
    if any(map(_IN_THE_WHEEL.fullmatch, names)):
        return True
    # A student's repository holds GitHub's bundle beside their own work.
    has_solver = any(name.lower().endswith((".c", ".py", ".asm", ".s")) for name in names)
    return any(map(_IN_A_BUNDLE.search, names)) and not has_solver
