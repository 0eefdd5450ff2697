"""Cases in C. One build serves them all, unless a case gives a constant a value or an array another length."""

import re
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

from harness.languages.c import line_table, sanitizer
from harness.languages.c.compiler import OUTPUT_FILE, Compiled, compile_c, compiler_name, warning_options
from harness.languages.c.dialect import NO_WARNINGS
from harness.languages.c.directives import disarmed
from harness.languages.c.prebuilt import prebuilt
from harness.languages.debuggers import LLDB_SETTINGS, c_debugger, in_foreground, lldb_command
from harness.model.parts import Diagnostic, Topic
from harness.parts.checked import c_guards
from harness.parts.checked.c_runs import (
    OTHER,
    TEXT,
    Build,
    Global,
    Recipe,
    Report,
    Unfit,
    memory_fault_of,
    result_of,
    values_of,
)
from harness.parts.checked.c_source import (
    C_FILES,
    Probes,
    banned_uses,
    code_of,
    declaration_of,
    head_of,
    numbers_of,
    outer_names,
    probes_for,
)
from harness.parts.checked.cases import Value
from harness.parts.checked.confined import Ran, folder_for_debugging
from harness.parts.checked.program import Input, Job, Outcome, Program, Tampering
from harness.parts.checked.tampering.c import uses_in
from harness.parts.checked.tampering.common import first_use
from harness.sandbox.box import Files
from harness.support.errors import GraderError
from harness.support.headers import NO_HEADER, apart, carried, header_at, included, left_to_students
from harness.support.languages import c_code_of
from harness.support.text import plural
from harness.trials.faults import LIMIT_FAULTS, Fault, FaultKind

_PROBES, _RUNNER = "msweep_probes", "msweep_runner.o"
_OWN_CODE = "msweep_own"
# The functions that runner.c stands in front of.
_WRAPPED = ("printf", "fprintf", "vprintf", "vfprintf", "puts", "fputs", "putchar", "putc", "fputc", "fwrite")
_ENDINGS = ("exit", "_exit", "_Exit", "main")
_ON_LINUX = (
    *line_table.OPTIONS,
    "-static-libgcc",
    "-Wl," + ",".join(f"--wrap={name}" for name in (*_WRAPPED, *_ENDINGS)),
)
_SANITIZED = ("-fsanitize=address", "-fno-omit-frame-pointer")
# How many times its limits of time a sanitized run has, at the first try and the second.
_SLOWDOWNS = (5, 25)
_MOST_OPEN_BUILDS = 4
_NOT_FOUND = re.compile(r"(\S+): No such file|'(\S+)' file not found")
_OF_THE_LINKER = re.compile(
    r"(undefined reference to|undefined symbol:?|multiple definition of|duplicate symbol) \W?_?(\w+)"
)


