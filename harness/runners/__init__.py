"""A runner for each language: it builds a solver, and plays it on fields against the referee."""
