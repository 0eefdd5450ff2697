"""From entrants to ranked pairs. Importing it loads numpy and tree-sitter."""

import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from harness.classroom.entrants import Entrant
from harness.classroom.folder import SEARCH, ClassFolder, digest_of
from harness.classroom.isolation import for_each_student
from harness.model.kind import Kind
from harness.similarity import Analysis, Comparison, InterruptUse, Program, Starter, analyse, compare
from harness.similarity.packing import packed, unpacked
from harness.support.languages import language_of
from harness.support.terminal import progress_bar
from harness.support.version import VERSION

_AHEAD = 16
# Fewer programs are done before workers, or a progress bar, have started.
_FEWEST_FOR_WORKERS = 40


class Ranking(NamedTuple):
    comparison: Comparison
    # The files in SEARCH that hold the analyses.
    analyses: list[str]
    # Sentences on the programs that could not be compared.
    problems: list[str]


def starters_of(kind: Kind) -> list[Starter]:
    files = ((language_of(name), text) for name, text in kind.starter_files().items())
    return [Starter(kind.name, language, text) for language, text in files if language]


def program_of(entrant: Entrant, folder: ClassFolder | None) -> Program:
    """`folder` holds the students' records, if they have any."""
    program = Program(entrant.id, entrant.label, entrant.part, entrant.language, entrant.file, entrant.source)
    if not (folder and entrant.stem):
        return program
    part = next(each.part for each in folder.record(entrant.stem).measurements if each.part.name == entrant.part)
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
    names = {each: digest_of([f"{terms} {each.language} {each.digest}".encode()]) for each in entrants}
    found = {each: _kept(each, folder, name) for each, name in names.items()}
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
                if folder and keeps:
                    folder.write(f"{SEARCH}/{names[entrant]}", packed(outcome))
            advance(1)
    students = [analysis for each, analysis in found.items() if analysis and each.students]
    known = [analysis for each, analysis in found.items() if analysis and not each.students]
    return Ranking(compare(students, known, starters), sorted(set(names.values())), problems)


def _kept(entrant: Entrant, folder: ClassFolder | None, name: str) -> Analysis | None:
    if folder:
        with suppress(OSError, ValueError):
            return unpacked((folder.path / SEARCH / name).read_bytes(), *entrant[:5])
    return None


def _analysed(kind: Kind, starters: list[Starter], folder: ClassFolder | None, entrant: Entrant) -> Analysis | str:
    interrupts = {number: InterruptUse(*use) for number, use in kind.interrupt_registers().items()}
    return analyse(replace(program_of(entrant, folder), interrupts=interrupts), starters)


def _problem(entrant: Entrant, cause: str) -> Analysis | str:
    return f"{entrant.part} of {entrant.label} was not searched for copies: {cause}."
