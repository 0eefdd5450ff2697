"""Names measured tiles. A tile gets a symbol only if one fits well and no other comes close."""

import numpy as np
from numpy.typing import NDArray

from harness.ordinary.hints.board import COUNTS, SHOWN_MINE, UNMARKED
from harness.ordinary.hints.screenshot.grid import Floats
from harness.ordinary.hints.screenshot.looks import (
    CURSOR_FACE,
    DARK_FACE,
    HIDDEN_FACE,
    LOOKS,
    OPEN_FACE,
    PALE_FACE,
    RED,
    THEMES,
    Look,
    shapes,
    tones,
)
from harness.ordinary.hints.screenshot.measure import Measures

UNREADABLE = "!"
# The keyboard cursor gives a hidden tile and a 0 the same colour.
UNDER_CURSOR = "_"

# Distances between tones.
_PLAIN_CONTRAST, _PLAIN_TINT = 14, 6
_PLAIN_TOLERANCE, _PLAIN_LEAD = 9, 2
_GREY_TOLERANCE = 6
_FAINT_CONTRAST = 40
# A misfit is 1 less the correlation of the shapes, and a little more for colours that are off.
_WORST_MISFIT, _LEAD = 0.25, 0.015
# Unlike the counts, flags and mines are the same in every font. A plain disc is not far from an explosion.
_WORST_ICON = 0.08
_WORST_EXPLOSION = 0.04
# The runner-up must be this many times as far off, and the lead on top.
_LEAD_RATIO = 1.2
# JPEG blurs the yellow 7 of the classic theme, but its colour leaves no other choice.
_WORST_UNRIVALLED, _UNRIVALLED_LEAD = 0.55, 0.7


def name_tiles(tiles: Measures) -> list[str]:
    plain = (tiles.contrast < _PLAIN_CONTRAST) & (tiles.tint < _PLAIN_TINT)
    misfits = _misfits(tiles)
    misfits[:, ~_looks_of_best_theme(misfits[~plain])] = np.inf
    symbols = [look.symbol for look in LOOKS]
    lost = SHOWN_MINE in _clear_best(misfits[~plain], symbols, _WORST_MISFIT, _LEAD)
    # Two of the themes recolour the whole board after a loss.
    nearest = _distances(tiles.face[plain], tones(HIDDEN_FACE, OPEN_FACE, PALE_FACE, DARK_FACE)).argmin(axis=1)
    recoloured = lost and np.count_nonzero(nearest >= 2) > np.count_nonzero(nearest < 2)
    names = np.array(_clear_best(misfits, symbols, _WORST_MISFIT, _LEAD))
    unrivalled = _clear_best(misfits, symbols, _WORST_UNRIVALLED, _UNRIVALLED_LEAD)
    names = np.where((names == UNREADABLE) & (tiles.contrast < _FAINT_CONTRAST), unrivalled, names)
    names[plain] = _name_plain(tiles.face[plain], bool(recoloured))
    return [str(name) for name in names]


def _looks_of_best_theme(misfits: Floats) -> NDArray[np.bool_]:
    themes = [np.array([look.theme in (theme, None) for look in LOOKS]) for theme in THEMES]
    return min(themes, key=lambda looks: np.minimum(misfits[:, looks].min(axis=1), _WORST_UNRIVALLED).sum())


def _name_plain(faces: Floats, recoloured: bool) -> list[str]:
    meanings = {HIDDEN_FACE: UNMARKED, PALE_FACE: UNMARKED, OPEN_FACE: "0", CURSOR_FACE: UNDER_CURSOR}
    if recoloured:
        meanings |= {DARK_FACE: UNMARKED, PALE_FACE: "0"}
    return _clear_best(_distances(faces, tones(*meanings)), list(meanings.values()), _PLAIN_TOLERANCE, _PLAIN_LEAD)


def _misfits(tiles: Measures) -> Floats:
    """A row for each tile and a column for each look. Infinite where the look is out of the question."""
    likeness = {name: (tiles.shape @ forms.T).max(axis=1) for name, forms in shapes().items()}
    faces = tones(*(look.face for look in LOOKS))
    inks = tones(*(look.ink for look in LOOKS)) - faces
    face_error = _distances(tiles.face, faces)
    measured, expected = np.linalg.norm(tiles.ink, axis=1)[:, None] + 1e-9, np.linalg.norm(inks, axis=1)
    ink_error = 1 - tiles.ink @ inks.T / measured / expected
    misfits: Floats = 1 - np.stack([likeness[look.shape] for look in LOOKS], axis=1)
    misfits += ink_error + (face_error / 40) ** 2
    is_count = np.array([look.symbol in COUNTS for look in LOOKS])
    slimness = tiles.spread[:, :1] / tiles.spread[:, 1:]
    for ruled_out in (
        face_error > _GREY_TOLERANCE + 0.4 * np.linalg.norm(faces[:, 1:], axis=1),
        # Blur makes ink fainter, but nothing makes it much stronger.
        (measured < 0.2 * expected) | (measured > 1.3 * expected),
        is_count & (tiles.contrast[:, None] > 1.2 * expected + 10),
        np.where(is_count, slimness < 1.2, (slimness < 0.65) | (slimness > 1.5)),
        ~is_count & (misfits > [_worst_icon(look) for look in LOOKS]),
        ((np.abs(tiles.middle) > 0.16) | (tiles.spread < (0.09, 0.04))).any(axis=1),
    ):
        misfits[ruled_out] = np.inf
    return misfits


def _worst_icon(look: Look) -> float:
    # Nothing but a wrong flag has a red face.
    if look.face == RED:
        return _WORST_MISFIT
    return _WORST_EXPLOSION if look.shape == "classic-explosion" else _WORST_ICON


def _distances(some: Floats, others: Floats) -> Floats:
    distances: Floats = np.linalg.norm(some[:, None] - others, axis=2)
    return distances


def _clear_best(costs: Floats, symbols: list[str], worst: float, lead: float) -> list[str]:
    distinct = sorted(set(symbols))
    by_symbol = np.stack([costs[:, np.array(symbols) == symbol].min(axis=1) for symbol in distinct], axis=1)
    best, second = np.sort(by_symbol, axis=1)[:, :2].T
    clear = (best <= worst) & (second >= _LEAD_RATIO * best + lead)
    return [distinct[index] if ok else UNREADABLE for index, ok in zip(by_symbol.argmin(axis=1), clear, strict=True)]
