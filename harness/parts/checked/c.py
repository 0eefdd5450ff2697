"""Cases in C. One build serves them all, unless a case gives a constant a value or an array another length."""

import re
import shlex
import struct
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from harness.languages.c import line_table, sanitizer
from harness.languages.c.compiler import Compiled, compile_c, compiler_name, warning_options
from harness.languages.c.dialect import NO_WARNINGS
from harness.languages.c.prebuilt import built_spawner, prebuilt
from harness.languages.c.source_lines import may_be_proved_endless
from harness.languages.channel import OUT_OF_MEMORY
from harness.languages.deaths import LOADER_FAILED, game_task
from harness.languages.debuggers import LLDB_SETTINGS, c_debugger, in_foreground, lldb_command
from harness.model.parts import Diagnostic
from harness.parts.checked.c_source import C_FILES, Probes, banned_uses, call_of, declaration_of, numbers_of, probes_for
from harness.parts.checked.cases import Value
from harness.parts.checked.confined import Ran, fault_of, folder_for_debugging, run_confined
from harness.parts.checked.program import Input, Job, Outcome, Program
from harness.sandbox.box import PROGRAM, Files, Sandbox
from harness.support.errors import GraderError
from harness.support.languages import c_code_of
from harness.support.text import plural
from harness.trials.faults import LIMIT_FAULTS, Fault, FaultKind

_PROBES, _REQUEST, _RUNNER = "msweep_probes", "msweep_request", "msweep_runner.o"
# The functions that runner.c stands in front of.
_WRAPPED = ("printf", "fprintf", "vprintf", "vfprintf", "puts", "fputs", "putchar", "putc", "fputc", "fwrite", "exit")
_ON_LINUX = (*line_table.OPTIONS, "-static-libgcc", "-Wl," + ",".join(f"--wrap={name}" for name in _WRAPPED))
_SANITIZED = ("-fsanitize=address", "-fno-omit-frame-pointer")
_SANITIZER_OPTIONS = (
    "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1:symbolize=0:quarantine_size_mb=16"
)
_SLOWDOWN = 5
# Kinds of number, as in probes.h.
_OTHER, _BOOL, _CHAR, _FLOAT, _TEXT = 0, 1, 2, 13, 16
_MOST_OPEN_BUILDS = 4
_OF_THE_LINKER = re.compile(
    r"(undefined reference to|undefined symbol:?|multiple definition of|duplicate symbol) \W?_?(\w+)"
)


class _Unfit(Exception):
    """The program lacks what a case sets, reads or calls. The message is for the student."""


class _Global(NamedTuple):
    kind: int
    is_const: int
    is_array: int
    # Numbers in the whole, and in each of its items.
    length: int
    row: int


class _Recipe(NamedTuple):
    source: str
    probes: Probes
    is_sanitized: bool = False


class _Report:
    """What runner.c told. A line that the program has spoiled is passed over."""

    def __init__(self, ran: Ran) -> None:
        self._lines = [line.split() for line in ran.report.split(b"\n")]

    def rows(self, letter: str) -> list[list[int | float]]:
        rows = []
        for line in self._lines:
            if line[:1] == [letter.encode()]:
                with suppress(ValueError):
                    rows.append([int(word) if word.lstrip(b"-").isdigit() else float(word) for word in line[1:]])
        return rows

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


def _value_of(shape: _Global, numbers: Sequence[int | float], items: int | None) -> Value:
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


