"""Grading what one student hands in: files, a folder or an archive."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from harness.errors import InputError
from harness.grading import Plan, grade, part_name
from harness.intake import holds_files
from harness.intake.entries import folder_entries, open_archive
from harness.intake.submission import UNUSABLE, File, Note, Submission, choose_files, missing_part
from harness.result import ASSEMBLY, HIGH_LEVEL, Diagnostic, Part, Result
from harness.rubric import Limits
from harness.solver import Solver, find_solver


def grade_arguments(
    names: Sequence[str], plan: Plan, expected: Sequence[str], rubric_file: str, for_platform: bool
) -> Result:
    """A platform needs a result whatever was handed in, so there an unusable submission scores zero."""
    limits = plan.rubric.limits
    entries: list[Solver | Part] = []
    notes: list[Note] = []
    listing = None
    for name in names:
        if holds_files(name):
            found = _submission_in(Path(name), limits, expected, for_platform)
        else:
            try:
                entries.append(find_solver(name, limits))
                continue
            except InputError as error:
                if not (for_platform and os.path.isfile(name)):
                    raise
                found = Submission(notes=[Note(UNUSABLE, str(error))], listing=name)
        if not (for_platform or expected or any(isinstance(each.content, Solver) for each in found.choices.values())):
            causes = "; ".join(note.message for note in found.notes) or f"it holds {found.listing or 'no files'}"
            raise InputError(f"there is nothing to grade in {name}: {causes}")
        entries += [choice.content for choice in found.choices.values()]
        notes += found.notes
        listing = found.listing
    if listing is not None:
        present = set(map(part_name, entries))
        wanted = dict.fromkeys(expected or (() if entries else (HIGH_LEVEL, ASSEMBLY)))
        entries += [missing_part(part, listing) for part in wanted if part not in present]
    result = grade(entries, plan, expected, rubric_file)
    add_notes([part for part, _ in result.parts], notes)
    return result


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


def add_notes(parts: Sequence[Part], notes: Sequence[Note]) -> None:
    """Makes the notes diagnostics, which every report shows. Why a part has no file that can be used is an error."""
    for part in parts:
        said = {diagnostic.message for diagnostic in part.diagnostics}
        is_empty = not part.source and not part.trials
        part.diagnostics[:0] = [
            Diagnostic("error" if is_empty else "note", note.message)
            for note in notes
            if note.message not in said
            and (note.part == part.name or (not note.part and (is_empty or part is parts[0])))
        ]
