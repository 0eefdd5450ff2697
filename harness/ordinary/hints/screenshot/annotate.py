"""Draws the chances on the screenshot that they were read from."""

import io
from functools import cache
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from harness.ordinary.hints.advice import Advice
from harness.ordinary.hints.board import FLAG, UNMARKED
from harness.ordinary.hints.phrases import whole_percent
from harness.ordinary.hints.screenshot.reader import Screenshot

Colour = tuple[int, int, int]

_SAFE, _MINE, _WRONG, _BEST = (23, 122, 55), (163, 32, 42), (139, 47, 201), (0, 110, 255)
_UNLIKELY, _LIKELY = (255, 250, 200), (245, 110, 100)
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
# JPEG keeps its colours at full size, or the small labels would smear.
_SAVING: dict[str, dict[str, Any]] = {"PNG": {"compress_level": 1}, "JPEG": {"quality": 92, "subsampling": 0}}


def annotated(screenshot: Screenshot, advice: Advice, picture_format: str = "PNG") -> bytes:
    """A picture of the same size. On a finished game it marks only the wrong flags."""
    picture, boxes = screenshot.picture.copy(), screenshot.grid.boxes()
    stamp = cache(_stamp)
    for square, (left, top, right, bottom) in enumerate(boxes):
        symbol, chance = advice.board.symbols[square], advice.chances[square]
        if square in advice.wrong_flags:
            look = "safe", _WRONG, _WHITE
        elif chance is None or advice.best is None or (symbol == FLAG and chance == 1):
            continue
        elif chance in (0, 1):
            look = ("mine", _MINE, _WHITE) if chance else ("safe", _SAFE, _WHITE)
        else:
            percent = whole_percent(chance)
            look = f"{percent}%" if advice.exact else f"~{percent}", _shade(percent), _BLACK
        # The player's own mark stays in sight above the label.
        start = top if symbol == UNMARKED else top + (bottom - top) * 11 // 20
        picture.paste(stamp(right - left, bottom - start, *look), (left, start))
    if advice.best is not None:
        left, top, right, bottom = boxes[advice.best]
        thick = max(2, (right - left) // 10)
        ring = (left - thick, top - thick, right + thick - 1, bottom + thick - 1)
        ImageDraw.Draw(picture).rectangle(ring, outline=_BEST, width=thick + 1)
    file = io.BytesIO()
    picture.save(file, picture_format, **_SAVING[picture_format])
    return file.getvalue()


def _shade(percent: int) -> Colour:
    red, green, blue = (low + (high - low) * percent // 100 for low, high in zip(_UNLIKELY, _LIKELY, strict=True))
    return red, green, blue


def _stamp(width: int, height: int, label: str, fill: Colour, ink: Colour) -> Image.Image:
    stamp = Image.new("RGB", (width, height), fill)
    font = ImageFont.load_default(max(6, round(0.41 * width)))
    ImageDraw.Draw(stamp).text((width / 2, height / 2), label, fill=ink, font=font, anchor="mm")
    return stamp
