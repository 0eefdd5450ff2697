"""Colour and progress. Results go to stdout, progress to stderr and only on a terminal."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Takes text and the name of a style, which may be empty.
Paint = Callable[[str, str], str]
_STYLE_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def plain(text: str, style: str) -> str:
    return text


def _coloured(text: str, style: str) -> str:
    return f"\x1b[{_STYLE_CODES[style]}m{text}\x1b[0m" if style else text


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
