"""Which person of a gradebook each student of a download is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from harness.classroom.gradebooks.reading import Gradebook, Person
from harness.classroom.gradebooks.systems import ANONYMOUS, CANVAS, MOODLE, PARTICIPANT
from harness.intake.downloads.layouts import SYSTEMS, WITH_OWN_IDS
from harness.intake.submission import listed

# The ids in these downloads mean nothing outside their own system, and may equal somebody's student number by chance.
_PRIVATE_IDS = {ANONYMOUS, *WITH_OWN_IDS}
# The fields of a Person that come nearest to the id which a layout gives.
_USUAL_IDS = {name: layout.roster_fields for name, layout in SYSTEMS.items() if layout.roster_fields}
# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"})
_MOST_WORDS = 12
_ASCII_WORD = re.compile("[a-z0-9]+")


class Submitter(NamedTuple):
    id: str
    name: str
    # As the download's Student has it.
    layout: str
    # Other keys that the downloads gave: a login, an email, a student number.
    aliases: Sequence[str] = ()
    # Any key of the row that staff say is theirs.
    row_key: str = ""


class Matching(NamedTuple):
    # By the submitter's id. A group is not here.
    people: dict[str, Person]
    # Who handed in nothing, by the id that they should get. It is no submitter's id. Somebody who may be one of the
    # unmatched submitters is not here, and so keeps their cell.
    absent: dict[str, Person]
    # By the submitter's id, why they are not in `members`.
    problems: dict[str, str]
    # The ids of the submitters whose work may be that of anybody who is absent.
    strangers: list[str]
    # For every matched submitter, the rows that take their grade: their own, or each member's if they are a group.
    members: dict[str, list[Person]]


def match_students(book: Gradebook, students: Sequence[Submitter]) -> Matching:
    """Finds each submitter's row. Give it everybody who handed in, the excluded too, in any order."""
    index = _Index(book)
    groups = _moodles_groups(book, index, students)
    members: dict[str, list[Person]] = {}
    problems = {}
    claims: dict[Person, list[tuple[Submitter, bool]]] = defaultdict(list)
    in_doubt: set[Person] = set()
    strangers = []
    for student in sorted(students, key=lambda student: student.id):
        if student.id in groups:
            for person in groups[student.id]:
                claims[person].append((student, False))
            if not groups[student.id]:
                problems[student.id] = f"this seems to be a group, but no one group of {book.file} has its name"
                strangers.append(student.id)
            in_doubt.update(groups[student.id])
            continue
        by_key = index.by_key(student)
        # An id of this very system that the gradebook lacks is never matched by name, which may be a namesake's.
        lacks_own_key = student.layout == book.system and bool(book.description.download_key) and not by_key
        found = by_key or index.by_name(student)
        if len(found) == 1 and not lacks_own_key:
            claims[found[0]].append((student, bool(by_key)))
        else:
            problems[student.id] = _why_unmatched(book, student, found, lacks_own_key)
            if lacks_own_key or not found:
                strangers.append(student.id)
        in_doubt.update(found)
    for person, claimants in claims.items():
        surest = [student for student, by_key in claimants if by_key] or [student for student, _ in claimants]
        for student, _ in claimants:
            if surest == [student]:
                members.setdefault(student.id, []).append(person)
            else:
                others = listed([other.id for other, _ in claimants if other.id != student.id])
                problems[student.id] = f"line {person.line} of {book.file} also fits {others}"
                strangers.append(student.id)
    if any(student.layout == ANONYMOUS for student in students):
        in_doubt.update(book.people)
    absent = _with_ids(book, [person for person in book.people if person not in in_doubt], students)
    people = {key: rows[0] for key, rows in members.items() if key not in groups}
    real = [student for student in students if not _is_test_student(book, student)]
    in_question = {student.id for student in real} & (set(strangers) - members.keys())
    in_question.update(_canvass_groups(real, people))
    unmatched = {key: problems[key] for key in sorted(problems) if key not in members}
    return Matching(people, absent, unmatched, sorted(in_question), members)


