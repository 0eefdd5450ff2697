"""The lines of a failing C program where one small change passes the most runs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from harness.languages.c.changes import MISSING, Change, added_statements, likely_changes
from harness.languages.c.outline import Outline
from harness.model.parts import MOST_SUSPECTS, Suspect
from harness.model.plan import FULL_EFFORT
from harness.support.errors import GraderError

# The compiler's time goes by the text of the changes. Full effort buys this much in each of the two rounds.
_MOST_CHARACTERS, _CHARACTERS_A_CHOICE = 100_000, 20
_MOST_TOKENS, _MOST_CHANGES = 4000, 10_000

# Gives the number of runs, and how many each promising change passes. Change 0 is the program as it is.
Judge = Callable[[Outline, dict[int, Change]], tuple[int, dict[int, int]]]


def changeable_lines(source: str, judge: Judge, effort: int) -> list[Suspect]:
    """The likeliest first. There are none if the source cannot be searched, or its copy does not fail."""
    # No source, however odd, may cost its writer a grade here.
    with suppress(GraderError, OSError, ValueError, LookupError):
        if effort and len((outline := Outline(source)).tokens) <= _MOST_TOKENS:
            return _searched(outline, judge, effort)
    return []


def _searched(outline: Outline, judge: Judge, effort: int) -> list[Suspect]:
    found: list[tuple[int, Change]] = []
    before = runs = 0
    # A second round needs a second build, which only somebody who waits for one file can afford.
    for kind in (likely_changes, added_statements) if effort >= FULL_EFFORT else (likely_changes,):
        changes = dict(enumerate(_affordable(kind(outline), effort), 1))
        count, passes = judge(outline, changes)
        if passes.get(0, count) == count:
            break
        before, runs = passes[0], count
        found += [(passes[each], changes[each]) for each in changes if 2 * passes.get(each, 0) > runs + before]
        if runs in passes.values():
            break
    most = max((passed for passed, _ in found), default=0)
    ways = Counter((change.rank, change.line) for passed, change in found if passed == most)
    suspects: dict[int, Suspect] = {}
    for rank, line in sorted(ways, key=lambda key: (key[0], -ways[key])):
        opening = "A line may be missing after it. With one"
        change = opening if rank == MISSING else "With a small change here"
        suspects.setdefault(line, Suspect(line, f"{change}, {most} of {runs} runs pass, up from {before}."))
    return list(suspects.values())[:MOST_SUSPECTS]


def _affordable(changes: Iterable[Change], effort: int) -> Iterator[Change]:
    left = _MOST_CHARACTERS * effort // FULL_EFFORT
    for change in sorted(islice(changes, _MOST_CHANGES), key=lambda change: change.rank):
        left -= sum(len(text) + _CHARACTERS_A_CHOICE for text in change.texts.values())
        if left < 0:
            return
        yield change
