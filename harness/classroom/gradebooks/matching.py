"""Which person of a gradebook each student of a download is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from harness.classroom.gradebooks.reading import Gradebook, Person
from harness.classroom.gradebooks.systems import ANONYMOUS, BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE
from harness.intake.submission import listed

# The ids in these downloads mean nothing outside their own system, and may equal somebody's student number by chance.
_PRIVATE_IDS = (CANVAS, ANONYMOUS, BRIGHTSPACE, MOODLE)
# The fields of a Person that come nearest to the id which a layout gives.
_USUAL_IDS = {
    BLACKBOARD: ("login", "number"),
    BRIGHTSPACE: ("number", "login"),
    "gradescope": ("number", "email"),
    "autolab": ("email", "login"),
    "prairielearn": ("email", "login"),
}
# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"})
_MOST_WORDS = 12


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
    # By the submitter's id.
    people: dict[str, Person]
    # Who handed in nothing, by the id that they should get. It is no submitter's id. Somebody who may be one of the
    # unmatched submitters is not here, and so keeps their cell.
    absent: dict[str, Person]
    # By the submitter's id, why they are not in `people`.
    problems: dict[str, str]
    # The ids of the submitters whose work may be that of anybody who is absent.
    strangers: list[str]
    # For every matched submitter, the rows that take their grade: their own, or each member's if they are a group.
    members: dict[str, list[Person]]


def match_students(book: Gradebook, students: Sequence[Submitter]) -> Matching:
    """Give it everybody who handed in, the excluded too. Their order does not matter."""
    index = _Index(book)
    people, problems = {}, {}
    claims: dict[Person, list[tuple[Submitter, bool]]] = defaultdict(list)
    in_doubt: set[Person] = set()
    strangers = []
    for student in sorted(students, key=lambda student: student.id):
        by_key = index.by_key(student)
        # Who has an id of this very system that the gradebook lacks is somebody else, whatever their name.
        has_own_key = student.layout == book.system and bool(book.description.download_key)
        found = by_key or index.by_name(student)
        if len(found) == 1 and (by_key or not has_own_key):
            claims[found[0]].append((student, bool(by_key)))
        else:
            problems[student.id] = _why_unmatched(book, student, found, has_own_key and not by_key)
            if (not found or (has_own_key and not by_key)) and not _is_test_student(book, student):
                strangers.append(student.id)
        in_doubt.update(found)
    for person, claimants in claims.items():
        surest = [student for student, by_key in claimants if by_key] or [student for student, _ in claimants]
        for student, _ in claimants:
            if surest == [student]:
                people[student.id] = person
            else:
                others = listed([other.id for other, _ in claimants if other.id != student.id])
                problems[student.id] = f"line {person.line} of {book.file} also fits {others}"
                strangers.append(student.id)
    if any(student.layout == ANONYMOUS for student in students):
        in_doubt.update(book.people)
    absent = _with_ids(book, [person for person in book.people if person not in in_doubt], students)
    members = {key: [person] for key, person in people.items()}
    strangers += _groups(students, people)
    return Matching(people, absent, dict(sorted(problems.items())), sorted(set(strangers)), members)


def people_with_key(book: Gradebook, key: str) -> list[Person]:
    return _Index(book).by_key(Submitter("", "", "", row_key=key))


def _groups(students: Sequence[Submitter], people: dict[str, Person]) -> list[str]:
    """Canvas and Moodle give a group's name with one id, so the other members seem absent."""

    def has_another_name(student: Submitter) -> bool:
        if student.id not in people:
            return True
        # Under blind marking the gradebook has no names.
        forms = _forms(_unaccented(people[student.id].name))
        return bool(forms) and not forms & _spellings(_unaccented(student.name))

    numbered = [each for each in students if each.layout in (CANVAS, MOODLE)]
    renamed = [each.id for each in numbered if has_another_name(each)]
    # A student may have changed their name or left, but not most of a class.
    return renamed if 2 * len(renamed) > len(numbered) else []


class _Index:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._people: dict[tuple[str, str], list[Person]] = defaultdict(list)
        for person in book.people:
            entries = {("name", form) for form in _forms(_unaccented(person.name))}
            for field in ("id", "number", "login", "email"):
                if key := getattr(person, field):
                    entries |= {(field, key), (f"loose {field}", _loose(key))}
            if "@" in person.login + person.email:
                entries |= {
                    ("mailbox", _loose(key.split("@")[0])) for key in (person.login, person.email) if "@" in key
                }
            elif person.login:
                entries.add(("bare login", _loose(person.login)))
            for entry in entries:
                self._people[entry].append(person)

    def _any_of(self, fields: Iterable[str], keys: Sequence[str]) -> list[Person]:
        return sorted({person for field in fields for key in keys for person in self._people.get((field, key), ())})

    def _keyed(self, fields: Sequence[str], keys: Sequence[str]) -> list[Person]:
        loose = [f"loose {field}" for field in fields]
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
        found = self._any_of(["name"], list(_spellings(_unaccented(student.name))))
        if len(found) > 1 and not student.name.isascii():
            # Accents that the download has kept tell José from Jose. Their lack tells nothing.
            spellings = _spellings(student.name)
            return [person for person in found if spellings & _forms(person.name)] or found
        return found


def _loose(key: str) -> str:
    return key.lstrip("0") or "0" if key.isdecimal() else key.casefold()


def _unaccented(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_PLAIN_LETTERS)
    return re.sub("[\u0300-\u036f]", "", letters)


def _words(name: str) -> list[str]:
    text = re.sub("['\u2019\u02bc]", "", unicodedata.normalize("NFKC", name).casefold())
    # The vowel signs of many scripts are marks, which a pattern's \\w would drop.
    return "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in text).split()


def _spellings(name: str) -> set[str]:
    """Its words in any order, and run together as they stand."""
    words = _words(name)
    return {" ".join(sorted(words)), "".join(words)} - {""}


def _forms(name: str) -> set[str]:
    """Also run together from each word on, since Canvas writes Jane van Doe as vandoejane."""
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
    """As far as the gradebook tells, each gets the id that a later download will give them."""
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
