"""A puzzle's picture, checked and copied into plain data for the pages."""

import re
from collections.abc import Mapping, Sequence
from reprlib import repr as short_repr

from harness.languages.assembly.puzzle import Grid, Puzzle, _BadReturn
from harness.trials.traces import DrawnGrid

_MOST_GRIDS, _MOST_CELLS, _MOST_COLUMNS, _LONGEST_TITLE = 64, 16_384, 128, 200
_COLOUR = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})|[a-z]{3,20}|(rgb|hsl)a?\([0-9a-z.,%/ +-]{1,60}\)", re.I)


def picture_of(puzzle: Puzzle) -> list[DrawnGrid]:
    grids = puzzle.picture()
    if wanted := _what_is_wanted(grids):
        raise _BadReturn(puzzle.picture, wanted)
    return [
        DrawnGrid(title, list(words), columns, address, {word: colours[word] for word in words if word in colours})
        for title, words, columns, address, colours in grids
    ]


def _what_is_wanted(grids: object) -> str | None:
    if not isinstance(grids, list | tuple) or not all(isinstance(each, Grid) for each in grids):
        return f"a list of Grids, not {short_repr(grids)}"
    if len(grids) > _MOST_GRIDS:
        return f"at most {_MOST_GRIDS} Grids, not {len(grids):,}"
    cells = sum(len(each.words) for each in grids if isinstance(each.words, Sequence))
    if cells > _MOST_CELLS:
        return f"at most {_MOST_CELLS:,} words in all, not {cells:,}"
    return next((f"Grids {wanted}" for grid in grids if (wanted := _what_a_grid_lacks(*grid))), None)


def _what_a_grid_lacks(title: object, words: object, columns: object, address: object, colours: object) -> str | None:
    if not isinstance(title, str) or len(title) > _LONGEST_TITLE:
        return f"whose title is text of at most {_LONGEST_TITLE} characters, not {short_repr(title)}"
    if not isinstance(words, Sequence) or not all(type(each) is int and -(2**31) <= each < 2**32 for each in words):
        return f"whose words are a list of 32-bit numbers, not {short_repr(words)}"
    if type(columns) is not int or not 1 <= columns <= _MOST_COLUMNS:
        return f"with 1 to {_MOST_COLUMNS} columns, not {short_repr(columns)}"
    if address is not None and (type(address) is not int or not 0 <= address < 2**32 or address % 4):
        return f"whose address is None or that of a word, not {short_repr(address)}"
    if not isinstance(colours, Mapping) or not all(type(each) is int for each in colours):
        return f"whose colours are a dict from numbers to colours, not {short_repr(colours)}"
    for colour in colours.values():
        if not isinstance(colour, str) or not _COLOUR.fullmatch(colour):
            return f"with colours such as 'red', '#e5484d' or 'rgb(229 72 77)', not {short_repr(colour)}"
    return None
