"""`msweep sim`. It imports nothing of the grader, so that it starts quickly."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from asm.diagnostics import Remark
from asm.dialects import NAMES, dialect_named
from asm.machine.faults import Halt, out_of_steps
from asm.machine.machine import Machine
from asm.machine.monitors import Watching
from asm.program import File, Program, place_of
from asm.standard.breaches import notes_on_breaches
from asm.standard.console import Console, Folder
from asm.standard.services import MOST_CALLS, system_of
from harness.support.errors import InputError
from harness.support.text import MIB, decode, printable, read_bytes

NOT_BUILT, FAULTED = 1, 107
_LARGEST_FILE = 16 * MIB
_NO_LIMIT = 1 << 62
# Output is delivered, and Ctrl-C is heard, after this many instructions.
_SLICE = 2_000_000
_WIDEST = 200


def _limit(name: str, default: int, what: str) -> click.Option:
    return click.Option([name], type=click.IntRange(0), default=default, metavar="N", show_default=True, help=what)


@click.command(
    "sim",
    params=[
        _limit("--max-steps", 4_000_000_000, "The most instructions to run. 0 lifts a limit."),
        _limit("--max-calls", MOST_CALLS, "The most system calls."),
        _limit("--max-output", 16_384, "The most KiB to print and write."),
    ],
)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option("--dialect", type=click.Choice(NAMES), default="mars", show_default=True, help="Whose MIPS it is.")
@click.option("--count", is_flag=True, help="Ends stderr with the number of instructions that ran.")
@click.option("--quiet", is_flag=True, help="Leaves out the notes.")
def command(
    files: tuple[Path, ...], dialect: str, count: bool, quiet: bool, max_steps: int, max_calls: int, max_output: int
) -> int:
    """Run a MIPS program as MARS or SPIM does, with this command's stdin, stdout and exit status.

    A program that does not build exits with 1, and one that faults with 107.
    """
    program, source, remarks = _assembled(files, dialect)
    for remark in remarks:
        if remark.kind == "error" or not quiet:
            source.tell(remark)
    if program is None:
        return NOT_BUILT
    machine = Machine(
        program, {}, watching=Watching.CONVENTIONS if program.dialect.is_standard and not quiet else Watching.NOTHING
    )
    limits = (max_steps or _NO_LIMIT, max_calls or _NO_LIMIT, max_output << 10 or _NO_LIMIT)
    halt, notes = _run(machine, files[0].parent, *limits)
    for line, note in () if quiet else notes.items():
        source.say("note", line, note)
    for remark in notes_on_breaches(program, machine.breaches()):
        source.tell(remark)
    if halt.kind and program.dialect.is_standard:
        from asm.standard.lost_returns import with_lost_return

        halt = with_lost_return(program, halt)
    if halt.kind:
        syntax, names = program.dialect.syntax, program.register_names()
        source.say("fault", halt.line, syntax.with_names(halt.message, names), syntax.with_names(halt.tip, names))
    if count:
        click.echo(f"instructions: {machine.fetched if program.dialect.is_standard else machine.executed}", err=True)
    return FAULTED if halt.kind else machine.exit_status


class _Source:
    """The lines of all the files, about which things are said on stderr."""

    def __init__(self, lines: Sequence[str], files: Sequence[File]) -> None:
        self._lines, self._files = lines, files

    def tell(self, remark: Remark) -> None:
        self.say(remark.kind, remark.at.line, remark.message, remark.tip, remark.at.column, len(remark.at.text))

    def say(self, kind: str, line: int, message: str, tip: str = "", column: int = 0, width: int = 0) -> None:
        name, number = place_of(line, self._files)
        rows = [f"{name}:{number}{f':{column}' if column else ''}: {kind}: {message}"]
        text = self._lines[line - 1] if 0 < line <= len(self._lines) and (width or not column) else ""
        if text.strip():
            rows.append(f"    {text[:_WIDEST].expandtabs()}")
            if 0 < column <= _WIDEST:
                rows.append(f"    {' ' * len(text[: column - 1].expandtabs())}{'^' * min(width, _WIDEST)}")
        click.echo("\n".join(map(printable, [*rows, *([f"    tip: {tip}"] if tip else [])])), err=True)


def _why_not(remarks: list[Remark], source: str, dialect: str) -> list[Remark]:
    from harness.languages.assembly.linking import first_cause

    return first_cause(remarks, source, dialect_named(dialect))


def _assembled(files: Sequence[Path], name: str) -> tuple[Program | None, _Source, list[Remark]]:
    sources = [(str(path), decode(read_bytes(path, _LARGEST_FILE), str(path))) for path in dict.fromkeys(files)]
    dialect = dialect_named(name)
    if dialect.is_standard:
        from asm.standard.assembler import assemble

        assembly = assemble(sources, dialect, folder=files[0].parent)
        program, remarks = assembly
        return (
            program,
            _Source(assembly.lines, assembly.files),
            remarks if program else _why_not(remarks, sources[0][1], name),
        )
    from asm.misasim import assembler

    if sources[1:]:
        raise InputError(f"a program for {name} is one file")
    program, remarks = assembler.assemble(sources[0][1])
    return (
        program,
        _Source(sources[0][1].split("\n"), [File(sources[0][0], 1)]),
        remarks if program else _why_not(remarks, sources[0][1], name),
    )


def _run(machine: Machine, folder: Path, steps: int, calls: int, output: int) -> tuple[Halt, dict[int, str]]:
    def flush() -> None:
        for data, stream in ((console.printed, sys.stdout), (console.errors, sys.stderr)):
            if data:
                stream.buffer.write(data)
                stream.flush()
                data.clear()

    def typed() -> bytes:
        flush()
        return os.read(0, 1 << 16)

    console, notes, dialect = Console(more=typed), dict[int, str](), machine.program.dialect
    if dialect.is_standard:
        system = system_of(dialect)(console, Folder(folder), output, calls, is_live=True)
        machine.system, system.flush, notes = system.serve_in_batches, flush, system.notes
        click.get_current_context().call_on_close(system.close)
    halt = None
    while halt is None and machine.executed < steps:
        try:
            halt = machine.advance(min(_SLICE, steps - machine.executed))
        finally:
            if dialect.is_standard:
                system.catch_up(machine)
            flush()
    return halt or out_of_steps(machine, steps), notes
