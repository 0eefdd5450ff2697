"""Which parts a download has files for. The log notes it on arrival, and another puzzle makes that out of date."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from harness.classroom.decisions.attempts import Attempt
from harness.classroom.decisions.settings import Download
from harness.classroom.grades.isolation import Failure, guarded
from harness.classroom.store.errors import FolderError
from harness.classroom.store.kept_files import KeptFiles
from harness.classroom.store.log import Change, all_of
from harness.intake.names import Fit
from harness.intake.submission import Choice, Submission, choose_files
from harness.model.parts import Solver
from harness.model.rubric import Rubric


def described(download: Download, attempts: Sequence[Attempt], rubric: Rubric, kept: KeptFiles) -> list[Change]:
    """The download and then its attempts, as this rubric sees them."""
    own, is_strange = [], bool(attempts)
    for attempt in attempts:
        found = guarded(lambda files: choose_files(files, rubric, (), None), attempt.opened(kept))
        choices = (Submission() if isinstance(found, Failure) else found).choices
        is_strange = is_strange and not any(map(_is_named, choices.values()))
        own.append(replace(attempt, download=download.key, parts=tuple(choices)))
    return [replace(download, has_strange_names=is_strange, usual_files=_usual_files(rubric)), *own]


def described_afresh(changes: Sequence[Change], rubric: Rubric, kept: KeptFiles) -> Sequence[Change]:
    """With each download that arrived when other names were asked for described again."""
    fresh: dict[int, Change] = {}
    for download in all_of(changes, Download):
        if download.usual_files not in ((), _usual_files(rubric)):
            attempts = [each for each in all_of(changes, Attempt) if each.download == download.key]
            # Grading stops at a damaged file. Reading the log must not, or giving the file again could not mend it.
            with suppress(FolderError):
                fresh |= {each.number: each for each in described(download, attempts, rubric, kept)}
    return [fresh.get(each.number, each) for each in changes] if fresh else changes


def _is_named(choice: Choice) -> bool:
    """P1-2.txt is, if it can be read as source."""
    return choice.fit <= Fit.SIMILAR_NAME or (choice.fit == Fit.NAME_ONLY and isinstance(choice.content, Solver))


def _usual_files(rubric: Rubric) -> tuple[str, ...]:
    return tuple(kind.usual_file for kind in rubric.kinds)
