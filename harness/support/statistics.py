"""Intervals for measured rates."""

from math import sqrt

_Z_95 = 1.959964


def wilson_interval(hits: int, tries: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a rate, which stays honest at no hits and at all hits."""
    spread = _Z_95**2
    centre = (hits + spread / 2) / (tries + spread)
    margin = _Z_95 * sqrt(hits * (tries - hits) / tries + spread / 4) / (tries + spread)
    return centre - margin if hits else 0.0, centre + margin if hits < tries else 1.0
