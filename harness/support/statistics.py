"""Intervals for measured rates and means."""

from math import sqrt

Z_95 = 1.959964


def wilson_bound(hits: int, tries: int, deviations: float) -> float:
    """The rate from which the hits lie so many standard deviations away: above them, or below if negative."""
    spread = deviations**2
    margin = deviations * sqrt(hits * (tries - hits) / tries + spread / 4) / (tries + spread)
    return (hits + spread / 2) / (tries + spread) + margin


def wilson_interval(hits: int, tries: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a rate, which stays honest at no hits and at all hits."""
    return wilson_bound(hits, tries, -Z_95) if hits else 0.0, wilson_bound(hits, tries, Z_95) if hits < tries else 1.0


def student_t_95(freedom: int) -> float:
    """How many standard errors wide each half of a 95% interval of a mean is. The error is under 0.2%."""
    if freedom <= 2:
        return (12.7062, 4.3027)[freedom - 1]
    # The Cornish-Fisher series in 1 / freedom, at Z_95.
    terms = (Z_95, 2.372272, 2.822499, 2.555850, 1.589534)
    return sum(term / freedom**power for power, term in enumerate(terms))
