"""How each kind of tile looks in the three themes of GNOME Mines: its colours, and the shape of its symbol.

`shapes.txt` has a line for each shape: its name, its font and sharpness, and the ink in each zone from 0 to 9. Counts
have a line for each of several fonts, because the game writes them in the system's bold monospace font. Every shape
is there sharp and soft, as small or scaled tiles have it.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness.ordinary.hints.board import FLAG, QUESTION, SHOWN_MINE
from harness.ordinary.hints.screenshot.grid import Floats
from harness.ordinary.hints.screenshot.measure import normalised, tone

SHAPES_FILE = Path(__file__).with_name("shapes.txt")

THEMES = ("bgcolors", "classic", "default")

HIDDEN_FACE, OPEN_FACE, CURSOR_FACE = "babdb6", "dededc", "e9b96e"
# A hidden tile under the pointer, and an open one after a loss.
PALE_FACE = "d3d7cf"
# A hidden tile after a loss.
DARK_FACE = "888a85"

_BLACK, RED = "2e3436", "cc0000"
_BGCOLORS_FACES = ("ddfac3", "ecedbf", "eddab4", "edc38a", "f7a1a2", "fea785", "ff7d60", "ff323c")
_CLASSIC_INKS = ("4b6983", "46a046", "df421e", "625b81", "884631", "9db8d2", "eed680", "ffffff")


class Look(NamedTuple):
    symbol: str
    shape: str
    face: str
    # The mean colour, where a symbol has several.
    ink: str
    theme: str | None = None


def _looks() -> list[Look]:
    looks = []
    for count, own_face, own_ink in zip("12345678", _BGCOLORS_FACES, _CLASSIC_INKS, strict=True):
        looks += [Look(count, count, face, _BLACK, "bgcolors") for face in (own_face, CURSOR_FACE)]
        for face in (OPEN_FACE, PALE_FACE, CURSOR_FACE):
            looks += [Look(count, count, face, _BLACK, "default"), Look(count, count, face, own_ink, "classic")]
    for face in (HIDDEN_FACE, PALE_FACE, DARK_FACE, CURSOR_FACE):
        looks += [
            Look(FLAG, "flag", face, _BLACK),
            Look(FLAG, "classic-flag", face, "902c2b"),
            Look(QUESTION, "question", face, _BLACK),
            Look(QUESTION, "classic-question", face, "394677"),
        ]
    after_a_loss = [
        Look(FLAG, "flag", DARK_FACE, RED),
        Look(FLAG, "flag", RED, _BLACK),
        Look(FLAG, "classic-wrong-flag", RED, "583a39"),
        Look(SHOWN_MINE, "mine", DARK_FACE, _BLACK),
        Look(SHOWN_MINE, "mine", PALE_FACE, RED),
        Look(SHOWN_MINE, "classic-mine", DARK_FACE, "202020"),
        Look(SHOWN_MINE, "classic-explosion", PALE_FACE, "7e5a14"),
    ]
    return looks + after_a_loss


LOOKS = _looks()


def tones(*colours: str) -> Floats:
    return tone([list(bytes.fromhex(colour)) for colour in colours])


@cache
def shapes() -> dict[str, Floats]:
    """A row for each known form of each shape."""
    forms: dict[str, list[list[int]]] = {}
    for line in SHAPES_FILE.read_text(encoding="ascii").splitlines():
        name, _font, _sharpness, *rows = line.split()
        forms.setdefault(name, []).append([int(zone) for zone in "".join(rows)])
    return {name: normalised(np.array(rows, dtype=np.float64)) for name, rows in forms.items()}
