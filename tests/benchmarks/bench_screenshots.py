"""How well and how fast screenshots are read: `python -m tests.benchmarks.bench_screenshots [FOLDER...]`.

Each picture needs its true grid beside it as a .mine file. Fails if a picture is misread, if one is refused as it was
taken, or if the whole command takes 2 s of CPU.
"""

import resource
import sys
from collections import Counter
from pathlib import Path
from statistics import median

from harness.ordinary.hints.position_files import parse_position
from harness.ordinary.hints.screenshot.reader import open_picture, read_screenshot
from harness.support.errors import InputError
from tests.harness.ordinary.hints.pictures import CHANGES, SCREENSHOTS, shows_board
from tests.support import msweep

MOST_SECONDS = 2


def outcome(data, truth):
    try:
        board = read_screenshot(data, truth.total_mines).board
    except InputError:
        return "refused"
    return "right" if board.rows == truth.rows else "misread"


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(folders):
    paths = [path for folder in folders for path in sorted(folder.glob("*.png")) if shows_board(path)]
    outcomes, seconds, tiles = {change: Counter() for change in CHANGES}, {}, 0
    failed = False
    for path in paths:
        truth = parse_position(path.with_suffix(".mine").read_text(), None)
        tiles += len(truth.symbols)
        picture = open_picture(path.read_bytes())
        for change, changed in CHANGES.items():
            result = outcome(changed(picture), truth)
            outcomes[change][result] += 1
            if result == "misread" or (result, change) == ("refused", "as taken"):
                failed = True
                print(f"{result}: {path}, {change}")
        before = children_seconds()
        if msweep("hint", path, "--mines", truth.total_mines, env={}).returncode:
            failed = True
            print(f"the command failed: {path}")
        seconds[path.name] = children_seconds() - before

    print(f"{len(paths)} pictures, {tiles:,} tiles\n{'':22} right refused misread")
    for change, counts in outcomes.items():
        print(f"{change:22} {counts['right']:5} {counts['refused']:7} {counts['misread']:7}")
    slowest = max(seconds, key=seconds.get)
    print(
        f"CPU time of the command: median {median(seconds.values()):.2f} s, most {seconds[slowest]:.2f} s ({slowest})"
    )
    return int(failed or seconds[slowest] >= MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]] or [SCREENSHOTS]))
