"""The counting loop as machine code. This is the only module that imports numba."""

from inspect import getmembers, isfunction

from numba import njit
from numba.extending import register_jitable

from solvers.exact import counting
from solvers.exact.engine import Kernel


def _compile() -> Kernel:
    # numba renews its cache when the file of the compiled function changes, so all that it calls is in that file.
    for name, function in getmembers(counting, isfunction):
        if name.startswith("_"):
            register_jitable(function)
    try:
        return njit(cache=True)(counting.count)
    except RuntimeError:
        # Neither the package's folder nor the user's cache can be written.
        return njit(cache=False)(counting.count)


count = _compile()
