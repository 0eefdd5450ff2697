"""One student's files: which of them is graded for each part, and what a person should know about the choice."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from harness.intake.entries import A_FOLDER, AN_UNREADABLE_FOLDER, Entry, Unreadable, inner_entries
from harness.intake.members import Allowance
from harness.intake.names import Fit, Reading, fit_for, is_a_projects_folder, is_called, is_from_staff, read_name
from harness.intake.solvers import header_text, kind_recognising, source_text, with_own_headers
from harness.model.kind import Kind
from harness.model.parts import Diagnostic, Part, Solver, Topic
from harness.model.rubric import FILE_NAME, Rubric
from harness.support.errors import InputError
from harness.support.headers import apart
from harness.support.languages import language_of
from harness.support.text import MIB, size_in_words

MISSING, MISNAMED, AMBIGUOUS, UNUSABLE = "missing", "misnamed", "ambiguous", "unusable"
NO_PART = "no-part"
MOST_NAMED = 5
_MOST_ARCHIVES = 20
# Choosing among a student's files reads at most this many sources of the largest size. Small files cost time too.
_MOST_SOURCES_SEARCHED, _LEAST_BYTES_A_FILE = 16, 1024
# What a file holds, the best first.
_WORK, _SHELL, _NO_SOURCE = range(3)


class NoSuchFile(InputError):
    """None of the files has the name that staff picked."""


class Note(NamedTuple):
    kind: str
    message: str
    # Empty if it is about the whole submission.
    part: str = ""


class File(NamedTuple):
    entry: Entry
    # As the student called it.
    name: str
    # Orders one student's attempts, also across downloads: the larger, the newer. It is 0 if unknown.
    upload: int = 0
    # The system's own word on lateness, if it gives one.
    late: bool | None = None
    is_in_students_archive: bool = False
    # When it was handed in. It is naive if the system gives no zone.
    time: datetime | None = None
    # The top-level name in the download, which returned feedback must reuse.
    download_name: str = ""
    # The student's own due time, if the system gives one.
    due: datetime | None = None


class Choice(NamedTuple):
    # A Part if the file cannot be used.
    content: Solver | Part
    path: str
    # These four, and `due`, are the chosen File's.
    upload: int = 0
    late: bool | None = None
    time: datetime | None = None
    download_name: str = ""
    # How well the file's name suits the part.
    fit: Fit = Fit.USUAL_NAME
    # Whether it is a starter file as the kit has it, under any name.
    is_shell: bool = False
    due: datetime | None = None


@dataclass
class Submission:
    choices: dict[str, Choice] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    # Every file, for the message about a missing part.
    listing: str = ""
    # Why a file could not be read through no fault of the student's.
    damage: str = ""


def listed(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(name[-200:] for name in names[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def is_named_for_a_part(name: str, kinds: Sequence[Kind]) -> bool:
    reading = read_name(name, kinds)
    return bool(reading and reading.part and reading.fit != Fit.EXTENSION_ONLY)


def no_part_note(names: Sequence[str]) -> Note:
    words = "belong to no part, and were" if names[1:] else "belongs to no part, and was"
    return Note(NO_PART, f"{listed(names)} {words} not graded")


def starter_note(taken: str, starter: str, part: str) -> Note:
    return Note(MISNAMED, f"{taken} was graded for {part}, because {starter} is the starter, unchanged", part)


def missing_part(kind: Kind, listing: str) -> Part:
    found = f"The submission holds {listing}." if listing else "The submission holds no files."
    return kind.unusable_part(f"no file was submitted for {kind.name}. {found}")


def add_notes(parts: Sequence[Part], notes: Sequence[Note]) -> None:
    """Makes the notes diagnostics, which every report shows. Why a part has no file that can be used is an error."""
    for part in parts:
        said = {diagnostic.message for diagnostic in part.diagnostics}
        part.diagnostics[:0] = [
            Diagnostic("note", note.message, topic=Topic.FILES)
            if part.has_program or note.kind == NO_PART
            else Diagnostic("error", note.message)
            for note in notes
            if note.message not in said and (note.part == part.name or (not note.part and _carries(part, note, parts)))
        ]


def _carries(part: Part, note: Note, parts: Sequence[Part]) -> bool:
    """A note on the whole submission goes to the first part, and to each whose lack of a file it may explain."""
    return part is parts[0] or not (part.has_program or note.kind == NO_PART)


def kind_for_strays(language: str, expected: Sequence[str], rubric: Rubric) -> Kind | None:
    """The part that takes any file in this language, because it was asked for instead of the language's usual part."""
    usual, *others = [kind for kind in rubric.kinds if language in kind.languages]
    return None if usual.name in expected else next((kind for kind in others if kind.name in expected), None)


