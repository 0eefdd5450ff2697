"""`msweep sim` beside spim, and Minesweeper's trial beside a commit from before the standard dialects.

All times are CPU times of whole processes. The two sides take turns, and each figure is a median.
"""

import argparse
import resource
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.bench_release import NO_SLOWER, in_turns, install, trial_seconds
from tests.support import FIXTURES, MSWEEP

BEFORE = "06b617d"
LEAST_GAIN, MOST_SMALL_SECONDS, PRINTS = 100, 0.2, 100_000
SIM, SPIM = (*MSWEEP, "sim", "--dialect", "spim"), ("spim", "-file")
SIM_ROUNDS, SPIM_ROUNDS = 10_000_000, 100_000
INSTRUCTIONS_A_ROUND = 16
LOOP = """
        .data
cells:  .space 64
        .text
main:   li    $s0, {rounds}
        la    $s1, cells
again:  andi  $a0, $s0, 60
        addu  $a0, $a0, $s1
        jal   bump
        addi  $s0, $s0, -1
        bne   $s0, $zero, again
        move  $a0, $v0
        li    $v0, 1
        syscall
        li    $v0, 10
        syscall
bump:   addi  $sp, $sp, -8
        sw    $ra, 4($sp)
        sw    $s0, 0($sp)
        lw    $s0, 0($a0)
        addi  $s0, $s0, 1
        sw    $s0, 0($a0)
        move  $v0, $s0
        lw    $s0, 0($sp)
        lw    $ra, 4($sp)
        addi  $sp, $sp, 8
        jr    $ra
"""
PRINTING = f"""
main:   li    $s0, {PRINTS}
again:  move  $a0, $s0
        li    $v0, 1
        syscall
        addi  $s0, $s0, -1
        bne   $s0, $zero, again
        li    $v0, 10
        syscall
"""


def seconds(command, code, source, ending):
    """The program's output must have that ending."""
    (code / "timed.s").write_text(source)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*command, "timed.s"], cwd=code, input="", capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == 0 and done.stdout.endswith(ending), done.stderr
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def millions_a_second(command, code, rounds):
    """With start-up taken off."""

    def loop_seconds(count):
        bumps = 4 * (count // 64) + min(count % 64, 3)
        return seconds(command, code, LOOP.format(rounds=count), str(bumps))

    return INSTRUCTIONS_A_ROUND * (rounds - 1) / (loop_seconds(rounds) - loop_seconds(1)) / 1e6


def compared(title, pairs, unit, gain_of, least):
    gain = statistics.median(gain_of(*pair) for pair in pairs)
    theirs, ours = map(statistics.median, zip(*pairs, strict=True))
    figures = f"{theirs:.3f} and {ours:.3f} {unit}, {gain:.2f} times as fast"
    print(f"{title}: {figures}{'' if gain >= least else '   TARGET MISSED'}", flush=True)
    return gain >= least


def loop(_, code, rounds):
    sides = (SPIM, SPIM_ROUNDS), (SIM, SIM_ROUNDS)
    pairs = list(in_turns(lambda side: millions_a_second(side[0], code, side[1]), sides, rounds))
    return compared("calls, loads and stores, spim and msweep", pairs, "M/s", lambda a, b: b / a, LEAST_GAIN)


def prints(_, code, rounds):
    output = "".join(map(str, range(PRINTS, 0, -1)))
    pairs = list(in_turns(lambda command: seconds(command, code, PRINTING, output), (SPIM, SIM), rounds))
    return compared(f"{PRINTS:,} prints, spim and msweep", pairs, "s", lambda a, b: a / b, 1)


def small(_, code, rounds):
    source = (FIXTURES / "standard-mips" / "rainfall.s").read_text()
    median = statistics.median(seconds(SIM, code, source, "17,63,0") for _ in range(3 * rounds))
    print(f"a small program: {median:.3f} s{'' if median < MOST_SMALL_SECONDS else '   TARGET MISSED'}", flush=True)
    return median < MOST_SMALL_SECONDS


def trial(earlier, code, rounds):
    pairs = list(in_turns(lambda folder: 1000 * trial_seconds(folder), (earlier, code), rounds))
    return compared("Minesweeper's trial, before and now", pairs, "ms", lambda a, b: a / b, NO_SLOWER)


def main():
    measures = {measure.__name__: measure for measure in (loop, prints, small, trial)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=measures, action="append")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--commit", default=BEFORE, help="whose Minesweeper trial is compared")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        folders = install(Path(folder), given.commit)
        met = [measures[name](*folders, given.rounds) for name in given.only or measures]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
