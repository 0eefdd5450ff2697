"""Runs of equal numbers."""

from itertools import groupby


def run_lengths(numbers):
    """The length of each run of equal neighbours."""
    return [len(list(run)) for _, run in groupby(numbers)]
