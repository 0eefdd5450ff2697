"""The size of replay pages and the CPU time to make them, and the stepper's time in a long run."""

import sys
from collections.abc import Callable
from functools import partial
from time import process_time

from harness.languages.assembly.places import Breakpoint, Comparison, Register
from harness.languages.assembly.stepper import Stepper
from harness.reports.as_html import Feedback
from tests.harness.reports.pages.samples import (
    BASELINE,
    FIELD,
    HASTY,
    NOISY,
    NOISY_WITH_MOVES,
    VERY_SLOW,
    grade_page,
    graded,
    played,
    run_of,
    run_page,
)

_REPEATS = 5
_LONG_LOOP = (
    "swi 567\naddi $2, $0, 0\naddi $3, $0, 0\nLoop: " + "addi $5, $2, 1\n" * 19_000 + "andi $2, $5, 63\nswi 568\nj Loop"
)


def _padded_to(instructions: int) -> str:
    """The baseline, after a loop that brings its run to at least this length."""
    rounds = (instructions - played(BASELINE).parts[0].part.trials[0].dynamic) // 2
    return f"addi $20, $0, {rounds}\nPad: addi $20, $20, -1\nbne $20, $0, Pad\n{BASELINE}"


def _measure(name: str, make: Callable[[], str], most_bytes: float, most_seconds: float = float("inf")) -> bool:
    times = []
    for _ in range(_REPEATS):
        start = process_time()
        size = len(make().encode())
        times.append(process_time() - start)
    met = size < most_bytes and max(times) < most_seconds
    figures = f"{size / 1000:>7,.0f} kB   first {times[0]:.2f} s   best {min(times):.2f} s"
    print(f"{name:<38}{figures}{'' if met else '   TARGET MISSED'}")
    return met


def _measure_the_stepper() -> bool:
    stepper = Stepper(run_of(played(NOISY), rewindable=True), FIELD)
    stepper.breakpoints = [Breakpoint(5, Comparison(Register(8), "==", -1))]
    actions = {
        "a step back": stepper.step_back,
        "the last write": partial(stepper.last_write, Register(6)),
        "on to the end": stepper.resume,
        "back to the start": stepper.reverse,
    }
    slowest = dict.fromkeys(actions, 0.0)
    for step in range(156_249, stepper.last_step, 625_000):
        for name, action in actions.items():
            stepper.go_to(step)
            start = process_time()
            action()
            slowest[name] = max(slowest[name], process_time() - start)
    for name, seconds in slowest.items():
        print(f"{f'stepper, {name}':<38}at most {1000 * seconds:,.0f} ms")
    return slowest["a step back"] < 0.05


def main() -> int:
    usual, endless = played(_padded_to(30_000)), played(NOISY)
    lengths = [f"{result.parts[0].part.trials[0].dynamic:,} instructions" for result in (usual, endless)]
    # Guesses the same square first, so that every trial fails and is long.
    slow = graded(VERY_SLOW.replace("add   $20,", "addi $2, $0, 0\naddi $3, $0, -1\nswi 568\nadd $20,"), trials=100)
    met = [
        _measure(f"run, {lengths[0]}", partial(run_page, usual), 1e6, 1),
        _measure(f"run, {lengths[1]} of noise", partial(run_page, endless), 5e6),
        _measure("run, the same with many moves", partial(run_page, played(NOISY_WITH_MOVES)), 5e6),
        _measure("feedback, every trial solved", partial(grade_page, graded(BASELINE, trials=100), Feedback()), 1e6),
        _measure("feedback, with a replay", partial(grade_page, graded(HASTY, trials=100), Feedback()), 1e6),
        _measure("feedback, with replays of long games", partial(grade_page, slow, Feedback()), 1e6),
        _measure("run, a loop of 19,000 with moves", partial(run_page, played(_LONG_LOOP)), 5e6, 3),
        _measure_the_stepper(),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
