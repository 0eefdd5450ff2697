"""Colour and progress. Results go to stdout, progress to stderr and only on a terminal."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Takes text and the name of a style, which is "bold", "dim", a colour, or empty.
Paint = Callable[[str, str], str]


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def plain(text: str, style: str) -> str:
    return text


def _coloured(text: str, style: str) -> str:
    import click

    if style == "bold":
        return click.style(text, bold=True)
    if style == "dim":
        return click.style(text, dim=True)
    return click.style(text, fg=style) if style else text


def painter() -> Paint:
    return _coloured if wants_colour() else plain


@contextmanager
def progress_bar(label: str, total: int, shown: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number of units just finished."""
    if not (shown and sys.stderr.isatty()):
        yield lambda done: None
        return

    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    # No refresh thread: worker processes are forked while the bar is up.
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, advance=done, refresh=True)