def is_untouched_shell(source: str, rubric: Rubric) -> bool:
    """Whether the file is one of the starter files, apart from spacing and, in assembly, comments."""
    source = apart(source)[0]
    words, code = source.split(), re.sub("#.*", "", source).split()
    return any(
        shell == (code if is_assembly else words) for kind in rubric.kinds for is_assembly, shell in _shells_of(kind)
    )


@lru_cache
def _shells_of(kind: Kind) -> list[tuple[bool, list[str]]]:
    """Whether each starter file is assembly, and its words."""
    files = ((language_of(name) == "mips", text) for name, text in kind.starter_files().items())
    return [(is_assembly, (re.sub("#.*", "", text) if is_assembly else text).split()) for is_assembly, text in files]


def choose_files(
    files: Iterable[File], rubric: Rubric, parts: Sequence[str] = (), picked: Mapping[str, str] | None = None
) -> Submission:
    """Looks only for `parts`, if any are given. `picked` holds the name of the file that staff chose for a part."""
    with ExitStack() as stack:
        return _Chooser(rubric, stack).choose(files, parts or [kind.name for kind in rubric.kinds], picked or {})


def paths_within(files: Iterable[File], rubric: Rubric) -> list[str]:
    """Of every file that staff can pick, with those inside archives."""
    with ExitStack() as stack:
        found = _Chooser(rubric, stack).unpacked(files)
        return [file.entry.shown for file in found if not file.entry.refusal and not file.entry.is_archive]


def headers_called(name: str, files: Iterable[File], rubric: Rubric) -> list[tuple[File, str]]:
    """The readable headers of that name that lie nearest the top, with their texts."""
    found: list[tuple[File, str]] = []
    with ExitStack() as stack:
        for file in sorted(_Chooser(rubric, stack).unpacked(files), key=_depth):
            if is_called(file.name, name) and not file.entry.refusal and len(found) < MOST_NAMED:
                with suppress(InputError):
                    found.append((file, header_text(file.entry.read(rubric.limits.source_kib << 10), file.name)))
    return [(file, text) for file, text in found if _depth(file) == _depth(found[0][0])]


