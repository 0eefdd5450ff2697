"""The debug adapter in a run of 5,000,000 instructions, as its client sees it: waiting times and peak memory."""

import re
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from tests.harness.editor.debugger.client import as_command

_STEPS, _PLACES = 5_000_000, 100
_MOST_SECONDS, _MOST_MB = 0.05, 300
# 200 lines that never end. A round stores over the whole memory, makes a call, and now and then a move.
_PROGRAM = "\n".join(
    [
        "swi 567\naddi $2, $0, 0\naddi $3, $0, 0\naddi $5, $0, 0\nlui $6, 15\nori $6, $6, 0xFFFC",
        "Loop: addi $5, $5, 1236\nand $7, $5, $6\nsw $5, 0($7)\njal Work\nandi $2, $5, 63\nswi 568\nj Loop\nWork:",
        *["xor $8, $5, $7"] * 185,
        "jr $31",
    ]
)


def _timed(action, *arguments):
    start = perf_counter()
    action(*arguments)
    return perf_counter() - start


def _step_back(client):
    """With what an editor asks for at each stop."""
    client.go("stepBack")
    assert client.frames and client.variables(client.scope("Registers"))


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, as_command() as (client, process):
        path = Path(folder, "P1-2.asm")
        path.write_text(_PROGRAM)
        launch = _timed(lambda: client.start(path, stopOnEntry=True))
        times = []
        # Just before a copy of the machine is the worst place, and those are at each 32nd of the run.
        for step in [*range(_STEPS, 0, -_STEPS // 32), *range(12_345, _STEPS, _STEPS // _PLACES)]:
            client.go("msweep/goTo", step=0)
            client.go("msweep/goTo", step=step)
            times.append(_timed(_step_back, client))
            assert client.position["step"] == step - 1
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 / 1e6
    met = max(times) < _MOST_SECONDS and peak < _MOST_MB
    print(f"start and launch        {launch:.2f} s")
    print(f"a step back, {len(times)} places  median {1000 * median(times):.1f} ms, at most {1000 * max(times):.1f} ms")
    print(f"peak memory             {peak:.0f} MB{'' if met else '   TARGET MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