class _CProgram(Program):
    def __init__(self, job: Job, stack: ExitStack) -> None:
        self._job = job
        self._stack = stack
        self._builds: dict[Recipe, Build] = {}
        # Those that may have a sandbox, the latest last.
        self._open: list[Build] = []
        self._staff = {name: data.decode(errors="replace") for name, data in job.staff_files.items()}
        self._texts: dict[Recipe, bytes] = {}
        staff_code = code_of("\n".join(text for name, text in self._staff.items() if name.endswith(".c")))
        self._has_staff_main = "main" in outer_names(staff_code)
        # The staff's file that includes the student's.
        self._including = next(
            (
                name
                for name, text in self._staff.items()
                if name.endswith(".c") and f'"{job.file}"' in re.findall(r'(?m)^\s*#\s*include\s*("[^"]*")', text)
            ),
            "",
        )
        # The other staff's files that include a header of the student's, directly or not.
        headers = {name: data for name, data in job.staff_files.items() if not name.endswith(".c")}
        self._drivers = [
            name
            for name, data in job.staff_files.items()
            if name.endswith(".c") and name != self._including and left_to_students({**headers, name: data})
        ]
        self._is_guarded = bool(job.sanitize or job.ban or staff_code)
        # Of the last case: its recipe, what it gave, and what it gave under the sanitizer.
        self._last: tuple[Recipe, Outcome, Outcome] | None = None
        self._uses_in = cache(lambda source, has_verdicts: list(uses_in(source, job, has_verdicts)))
        # After the preprocessor, where a header of the student's counts as the line that includes it.
        self._own_code = ""
        self.compiler = compiler_name()
        self.diagnostics = [
            each._replace(message=f"{each.message} (in {place})", line=None)
            if (place := header_at(job.solver.source, each.line or 0))
            else each
            for each in banned_uses(job.solver.source, job.ban, job.starter)
        ]
        if self.diagnostics:
            return
        recipe = Recipe(job.solver.source, probes_for(job.inputs))
        self._first = self._built(recipe, with_warnings=True)
        if not self._first.compiled.program:
            # A missing global or function fails only the cases that need it.
            self._first = self._built(recipe._replace(probes=Probes()), with_warnings=True)
        compiled = self._first.compiled
        self.diagnostics = list(dict.fromkeys(filter(None, map(self._for_the_student, compiled.diagnostics))))
        self.confinement = compiled.confinement
        if compiled.program and self._is_guarded:
            expanded = c_guards.Expanded(self._text(self._first.recipe).decode(errors="replace"), job, _PROBES)
            self._own_code = expanded.own
            self.diagnostics += c_guards.refusals(job, expanded)
            in_headers = code_of(job.staff_text(of_headers=True))
            if self._including or any(each.call and head_of(each.call, in_headers) for each in job.inputs):
                self.diagnostics += c_guards.taken_names(job, compiled.program, expanded.own)
            self.diagnostics += self._refusals_in_drivers() if self._drivers else []
        self.diagnostics += [
            Diagnostic("note", f"{name} differs from the staff's, which was built in its place", topic=Topic.FILES)
            for name in carried(job.solver.source)
            if name in self._staff
        ]

    def _refusals_in_drivers(self) -> list[Diagnostic]:
        """The student's headers are held to the same rules where a driver includes them."""
        job, files = self._job, self._files(self._first.recipe)[0]
        texts = [self._compiler(files, "-E", "-xc", f"./{name}").program for name in self._drivers]
        expanded = c_guards.Expanded(b"\n".join(texts).decode(errors="replace"), job, _PROBES)
        headers = job._replace(solver=job.solver._replace(source="\n".join(apart(job.solver.source)[1].values())))
        errors = c_guards.refusals(job, expanded)
        errors += c_guards.taken_names(headers, self._first.compiled.program, expanded.own)
        said = {each.message for each in self.diagnostics}
        return [
            each._replace(message=f"{each.message} (in a header)", line=None)
            for each in errors
            if each.message not in said
        ]

    def _for_the_student(self, diagnostic: Diagnostic) -> Diagnostic | None:
        source = apart(self._job.solver.source)[0]
        last_line = source.rstrip().count("\n") + 1
        if (diagnostic.line or 0) > last_line:
            diagnostic = diagnostic._replace(line=last_line, column=None)
        header = diagnostic.message.partition(" cannot be included")[0] if diagnostic.topic is Topic.OWN_HEADER else ""
        if lack := _NOT_FOUND.match(diagnostic.message):
            own = included([self._job.solver.source, *self._staff.values()])
            header = next((name for name in lack.groups() if name in own), "")
        if header:
            tip = f"hand it in beside {self._job.file}, and include it by its name alone"
            return Diagnostic("error", f"{NO_HEADER} {header}", diagnostic.line, tip=tip)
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

    def _built(self, recipe: Recipe, with_warnings: bool = False) -> Build:
        if recipe not in self._builds:
            self._builds[recipe] = Build(self._job, recipe, self._compile(recipe, with_warnings))
            self._stack.callback(self._builds[recipe].close)
        build = self._builds[recipe]
        self._open = [*(each for each in self._open if each is not build), build]
        if len(self._open) > _MOST_OPEN_BUILDS:
            self._open.pop(0).close()
        return build

    def _files(self, recipe: Recipe) -> tuple[dict[str, str | bytes], list[str]]:
        """All that the compiler may read, and the files to compile. The first of those holds the student's code."""
        job = self._job
        macros = ["-DMSWEEP_SANITIZED"] * recipe.is_sanitized
        macros += ["-DMSWEEP_NEEDS_NO_MAIN"] * any(each.call for each in job.inputs)
        if not (runner := prebuilt(C_FILES / "runner.c", "-O1", *macros, "-c")):
            raise GraderError(
                f"{self.compiler} cannot build msweep's own code. Install gcc and the C library's headers"
            )
        linked = {name: text for name, text in self._staff.items() if name.endswith(".c") and name != self._including}
        probes = recipe.probes.text([recipe.source, *self._staff.values()], linked.values())
        probes += c_guards.gap(job) if linked else ""
        ending = f'\n\n#include "{_PROBES}"\n'
        source, headers = apart(recipe.source)
        files: dict[str, str | bytes] = {job.file: source + ending}
        files |= {name: disarmed(text) for name, text in headers.items()}
        units = [job.file]
        for name, text in self._staff.items():
            if name == self._including:
                # An error in a driver that includes the student's file may be the student's.
                files |= {job.file: source, f"{name}.in": text + ending}
                units[0] = f"{name}.in"
            else:
                files[name] = job.staff_files[name] + recipe.probes.after(linked.get(name, "")).encode()
                units += [name] * (name in linked)
        # The output is there from the start, or __has_include could tell one step from another.
        files |= {OUTPUT_FILE: b""} if self._is_guarded else {}
        files |= {_PROBES: probes, _RUNNER: runner}
        return files, [f"./{name}" if name[0] in "-@" else name for name in units]

    def _compiler(self, files: Files, *arguments: str, with_warnings: bool = False) -> Compiled:
        options = [
            *(warning_options() if with_warnings else NO_WARNINGS),
            *(_ON_LINUX if sys.platform == "linux" else ["-g"]),
            # A student's header must not stand in for the system's in staff's files.
            "-iquote." if apart(self._job.solver.source)[1] else "-I.",
            *("-O0", "-pipe", *arguments),
        ]
        settings = self._job.settings
        return compile_c(files, options, settings.limits, settings.require_sandbox, list(self._staff), self._drivers)

    def _text(self, recipe: Recipe) -> bytes:
        """The student's code as the plain build sees it, after the preprocessor."""
        plain = Recipe(recipe.source, recipe.probes)
        if plain not in self._texts:
            files, units = self._files(plain)
            self._texts[plain] = self._compiler(files, "-E", "-xc", units[0]).program
        if not self._texts[plain]:
            raise GraderError("the file builds, but the preprocessor does not give its text")
        return self._texts[plain]

    def _compile(self, recipe: Recipe, with_warnings: bool) -> Compiled:
        files, (first, *others) = self._files(recipe)
        own, options = ["-xc", first], [*_SANITIZED] * recipe.is_sanitized
        options += [f"-ftrivial-auto-var-init={recipe.unset}"] * bool(recipe.unset)
        if recipe.is_sanitized:
            own, files[_OWN_CODE] = ["-xcpp-output", _OWN_CODE], self._text(recipe)
        rest = [*(["-xc", *others] if others else []), "-lm"]
        compiled = self._compiler(files, *options, _RUNNER, *own, *rest, with_warnings=with_warnings)
        clashes = self._chance_clashes(compiled)
        is_watched = self._is_guarded or any(each.call for each in self._job.inputs)
        if not (clashes or (is_watched and c_guards.library_names(self._job, compiled.program))):
            return compiled
        unit = self._compiler(files, *options, "-c", *own).program
        names = {*clashes, *c_guards.library_names(self._job, unit)}
        files[_OWN_CODE] = unit and c_guards.with_own_names(unit, names)
        program = unit and self._compiler(files, *options, _RUNNER, _OWN_CODE, *rest).program
        if compiled.program and not program:
            raise GraderError(f"the file's own {min(names)} cannot be kept apart from the C library's")
        left = [each for each in compiled.diagnostics if _defined_twice(each) not in clashes]
        return compiled._replace(program=program, diagnostics=left) if program else compiled

    def _chance_clashes(self, compiled: Compiled) -> set[str]:
        """The names that the file and a staff's file both define, and by which they are not meant to meet."""
        twice = set(filter(None, map(_defined_twice, compiled.diagnostics)))
        if not twice:
            return twice
        unused = {"main"} if all(each.call for each in self._job.inputs) else set()
        return twice - ({"main", *self._job._replace(reference="").shared_names()} - unused)

    def build_for(self, given: Input) -> Build:
        """Raises Unfit."""
        build = self._reaching(probes_for([given]))
        source = build.recipe.source
        for name in (*given.given, *given.read):
            shape = build.globals[name]
            if shape.kind in (OTHER, TEXT) or not shape.row:
                raise Unfit(f"The global {name} must be a number or an array of numbers.")
            if name in given.given:
                source = _with_room(source, name, shape, given.given[name])
        changed = self._built(build.recipe._replace(source=source))
        if not changed.compiled.program:
            raise Unfit(f"The file does not build with this case's {', '.join(given.given)}.")
        return changed

    def _reaching(self, needed: Probes) -> Build:
        first = self._first.recipe
        if {*needed.globals, *needed.calls} <= {*first.probes.globals, *first.probes.calls}:
            return self._built(first)
        if (build := self._built(first._replace(probes=needed))).compiled.program:
            return build
        for name in needed.globals:
            if not self._built(first._replace(probes=Probes((name,)))).compiled.program:
                raise Unfit(f"The file has no global variable {name}. Declare it outside every function.")
        wanted = (f"function {name} that takes {plural(len(shapes), 'argument')}" for name, shapes in needed.calls)
        raise Unfit(f"The file has no {next(wanted, 'globals')} as this case needs.")

    def run(self, given: Input) -> Outcome:
        try:
            build = self.build_for(given)
            orders = build.orders(given)
        except Unfit as unfit:
            return Outcome(fault=Fault(FaultKind.NOT_RUN, str(unfit)))
        is_staffs = self._is_staffs(given)
        ran, report = build.watched(given, orders) if is_staffs else (ran := build.run(given, orders), Report(ran))
        outcome, self._last = self._outcome(build, given, ran, report), None
        if not self._job.sanitize or (outcome.fault and outcome.fault.kind in LIMIT_FAULTS):
            return outcome
        sanitized = self._sanitized(build.recipe._replace(is_sanitized=True), given, must_end=not outcome.fault)
        self._last = build.recipe, outcome, sanitized
        return outcome._replace(memory_fault=sanitized.memory_fault, kept_blocks=sanitized.kept_blocks)

    def _is_staffs(self, given: Input) -> bool:
        """Whether the run begins in the staff's code. Only on Linux can the runner tell who ends it."""
        return bool(given.call or self._has_staff_main) and sys.platform == "linux"

    def _outcome(self, build: Build, given: Input, ran: Ran, report: Report) -> Outcome:
        fault = build.fault(ran, report)
        values = values_of(build, given.read, report)
        if not fault and len(values) < len(given.read):
            fault = Fault(FaultKind.CRASH, "The program left by _exit, so its globals could not be read.")
        interference = build.interference(ran, report) if self._is_staffs(given) else ""
        return ran.outcome._replace(fault=fault, values=values, result=result_of(report), interference=interference)

    def _sanitized(self, recipe: Recipe, given: Input, must_end: bool) -> Outcome:
        """A run that `must_end` is clean only if the runner says so. A limit shows nothing either way."""
        plain = self._built(Recipe(recipe.source, recipe.probes))
        orders, shapes, build = plain.orders(given), plain.globals, self._built(recipe)
        if not build.compiled.program:
            raise GraderError(sanitizer.MISSING)
        build.globals = shapes
        for slowdown in _SLOWDOWNS:
            ran, report = build.watched(given, orders, slowdown, slowdown == _SLOWDOWNS[0] and not recipe.unset)
            is_too_deep = b"AddressSanitizer: stack-overflow" in ran.stderr
            if not (must_end and (ran.ending.limit or is_too_deep or report.rows("n"))):
                found = memory_fault_of(build, ran, report, must_end)
                kept = next(iter(report.vouched("k") or ()), None) if self._is_staffs(given) else None
                return self._outcome(build, given, ran, report)._replace(memory_fault=found, kept_blocks=kept)
        raise GraderError("the program passes a limit only under the sanitizer, so its memory could not be checked")

    def passes_when_sanitized(self, given: Input, passes: Callable[[Outcome], bool]) -> bool:
        """A variable that is never set may hold something else under the sanitizer, so two more values are tried."""
        if not self._last:
            return True
        recipe, plain, sanitized = self._last
        others = (recipe._replace(is_sanitized=True, unset=unset) for unset in ("zero", "pattern"))
        outcomes = (self._sanitized(each, given, True) for each in others if self._built(each).compiled.program)
        is_the_same = sanitized._replace(kept_blocks=None) == plain
        return is_the_same or passes(sanitized) or any(not each.memory_fault and passes(each) for each in outcomes)

    def tampering(self, has_verdicts: bool, must_free_all: bool) -> Tampering | None:
        if must_free_all and self._last and self._last[2].kept_blocks:
            return Tampering(0, "never frees a block that a global or static variable points to")
        if not (has_verdicts or self._job.sanitize):
            return None
        return first_use(self._job, self._own_code, lambda source: self._uses_in(source, has_verdicts))

    def printing_line(self, given: Input, offset: int) -> int | None:
        with suppress(Unfit):
            build = self.build_for(given)
            orders = build.orders(given)
            ran = build.run(given, [*orders, f"p {build.run(given, orders).byte_of(offset)} 0"])
            report = Report(ran)
            # Otherwise it also printed in some way that is not counted.
            if report.numbers("p") == [len(ran.stdout)]:
                return next(iter(build.lines_at(report.numbers("f"))), None)
        return None


