"""Finds grids of tiles in a picture, knowing only that equal tiles are parted by thin gaps in the window's colour.

A line of pixels that crosses four or more equal runs is a seed. From there the grid is followed one tile at a time,
because tiles differ by a pixel and a fixed pitch would drift.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float64]
Span = tuple[int, int]
Box = tuple[int, int, int, int]

FEWEST_TILES = 4
SMALLEST_PITCH = 10
_SCAN_LINES = 500
_SEEDS_TRIED = 25
_FAINTEST_EDGE = 5


@dataclass(frozen=True)
class Grid:
    """The pixels that the faces of the tiles take up, without the gaps."""

    columns: list[Span]
    rows: list[Span]
    # The sides on which there is something like a part of a tile in place of the window's margin.
    cut_sides: list[str]

    def boxes(self) -> list[Box]:
        return [(left, top, right, bottom) for top, bottom in self.rows for left, right in self.columns]

    @property
    def tile_width(self) -> int:
        return self.columns[0][1] - self.columns[0][0]

    @property
    def middle(self) -> tuple[int, int]:
        return (self.columns[0][0] + self.columns[-1][1]) // 2, (self.rows[0][0] + self.rows[-1][1]) // 2

    def margins(self, width: int, height: int) -> tuple[int, int, int, int]:
        """To the edges of a picture of that size."""
        return self.columns[0][0], self.rows[0][0], width - self.columns[-1][1], height - self.rows[-1][1]

    def holds(self, x: int, y: int) -> bool:
        return self.columns[0][0] <= x <= self.columns[-1][1] and self.rows[0][0] <= y <= self.rows[-1][1]


class _Seed(NamedTuple):
    y: int
    left: int
    right: int
    face: int
    pitch: float
    gap_level: int


def find_grids(pixels: Pixels) -> Iterator[Grid]:
    found: list[Grid] = []
    # Every face has less blue than a light window and more red than a dark one, so in these planes tiles stand high.
    # The second level of each is for gaps that scaling has blurred.
    planes = ((255 - pixels[:, :, 2], (24, 48), 25), (np.ascontiguousarray(pixels[:, :, 0]), (100, 165), 60))
    for attempt in range(2):
        for plane, levels, relief in planes:
            tried: set[tuple[int, int, int]] = set()
            for seed in _seeds(plane, levels[attempt]):
                place = (seed.left // seed.face, seed.y // seed.face, seed.face // 3)
                if place in tried or any(grid.holds(seed.left + seed.face // 2, seed.y) for grid in found):
                    continue
                tried.add(place)
                floor = min(0.8 * levels[0], seed.gap_level + relief / 2)
                if grid := _grow(plane, seed, floor, ceiling=min(seed.gap_level + relief, 255)):
                    found.append(grid)
                    yield grid
                if len(tried) == _SEEDS_TRIED:
                    break


def _seeds(plane: Pixels, level: int) -> Iterator[_Seed]:
    """Longest first."""
    stride = max(1, len(plane) // _SCAN_LINES)
    lines, edges = np.nonzero(np.diff(plane[::stride] > level, axis=1, prepend=False, append=False))
    lines, starts, ends = lines[::2], edges[::2], edges[1::2]
    faces, pitches = ends - starts, np.diff(starts)
    like_next = (
        (np.diff(lines) == 0)
        & (pitches >= SMALLEST_PITCH)
        & (faces[:-1] >= 0.7 * pitches)
        & (np.abs(np.diff(faces)) <= 2 + 0.02 * pitches)
    )
    chains = np.flatnonzero(np.diff(like_next, prepend=False, append=False)).reshape(-1, 2)
    chains = chains[chains[:, 1] - chains[:, 0] >= FEWEST_TILES - 1]
    for first, last in chains[np.argsort(starts[chains[:, 0]] - ends[chains[:, 1]], kind="stable")].tolist():
        y = int(lines[first]) * stride
        gaps = plane[y, (ends[first:last] + starts[first + 1 : last + 1]) // 2]
        face, pitch = round(faces[first : last + 1].mean()), float(pitches[first:last].mean())
        yield _Seed(y, int(starts[first]), int(ends[last]), face, pitch, int(gaps.mean()))


def _grow(plane: Pixels, seed: _Seed, floor: float, ceiling: int) -> Grid | None:
    def across(lines: Pixels) -> _Profile:
        # The ceiling makes all faces equally high, and hides dark symbols on a light window.
        return _Profile(np.minimum(lines, ceiling).mean(axis=1), seed, floor)

    rows = across(plane[:, seed.left : seed.right]).follow(seed.y)
    if len(rows) < FEWEST_TILES:
        return None
    sideways = across(plane[rows[0][0] : rows[-1][1]].T)
    columns = sideways.follow(seed.left + round(seed.pitch) + seed.face // 2)
    if len(columns) < FEWEST_TILES:
        return None
    downwards = across(plane[:, columns[0][0] : columns[-1][1]])
    rows = downwards.follow(seed.y)
    if len(rows) < FEWEST_TILES:
        return None
    cuts = (*sideways.rises_beyond(columns), *downwards.rises_beyond(rows))
    return Grid(
        columns, rows, [side for side, cut in zip(("left", "right", "top", "bottom"), cuts, strict=True) if cut]
    )


class _Profile:
    """The mean level of each line of pixels along one axis: above `floor` on tiles, low in the gaps."""

    def __init__(self, levels: Floats, seed: _Seed, floor: float) -> None:
        self.levels, self.seed, self.floor = levels, seed, floor
        padded = np.pad(levels, 2, constant_values=seed.gap_level)
        # steps[i] is the rise from line i - 1 to line i, helped by the lines next to them.
        self.steps = padded[2:-1] - padded[1:-2] + (padded[3:] - padded[:-3]) / 2

    def follow(self, inside: int) -> list[Span]:
        """The unbroken run of tiles through the line `inside`."""
        first = self._tile_around(inside)
        if first is None:
            return []
        tiles = [first]
        pitch = first[1] - first[0] + self.seed.pitch - self.seed.face
        for direction in (-1, 1):
            tile = first
            while following := self._tile_near(tile[0] + direction * pitch, tile[1] + direction * pitch):
                tiles.append(tile := following)
        return sorted(tiles)

    def rises_beyond(self, tiles: list[Span]) -> tuple[bool, bool]:
        reach = 2 * round(self.seed.pitch - self.seed.face) + 1
        outwards = self.levels[: tiles[0][0]][::-1][:reach], self.levels[tiles[-1][1] :][:reach]
        # Less than this is the ringing of JPEG or of scaling.
        least = max(2 * _FAINTEST_EDGE, 0.6 * (np.median(self.levels[slice(*tiles[0])]) - self.seed.gap_level))
        before, after = (bool((side - np.minimum.accumulate(side) > least).any()) for side in outwards)
        return before, after

    def _tile_around(self, inside: int) -> Span | None:
        face = self.seed.face
        starts = np.arange(max(inside - face - face // 5, 0), inside + 2)[:, None]
        ends = np.arange(max(inside - 1, 0), min(inside + face + face // 5, len(self.levels)) + 1)[None, :]
        strength = np.minimum(self.steps[starts], -self.steps[ends]) + (self.steps[starts] - self.steps[ends]) / 100
        strength[np.abs(ends - starts - face) > face / 5] = 0
        start, end = np.unravel_index(strength.argmax(), strength.shape)
        return (int(starts[start, 0]), int(ends[0, end])) if strength[start, end] >= _FAINTEST_EDGE else None

    def _tile_near(self, start: float, end: float) -> Span | None:
        rise, fall = self._edge_near(start, 1), self._edge_near(end, -1)
        if rise is None or fall is None or abs(fall - rise - self.seed.face) > 2 + self.seed.face / 4:
            return None
        rim = 1 + self.seed.face // 6
        if min(self.levels[rise + 1 : rise + rim].mean(), self.levels[fall - rim : fall - 1].mean()) < self.floor:
            return None
        return rise, fall

    def _edge_near(self, place: float, sign: int) -> int | None:
        slack = 2 + round(max(self.seed.pitch / 50, (self.seed.pitch - self.seed.face) / 4))
        low = max(round(place) - slack, 0)
        steps = sign * self.steps[low : max(round(place) + slack + 1, 0)]
        return low + int(steps.argmax()) if len(steps) and steps.max() >= _FAINTEST_EDGE else None
