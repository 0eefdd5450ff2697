"""The geometry of the pages' charts, in percent of the plot, so that their text keeps its size at any width."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from math import ceil, floor, log, log10
from typing import NamedTuple

_TICKS = 4
_BINS = 24
# Values that span more than this factor would huddle in a corner of a linear axis.
_WIDEST_LINEAR_RANGE = 12


class Mark(NamedTuple):
    at: float
    label: str


class Axis(NamedTuple):
    ticks: tuple[float, ...]
    logarithmic: bool = False

    def percent(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        share = log(value / low) / log(high / low) if self.logarithmic else (value - low) / (high - low)
        return round(100 * share, 2)

    @property
    def marks(self) -> list[Mark]:
        return [Mark(self.percent(tick), _short(tick)) for tick in self.ticks]


class Bar(NamedTuple):
    left: float
    width: float
    height: float
    members: int
    span: str


class Dot(NamedTuple):
    x: float
    y: float
    label: str
    link: str = ""
    hollow: bool = False


class Chart(NamedTuple):
    across: Axis
    up: Axis
    bars: Sequence[Bar] = ()
    dots: Sequence[Dot] = ()
    # Lines to compare with, such as a baseline.
    verticals: Sequence[Mark] = ()
    horizontals: Sequence[float] = ()


def _short(value: float) -> str:
    for unit, letter in ((1e6, "M"), (1e3, "k")):
        if abs(value) >= unit and value % (unit / 10) == 0:
            return f"{value / unit:,g}{letter}"
    return f"{value:,.0f}"


def _round_step(least: float) -> int:
    """The smallest of 1, 2, 5, 10, 20... that is at least this."""
    power: int = 10 ** floor(log10(max(least, 1)))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _linear(low: float, high: float) -> Axis:
    step = _round_step((high - low) / _TICKS)
    first = floor(low / step)
    return Axis(tuple(step * number for number in range(first, max(first + 1, ceil(high / step)) + 1)))


def _axis(values: Sequence[float]) -> Axis:
    low, high = min(values), max(values)
    if low <= 0 or high / low <= _WIDEST_LINEAR_RANGE:
        return _linear(low, high)
    powers = range(floor(log10(low)), ceil(log10(high)) + 1)
    ticks = [factor * 10**power for power in powers for factor in ((1, 3) if len(powers) <= _TICKS else (1,))]
    return Axis(tuple(ticks[bisect_right(ticks, low) - 1 : bisect_left(ticks, high) + 1]), logarithmic=True)


def histogram(values: Sequence[float], marks: Sequence[Mark] = (), including: Sequence[float] = ()) -> Chart:
    """A bar counts the values from its left edge up to, but not at, its right. The axis reaches `including` too."""
    reach = [*values, *including, *(mark.at for mark in marks)]
    width = _round_step((max(reach) - min(reach)) / _BINS)
    edges = [width * number for number in range(floor(min(reach) / width), floor(max(reach) / width) + 2)]
    counts = Counter(edges[bisect_right(edges, value) - 1] for value in values)
    across, up = _linear(edges[0], edges[-1]), _linear(0, max(counts.values()))
    bars = [
        Bar(
            across.percent(left),
            across.percent(across.ticks[0] + width),
            up.percent(count),
            count,
            f"{left:,} to under {left + width:,}",
        )
        for left, count in sorted(counts.items())
    ]
    return Chart(across, up, bars, verticals=[Mark(across.percent(at), label) for at, label in marks])


def scatter(dots: Sequence[Dot], baseline: Dot) -> Chart:
    across = _axis([baseline.x, *(dot.x for dot in dots)])
    up = _axis([baseline.y, *(dot.y for dot in dots)])
    return Chart(
        across,
        up,
        dots=[dot._replace(x=across.percent(dot.x), y=up.percent(dot.y)) for dot in dots],
        verticals=[Mark(across.percent(baseline.x), baseline.label)],
        horizontals=[up.percent(baseline.y)],
    )
