"""The dialects by name. Each is imported only when it is asked for."""

from asm.diagnostics import Remark
from asm.dialect import Dialect

NAMES = ("misasim", "mars", "spim")
# So few errors are worth reading one by one, with their tips.
_FEW_ERRORS = 3


def dialect_named(name: str) -> Dialect:
    if name == "misasim":
        from asm.misasim.dialect import MISASIM

        return MISASIM
    from asm.standard.dialect import MARS, SPIM

    return {"mars": MARS, "spim": SPIM}[name]


def wrong_dialect(source: str, dialect: Dialect) -> Remark | None:
    """The error for a file that uses a word that only another dialect has, and none that only this one has."""
    from asm.standard import signs

    at = (signs.sign_of_misasim if dialect.is_standard else signs.sign_of_standard)(source)
    tools, option = ("MiSaSiM", "misasim") if dialect.is_standard else ("MARS or SPIM", "mars")
    message = f"this file is written for {tools}, but the dialect is {dialect.name}"
    tip = f"if your course uses {tools}, add --dialect {option}"
    fix = "" if dialect.is_standard else "; if not, msweep asm --fix rewrites what it can"
    return Remark("error", at, message, tip + fix) if at else None


def told_once(remarks: list[Remark], source: str, dialect: Dialect) -> list[Remark]:
    """The remarks on a file, or in their place one error, if many come from its being in another dialect."""
    errors = sum(remark.kind == "error" for remark in remarks)
    wrong = wrong_dialect(source, dialect) if errors > (0 if dialect.is_standard else _FEW_ERRORS) else None
    return [wrong] if wrong else remarks
