"""A results folder's search for copies. Only a part in which some program changed is searched again."""

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from harness.classroom.copies.findings import (
    FINDINGS,
    PAGES,
    PAIRS,
    FlaggedGroup,
    FlaggedPair,
    GroupEvidence,
    PairEvidence,
    PartSearch,
    Search,
    Side,
    last_search,
)
from harness.classroom.copies.programs import kept_solutions, known_in, known_programs, students_in_folder
from harness.classroom.decisions.kinds import Refer
from harness.classroom.grades.grade import Grade
from harness.classroom.grades.isolation import Failure, guarded
from harness.classroom.grades.state import ClassState
from harness.classroom.store.folder import SIMILAR, ClassFolder, stem_of
from harness.classroom.store.kept_files import digest_of, key_of
from harness.classroom.store.log import all_of
from harness.classroom.store.stored import stored_text
from harness.model.kind import Kind
from harness.support.version import VERSION

if TYPE_CHECKING:
    from harness.similarity.comparison import Group, Pair

_MARK_LENGTH = 8
_OUR_PAGE = re.compile(rf".*-[0-9a-f]{{{_MARK_LENGTH}}}\.html")
# A part with more programs takes too long to search for one decision to wait for it.
_MOST_WITHOUT_ASKING = 100


def update_search(state: ClassState, grades: Sequence[Grade], workers: int, is_asked_for: bool) -> Search:
    """Searches the parts that changed. The caller holds the folder's lock, and everybody has been measured."""
    folder, before, search = state.folder, last_search(state.folder), Search()
    rubric = state.course.rubric
    for kind in rubric.kinds:
        parts = ((grade.who, grade.parts.get(kind.name)) for grade in grades)
        programs = [(*who[:3], who.work, part.file, part.program) for who, part in parts if part and part.program]
        if not programs:
            continue
        digest = key_of(VERSION, rubric.puzzle.text, kind.depends_on(), kind.starter, known_in(state).digest, programs)
        found = before.by_part.get(kind.name, PartSearch())
        if found.digest == digest:
            found = found._replace(problems=())
        elif is_asked_for or len(programs) <= _MOST_WITHOUT_ASKING:
            outcome = guarded(partial(_search, state, kind, grades, workers), digest)
            found = _failed(kind, outcome, found) if isinstance(outcome, Failure) else outcome
        else:
            problem = f"The newest files for {kind.name} are searched for copies at the next class or review."
            found = found._replace(problems=(problem,))
        search.by_part[kind.name] = found
    if search != before:
        with folder.writing() as opened:
            opened.cache(FINDINGS, {"": stored_text(search).encode()})
            for shelf in (PAIRS, PAGES):
                opened.keep_only(shelf, [group.name for group in search.groups])
    _write_pages(state, search, is_asked_for or search != before)
    return search


def _failed(kind: Kind, failure: Failure, before: PartSearch) -> PartSearch:
    """A search that failed keeps the groups of the last one, and is tried again on the next run."""
    problem = f"The search for copies of {kind.name} failed, and the next run tries again: {failure.cause}."
    return before._replace(digest="", problems=(problem,))


def _search(state: ClassState, kind: Kind, grades: Sequence[Grade], workers: int, digest: str) -> PartSearch:
    from harness.classroom.copies.ranking import rank

    known = known_programs(kept_solutions(state), [each.who for each in grades], state.course.rubric)
    programs = [each for each in (*students_in_folder(grades), *known) if each.part == kind.name]
    comparison, problems = rank(kind, programs, state.folder, workers, keeps=True)
    groups = tuple(_cache_group(state.folder, group) for group in comparison.groups)
    return PartSearch("" if problems else digest, groups, tuple(problems))


def _cache_group(folder: ClassFolder, group: "Group") -> FlaggedGroup:
    from harness.similarity.page import group_page, shown_pairs

    sides = [side for pair in group.pairs for side in ((pair.a, False), (pair.b, pair.b_is_known))]
    students = sorted({each for program, _ in sides for each in program.students})
    known = sorted({program.label for program, is_known in sides if is_known})
    mark = digest_of([ascii(sorted({(program.id, program.source) for program, _ in sides})).encode()])[:_MARK_LENGTH]
    shown = shown_pairs(group)
    pairs = tuple(FlaggedPair(pair.a.id, pair.b.id, pair.score) for pair in shown)
    found = FlaggedGroup(group.part, f"{group.part}-{stem_of(students[0])}-{mark}", tuple(students), pairs, (*known,))
    page, evidence = group_page(group), stored_text(GroupEvidence(tuple(map(_evidence, shown))))
    with folder.writing() as opened:
        opened.cache(PAGES, {found.name: page.encode(errors="backslashreplace")})
        opened.cache(PAIRS, {found.name: evidence.encode()})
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


def _write_pages(state: ClassState, search: Search, afresh: bool) -> None:
    """Writes each group's page, and drops stale ones. A referred page stays as it was when it was referred."""
    folder = state.folder
    there = {f"{SIMILAR}/{name}" for name in folder.names_in(SIMILAR) if _OUR_PAGE.fullmatch(name)}
    referred = {each.page: each for refer in all_of(state.decisions, Refer) for each in refer.evidence}
    for page, evidence in referred.items():
        if afresh or page not in there:
            folder.write(page, folder.files.read(evidence.page_digest, f"the referred page {page}"))
    for group in search.groups:
        if group.page not in referred and (afresh or group.page not in there):
            with folder.reading() as opened:
                data = opened.cached(PAGES, group.name)
            folder.write(group.page, data)
    folder.drop(*(there - referred.keys() - {group.page for group in search.groups}))
