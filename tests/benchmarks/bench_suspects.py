"""Makes one-line mistakes in working solvers, and counts how often the line is among the suspects.

python -m tests.benchmarks.bench_suspects [--held-out] [--mistakes N] [--seed N] [--effort N] [--keep FILE]
python -m tests.benchmarks.bench_suspects --students N    # what the search adds to a class in which a fifth fail
"""

import argparse
import json
import re
import subprocess
import sys
import time
from collections import Counter
from io import BytesIO
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zipfile import ZipFile

from asm.dialects import dialect_named
from harness.assignments.registry import read_rubric
from harness.grading.results import measure
from harness.model.parts import Solver
from harness.model.plan import FULL_EFFORT, make_plan
from harness.model.settings import Keep
from harness.parts.played.kind import PuzzleAssembly
from tests.benchmarks.bench_class import download
from tests.benchmarks.bench_suspects_in_c import failing_solvers
from tests.classes import zipped
from tests.support import FIXTURES, ROOT

KINDS = ("number", "register", "opcode", "label", "forgotten", "swapped")
LINE = re.compile(r"(\s*(?:\w+:)?\s*)([a-zA-Z]+\s[^#]*)?")
NUMBER, REGISTER = re.compile(r"(?<![\w$])-?\d+\b"), re.compile(r"\$\w+")
OPERATIONS = dialect_named("misasim").operations
TIMED_CLASS = """
import os, runpy, time
from harness.assignments.minesweeper.c import CRunner
from harness.parts.played.kind import PuzzleAssembly
def timed(search, path=os.path.abspath("searches")):
    def run(*arguments):
        start = time.perf_counter()
        search(*arguments)
        with open(path, "a") as file:
            print(time.perf_counter() - start, file=file)
    return run
PuzzleAssembly._add_suspects = timed(PuzzleAssembly._add_suspects)
CRunner.look_at_the_whole = timed(CRunner.look_at_the_whole)
runpy.run_module("harness", run_name="__main__")
"""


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
        others = [each for each, row in OPERATIONS.items() if row.operands == OPERATIONS[name].operands]
        text = random.choice(others) + text[len(name) :]
    elif kind == "label":
        labels = re.findall(r"^\s*(\w+):", source.partition(".text")[2], re.MULTILINE)
        if labels and text.replace(",", " ").split()[-1] in labels:
            text = re.sub(r"\w+\s*$", random.choice(labels), text)
    elif found := list((NUMBER if kind == "number" else REGISTER).finditer(text)):
        old = random.choice(found)
        if kind == "number":
            value = int(old[0])
            new = random.choice([value + 1, value - 1, value * 2, -value, *range(value - 8, value + 9)])
        else:
            new = random.choice(sorted({name for _, each in lines for name in REGISTER.findall(each)}))
        text = f"{text[: old.start()]}{new}{text[old.end() :]}"
    kept[at] = lines[at][0] + text
    return "\n".join(kept), {number + 1 for number in right}


def graded(source, **terms):
    plan, start = make_plan(read_rubric(None), trials=20, seed=1), time.process_time()
    part = measure(Solver(plan.rubric.kind_in("mips").name, "", "mips", source), plan._replace(**terms))
    assert not part.grader_failure, part.grader_failure
    return part, time.process_time() - start


def failing(held_out, count, seed):
    """Mistakes that build and fail, of each kind in turn."""
    texts = (path.read_text() for path in solvers(held_out))
    working, random, made = [text for text in texts if graded(text, explains=False)[0].passed], Random(seed), []
    while len(made) < count:
        kind, original = KINDS[len(made) % len(KINDS)], random.choice(working)
        source, right = mistaken(original, kind, random)
        if source != original and (part := graded(source, explains=False)[0]).ran and not part.passed:
            made.append((kind, source, sorted(right)))
    return made


def cost_in_a_class(students, seed):
    """The time of `msweep class` on one core when a fifth fail both parts, and how much of it went to suspects."""
    files = download(students, with_c=True)
    with ZipFile(BytesIO(files)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    # Every twentieth loops for ever already.
    names = [
        name
        for number, name in enumerate((each for each in files if each.endswith(".asm")), 1)
        if number % 20 in (5, 10, 15)
    ]
    files |= {name: source for name, (_, source, _) in zip(names, failing(False, len(names), seed), strict=True)}
    in_c = [name for name in files if name.endswith(".c") and int(name.split("_")[1]) % 20 in (5, 10, 15)]
    files |= zip(in_c, failing_solvers(len(in_c), Random(seed)), strict=True)
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "download.zip").write_bytes(zipped(files))
        command = [
            sys.executable,
            "-c",
            TIMED_CLASS,
            "class",
            "download.zip",
            "--out",
            "out",
            "--seed",
            "1",
            "--jobs",
            "1",
        ]
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        whole, searches = time.perf_counter() - start, list(map(float, (folder / "searches").read_text().split()))
    print(f"{students} students: {whole:.1f} s, of which suspects take {sum(searches):.1f} s")
    print(f"the search adds {sum(searches) / (whole - sum(searches)):.1%} (target: under 15%)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--mistakes", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--effort", type=int, default=FULL_EFFORT)
    parser.add_argument("--keep", type=Path, help="a file that keeps the mistakes for the next run")
    parser.add_argument("--students", type=int)
    options = parser.parse_args()
    if options.students:
        return cost_in_a_class(options.students, options.seed)
    if options.keep and options.keep.exists():
        mistakes = json.loads(options.keep.read_text())
    else:
        mistakes = failing(options.held_out, options.mistakes, options.seed)
        if options.keep:
            options.keep.write_text(json.dumps(mistakes))
    made, named, firsts, seconds = Counter(), Counter(), Counter(), []
    add_suspects = PuzzleAssembly._add_suspects

    def timed(*arguments):
        start = time.process_time()
        add_suspects(*arguments)
        seconds.append(time.process_time() - start)

    for kind, source, right in mistakes:
        with patch.object(PuzzleAssembly, "_add_suspects", timed):
            part, _ = graded(source, effort=options.effort, keep=Keep.SHOWN_FAULTS)
        lines = [each.line for each in part.suspects or ()]
        made[kind] += 1
        named[kind] += bool(set(right).intersection(lines))
        firsts["none" if not lines else "right" if lines[0] in right else "wrong"] += 1
        print(f"{kind} at {right}: suspects {lines}, {seconds[-1]:.2f} s", flush=True)
    print(f"the line is among the suspects in {named.total()} of {made.total()}")
    print(", ".join(f"{kind} {named[kind]} of {made[kind]}" for kind in KINDS))
    print("the first suspect:", ", ".join(f"{name} {firsts[name]}" for name in ("right", "wrong", "none")))
    print(f"CPU seconds of the search: mean {mean(seconds):.2f}, median {median(seconds):.2f}, most {max(seconds):.2f}")


if __name__ == "__main__":
    main()
