"""`msweep class` on one C part of 20 cases. No two files are alike, and one student in five fails half of the cases.

python -m tests.benchmarks.bench_cases [STUDENTS]

It also counts the compiler's runs on each student's file. The workers inherit the counter, so this needs Linux.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

CASES, POINTS, JOBS, MOST_SECONDS = 20, 100, 2, 45

SOURCE = """#include <stdio.h>
int student_{number};
int main(void) {{
    int value, largest = {start};
    while (scanf("%d", &value) == 1) {{
        largest = value > largest ? value : largest;
    }}
    printf("largest: %d\\n", largest);
    return 0;
}}
"""
PART = f"""name = "Benchmark"
[[part]]
name = "largest"
file = "largest.c"
points = {POINTS}
reference = "reference.c"
"""
COUNTING_MSWEEP = """
import sys
from harness.languages.c import compiler

log, compile_c = sys.argv.pop(1), compiler.compile_c

def counted(files, *others, **named):
    with open(log, "a") as file:
        print(repr(dict(files))[:4000], file=file)
    return compile_c(files, *others, **named)

compiler.compile_c = counted
from harness.cli import main
main()
"""


def rubric():
    """Every other case has only negative numbers, and the last 15 are hidden."""
    draw, cases = random.Random(1), []
    for case in range(CASES):
        numbers = " ".join(str(draw.randint(1, 999) * (-1) ** case) for _ in range(50))
        cases.append(f'[[part.case]]\nname = "case {case}"\nhidden = {str(case >= 5).lower()}\nstdin = "{numbers}"\n')
    return PART + "".join(cases)


def is_wrong(number):
    return number % 5 == 0


def main(students="300"):
    from tests.classes import grades, write_tree, zipped

    numbers = range(1, int(students) + 1)
    download = {
        f"student{number}_{number}_{number}_largest.c": SOURCE.format(
            number=number, start=0 if is_wrong(number) else -1000
        )
        for number in numbers
    }
    files = {"rubric.toml": rubric(), "reference.c": SOURCE.format(number=0, start=-1000), "all.zip": zipped(download)}
    with tempfile.TemporaryDirectory() as name:
        folder = write_tree(Path(name), files)
        command = ["class", folder / "all.zip", "--out", folder / "out", "--rubric", folder / "rubric.toml"]
        started = time.monotonic()
        subprocess.run(
            [sys.executable, "-c", COUNTING_MSWEEP, folder / "builds", *command, "--jobs", str(JOBS)],
            stdout=subprocess.DEVNULL,
            check=True,
        )
        seconds = time.monotonic() - started
        totals = {int(id): float(row["so far"]) for id, row in grades(folder / "out").items()}
        builds = Counter(map(int, re.findall(r"^.*?student_(\d+)", (folder / "builds").read_text(), re.MULTILINE)))
    assert totals == {number: POINTS / 2 if is_wrong(number) else POINTS for number in numbers}
    once = sum(builds[number] == 1 for number in numbers)
    print(f"{len(numbers):,} students, {CASES} cases: {seconds:.1f} s (target for 300: under {MOST_SECONDS} s)")
    print(f"  files compiled exactly once: {once:,} of {len(numbers):,}; builds of the reference: {builds[0]}")
    return int(seconds >= MOST_SECONDS or once < len(numbers))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
