"""The standard streams, whatever state they are in, and how a command delivers its result."""

import io
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import click

from harness.support.files import write_output


def prepare_streams() -> None:
    # A closed stream becomes /dev/null, or else the next file to be opened would take its number.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    for number, name in ((1, "stdout"), (2, "stderr")):
        stream = getattr(sys, name)
        # With PYTHONUNBUFFERED, Python drops without an error what a closing pipe did not take.
        if stream is None or isinstance(getattr(stream, "buffer", None), io.FileIO):
            stream = open(number, "w", buffering=1, encoding=getattr(stream, "encoding", None), closefd=False)  # noqa: SIM115
            setattr(sys, name, stream)
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def flush_or_discard() -> None:
    """Python flushes once more as it exits, and a failure then would replace our exit status with 120."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def deliver(chunks: Iterable[str], html_path: Path | None, page: Callable[[], str]) -> None:
    """Prints the result, and then writes the page, even if the reader of stdout has left."""
    failure = None
    try:
        for chunk in chunks:
            click.echo(chunk, nl=False)
    except OSError as error:
        failure = error
    if html_path:
        write_output(html_path, page())
    if failure:
        raise failure