class _Build:
    def __init__(self, job: Job, recipe: _Recipe, compiled: Compiled) -> None:
        self.recipe, self.compiled = recipe, compiled
        self._job = job
        self._sandbox: Sandbox | None = None
        task = game_task(job.settings.limits)
        if recipe.is_sanitized:
            self.task = task._replace(
                cpu_seconds=_SLOWDOWN * task.cpu_seconds,
                clock_seconds=_SLOWDOWN * task.clock_seconds,
                environment=(("ASAN_OPTIONS", _SANITIZER_OPTIONS),),
                sanitized=True,
            )
        else:
            sources = (recipe.source, *(data.decode(errors="replace") for data in job.staff_files.values()))
            self.task = task._replace(provable=all(map(may_be_proved_endless, sources)))

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()
        self._sandbox = None

    def run(self, given: Input, orders: Sequence[str]) -> Ran:
        if not self._sandbox:
            self._sandbox = Sandbox(self._job.settings.require_sandbox, self.compiled.program, spawner=built_spawner())
        task = self.task._replace(command=(PROGRAM, *given.args))
        ran = run_confined(self._sandbox, task, given, {_REQUEST: "\n".join(orders)} if orders else {})
        complaint = " ".join(ran.stderr.decode(errors="replace").split())[:200]
        is_too_large = "allocate" in complaint or "failed to map" in complaint
        could_not_load = ran.ending.status == LOADER_FAILED and not is_too_large
        if not ran.report and not ran.ending.limit and (could_not_load or self.recipe.is_sanitized):
            raise GraderError(f"the built program could not start: {complaint}")
        return ran

    def fault(self, ran: Ran, report: _Report) -> Fault | None:
        if not ran.report and not ran.ending.limit:
            # A program whose global arrays do not fit dies while it is being loaded.
            return fault_of(ran, self.task, OUT_OF_MEMORY)
        if ran.died:
            signs = sum(report.numbers("d")[:1])
            return fault_of(ran, self.task, signs, lines=self.lines_at(report.numbers("f")))
        return Fault(FaultKind.NOT_RUN, "The file does not define main.") if report.rows("m") else None

    @cached_property
    def globals(self) -> dict[str, _Global]:
        names = self.recipe.probes.globals
        if not names:
            return {}
        report = _Report(ran := self.run(Input(), ["g 0 0"]))
        rows = [row for row in report.rows("g") if len(row) == len(_Global._fields)]
        if len(rows) != len(names) or not all(isinstance(each, int) and each >= 0 for row in rows for each in row):
            fault = self.fault(ran, report)
            raise _Unfit(fault.text if fault else "The program ended before main began.")
        return {name: _Global(*map(int, row)) for name, row in zip(names, rows, strict=True)}

    @cached_property
    def _lines(self) -> line_table.LineTable:
        return line_table.LineTable(self.compiled.program, self._job.file)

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


