"""From solvers to a result, for any kind of part."""
