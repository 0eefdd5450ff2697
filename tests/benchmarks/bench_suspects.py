"""Makes one-line mistakes in working solvers, and counts how often the line is among the suspects.

python -m tests.benchmarks.bench_suspects [--held-out] [--mistakes N] [--seed N] [--effort N]
"""

import argparse
import re
import time
from collections import Counter
from random import Random
from statistics import median

from harness.assignments.registry import read_rubric
from harness.grading.results import measure
from harness.model.parts import Solver
from harness.model.plan import FULL_EFFORT, make_plan
from tests.support import FIXTURES, ROOT

KINDS = ("number", "register", "opcode", "forgotten", "swapped")
LINE = re.compile(r"(\s*(?:\w+:)?\s*)([a-zA-Z]+\s[^#]*)?")
NUMBER, REGISTER = re.compile(r"(?<![\w$])-?\d+\b"), re.compile(r"\$\w+")
CONFUSED = (
    "add sub and or slt", "addi andi ori slti", "sll srl sra", "sllv srlv", "beq bne", "lw lb lbu", "sw sb", "j jal",
)  # fmt: skip


def solvers(held_out):
    folder = FIXTURES / "similarity" / ("held-out" if held_out else "development") / "asm"
    others = [ROOT / "solvers/tuned.asm"] if held_out else [ROOT / "solvers/baseline.asm"]
    return [*sorted(folder.glob("*.asm")), *others, *([] if held_out else [FIXTURES / "recordings/mips/sweep.asm"])]


def mistaken(source, kind, random):
    """The source with a mistake, and the lines that count as naming it: for a forgotten line, its two neighbours."""
    lines = [[each or "" for each in LINE.match(line).groups()] for line in source.split("\n")]
    kept = source.split("\n")
    code = [number for number, (_, text) in enumerate(lines) if text]
    place = random.randrange(1, len(code) - 1)
    before, at, after = code[place - 1 : place + 2]
    text, right = lines[at][1], {at}
    if kind == "forgotten":
        text, right = "", {before, after}
    elif kind == "swapped":
        kept[after], text, right = lines[after][0] + text, lines[after][1], {at, after}
    elif kind == "opcode":
        name = text.split()[0].lower()
        others = [each for group in map(str.split, CONFUSED) if name in group for each in group if each != name]
        text = random.choice(others or [name]) + text[len(name) :]
    elif found := list((NUMBER if kind == "number" else REGISTER).finditer(text)):
        old = random.choice(found)
        if kind == "number":
            value = int(old[0])
            new = random.choice([value + 1, value - 1, value + 1, value - 1, value * 2, -value, value + 4, value + 3])
        else:
            new = random.choice(sorted({name for _, each in lines for name in REGISTER.findall(each)}))
        text = f"{text[: old.start()]}{new}{text[old.end() :]}"
    kept[at] = lines[at][0] + text
    return "\n".join(kept), {number + 1 for number in right}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--mistakes", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--effort", type=int, default=FULL_EFFORT)
    options = parser.parse_args()
    random, plan = Random(options.seed), make_plan(read_rubric(None), trials=20, seed=1)

    def graded(source, **terms):
        start = time.process_time()
        part = measure(Solver(plan.rubric.kind_in("mips").name, "", "mips", source), plan._replace(**terms))
        assert not part.grader_failure, part.grader_failure
        return part, time.process_time() - start

    working = [text for path in solvers(options.held_out) if graded(text := path.read_text(), explains=False)[0].passed]
    made, named, firsts, seconds = Counter(), Counter(), Counter(), []
    while made.total() < options.mistakes:
        kind = KINDS[made.total() % len(KINDS)]
        source, right = mistaken(random.choice(working), kind, random)
        part, without = graded(source, explains=False)
        if not part.ran or part.passed:
            continue
        part, taken = graded(source, effort=options.effort)
        lines = [each.line for each in part.suspects or ()]
        made[kind] += 1
        named[kind] += bool(right.intersection(lines))
        firsts["none" if not lines else "right" if lines[0] in right else "wrong"] += 1
        seconds.append(taken - without)
        print(f"{kind} at {sorted(right)}: suspects {lines}, {seconds[-1]:.2f} s", flush=True)
    print(f"{len(working)} solvers; the line is among the suspects in {named.total()} of {made.total()}")
    print(", ".join(f"{kind} {named[kind]} of {made[kind]}" for kind in KINDS))
    print("the first suspect:", ", ".join(f"{name} {firsts[name]}" for name in ("right", "wrong", "none")))
    print(f"CPU seconds of all explaining: median {median(seconds):.2f}, most {max(seconds):.2f}")


if __name__ == "__main__":
    main()
