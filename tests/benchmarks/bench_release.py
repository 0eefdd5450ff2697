"""This code beside the release: how many times as fast it is, and whether it gives the same scores.

The two take turns, and each figure is the median of the rounds' ratios, so a busy machine slows both alike.
It needs git and the repository's history, and pip for any library that only the release uses.
"""

import argparse
import compileall
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from packaging.requirements import Requirement

from tests.benchmarks.bench_class import JOBS, check_totals, cpu_of_children, download, peak_megabytes
from tests.classes import grades, write_tree, zipped
from tests.harness.classroom import test_every_kind
from tests.support import FIXTURES, MSWEEP, ROOT

RELEASE = "0fbf3c4"
PACKAGES = ("asm", "backend", "harness", "solvers")
SWEEP = FIXTURES / "recordings" / "mips" / "sweep.asm"
ENDLESS = FIXTURES / "cases" / "c" / "endless.c"
ENDLESS_MOVES = "swi 567\naddi $2, $0, 0\naddi $3, $0, 0\nAgain: swi 568\nj Again\n"
# Both counts are large enough to load numpy, so their difference is trials alone.
FEW_TRIALS, MANY_TRIALS = 2000, 12_000
NO_SLOWER = 1 / 1.10
SCORES = "scores"
# Other columns hold words, which may be improved.
SCORE_COLUMNS = ("status", "total", "points", "solved", "static", "dynamic", "storage")


class Run(NamedTuple):
    clock: float
    cpu: float
    # The peak of all its processes together, or 0 if that was not watched.
    megabytes: float
    stdout: str


class Measure(NamedTuple):
    title: str
    # Given the folder of the code.
    seconds: Callable[[Path], float]
    least_gain: float
    rounds: int


def dropped_dependencies(commit):
    """What that commit needs and this environment lacks."""
    project = subprocess.check_output(["git", "show", f"{commit}:pyproject.toml"], cwd=ROOT, text=True)
    needs = map(Requirement, re.findall(r'"(.+)"', re.search(r"(?ms)^dependencies = \[(.*?)^]", project)[1]))
    return [str(each) for each in needs if not any(distributions(name=each.name))]


