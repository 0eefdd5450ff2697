"""One case in a confined process, the same for C and Python."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness.languages.channel import DYING, Message
from harness.languages.deaths import cause_of_death
from harness.parts.checked.program import Input, Outcome
from harness.sandbox.box import Files, Sandbox
from harness.sandbox.process import CLOCK, CPU, FILES, OUTPUT, Ending, Process
from harness.sandbox.protocol import Task
from harness.trials.faults import Fault

_LONGEST_REPORT = 16 << 20
# In place of the tips that speak of a game.
_TIPS = {
    CPU: "Look for an endless loop, such as one that goes on reading after the input has ended.",
    CLOCK: "It used little CPU time, so look for a sleep or a pause.",
    FILES: "Look for an endless loop that writes.",
}
_WORDS_OF_A_GAME = ("solver", "referee")


class Ran(NamedTuple):
    ending: Ending
    stdout: bytes
    stderr: bytes
    # What our code inside the process sent. The program can write there too, so it is never more than its answer.
    report: bytes
    written: dict[str, bytes]

    @property
    def died(self) -> bool:
        return bool(self.ending.limit) or self.ending.status < 0

    @property
    def outcome(self) -> Outcome:
        stdout, stderr = (data.decode(errors="replace") for data in (self.stdout, self.stderr))
        return Outcome(stdout, stderr, self.ending.status, written=self.written)

    def byte_of(self, offset: int) -> int:
        """Where the character `outcome.stdout[offset]` begins."""
        return len(self.stdout.decode(errors="surrogateescape")[:offset].encode(errors="surrogateescape"))


def run_confined(sandbox: Sandbox, task: Task, given: Input, our_files: Files) -> Ran:
    def attend(process: Process) -> Ran:
        process.send(given.stdin.encode(), last=True)
        report = bytearray()
        while len(report) <= _LONGEST_REPORT and (data := process.receive()):
            report += data
        ending = process.finish()
        written = _written(process.folder, given.collect, task.output_bytes + 1)
        if len(report) > _LONGEST_REPORT:
            ending = ending._replace(limit=OUTPUT)
        elif any(len(data) > task.output_bytes for data in written.values()):
            ending = ending._replace(limit=ending.limit or OUTPUT)
        stdout, stderr = (process.output(of_stderr)[: task.output_bytes] for of_stderr in (False, True))
        return Ran(ending, stdout, stderr, bytes(report), written)

    return sandbox.run(task, attend, {**given.files, **our_files}, feed_stdin=True)


def _written(folder: str, names: tuple[str, ...], most_bytes: int) -> dict[str, bytes]:
    written = {}
    for name in names:
        path = Path(folder, name)
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            if stat.S_ISREG(path.lstat().st_mode) and os.path.realpath(path) == str(path):
                with path.open("rb") as file:
                    written[name] = file.read(most_bytes)
    return written


def fault_of(ran: Ran, task: Task, signs: int = 0, exception: str = "", lines: tuple[int, ...] = ()) -> Fault:
    """For a program that died or raised. `lines` are its place and then the callers."""
    kind, action, tip = cause_of_death(ran.ending, Message(DYING, signs, text=exception), task)
    tip = _TIPS.get(ran.ending.limit, "" if any(word in tip for word in _WORDS_OF_A_GAME) else tip)
    action = action.replace("its channel to the referee", "its output").rstrip(".")
    # Where a limit stops a program differs from run to run.
    line, *callers = (not ran.ending.limit and lines) or (0,)
    return Fault(
        kind, f"The program {action}.", tip.replace(" at the field's edges", ""), line or None, callers=tuple(callers)
    )


@contextmanager
def folder_for_debugging(files: Files) -> Iterator[Path]:
    with TemporaryDirectory(prefix="msweep-") as name:
        for file, content in files.items():
            Path(name, file).write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        yield Path(name)