def _defined_twice(diagnostic: Diagnostic) -> str:
    found = _OF_THE_LINKER.match(diagnostic.message)
    return found[2] if found and not found[1].startswith("undefined") else ""


def _with_room(source: str, name: str, shape: Global, value: Value) -> str:
    """The source in which the global can take the value.

    An array takes the value's length if that is greater, or if its own initialiser filled it. Otherwise the rest is 0.
    """
    count = len(numbers_of(value)) - (isinstance(value, str) and not shape.is_array)
    if not shape.is_array and count != 1:
        raise Unfit(f"The global {name} must be an array.")
    rows = -(-count // shape.row)
    if rows * shape.row == shape.length and not shape.is_const:
        return source
    if not (declared := declaration_of(source, name)):
        if count > shape.length or shape.is_const:
            raise Unfit(f"The global {name} cannot be set. Define it in this file, with no macro.")
        return source
    was_filled = declared.is_unsized or 1 < declared.items == shape.length // shape.row
    is_resized = bool(declared.sizes) and (count > shape.length or was_filled)
    if not is_resized and not shape.is_const:
        return source
    return declared.rewritten(source, rows if is_resized else None, value if shape.is_const else None)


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
        if program.first_error:
            raise GraderError(f"{job.solver.file} does not build")
        try:
            built = program.build_for(given)
            request = "\n".join(built.orders(given))
        except Unfit as unfit:
            raise GraderError(f"this case cannot be opened. {unfit}") from None
        fault = program.run(given).fault
    source, headers = apart(built.recipe.source)
    files: Files = {**headers, **job.staff_files, **given.files, job.file: source, "msweep_stdin": given.stdin}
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