def people_with_key(book: Gradebook, key: str) -> list[Person]:
    return _Index(book).by_key(Submitter("", "", "", row_key=key))


def _canvass_groups(students: Sequence[Submitter], people: dict[str, Person]) -> list[str]:
    """Canvas gives a group's name with one member's id, so the other members seem absent."""
    numbered = [each for each in students if each.layout == CANVAS]
    renamed = [each.id for each in numbered if each.id not in people or not _is_named(people[each.id], each.name)]
    # A student may have changed their name or left, but not most of a class.
    return renamed if 2 * len(renamed) > len(numbered) else []


def _moodles_groups(book: Gradebook, index: "_Index", students: Sequence[Submitter]) -> dict[str, list[Person]]:
    """The members of each submitter that is a group, or none if they are unknown. Its id is no participant's."""
    if book.system != MOODLE:
        return {}
    teams: dict[str, list[Person]] = defaultdict(list)
    for person in book.people:
        if person.section:
            teams[person.section].append(person)
    # A folder's name has spaces for underscores, and lacks what a file's name may not hold.
    spelled = defaultdict(list)
    for team in teams:
        for spelling in {team.replace("_", " "), f"/{''.join(_words(team))}"}:
            spelled[spelling].append(team)
    # Blind marking has the identifier's word for every name.
    identifiers = (PARTICIPANT.fullmatch(row.cell(book.places["id"])) for row in book.table.rows)
    blind = next((found["word"] for found in identifiers if found), "")
    numbered = [each for each in students if each.layout == MOODLE]
    others = [
        each
        for each in numbered
        if each.name != blind and not any(_is_named(row, each.name) for row in index.with_id(each.id))
    ]
    named = {each.id: spelled.get(each.name) or spelled.get(f"/{''.join(_words(each.name))}", []) for each in others}

    def may_be_a_person(student: Submitter) -> bool:
        words = set(_words(unaccented(student.name)))
        rows = index.with_id(student.id)
        return any(words & set(_words(unaccented(row.name))) for row in rows) or bool(index.by_name(student))

    # An assignment is for groups or it is not. Names that are nobody's tell so even if the groups cannot be read.
    if not any(named.values()) and 2 * sum(not may_be_a_person(each) for each in others) <= len(numbered):
        return {}
    groups = {}
    for each in others:
        if each.row_key and not any(named.values()):
            continue
        fitting = [person.section for person in index.by_key(each)] if each.row_key else named[each.id]
        groups[each.id] = teams.get(fitting[0], []) if len(fitting) == 1 else []
    return groups


def _is_named(person: Person, name: str) -> bool:
    if person.name == name:
        return True
    theirs, given = unaccented(person.name), unaccented(name)
    return "".join(_words(theirs)) == given or bool(_forms(theirs) & _spellings(given))


class _Index:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._tables: dict[str, dict[str, list[Person]]] = {}

    def _table(self, field: str) -> dict[str, list[Person]]:
        """One lookup table of the people, made when it is first needed."""
        if field not in self._tables:
            table = self._tables[field] = defaultdict(list)
            for person in self._book.people:
                for key in _keys_of(person, field):
                    table[key].append(person)
        return self._tables[field]

    def _any_of(self, fields: Iterable[str], keys: Sequence[str]) -> list[Person]:
        return sorted({person for field in fields for key in keys for person in self._table(field).get(key, ())})

    def with_id(self, key: str) -> list[Person]:
        return self._table("id").get(key, [])

    def _keyed(self, fields: Sequence[str], keys: Sequence[str]) -> list[Person]:
        loose = (f"loose {field}" for field in fields)
        return self._any_of(fields, keys) or self._any_of(loose, [_loose(key) for key in keys])

    def by_key(self, student: Submitter) -> list[Person]:
        if student.row_key:
            return self._keyed(("id", "number", "login", "email"), [student.row_key])
        own_key = self._book.description.download_key
        if student.layout == self._book.system and own_key:
            return self._keyed([own_key], [student.id])
        ids = [] if student.layout in _PRIVATE_IDS else [student.id]
        fields, keys = ("number", "login", "email"), [*ids, *student.aliases]
        # Folders are often named for Canvas's ids.
        is_folder = student.layout not in (*_PRIVATE_IDS, *_USUAL_IDS)
        return (
            self._keyed((*fields, "id") if is_folder else fields, ids)
            or self._keyed(fields, student.aliases)
            or self._any_of(["bare login"], [_loose(key.split("@")[0]) for key in keys if "@" in key])
            or self._any_of(["mailbox"], [_loose(key) for key in keys])
        )

    def by_name(self, student: Submitter) -> list[Person]:
        found = self._any_of(["name"], list(_spellings(unaccented(student.name))))
        if len(found) > 1 and not student.name.isascii():
            # Accents that the download has kept tell José from Jose. Their lack tells nothing.
            spellings = _spellings(student.name)
            return [person for person in found if spellings & _forms(person.name)] or found
        return found


