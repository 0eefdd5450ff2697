"""The cause and place of a failure, from what the address and undefined-behaviour sanitizers print."""

import re
from typing import NamedTuple

OPTIONS = ("-g", "-O0", "-fsanitize=address,undefined")
# Checks only the indexes of arrays. With traps it crashes at a bad one, and so needs no library, which is slow to link.
INDEXES = "-fsanitize=bounds"
INDEX_TRAPS = (INDEXES, "-fsanitize-undefined-trap-on-error")
ENVIRONMENT = (
    ("ASAN_OPTIONS", "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1"),
    ("UBSAN_OPTIONS", "print_stacktrace=1"),
)
MISSING = "the compiler lacks the sanitizers, which find bad indexes: install libasan and libubsan, or use valgrind"

_CAUSES = {
    "stack-buffer-overflow": "an access past the end of a local array",
    "stack-buffer-underflow": "an access before the start of a local array",
    "global-buffer-overflow": "an access outside a global array",
    "heap-buffer-overflow": "an access outside a block from malloc",
    "heap-use-after-free": "a use of memory that had been freed",
    "attempting double-free": "a second free of the same block",
    "stack-overflow": "a stack overflow",
    "SEGV": "an access through a bad pointer",
    "FPE": "a division by zero",
    "ABRT": "a call of abort or a failed assert",
}
# These are undefined too, but seldom what brings a program down.
_MINOR = re.compile("overflow|shift|negation|misaligned")
# The first run of frames. Later ones tell where a block was allocated or freed.
_STACK = re.compile(r"(?:^ +#\d+ 0x.*\n)+", re.MULTILINE)
_ADDRESS = re.compile(r" 0x[0-9a-f]{6,}")
_MOST_LINES = 51


class Finding(NamedTuple):
    cause: str
    line: int | None = None
    column: int | None = None
    callers: tuple[int, ...] = ()
    is_minor: bool = False


def first_finding(report: str, file: str) -> Finding | None:
    """The first error in the report, or the first minor one if there is no other."""
    place = rf"{re.escape(file)}:(\d{{1,9}})"

    def lines_after(found: re.Match[str]) -> list[int]:
        stack = _STACK.search(report, found.end())
        return [int(line) for line in re.findall(rf"[ /]{place}", stack[0] if stack else "")[:_MOST_LINES]]

    findings = [
        Finding(
            _ADDRESS.sub("", found[3]),
            int(found[1]),
            int(found[2]),
            tuple(lines_after(found)[1:]),
            is_minor=bool(_MINOR.search(found[3])),
        )
        for found in list(re.finditer(rf"{place}:(\d{{1,9}}): runtime error: (.{{1,160}})", report))[:_MOST_LINES]
    ]
    if found := re.search(r"ERROR: AddressSanitizer: (attempting [\w-]{1,40}|[\w-]{1,40})", report):
        lines, cause = lines_after(found), _CAUSES.get(found[1], found[1].replace("-", " "))
        findings.append(Finding(cause, lines[0] if lines else None, callers=tuple(lines[1:])))
    return min(findings, key=lambda each: each.is_minor, default=None)
