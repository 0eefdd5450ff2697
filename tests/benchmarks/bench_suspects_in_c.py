"""How often the line of a one-line mistake in a C solver is among the suspects.

From the root: `python -m tests.benchmarks.bench_suspects_in_c [SEED]`.
"""

import re
import sys
from itertools import cycle
from random import Random

from harness.support.languages import c_code_of
from tests.harness.grading_support import QUICK_LIMITS, part_of
from tests.support import FIXTURES

_MISTAKES, _TRIALS, _MOST_TRIES = 20, 10, 30
_SLIPS = (
    (r"\b\d+\b", lambda found: str(int(found[0]) + 1)),
    (r"(?<= )(?:[<>]=?|[=!]=)(?= )", lambda found: _OTHER[found[0]]),
    (r"(?<= )(?:[-+]|&&|\|\|)(?= )", lambda found: _OTHER[found[0]]),
    (r"\((\w+), (\w+)\)(?=;)", lambda found: f"({found[2]}, {found[1]})"),
    (r"\[(\w+)\]\[(\w+)\]", lambda found: f"[{found[2]}][{found[1]}]"),
    (r"^ +[\w\[\]]+ = [^;\n]*;", lambda found: ";"),
)
_OTHER = {
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "+": "-", "-": "+", "&&": "||", "||": "&&",
}  # fmt: skip


def _played(source):
    return part_of("P1-1.c", source, rubric=QUICK_LIMITS, trials=_TRIALS)


def _failing_mistake(source, rng):
    """The changed line, and the part that fails by it."""
    lines, code = source.split("\n"), c_code_of(source).split("\n")
    for _ in range(_MOST_TRIES):
        pattern, change = rng.choice(_SLIPS)
        if places := [(index, found) for index, text in enumerate(code) for found in re.finditer(pattern, text)]:
            index, found = rng.choice(places)
            changed = code[index][: found.start()] + change(found) + code[index][found.end() :]
            part = _played("\n".join([*lines[:index], changed, *lines[index + 1 :]]))
            if part.ran and not part.passed:
                return index + 1, part
    sys.exit("no mistake made this solver fail")


def main():
    rng = Random(int(sys.argv[1]) if sys.argv[1:] else 2)
    sources = [path.read_text() for path in sorted((FIXTURES / "similarity/development/c").glob("*.c"))]
    sound = [source for source in sources if part_of("P1-1.c", source, trials=_TRIALS, explains=False).passed]
    among = first_wrong = 0
    for _, source in zip(range(_MISTAKES), cycle(sound)):
        line, part = _failing_mistake(source, rng)
        lines = [each.line for each in part.suspects]
        among += line in lines
        first_wrong += lines[:1] not in ([], [line])
        print(f"line {line:>3}, suspects {lines!s:<16} {part.source_line(line).strip()[:70]}")
    print(f"{_MISTAKES} mistakes in {len(sound)} solvers: {among} among the suspects, {first_wrong} with a wrong first")


if __name__ == "__main__":
    main()
