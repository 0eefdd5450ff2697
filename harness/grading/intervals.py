"""95% intervals for the difference between two programs that played the same fields.

The trials estimate a few rates and means, whose errors are correlated because the fields are shared. These errors are
rewritten as independent ones, each in standard deviations. An interval is then the least and the most that the
difference can be while they lie, together, within 1.96 of none. For a mean that is the paired t interval, and for one
rate it is Wilson's. It needs no derivative, so it also holds where a score bends, as at a floor.
"""

from collections.abc import Callable, Mapping, Sequence
from math import hypot, sqrt
from operator import mul

from harness.support.statistics import Z_95, student_t_95, wilson_bound
from harness.trials.played import PlayedPart

# A figure of one program, from its share of solved trials and its means over them, which it lacks if it solved none.
Figure = Callable[[float, Mapping[str, float]], float]

# Whether the first and the other solve a field. The remaining outcome is that both do.
_FAILURES = ((True, False), (False, True), (False, False))
_SEARCH_STEPS = (2, 1, 0.5, 0.25, 0.1)
# A share of a variance that is only the noise of floating point.
_NOISE = 1e-12


class Pair:
    """Two parts with the same number of trials."""

    def __init__(self, first: PlayedPart, other: PlayedPart, means: Sequence[str]) -> None:
        solved = [
            [each.solved for each in part.trials] + [False] * (part.trial_count - len(part.trials))
            for part in (first, other)
        ]
        self._solved = [sum(each) for each in solved]
        # What each trial adds to the error of each estimate.
        errors: list[list[float]] = []

        # Each rate is among the trials that the rates before it leave over, which makes them independent.
        self._rates: list[tuple[int, int]] = []
        outcomes, earlier = list(zip(*solved, strict=True)), set[tuple[bool, bool]]()
        for failure in _FAILURES:
            hits, tries = outcomes.count(failure), len(outcomes) - sum(hits for hits, _ in self._rates)
            self._rates.append((hits, tries))
            errors.append([0 if each in earlier else (each == failure) - hits / tries for each in outcomes])
            earlier.add(failure)

        self._means: list[tuple[int, str, float]] = []
        for side, (part, count) in enumerate(zip((first, other), self._solved, strict=True)):
            for name in means if count else ():
                mean = sum(getattr(each, name) for each in part.trials if each.solved) / count
                self._means.append((side, name, mean))
                scale = student_t_95(count - 1) / Z_95 / sqrt(count * (count - 1)) if count > 1 else 0
                errors.append([scale * (getattr(each, name) - mean) if each.solved else 0 for each in part.trials])

        self._loadings = _independent(errors)[len(_FAILURES) :]
        # A way to fail that was never seen is left out, or else no interval could show a small gain. But once either
        # program fails a field that the other solves, the reverse is taken to be possible too.
        they_differ = solved[0] != solved[1]
        varies = [they_differ, they_differ, bool(self._rates[2][0])]
        varies += [bool(row[len(_FAILURES) + place]) for place, row in enumerate(self._loadings)]
        self._axes = [axis for axis, each in enumerate(varies) if each]

    def margins(self, of_first: Figure, of_other: Figure) -> tuple[float, float] | None:
        """What to add to the measured difference for the two ends. None if it rests on the mean of one trial."""
        centre = [0.0] * (len(_FAILURES) + len(self._means))
        for figure, solved, (share, means) in zip((of_first, of_other), self._solved, self._at(centre), strict=True):
            if solved == 1 and figure(share, means) != figure(share, dict.fromkeys(means, 0)):
                return None

        def difference(errors: list[float]) -> float:
            first, other = self._at(errors)
            return of_other(*other) - of_first(*first)

        measured = difference(centre)
        low = -self._highest(lambda errors: -difference(errors), centre)
        return round(low - measured, 9), round(self._highest(difference, centre) - measured, 9)

    def _at(self, errors: list[float]) -> list[tuple[float, dict[str, float]]]:
        """The true share and means of each program, if the estimates were off by these errors."""
        both, shares = 1.0, []
        for (hits, tries), error in zip(self._rates, errors, strict=False):
            shares.append(both * wilson_bound(hits, tries, error) if tries else 0)
            both -= shares[-1]
        sides: list[tuple[float, dict[str, float]]] = [(both + shares[0], {}), (both + shares[1], {})]
        for (side, name, mean), loadings in zip(self._means, self._loadings, strict=True):
            sides[side][1][name] = mean + sum(map(mul, loadings, errors))
        return sides

    def _highest(self, function: Callable[[list[float]], float], centre: list[float]) -> float:
        """Climbs within the ball of radius Z_95, in ever smaller steps along its axes."""
        point, best = centre, function(centre)
        for step in _SEARCH_STEPS:
            while True:
                near = [_moved(point, axis, sign * step) for axis in self._axes for sign in (1, -1)]
                value, found = max(((function(each), each) for each in near), default=(best, point))
                if value <= best + 1e-10:
                    break
                point, best = found, value
        return best


def _moved(point: list[float], axis: int, step: float) -> list[float]:
    moved = [*point[:axis], point[axis] + step, *point[axis + 1 :]]
    shrink = Z_95 / max(Z_95, hypot(*moved))
    return [each * shrink for each in moved]


def _independent(errors: list[list[float]]) -> list[list[float]]:
    """The Cholesky factor of the covariances: each row gives one error as a sum of independent ones."""
    rows: list[list[float]] = []
    for place, own in enumerate(errors):
        row = [0.0] * len(errors)
        for axis, earlier in enumerate(rows):
            if earlier[axis]:
                row[axis] = (sum(map(mul, own, errors[axis])) - sum(map(mul, row, earlier))) / earlier[axis]
        variance = sum(map(mul, own, own))
        unexplained = variance - sum(map(mul, row, row))
        row[place] = sqrt(unexplained) if unexplained > _NOISE * variance else 0
        rows.append(row)
    return rows
