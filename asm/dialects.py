"""The dialects by name. Each is imported only when it is asked for."""

from asm.dialect import Dialect

NAMES = ("misasim", "mars", "spim")


def dialect_named(name: str) -> Dialect:
    if name == "misasim":
        from asm.misasim.dialect import MISASIM

        return MISASIM
    from asm.standard.dialect import MARS, SPIM

    return {"mars": MARS, "spim": SPIM}[name]
