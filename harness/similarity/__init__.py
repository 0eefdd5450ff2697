"""Finds copied programs among those that it is handed. `comparison.compare` is the way in."""
