"""From programs to ranked pairs, on several cores. Importing it loads numpy and tree-sitter."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from harness.classroom.grades.isolation import for_each_student
from harness.classroom.store.folder import ClassFolder
from harness.classroom.store.kept_files import key_of
from harness.model.kind import Kind
from harness.similarity.analysis import Analysis, analyse, packed, unpacked, without_lines
from harness.similarity.comparison import Comparison, compare
from harness.similarity.programs import InterruptUse, Program, Starter
from harness.support.errors import GraderError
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
    return [Starter(kind.name, language, text) for language in kind.languages for text in kind.given_texts(language)]


def with_source(program: Program, folder: ClassFolder | None) -> Program:
    """Fills in the source from the folder's measurement, if the program names one."""
    if not (folder and program.measurement):
        return program
    with folder.reading() as opened:
        if not (found := opened.measurement(program.measurement)):
            raise GraderError("it has not been played yet")
    return replace(program, source=found.part.source)


def rank(
    kind: Kind,
    programs: Sequence[Program],
    folder: ClassFolder | None,
    workers: int,
    keeps: bool = False,
    named: Sequence[Starter] = (),
) -> Ranking:
    """Compares the programs of one part. It reuses the analyses cached in `folder`, and with `keeps` adds new ones.

    The starters in `named` count besides the part's own.
    """
    languages = {each.language for each in programs if each.students}
    programs = [each for each in programs if each.language in languages]
    starters = [*starters_of(kind), *(each for each in named if each.part == kind.name)]
    # Fingerprints are made with `hash`, which another Python may compute otherwise.
    terms = ascii([VERSION, sys.version_info[:2], kind.name, starters, kind.interrupt_registers()])
    names = {each: key_of(terms, each.language, each.digest) for each in programs}
    shelf = f"analyses of {kind.name}"
    found = _cached(names, folder, shelf)
    new, problems = [each for each, analysis in found.items() if not analysis], []
    is_long = len(new) >= _FEWEST_FOR_WORKERS
    work = partial(_analysed, kind, starters, folder)
    outcomes = for_each_student(work, _problem, new, workers if is_long else 1, _AHEAD)
    with closing(outcomes), progress_bar(f"Reading {kind.name}", len(new), shown=is_long) as advance:
        for program, outcome in zip(new, outcomes, strict=True):
            if isinstance(outcome, str):
                problems.append(outcome)
            else:
                found[program] = outcome
            advance(1)
    if folder and keeps:
        with folder.writing() as opened:
            opened.keep_only(shelf, list(names.values()))
            for program in new:
                opened.cache(shelf, {names[program]: packed(analysis)} if (analysis := found[program]) else {})
    students = [analysis for each, analysis in found.items() if analysis and each.students]
    known = [analysis for each, analysis in found.items() if analysis and not each.students]
    return Ranking(compare(students, known, starters), problems)


def _cached(names: Mapping[Program, str], folder: ClassFolder | None, shelf: str) -> dict[Program, Analysis | None]:
    found: dict[Program, Analysis | None] = dict.fromkeys(names)
    if folder:
        with folder.reading() as opened:
            for program, name in names.items():
                with suppress(ValueError):
                    found[program] = unpacked(data, program) if (data := opened.cached(shelf, name)) else None
    return found


def _analysed(kind: Kind, starters: list[Starter], folder: ClassFolder | None, program: Program) -> Analysis | str:
    interrupts = {number: InterruptUse(*use) for number, use in kind.interrupt_registers().items()}
    program = replace(with_source(program, folder), interrupts=interrupts)
    return without_lines(analyse(program, starters), kind.given_lines(program.source))


def _problem(program: Program, cause: str) -> Analysis | str:
    return f"{program.part} of {program.label} was not searched for copies: {cause}."
