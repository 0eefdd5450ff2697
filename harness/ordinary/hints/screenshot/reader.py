"""From the bytes of a screenshot to the board in it."""

import io
import struct
import warnings
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from backend.field import neighbour_table
from harness.ordinary.hints.board import COUNTS, UNMARKED, Board
from harness.ordinary.hints.phrases import listed, place, places
from harness.ordinary.hints.screenshot.grid import Floats, Grid, Pixels, Span, find_grids
from harness.ordinary.hints.screenshot.looks import LOOKS, tones
from harness.ordinary.hints.screenshot.measure import Measures, measure_tiles
from harness.ordinary.hints.screenshot.tiles import UNDER_CURSOR, UNREADABLE, name_tiles
from harness.support.errors import InputError
from harness.support.text import plural

MOST_PIXELS = 50_000_000
SMALLEST_TILE = 12
STANDARD_MINES = {(8, 8): 10, (16, 16): 40, (30, 16): 99}

# The game allows no more.
_LONGEST_SIDE = 100
# A grid with a smaller share of readable tiles is something else, such as a calendar.
_LEAST_READABLE = 0.3
_OTHER_GAMES = "Type the board of any other game as text, such as a .mine file"
_TOO_LARGE = f"the picture is larger than the limit of {MOST_PIXELS:,} pixels: crop it to the window"

# In levels of brightness. Scaling a dark window leaves a fringe of about half this.
_FAINTEST_BEVEL = 20
# Distances between tones: more than noise usually moves most tiles of a board, and more than it ever does.
_ODD_COLOUR, _FOREIGN_COLOUR = 2, 3.5


@dataclass(frozen=True)
class Screenshot:
    picture: Image.Image
    grid: Grid
    board: Board


class _Reading(NamedTuple):
    grid: Grid
    symbols: list[str]


def read_screenshot(data: bytes, mines: int | None) -> Screenshot:
    picture = open_picture(data)
    grid, symbols = _only_board(picture)
    width, height = len(grid.columns), len(grid.rows)
    notes = _resolve_cursor(symbols, width, height)
    _check_readable(grid, symbols)
    if _touches_edge(grid, picture):
        notes.append(
            f"The tiles reach the edge of the picture. The {width}x{height} in view are taken for all of them."
        )
    if mines is None:
        if (width, height) not in STANDARD_MINES:
            raise InputError(f"{width}x{height} is not a standard size, so give its total of mines with --mines N")
        mines = STANDARD_MINES[width, height]
        notes.append(f"The total of {mines} mines is the standard one for this size. For a custom game, give --mines.")
    return Screenshot(picture, grid, Board(width, mines, "".join(symbols), starts_with_opening=True, notes=(*notes,)))


