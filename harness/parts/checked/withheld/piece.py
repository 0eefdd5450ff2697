"""The records for hiding a driver's tests: a piece of its text that can become a stub, and the result."""

from collections.abc import Mapping, Set
from typing import NamedTuple

# The name of whatever runs when a case calls no function.
MAIN = "main"
REMARK = "Only hidden cases use this."


class Piece(NamedTuple):
    """A definition with the comments above it, or else other text."""

    text: str
    defines: Set[str] = frozenset()
    uses: Set[str] = frozenset()
    # What stands in its place when it is withheld. The file must build with it. Without one, it stays.
    stub: str = ""
    # Whether it takes effect though no case reaches it, as a declaration in a header or a statement of a module does.
    is_live: bool = False


class Withheld(NamedTuple):
    """What was taken out of a part's staff files, and what was not."""

    # Of the functions, variables and labels whose pieces became stubs.
    names: Set[str] = frozenset()
    # Of those that hidden cases reach, and that students get all the same.
    left: Set[str] = frozenset()
    # The hidden cases whose tests are among `names`.
    cases: Set[str] = frozenset()
    # The files that changed, as students get them.
    files: Mapping[str, bytes] = {}
