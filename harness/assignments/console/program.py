"""Building a console game as the handout does, and running it on a script."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

from backend.console import SEED
from harness.assignments.console.checks import FILE
from harness.languages.c.compiler import Compiled, compile_c, compiler_identity, warning_options
from harness.languages.c.dialect import NO_WARNINGS
from harness.languages.deaths import LOADER_FAILED, game_task
from harness.model.parts import Diagnostic
from harness.model.rubric import default_limits
from harness.model.settings import Limits
from harness.sandbox.box import PROGRAM, Sandbox
from harness.sandbox.process import OUTPUT, Ending, Process
from harness.sandbox.protocol import Task
from harness.support.confinement import Demand
from harness.support.errors import GraderError

_DRAWS = 400
_RAND_PROBE = f"""#include <stdio.h>
#include <stdlib.h>
int main(void) {{
    srand({SEED});
    for (int i = 0; i < {_DRAWS}; i++) printf("%d\\n", rand());
    return 0;
}}
"""
_UNBUFFERED = """#include <stdio.h>
__attribute__((constructor)) static void unbuffer(void) { setvbuf(stdout, NULL, _IONBF, 0); }
"""
_WINDOWS_ONLY = re.compile(r"\b(conio\.h|windows\.h|scanf_s|printf_s|_?getch)\b", re.IGNORECASE)


class Run(NamedTuple):
    text: str
    ending: Ending

    @property
    def died(self) -> bool:
        """An exit status says nothing: `void main` leaves any."""
        return bool(self.ending.limit) or self.ending.status < 0


def host_rand() -> tuple[int, ...]:
    """The first values of rand() after the handout's seed."""
    return _rand_of(compiler_identity())


@cache
def _rand_of(compiler: str) -> tuple[int, ...]:
    """Asks the C library that programs are linked with, which need not be Python's."""
    limits = default_limits()
    program = compile_c({"probe.c": _RAND_PROBE}, ["probe.c"], limits, False).program
    if program:
        with Sandbox(False, program) as sandbox:
            draws = _run(sandbox, game_task(limits)._replace(command=(PROGRAM,)), ()).text.split()
        if len(draws) == _DRAWS:
            return tuple(map(int, draws))
    raise GraderError(f"a program that prints rand() does not work here, built with {compiler}")


def _run(sandbox: Sandbox, task: Task, lines: Sequence[str]) -> Run:
    def feed(process: Process) -> Process:
        process.send("".join(f"{line}\n" for line in lines).encode(), last=True)
        process.wait()
        return process

    process = sandbox.run(task, feed, feed_stdin=True)
    ending = process.finish()
    complaint = process.output(of_stderr=True).decode(errors="replace").strip()
    if ending.status == LOADER_FAILED and "cannot open shared object" in complaint:
        raise GraderError(f"the built program could not start: {complaint[:200]}")
    # A terminal shows nothing for the NUL that ends a string.
    shown = process.output()[: task.output_bytes].replace(b"\0", b"")
    return Run(shown.decode(errors="replace"), ending)


def _with_tip(diagnostic: Diagnostic) -> Diagnostic:
    if diagnostic.kind == "error" and (found := _WINDOWS_ONLY.search(diagnostic.message)):
        return diagnostic._replace(tip=f"{found[0]} exists only on Windows; use scanf and printf from <stdio.h>")
    return diagnostic


class Program(ExitStack):
    """Use it in a `with`, which closes its sandboxes."""

    def __init__(self, source: str, limits: Limits, require_sandbox: Demand) -> None:
        super().__init__()
        self._source = source
        self._limits = limits
        self._require_sandbox = require_sandbox
        self._sandboxes: dict[bool, Sandbox | None] = {}
        self.task = game_task(limits)._replace(command=(PROGRAM,))
        built = self._compile(*warning_options(), FILE, "-lm")
        self.built = built._replace(diagnostics=list(map(_with_tip, built.diagnostics)))

    def assembly(self) -> str:
        if not (text := self._compile("-S", *NO_WARNINGS, FILE).program):
            raise GraderError("the compiler built the program but would not list its functions")
        return text.decode(errors="replace")

    def run(self, lines: Sequence[str]) -> Run:
        """What a terminal would have shown.

        On a pipe, a program that dies loses what it had not flushed, so an unbuffered build is asked for the rest.
        That build is never the first, because linking anything in moves what an index past an array would hit.
        """
        sandbox = self._sandbox(unbuffered=False)
        assert sandbox
        run = _run(sandbox, self.task, lines)
        if not run.died or run.ending.limit == OUTPUT or not (sandbox := self._sandbox(unbuffered=True)):
            return run
        again = _run(sandbox, self.task._replace(cpu_seconds=self.task.cpu_seconds / 4), lines)
        return run._replace(text=again.text) if len(again.text) > len(run.text) else run

    def _sandbox(self, unbuffered: bool) -> Sandbox | None:
        if unbuffered not in self._sandboxes:
            program = (self._compile(*NO_WARNINGS, FILE, "unbuffered.c", "-lm") if unbuffered else self.built).program
            sandbox = self.enter_context(Sandbox(self._require_sandbox, program)) if program else None
            self._sandboxes[unbuffered] = sandbox
        return self._sandboxes[unbuffered]

    def _compile(self, *arguments: str) -> Compiled:
        files = {FILE: self._source, "unbuffered.c": _UNBUFFERED}
        return compile_c(files, arguments, self._limits, self._require_sandbox)
