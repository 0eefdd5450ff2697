"""What a program printed, as grids and words, however it spaced or framed them."""

import re
from functools import lru_cache
from typing import NamedTuple

from backend.console import SETUP

Row = tuple[str, ...]
Grid = tuple[Row, ...]

_ESCAPE_CODE = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|c)")
# Two letters make a word, unless they are cells with no space between them.
_WORD = re.compile(r"(?![FM]{2}|[FM][A-Z][a-z])[A-Za-z]{2,}")
_END_OF_WORDS = re.compile(r".*[:>?]|[^\s*\dFM]*")
_FRAME = re.compile(r"[|,:\[\]()\u2500-\u257f]")
_RULE = re.compile(r"[-_=+~\s]*")
_COLUMN_NUMBERS = ("0123456789", "12345678910")
_WIDEST_CELL = 3


class Output(NamedTuple):
    # A grid that repeats the one before it is left out. One may have too few rows.
    grids: list[Grid]
    # Each line of words, after the number of grids that came before it.
    words: list[tuple[int, str]]


def grid_of(text: str) -> Grid:
    return tuple(tuple(line.split()) for line in text.splitlines())


def grid_as_text(grid: Grid) -> str:
    return "\n".join("  ".join(row) for row in grid)


def rows_in(text: str, unspaced_too: bool = True) -> list[Row]:
    """The rows of cells in a line without words. Empty for a border, a heading, or anything else."""
    text, width = _FRAME.sub(" ", text), SETUP.width
    spaced, packed = text.split(), "".join(text.split())
    if _RULE.fullmatch(text) or packed.lstrip("-+") in _COLUMN_NUMBERS:
        return []
    for cells in (spaced, list(packed)) if unspaced_too else (spaced,):
        if len(cells) == width + 1 and cells[0].isdigit():
            cells = cells[1:]
        if len(cells) in (width, width * SETUP.height) and max(map(len, cells)) <= _WIDEST_CELL:
            return [tuple(cells[start : start + width]) for start in range(0, len(cells), width)]
    return []


# A program that loops prints the same few lines for ever.
@lru_cache(maxsize=1024)
def _pieces(line: str, unspaced_too: bool) -> tuple[Row | str, ...]:
    """Input from a pipe is not echoed, so no newline follows a prompt, and a row may share its line."""
    words = list(_WORD.finditer(line))
    if not words:
        return tuple(rows_in(line, unspaced_too))
    closing = _END_OF_WORDS.match(line, words[-1].end())
    start, end = words[0].start(), closing.end() if closing else len(line)
    return (*rows_in(line[:start], unspaced_too), line[start:end].strip(), *rows_in(line[end:], unspaced_too))


def read_output(text: str) -> Output:
    """Where cells are spaced, ten stars without spaces are a banner and not a row."""
    spaced = _read(text, unspaced_too=False)
    return spaced if spaced.grids else _read(text, unspaced_too=True)


def _read(text: str, unspaced_too: bool) -> Output:
    output = Output([], [])
    rows: list[Row] = []

    def end_grid() -> None:
        # A lone row is a banner of stars.
        if len(rows) > 1 and [tuple(rows)] != output.grids[-1:]:
            output.grids.append(tuple(rows))
        rows.clear()

    for line in _ESCAPE_CODE.sub("", text).split("\n"):
        for piece in _pieces(line, unspaced_too):
            if isinstance(piece, str):
                end_grid()
                output.words.append((len(output.grids), piece))
            else:
                rows.append(piece)
                if len(rows) == SETUP.height:
                    end_grid()
    end_grid()
    return output