class _Chooser:
    def __init__(self, rubric: Rubric, stack: ExitStack) -> None:
        self._rubric = rubric
        self._limits = limits = rubric.limits
        self._stack = stack
        self._found = Submission()
        self._archives_left = _MOST_ARCHIVES
        self._allowance = Allowance(limits)
        self._largest_source = limits.source_kib << 10
        self._most_searched = _MOST_SOURCES_SEARCHED * max(self._largest_source, MIB)
        self._searched = 0
        self._states: dict[File, int] = {}
        self._files: list[File] = []
        self._headers: set[str] = set()

    def choose(self, given: Iterable[File], parts: Sequence[str], picked: Mapping[str, str]) -> Submission:
        self._files = files = sorted(self.unpacked(given), key=_depth)
        found = self._found
        found.listing = listed([file.entry.shown for file in files])
        if refused := [f"{file.entry.shown} {file.entry.refusal}" for file in files if file.entry.refusal]:
            found.notes.append(Note(UNUSABLE, f"not read: {listed(refused)}"))
        readable = (file for file in files if not file.entry.refusal)
        readings = [(file, reading) for file in readable if (reading := self._reading(file, parts))]
        foreign = self._of_other_projects(readings)
        readings = [(file, reading) for file, reading in readings if file not in foreign]
        # What is left of the kit beside a student's work is no part of it, unless they gave it a part's own name.
        if any(self._state(file) == _WORK for file, _ in readings):
            readings = [
                (file, reading)
                for file, reading in readings
                if reading.fit == Fit.USUAL_NAME or self._state(file) != _SHELL
            ]
        for part in parts:
            if part in picked:
                file = _picked_file(files, picked[part])
                found.choices[part] = self._choice(
                    file, part, language_of(file.name) or self._rubric.kind(part).languages[0]
                )
            elif candidates := [(file, reading) for file, reading in readings if reading.part == part]:
                refuses = self._rubric.kind(part).refuses
                allowed = [(file, reading) for file, reading in candidates if not refuses(reading.language)]
                found.choices[part] = self._best(part, _in_order(allowed or candidates, self._state))
        lacking = [part for part in parts if part not in found.choices or found.choices[part].is_shell]
        passed_over = [file.entry.shown for file, part in foreign.items() if part in lacking and part not in picked]
        if strays := self._of_no_part(files) if self._rubric.has_own_parts else passed_over:
            found.notes.append(no_part_note(strays))
        if note := _from_separate_folders(found.choices):
            found.notes.append(note)
        return found

    def _of_other_projects(self, readings: Sequence[tuple[File, Reading]]) -> dict[File, str]:
        """The files that are named for no part, lie away from the work, and do not show that they belong to it.

        The work is where the kit is, or a file with a part's name. For a teacher's own part, depth decides.
        """
        marks = [file for file, reading in readings if reading.fit == Fit.USUAL_NAME]
        marks += [file for file in self._files if file.name == FILE_NAME]
        tops = {file.upload: _depth(file) for file in sorted(marks, key=_depth, reverse=True)}
        near = {(file.upload, file.entry.path[:steps]) for file in marks for steps in range(_depth(file))}
        foreign = {}
        for file, (part, _, fit, _) in readings:
            if not (part and fit == Fit.EXTENSION_ONLY and file.upload in tops):
                continue
            kind = self._rubric.kind(part)
            if kind.keys is not None:
                is_foreign = _depth(file) > tops[file.upload]
            else:
                text = "" if (file.upload, file.entry.path[:-1]) in near else self._text_or_nothing(file)
                is_foreign = bool(text) and not kind.could_score(text)
            if is_foreign:
                foreign[file] = part
        return foreign

    def _of_no_part(self, files: Sequence[File]) -> list[str]:
        kinds, chosen = self._rubric.kinds, {choice.path for choice in self._found.choices.values()} | self._headers
        return [
            file.entry.shown
            for file in files
            if not (file.entry.refusal or file.entry.is_archive or file.entry.shown in chosen)
            and not file.name.endswith(".o")
            and not (is_from_staff(file.name, kinds) or is_named_for_a_part(file.name, kinds))
        ]

    def _state(self, file: File) -> int:
        if file not in self._states:
            is_by_name_alone = self._searched > self._most_searched
            if text := self._text_or_nothing(file):
                self._states[file] = _SHELL if is_untouched_shell(text, self._rubric) else _WORK
            else:
                self._states[file] = _WORK if is_by_name_alone else _NO_SOURCE
        return self._states[file]

    def unpacked(self, files: Iterable[File]) -> Iterator[File]:
        for file in files:
            entry = file.entry
            if entry.path[-1] == A_FOLDER:
                continue
            if entry.refusal or not (entry.is_archive or entry.path[-1] == AN_UNREADABLE_FOLDER):
                yield file
                continue
            try:
                self._archives_left -= 1
                if self._archives_left < 0:
                    raise InputError(f"the submission holds more than the limit of {_MOST_ARCHIVES} archives")
                inside = inner_entries(entry, self._limits, self._stack, self._allowance)
            except InputError as error:
                self._blame(file, error)
                self._note_once(Note(UNUSABLE, str(error)))
                yield file
                continue
            yield from self.unpacked(
                file._replace(entry=each, name=each.path[-1], is_in_students_archive=True) for each in inside
            )

    def _note_once(self, note: Note) -> None:
        if note not in self._found.notes:
            self._found.notes.append(note)

    def _blame(self, file: File, error: InputError) -> None:
        if isinstance(error, Unreadable) and not file.is_in_students_archive:
            self._found.damage = str(error)

    def _text(self, file: File) -> str:
        return source_text(file.entry.read(self._largest_source), file.name)

    def _text_or_nothing(self, file: File) -> str:
        if self._searched > self._most_searched:
            most = size_in_words(self._most_searched)
            self._note_once(Note(UNUSABLE, f"the sources pass the limit of {most}, so some were judged by name alone"))
            return ""
        if file.entry.size <= self._largest_source:
            self._searched += max(file.entry.size, _LEAST_BYTES_A_FILE)
        try:
            return self._text(file)
        except InputError as error:
            if isinstance(error, Unreadable) and file.is_in_students_archive:
                # Its stated size says nothing of the work that it took.
                self._searched += self._largest_source
            self._blame(file, error)
            return ""

    def _reading(self, file: File, parts: Sequence[str]) -> Reading | None:
        reading = None if file.entry.is_archive else read_name(file.name, self._rubric.kinds)
        if reading is None or reading.part:
            return reading
        if self._rubric.has_own_parts:
            return None
        text = self._text_or_nothing(file)
        kind = kind_recognising(text, reading.language, self._rubric.kinds)
        usual = next(each for each in self._rubric.kinds if reading.language in each.languages)
        if usual.is_usual and (kind is None or kind is usual):
            # A solver that is too broken to be recognised is still graded. Scripts and helper files are not.
            kind = usual if "solver" in text else None
        if kind is None or kind.name not in parts:
            kind = kind_for_strays(reading.language, parts, self._rubric)
        return Reading(kind.name, reading.language, *fit_for(kind, file.name)) if kind else None

    def _header(self, source: File, name: str) -> str | None:
        """The newest file of that name beside the source."""
        beside = (file for file in self._files if file.entry.path[:-1] == source.entry.path[:-1])
        if not (named := [file for file in beside if is_called(file.name, name)]):
            return None
        file = max(named, key=lambda each: (each.upload, each.name == name, each.entry.modified))
        self._headers.add(file.entry.shown)
        return header_text(file.entry.read(self._largest_source), file.name)

    def _choice(self, file: File, part: str, language: str) -> Choice:
        content: Solver | Part
        try:
            content = Solver(part, file.name, language, self._text(file))
            content = with_own_headers(content, self._rubric.kind(part), lambda name: self._header(file, name))
        except InputError as error:
            self._blame(file, error)
            self._found.notes.append(Note(UNUSABLE, str(error), part))
            content = self._rubric.kind(part).unusable_part(str(error), file.name, language)
        fit = fit_for(self._rubric.kind(part), file.name)[0]
        is_shell = isinstance(content, Solver) and is_untouched_shell(content.source, self._rubric)
        return Choice(
            content, file.entry.shown, file.upload, file.late, file.time, file.download_name, fit, is_shell, file.due
        )

    def _best(self, part: str, candidates: list[tuple[File, Reading]]) -> Choice:
        (best, reading), *others = candidates
        choice = self._choice(best, part, reading.language)
        is_usable = isinstance(choice.content, Solver)
        starters = (file for file, other in others if other.fit == Fit.USUAL_NAME and self._state(file) == _SHELL)
        # A starter that lies deeper, as the kit's own copy does, would not have been taken in any case.
        starters = (file for file in starters if file.upload == best.upload and _depth(file) <= _depth(best))
        if is_usable and not choice.is_shell and (starter := next(starters, None)):
            self._found.notes.append(starter_note(choice.path, starter.entry.shown, part))
        elif is_usable and not reading.is_exact:
            name = best.name if best.upload else choice.path
            self._found.notes.append(Note(MISNAMED, f"{name} was taken for {self._rubric.kind(part).usual_file}", part))
        rivals = [
            file.entry.shown
            for file, other in others
            if (not is_usable or _is_rival(file, other, best, reading))
            and self._state(file) != _SHELL
            and self._text_or_nothing(file) not in ("", apart(choice.content.source)[0])
        ]
        if rivals:
            self._found.notes.append(Note(AMBIGUOUS, f"{choice.path} was taken, and not {listed(rivals)}", part))
        return choice


