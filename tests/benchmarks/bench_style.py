"""Findings on style take time in proportion to the file, whatever it holds.

From the root: `python -m tests.benchmarks.bench_style`.
"""

import sys
from time import process_time

from harness.assignments.registry import parse_rubric
from harness.model.parts import Part
from harness.style.findings import part_findings

_SMALL, _LARGE = 1 << 15, 1 << 18
_MOST_GROWTH = 2.5 * _LARGE / _SMALL
# Times below this are noise.
_LEAST_SECONDS = 0.005
# Each is repeated to fill a file.
_PIECES = (
    "\n", "{", "(", "{\n", "}\n", "/*", '"', '"""', "\\\n", "a:", "a ", "\t", "# if (a) (", "// a(", "check(", "flag ",
    "int f(){}\n", "{\n a;\n}\n", "return;\n", "#if 0\n", "def f():\n pass\n", "@a\n", "jal a\na: jr $31\n",
    "# Name:\n", "void f() {\nreturn;\n\n\na;\n}\n", "// a = 1;\n", "x" * 130 + "\n",
)  # fmt: skip


def _seconds(kind, language, source):
    start = process_time()
    part_findings(kind, Part(kind.name, "file", language, source))
    return process_time() - start


def main():
    worst = 0.0
    for kind in parse_rubric("").kinds:
        for language in kind.languages:
            rows = []
            for piece in _PIECES:
                sources = ("a\n" + piece * (size // len(piece)) for size in (_SMALL, _LARGE))
                small, large = (_seconds(kind, language, source) for source in sources)
                rows.append((large / max(small, _LEAST_SECONDS), large, piece))
            growth, _, piece = max(rows)
            slowest = max(seconds for _, seconds, _ in rows)
            print(
                f"{kind.name:8}{language:7} at most {slowest:.2f} s at 256 KiB; grows {growth:.1f} times on {piece!r}"
            )
            worst = max(worst, growth)
    return worst <= _MOST_GROWTH


if __name__ == "__main__":
    sys.exit(0 if main() else "The time grows faster than the file.")
