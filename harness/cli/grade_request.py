"""What `grade` was asked for, and the steps from there to its report. `--watch` takes them again at each save."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click

from harness.assignments.registry import parse_rubric
from harness.cli import options
from harness.model.plan import FULL_EFFORT, Plan, make_plan
from harness.model.practice import PractisedResult
from harness.model.result import Result, ScoredPart
from harness.model.rubric import Rubric
from harness.model.settings import Keep
from harness.support.confinement import REFUSAL, Demand, OthersCode
from harness.support.files import check_outputs
from harness.support.text import read_text

PLATFORM_FORMATS = (*options.PLATFORMS, "junit")
# Some platforms show stderr to students, so this names no layer.
_FOR_STAFF = (
    "msweep: for staff: this machine cannot confine students' C and Python as the bundle asks, so they were not "
    "graded. Use another host (see docs/security.md), or accept the risk and make the bundle with --unconfined."
)


class Request(NamedTuple):
    solvers: tuple[str, ...]
    trials: int | None
    seed: int | None
    fields_path: Path | None
    parts: tuple[str, ...]
    rules: str | None
    rubric_path: Path | None
    puzzle: str | None
    jobs: int | None
    form: str
    visibility: str
    submission_metadata: Path | None
    html_path: Path | None
    profile: bool
    require_sandbox: bool
    # A bundle's call: the files are not the user's own.
    others_code: bool = False
    cases: tuple[str, ...] = ()
    # A bundle's archive of the files that its rubric names.
    rubric_files: Path | None = None
    dialect: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.solvers or (".",)

    @property
    def is_for_platform(self) -> bool:
        return self.form in PLATFORM_FORMATS

    def plan(self, spare_seed: int | None = None) -> tuple[Plan, str]:
        """With the name of the rubric's file. `spare_seed` serves where a new seed would be drawn."""
        from harness.entry import read_fields

        rubric, rubric_file = self._rubric()
        check_outputs([self.html_path], [*self.names, self.fields_path, rubric_file, rubric.puzzle.name])
        rubric = rubric._replace(seed=spare_seed) if rubric.seed is None else rubric
        plan = make_plan(rubric, self.rules, self.trials, self.seed, read_fields(rubric, path=self.fields_path))
        plan = plan._replace(
            # A platform's container often sees more cores than it may use.
            jobs=self.jobs or (1 if self.is_for_platform else None),
            keep=Keep.ALL_FAULTS if self.form == "json" else Keep.SHOWN_FAULTS,
            require_sandbox=self._demand(rubric_file),
            show_progress=True,
            effort=FULL_EFFORT,
        )
        if self.is_for_platform:
            # A platform's students have neither the rubric's file nor our paths, so no replay command may name them.
            return plan._replace(rubric=plan.rubric.with_puzzle_beside()), ""
        return plan, rubric_file

    def _rubric(self) -> tuple[Rubric, str]:
        if not (self.rubric_path and self.rubric_files):
            return options.local_rubric(
                self.rubric_path,
                self.puzzle,
                must_load=False,
                dialect=self.dialect,
                needs_a_task=True,
                confines_checker=True,
            )
        from harness.bundles.packed_files import read_tar

        name, text = str(self.rubric_path), read_text(self.rubric_path)
        files = read_tar(self.rubric_files)
        return parse_rubric(text, name, self.puzzle, must_load=False, files=files, dialect=self.dialect), name

    def _demand(self, rubric_file: str) -> Demand:
        if not self.others_code:
            return self.require_sandbox
        private = (*self.names, rubric_file, self.fields_path, self.puzzle, self.submission_metadata)
        return OthersCode(private=tuple(str(path) for path in private if path), every_layer=self.require_sandbox)

    def graded(self, plan: Plan, rubric_file: str) -> Result:
        from harness.entry import grade_files

        with_profile = self.profile or bool(self.html_path)
        has_secret = self.form in options.WITH_A_SECRET
        parts = self.parts
        if self.cases:
            from harness.entry import narrowed_to_cases

            plan, parts = narrowed_to_cases(plan, self.cases, self.names, self.parts)
        result = grade_files(self.names, plan, rubric_file, parts, self.is_for_platform, with_profile, has_secret)
        if self.submission_metadata:
            from harness.bundles.gradescope_metadata import with_late_rule

            result = with_late_rule(result, self.submission_metadata, plan)
        return _without_doubtful_scores(result) if self.is_for_platform else result

    def report(self, result: Result) -> Iterator[str]:
        if self.is_for_platform:
            from harness.reports.platforms import platform_text
            from harness.reports.view import without_layers

            if any(each.part.grader_failure.startswith(REFUSAL) for each in result.parts):
                click.echo(_FOR_STAFF, err=True)
            if isinstance(result, PractisedResult):
                result = replace(result, practice=without_layers(result.practice))
            yield platform_text(self.form, without_layers(result), self.visibility)
        elif self.form == "json":
            from harness.reports.as_json import json_chunks

            yield from json_chunks(result)
        elif not self.solvers and _is_a_fresh_kit(result):
            from harness.reports.as_text import fresh_kit_text

            yield fresh_kit_text(result)
        else:
            from harness.reports.as_text import grade_text
            from harness.support.terminal import painter

            yield grade_text(result, painter())
            if self.profile:
                from harness.grading.results import examined
                from harness.reports.as_text import profile_text

                yield profile_text(examined(result, steps=0), painter())


def _without_doubtful_scores(result: Result) -> Result:
    """A platform cannot hold a grade, so a part that staff must read first is not graded there."""

    def without_its_score(scored: ScoredPart) -> ScoredPart:
        if not (note := scored.part.tampering):
            return scored
        place = f"line {note.line}: " if note.line else ""
        return scored.not_graded(f"{place}{note.message}. Do without that and submit again, or ask them to read it")

    return replace(result, parts=list(map(without_its_score, result.parts)))


def _is_a_fresh_kit(result: Result) -> bool:
    from harness.intake.submission import is_untouched_shell

    # A part may have no starter.
    parts = [each.part for each in result.parts if each.part.has_program or each.kind.keys is None or each.kind.starter]
    return (
        result.points is not None
        and bool(parts)
        and all(
            (result.rubric.has_own_parts or "shell" in Path(part.file).name.lower())
            and is_untouched_shell(part.source, result.rubric)
            for part in parts
        )
    )


def page_of(result: Result) -> str:
    from harness.grading.results import examined
    from harness.reports.as_html import grade_page

    return grade_page(examined(result))
