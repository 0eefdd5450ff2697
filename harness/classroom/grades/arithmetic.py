"""The sums behind a grade: points and percents, and rounding that still adds up."""

from collections.abc import Sequence

# Points, and a percent.
Change = tuple[float, float]


def effects(points: float, changes: Sequence[Change]) -> list[float]:
    """What each change adds: first the points, then every percent of that sum. Nothing goes below zero."""
    base = max(0.0, points + sum(added for added, _ in changes))
    wanted = [added + base * percent / 100 for added, percent in changes]
    # A penalty takes only what is there.
    excess = max(0.0, -points - sum(wanted))
    found = []
    for change in wanted:
        spared = min(excess, max(0.0, -change))
        excess -= spared
        found.append(change + spared)
    return found


def exact_sum(values: Sequence[float]) -> float:
    """Rounding drops only the noise of floating point."""
    return max(0.0, round(sum(values), 9)) if values[1:] else sum(values)


def rounded_to_fit(values: Sequence[float], total: float) -> list[float]:
    """To hundredths that add up to `total` as it is shown. Those nearest to rounding the other way give in."""
    cents = [round(round(value, 2) * 100) for value in values]
    lacking = round(round(total, 2) * 100) - sum(cents)
    step = 1 if lacking > 0 else -1
    for index in sorted(range(len(values)), key=lambda each: step * (cents[each] - values[each] * 100))[: abs(lacking)]:
        cents[index] += step
    return [each / 100 for each in cents]