class _CProgram(Program):
    def __init__(self, job: Job, stack: ExitStack) -> None:
        self._job = job
        self._stack = stack
        self._builds: dict[_Recipe, _Build] = {}
        # Those that may have a sandbox, the latest last.
        self._open: list[_Build] = []
        self._staff = {name: data.decode(errors="replace") for name, data in job.staff_files.items()}
        self.compiler = compiler_name()
        self.diagnostics = banned_uses(job.solver.source, job.ban, job.starter)
        if self.diagnostics:
            return
        recipe = _Recipe(job.solver.source, probes_for(job.inputs))
        self._first = self._built(recipe, with_warnings=True)
        if not self._first.compiled.program:
            # A missing global or function fails only the cases that need it.
            self._first = self._built(recipe._replace(probes=Probes()), with_warnings=True)
        compiled = self._first.compiled
        self.diagnostics = list(dict.fromkeys(filter(None, map(self._for_the_student, compiled.diagnostics))))
        self.confinement = compiled.confinement

    def _for_the_student(self, diagnostic: Diagnostic) -> Diagnostic | None:
        source = self._job.solver.source
        last_line = source.rstrip().count("\n") + 1
        if (diagnostic.line or 0) > last_line:
            diagnostic = diagnostic._replace(line=last_line, column=None)
        found = re.search(r" \(in ([^()]*?)(?:\.in)?\)$", diagnostic.message)
        if found and found[1] in (_PROBES, *self._staff):
            if diagnostic.kind != "error":
                return None
            if found[1] == _PROBES:
                return Diagnostic("error", "the file ends too soon", last_line, tip="look for a missing } or ;")
            return diagnostic._replace(message=f"{diagnostic.message[: found.start()]} (in {found[1]})")
        if found := _OF_THE_LINKER.match(diagnostic.message):
            name, code = found[2], c_code_of(source)
            use = re.search(rf"\b{name}\b", code)
            line = code.count("\n", 0, use.start()) + 1 if use else None
            if found[1].startswith("undefined"):
                return Diagnostic("error", f"the file does not define {name}", line)
            return Diagnostic(
                "error", f"the file defines {name}, which the staff's files supply", line, tip="remove it"
            )
        return diagnostic

    def _built(self, recipe: _Recipe, with_warnings: bool = False) -> _Build:
        if recipe not in self._builds:
            self._builds[recipe] = _Build(self._job, recipe, self._compile(recipe, with_warnings))
            self._stack.callback(self._builds[recipe].close)
        build = self._builds[recipe]
        self._open = [*(each for each in self._open if each is not build), build]
        if len(self._open) > _MOST_OPEN_BUILDS:
            self._open.pop(0).close()
        return build

    def _compile(self, recipe: _Recipe, with_warnings: bool) -> Compiled:
        job = self._job
        macros = ["-DMSWEEP_SANITIZED"] * recipe.is_sanitized
        macros += ["-DMSWEEP_NEEDS_NO_MAIN"] * any(each.call for each in job.inputs)
        if not (runner := prebuilt(C_FILES / "runner.c", "-O1", *macros, "-c")):
            raise GraderError(
                f"{self.compiler} cannot build msweep's own code. Install gcc and the C library's headers"
            )
        probes, ending = recipe.probes.text([recipe.source, *self._staff.values()]), f'\n\n#include "{_PROBES}"\n'
        files: dict[str, str | bytes] = {job.file: recipe.source + ending}
        units = [job.file]
        for name, text in self._staff.items():
            if name.endswith(".c") and f'"{job.file}"' in re.findall(r'(?m)^\s*#\s*include\s*("[^"]*")', text):
                # An error in a driver that includes the student's file may be the student's.
                files |= {job.file: recipe.source, f"{name}.in": text + ending}
                units[0] = f"{name}.in"
            else:
                files[name] = job.staff_files[name]
                units += [name] * name.endswith(".c")
        arguments = [
            *(warning_options() if with_warnings else NO_WARNINGS),
            *(_ON_LINUX if sys.platform == "linux" else ["-g"]),
            *(_SANITIZED if recipe.is_sanitized else ()),
            *("-O0", "-pipe", "-I.", _RUNNER, "-xc"),
            *(f"./{name}" if name[0] in "-@" else name for name in units),
            "-lm",
        ]
        files |= {_PROBES: probes, _RUNNER: runner}
        return compile_c(files, arguments, job.settings.limits, job.settings.require_sandbox, list(self._staff))

    def build_for(self, given: Input) -> _Build:
        """Raises _Unfit."""
        build = self._reaching(probes_for([given]))
        source = build.recipe.source
        for name in (*given.given, *given.read):
            shape = build.globals[name]
            if shape.kind in (_OTHER, _TEXT) or not shape.row:
                raise _Unfit(f"The global {name} must be a number or an array of numbers.")
            if name in given.given:
                source = _with_room(source, name, shape, given.given[name])
        changed = self._built(build.recipe._replace(source=source))
        if not changed.compiled.program:
            raise _Unfit(f"The file does not build with this case's {', '.join(given.given)}.")
        return changed

    def _reaching(self, needed: Probes) -> _Build:
        first = self._first.recipe
        if {*needed.globals, *needed.calls} <= {*first.probes.globals, *first.probes.calls}:
            return self._built(first)
        if (build := self._built(first._replace(probes=needed))).compiled.program:
            return build
        for name in needed.globals:
            if not self._built(first._replace(probes=Probes((name,)))).compiled.program:
                raise _Unfit(f"The file has no global variable {name}. Declare it outside every function.")
        wanted = (f"function {name} that takes {plural(len(shapes), 'argument')}" for name, shapes in needed.calls)
        raise _Unfit(f"The file has no {next(wanted, 'globals')} as this case needs.")

    def run(self, given: Input) -> Outcome:
        try:
            build = self.build_for(given)
            orders = build.orders(given)
        except _Unfit as unfit:
            return Outcome(fault=Fault(FaultKind.NOT_RUN, str(unfit)))
        report = _Report(ran := build.run(given, orders))
        fault = build.fault(ran, report)
        values = _values(build, given.read, report)
        if not fault and len(values) < len(given.read):
            fault = Fault(FaultKind.CRASH, "The program left by _exit, so its globals could not be read.")
        outcome = ran.outcome._replace(fault=fault, values=values, result=_result(report))
        if self._job.sanitize and not (fault and fault.kind in LIMIT_FAULTS):
            return outcome._replace(memory_fault=self._memory_fault(build.recipe, given, orders))
        return outcome

    def _memory_fault(self, recipe: _Recipe, given: Input, orders: Sequence[str]) -> Fault | None:
        build = self._built(recipe._replace(is_sanitized=True))
        if not build.compiled.program:
            raise GraderError(sanitizer.MISSING)
        report = _Report(ran := build.run(given, orders))
        stderr = ran.stderr.decode(errors="replace")
        if ran.ending.status and (finding := sanitizer.first_finding(stderr, self._job.file)):
            frames = re.findall(r"#\d+ 0x([0-9a-f]{1,16})", stderr.rpartition("ERROR: Addr")[2].partition("\n\n")[0])
            message, addresses = f"The sanitizer found {finding.cause}.", [int(each, 16) for each in frames]
            tip = ""
        elif sizes := report.numbers("l"):
            message = f"The program leaked a block of {plural(sizes[0], 'byte')}."
            tip, addresses = "It was allocated here, and never freed.", report.numbers("f")
        else:
            return None
        line, *callers = build.lines_at(addresses) or (0,)
        return Fault(FaultKind.CRASH, message, tip if line else "", line or None, callers=tuple(callers))

    def printing_line(self, given: Input, offset: int) -> int | None:
        with suppress(_Unfit):
            build = self.build_for(given)
            orders = build.orders(given)
            ran = build.run(given, [*orders, f"p {build.run(given, orders).byte_of(offset)} 0"])
            report = _Report(ran)
            # Otherwise it also printed in some way that is not counted.
            if report.numbers("p") == [len(ran.stdout)]:
                return next(iter(build.lines_at(report.numbers("f"))), None)
        return None


