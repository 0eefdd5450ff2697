"""This code beside the release, in CPU time. It needs git and the repository's history.

The two take turns, and each figure is the median of the rounds' ratios, so a busy machine slows both alike.
"""

import argparse
import compileall
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import FIXTURES, MSWEEP, ROOT

RELEASE = "7e62594"
PACKAGES = ("asm", "backend", "harness", "solvers")
MOST_RATIO = 1.10
SWEEP = FIXTURES / "recordings" / "mips" / "sweep.asm"
ENDLESS, MOST_ENDLESS_RATIO, MOST_ENDLESS_ROUNDS = FIXTURES / "cases" / "c" / "endless.c", 1 / 3, 3
# Both counts are large enough to load numpy, so their difference is trials alone.
FEW_TRIALS, MANY_TRIALS = 2000, 12_000


def install(folder):
    """The folders of the release and of the working tree's code, both with their bytecode."""
    released, current = folder / "released", folder / "current"
    released.mkdir()
    archive = subprocess.run(["git", "archive", RELEASE, *PACKAGES], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x"], cwd=released, input=archive.stdout, check=True)
    for package in PACKAGES:
        shutil.copytree(ROOT / package, current / package, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(folder, quiet=1)
    return released, current


def cpu_seconds(code, *arguments):
    """Of one `msweep grade`. Python imports first from the current folder, whatever is installed."""
    command = [*MSWEEP, "grade", *map(str, arguments), "--seed", "1"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=code, env=os.environ | {"PYTHONPATH": str(code)}, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def trial_seconds(code):
    few, many = (cpu_seconds(code, SWEEP, "--trials", count, "--jobs", 1) for count in (FEW_TRIALS, MANY_TRIALS))
    return (many - few) / (MANY_TRIALS - FEW_TRIALS)


MEASURES = {
    "an assembly trial": trial_seconds,
    "grade baseline.asm --trials 1": lambda code: cpu_seconds(code, "baseline.asm", "--trials", 1),
    "grade baseline.asm": lambda code: cpu_seconds(code, "baseline.asm"),
}


def in_turns(measure, folders, rounds):
    """A pair of times for each round. Which of the two goes first alternates."""
    for number in range(rounds):
        seconds = {code: measure(code) for code in (folders[::-1] if number % 2 else folders)}
        yield [seconds[code] for code in folders]


def endless_seconds(code):
    """On the clock, as a student waits for it. The release runs out its limit on two cores at once."""
    command, started = [*MSWEEP, "grade", str(ENDLESS), "--seed", "1"], time.monotonic()
    done = subprocess.run(command, cwd=code, env=os.environ | {"PYTHONPATH": str(code)}, capture_output=True, text=True)
    assert "90 not-run, 10 timeout" in done.stdout
    return time.monotonic() - started


def misses_on_the_endless_loop(folders, rounds):
    pairs = list(in_turns(endless_seconds, folders, min(rounds, MOST_ENDLESS_ROUNDS)))
    times = "".join(f"{statistics.median(side):>10.2f} s" for side in zip(*pairs, strict=True))
    ratio = statistics.median(now / then for then, now in pairs)
    missed = ratio > MOST_ENDLESS_RATIO
    print(f"{'grade endless.c, on the clock':<32}{times}{ratio:>8.2f}{'   TARGET MISSED' * missed}", flush=True)
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds, missed = parser.parse_args().rounds, False
    print(f"{'CPU time':<32}{RELEASE:>12}{'now':>12}{'ratio':>8}")
    with TemporaryDirectory() as folder:
        folders = install(Path(folder))
        for name, measure in MEASURES.items():
            pairs = list(in_turns(measure, folders, rounds))
            times = "".join(f"{1000 * statistics.median(side):>9.3f} ms" for side in zip(*pairs, strict=True))
            ratio = statistics.median(now / then for then, now in pairs)
            missed |= ratio > MOST_RATIO
            print(f"{name:<32}{times}{ratio:>8.2f}{'   TARGET MISSED' if ratio > MOST_RATIO else ''}", flush=True)
        missed |= misses_on_the_endless_loop(folders, rounds)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
