"""Everybody in a class: those who handed in, under the roster's names, and those whom only the roster has."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from harness.classroom import history
from harness.classroom.adjust_sheet import as_a_spreadsheet_keeps_it
from harness.classroom.course import Identity
from harness.classroom.decisions import EXCLUDE, MATCH
from harness.classroom.folder import HISTORY, ClassFolder
from harness.classroom.gradebooks import Gradebook, Person, Submitter, match_students, read_gradebook
from harness.classroom.gradebooks.matching import people_with_key
from harness.classroom.history import UNDO, Decision, in_force
from harness.classroom.records import ClassState
from harness.intake.submission import listed
from harness.support.errors import InputError
from harness.support.text import one_line


class Roll(NamedTuple):
    # These three are by id, and the first is in the order of names.
    students: Mapping[str, Identity]
    in_the_roster: Mapping[str, Person] = {}
    # Why a student was not found in the roster.
    unmatched: Mapping[str, str] = {}
    roster: Gradebook | None = None


def remembered_roster(folder: ClassFolder, state: ClassState) -> Gradebook | None:
    if not state.roster_digest:
        return None
    try:
        data = b"".join(folder.chunks(state.roster_digest))
    except OSError:
        raise InputError(f"the copy of {state.roster_name} is gone from {folder.path}. Give --roster again") from None
    return read_gradebook(data, state.roster_name)


def roll_decisions(folder: ClassFolder) -> list[Decision]:
    """Those in force that bear on who is who."""
    with history.reading(folder.path / HISTORY) as entries:
        return in_force(entries.entries(kinds=(MATCH, EXCLUDE, UNDO)))


def roll_of(recorded: Iterable[Identity], roster: Gradebook | None, decisions: Sequence[Decision] = ()) -> Roll:
    students = {who.id: who for who in recorded}
    if roster is None:
        return Roll(_by_name(students))
    row_keys = {each.student: each.values["key"] for each in decisions if each.kind == MATCH}
    submitters = [
        Submitter(who.id, who.name, who.layout, who.aliases, row_keys.get(who.id, ""))
        for who in students.values()
        if who.attempt
    ]
    matching = match_students(roster, submitters)
    # Matched against nobody, everyone has the id that they had before they handed in.
    nobody = [Submitter("", "", layout) for layout in {each.layout for each in submitters}]
    ids_before = {person: key for key, person in match_students(roster, nobody).absent.items()}
    for key, person in matching.people.items():
        who, before = students[key], ids_before.get(person, key)
        is_free = before not in matching.absent and not (before in students and students[before].attempt)
        if is_free:
            students.pop(before, None)
        students[key] = who._replace(
            name=person.name or who.name, section=person.section or who.section, roster_id=before if is_free else ""
        )
    excluded = {each.student for each in decisions if each.kind == EXCLUDE}
    may_be = listed([key for key in matching.strangers if key not in excluded])
    for key, person in matching.absent.items():
        students[key] = Identity(key, person.name or key, roster.system, person.section, may_be=may_be)
    return Roll(_by_name(students), matching.people | matching.absent, matching.problems, roster)


def check_match(roll: Roll, who: Identity, key: str) -> None:
    """Raises InputError unless the key names one row of the roster, and no other submitter has that row."""
    if roll.roster is None:
        raise InputError("this class has no roster. Give one with: msweep class --roster FILE")
    if not who.attempt:
        raise InputError(f"{one_line(who.id)} has handed in nothing. Name the download's id first, then the roster's")
    found = people_with_key(roll.roster, key)
    if len(found) != 1:
        count = "several people in {} have" if found else "nobody in {} has"
        raise InputError(f"{count.format(one_line(roll.roster.file))} the id, login or email {one_line(key)}")
    for other, person in roll.in_the_roster.items():
        if person == found[0] and other != who.id and roll.students[other].attempt:
            raise InputError(f"{one_line(person.name)} has handed in already, as {one_line(other)}")


def _by_name(students: Mapping[str, Identity]) -> dict[str, Identity]:
    return {who.id: who for who in sorted(students.values(), key=lambda who: (who.name.casefold(), who.id))}


class Finder:
    """Finds a student by an id as a person types it or a spreadsheet leaves it."""

    def __init__(self, roll: Roll) -> None:
        self._students = roll.students
        self._alike: dict[str, list[Identity]] = {}
        for who in roll.students.values():
            for key in {as_a_spreadsheet_keeps_it(each) for each in who.ids}:
                self._alike.setdefault(key, []).append(who)

    def find(self, typed: str) -> Identity:
        matches = (
            [self._students[typed]]
            if typed in self._students
            else self._alike.get(as_a_spreadsheet_keeps_it(typed), [])
        )
        if len(matches) != 1:
            who = "several students have" if matches else "no student has"
            raise InputError(f"{who} the id {one_line(typed)}; the ids are in the second column of grades.csv")
        return matches[0]
