"""What each thing about a guess counts for. tests/benchmarks/fit_guess_weights.py fits them."""

from typing import NamedTuple


class Weights(NamedTuple):
    # How much the next guess's risk counts if this one frees no square, one or two. With more, it is too far off.
    risk_after_none: float = 1.0
    risk_after_one: float = 0.25
    risk_after_two: float = 0.0
    # What it costs besides to free no square.
    stuck: float = 0.0
    # The share of the next risk that is the second safest square's.
    second_safest: float = 0.15
    # The share of a looming 50/50's risk that a guess in it, or one that averts it, is credited with.
    spared: float = 0.7
    corner: float = 0.02
    edge: float = 0.0
    interior: float = 0.0
    pocket: float = -0.04
    a_frontier_neighbour: float = -0.004
    an_interior_neighbour: float = -0.001


WEIGHTS = Weights()
