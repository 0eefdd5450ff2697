"""The grader's speed and memory, mostly as whole processes. Run it on an idle Linux machine."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import unicorn

from asm.machine.encoder import ZERO, Code
from harness.assignments.minesweeper.fields import MineFields
from harness.assignments.minesweeper.runners import build_solver
from harness.assignments.registry import read_rubric
from harness.grading.trials import play_trials
from harness.intake.solvers import find_solver
from harness.model.plan import make_plan
from harness.trials.played import PlayedPart
from tests.support import FIXTURES, MSWEEP

SWEEP = FIXTURES / "recordings" / "mips" / "sweep.asm"
LOOPS = {
    "registers": ["addu $9, $9, $8", "xor $10, $9, $8", "sll $11, $10, 3", "srl $12, $11, 5", "or $9, $9, $12"],
    "memory": ["sw $8, -4($29)", "lw $10, -4($29)", "addu $9, $9, $10", "lbu $11, -4($29)", "xor $9, $9, $11"],
}


class Run(NamedTuple):
    seconds: float
    megabytes: float
    stdout: bytes


def run(*command, cwd=None):
    with TemporaryFile() as stdout:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=stdout, cwd=cwd)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode in (0, 1), command
        stdout.seek(0)
        return Run(seconds, usage.ru_maxrss / 1000, stdout.read())


def median(measure, times=5):
    return statistics.median(measure() for _ in range(times))


def hooked_instruction_seconds():
    """The least that metering from Python could cost: Unicorn calling an empty hook."""
    rounds, additions = 4000, 50
    code = Code(0x1000)
    code.constant(8, rounds)
    code.label("top")
    for _ in range(additions):
        code.immediate("addiu", 9, 9, 1)
    code.immediate("addiu", 8, 8, -1)
    code.branch("bne", 8, ZERO, "top")
    code.halt()
    emulator = unicorn.Uc(unicorn.UC_ARCH_MIPS, unicorn.UC_MODE_MIPS32 | unicorn.UC_MODE_LITTLE_ENDIAN)
    emulator.mem_map(0x1000, 0x1000)
    emulator.mem_write(0x1000, code.to_bytes())
    emulator.hook_add(unicorn.UC_HOOK_CODE, lambda *_: None)
    start = time.perf_counter()
    emulator.emu_start(0x1000, 0)
    return (time.perf_counter() - start) / (rounds * (additions + 3))


def grade_sweep(trials, *options, jobs=1):
    return run(*MSWEEP, "grade", SWEEP, "--trials", trials, "--seed", 1, "--jobs", jobs, *options)


def times_the_hook():
    done = grade_sweep(20_000, "--format", "json")
    instructions = sum(trial["dynamic"] for trial in json.loads(done.stdout)["parts"][0]["trials"])
    print(f"  {1000 * done.seconds / 20_000:.3f} ms a trial", file=sys.stderr)
    return median(hooked_instruction_seconds, 3) * instructions / done.seconds


def gains_of_two_cores():
    """Of two jobs, and of two commands with half the trials each, which share nothing and show the machine's limit."""
    one, two = grade_sweep(100_000), grade_sweep(100_000, jobs=2)
    assert one.stdout == two.stdout
    with ThreadPoolExecutor(2) as threads:
        halves = max(half.seconds for half in threads.map(grade_sweep, [50_000] * 2))
    return one.seconds / two.seconds, one.seconds / halves


def confined_seconds(name, jobs):
    plan = make_plan(read_rubric(), "handout", trials=100, seed=1)._replace(jobs=jobs)
    solver = find_solver(str(name), plan.rubric)
    runner = build_solver(solver, plan.settings).runner

    def once():
        start = time.perf_counter()
        part = PlayedPart(*solver)
        play_trials(part, runner, MineFields(densities=(0.25, 0.5)), plan.for_a_part)
        assert part.passed
        return time.perf_counter() - start

    return median(once, 9)


def millions_a_second(body, rounds, command):
    """The start-up is taken off, by timing a single round too."""

    def seconds(count):
        with TemporaryDirectory() as folder:
            start = [f"main: lui $8, {count >> 16}", f"ori $8, $8, {count & 0xFFFF}", "addiu $9, $0, 0"]
            lines = [*start, f"top: {body[0]}", *body[1:], "addiu $8, $8, -1", "bne $8, $0, top", "jr $31"]
            Path(folder, "loop.s").write_text("\n".join([".text", *lines, ""]))
            Path(folder, "msweep.toml").write_text("[limits]\nexecuted_instructions = 2000000000")
            return median(lambda: run(*command, "loop.s", cwd=folder).seconds, 3)

    return rounds * (len(body) + 2) / (seconds(rounds) - seconds(1)) / 1e6


def main():
    missed = []

    def show(name, value, unit, least=0.0, most=float("inf")):
        met = least <= value < most
        missed.extend([] if met else [name])
        print(f"{name:<62}{value:>8.2f} {unit}{'' if met else '   TARGET MISSED'}", flush=True)

    def seconds(*arguments):
        return median(lambda: run(*MSWEEP, *arguments).seconds, 9)

    show("grade sweep.asm, against an empty hook", median(times_the_hook), "times", least=60)
    jobs, commands = map(statistics.median, zip(*(gains_of_two_cores() for _ in range(7)), strict=True))
    show("two jobs against one, 100,000 trials", jobs, "times", least=1.8)
    show("two separate commands against one, the same trials", commands, "times")
    show("grade baseline.asm", seconds("grade", "baseline.asm"), "s", most=0.5)
    show("0.25 1 0", seconds(0.25, 1, 0), "s", most=0.25)
    for file in (SWEEP, SWEEP.with_name("sweep-guesses-early.asm")):
        peak = run(*MSWEEP, "grade", file, "--trials", 100_000, "--jobs", 1).megabytes
        show(f"100,000 trials of {file.name}", peak, "MB", most=200)
    for name, most in (("one-square.c", 0.5), (FIXTURES / "solvers" / "one_square.py", 1.5)):
        title = f"100 confined games of {Path(name).name}"
        show(f"{title}, two jobs as by default", confined_seconds(name, 2), "s", most=most)
        show(f"{title}, one job", confined_seconds(name, 1), "s")
    # With no puzzle the loop passes, so it is not played again for clues.
    once = [*MSWEEP, "grade", "--puzzle", "none", "--trials", 1]
    for name, body in LOOPS.items():
        show(f"loop on {name}, msweep", millions_a_second(body, 30_000_000, once), "M instructions/s")
        if shutil.which("spim"):
            show(f"loop on {name}, spim", millions_a_second(body, 500_000, ["spim", "-file"]), "M instructions/s")
        else:
            print("spim is not installed, so it is left out")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
