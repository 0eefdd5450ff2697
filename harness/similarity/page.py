"""The page of evidence: for each pair its reasons, and the two sources side by side."""

from pathlib import Path
from typing import NamedTuple

from harness.similarity.comparison import FLAGGED_FROM, Comparison, Group, Pair
from harness.similarity.links import Links
from harness.similarity.programs import Program
from harness.similarity.report import CAUTION, headline
from harness.support.pages import render_page

# These keep the page small enough to open. What they cut is named on the page.
_MOST_UNFLAGGED = 50
_MOST_OF_A_GROUP = 20
_MOST_LINES = 2_000
_LONGEST_LINE = 300
_CAUSES = {"starter": "starter", "needless": "no effect", "common": "common"}


class _Line(NamedTuple):
    number: int
    text: str
    cause: str


class _Stretch(NamedTuple):
    # The region's number from 1, or 0 between regions.
    region: int
    lines: list[_Line]


class _Side(NamedTuple):
    program: Program
    stretches: list[_Stretch]
    lines_left_out: int


def evidence_page(comparison: Comparison, *, title: str = "Similar programs", every_pair: bool = False) -> str:
    others = [pair for pair in (comparison.pairs if every_pair else comparison.leading_pairs()) if not pair.flagged]
    return render_page(
        Path(__file__).parent / "templates" / "evidence.html",
        title=title,
        headline=headline(comparison),
        caution=CAUTION,
        flagged_from=FLAGGED_FROM,
        groups=[(group, shown_pairs(group, every_pair)) for group in comparison.groups],
        others=others[:_MOST_UNFLAGGED],
        others_left_out=len(others[_MOST_UNFLAGGED:]),
        sides=_sides,
    )


def group_page(group: Group) -> str:
    """The page of one group. It names nobody else, so it can go to a hearing."""
    return evidence_page(Comparison(group.pairs, [group]), title=f"Similar programs for {group.part}")


def shown_pairs(group: Group, joins_all: bool = False) -> list[Pair]:
    """Every pair of a small group. Of a large one, the closest pairs that each bring in a member."""
    if len(group.members) <= 4:
        return group.pairs
    links = Links[str]()
    return [pair for pair in group.pairs if links.join(pair.a.id, pair.b.id)][: None if joins_all else _MOST_OF_A_GROUP]


def _sides(pair: Pair) -> list[_Side]:
    sides = []
    for side, program in enumerate((pair.a, pair.b)):
        region_of = {
            line: number
            for number, region in enumerate(pair.regions, 1)
            for line in range(region[side][0], region[side][1] + 1)
        }
        texts = program.source.rstrip("\n").split("\n")
        # Padding a file with blank lines or comments must not push its matches off the page.
        shown = sorted(range(1, len(texts) + 1), key=lambda line: (line not in region_of, not texts[line - 1].strip()))
        stretches: list[_Stretch] = []
        for line in sorted(shown[:_MOST_LINES]):
            text, region = texts[line - 1], region_of.get(line, 0)
            if not stretches or stretches[-1].region != region:
                stretches.append(_Stretch(region, []))
            if len(text) > _LONGEST_LINE:
                text = f"{text[:_LONGEST_LINE]} [and {len(text) - _LONGEST_LINE:,} more characters]"
            stretches[-1].lines.append(_Line(line, text, _CAUSES.get(pair.discounted[side].get(line, ""), "")))
        sides.append(_Side(program, stretches, len(shown[_MOST_LINES:])))
    return sides