def install(folder, commit):
    """The folders of that commit's code and of the working tree's, both with their bytecode."""
    earlier, current = folder / "earlier", folder / "current"
    earlier.mkdir()
    archive = subprocess.run(["git", "archive", commit, *PACKAGES], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x"], cwd=earlier, input=archive.stdout, check=True)
    if dropped := dropped_dependencies(commit):
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", earlier, *dropped], check=True)
    for package in PACKAGES:
        shutil.copytree(ROOT / package, current / package, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(folder, quiet=1)
    return earlier, current


def msweep(code, *arguments, watch_memory=False):
    """Python imports first from the current folder, whatever is installed."""
    command, environment = [*MSWEEP, *map(str, arguments), "--seed", "1"], os.environ | {"PYTHONPATH": str(code)}
    started, before = time.monotonic(), cpu_of_children()
    with TemporaryFile("w+") as output:
        with subprocess.Popen(command, cwd=code, env=environment, stdout=output) as process:
            megabytes = peak_megabytes(process) if watch_memory else 0
        clock, cpu = time.monotonic() - started, cpu_of_children() - before
        output.seek(0)
        stdout = output.read()
    assert process.returncode in (0, 1) and stdout, command
    return Run(clock, cpu, megabytes, stdout)


def graded_class(code, files, *options):
    """The run of `class` on the download.zip among these files, and the rows of its grades.csv."""
    with TemporaryDirectory() as name:
        folder = write_tree(Path(name), files)
        options += ("--rubric", folder / "given.toml") if "given.toml" in files else ()
        options += ("--out", folder / "out", "--jobs", JOBS)
        run = msweep(code, "class", folder / "download.zip", *options, watch_memory=True)
        return run, grades(folder / "out")


def trial_seconds(code):
    few, many = (msweep(code, "grade", SWEEP, "--trials", count, "--jobs", 1) for count in (FEW_TRIALS, MANY_TRIALS))
    return (many.cpu - few.cpu) / (MANY_TRIALS - FEW_TRIALS)


def baseline_seconds(trials, code):
    return msweep(code, "grade", "baseline.asm", "--trials", trials).cpu


def endless_seconds(code):
    run = msweep(code, "grade", ENDLESS)
    assert "90 not-run, 10 timeout" in run.stdout
    return run.clock


def endless_moves_seconds(code):
    run = msweep(code, "grade", write_tree(code, {"moves.asm": ENDLESS_MOVES}) / "moves.asm")
    assert "10 step-limit" in run.stdout
    return run.cpu


def class_seconds(students, code):
    run, rows = graded_class(code, {"download.zip": download(students, with_c=True)})
    check_totals(rows, students, with_c=True)
    print(f"  with the {code.name} code, the class took {run.cpu:.0f} s of CPU and a peak of {run.megabytes:.0f} MB")
    return run.clock


def measures(students):
    return {
        "trial": Measure("an assembly trial, CPU", trial_seconds, 1.3, 9),
        "start": Measure("grade baseline.asm --trials 1, CPU", partial(baseline_seconds, 1), NO_SLOWER, 25),
        "baseline": Measure("grade baseline.asm, CPU", partial(baseline_seconds, 100), NO_SLOWER, 25),
        "endless": Measure("grade endless.c, clock", endless_seconds, NO_SLOWER, 3),
        "moves": Measure("grade endless moves in assembly, CPU", endless_moves_seconds, NO_SLOWER, 3),
        "class": Measure(f"a class of {students}, clock", partial(class_seconds, students), 1.7, 1),
    }


def in_turns(seconds_of, folders, rounds):
    """A pair of times for each round. Which of the two goes first alternates."""
    for number in range(rounds):
        seconds = {code: seconds_of(code) for code in (folders[::-1] if number % 2 else folders)}
        yield [seconds[code] for code in folders]


def meets_its_target(measure, folders, rounds):
    pairs = list(in_turns(measure.seconds, folders, rounds or measure.rounds))
    medians = map(statistics.median, zip(*pairs, strict=True))
    times = "".join(f"{each:>10.2f} s" if each >= 1 else f"{1000 * each:>9.3f} ms" for each in medians)
    gain = statistics.median(then / now for then, now in pairs)
    met = gain >= measure.least_gain
    print(f"{measure.title:<38}{times}{gain:>15.2f}{measure.least_gain:>8.2f}{'' if met else '   TARGET MISSED'}")
    return met


def class_with_every_failure():
    """Every kind of bad submission, and a student for each program among the fixtures that plays Minesweeper."""
    patterns = ("cases/assembly/*.asm", "cases/c/*.c", "recordings/mips/fault-*.asm", "recordings/mips/sweep*.asm")
    patterns += ("misbehaving/sleeps.*",)
    paths = sorted(path for pattern in patterns for path in FIXTURES.glob(pattern))
    sources = [(path.stem, path.suffix, path.read_bytes()) for path in paths] + [("moves", ".asm", ENDLESS_MOVES)]
    files = {
        f"{stem}_{number}_{number}_{'P1-2' if suffix == '.asm' else 'P1-1'}{suffix}": source
        for number, (stem, suffix, source) in enumerate(sources, 200)
    }
    # Its last table is that of the limits.
    rubric = f"{test_every_kind.RUBRIC}clock_seconds = 1\n"
    return {"download.zip": zipped(test_every_kind.DOWNLOAD | files), "given.toml": rubric}


def score_in(row, column):
    """The release left the points of a part that was not handed in blank, and counted them as zero, and held nobody."""
    if row["status"] == "held" and column in ("status", "total"):
        return row["so far"] if column == "total" else "graded"
    return "0.00" if column.endswith("points") and row.get(column) == "" else row.get(column)


def gives_the_same_scores(folders):
    then, now = (graded_class(code, class_with_every_failure(), "--trials", 20)[1] for code in folders)
    differences = [f"{key} has a row on one side only" for key in sorted(then.keys() ^ now.keys())]
    cells = [(key, name) for key in then if key in now for name in then[key] if name.endswith(SCORE_COLUMNS)]
    differences += [
        f"{now[key]['student']} ({key}), {name}: {then[key][name]!r} is now {now[key].get(name)!r}"
        for key, name in cells
        if score_in(then[key], name) != score_in(now[key], name)
    ]
    print(f"{len(differences)} differences in the {len(cells):,} scores and counts of a class of {len(now)}")
    print("".join(f"  {each}\n" for each in differences), end="")
    return bool(cells) and not differences


def main():
    names = [*measures(0), SCORES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="NAME", help=f"of {', '.join(names)}; by default all")
    parser.add_argument("--rounds", type=int, help="in place of each measure's own number")
    parser.add_argument("--students", type=int, default=300, help="in the class that is timed")
    parser.add_argument("--commit", default=RELEASE, help="to compare with, in place of the release")
    given = parser.parse_args()
    if unknown := set(given.only) - set(names):
        parser.error(f"there is no measure {min(unknown)}: choose from {', '.join(names)}")
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{'':<38}{given.commit:>12}{'now':>12}{'times as fast':>15}{'target':>8}")
    with TemporaryDirectory() as folder:
        folders = install(Path(folder), given.commit)
        met = [
            gives_the_same_scores(folders)
            if name == SCORES
            else meets_its_target(measures(given.students)[name], folders, given.rounds)
            for name in given.only or names
        ]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
