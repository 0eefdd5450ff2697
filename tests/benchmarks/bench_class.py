"""`msweep class` on made-up Canvas downloads in which no two files are alike and one student in twenty loops for ever.

python -m tests.benchmarks.bench_class [both|scale] [STUDENTS] [TRIALS]

Memory is the peak sum of the proportional set sizes of all its processes, so this needs Linux.
"""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.classes import ENDLESS_ASM, ENDLESS_C, grades, marked_c, padded, zipped
from tests.harness.hosts import descendants
from tests.support import MSWEEP

JOBS = 2
MOST_SECONDS, MOST_MEGABYTES, MOST_RATIO, MOST_GROWTH = 105, 500, 11, 1.25


class Cost(NamedTuple):
    clock: float
    cpu: float
    megabytes: float


def download(students, with_c):
    files = {}
    for number in range(1, students + 1):
        loops = number % 20 == 0
        name = f"student{number}_{number}"
        assembly = f"addi $8, $0, {number}\n{ENDLESS_ASM}" if loops else padded(1 + number % 7, number)
        files[f"{name}_{2 * number}_P1-2.asm"] = assembly
        if with_c:
            files[f"{name}_{2 * number + 1}_P1-1.c"] = f"{ENDLESS_C}int mark{number};" if loops else marked_c(number)
    return zipped(files)


def check_totals(rows, students, with_c):
    totals = [float(row["total"]) for row in rows.values()]
    assert (len(totals), totals.count(0)) == (students, students // 20)
    assert sum(total > (100 if with_c else 75) for total in totals) == students - students // 20


def kilobytes_of_tree(pid):
    total = 0
    for each in (pid, *descendants(pid)):
        with suppress(OSError, IndexError):
            total += int(Path(f"/proc/{each}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total


def peak_megabytes(process):
    """Waits for the process."""
    peak = 0
    while process.poll() is None:
        peak = max(peak, kilobytes_of_tree(process.pid))
        time.sleep(0.2)
    return peak * 1024 / 1e6


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(folder, trials):
    options = ["--seed", "1", "--trials", trials, "--jobs", str(JOBS)]
    command = [*MSWEEP, "class", folder / "download.zip", "--out", folder / "out", *options]
    started, cpu = time.monotonic(), cpu_of_children()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        megabytes = peak_megabytes(process)
    assert process.returncode == 0
    return Cost(time.monotonic() - started, cpu_of_children() - cpu, megabytes)


def measure(students, trials, with_c):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "download.zip").write_bytes(download(students, with_c))
        cost = timed(folder, trials)
        check_totals(grades(folder / "out"), students, with_c)
        again = f"; a rerun takes {timed(folder, trials).clock:.1f} s" if with_c else ""
    parts = "both parts" if with_c else "assembly"
    print(
        f"{students:,} students, {parts}: {cost.clock:.1f} s, {cost.cpu:.1f} s of CPU, {cost.megabytes:.0f} MB{again}"
    )
    return cost


def main(which="", students="300", trials="100"):
    missed = False
    if which != "scale":
        cost = measure(int(students), trials, with_c=True)
        print(f"  targets for 300: under {MOST_SECONDS} s and {MOST_MEGABYTES} MB", flush=True)
        missed |= cost.clock >= MOST_SECONDS or cost.megabytes >= MOST_MEGABYTES
    if which != "both":
        small, large = (measure(int(students) * times, trials, with_c=False) for times in (1, 10))
        clock, cpu, memory = (more / less for more, less in zip(large, small, strict=True))
        print(f"  ten times the students: {clock:.1f}x the time (target {MOST_RATIO}), {cpu:.1f}x the CPU time,")
        print(f"  {memory:.2f}x the memory (target {MOST_GROWTH})")
        missed |= clock > MOST_RATIO or memory > MOST_GROWTH
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
