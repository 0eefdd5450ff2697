"""Runs of equal numbers."""


def run_lengths(numbers):
    """Return the length of each run of equal neighbours: [7, 7, 2] gives [2, 1]."""
    return []
