"""How a program seeds rand(), and copies of it that are seeded otherwise."""

import re
from typing import NamedTuple

from backend.console import SEED
from harness.assignments.console.causes import Cause
from harness.assignments.console.checks import ConsoleFault

# Stands for a seed that changes from run to run. With glibc, none of the games goes right by luck on its field.
STAND_IN_SEED = 1_600_000_000

_CALL = re.compile(r"\bsrand(?:om)?\s*\(([^;{}]{0,200})")
_DRAW = re.compile(r"\brand(?:om)?\s*\(")
_CLOCK = re.compile(r"\b(?:time|clock|gettimeofday|clock_gettime|timespec_get)\s*\(")
_CAST = re.compile(r"\(\s*(?:(?:unsigned|int|long)\b\s*)+\)")
_NUMBER = re.compile(r"[\s(]*([0-9]{1,10})[uUlL]*[\s)]*")
_SETTING = re.compile(r"#\s*define[ \t]+(\w+)[ \t]+(.{0,200})|\b(\w+)\s*=(?!=)([^;,]{0,200})")

# It includes no header, whose names could clash with the program's, and it has no variable, which would move
# what an index past an array hits. A later declaration of srand in <stdlib.h> names the static function.
_PRELUDE = """void srand(unsigned);
__attribute__((constructor)) static void msweep_start(void) {{ {at_start} }}
static void msweep_srand(unsigned seed) {{ {at_each_call} }}
#define srand msweep_srand
#define srandom msweep_srand
#line 1
"""


class SeedCall(NamedTuple):
    line: int
    # None unless the source shows the number.
    seed: int | None


class Seeding(NamedTuple):
    """What the source suggests. Only playing the program shows whether it matters."""

    draws: bool
    reads_clock: bool
    calls: list[SeedCall]

    @property
    def odd_call(self) -> SeedCall | None:
        return next((call for call in self.calls if call.seed != SEED), None)

    @property
    def looks_right(self) -> bool:
        return bool(self.calls) and not self.odd_call

    @property
    def is_unknown(self) -> bool:
        return any(call.seed is None for call in self.calls)

    @property
    def line(self) -> int | None:
        return (self.odd_call or self.calls[0]).line if self.calls else None

    def cause(self) -> Cause:
        """What is wrong with the seed of a program that lays other mines than it would with the right one."""
        right = f"srand({SEED})"
        if self.is_unknown and self.reads_clock:
            message = "rand() is seeded from the clock, so each run has other mines."
            return Cause(ConsoleFault.CLOCK_SEED, message, f"Call {right} instead.")
        tip = f"Call {right} once, before placing them."
        if not self.calls:
            message = "The mines are those of an unseeded rand()."
        elif not self.odd_call:
            message, tip = f"{right} runs too late, too often or never.", "Call it once, before the first rand()."
        elif self.odd_call.seed is None:
            message = f"The mines are not those of seed {SEED}."
        else:
            message, tip = f"The program calls srand({self.odd_call.seed}).", f"The seed must be {SEED}."
        return Cause(ConsoleFault.WRONG_FIELD, message, tip)


def seeding_of(code: str) -> Seeding:
    """`code` is the source without its comments and strings."""
    values: dict[str, set[int | None]] = {}
    for macro, text, variable, value in _SETTING.findall(code):
        values.setdefault(macro or variable, set()).add(_number(text or value))
    calls, line, counted = [], 1, 0
    for found in _CALL.finditer(code):
        line, counted = line + code.count("\n", counted, found.start()), found.start()
        known = values.get(_CAST.sub("", found[1]).strip("() \t\n"), {_number(found[1])})
        calls.append(SeedCall(line, next(iter(known)) if len(known) == 1 else None))
    return Seeding(bool(_DRAW.search(code)), bool(_CLOCK.search(code)), calls)


def _number(text: str) -> int | None:
    found = _NUMBER.fullmatch(_CAST.sub("", text))
    return int(found[1]) if found else None


def with_right_seed(source: str) -> str:
    """Seeded once, before main. The program's own calls of srand do nothing."""
    return _PRELUDE.format(at_start=f"srand({SEED});", at_each_call="") + source


def with_stand_in_seed(source: str) -> str:
    return _PRELUDE.format(at_start="", at_each_call=f"srand({STAND_IN_SEED});") + source
