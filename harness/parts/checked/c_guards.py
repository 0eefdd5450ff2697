"""What keeps a student's C from changing how it is checked: its text as the compiler sees it, and its symbols."""

import ctypes
import re
import struct
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import PurePosixPath
from zlib import crc32

from harness.model.parts import Diagnostic
from harness.parts.checked.c_source import DIRECTIVE, banned_uses, code_of, head_of, outer_names
from harness.parts.checked.program import Job
from harness.support.headers import apart

_MARKER = re.compile(r'# (\d+) "(.*)"([ \d]*)')
_ASM = r"\b(?:asm|__asm|__asm__)\b"
_ASM_TEXT = re.compile(rf'({_ASM}[\w\s]*\()((?:\s*"(?:\\.|[^"\\\n])*")+)')
_OURS = r"\b(?:(?:msweep|MSWEEP|__wrap|__real)_(?!_)\w+)"
_OF_THE_SANITIZER = (
    r"\b_*(?:no_sanitize|no_address_safety_analysis|disable_sanitizer)\w*|\b__(?:asan|lsan|sanitizer|_?interceptor)_\w+"
)
_PAST_THE_SANITIZER = rf"{_ASM}|\bdlv?sym\b|\b__libc_\w+"
_ATTRIBUTES = re.compile(r"\b__attribute(?:__)?\s*\(\s*\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)|\[\s*\[([^]]*)")
# They run code before the runner's, or give a symbol another name.
_UNSAFE_ATTRIBUTE = re.compile(r"\b_*(constructor|section|ifunc|weakref|symver|optimize)_*\s*\(")
_UNSAFE_PRAGMA = r"(?<=#pragma )(?:redefine_extname|weak|clang)\b"
_MACRO = re.compile(r"(?m)^[ \t]*(?:#|%:)[ \t]*(?:define|undef)[ \t]+(\w+)")
_KEYWORDS = {"if", "else", "for", "while", "do", "switch", "goto", "return", "sizeof", "void", "int", "char", "const"}
_ELF_64 = b"\x7fELF\x02\x01"
_SYMBOL_TABLE = 2
_OWN = ".own"


def _staff_code(job: Job) -> str:
    return code_of(f"{job.staff_text()}\n{job.staff_text(of_headers=True)}")


def gap(job: Job) -> str:
    """Lies between the student's variables and a driver's. Hidden tests change its size, so no kit shows it."""
    size = 64 * (1 + crc32(job.staff_text().encode()) % 4096)
    return f"char msweep_gap[{size}], msweep_set_gap[{size // 4}] = {{1}};\n"


def _unquoted(found: re.Match[str]) -> str:
    text = "".join(re.findall(r'"((?:\\.|[^"\\\n])*)"', found[2])).encode().decode("unicode_escape", "replace")
    return found[1] + re.sub(r"\W", " ", text) + "\n" * found[2].count("\n")


class Expanded:
    """The preprocessor's output as code, in which an `asm` names what its strings do."""

    def __init__(self, text: str, job: Job, probes: str) -> None:
        source, own_headers = apart(job.solver.source)
        size = source.count("\n") + 1
        # By the student's lines: what they hold, the same without the system's macros, and the headers they bring in.
        own, written, headers = ([[""] for _ in range(size)] for _ in range(3))
        file, line, own_line, is_system, is_own_header = "", 0, 0, False, False
        staff = _staff_code(job)
        for row in text.split("\n"):
            if marker := _MARKER.fullmatch(row):
                file, line, is_system = PurePosixPath(marker[2]).name, int(marker[1]), "3" in marker[3]
                is_own_header = file in own_headers and not (is_system and marker[2].startswith("/"))
                continue
            if file == job.file or is_own_header:
                # The student's own header counts as the line that includes it.
                own_line = own_line if is_own_header else min(max(line, 1), size) - 1
                own[own_line].append(row)
                written[own_line].append("" if is_system else row)
            elif file != probes and file.removesuffix(".in") not in job.staff_files:
                headers[own_line].append(row)
            else:
                # The student's macros reach into the staff's text and ours.
                headers[own_line] += (name for name in re.findall(_OF_THE_SANITIZER, row) if name not in staff)
            line += 1
        self.own, self.written, self.headers = (
            code_of(_ASM_TEXT.sub(_unquoted, "\n".join(map(" ".join, lines)))) for lines in (own, written, headers)
        )


def _error(code: str, place: int, message: str, tip: str = "") -> Diagnostic:
    return Diagnostic("error", message, code.count("\n", 0, place) + 1, tip=tip)