def _with_room(source: str, name: str, shape: _Global, value: Value) -> str:
    """The source in which the global can take the value.

    An array takes the value's length if that is greater, or if its own initialiser filled it. Otherwise the rest is 0.
    """
    count = len(numbers_of(value)) - (isinstance(value, str) and not shape.is_array)
    if not shape.is_array and count != 1:
        raise _Unfit(f"The global {name} must be an array.")
    rows = -(-count // shape.row)
    if rows * shape.row == shape.length and not shape.is_const:
        return source
    if not (declared := declaration_of(source, name)):
        if count > shape.length or shape.is_const:
            raise _Unfit(f"The global {name} cannot be set. Define it in this file, with no macro.")
        return source
    was_filled = declared.is_unsized or 1 < declared.items == shape.length // shape.row
    is_resized = bool(declared.sizes) and (count > shape.length or was_filled)
    if not is_resized and not shape.is_const:
        return source
    return declared.rewritten(source, rows if is_resized else None, value if shape.is_const else None)


def _values(build: _Build, wanted: Mapping[str, int | None], report: _Report) -> dict[str, Value]:
    told = {row[0]: row[1:] for row in report.rows("v") if row}
    places = {name: build.recipe.probes.globals.index(name) for name in wanted}
    return {
        name: _value_of(build.globals[name], told[place], wanted[name])
        for name, place in places.items()
        if place in told
    }


def _result(report: _Report) -> Value | None:
    for kind, *numbers in filter(None, report.rows("r")[-1:]):
        if kind == _TEXT:
            return _as_text(numbers)
        if numbers and isinstance(kind, int):
            return _as_value(kind, numbers[0])
    return None


@contextmanager
def build(job: Job) -> Iterator[_CProgram]:
    with ExitStack() as stack:
        yield _CProgram(job, stack)


def check_ban(name: str, dialect: str) -> None:
    if not re.fullmatch(r'#include|[A-Za-z_]\w*|[<"]?[\w/]+\.h[>"]?', name):
        raise ValueError(f"{name} is neither a C function, such as qsort, nor a header, such as string.h")


_GDB_SCRIPT = """set confirm off
set pagination off
set debuginfod enabled off
directory .
define hook-run
  shell cp msweep_request.kept msweep_request
end
{first_stop}
run {arguments} < msweep_stdin
echo \\nTry: next, step, backtrace, up, info locals, print NAME, break LINE, continue, quit.\\n
"""
# Each run uses up the request, so each stop puts it back.
_LLDB_SCRIPT = """
platform shell cp msweep_request.kept msweep_request
target stop-hook add --one-liner "platform shell cp msweep_request.kept msweep_request"
settings set target.input-path msweep_stdin
{first_stop}
run
"""


def debug(job: Job, given: Input) -> int:
    """Opens the case in gdb or lldb, unconfined: at its crash, or else at the start of main or of the function."""
    is_lldb = c_debugger() == "lldb"
    with build(job._replace(sanitize=False)) as program:
        if any(each.kind == "error" for each in program.diagnostics):
            raise GraderError(f"{job.solver.file} does not build")
        try:
            built = program.build_for(given)
            request = "\n".join(built.orders(given))
        except _Unfit as unfit:
            raise GraderError(f"this case cannot be opened. {unfit}") from None
        fault = program.run(given).fault
    files: Files = {**job.staff_files, **given.files, job.file: built.recipe.source, "msweep_stdin": given.stdin}
    with folder_for_debugging({**files, "msweep_request.kept": request}) as folder:
        (folder / "msweep_program").write_bytes(built.compiled.program)
        (folder / "msweep_program").chmod(0o700)
        function = "" if fault and fault.kind is FaultKind.CRASH else given.call or "main"
        if is_lldb:
            script = LLDB_SETTINGS + _LLDB_SCRIPT.format(first_stop=function and f"breakpoint set --name {function}")
            (folder / "msweep_commands").write_text(script, encoding="utf-8")
            return in_foreground(lldb_command("msweep_commands", "./msweep_program", *given.args), cwd=str(folder))
        script = _GDB_SCRIPT.format(
            first_stop=function and f"break {function}",
            arguments=shlex.join(given.args).replace("\n", " "),
        )
        (folder / "msweep_commands").write_text(script, encoding="utf-8")
        return in_foreground(["gdb", "-q", "-x", "msweep_commands", "./msweep_program"], cwd=str(folder))
