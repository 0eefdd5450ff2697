"""Everybody's grade. Each is remembered with a digest of all that it depends on, so only what changed is redone."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

from harness.classroom.course import Course, Identity, Job, identity_of
from harness.classroom.decisions import ITEM
from harness.classroom.feedback import write_reports
from harness.classroom.folder import CACHE, ClassFolder, digest_of, stem_of
from harness.classroom.grades import Grade, grade_of
from harness.classroom.history import Decision
from harness.classroom.isolation import Failure, for_each_student, guarded
from harness.classroom.measuring import Measured, measure_all, up_to_date
from harness.classroom.records import StudentRecord
from harness.classroom.roll import Roll
from harness.classroom.stored import Damaged, load_stored, stored_text
from harness.classroom.style_items import with_their_items
from harness.model.rubric import rubric_text
from harness.support.errors import InputError
from harness.support.terminal import progress_bar
from harness.support.version import VERSION

_AHEAD = 16
# Fewer students are done before workers, or a progress bar, have started.
_FEWEST_FOR_WORKERS = 4

Done = TypeVar("Done")


class SentFile(NamedTuple):
    """A file that feedback can go back in."""

    path: str
    name: str
    # Of its source among the folder's files. Empty if it was not graded.
    digest: str = ""


class Graded(NamedTuple):
    grade: Grade
    files: tuple[SentFile, ...] = ()
    # Of the student's record, and who that says they are.
    record_digest: str = ""
    recorded_as: Identity | None = None
    # Of all else that the grade and the student's own outputs depend on.
    terms_digest: str = ""


@dataclass
class Cache:
    """It may be deleted at any time. A student is in it only while their own outputs are up to date."""

    version: str = ""
    by_stem: dict[str, Graded] = field(default_factory=dict)


def load_cache(folder: ClassFolder) -> dict[str, Graded]:
    """Without the students whose record has changed."""
    with suppress(FileNotFoundError, InputError):
        cache = load_stored(folder.path / CACHE, Cache)
        if cache.version == VERSION:
            return {
                stem: each for stem, each in cache.by_stem.items() if each.record_digest == folder.record_digest(stem)
            }
    return {}


def recorded_students(folder: ClassFolder, cache: Mapping[str, Graded], replaced: Iterable[str] = ()) -> list[Identity]:
    """A damaged record is an error, unless its id is among those that are being `replaced`."""
    found, spared = [], set(map(stem_of, replaced))
    for stem in folder.stems():
        try:
            who = (cache[stem].recorded_as if stem in cache else None) or identity_of(folder.record(stem))
        except Damaged as error:
            if stem in spared:
                continue
            raise InputError(f"{error}. Delete it, or add that student's files to the download") from None
        if who.stem != stem:
            raise InputError(f"{folder.record_path(stem)} is a copy of the file of {who.id}. Move it away")
        found.append(who)
    return found


def jobs_for(course: Course, roll: Roll, decisions: Iterable[Decision]) -> list[Job]:
    """`decisions` are those in force."""
    owners = {key: who.id for who in roll.students.values() for key in who.ids}
    by_student = defaultdict(list)
    for each in decisions:
        by_student[owners.get(each.student)].append(each)
    items = [each for each in by_student[None] if each.kind == ITEM]
    return [Job(course, who, with_their_items(by_student[who.id], items)) for who in roll.students.values()]


def _terms_digests(jobs: Sequence[Job]) -> dict[str, str]:
    if not jobs:
        return {}
    course = jobs[0].course
    rubric = course.rubric.with_puzzle_beside()
    shared = digest_of([ascii([rubric_text(rubric), rubric.puzzle.text, course.named_parts, course.parts]).encode()])
    return {job.who.stem: digest_of([ascii([shared, job.who, job.decisions]).encode()]) for job in jobs}


def _still_valid(cache: Mapping[str, Graded], digests: Mapping[str, str]) -> dict[str, Graded]:
    return {stem: each for stem, each in cache.items() if each.terms_digest == digests.get(stem)}


def current_grades(jobs: Sequence[Job], cache: Mapping[str, Graded]) -> list[Grade]:
    """Writes nothing and plays nothing."""
    valid = _still_valid(cache, _terms_digests(jobs))
    return [
        valid[job.who.stem].grade if job.who.stem in valid else grade_of(unplayed_record(job), job)[0] for job in jobs
    ]


def unplayed_record(job: Job) -> StudentRecord:
    return up_to_date(job.record(), job, unplayed="it has not been played yet")[0]


def measured(jobs: Sequence[Job], workers: int, is_thorough: bool) -> tuple[list[Job], list[Measured]]:
    """The jobs come back with the failures that they met."""
    outcomes = _with_progress("Playing", len(jobs), measure_all(jobs, workers, is_thorough))
    return [job._replace(failure=each.failure) for job, each in zip(jobs, outcomes, strict=True)], outcomes


def update(folder: ClassFolder, jobs: Sequence[Job], cache: Mapping[str, Graded], workers: int) -> list[Graded]:
    """Plays and writes for the students whose outputs are out of date. Call it with the folder opened."""
    digests = _terms_digests(jobs)
    valid = _still_valid(cache, digests)
    stale = [job for job in jobs if job.who.stem not in valid]
    workers = workers if len(stale) >= _FEWEST_FOR_WORKERS else 1
    return _rewrite(folder, jobs, measured(stale, workers, is_thorough=False)[0], valid, digests, workers)


def rewrite_all(folder: ClassFolder, jobs: Sequence[Job], workers: int) -> list[Graded]:
    """For students who have been measured. Call it with the folder opened."""
    digests = _terms_digests(jobs)
    return _rewrite(folder, jobs, jobs, _still_valid(load_cache(folder), digests), digests, workers)


def _rewrite(
    folder: ClassFolder,
    jobs: Sequence[Job],
    chosen: Sequence[Job],
    valid: dict[str, Graded],
    digests: Mapping[str, str],
    workers: int,
) -> list[Graded]:
    if len(valid) < len(jobs):
        # If this is cut short and the change is then undone, the old entries must not vouch for the new outputs.
        folder.write(CACHE, stored_text(Cache(VERSION, valid)))
    outcomes = for_each_student(_write_student, _write_not_graded, chosen, workers, _AHEAD)
    for each in _with_progress("Writing", len(chosen), outcomes):
        valid[each.grade.who.stem] = each._replace(terms_digest=digests[each.grade.who.stem])
    by_stem = {job.who.stem: valid[job.who.stem] for job in jobs}
    folder.write(CACHE, stored_text(Cache(VERSION, by_stem)))
    return list(by_stem.values())


def _write_student(job: Job) -> Graded:
    if job.failure:
        return _write_not_graded(job, job.failure)
    folder, record = job.course.folder, job.record()
    grade, result = grade_of(record, job)
    write_reports(folder, grade, result)
    return Graded(grade, _sent_files(record, folder), folder.record_digest(job.who.stem), identity_of(record))


def _write_not_graded(job: Job, cause: str) -> Graded:
    folder = job.course.folder
    grade, result = grade_of(job.who.bare_record._replace(damage=cause), job)
    if isinstance(guarded(partial(write_reports, folder, grade), result), Failure):
        # Those of an earlier run would show a grade that no longer stands.
        folder.drop_reports([job.who.id])
    return Graded(grade, record_digest=folder.record_digest(job.who.stem))


def _sent_files(record: StudentRecord, folder: ClassFolder) -> tuple[SentFile, ...]:
    """The graded files of the newest attempt, or with none of those, all of its files."""
    newest = [SentFile("/".join(file.path), file.name) for each in record.attempts[-1:] for file in each.files]
    graded = [
        SentFile(each.path, each.part.file, folder.keep([each.part.source.encode()]) if each.part.source else "")
        for each in record.measurements
        if each.path and (not newest or any(f"{each.path}/".startswith(f"{file.path}/") for file in newest))
    ]
    return tuple(graded or newest)


def _with_progress(label: str, total: int, outcomes: Generator[Done, None, None]) -> list[Done]:
    done = []
    with closing(outcomes), progress_bar(label, total, shown=total >= _FEWEST_FOR_WORKERS) as advance:
        for outcome in outcomes:
            done.append(outcome)
            advance(1)
    return done
