"""Building a C solver with our glue in place of minefield.o, and explaining why it does not build."""

import re
from pathlib import Path

from harness.languages.c import source_lines, unset_values
from harness.languages.c.compiler import Compiled, compile_c, warning_options
from harness.languages.c.dialect import NO_WARNINGS
from harness.languages.c.prebuilt import prebuilt
from harness.model.parts import Diagnostic
from harness.model.settings import Settings
from harness.sandbox.box import Files

# Every solver is built under this name, so that its own cannot change the program.
FILE = "P1-1.c"
OLD_INLINE = "-fgnu89-inline"

_C_FILES = Path(__file__).parent / "c_files"
_GLUE = _C_FILES / "glue.c"
_GAME_FUNCTIONS = ("open", "flag", "guess", "display_field_discovered_so_far")


def _headers(*names: str) -> dict[str, str]:
    return {name: (_C_FILES / name).read_text(encoding="utf-8") for name in names}


def _glue(*options: str) -> Files:
    """The file to link comes first. If it does not build by itself, building it with the solver will tell why."""
    built = prebuilt(_GLUE, "-O3", *options, "-c")
    return {"glue.o": built} if built else _headers(_GLUE.name, "glue_rand.h", "glue_places.h")


def compile_solver(
    source: str, settings: Settings, *options: str, with_lines: bool = False, with_warnings: bool = False
) -> Compiled:
    def run_compiler(files: Files, *arguments: str) -> Compiled:
        warnings = warning_options() if with_warnings else NO_WARNINGS
        return compile_c(files, [*warnings, *arguments], settings.limits, settings.require_sandbox)

    files: Files = {FILE: source, **_headers("minefield.h")}
    if with_lines:
        compiled = run_compiler(files, *options, *source_lines.MOVE_OPTIONS, "-I.", FILE)
        if compiled.program:
            glue = _glue(source_lines.GLUE_OPTION)
            files = {"lines.s": source_lines.with_places(compiled.program, FILE), **glue}
            compiled = run_compiler(files, source_lines.GLUE_OPTION, "lines.s", next(iter(glue)), "-lm")
    else:
        glue = _glue()
        compiled = run_compiler({**files, **glue}, *options, "-I.", FILE, next(iter(glue)), "-lm")
    if compiled.program or {"-O3", OLD_INLINE} & set(options) or "inline" not in source:
        return compiled
    # A plain `inline` function links only where every call of it is inlined, as at -O3.
    return compile_solver(source, settings, *options, OLD_INLINE, with_lines=with_lines, with_warnings=with_warnings)


def unset_read(source: str, settings: Settings) -> unset_values.UnsetRead | None:
    files: Files = {FILE: source, **_headers("minefield.h")}
    arguments = [*unset_values.ANALYZER, *warning_options(), "-I.", FILE]
    return unset_values.first_read(compile_c(files, arguments, settings.limits, settings.require_sandbox).diagnostics)


def with_tip(error: Diagnostic, source: str) -> Diagnostic:
    def line_of(pattern: str) -> int | None:
        found = re.search(pattern, source, re.MULTILINE)
        return source.count("\n", 0, found.start()) + 1 if found else None

    if found := re.match(r"(?:multiple definition of|duplicate symbol) \W?_?(\w+)", error.message):
        name = found[1]
        line = line_of(rf"^[\w \t*]{{0,40}}\b{name}\b")
        if name == "main":
            return Diagnostic(
                "error", "the file has its own main", line, tip="remove it: msweep supplies main, which calls solver"
            )
        if name in _GAME_FUNCTIONS:
            return Diagnostic("error", f"the file defines {name}, which the game supplies", line, tip="rename yours")
    if found := re.match(r"undefined (?:reference to|symbol:?) \W?_?(\w+)", error.message):
        if found[1] == "solver":
            return Diagnostic("error", "the file does not define solver", tip="write: void solver(int total_mine_num)")
        return Diagnostic("error", f"{found[1]} is used but never defined", line_of(rf"\b{found[1]}\b"))
    if re.match(r"conflicting types for \W+open\W", error.message):
        tip = "the game's open(r, c) clashes with the C library's open: do not include <fcntl.h> or declare another"
        return error._replace(tip=tip)
    if error.message.startswith(("stray '\\", "unexpected character <U+", "non-ASCII characters are not allowed")):
        return error._replace(tip="a curly quote or a long dash from a word processor? Retype the line in plain ASCII")
    return error
