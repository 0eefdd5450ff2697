"""Turns each tile into a few numbers that depend little on its size, on blur or on the font."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from harness.ordinary.hints.screenshot.grid import Box, Floats, Grid

SHAPE_SIDE = 9
_SAMPLES = 24
_MARGIN = 2
_BATCH = 128
# How far a shape reaches from the middle of the ink, in standard deviations of the ink.
_SHAPE_REACH = 2
# To brightness and two colour differences. The latter count for less, since JPEG smears them.
_TO_TONE = np.array([[0.299, 0.587, 0.114], [-0.118, -0.232, 0.35], [0.35, -0.293, -0.057]]).T


class Measures(NamedTuple):
    """Each array has one entry for each tile."""

    face: Floats  # The tone of the margin.
    ink: Floats  # The tone of the symbol, less that of the face.
    contrast: Floats  # How far the strongest marks are from the face.
    tint: Floats  # How far the central part is from the face on the whole. Noise cancels out here.
    middle: Floats  # Of the ink, down and across, in tiles from the middle of the tile.
    spread: Floats  # The standard deviation of the ink, down and across, in tiles.
    shape: Floats  # The amount of ink in each zone of the symbol, scaled to mean 0 and length 1.


def tone(colours: ArrayLike) -> Floats:
    tones: Floats = np.asarray(colours, dtype=np.float64) @ _TO_TONE
    return tones


def normalised(shapes: Floats) -> Floats:
    centred = shapes - shapes.mean(axis=-1, keepdims=True)
    unit: Floats = centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-9)
    return unit


def measure_tiles(picture: Image.Image, grid: Grid) -> Measures:
    gap = (grid.columns[-1][0] - grid.columns[0][0]) / (len(grid.columns) - 1) - np.diff(grid.columns).mean()
    samples = [_sample(picture, box, gap) for box in grid.boxes()]
    # Most tiles of a large board are the same to the last bit.
    distinct = {sample: index for index, sample in enumerate(dict.fromkeys(samples))}
    pixels = np.frombuffer(b"".join(distinct), np.uint8).reshape(-1, _SAMPLES, _SAMPLES, 3)
    batches = [_measure(tone(pixels[start : start + _BATCH])) for start in range(0, len(pixels), _BATCH)]
    order = [distinct[sample] for sample in samples]
    return Measures(*(np.concatenate(values)[order] for values in zip(*batches, strict=True)))


def _sample(picture: Image.Image, box: Box, gap: float) -> bytes:
    left, top, right, bottom = box
    inset = 0.04 * (right - left) + max(gap / 2, 1)
    inner = (left + inset, top + inset, right - inset, bottom - inset)
    return picture.resize((_SAMPLES, _SAMPLES), Image.Resampling.BILINEAR, inner).tobytes()


def _measure(tiles: Floats) -> Measures:
    inner = np.zeros((_SAMPLES, _SAMPLES), dtype=bool)
    inner[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = True
    face = np.median(tiles[:, ~inner], axis=1)
    marks = tiles - face[:, None, None]
    distance = np.sqrt(np.einsum("tyxc,tyxc->tyx", marks, marks))
    distance[:, [0, -1], :] = distance[:, :, [0, -1]] = 0
    contrast, peak = np.quantile(distance[:, inner], (0.96, 0.99), axis=1)
    central = slice(_SAMPLES // 4, -_SAMPLES // 4)
    tint = np.linalg.norm(marks[:, central, central].mean(axis=(1, 2)), axis=1)
    cover = np.clip((distance / (peak[:, None, None] + 1e-9) - 0.17) / 0.83, 0, 1) + 1e-9
    cover /= cover.sum(axis=(1, 2), keepdims=True)

    places = (np.arange(_SAMPLES) + 0.5) / _SAMPLES - 0.5
    totals = np.stack([cover.sum(axis=2), cover.sum(axis=1)], axis=1)
    middle = totals @ places
    spread = np.sqrt(np.maximum(totals @ places**2 - middle**2, 1e-3))
    zones = np.linspace(-_SHAPE_REACH, _SHAPE_REACH, SHAPE_SIDE)
    standard = (places - middle[:, :, None]) / spread[:, :, None]
    weights = np.exp(-((standard[:, :, None, :] - zones[:, None]) ** 2) / (2 * 0.22**2))
    # The root gives thin strokes their say, such as the question mark beside a flag.
    shape = np.sqrt(weights[:, 0] @ cover @ weights[:, 1].transpose(0, 2, 1)).reshape(len(tiles), -1)
    ink = np.einsum("tyx,tyxc->tc", cover, marks)
    return Measures(face, ink, contrast, tint, middle, spread, normalised(shape))
