"""For the search for tampering in any language: whether a driver judges, what the task allows, and the note."""

import re
from collections.abc import Callable, Iterable, Sequence

from harness.model.parts import Diagnostic, Topic
from harness.parts.checked.cases import Case
from harness.parts.checked.program import Job, Tampering

_WORDS_OF_A_VERDICT = re.compile(
    r"assert|unittest|doctest|pass|fail|wrong|correct|expect|succe|\b(?:ok|good|bad|errors?)\b", re.IGNORECASE
)


def expect_the_same(cases: Sequence[Case]) -> bool:
    return len({ascii((case.stdout, case.exit, case.returns, case.expect, case.writes)) for case in cases}) == 1


def gives_verdicts(job: Job, cases: Sequence[Case]) -> bool:
    """Whether the staff's code begins the run and seems to judge it, so that its answers can be guessed."""
    text = "\n".join([job.staff_text(), *(data.decode(errors="replace") for data in job.whole_files.values())])
    starts = {"main", "Main", *(case.call for case in cases)}
    if "main.py" not in job.staff_files and starts.isdisjoint(re.findall(r"\w+", text)):
        return False
    return (
        expect_the_same(cases)
        or all(case.returns in (0, 1) for case in cases)
        or bool(_WORDS_OF_A_VERDICT.search(text))
    )


def first_use(job: Job, code: str, uses_in: Callable[[str], Iterable[Tampering]]) -> Tampering | None:
    """What the starter or the reference does too is part of the task."""
    allowed = {use.words for source in (job.starter, job.reference) for use in uses_in(source)}
    return min((use for use in uses_in(code) if use.words not in allowed), default=None)


def note_on(use: Tampering) -> Diagnostic:
    message = f"the file {use.words}, which could change how it is checked, so it counts only once staff have read it"
    return Diagnostic("note", message, use.line or None, topic=Topic.TAMPERING)