def _in_order(candidates: list[tuple[File, Reading]], state: Callable[[File], int]) -> list[tuple[File, Reading]]:
    """Work before shells, and a name like the part's before any other. Among equals the newest upload comes first."""

    def precedence(candidate: tuple[File, Reading]) -> tuple[object, ...]:
        file, reading = candidate
        age = (len(file.entry.path), -file.entry.modified)
        # Among files of one age, P1-2-10 is a later copy than P1-2-9, and that than P1-2.
        copy = (-len(file.name), [-ord(letter) for letter in file.name]) if reading.is_exact else (0, [])
        return state(file), max(reading.fit, Fit.SIMILAR_NAME), -file.upload, reading.fit, age, reading.language, copy

    return sorted(candidates, key=precedence)


def _depth(file: File) -> int:
    return len(file.entry.path)


def _is_rival(file: File, reading: Reading, best: File, best_reading: Reading) -> bool:
    """Whether the student may have meant `file`."""
    if best_reading.fit != Fit.USUAL_NAME:
        return reading.fit <= max(best_reading.fit, Fit.EXTENSION_ONLY)
    if file.upload < best.upload:
        # It has simply been replaced.
        return reading.language != best_reading.language
    return reading.fit <= Fit.SIMILAR_NAME or (reading.fit == Fit.EXTENSION_ONLY and file.upload > best.upload)


def _from_separate_folders(choices: Mapping[str, Choice]) -> Note | None:
    """A sign that a folder of several students was taken for one."""
    paths = [choice.path for choice in choices.values() if not choice.upload]
    places = {tuple(step for step in path.split("/")[:-1] if not is_a_projects_folder(step)) for path in paths}
    return (
        Note(AMBIGUOUS, f"{listed(paths)} are in separate folders, and were taken as one student's")
        if len(places) > 1
        else None
    )


def answers_to(wanted: str, name: str, path: str) -> bool:
    """Whether staff who write `wanted` may mean the file with this name and path."""
    wanted = wanted.replace("\\", "/").casefold()
    return wanted == name.casefold() or f"/{path}".casefold().endswith(f"/{wanted}")


def _picked_file(files: Sequence[File], name: str) -> File:
    matches = [file for file in files if file.entry.shown == name]
    matches = matches or [file for file in files if answers_to(name, file.name, file.entry.shown)]
    if len(matches) == 1:
        return matches[0]
    shown = listed([file.entry.shown for file in matches or files])
    raise (
        InputError(f"{name} may be any of {shown}") if matches else NoSuchFile(f"there is no file {name} among {shown}")
    )
