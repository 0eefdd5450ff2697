"""What the last search for copies found in a class. Reading it compares nothing, and loads no slow library.

    for group in last_search(folder).groups:
        for pair in evidence_of(folder, group):
            pair.a.source, pair.b.source, pair.regions, pair.reasons

A group is one case, whose `evidence` is the group's `page`.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.classroom.decisions.kinds import Evidence
from harness.classroom.store.folder import SIMILAR, ClassFolder
from harness.classroom.store.stored import from_stored
from harness.support.errors import InputError

# Shelves of the cache. The first holds the Search, and the others hold each group's pairs and page under its name.
FINDINGS, PAIRS, PAGES = "findings", "pairs", "pages"


class FlaggedPair(NamedTuple):
    # Ids. `b` may be that of a known solution.
    a: str
    b: str
    score: float


class FlaggedGroup(NamedTuple):
    part: str
    # It changes when the members or their sources do.
    name: str
    # Ids, with every member of a team.
    students: tuple[str, ...]
    # Those that have evidence, the closest first. In a large group these are not all that were flagged.
    pairs: tuple[FlaggedPair, ...]
    # The labels of the known solutions in it.
    known: tuple[str, ...] = ()

    @property
    def page(self) -> str:
        """The path in the folder of a page that stands alone, and shows this group only."""
        return f"{SIMILAR}/{self.name}.html"


class Side(NamedTuple):
    """One program of a flagged pair with its evidence, in the shape that a referral stores."""

    id: str
    label: str
    file: str
    language: str
    source: str
    # First and last lines, counted from 1. Each matches the other side's region at the same index.
    regions: tuple[tuple[int, int], ...]
    # The lines that counted for little or nothing, each with "starter", "needless" or "common".
    discounted: tuple[tuple[int, str], ...]
    is_known: bool = False


class PairEvidence(NamedTuple):
    a: Side
    b: Side
    score: float
    # Whole sentences, which name both sides by their labels.
    reasons: tuple[str, ...]


class GroupEvidence(NamedTuple):
    pairs: tuple[PairEvidence, ...]


class PartSearch(NamedTuple):
    # Of all that the search depended on. Empty if it must be tried again.
    digest: str = ""
    groups: tuple[FlaggedGroup, ...] = ()
    # Sentences for the summary, on what could not be compared.
    problems: tuple[str, ...] = ()


@dataclass
class Search:
    """The flagged groups of each part. It is a cache, and may be deleted at any time."""

    by_part: dict[str, PartSearch] = field(default_factory=dict)

    @property
    def groups(self) -> list[FlaggedGroup]:
        groups = (group for each in self.by_part.values() for group in each.groups)
        return sorted(groups, key=lambda group: (-group.pairs[0].score, group.name))

    @property
    def problems(self) -> list[str]:
        return [problem for each in self.by_part.values() for problem in each.problems]


def last_search(folder: ClassFolder) -> Search:
    with folder.reading() as opened, suppress(ValueError):
        return from_stored(opened.cached(FINDINGS, ""), Search)
    return Search()


def evidence_of(folder: ClassFolder, group: FlaggedGroup) -> tuple[PairEvidence, ...]:
    """The evidence for each of the group's pairs. Raises InputError if a later search has replaced the group."""
    return from_stored(_cached(folder, PAIRS, group), GroupEvidence).pairs


def kept_evidence(folder: ClassFolder, group: FlaggedGroup) -> Evidence:
    """Stores the group's page and pairs as they are now, for a referral."""
    return Evidence(group.page, *(folder.files.keep([_cached(folder, shelf, group)]) for shelf in (PAGES, PAIRS)))


def pairs_as_referred(folder: ClassFolder, evidence: Evidence) -> tuple[PairEvidence, ...]:
    if not evidence.pairs_digest:
        return ()
    return from_stored(folder.files.read(evidence.pairs_digest, evidence.page), GroupEvidence).pairs


def _cached(folder: ClassFolder, shelf: str, group: FlaggedGroup) -> bytes:
    with folder.reading() as opened:
        if data := opened.cached(shelf, group.name):
            return data
    raise InputError("that group of similar programs has changed meanwhile")