def refusals(job: Job, expanded: Expanded) -> list[Diagnostic]:
    """The first use of each thing that is banned, or that could change the checking."""
    in_staff_macros = set(re.findall(r"\w+", " ".join(DIRECTIVE.findall(_staff_code(job)))))
    names = {name for name in job.ban if name.isidentifier()} - in_staff_macros
    errors = banned_uses(expanded.own, sorted(names - _KEYWORDS))
    errors += banned_uses(expanded.written, sorted(names & _KEYWORDS))
    if job.sanitize or job.staff_files or job.ban:
        anywhere = "|".join([_OURS, _UNSAFE_PRAGMA, *[_OF_THE_SANITIZER] * job.sanitize])
        in_own = "|".join([anywhere, *[_PAST_THE_SANITIZER] * job.sanitize])
        for code, pattern in ((expanded.own, in_own), (expanded.headers, anywhere)):
            uses = [(found.start(), found[0]) for found in re.finditer(pattern, code)]
            for each in _ATTRIBUTES.finditer(code):
                uses += [(each.start(), f"the attribute {name}") for name in _UNSAFE_ATTRIBUTE.findall(each[0])]
            for place, name in sorted(uses)[:1]:
                message = f"{name[:60]} is not allowed in this part, since it can change how the program is checked"
                errors.append(_error(code, place, message))
    return sorted(errors, key=lambda error: error.line or 0)


def taken_names(job: Job, program: bytes, own_code: str) -> list[Diagnostic]:
    """The first name that the file takes from a driver that is compiled as one text with it."""
    staff, defined = _staff_code(job), {name.removesuffix(_OWN) for _, name in _definitions(program)}
    calls = {each.call for each in job.inputs if each.call and head_of(each.call, staff)}
    called = _of_the_library(job, {*re.findall(r"\b(\w+)\s*\(", staff), "__assert_fail"})
    taken = called & defined & outer_names(own_code)
    macros = {*calls, *called, *_KEYWORDS, "main", "assert", "NDEBUG", "stdout"}
    source = code_of(job.solver.source.replace("\\\n", ""))
    uses = [(source, found.start(1), found[1]) for found in _MACRO.finditer(source) if found[1] in macros]
    uses += [(own_code, found.start(), name) for name in taken if (found := re.search(rf"\b{name}\b", own_code))]
    return [
        _error(code, place, f"the file defines {name}, which the staff's files use", "give yours another name")
        for code, place, name in uses[:1]
    ]


@cache
def _c_library() -> ctypes.CDLL:
    """The library of mathematics, through which the C library's names are found too."""
    from ctypes.util import find_library

    try:
        return ctypes.CDLL("libm.so.6")
    except OSError:
        return ctypes.CDLL(find_library("m"))


def library_names(job: Job, elf: bytes) -> set[str]:
    """The names of the C library that a program or an object file defines."""
    return _of_the_library(job, [name for _, name in _definitions(elf)])


def _of_the_library(job: Job, names: Collection[str]) -> set[str]:
    """One that a file of the staff's declares is the student's to define."""
    found = {name for name in names if name.isascii() and name.isidentifier() and _is_in_the_library(name)}
    return found and found.difference(
        *map(outer_names, (_staff_code(job), code_of(job.starter), code_of(job.reference)))
    )


def _is_in_the_library(name: str) -> bool:
    try:
        ctypes.c_char.in_dll(_c_library(), name)
    except ValueError:
        return False
    return True


def _sections(elf: bytes) -> Iterator[tuple[int, int, int, int, int]]:
    """The place of each one's header, and its type, start, length and link."""
    start, size, count = struct.unpack_from("<Q10xHH", elf, 0x28) if elf.startswith(_ELF_64) else (0, 1, 0)
    for header in range(start, start + size * count, size):
        kind, first, length, link = struct.unpack_from("<4xI16xQQI", elf, header)
        yield header, kind, first, length, link


def _definitions(elf: bytes) -> Iterator[tuple[int, str]]:
    """The place and the name of each symbol that is defined."""
    sections = list(_sections(elf))
    for _, kind, start, length, link in sections:
        for place in range(start, start + length, 24) if kind == _SYMBOL_TABLE else ():
            name, section = struct.unpack_from("<I2xH", elf, place)
            name += sections[link][2]
            if section:
                yield place, elf[name : elf.index(0, name)].decode(errors="replace")


def with_own_names(unit: bytes, names: Collection[str]) -> bytes:
    """An object file whose definitions of these names serve only its own code."""
    sections = list(_sections(unit))
    header, _, start, length, _ = next(sections[link] for _, kind, _, _, link in sections if kind == _SYMBOL_TABLE)
    changed, texts = bytearray(unit), unit[start : start + length]
    for place, name in _definitions(unit):
        # The sanitizer gives each global a second symbol.
        if name.removeprefix("__odr_asan.").removeprefix("__odr_asan_gen_") in names:
            struct.pack_into("<I", changed, place, len(texts))
            texts += f"{name}{_OWN}\0".encode()
    struct.pack_into("<QQ", changed, header + 24, len(unit), len(texts))
    return bytes(changed + texts)
