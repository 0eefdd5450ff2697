"""The CPU time to assemble the worst files that we know, at two sizes. The argument is the smaller, in KiB."""

import sys
from collections.abc import Callable
from time import process_time

from asm.misasim.assembler import assemble

_MOST_SECONDS_A_MIB = 5
_MOST_GROWTH = 12
# A shorter time is mostly noise, so a quick shape is assembled again until this much has passed.
_LEAST_SECONDS = 0.5
# The limits are lifted, since a file that is refused early would show nothing.
_NO_LIMIT = 1 << 40


def _numbered(template: str, size: int) -> str:
    return "".join(template.format(f"{number:07}") for number in range(size // len(template.format("0" * 7))))


def _misspelt_labels(size: int) -> str:
    return _numbered("j Lopo{}x\n", 15_000) + _numbered("Loop{}: jr $31\n", size - 15_000)


SHAPES: dict[str, Callable[[int], str]] = {
    "spaces after an open bracket": lambda size: "lw $1, 0(" + " " * size + "x",
    "spaces inside an address": lambda size: "lw $1, 0" + " " * (size // 2) + "(" + " " * (size // 2) + "$2)",
    "brackets that never close": lambda size: "lw $1, " + "( " * (size // 2),
    "bracket after bracket": lambda size: "lw $1, 0" + " ()" * (size // 3),
    "one long operand": lambda size: "la $1, " + "a+" * (size // 2),
    "one long opcode": lambda size: "ab" * (size // 2),
    "one line of words": lambda size: "jr $31\n.word " + "100," * (size // 4),
    "one line of noted words": lambda size: "jr $31\n.word " + "-0x1," * (size // 5),
    "one line of labels": lambda size: _numbered("L_{}:", size) + " jr $31",
    "a label on every line": lambda size: _numbered("L{0}: j L{0}\n", size),
    "misspelt labels among many": _misspelt_labels,
    "named registers": lambda size: "add $t0,$t1,$t2\n" * (size // 16),
    "a rewriting on every line": lambda size: _numbered("sltiu $8, $8, {}\n", size),
    "an error on every line": lambda size: "L: blt $8,9,L\n" * (size // 14),
    "blank lines and comments": lambda size: "\n#\n" * (size // 3) + "jr $31",
}


def _seconds(source: str) -> float:
    start, runs = process_time(), 0
    while (spent := process_time() - start) < _LEAST_SECONDS:
        assemble(source, max_instructions=_NO_LIMIT, memory_bytes=_NO_LIMIT)
        runs += 1
    return spent / runs


def main(kib: int = 1024) -> int:
    missed = 0
    for name, shape in SHAPES.items():
        small, large = _seconds(shape(kib << 10)), _seconds(shape(10 * kib << 10))
        met = small < _MOST_SECONDS_A_MIB * kib / 1024 and large <= _MOST_GROWTH * small
        missed += not met
        figures = f"{kib:,} KiB {small:6.3f} s   ten times the size {large:6.2f} s   x{large / small:4.1f}"
        print(f"{name:<32}{figures}{'' if met else '   TARGET MISSED'}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
