"""The `msweep` command. A subcommand's module is imported only when it is called."""

import atexit
import gc
import os
import re
import shlex
import sys
from importlib import import_module
from importlib.util import find_spec

import click

from harness.cli.output import flush_or_discard, prepare_streams
from harness.support.errors import OUT_OF_MEMORY, GraderError, InputError
from harness.support.text import one_line, printable
from harness.support.version import VERSION

WRONG_CALL, GRADER_FAILED, INTERRUPTED, PIPE_CLOSED = 2, 3, 130, 141

_MODULES = {
    "run": "run",
    "debug": "debug",
    "grade": "grade",
    "compare": "compare",
    "asm": "assemble",
    "sim": "sim",
    "init": "init",
    "docs": "docs",
    "doctor": "doctor",
    "check": "check",
    "class": "classroom",
    "regrade": "class_log",
    "decide": "class_log",
    "log": "class_log",
    "undo": "class_log",
    "review": "classroom",
    "similar": "similar",
    "bundle": "bundle",
    "play": "play",
    "arena": "arena",
    "hint": "hint",
    "extension": "editors",
    "lsp": "editors",
    "dap": "editors",
}


def _load(module: str, name: str = "") -> click.Command:
    """A module calls its command `command`, or `NAME_command` if it has several."""
    names = vars(import_module(f"harness.cli.{module}"))
    command: click.Command = names.get(f"{name}_command") or names["command"]
    return command


def _has(name: str) -> bool:
    """The students' wheel lacks the modules of some commands."""
    return find_spec(f"harness.cli.{_MODULES[name]}") is not None


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(filter(_has, _MODULES))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(_MODULES[cmd_name], cmd_name) if cmd_name in _MODULES and _has(cmd_name) else None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="msweep")
def _group() -> None:
    """Grade homework in C, Python or MIPS assembly. The Minesweeper project is built in.

    \b
    msweep P S V [--solver X]   plays the course's game, as in: msweep 0.25 2046 1
    """


def _is_course_call(arguments: list[str]) -> bool:
    first = arguments[0] if arguments else ""
    return bool(re.match(r"[-+]?\.?\d|--(solver|field|kit|rand|rules|require-sandbox)\b", first))


def _refuse_options_before_command(arguments: list[str]) -> None:
    if not arguments or not re.match(r"--(?!help$|version$)[a-z]", arguments[0]):
        return
    for place, word in enumerate(arguments):
        if word in _MODULES and arguments[place - 1] != "--solver":
            mended = shlex.join(["msweep", word, *arguments[:place], *arguments[place + 1 :]])
            raise InputError(one_line(f"options go after the command's name, as in: {mended}"))


def _refuse_missing_command(arguments: list[str]) -> None:
    if arguments and arguments[0] in _MODULES and not _has(arguments[0]):
        instead = " For VS Code, run: msweep extension --out msweep.vsix" if "vscode" in arguments else ""
        raise InputError(f"{arguments[0]} is for staff, and this is the students' copy of msweep.{instead}")


def _invoke(arguments: list[str]) -> int:
    _refuse_options_before_command(arguments)
    _refuse_missing_command(arguments)
    command = _load("course") if _is_course_call(arguments) else _group
    if "_MSWEEP_COMPLETE" in os.environ:
        command.main(arguments, prog_name="msweep")
    # Not through click's main, which turns a closed pipe into exit status 1.
    try:
        with command.make_context("msweep", list(arguments)) as context:
            return command.invoke(context) or 0
    except click.exceptions.Exit as early:
        return early.exit_code
    except click.ClickException as error:
        message = error.message
        for word in arguments:
            message = message.replace(word, one_line(word)) if word.strip() else message
        error.message = printable(message)  # type: ignore[misc]
        error.show()
        return error.exit_code


def _stop(message: str, status: int) -> int:
    click.echo(f"msweep: {printable(message)}", err=True)
    return status


def _exit_status(arguments: list[str]) -> int:
    try:
        status = _invoke(arguments)
        sys.stdout.flush()
        return status
    except (click.Abort, KeyboardInterrupt):
        return _stop("interrupted", INTERRUPTED)
    except InputError as error:
        return _stop(str(error), WRONG_CALL)
    except BrokenPipeError:
        return PIPE_CLOSED
    except MemoryError:
        return _stop(OUT_OF_MEMORY, GRADER_FAILED)
    except (GraderError, OSError) as error:
        return _stop(str(error), GRADER_FAILED)
    except Exception as error:
        if os.environ.get("MSWEEP_DEBUG"):
            raise
        return _stop(f"internal error: {error!r}. Set MSWEEP_DEBUG=1 for the traceback.", GRADER_FAILED)


def _collect_cycles_seldom() -> None:
    """Imports make many objects and little garbage, so searching them for cycles is a good part of a short run."""
    gc.set_threshold(50_000)
    # Python searches them again as it exits, unless they are frozen.
    atexit.register(gc.freeze)


def main() -> None:
    _collect_cycles_seldom()
    # numpy only counts and sorts here, and starting its thread pool is a good part of a short run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    prepare_streams()
    try:
        status = _exit_status(sys.argv[1:])
    except OSError as error:
        # Not even the message could be written.
        status = PIPE_CLOSED if isinstance(error, BrokenPipeError) else GRADER_FAILED
    flush_or_discard()
    sys.exit(status)
