"""From the files, folders and archives that are named for one student to what is graded for each part."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from harness.intake import holds_files
from harness.intake.entries import folder_entries, open_archive
from harness.intake.names import kind_named_in, read_name
from harness.intake.solvers import find_solver
from harness.intake.submission import (
    UNUSABLE,
    File,
    Note,
    Submission,
    choose_files,
    is_named_for_a_part,
    is_untouched_shell,
    kind_for_strays,
    listed,
    missing_part,
    no_part_note,
    starter_note,
)
from harness.model.kind import Kind
from harness.model.parts import Part, Solver, part_name
from harness.model.rubric import Rubric
from harness.support.errors import InputError
from harness.support.headers import apart


def gather(
    names: Sequence[str], rubric: Rubric, expected: Sequence[str], for_platform: bool
) -> tuple[list[Solver | Part], list[Note]]:
    """With `expected` there is an entry for each of those parts, and for no other."""
    wanted = rubric.parts_named(expected)
    # A platform needs a result whatever was handed in, and an expected part needs a score.
    always_scores = for_platform or bool(expected)
    entries: list[Solver | Part] = []
    notes: list[Note] = []
    listings, solvers, unusable = [], [], {}
    strays: list[str] = []
    if rubric.has_own_parts:
        names, notes = _without_replaced_starters(names, rubric)
        strays = _of_no_part(names, rubric)
        names = [name for name in names if name not in strays]
    for name in names:
        if holds_files(name):
            found = _submission_in(Path(name), rubric, expected, for_platform)
            if not (always_scores or any(isinstance(each.content, Solver) for each in found.choices.values())):
                causes = "; ".join(note.message for note in found.notes) or f"it holds {found.listing or 'no files'}"
                raise InputError(f"there is nothing to grade in {name}: {causes}")
            entries += [choice.content for choice in found.choices.values()]
            notes += found.notes
            listings.append(found.listing)
            continue
        listings.append(name)
        try:
            solvers.append(find_solver(name, among(expected, name, rubric)))
        except InputError as error:
            if not (always_scores and os.path.isfile(name) and (for_platform or os.access(name, os.R_OK))):
                raise
            unusable[name] = str(error)

    headers = {name for solver in solvers for name in apart(solver.source)[1]}
    if strays := [name for name in strays if Path(name).name not in headers]:
        notes.insert(0, no_part_note(strays))
    for kind in wanted if expected and not rubric.has_own_parts else ():
        if kind.name not in map(part_name, [*entries, *solvers]):
            solvers = _with_a_file_for(kind, solvers, expected, rubric)
    entries += [solver for solver in solvers if not expected or solver.part in expected]
    for name, cause in unusable.items():
        reading = read_name(Path(name).name, rubric.kinds)
        if reading and reading.part in set(expected) - set(map(part_name, entries)):
            entries.append(rubric.kind(str(reading.part)).unusable_part(cause, name, reading.language))
        elif not expected or (reading and not reading.part):
            notes.append(Note(UNUSABLE, cause))
    present = set(map(part_name, entries))
    # A folder or an archive is a whole submission, and a file stands only for its own part.
    is_whole = expected or not entries or (rubric.has_own_parts and any(map(holds_files, names)))
    missing = [kind for kind in wanted if kind.name not in present and is_whole]
    listing = listings[0] if len(listings) == 1 else listed([each for each in listings if each])
    return entries + [missing_part(kind, listing) for kind in missing], notes


def among(expected: Sequence[str], name: str, rubric: Rubric) -> Rubric:
    """The rubric in which to find a file's part. A file that is named for none of a teacher's is an expected one."""
    if not (rubric.has_own_parts and expected) or is_named_for_a_part(Path(name).name, rubric.kinds):
        return rubric
    return rubric.with_kinds(rubric.parts_named(expected))


def _without_replaced_starters(names: Sequence[str], rubric: Rubric) -> tuple[list[str], list[Note]]:
    """As in a folder, an unchanged starter gives way to another file for its part."""
    solvers: dict[str, Solver] = {}
    for name in names if names[1:] else ():
        with suppress(InputError):
            solvers |= {} if holds_files(name) else {name: find_solver(name, rubric)}
    starters = {name: each.part for name, each in solvers.items() if is_untouched_shell(each.source, rubric)}
    work = {each.part: name for name, each in solvers.items() if name not in starters}
    replaced = {name: starter_note(work[part], name, part) for name, part in starters.items() if part in work}
    return [name for name in names if name not in replaced], list(replaced.values())


def _of_no_part(names: Sequence[str], rubric: Rubric) -> list[str]:
    """The files whose names fit no part, if another's does. One is kept if it can only be the file that is lacking."""
    files = [name for name in names if os.path.isfile(name) and not holds_files(name)]
    readings = {name: read_name(Path(name).name, rubric.kinds) for name in files}
    named = [name for name in files if is_named_for_a_part(Path(name).name, rubric.kinds)]
    taken = {None, *(reading.part for name in named if (reading := readings[name]))}
    others = [name for name in files if named and name not in named]
    return [name for name in others if not (reading := readings[name]) or reading.part in taken]


def _with_a_file_for(kind: Kind, solvers: list[Solver], expected: Sequence[str], rubric: Rubric) -> list[Solver]:
    """A file for no expected part may be for this one, and a file named for another part only as a last resort."""
    spare = [
        each
        for each in solvers
        if each.part not in expected and each.source and kind_for_strays(each.language, expected, rubric) is kind
    ]
    taken = [solver for solver in spare if not kind_named_in(Path(solver.file).name, rubric.kinds)] or spare
    return [solver._replace(part=kind.name) if solver in taken else solver for solver in solvers]


def _submission_in(path: Path, rubric: Rubric, expected: Sequence[str], for_platform: bool) -> Submission:
    limits = rubric.limits
    with ExitStack() as stack:
        try:
            is_folder = path.is_dir()
            entries = folder_entries(path, limits.archive_entries) if is_folder else open_archive(path, limits, stack)
        except InputError as error:
            if not (for_platform and path.exists()):
                raise
            return Submission(notes=[Note(UNUSABLE, str(error))], listing=path.name)
        found = choose_files((File(entry, entry.path[-1]) for entry in entries), rubric, expected)
    if is_folder and not for_platform:
        # So that the replay commands work from where the user stands.
        for part, choice in found.choices.items():
            if isinstance(choice.content, Solver) and (path / choice.path).is_file():
                found.choices[part] = choice._replace(content=choice.content._replace(file=str(path / choice.path)))
    return found
