"""The lines of a C solver that matter to a report: the one that made each move, and the head of an endless loop.

A move's line comes from the compiler's assembly, so nothing that the source declares or includes can hide a call.
"""

import re

from harness.support.languages import c_code_of

MOVE_OPTIONS = ("-S", "-g", "-fno-lto", "-fno-optimize-sibling-calls", "-fasynchronous-unwind-tables")
# Makes glue.c look up the return addresses of each move in the table that `with_places` adds.
GLUE_OPTION = "-DMSWEEP_LINES"

_FILE = re.compile(rb'^[ \t]*\.file[ \t]+(\d+)[ \t]+(?:"[^"\n]*"[ \t]+)?"(?:\./)?([^"\n]*)"', re.MULTILINE)
# The end of a function has no line, and nor has the code of the libraries that follows the last one.
_LINE = re.compile(rb"^[ \t]*\.(?:loc[ \t]+(\d+)[ \t]+(\d+)|cfi_endproc)", re.MULTILINE)

# Makes the program report each run of instructions, for Minesweeper's glue_places.h.
LOOP_OPTIONS = ("-fsanitize-coverage=trace-pc", "-fno-omit-frame-pointer")

# The ways to learn or await something that the proof in sandbox/endless.py would not see. ## could spell any of them.
_UNSEEN = re.compile(
    r"\b_*asm_*\b|##|%:%:|ia32|intrin|rdtsc|rdpmc|rdpid|rdrand|rdseed|cpuid|cyclecounter|getcpu|getauxval|dlsym"
    r"|alarm|itimer|rlimit|syscall|signal|sigact|sigset|sigvec|mmap|\b(?:read|write)v\b|\bdup[23]?\b"
)
_HEAD_WITHOUT_A_TEST = re.compile(
    r"\b(?:do|while\s*\(\s*(?:[1-9]\d*|true|TRUE)\s*\)|for\s*\([^;{}]{0,200};\s*(?:1|true)?\s*;[^{}]{0,200}\))\s*\{?"
    # Declarations without a value run no instruction.
    r"(?:\s*\w[\w\s,*\[\]]{0,200};)*\s*\Z"
)
_FARTHEST_HEAD = 1000


def with_places(assembly: bytes, file: str) -> bytes:
    """Adds a label wherever the line changes, and a table of the labels with their lines: 0 outside `file`."""
    numbers_of_file = {number for number, name in _FILE.findall(assembly) if name == file.encode()}
    table: list[bytes] = []

    def labelled(found: re.Match[bytes]) -> bytes:
        label = b".Lmsweep%d" % len(table)
        table.append(b".dc.a %s, %s\n" % (label, found[2] if found[1] in numbers_of_file else b"0"))
        return b"%s:\n%s" % (label, found[0])

    code = _LINE.sub(labelled, assembly)
    return b"".join([code, b"\n.data\n.balign 8\n.globl msweep_places\nmsweep_places:\n", *table, b".dc.a 0, 0\n"])


def may_be_proved_endless(source: str) -> bool:
    return not _UNSEEN.search(c_code_of(source.replace("\\\n", "")))


def head_of_loop(source: str, first_line: int) -> int:
    """A head such as `while (1)` runs no instruction, so it has to be found from the first line that does."""
    before = "\n".join(c_code_of(source).split("\n")[: first_line - 1])
    found = _HEAD_WITHOUT_A_TEST.search(before, max(0, len(before) - _FARTHEST_HEAD))
    return before.count("\n", 0, found.start()) + 1 if found else first_line
