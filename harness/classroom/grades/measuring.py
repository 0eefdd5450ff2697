"""Finds a file's stored measurement, or plays the file to make one."""

import sys
from dataclasses import replace
from functools import cache, partial

from harness.classroom.grades.course import Course
from harness.classroom.grades.isolation import Failure, guarded, guarded_apart
from harness.classroom.store.database import Measurement
from harness.classroom.store.kept_files import key_of
from harness.classroom.store.stored import stored_text
from harness.grading.results import measure
from harness.model.fields import FieldSource
from harness.model.parts import Part, Solver
from harness.model.plan import BRIEF_EFFORT, Plan
from harness.model.rubric import Rubric
from harness.support.version import VERSION
from harness.trials.played import PlayedPart

NOT_PLAYED = "it has not been played yet"
_LIMITS_OF_INTAKE = ("source_kib", "archive_entries", "archive_mib")


class Measurer:
    """Measures one student's files, or finds them measured. It stores nothing, so it can work in any process."""

    def __init__(self, course: Course, student: str, refusal: str = "", is_thorough: bool = False) -> None:
        """With a `refusal` it plays nothing, and a file that needs playing is not graded for that reason.

        If thorough, it plays again all that another version of msweep or of the compiler measured.
        """
        self._course, self._student, self._refusal, self._is_thorough = course, student, refusal, is_thorough
        self._found: dict[str, Part] = {}
        # What it played, as stored text by key, and the tools with which it replaced an earlier measurement.
        self.played: dict[str, str] = {}
        self.played_again: set[str] = set()

    def key(self, solver: Solver, rubric: Rubric) -> str:
        return measurement_key(self._student, solver, rubric)

    def measured(self, part: Part, rubric: Rubric) -> Part:
        """The part with its measurements, as a copy that the caller may change."""
        if part.source:
            if (key := self.key(part.solver, rubric)) not in self._found:
                self._found[key] = self._measured(key, part, rubric)
            part = replace(self._found[key], file=part.file)
        return with_seed(part, rubric.seed, rubric.fields)

    def _measured(self, key: str, part: Part, rubric: Rubric) -> Part:
        with self._course.folder.reading() as database:
            known = database.measurement(key)
        if known and known.part.confinement and known.part.confinement.refusal(self._course.demand):
            known, self.played_again = None, {*self.played_again, ""}
        if self._refusal:
            return known.part if known else replace(part, grader_failure=self._refusal)
        if known and self._still_holds(known):
            return known.part
        plan = Plan(rubric, require_sandbox=self._course.demand, effort=BRIEF_EFFORT)
        outcome = guarded(partial(measure, part.solver, with_profile=True), plan)
        part = replace(part, grader_failure=outcome.cause) if isinstance(outcome, Failure) else with_seed(outcome, None)
        self.played[key] = stored_text(Measurement(part, _tools(part.language)))
        self.played_again |= {_tools(part.language)} if known else set()
        return part

    def _still_holds(self, known: Measurement) -> bool:
        if self._is_thorough:
            return not known.part.grader_failure and known.tools == _tools(known.part.language)
        # An earlier version may have been wrong about a failure.
        return not known.part.grader_failure and (known.part.passed or known.tools.startswith(f"msweep {VERSION}"))


def prepared(course: Course) -> Course:
    """The course with each reference's answers, so that all workers expect the same."""
    rubric, plan = course.rubric, Plan(course.rubric, require_sandbox=course.demand).for_a_part
    for kind in (kind for kind in course.kinds if kind.has_cases and kind.reference):
        ready = guarded_apart(kind.prepared, plan)
        rubric = rubric if isinstance(ready, Failure) else rubric.with_kind(ready)
    return course._replace(rubric=rubric)


def measurement_key(student: str, solver: Solver, rubric: Rubric) -> str:
    """A digest of all that a measurement depends on. The student is part of it, since it may quote a file's name."""
    kind = rubric.kind(solver.part)
    limits = {name: float(value) for name, value in rubric.limits._asdict().items() if name not in _LIMITS_OF_INTAKE}
    fields = [rubric.rules, rubric.trials, rubric.seed, *rubric.fields] if kind.field_type else []
    fields = fields or [rubric.rules] * (solver.language == "mips")
    terms = [fields, limits, kind.depends_on(), kind.refuses(solver.language)]
    return key_of(student, solver.part, solver.language, solver.source, terms)


def with_seed(part: Part, seed: int | None, written: tuple[str, ...] = ()) -> Part:
    """A copy of the part with the seed put back, which names the trials that were not run and is never stored."""
    reruns = {name: with_seed(rerun, seed, written) for name, rerun in part.reruns.items()}
    part = replace(part, reruns=reruns, diagnostics=list(part.diagnostics))
    if isinstance(part, PlayedPart) and part.not_run:
        part.not_run = part.not_run._replace(fields=FieldSource(seed, (), written))
    return part


def _tools(language: str) -> str:
    return " with ".join(filter(None, [f"msweep {VERSION}", _compiler(language)]))


@cache
def _compiler(language: str) -> str:
    if language == "c":
        from harness.languages.c.compiler import compiler_identity

        identity = guarded(lambda _: compiler_identity(), None)
        return "" if isinstance(identity, Failure) else identity
    return f"Python {sys.version_info[0]}.{sys.version_info[1]}" if language == "python" else ""
