"""Rewrites the reader's table of shapes from captures: `python -m tests.harness.ordinary.hints.learn_shapes FOLDER...`.

Each folder holds the captures made with one font, and is named after it. The first also gives the flags and mines.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import ImageFilter

from harness.ordinary.hints.screenshot.grid import find_grids
from harness.ordinary.hints.screenshot.looks import PALE_FACE, RED, SHAPES_FILE, tones
from harness.ordinary.hints.screenshot.measure import SHAPE_SIDE, measure_tiles
from harness.ordinary.hints.screenshot.reader import open_picture

ICONS = {"F": "flag", "?": "question", "*": "mine"}


def icon_name(symbol, face, classic):
    if not classic:
        return ICONS[symbol]
    if symbol == "*" and np.allclose(face, tones(PALE_FACE), atol=4):
        return "classic-explosion"
    return "classic-wrong-flag" if np.allclose(face, tones(RED), atol=4) else f"classic-{ICONS[symbol]}"


def softened(picture, grid):
    soft = picture.copy()
    for box in grid.boxes():
        soft.paste(picture.crop(box).filter(ImageFilter.GaussianBlur((box[2] - box[0]) / 25)), box)
    return soft


def main(folders):
    seen = defaultdict(list)
    for folder in folders:
        for path in [*folder.glob("*-mid-*.png"), *folder.glob("*-lost-*.png")]:
            picture = open_picture(path.read_bytes())
            grid = next(find_grids(np.asarray(picture)))
            symbols = "".join(path.with_suffix(".mine").read_text().split()[1:])
            for sharpness, version in (("sharp", picture), ("soft", softened(picture, grid))):
                tiles = measure_tiles(version, grid)
                for symbol, face, shape in zip(symbols, tiles.face, tiles.shape, strict=True):
                    if symbol in "12345678":
                        seen[symbol, folder.name, sharpness].append(shape)
                    elif symbol in ICONS and folder == folders[0]:
                        seen[icon_name(symbol, face, "classic" in path.name), "-", sharpness].append(shape)
    lines = []
    for names, shapes in sorted(seen.items()):
        mean = np.mean(shapes, axis=0)
        zones = np.round(9 * (mean - mean.min()) / np.ptp(mean)).astype(int).reshape(SHAPE_SIDE, SHAPE_SIDE)
        lines.append(" ".join([*names, *("".join(map(str, row)) for row in zones)]) + "\n")
    SHAPES_FILE.write_text("".join(lines))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
