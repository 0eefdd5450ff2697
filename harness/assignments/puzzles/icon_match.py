"""Which of eight icons equals a ninth. The course's generator is not public, so `draw` imitates its dumps."""

from collections.abc import Sequence
from random import Random

from harness.languages.assembly.puzzle import Grid, Puzzle, interrupt

_SIDE, _CANDIDATES = 12, 8
_PIXELS = _SIDE * _SIDE
_BARS = _BAR_LENGTH = 4
_COLOURS = {0: "#000", 1: "#e5484d", 2: "#30a46c", 3: "#3e7bfa"}

Icon = tuple[int, ...]


def _below(random: Random, limit: int) -> int:
    # Python promises that only random() gives the same numbers in every version.
    return int(random.random() * limit)


def _draw_icon(random: Random) -> Icon:
    """Four straight bars of one colour each, which touch and do not overlap."""
    pixels = [0] * _PIXELS
    beside: set[tuple[int, int]] = set()
    bars = 0
    while bars < _BARS:
        across, along = _below(random, _SIDE), _below(random, _SIDE - _BAR_LENGTH + 1)
        is_upright = _below(random, 2)
        bar = [(along + step, across) if is_upright else (across, along + step) for step in range(_BAR_LENGTH)]
        if (bars and beside.isdisjoint(bar)) or any(pixels[row * _SIDE + column] for row, column in bar):
            continue
        colour = 1 + _below(random, 3)
        for row, column in bar:
            pixels[row * _SIDE + column] = colour
            beside.update([(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)])
        bars += 1
    return tuple(pixels)


def _icons(field: Sequence[int]) -> list[Sequence[int]]:
    return [field[start : start + _PIXELS] for start in range(0, len(field), _PIXELS)]


class IconMatch(Puzzle):
    baselines = {"static": 38, "dynamic": 315, "storage": 11}  # noqa: RUF012
    _watched_registers = ()
    starter = """\
# Which of eight icons equals the ninth? Rename this file to P1-2.asm.
#
# Name:
#
# An icon is 12 by 12 words: 0 black, 1 red, 2 green, 3 blue. Pixel (r, c) of icon k is at base + 576k + 48r + 4c.
#
# swi 584   fills the nine icons, which you may only read.   In:  $1 = the base address
# swi 544   reports your answer. Only the first counts.      In:  $2 = 0 to 7     Out: $3 = the right answer
# swi 585   outlines a pixel in the replay.                  In:  $2 = its address

.data
Candidates: .alloc 1152
Pattern: .alloc 144

.text
Match:  addi  $1, $0, Candidates
        swi   584

        # Replace this with your program.
        addi  $2, $0, 0

        swi   544
        jr    $31
"""

    base: int | None = None
    reported: int | None = None

    def draw(self, random: Random) -> list[int]:
        # All icons have as many coloured pixels, so the pattern's are not all found in one that differs from it.
        icons: list[Icon] = []
        while len(icons) < _CANDIDATES:
            if (icon := _draw_icon(random)) not in icons:
                icons.append(icon)
        return [pixel for icon in (*icons, icons[_below(random, _CANDIDATES)]) for pixel in icon]

    def check(self, field: Sequence[int]) -> str | None:
        *candidates, pattern = _icons(field)
        if not _COLOURS.keys() >= set(field):
            return "a pixel is 0, 1, 2 or 3"
        matches = candidates.count(pattern)
        return None if matches == 1 else f"exactly one of icons 0 to 7 must equal icon 8, and {matches} do"

    @property
    def answer(self) -> int:
        *candidates, pattern = _icons(self.field)
        return candidates.index(pattern)

    @interrupt(584, takes=[1])
    def give_icons(self, base: int) -> None:
        """Fills the nine icons at the address in $1. You may only read them. Call it once."""
        if self.base is not None:
            self.refuse("swi 584 ran a second time.", "Call it once.")
        self.fill(base, self.field, protect=True, storage=False)
        self.base = base

    @interrupt(544, takes=[2], gives=[3])
    def report(self, icon: int) -> int:
        """Reports the icon in $2, from 0 to 7, and gives the right answer in $3. Only the first report counts."""
        if self.base is None:
            self.refuse("swi 544 ran before there were icons.", "Call swi 584 first.")
        if self.reported is None:
            self.reported = icon
        return self.answer

    @interrupt(585, takes=[2])
    def outline_pixel(self, address: int) -> None:
        """Outlines the pixel at the address in $2 in the replay."""
        self.outline(address)

    def verdict(self) -> str | None:
        if self.reported is None:
            return "The program returned without reporting an icon with swi 544."
        if self.reported == self.answer:
            return None
        return (
            f"The program reported icon {self.reported}, but icon {self.answer} equals the pattern.{self._difference()}"
        )

    def _difference(self) -> str:
        *candidates, pattern = _icons(self.field)
        if self.reported is None or self.reported not in range(_CANDIDATES):
            return ""
        pixel = next(place for place, colour in enumerate(candidates[self.reported]) if colour != pattern[place])
        return f" Icon {self.reported} first differs from it at row {pixel // _SIDE}, column {pixel % _SIDE}."

    def picture(self) -> Sequence[Grid]:
        titles = [*(f"Icon {number}" for number in range(_CANDIDATES)), "Pattern"]
        return [
            Grid(title, icon, _SIDE, None if self.base is None else self.base + 4 * _PIXELS * number, _COLOURS)
            for number, (title, icon) in enumerate(zip(titles, _icons(self.field), strict=True))
        ]