def _keys_of(person: Person, field: str) -> Iterable[str]:
    if field == "name":
        return _forms(unaccented(person.name))
    if field == "mailbox":
        return {_loose(key.split("@")[0]) for key in (person.login, person.email) if "@" in key}
    if field == "bare login":
        return [_loose(person.login)] if person.login and "@" not in person.login + person.email else []
    key = getattr(person, field.removeprefix("loose "))
    return [_loose(key) if field.startswith("loose ") else key] if key else []


def _loose(key: str) -> str:
    return key.lstrip("0") or "0" if key.isdecimal() else key.casefold()


def unaccented(name: str) -> str:
    if name.isascii():
        return name.lower()
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_PLAIN_LETTERS)
    return re.sub("[\u0300-\u036f]", "", letters)


def _words(name: str) -> list[str]:
    if name.isascii():
        return _ASCII_WORD.findall(name.lower().replace("'", ""))
    text = re.sub("['\u2019\u02bc]", "", unicodedata.normalize("NFKC", name).casefold())
    # The vowel signs of many scripts are marks, which a pattern's \\w would drop.
    return "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in text).split()


def _spellings(name: str) -> set[str]:
    """The forms in which a name is compared: its words in any order, and run together as they stand."""
    words = _words(name)
    return {" ".join(sorted(words)), "".join(words)} - {""}


def _forms(name: str) -> set[str]:
    """A name's spellings, and its words run together from each word on: Canvas writes Jane van Doe as vandoejane."""
    words = _words(name)
    return _spellings(name) | {"".join(words[start:] + words[:start]) for start in range(len(words[:_MOST_WORDS]))}


def _is_test_student(book: Gradebook, student: Submitter) -> bool:
    return any(student.id in (person.id, person.login) for person in book.test_students)


def _why_unmatched(book: Gradebook, student: Submitter, found: list[Person], lacks_own_key: bool) -> str:
    lines = listed([str(person.line) for person in found])
    if _is_test_student(book, student):
        return f"this is the test student of {book.file}, which decide --exclude leaves out"
    if student.layout == ANONYMOUS:
        return "the download is anonymous; download it again once the grades are posted"
    if lacks_own_key:
        return f"nobody in {book.file} has this id" + (f", though line {lines} has the name" if found else "")
    if found:
        return f"{len(found)} people in {book.file} fit, on lines {lines}"
    return f"nobody in {book.file} has this name or id"


def _with_ids(book: Gradebook, absent: list[Person], students: Sequence[Submitter]) -> dict[str, Person]:
    """Gives each absent person the id that a later download will give them, as far as the gradebook tells."""
    layouts = sorted({student.layout for student in students})
    fields = [book.description.download_key] if book.system in layouts and book.description.download_key else []
    fields += [field for layout in layouts for field in _USUAL_IDS.get(layout, ())]
    fields += ["id", "login", "number", "email"]
    taken, ids = {student.id for student in students}, {}
    for person in absent:
        free = next(each for each in _possible_ids(person, fields) if each not in taken and each not in ids)
        ids[free] = person
    return ids


def _possible_ids(person: Person, fields: list[str]) -> Iterator[str]:
    keys = [key for field in fields if (key := getattr(person, field))]
    yield from keys
    yield from (f"{keys[0]}-{number}" for number in count(2))
