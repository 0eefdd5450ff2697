"""From a change in an editor to its diagnostics and to its score, through a real client, for 200 lines."""

import asyncio
import sys
from statistics import median
from time import perf_counter

from lsprotocol import types

from tests.harness.editor.language.editors import BASELINE, ENDLESS, Editor, File

_REPEATS = 15
_LINES = 200
_MOST_FOR_DIAGNOSTICS, _MOST_FOR_SCORE = 0.05, 0.5
# Every line is a statement, and all of them run.
_CODE = [line for line in BASELINE.splitlines() if line.partition("#")[0].strip()]
_PROGRAM = "\n".join([*(f"addi $20, $0, {number}" for number in range(_LINES - len(_CODE))), *_CODE])


async def _seconds(file: File, text: str) -> tuple[float, float]:
    diagnosed = asyncio.wrap_future(file.client.protocol.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS))
    start = perf_counter()
    file.change(text)
    await diagnosed
    to_diagnostics = perf_counter() - start
    await file.score()
    return to_diagnostics, perf_counter() - start


async def _measure(name: str, file: File, text: str, before: str = "", score_is_held: bool = True) -> bool:
    times = []
    for repeat in range(_REPEATS):
        if before:
            file.change(before)
            await asyncio.sleep(0.45)
        times.append(await _seconds(file, f"{text} # {repeat}"))
    diagnostics, scores = zip(*times, strict=True)
    met = median(diagnostics) < _MOST_FOR_DIAGNOSTICS and (median(scores) < _MOST_FOR_SCORE or not score_is_held)
    figures = "".join(f"{1000 * pick(each):>8.0f}" for each in (diagnostics, scores) for pick in (median, max))
    print(f"{name:<34}{figures}{'' if met else '   TARGET MISSED'}")
    return met


async def main() -> int:
    start = perf_counter()
    editor = await Editor().start()
    try:
        file = editor.open(_PROGRAM)
        assert (await file.score()).solved == 100
        print(f"From the start of the server to the first score: {perf_counter() - start:.2f} s")
        print(f"{'ms':<34}{'diagnostics':>16}{'score':>16}\n{'':<34}{'  median   worst' * 2}")
        met = [
            await _measure("solves every field", file, _PROGRAM),
            await _measure("fails every field", file, _PROGRAM.replace("addi  $10, $0, 10", "addi  $10, $0, 9")),
            await _measure("has 20 errors with tips", file, _PROGRAM.replace("addi $20, $0,", "li $20,", 20)),
            await _measure("mended during an endless loop", file, _PROGRAM, before=ENDLESS),
            await _measure("is an endless loop", file, ENDLESS + _PROGRAM, score_is_held=False),
        ]
    finally:
        await editor.stop()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
