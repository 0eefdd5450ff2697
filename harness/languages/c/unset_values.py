"""Local variables that are read before they have a value, which the sanitizers do not find."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from harness.model.parts import Diagnostic

# Each gives every local a first value. A program that plays differently under the two reads one that it never set.
AS_GARBAGE, AS_ZERO = "-ftrivial-auto-var-init=pattern", "-ftrivial-auto-var-init=zero"
# Only gcc has the analyzer, which bounds its search by counts. It also reports reads that no run can reach.
ANALYZER = ("-O0", "-fanalyzer", "-S")

_READ = re.compile(r"use of uninitialized value \W*([A-Za-z_]\w*)")


class UnsetRead(NamedTuple):
    variable: str
    line: int
    column: int | None


def first_read(diagnostics: Iterable[Diagnostic]) -> UnsetRead | None:
    for each in diagnostics:
        if each.line and "<unknown>" not in each.message and (found := _READ.match(each.message)):
            return UnsetRead(found[1], each.line, each.column)
    return None
