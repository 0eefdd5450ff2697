"""One regrade, decision and undo in a class that has a roster, a sheet of style points and a feedback upload.

python -m tests.benchmarks.bench_record [STUDENTS] [TRIALS] [TIMES]

The second class has TIMES as many students. Each figure is the median of three whole commands.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.bench_class import download
from tests.classes import grades, padded, write_tree
from tests.rosters import ASSIGNMENT, Enrolled, write_roster
from tests.support import MSWEEP

MOST_SECONDS, MOST_GROWTH = {"regrade": 1, "decision": 0.5}, 2


def seconds(folder, *arguments):
    started = time.monotonic()
    subprocess.run([*MSWEEP, *map(str, arguments)], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def grade_class(folder, students, trials):
    numbers = range(1, students + 1)
    files = {"download.zip": download(students, with_c=False), "given.toml": "[p1-2]\nstyle_points = 5\n"}
    write_tree(folder, files | {"style.csv": "id,style\n" + "".join(f"{number},4\n" for number in numbers)})
    write_roster("canvas", folder / "roster.csv", [Enrolled(str(each), "Student", str(each)) for each in numbers])
    options = ("--rubric", "given.toml", "--roster", "roster.csv", "--assignment", ASSIGNMENT, "--adjust", "style.csv")
    seconds(folder, "class", "download.zip", "--out", "out", "--seed", 1, "--trials", trials, *options)


def measure(students, trials):
    times = {"regrade": [], "decision": [], "undo": []}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        grade_class(folder, students, trials)
        for student in ("1", "2", "3"):
            write_tree(folder, {"fix.asm": padded(20, int(student))})
            before = grades(folder / "out")[student]["total"]
            times["regrade"].append(seconds(folder, "regrade", "out", student, "fix.asm"))
            regraded = grades(folder / "out")[student]["total"]
            times["decision"].append(seconds(folder, "decide", "out", student, "--score", 50))
            assert grades(folder / "out")[student]["total"] == "50.00"
            times["undo"].append(seconds(folder, "undo", "out"))
            assert grades(folder / "out")[student]["total"] == regraded != before
    medians = {name: median(each) for name, each in times.items()}
    print(f"{students:,} students: {', '.join(f'{name} {each:.2f} s' for name, each in medians.items())}", flush=True)
    return medians


def main(students=300, trials=100, times=10):
    small, large = measure(students, trials), measure(students * times, trials)
    growth = {name: large[name] / small[name] for name in MOST_SECONDS}
    for name, most in MOST_SECONDS.items():
        print(f"  {name}: target under {most} s; {times} times the students take {growth[name]:.1f}x (at most 2)")
    return int(any(small[name] >= most or growth[name] > MOST_GROWTH for name, most in MOST_SECONDS.items()))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
