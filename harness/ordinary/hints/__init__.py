"""Advice on a position of the ordinary game, read from a file or a screenshot."""
