"""From the files, folders and archives that are named for one student to what is graded for each part."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from harness.errors import InputError
from harness.grading import part_name
from harness.intake import holds_files
from harness.intake.entries import folder_entries, open_archive
from harness.intake.names import part_named_in, read_name
from harness.intake.submission import UNUSABLE, File, Note, Submission, choose_files, listed, missing_part
from harness.result import ASSEMBLY, CONSOLE, HIGH_LEVEL, Part, unusable_part
from harness.rubric import Limits
from harness.solver import Solver, find_solver


def gather(
    names: Sequence[str], limits: Limits, expected: Sequence[str], for_platform: bool
) -> tuple[list[Solver | Part], list[Note]]:
    """With `expected` there is an entry for each of those parts, and for no other."""
    # A platform needs a result whatever was handed in, and an expected part needs a score.
    always_scores = for_platform or bool(expected)
    entries: list[Solver | Part] = []
    notes: list[Note] = []
    listings, solvers, unusable = [], [], {}
    for name in names:
        if holds_files(name):
            found = _submission_in(Path(name), limits, expected, for_platform)
            if not (always_scores or any(isinstance(each.content, Solver) for each in found.choices.values())):
                causes = "; ".join(note.message for note in found.notes) or f"it holds {found.listing or 'no files'}"
                raise InputError(f"there is nothing to grade in {name}: {causes}")
            entries += [choice.content for choice in found.choices.values()]
            notes += found.notes
            listings.append(found.listing)
            continue
        listings.append(name)
        try:
            solvers.append(find_solver(name, limits))
        except InputError as error:
            if not (always_scores and os.path.isfile(name) and (for_platform or os.access(name, os.R_OK))):
                raise
            unusable[name] = str(error)

    if CONSOLE in expected and CONSOLE not in map(part_name, [*entries, *solvers]):
        solvers = _with_console_game(solvers, expected)
    entries += [solver for solver in solvers if not expected or solver.part in expected]
    for name, cause in unusable.items():
        reading = read_name(Path(name).name)
        if reading and reading.part in set(expected) - set(map(part_name, entries)):
            entries.append(unusable_part(str(reading.part), name, cause, reading.language))
        elif not expected or (reading and not reading.part):
            notes.append(Note(UNUSABLE, cause))
    wanted = dict.fromkeys(expected or (() if entries else (HIGH_LEVEL, ASSEMBLY)))
    present = set(map(part_name, entries))
    listing = listings[0] if len(listings) == 1 else listed([each for each in listings if each])
    return entries + [missing_part(part, listing) for part in wanted if part not in present], notes


def _with_console_game(solvers: list[Solver], expected: Sequence[str]) -> list[Solver]:
    """C that is for no other expected part is taken for the console game, one named P1-1 only as a last resort."""
    spare = [solver for solver in solvers if solver.language == "c" and solver.part not in expected]
    taken = [solver for solver in spare if not part_named_in(Path(solver.file).name)] or spare
    return [solver._replace(part=CONSOLE) if solver in taken else solver for solver in solvers]


def _submission_in(path: Path, limits: Limits, expected: Sequence[str], for_platform: bool) -> Submission:
    with ExitStack() as stack:
        try:
            is_folder = path.is_dir()
            entries = folder_entries(path, limits.archive_entries) if is_folder else open_archive(path, limits, stack)
        except InputError as error:
            if not (for_platform and path.exists()):
                raise
            return Submission(notes=[Note(UNUSABLE, str(error))], listing=path.name)
        found = choose_files((File(entry, entry.path[-1]) for entry in entries), limits, expected)
    if is_folder and not for_platform:
        # So that the replay commands work from where the user stands.
        for part, choice in found.choices.items():
            if isinstance(choice.content, Solver) and (path / choice.path).is_file():
                found.choices[part] = choice._replace(content=choice.content._replace(file=str(path / choice.path)))
    return found
