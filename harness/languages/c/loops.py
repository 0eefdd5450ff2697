"""What the text of a C program says about its endless loops."""

import re

from harness.support.languages import c_code_of

# Makes the program report each run of instructions, for Minesweeper's glue_places.h.
OPTIONS = ("-fsanitize-coverage=trace-pc", "-fno-omit-frame-pointer")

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


def may_be_proved_endless(source: str) -> bool:
    return not _UNSEEN.search(c_code_of(source.replace("\\\n", "")))


def head_of_loop(source: str, first_line: int) -> int:
    """A head such as `while (1)` runs no instruction, so it has to be found from the first line that does."""
    before = "\n".join(c_code_of(source).split("\n")[: first_line - 1])
    found = _HEAD_WITHOUT_A_TEST.search(before, max(0, len(before) - _FARTHEST_HEAD))
    return before.count("\n", 0, found.start()) + 1 if found else first_line
