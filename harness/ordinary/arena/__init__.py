"""Solvers compared on the same boards of the ordinary game."""
