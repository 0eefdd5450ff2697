"""The first pass: play whatever has no stored measurement, and store each student as they finish."""

import gc
import hashlib
import json
import sys
from collections.abc import Generator, Iterable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from harness.classroom.folder import ClassFolder
from harness.classroom.isolation import Failure, attempt, attempt_apart, for_each_student
from harness.classroom.pins import racing_kind
from harness.classroom.records import Measurement, StudentRecord, with_seed
from harness.grading.measuring import measure
from harness.grading.scoring import score_part
from harness.intake.submission import AMBIGUOUS, Choice, Note, Submission
from harness.model.parts import Part, Solver
from harness.model.plan import Plan
from harness.model.rubric import Rubric
from harness.support.version import VERSION

# Far enough that one endless loop at the head of the line leaves no core idle.
_AHEAD = 48
_LIMITS_OF_INTAKE = ("source_kib", "archive_entries", "archive_mib")


class Handed(NamedTuple):
    """What the download holds for a student."""

    # With no measurements yet.
    record: StudentRecord
    submission: Submission
    uploads: frozenset[int]
    picked_parts: frozenset[str]
    # Why the grader could not choose among the files.
    failure: str = ""


class Task(NamedTuple):
    folder: ClassFolder
    plan: Plan
    parts: tuple[str, ...]
    stem: str
    # None for a student who is only in the folder, from an earlier download.
    handed: Handed | None
    # If set, nothing is played, and whatever needed playing is not graded for this reason.
    failure: str = ""


class Measured(NamedTuple):
    stem: str
    parts: tuple[str, ...]
    # The parts that had to be played.
    played: int
    # If the assembly program solved every trial.
    dynamic: float | None
    has_assembly_trials: bool
    # Why the stored record does not hold what the student handed in, if it does not.
    failure: str = ""


def measure_all(tasks: Iterable[Task], jobs: int) -> Generator[Measured, None, None]:
    return for_each_student(_measure_student, _store_unplayed, tasks, jobs, _AHEAD)


def _store_unplayed(task: Task, cause: str) -> Measured:
    """Keeps the student's files if it can, since the next download may lack them."""
    outcome = attempt_apart(_measure_student, task._replace(failure=cause))
    if isinstance(outcome, Failure):
        return Measured(task.stem, tuple(task.handed.submission.choices if task.handed else ()), 0, None, False, cause)
    return outcome


def _measure_student(task: Task) -> Measured:
    if task.handed:
        stored = task.folder.record_if_any(task.stem)
        record = _merged(task.handed, stored, task.plan.rubric)
    else:
        record = stored = task.folder.record(task.stem)
    earlier = {each.digest: each.part for each in stored.measurements} if stored else {}
    measurements, played = [], 0
    for each in record.measurements:
        part = each.part
        if part.source and (not task.parts or part.name in task.parts):
            solver = Solver(part.name, part.file, part.language, part.source)
            digest = _digest(solver, task.plan)
            found = earlier.get(digest)
            if found is None or not _still_holds(found, task.plan):
                found = _play(solver, task)
                played += 1
            each = each._replace(part=replace(found, file=solver.file), digest=digest)
        measurements.append(each)
    record = record._replace(measurements=tuple(measurements))
    if record != stored:
        task.folder.store(record)
    parts = {each.part.name: each.part for each in measurements if not task.parts or each.part.name in task.parts}
    kind = racing_kind(task.plan.rubric)
    assembly = parts.get(kind.name) if kind else None
    dynamic = None
    if kind and kind.race and assembly and assembly.passed:
        dynamic = score_part(assembly, task.plan.rubric).score.figures[kind.race.figure]
    failure = task.handed.failure if task.handed else ""
    return Measured(task.stem, tuple(parts), played, dynamic, bool(assembly and assembly.ran), failure)


def _merged(handed: Handed, stored: StudentRecord | None, rubric: Rubric) -> StudentRecord:
    """Canvas's download holds only the last attempt, so a part from another download stays unless a newer one came."""
    by_part = {name: _unplayed(choice, rubric) for name, choice in handed.submission.choices.items()}
    notes = list(handed.submission.notes)
    for old in [each for each in stored.measurements if each.part.source or not stored.damage] if stored else ():
        name = old.part.name
        is_newest = name not in by_part or old.upload > by_part[name].upload
        if old.upload and old.upload not in handed.uploads and is_newest and name not in handed.picked_parts:
            by_part[name] = old
            notes = [note for note in notes if note.part != name]
            notes.append(Note(AMBIGUOUS, f"{old.path} was kept from another download, as the newest for {name}", name))
    return handed.record._replace(
        measurements=tuple(by_part[kind.name] for kind in rubric.kinds if kind.name in by_part),
        notes=tuple(notes),
        listing=handed.submission.listing,
        damage=handed.submission.damage,
    )


def _unplayed(choice: Choice, rubric: Rubric) -> Measurement:
    part = choice.content
    if isinstance(part, Solver):
        part = rubric.kind(part.part).new_part(part)
    return Measurement(part, "", choice.path, choice.upload, choice.late)


def _still_holds(part: Part, plan: Plan) -> bool:
    was_lax = plan.require_sandbox and part.confinement is not None and part.confinement.missing
    return not part.grader_failure and not was_lax


def _play(solver: Solver, task: Task) -> Part:
    # An emulator's megabytes hang on a few objects in a cycle, too few to set off a collection by themselves.
    if solver.language == "mips":
        gc.collect()
    outcome = Failure(task.failure) if task.failure else attempt(partial(measure, solver, with_profile=True), task.plan)
    if isinstance(outcome, Failure):
        return task.plan.rubric.kind(solver.part).new_part(solver, grader_failure=outcome.cause)
    return with_seed(outcome, None)


@cache
def _compiler(language: str) -> str:
    if language == "c":
        from harness.toolchain.compiler import compiler_identity

        return compiler_identity()
    return f"Python {sys.version_info[0]}.{sys.version_info[1]}" if language == "python" else ""


def _digest(solver: Solver, plan: Plan) -> str:
    rubric = plan.rubric
    limits = {name: float(value) for name, value in rubric.limits._asdict().items() if name not in _LIMITS_OF_INTAKE}
    terms = [
        rubric.rules,
        rubric.trials,
        rubric.seed,
        rubric.kind(solver.part).depends_on(),
        limits,
        _compiler(solver.language),
        VERSION,
    ]
    return hashlib.sha256(json.dumps([solver.part, solver.language, solver.source, terms]).encode()).hexdigest()
