"""The `msweep` command. Each subcommand is the `command` of a module here, imported only when it is called."""

import os
import re
import sys
from importlib import import_module
from typing import NoReturn

import click

from harness.errors import GraderError, InputError
from harness.text import printable
from harness.version import VERSION

WRONG_CALL, GRADER_FAILED, INTERRUPTED, PIPE_CLOSED = 2, 3, 130, 141

_MODULES = {
    "run": "run",
    "grade": "grade",
    "asm": "assemble",
    "init": "init",
    "class": "classroom",
    "bundle": "bundle",
    "play": "play",
    "arena": "arena",
    "hint": "hint",
}


def _load(module: str) -> click.Command:
    command: click.Command = import_module(f"harness.cli.{module}").command
    return command


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(_MODULES[cmd_name]) if cmd_name in _MODULES else None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="msweep")
def _group() -> None:
    """Grade Minesweeper solvers written in C, Python or MIPS assembly.

    \b
    msweep P S V [--solver X]   plays the course's game, as in: msweep 0.25 2046 1
    """


def _is_course_call(arguments: list[str]) -> bool:
    first = arguments[0] if arguments else ""
    return bool(re.match(r"[-+]?\.?\d|--(solver|rand|rules)\b", first))


def _stop(message: str, status: int) -> NoReturn:
    click.echo(f"msweep: {printable(message)}", err=True)
    sys.exit(status)


def main() -> None:
    # numpy only counts and sorts here, and starting its thread pool is a good part of a short run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:]
    try:
        command = _load("course") if _is_course_call(arguments) else _group
        status = command.main(arguments, prog_name="msweep", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        _stop("interrupted", INTERRUPTED)
    except InputError as error:
        _stop(str(error), WRONG_CALL)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(PIPE_CLOSED)
    except (GraderError, OSError) as error:
        _stop(str(error), GRADER_FAILED)
    except Exception as error:
        if os.environ.get("MSWEEP_DEBUG"):
            raise
        _stop(f"internal error: {error!r}. Set MSWEEP_DEBUG=1 for the traceback.", GRADER_FAILED)
    sys.exit(status or 0)
