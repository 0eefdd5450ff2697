"""From entrants to ranked pairs. Importing it loads numpy and tree-sitter."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from harness.classroom.copies.programs import Entrant
from harness.classroom.grades.isolation import for_each_student
from harness.classroom.store.folder import ClassFolder
from harness.classroom.store.kept_files import key_of
from harness.model.kind import Kind
from harness.similarity import Analysis, Comparison, InterruptUse, Program, Starter, analyse, compare
from harness.similarity.analysis import packed, unpacked
from harness.support.errors import GraderError
from harness.support.languages import language_of
from harness.support.terminal import progress_bar
from harness.support.version import VERSION

_AHEAD = 16
# Fewer programs are done before workers, or a progress bar, have started.
_FEWEST_FOR_WORKERS = 40


class Ranking(NamedTuple):
    comparison: Comparison
    # Sentences on the programs that could not be compared.
    problems: list[str]


def starters_of(kind: Kind) -> list[Starter]:
    files = ((language_of(name), text) for name, text in kind.starter_files().items())
    return [Starter(kind.name, language, text) for language, text in files if language]


def program_of(entrant: Entrant, folder: ClassFolder | None) -> Program:
    """`folder` holds the students' measurements, if they have any."""
    program = Program(entrant.id, entrant.label, entrant.part, entrant.language, entrant.file, entrant.source)
    if not (folder and entrant.measurement):
        return program
    with folder.reading() as opened:
        if not (found := opened.measurement(entrant.measurement)):
            raise GraderError("it has not been played yet")
    part = found.part
    return replace(program, source=part.source, executions=part.executions, failures=part.failures())


def rank(
    kind: Kind, entrants: Sequence[Entrant], folder: ClassFolder | None, workers: int, keeps: bool = False
) -> Ranking:
    """Of one part. It uses the analyses that `folder` has, and with `keeps` adds the new ones."""
    languages = {each.language for each in entrants if each.students}
    entrants = [each for each in entrants if each.language in languages]
    starters = starters_of(kind)
    # Fingerprints are made with `hash`, which another Python may compute otherwise.
    terms = ascii([VERSION, sys.version_info[:2], kind.name, starters, kind.interrupt_registers()])
    names = {each: key_of(terms, each.language, each.digest) for each in entrants}
    shelf = f"analyses of {kind.name}"
    found = _cached(names, folder, shelf)
    new, problems = [each for each, analysis in found.items() if not analysis], []
    is_long = len(new) >= _FEWEST_FOR_WORKERS
    work = partial(_analysed, kind, starters, folder)
    outcomes = for_each_student(work, _problem, new, workers if is_long else 1, _AHEAD)
    with closing(outcomes), progress_bar(f"Reading {kind.name}", len(new), shown=is_long) as advance:
        for entrant, outcome in zip(new, outcomes, strict=True):
            if isinstance(outcome, str):
                problems.append(outcome)
            else:
                found[entrant] = outcome
            advance(1)
    if folder and keeps:
        with folder.writing() as opened:
            opened.keep_only(shelf, list(names.values()))
            for entrant in new:
                opened.cache(shelf, {names[entrant]: packed(analysis)} if (analysis := found[entrant]) else {})
    students = [analysis for each, analysis in found.items() if analysis and each.students]
    known = [analysis for each, analysis in found.items() if analysis and not each.students]
    return Ranking(compare(students, known, starters), problems)


def _cached(names: Mapping[Entrant, str], folder: ClassFolder | None, shelf: str) -> dict[Entrant, Analysis | None]:
    found: dict[Entrant, Analysis | None] = dict.fromkeys(names)
    if folder:
        with folder.reading() as opened:
            for entrant, name in names.items():
                with suppress(ValueError):
                    found[entrant] = unpacked(data, *entrant[:5]) if (data := opened.cached(shelf, name)) else None
    return found


def _analysed(kind: Kind, starters: list[Starter], folder: ClassFolder | None, entrant: Entrant) -> Analysis | str:
    interrupts = {number: InterruptUse(*use) for number, use in kind.interrupt_registers().items()}
    return analyse(replace(program_of(entrant, folder), interrupts=interrupts), starters)


def _problem(entrant: Entrant, cause: str) -> Analysis | str:
    return f"{entrant.part} of {entrant.label} was not searched for copies: {cause}."
