"""Keeping a folder's search for copies up to date. Only a part in which some program changed is searched again."""

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from harness.classroom.course import Course
from harness.classroom.entrants import Entrant, known_entrants, students_in_folder
from harness.classroom.folder import SEARCH, SIMILAR, ClassFolder, digest_of, stem_of
from harness.classroom.grades import Grade
from harness.classroom.isolation import Failure, guarded
from harness.classroom.records import ClassState
from harness.classroom.similar import (
    FINDINGS,
    FlaggedGroup,
    FlaggedPair,
    GroupEvidence,
    PairEvidence,
    PartSearch,
    Search,
    Side,
    last_search,
)
from harness.classroom.solutions import kept_solutions
from harness.classroom.stored import stored_text
from harness.model.kind import Kind
from harness.support.version import VERSION

if TYPE_CHECKING:
    from harness.similarity import Group, Pair

_MARK_LENGTH = 8
_OUR_PAGE = re.compile(rf".*-[0-9a-f]{{{_MARK_LENGTH}}}\.html|\..*\.partial")


def update_search(course: Course, state: ClassState, grades: Sequence[Grade], workers: int) -> None:
    """Call it with the folder opened, once the students' records are up to date."""
    folder, before, search = course.folder, last_search(course.folder), Search()
    students = students_in_folder(grades)
    known = known_entrants(kept_solutions(folder, state.known_digest), [each.who for each in grades], course.rubric)
    for kind in course.rubric.kinds:
        if not any(each.part == kind.name for each in students):
            continue
        entrants = [each for each in (*students, *known) if each.part == kind.name]
        digest = digest_of([ascii([VERSION, course.rubric.puzzle.text, kind.depends_on(), entrants]).encode()])
        found = before.by_part.get(kind.name)
        if not (found and found.digest == digest and _has_its_evidence(folder, found)):
            outcome = guarded(partial(_search, folder, kind, entrants, workers), digest)
            found = _failed(kind, outcome, found) if isinstance(outcome, Failure) else outcome
        search.by_part[kind.name] = found
    if search != before:
        folder.write(FINDINGS, stored_text(search))
    _drop_the_rest(folder, search)


def _has_its_evidence(folder: ClassFolder, found: PartSearch) -> bool:
    return all((folder.path / name).exists() for group in found.groups for name in (group.page, group.evidence_file))


def _failed(kind: Kind, failure: Failure, before: PartSearch | None) -> PartSearch:
    """The grades do not wait for it, and the cases of the last search stay."""
    problem = f"The search for copies of {kind.name} failed, and the next run tries again: {failure.cause}."
    return (before or PartSearch())._replace(digest="", problems=(problem,))


def _search(folder: ClassFolder, kind: Kind, entrants: Sequence[Entrant], workers: int, digest: str) -> PartSearch:
    from harness.classroom.ranking import rank

    comparison, analyses, problems = rank(kind, entrants, folder, workers, keeps=True)
    teams = {each.id: each.students for each in entrants if each.students}
    groups = tuple(_write_group(folder, group, teams) for group in comparison.groups)
    return PartSearch("" if problems else digest, groups, tuple(analyses), tuple(problems))


def _write_group(folder: ClassFolder, group: "Group", teams: dict[str, tuple[str, ...]]) -> FlaggedGroup:
    from harness.similarity.page import group_page, shown_pairs

    sides = [side for pair in group.pairs for side in ((pair.a, False), (pair.b, pair.b_is_known))]
    students = sorted({each for program, is_known in sides if not is_known for each in teams[program.id]})
    known = sorted({program.label for program, is_known in sides if is_known})
    mark = digest_of([ascii(sorted({(program.id, program.source) for program, _ in sides})).encode()])[:_MARK_LENGTH]
    shown = shown_pairs(group)
    pairs = tuple(FlaggedPair(pair.a.id, pair.b.id, pair.score) for pair in shown)
    found = FlaggedGroup(group.part, f"{group.part}-{stem_of(students[0])}-{mark}", tuple(students), pairs, (*known,))
    folder.write(found.page, group_page(group))
    folder.write(found.evidence_file, stored_text(GroupEvidence(tuple(map(_evidence, shown)))))
    return found


def _evidence(pair: "Pair") -> PairEvidence:
    a, b = (
        Side(
            *(program.id, program.label, program.file, program.language, program.source),
            regions=tuple(region[side] for region in pair.regions),
            discounted=tuple(sorted(pair.discounted[side].items())),
        )
        for side, program in enumerate((pair.a, pair.b))
    )
    return PairEvidence(a, b._replace(is_known=pair.b_is_known), pair.score, tuple(pair.reasons))


def _drop_the_rest(folder: ClassFolder, search: Search) -> None:
    needed = {FINDINGS, *(name for group in search.groups for name in (group.page, group.evidence_file))}
    needed |= {f"{SEARCH}/{name}" for each in search.by_part.values() for name in each.analyses}
    there = [f"{SEARCH}/{path.name}" for path in (folder.path / SEARCH).glob("*")]
    there += [f"{SIMILAR}/{path.name}" for path in (folder.path / SIMILAR).glob("*") if _OUR_PAGE.fullmatch(path.name)]
    folder.drop(*(name for name in there if name not in needed))
