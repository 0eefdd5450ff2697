"""Runs of one built C program: the orders that runner.c is given, and what it tells."""

import re
import secrets
import struct
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from harness.languages.c import line_table, sanitizer
from harness.languages.c.compiler import Compiled
from harness.languages.c.prebuilt import built_spawner
from harness.languages.c.source_lines import may_be_proved_endless
from harness.languages.channel import OUT_OF_MEMORY
from harness.languages.deaths import LOADER_FAILED, game_task
from harness.parts.checked.c_source import (
    Probes,
    call_of,
    numbers_of,
)
from harness.parts.checked.cases import Value
from harness.parts.checked.confined import Ran, fault_of, run_confined
from harness.parts.checked.program import ENDED_EARLY, TOOK_STDOUT, Input, Job
from harness.sandbox.box import PROGRAM, Sandbox
from harness.support.errors import GraderError
from harness.support.headers import apart
from harness.support.text import plural
from harness.trials.faults import Fault, FaultKind

_REQUEST = "msweep_request"
_SANITIZER_OPTIONS = (
    "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1:symbolize=0:quarantine_size_mb=16"
)
# Otherwise a new block holds a pattern, which shows a pointer that was never set.
_UNFILLED = ":max_malloc_fill_size=0"
# Kinds of number, as in probes.h.
OTHER, _BOOL, _CHAR, _FLOAT, TEXT = 0, 1, 2, 13, 16


class Unfit(Exception):
    """The program lacks what a case sets, reads or calls. The message is for the student."""


class Global(NamedTuple):
    kind: int
    is_const: int
    is_array: int
    # Numbers in the whole, and in each of its items.
    length: int
    row: int


class Recipe(NamedTuple):
    source: str
    probes: Probes
    is_sanitized: bool = False
    # What a local variable holds before it is set: "zero", "pattern", or whatever was there.
    unset: str = ""


class Report:
    """What runner.c told. A line that the program has spoiled is passed over."""

    def __init__(self, ran: Ran, word: int = 0) -> None:
        self._word = word
        self._lines = [line.split() for line in ran.report.split(b"\n")]

    def rows(self, letter: str) -> list[list[int | float]]:
        rows = []
        for line in self._lines:
            if line[:1] == [letter.encode()]:
                with suppress(ValueError):
                    rows.append([int(word) if word.lstrip(b"-").isdigit() else float(word) for word in line[1:]])
        return rows

    def vouched(self, letter: str) -> list[int] | None:
        """The rest of the line that has the run's word."""
        rows = (row[1:] for row in self.rows(letter) if self._word and row[:1] == [self._word])
        return next(([each for each in row if isinstance(each, int)] for row in rows), None)

    def numbers(self, letter: str) -> list[int]:
        return [row[0] for row in self.rows(letter) if row and isinstance(row[0], int)]


def _as_value(kind: int, number: int | float) -> Value:
    if kind == _FLOAT:
        # The shortest decimal that is the same float, as a teacher would write it.
        with suppress(OverflowError, struct.error):
            decimals = (float(f"{number:.{digits}g}") for digits in range(1, 10))
            return next((each for each in decimals if struct.pack("f", each) == struct.pack("f", number)), number)
    return bool(number) if kind == _BOOL else number


def _as_text(numbers: Sequence[int | float]) -> str:
    data = bytes(number & 0xFF for number in numbers if isinstance(number, int))
    return data.partition(b"\0")[0].decode(errors="replace")


def _value_of(shape: Global, numbers: Sequence[int | float], items: int | None) -> Value:
    if shape.kind == _CHAR and shape.is_array and shape.row == 1:
        text = _as_text(numbers)
        if items == 1 or (items is None and text and re.sub(r"\s", "", text).isprintable() and "\ufffd" not in text):
            return text
    values = [_as_value(shape.kind, number) for number in numbers]
    if shape.row > 1:
        return [values[start : start + shape.row] for start in range(0, len(values), shape.row)][:items]
    return values[:items] if shape.is_array or not values else values[0]


def _order(letter: str, index: int, value: Value) -> str:
    numbers = numbers_of(value)
    words = (number.hex() if isinstance(number, float) else str(number) for number in numbers)
    return f"{letter} {index} {len(numbers)} {' '.join(words)}"