def open_picture(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            picture: Image.Image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
            if picture.width * picture.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(picture, in_place=True)
            return picture if picture.mode == "RGB" else picture.convert("RGB")
    except Image.DecompressionBombError:
        raise InputError(_TOO_LARGE) from None
    except (OSError, SyntaxError, TypeError, ValueError, struct.error):
        raise InputError("the picture is damaged or incomplete") from None


def _only_board(picture: Image.Image) -> _Reading:
    boards: list[_Reading] = []
    pixels, shows_another_game = np.asarray(picture), False
    for grid in find_grids(pixels):
        if max(len(grid.columns), len(grid.rows)) <= _LONGEST_SIDE:
            tiles = measure_tiles(picture, grid)
            symbols = name_tiles(tiles)
            if symbols.count(UNREADABLE) > (1 - _LEAST_READABLE) * len(symbols):
                continue
            if is_another_game(pixels, grid, tiles):
                shows_another_game = True
            else:
                boards.append(_Reading(grid, symbols))
    if not boards and shows_another_game:
        raise InputError(f"this is not GNOME Mines: its tiles look different. {_OTHER_GAMES}")
    if not boards:
        raise InputError(
            "no board of GNOME Mines was found in the picture. "
            f"It must be uncovered, with tiles of at least {SMALLEST_TILE} pixels, and not paused: the game pauses "
            f"when it loses the focus. {_OTHER_GAMES}"
        )
    boards.sort(key=lambda board: len(board.symbols), reverse=True)
    boards[1:] = [other for other in boards[1:] if _is_rival(other, boards[0])]
    for grid, _ in boards:
        if grid.cut_sides:
            raise InputError(
                f"the board at {_pixel(grid, 0)} is cut off or covered on its {listed(grid.cut_sides)}: "
                "take a picture that shows all of it"
            )
    if len(boards) > 1:
        corners = listed(_pixel(board.grid, 0) for board in boards)
        raise InputError(
            f"the picture shows {len(boards)} boards, or parts of one, at {corners}: it must show just one"
        )
    return boards[0]


def _is_rival(other: _Reading, largest: _Reading) -> bool:
    """Whether a smaller grid is another part of the same board, or a second game."""
    if largest.grid.holds(*other.grid.middle):
        return False
    whole = not other.grid.cut_sides and UNREADABLE not in other.symbols and len(set(other.symbols)) > 1
    return whole or abs(other.grid.tile_width - largest.grid.tile_width) <= 2


def _resolve_cursor(symbols: list[str], width: int, height: int) -> list[str]:
    """A 0 opens all its neighbours, so a tile beside a hidden one is hidden, and a tile beside a 0 is not."""
    if symbols.count(UNDER_CURSOR) != 1:
        return []
    square = symbols.index(UNDER_CURSOR)
    around = {symbols[near] for near in neighbour_table(width, height)[square]}
    if (around <= set(COUNTS)) != ("0" in around):
        return []
    symbols[square], name = ("0", "a 0") if "0" in around else (UNMARKED, "hidden")
    return [f"The keyboard cursor covers {place(square, width)}. Its neighbours show that it is {name}."]


def _check_readable(grid: Grid, symbols: list[str]) -> None:
    if grid.tile_width < SMALLEST_TILE:
        raise InputError(f"the tiles are {grid.tile_width} pixels wide, and at least {SMALLEST_TILE} are needed")
    neighbours = neighbour_table(len(grid.columns), len(grid.rows))
    unread = [
        square
        for square, symbol in enumerate(symbols)
        if symbol in (UNREADABLE, UNDER_CURSOR)
        # The game opens all around a 0, so this one is a count that has faded or is covered.
        or (symbol == "0" and any(symbols[near] == UNMARKED for near in neighbours[square]))
    ]
    if unread:
        cause = "the pointer or a window may be in the way, or the picture too blurred"
        if len(unread) == 1 and UNDER_CURSOR in symbols:
            cause = "the keyboard cursor hides whether it is open"
        raise InputError(
            f"cannot read {plural(len(unread), 'tile')}, at (row, column) {places(unread, len(grid.columns))}, "
            f"from {_pixel(grid, unread[0])}: {cause}"
        )


def _touches_edge(grid: Grid, picture: Image.Image) -> bool:
    return min(grid.margins(*picture.size)) <= grid.columns[1][0] - grid.columns[0][1] + 1


def _pixel(grid: Grid, square: int) -> str:
    row, column = divmod(square, len(grid.columns))
    return f"pixel x={grid.columns[column][0]} y={grid.rows[row][0]}"


def is_another_game(pixels: Pixels, grid: Grid, tiles: Measures) -> bool:
    """GNOME Mines shows the window between its tiles, so a board that is ruled or framed seems to be cut off."""
    green = pixels[grid.rows[0][0] : grid.rows[-1][1], grid.columns[0][0] : grid.columns[-1][1], 1]
    if min(_bevel(green.mean(axis=0), grid.columns), _bevel(green.mean(axis=1), grid.rows)) >= _FAINTEST_BEVEL:
        return True
    faces = tones(*{look.face for look in LOOKS})
    error = np.median(np.linalg.norm(tiles.face[:, None] - faces, axis=2).min(axis=1))
    is_framed = len(grid.cut_sides) == 4 and min(grid.margins(pixels.shape[1], pixels.shape[0])) > grid.tile_width
    return bool(grid.cut_sides) and bool(error > (_ODD_COLOUR if is_framed else _FOREIGN_COLOUR))


def _bevel(levels: Floats, tiles: list[Span]) -> float:
    """By how much the borders between tiles are both brighter and darker than the tiles."""
    origin, reach = tiles[0][0], max(2, (tiles[0][1] - tiles[0][0]) // 5)
    gap = max(after[0] - before[1] for before, after in pairwise(tiles))
    ends = np.array([end - origin for _, end in tiles[:-1]])
    border = np.median(levels.take(ends[:, None] + np.arange(-reach, gap + reach), mode="clip"), axis=0)
    face = (border[0] + border[-1]) / 2
    return float(min(border.max() - face, face - border.min()))
