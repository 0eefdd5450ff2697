"""One copy of a C source that holds many changes, of which a variable chooses one as it runs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby

from harness.languages.c.changes import Change
from harness.languages.c.outline import GAP, STATEMENT, VALUE, Outline, Site

# Some changes do not compile, and are left out of the next build.
MOST_BUILDS = 2

_PRELUDE = """
#define MSWEEP_TURN (--msweep_turns < 0 ? msweep_stop() : (void)0)
#define while(...) while (MSWEEP_TURN, (__VA_ARGS__))
#define for(...) for (__VA_ARGS__) if (MSWEEP_TURN, 0) ; else
#define goto if (MSWEEP_TURN, 0) ; else goto
#define const
#define inline
"""
_POSTLUDE = "".join(f"#undef {name}\n" for name in re.findall(r"#define (\w+)", _PRELUDE))
_CHOICE = re.compile(r"(?:if \()?msweep_chosen == (\d+)")
# Where a change that is made before the program starts goes.
_START = Site(0, GAP, 0)


def with_changes(outline: Outline, changes: Mapping[int, Change], controls: str) -> str:
    """The changes are numbered from 1, and each starts a line.

    `controls` declares the unsigned `msweep_chosen`, and `msweep_stop()`, which is called when loops and calls have
    used up `msweep_turns`. The copy's `msweep_prepare()` must be called first.
    """
    texts: dict[Site, dict[int, str]] = defaultdict(dict)
    for number, change in changes.items():
        for site, text in change.texts.items():
            texts[site][number] = text
    ending = f"\nvoid msweep_prepare(void) {{{_statements(texts.pop(_START, {}))}}}\n"
    before: dict[int, str] = defaultdict(str, {place + 1: "MSWEEP_TURN;" for place in outline.bodies.values()})
    for site in sorted(texts, key=lambda site: (site.start, site.kind, -site.stop)):
        choices, test = texts[site], _is_among(texts[site])
        if site.kind == VALUE:
            values = "".join(f"\nmsweep_chosen == {number} ? ({text}) :" for number, text in choices.items())
            before[site.start] += f"({test} ? ({values} ({[*choices.values()][-1]})\n) : ("
            before[site.stop] = "))" + before[site.stop]
        else:
            before[site.start] += f"if ({test}) {{{_statements(choices)}}} {'else ' * (site.kind == STATEMENT)}"
    pieces = (
        before[at] + (f"\n{token}\n" if token.startswith("#") else token) for at, token in enumerate(outline.tokens)
    )
    return controls + _PRELUDE + " ".join(pieces) + ending + _POSTLUDE


def changes_at(copy: str, lines: Iterable[int | None]) -> set[int]:
    texts = copy.split("\n")
    found = (_CHOICE.match(texts[line - 1]) for line in lines if line and line <= len(texts))
    return {int(each[1]) for each in found if each}


def _statements(choices: Mapping[int, str]) -> str:
    return "".join(f"\nif (msweep_chosen == {number}) {{ {text} }}" for number, text in choices.items()) + "\n"


def _is_among(numbers: Iterable[int]) -> str:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return " || ".join(f"msweep_chosen - {run[0]} < {len(run)}" for run in runs)
