"""What MARS has from Java: how numbers are printed and read, and its random numbers."""

import math
import re
from struct import pack, unpack

from asm.dialect import signed

_DECIMAL = re.compile(rb"([-+]?(?:NaN|Infinity))|([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[fFdD]?")
_MULTIPLIER, _MASK = 0x5DEECE66D, (1 << 48) - 1


def float_text(value: float, is_single: bool) -> str:
    """The fewest digits that give the value back, and at least two."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    texts = (f"{value:.{places}e}" for places in range(1, 17))
    text = next(each for each in texts if (_as_single(float(each)) if is_single else float(each)) == value)
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(float(text))
    digits, _, exponent = text.partition("e")
    return f"{digits}E{int(exponent)}"


def _as_single(value: float) -> float:
    try:
        return float(unpack("<f", pack("<f", value))[0])
    except OverflowError:
        return math.inf


def float_in(text: bytes) -> float | None:
    found = _DECIMAL.fullmatch(text.strip()) if len(text) < 1000 else None
    return float(found[1] or found[2]) if found else None


def int_in(text: bytes) -> int | None:
    if not re.fullmatch(rb"[-+]?\d{1,100}", text.strip()):
        return None
    return int(text) if int(text) == signed(int(text)) else None


class Random:
    """Gives the numbers that java.util.Random gives."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _MASK

    def bits(self, count: int) -> int:
        self._state = self._state * _MULTIPLIER + 11 & _MASK
        return self._state >> 48 - count

    def below(self, bound: int) -> int:
        if bound.bit_count() == 1:
            return bound * self.bits(31) >> 31
        whole_rounds = (1 << 31) // bound * bound
        while (drawn := self.bits(31)) >= whole_rounds:
            pass
        return drawn % bound

    def single(self) -> float:
        return self.bits(24) / (1 << 24)

    def double(self) -> float:
        return ((self.bits(26) << 27) + self.bits(27)) / (1 << 53)
