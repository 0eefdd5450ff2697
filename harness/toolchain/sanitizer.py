"""The cause and line of a crash, from what the address and undefined-behaviour sanitizers print."""

import re
from typing import NamedTuple

OPTIONS = ("-g", "-O0", "-fsanitize=address,undefined")
ENVIRONMENT = (("ASAN_OPTIONS", "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1"),)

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


class Finding(NamedTuple):
    line: int | None
    cause: str


def first_finding(report: str, file: str) -> Finding | None:
    place = rf"{re.escape(file)}:(\d{{1,9}})"
    undefined = [
        Finding(int(line), cause) for line, cause in re.findall(rf"{place}:\d+: runtime error: (.{{1,160}})", report)
    ]
    fatal = []
    if found := re.search(r"ERROR: AddressSanitizer: (attempting [\w-]{1,40}|[\w-]{1,40})", report):
        frame = re.compile(rf"#\d+ 0x\w+ in \S+ \S*{place}").search(report, found.end())
        fatal = [Finding(int(frame[1]) if frame else None, _CAUSES.get(found[1], found[1].replace("-", " ")))]
    serious = [each for each in undefined if not _MINOR.search(each.cause)]
    return next(iter([*serious, *fatal, *undefined]), None)
