"""Tells the boards of other games from that of GNOME Mines, whose tiles are flat and have known colours."""

from itertools import pairwise

import numpy as np

from harness.ordinary.hints.screenshot.grid import Floats, Grid, Pixels, Span
from harness.ordinary.hints.screenshot.looks import LOOKS, tones
from harness.ordinary.hints.screenshot.measure import Measures

# In levels of brightness. Scaling a dark window leaves a fringe of about half this.
_FAINTEST_BEVEL = 20
# Distances between tones: more than noise usually moves most tiles of a board, and more than it ever does.
_ODD_COLOUR, _FOREIGN_COLOUR = 2, 3.5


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
