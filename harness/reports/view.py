"""How a scored part is shown. Each kind of part names a subclass, and every report asks that."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from harness.model.parts import Part
from harness.model.result import Result, ScoredPart
from harness.reports import wording
from harness.support.confinement import REFUSAL
from harness.support.terminal import Paint

TEMPLATES = Path(__file__).with_name("templates")

Json = dict[str, Any]


class Headline(NamedTuple):
    """What went wrong, short enough for the top of a page."""

    title: str
    line: int | None
    message: str
    # The id of the place on the page that says more.
    target: str


class View:
    # The part's own section of the grade page, and the folders that hold it and what it includes.
    template = ""
    template_folders: tuple[Path, ...] = ()

    def __init__(self, scored: ScoredPart, result: Result) -> None:
        self.kind, self.score, self.details, self.result = scored.kind, scored.score, scored.details, result
        self.part: Any = scored.part
        self.scored = scored
        self.findings = scored.style

    def tally(self) -> str:
        """Such as "98 of 100 solved", for a part that ran."""
        raise NotImplementedError

    def remarks(self) -> list[str]:
        """The sentences beside the score."""
        sentences = []
        if self.score.if_fixed is not None:
            sentences.append(f"With that fault fixed, the part would earn about {wording.points(self.score.if_fixed)}.")
        return sentences + [rerun.sentence.format(wording.points(points)) for rerun, points in self.score.reruns]

    def diagnostics_lister(self) -> str:
        """What lists the diagnostics that a terminal's report leaves out."""
        return "--format json"

    def help_to_build(self) -> list[str]:
        """What follows the errors of a file that does not build."""
        return []

    def failure_lines(self, paint: Paint, one_field: bool) -> list[str]:
        """The lines that explain the failures. With `one_field`, they give away no more than one failing field."""
        return []

    def profile_sections(self, paint: Paint) -> list[list[str]]:
        return []

    def headlines(self) -> list[Headline]:
        errors = (each for each in self.part.diagnostics if each.kind == "error")
        return [Headline("error", each.line, each.message, "diagnostics") for each in islice(errors, 1)]

    def json(self) -> Json:
        """The part's keys that not every kind has."""
        return {}

    def trials_json(self, in_full: bool) -> Iterator[Json]:
        return iter(())


def views_of(result: Result) -> list[Any]:
    return [each.kind.view_type()(each, result) for each in result.parts]


_NOT_SET_UP = "the grading machine is not set up to run this program, which the course staff can mend"


def without_layers(result: Result) -> Result:
    """The result as a student gets it: without the sandbox's layers, which would tell a cheat what to try."""

    def shown(part: Part) -> Part:
        failure = _NOT_SET_UP if part.grader_failure.startswith(REFUSAL) else part.grader_failure
        return replace(part, confinement=None, grader_failure=failure)

    return replace(result, parts=[each._replace(part=shown(each.part)) for each in result.parts])
