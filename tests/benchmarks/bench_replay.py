"""The size of replay pages and the CPU time to make them."""

import sys
from collections.abc import Callable
from functools import partial
from time import process_time

from harness.reports.as_html import Feedback, grade_page, run_page
from tests.harness.reports.pages.samples import BASELINE, HASTY, NOISY, NOISY_WITH_MOVES, VERY_SLOW, graded, played

_REPEATS = 5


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
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
