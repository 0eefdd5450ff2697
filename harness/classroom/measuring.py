"""Playing the files that count and have no stored measurement. Each student is stored as they finish."""

import hashlib
import json
import sys
from collections.abc import Generator, Iterable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from harness.classroom.choosing import newest_files, with_decisions
from harness.classroom.course import Job
from harness.classroom.decisions import rubric_for
from harness.classroom.grades import Grade, grade_of
from harness.classroom.isolation import Failure, for_each_student, guarded, guarded_apart
from harness.classroom.records import Measurement, StudentRecord, with_seed
from harness.grading.measuring import measure
from harness.model.parts import Part, Solver
from harness.model.plan import Plan
from harness.model.rubric import Rubric
from harness.support.version import VERSION

# Far enough that one endless loop at the head of the line leaves no core idle.
_AHEAD = 48
_LIMITS_OF_INTAKE = ("source_kib", "archive_entries", "archive_mib")


class Measured(NamedTuple):
    # None if there is a failure.
    grade: Grade | None
    # Whatever staff decided.
    handed_in: tuple[str, ...] = ()
    # How many files had to be played.
    played: int = 0
    # Why the stored record is not up to date, if it is not.
    failure: str = ""


def measure_all(jobs: Iterable[Job], workers: int, is_thorough: bool) -> Generator[Measured, None, None]:
    """If thorough, it also plays again what another version of msweep or of the compiler measured."""
    return for_each_student(partial(_measure_student, is_thorough), _store_unplayed, jobs, workers, _AHEAD)


def _store_unplayed(job: Job, cause: str) -> Measured:
    """Only the parts that needed playing go ungraded, if that much can be stored."""
    outcome = guarded_apart(partial(_measure_student, False, unplayed=cause), job)
    return Measured(None, failure=cause) if isinstance(outcome, Failure) else outcome


def _measure_student(is_thorough: bool, job: Job, unplayed: str = "") -> Measured:
    if job.failure:
        return Measured(None, failure=job.failure)
    stored = job.record()
    record, handed_in, played = up_to_date(stored, job, is_thorough, unplayed)
    if record != stored:
        job.course.folder.store(record)
    return Measured(grade_of(record, job)[0], handed_in, played)


def up_to_date(
    record: StudentRecord, job: Job, is_thorough: bool = False, unplayed: str = ""
) -> tuple[StudentRecord, tuple[str, ...], int]:
    """Also gives the parts that were handed in, and how many files it played.

    With `unplayed` nothing is played, and what needed playing is not graded for that reason.
    """
    course = job.course
    plan = Plan(rubric_for(job.decisions, course.rubric), require_sandbox=course.demand)
    newest = newest_files(record, course, course.folder)
    found = with_decisions(newest, record, course, job.decisions)
    earlier = {each.digest: each for each in record.measurements}
    measurements, played = [], 0
    for each in found.measurements:
        if each.part.source:
            solver = each.part.solver
            digest = digest_of_terms(solver, plan.rubric)
            known = earlier.get(digest)
            if known and (_still_holds(known, plan, is_thorough) or (unplayed and known.part.grader_failure)):
                each = each._replace(part=replace(known.part, file=solver.file), digest=digest, tools=known.tools)
            elif unplayed:
                each = each._replace(part=replace(each.part, grader_failure=unplayed), digest=digest)
            else:
                each = each._replace(part=_play(solver, plan), digest=digest, tools=_tools(solver.language))
                played += 1
        measurements.append(each)
    record = record._replace(**found._replace(measurements=tuple(measurements))._asdict())
    return record, tuple(each.part.name for each in newest.measurements), played


def _still_holds(known: Measurement, plan: Plan, is_thorough: bool) -> bool:
    part = known.part
    was_lax = part.confinement and part.confinement.refusal(plan.require_sandbox)
    return not (part.grader_failure or was_lax or (is_thorough and known.tools != _tools(part.language)))


def _play(solver: Solver, plan: Plan) -> Part:
    outcome = guarded(partial(measure, solver, with_profile=True), plan)
    if isinstance(outcome, Failure):
        return plan.rubric.kind(solver.part).new_part(solver, grader_failure=outcome.cause)
    return with_seed(outcome, None)


def _tools(language: str) -> str:
    return f"msweep {VERSION} {_compiler(language)}".strip()


@cache
def _compiler(language: str) -> str:
    if language == "c":
        from harness.toolchain.compiler import compiler_identity

        identity = guarded(lambda _: compiler_identity(), None)
        return "" if isinstance(identity, Failure) else hashlib.sha256(identity.encode()).hexdigest()[:12]
    return f"Python {sys.version_info[0]}.{sys.version_info[1]}" if language == "python" else ""


def digest_of_terms(solver: Solver, rubric: Rubric) -> str:
    kind = rubric.kind(solver.part)
    limits = {name: float(value) for name, value in rubric.limits._asdict().items() if name not in _LIMITS_OF_INTAKE}
    fields = [rubric.rules, rubric.trials, rubric.seed] if kind.field_type else []
    terms = [fields, limits, kind.depends_on(), kind.refuses(solver.language)]
    return hashlib.sha256(json.dumps([solver.part, solver.language, solver.source, terms]).encode()).hexdigest()