class Build:
    def __init__(self, job: Job, recipe: Recipe, compiled: Compiled) -> None:
        self.recipe, self.compiled = recipe, compiled
        self._job = job
        self._sandbox: Sandbox | None = None
        task = game_task(job.settings.limits)
        if recipe.is_sanitized:
            self.task = task._replace(sanitized=True)
        else:
            sources = (recipe.source, *(data.decode(errors="replace") for data in job.staff_files.values()))
            self.task = task._replace(provable=all(map(may_be_proved_endless, sources)))

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()
        self._sandbox = None

    def run(self, given: Input, orders: Sequence[str], slowdown: int = 1, fills: bool = False) -> Ran:
        if not self._sandbox:
            self._sandbox = Sandbox(self._job.settings.require_sandbox, self.compiled.program, spawner=built_spawner())
        task = self.task._replace(command=(PROGRAM, *given.args))
        task = task._replace(cpu_seconds=slowdown * task.cpu_seconds, clock_seconds=slowdown * task.clock_seconds)
        if self.recipe.is_sanitized:
            task = task._replace(environment=(("ASAN_OPTIONS", _SANITIZER_OPTIONS + _UNFILLED * (not fills)),))
        ran = run_confined(self._sandbox, task, given, {_REQUEST: "\n".join(orders)} if orders else {})
        complaint = " ".join(ran.stderr.decode(errors="replace").split())[:200]
        is_too_large = "allocate" in complaint or "failed to map" in complaint
        could_not_load = ran.ending.status == LOADER_FAILED and not is_too_large
        if not ran.report and not ran.ending.limit and (could_not_load or self.recipe.is_sanitized):
            raise GraderError(f"the built program could not start: {complaint}")
        return ran

    def watched(
        self, given: Input, orders: Sequence[str], slowdown: int = 1, fills: bool = False
    ) -> tuple[Ran, Report]:
        word = 1 + secrets.randbits(62)
        ran = self.run(given, [f"w {word} 0", *orders], slowdown, fills)
        return ran, Report(ran, word)

    def interference(self, ran: Ran, report: Report) -> str:
        told = report.vouched("e") or []
        if told[:1] != [ran.ending.status] or any(each.line_at(at) for each in self._own_lines for at in told[2:]):
            return ENDED_EARLY
        return TOOK_STDOUT if self._job.staff_files and told[1:2] != [1] else ""

    def fault(self, ran: Ran, report: Report) -> Fault | None:
        if not ran.report and not ran.ending.limit:
            # A program whose global arrays do not fit dies while it is being loaded.
            return fault_of(ran, self.task, OUT_OF_MEMORY)
        if ran.died:
            signs = sum(report.numbers("d")[:1])
            return fault_of(ran, self.task, signs, lines=self.lines_at(report.numbers("f")))
        return Fault(FaultKind.NOT_RUN, "The file does not define main.") if report.rows("m") else None

    @cached_property
    def globals(self) -> dict[str, Global]:
        names = self.recipe.probes.globals
        if not names:
            return {}
        report = Report(ran := self.run(Input(), ["g 0 0"]))
        rows = [row for row in report.rows("g") if len(row) == len(Global._fields)]
        if len(rows) != len(names) or not all(isinstance(each, int) and each >= 0 for row in rows for each in row):
            fault = self.fault(ran, report)
            raise Unfit(fault.text if fault else "The program ended before main began.")
        return {name: Global(*map(int, row)) for name, row in zip(names, rows, strict=True)}

    @cached_property
    def _lines(self) -> line_table.LineTable:
        return line_table.LineTable(self.compiled.program, self._job.file)

    @cached_property
    def _own_lines(self) -> list[line_table.LineTable]:
        headers = apart(self.recipe.source)[1].keys() - self._job.staff_files.keys()
        return [self._lines, *(line_table.LineTable(self.compiled.program, name) for name in headers)]

    def lines_at(self, addresses: Sequence[int]) -> tuple[int, ...]:
        return tuple(line for address in addresses if (line := self._lines.line_at(address)))

    def orders(self, given: Input) -> list[str]:
        """What runner.c is to do. A constant has its value from the source."""
        probes, orders = self.recipe.probes, []
        for name, value in given.given.items():
            if not (shape := self.globals[name]).is_const:
                orders.append(_order("s", probes.globals.index(name), numbers_of(value)[: shape.length]))
        for name, items in given.read.items():
            shape = self.globals[name]
            count = shape.length if items is None or shape.kind == _CHAR else min(shape.length, items * shape.row)
            orders.append(f"v {probes.globals.index(name)} {count}")
        if given.call:
            orders += [_order("a", place, value) for place, value in enumerate(given.arguments)]
            orders.append(f"c {probes.calls.index(call_of(given))} 0")
        return orders


def memory_fault_of(build: Build, ran: Ran, report: Report, must_end: bool) -> Fault | None:
    stderr, tip = ran.stderr.decode(errors="replace"), ""
    # A call of abort fails its case, and is no memory error.
    if ran.ending.status and (finding := sanitizer.first_finding(stderr, "")) and "Sanitizer: ABRT" not in stderr:
        frames = re.findall(r"#\d+ 0x([0-9a-f]{1,16})", stderr.rpartition("ERROR: Addr")[2].partition("\n\n")[0])
        message, addresses = f"The sanitizer found {finding.cause}.", [int(each, 16) for each in frames]
    elif sizes := report.numbers("l"):
        message = f"The program leaked a block of {plural(sizes[0], 'byte')}."
        tip, addresses = "It was allocated here, and never freed.", report.numbers("f")
    elif must_end and report.vouched("k") is None:
        tip = "Return from main or call exit, and close only the files that you opened."
        return Fault(FaultKind.CRASH, "Under the sanitizer, the program did not reach the check for leaks.", tip)
    else:
        return None
    line, *callers = build.lines_at(addresses) or (0,)
    return Fault(FaultKind.CRASH, message, tip if line else "", line or None, callers=tuple(callers))


def values_of(build: Build, wanted: Mapping[str, int | None], report: Report) -> dict[str, Value]:
    told = {row[0]: row[1:] for row in report.rows("v") if row}
    places = {name: build.recipe.probes.globals.index(name) for name in wanted}
    return {
        name: _value_of(build.globals[name], told[place], wanted[name])
        for name, place in places.items()
        if place in told
    }


def result_of(report: Report) -> Value | None:
    for kind, *numbers in filter(None, report.rows("r")[-1:]):
        if kind == TEXT:
            return _as_text(numbers)
        if numbers and isinstance(kind, int):
            return _as_value(kind, numbers[0])
    return None
