"""Everybody in a class: those who handed in, under the roster's names, and those whom only the roster has."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from harness.classroom.gradebooks.columns import find_column, not_assigned
from harness.classroom.gradebooks.matching import Submitter, match_students, people_with_key
from harness.classroom.gradebooks.reading import Gradebook, Person
from harness.classroom.grades.course import Identity
from harness.intake.submission import listed
from harness.support.errors import InputError
from harness.support.text import one_line


class Roll:
    def __init__(
        self,
        submitters: Iterable[Identity],
        roster: Gradebook | None = None,
        row_keys: Mapping[str, str] = {},
        excluded: Collection[str] = (),
        strays: Sequence[str] = (),
        assignment: str = "",
    ) -> None:
        """`row_keys` are the rows that staff named, by id. `strays` are files without an owner that may be work."""
        self.roster = roster
        # By id: the rows that take a student's grade, or why there is none.
        self.rows: dict[str, list[Person]] = {}
        self.unmatched: dict[str, str] = {}
        students = {who.id: who for who in submitters}
        if roster:
            self._match(students, roster, row_keys, excluded, strays, assignment)
        # By id, in the order of names.
        self.students = {
            who.id: who for who in sorted(students.values(), key=lambda who: (who.name.casefold(), who.id))
        }

    def _match(
        self,
        students: dict[str, Identity],
        roster: Gradebook,
        row_keys: Mapping[str, str],
        excluded: Collection[str],
        strays: Sequence[str],
        assignment: str,
    ) -> None:
        submitters = [
            Submitter(who.id, who.name, who.layout, who.aliases, row_keys.get(who.id, "")) for who in students.values()
        ]
        matching = match_students(roster, submitters)
        # Matched against nobody, everyone has the id that they had before they handed in.
        nobody = [Submitter("", "", layout) for layout in {each.layout for each in submitters}]
        ids_before = {person: key for key, person in match_students(roster, nobody).absent.items()}
        for key, person in matching.people.items():
            who, before = students[key], ids_before.get(person, key)
            roster_id = "" if before in matching.absent or before in students else before
            students[key] = who._replace(
                name=person.name or who.name, section=person.section or who.section, roster_id=roster_id
            )
        may_be = listed([*(key for key in matching.strangers if key not in excluded), *strays])
        not_set: Collection[Person] = ()
        with suppress(InputError):
            not_set = not_assigned(roster, find_column(roster, assignment))
        absent = {key: person for key, person in matching.absent.items() if person not in not_set}
        for key, person in absent.items():
            students[key] = Identity(key, person.name or key, roster.system, person.section, may_be=may_be)
        self.rows = matching.members | {key: [person] for key, person in absent.items()}
        self.unmatched = matching.problems

    @cached_property
    def by_any_id(self) -> dict[str, Identity]:
        return {key: who for who in self.students.values() for key in who.ids}

    @cached_property
    def _by_loose_id(self) -> dict[str, list[Identity]]:
        found: dict[str, list[Identity]] = {}
        for who in self.students.values():
            for key in set(map(as_a_spreadsheet_keeps_it, who.ids)):
                found.setdefault(key, []).append(who)
        return found

    def find(self, typed: str) -> Identity:
        """The student with this id, as typed or as a spreadsheet left it. Raises InputError if there is none."""
        if typed in self.students:
            return self.students[typed]
        matches = self._by_loose_id.get(as_a_spreadsheet_keeps_it(typed), [])
        if len(matches) != 1:
            who = "several students have" if matches else "no student has"
            raise InputError(f"{who} the id {one_line(typed)}; the ids are in the second column of grades.csv")
        return matches[0]

    def check_match(self, who: Identity, key: str) -> None:
        """Raises InputError unless the key names one row of the roster, and no other submitter has that row."""
        if self.roster is None:
            raise InputError("this class has no roster. Give one with: msweep class --roster FILE")
        if not who.attempt:
            raise InputError(
                f"{one_line(who.id)} has handed in nothing. Name the download's id first, then the roster's"
            )
        found = people_with_key(self.roster, key)
        if len(found) != 1:
            count = "several people in {} have" if found else "nobody in {} has"
            raise InputError(f"{count.format(one_line(self.roster.file))} the id, login or email {one_line(key)}")
        for other, rows in self.rows.items():
            if found[0] in rows and other != who.id and self.students[other].attempt:
                raise InputError(f"{one_line(found[0].name)} has handed in already, as {one_line(other)}")


def as_a_spreadsheet_keeps_it(student_id: str) -> str:
    text = one_line(student_id).removeprefix("'").strip().casefold()
    return found[1].lstrip("0") or "0" if (found := re.fullmatch(r"(\d+)(\.0+)?", text)) else text
