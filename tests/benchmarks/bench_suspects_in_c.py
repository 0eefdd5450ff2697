"""How often the line of a one-line mistake in a C solver is among the suspects, and what finding them costs.

python -m tests.benchmarks.bench_suspects_in_c [--held-out] [--mistakes N] [--seed N] [--effort N]
"""

import argparse
import re
import statistics
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from random import Random
from unittest.mock import patch

from harness.assignments.minesweeper.c import CRunner
from harness.model.plan import FULL_EFFORT
from harness.support.languages import C_COMMENT_OR_LITERAL, c_code_of
from tests.harness.grading_support import part_of
from tests.support import FIXTURES

_TRIALS, _MOST_TRIES = 10, 12
_LIMITS = "[limits]\ncpu_seconds = 0.1\nin_a_row = 2\n"
_OTHER = {
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "+": "-", "-": "+", "&&": "||", "||": "&&",
}  # fmt: skip
# A whole line that is a statement, but no declaration.
_STATEMENT = r"^[ \t]+(?!(?:int|unsigned|char|const|static|struct|bool|u?int\w+|else)\b)[^\s{}][^{}\n]*;[ \t]*$"


def _other_variable(found, rng):
    nearby = found.string[max(0, found.start() - 200) : found.end() + 200]
    return rng.choice([name for name in re.findall(_VARIABLE, nearby) if name != found[0]] or [found[0]])


_VARIABLE = r"(?<![\w.#])(?<!int )(?!(?:int|else|do|break|continue|return|void)\b)[a-z]\w*\b(?! ?[\w(\[.])"
_SLIPS = {
    "number": (r"\b(?:0|[1-9]\d*)\b", lambda found, rng: str(abs(int(found[0]) + rng.choice((1, -1))))),
    "operator": (r"(?<= )(?:[<>]=?|[=!]=|[-+]|&&|\|\|)(?= )", lambda found, _: _OTHER[found[0]]),
    "swapped pair": (r"(?<=[(\[])(\w+)(, |\]\[)(\w+)(?=[)\]])", lambda found, _: found[3] + found[2] + found[1]),
    "variable": (_VARIABLE, _other_variable),
    "forgotten line": (_STATEMENT, lambda *_: ""),
    "swapped lines": (rf"({_STATEMENT})\n(.*[;}}][ \t]*)$", lambda found, _: f"{found[2]}\n{found[1]}"),
}


def _played(source, **settings):
    return part_of("P1-1.c", source, rubric=_LIMITS, trials=_TRIALS, jobs=1, **settings)


def _failing_mistake(source, kind, rng):
    """The lines that count as right, and the source. For a forgotten line those are its neighbours."""
    code = C_COMMENT_OR_LITERAL.sub(lambda found: c_code_of(found[0]) if found["comment"] else found[0], source)
    pattern, change = _SLIPS[kind]
    places = list(re.finditer(pattern, code, re.MULTILINE))
    for found in rng.sample(places, min(len(places), _MOST_TRIES)):
        changed = code[: found.start()] + change(found, rng) + code[found.end() :]
        if (part := _played(changed, explains=False)).ran and not part.passed:
            line = code.count("\n", 0, found.start()) + 1
            if kind != "forgotten line":
                return {line, line + found[0].count("\n")}, changed
            used = [number for number, text in enumerate(changed.split("\n"), 1) if text.strip()]
            return {max(each for each in used if each < line), min(each for each in used if each > line)}, changed
    return None


def failing_solvers(count, rng):
    sources = [path.read_text() for path in sorted((FIXTURES / "similarity/development/c").glob("*.c"))]
    mistakes = (_failing_mistake(rng.choice(sources), kind, rng) for kind in cycle(_SLIPS))
    return [source for _, source in islice(filter(None, mistakes), count)]


def _timed(seconds):
    whole = CRunner.look_at_the_whole

    def look(*arguments):
        start = time.perf_counter()
        whole(*arguments)
        seconds.append(time.perf_counter() - start)

    return patch.object(CRunner, "look_at_the_whole", look)


def _told(seconds):
    return (
        f"mean {statistics.mean(seconds):.2f} s, median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s"
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--mistakes", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--effort", type=int, default=FULL_EFFORT)
    options = parser.parse_args()
    rng, passing, failing = Random(options.seed), [], []
    folder = FIXTURES / "similarity" / ("held-out" if options.held_out else "development") / "c"
    with _timed(passing):
        sources = map(Path.read_text, sorted(folder.glob("*.c")))
        sound = [source for source in sources if _played(source, effort=options.effort).passed]
    made, among, firsts = Counter(), Counter(), Counter()
    for _, kind in zip(range(options.mistakes), cycle(_SLIPS)):
        while not (mistake := _failing_mistake(rng.choice(sound), kind, rng)):
            pass
        right, source = mistake
        with _timed(failing):
            lines = [each.line for each in _played(source, effort=options.effort).suspects]
        made[kind] += 1
        among[kind] += bool(right & set(lines))
        firsts["none" if not lines else "right" if lines[0] in right else "wrong"] += 1
        text = source.split("\n")[min(right) - 1].strip()[:60]
        print(f"{kind:<15} {sorted(right)!s:<10} {lines!s:<15} {failing[-1]:.2f} s  {text}", flush=True)
    for kind in made:
        print(f"{kind}: {among[kind]} of {made[kind]}")
    print(f"{among.total()} of {made.total()} in {len(sound)} solvers; the first suspect: {dict(firsts)}")
    print(f"added to a failing file: {_told(failing)}\nadded to a passing file: {_told(passing)}")


if __name__ == "__main__":
    main()
