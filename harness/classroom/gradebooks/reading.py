"""The people of an exported gradebook."""

import re
from decimal import Decimal
from typing import NamedTuple

from harness.classroom.gradebooks.systems import MOODLE, PARTICIPANT, SYSTEMS, System
from harness.intake.sheets import Row, Table, find_table
from harness.intake.workbooks import cell_name
from harness.support.errors import InputError
from harness.support.text import one_line

_KEYS = ("id", "number", "login", "email")
_WHOLE_NUMBER = re.compile(r"([0-9]+)[.,]0+")
_GROUPED_DIGITS = re.compile(r"[0-9]{1,3}([,. '][0-9]{3})+")
_SCIENTIFIC = re.compile(r"[0-9](?:[.,](?P<decimals>[0-9]+))?[eE]\+(?P<exponent>[0-9]{1,2})")
_FOOTER = re.compile(r"(total|average|median):?", re.IGNORECASE)
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")


class Person(NamedTuple):
    # The row's line in the file.
    line: int
    name: str
    section: str = ""
    # The system's own number for them: Canvas's ID or Moodle's participant number.
    id: str = ""
    # The university's student number.
    number: str = ""
    login: str = ""
    email: str = ""


class Gradebook(NamedTuple):
    file: str
    data: bytes
    table: Table
    description: System
    # The column of each field of a Person.
    places: dict[str, int]
    people: list[Person]
    test_students: list[Person]

    @property
    def system(self) -> str:
        """canvas, brightspace, moodle or blackboard."""
        return self.description.name


def read_gradebook(data: bytes, name: str) -> Gradebook:
    """Reads an exported gradebook, or raises InputError. `name` is for messages."""
    table = find_table(data, name, lambda heading, below: _system_of(heading, below) is not None)
    system = table and _system_of(table.heading.cells, table.rows[0].cells if table.rows else [])
    places = _places(system, table) if table and system else {}
    if not table or not system or (system.name == MOODLE and not _lists_participants(table, places["id"])):
        raise InputError(
            f"{name} is not a gradebook as Canvas (Student, ID), Brightspace (OrgDefinedId) or Blackboard (Username) "
            'exports it, nor the file from "Download grading worksheet" of a Moodle assignment'
        )
    book = Gradebook(name, data, table, system, places, [], [])
    for row in table.rows:
        person = _person(book, row)
        keys = person.id + person.number + person.login + person.email
        if row.cells != table.heading.cells and keys and not _FOOTER.fullmatch(person.name or keys):
            is_test = not person.number and system.test_student.fullmatch(f"{person.name}\t{person.login}")
            (book.test_students if is_test else book.people).append(person)
    if not book.people:
        raise InputError(f"{name} lists no students")
    _check_repeats(book)
    return book


def _system_of(heading: list[str], below: list[str]) -> System | None:
    plain = [cell.lower() for cell in heading]
    # Moodle's worksheet may have a column Username, which otherwise marks Blackboard's file.
    systems = [each for each in SYSTEMS if each.name == MOODLE] if "identifier" in plain else SYSTEMS
    return next((system for system in systems if system.recognises(plain, below)), None)


def _lists_participants(table: Table, place: int) -> bool:
    """Whether the ids are Moodle's "Participant 12". They all share one word, unlike logins such as jdoe3."""
    found = [each for row in table.rows if (each := PARTICIPANT.fullmatch(row.cell(place)))]
    return len({each["word"].casefold() for each in found}) <= 1 and 2 * len(found) >= len(table.rows)


def _places(system: System, table: Table) -> dict[str, int]:
    plain = [cell.lower() for cell in table.heading.cells]
    places = {field: plain.index(each) for field, names in system.headings.items() for each in names if each in plain}
    if system.name == MOODLE:
        places.setdefault("id", 0)
        # Blind marking leaves the names out.
        if not system.column.fullmatch(plain[1]) and plain[1] != "status" and 1 not in places.values():
            places.setdefault("name", 1)
        if "email" not in places and any(_ADDRESS.fullmatch(row.cell(2)) for row in table.rows):
            places["email"] = 2
    return places


def _person(book: Gradebook, row: Row) -> Person:
    cells = {field: row.cell(place) for field, place in book.places.items()}
    name = cells.get("name") or f"{cells.get('first', '')} {cells.get('last', '')}"
    keys = {key: _key(book, row, book.places[key]) for key in _KEYS if key in cells}
    if book.system == MOODLE:
        found = PARTICIPANT.fullmatch(cells["id"])
        keys = keys | {"id": found["number"]} if found else {}
    return Person(row.line, " ".join(name.split()), cells.get("section", ""), **keys)


def _key(book: Gradebook, row: Row, place: int) -> str:
    """An id without what Brightspace and spreadsheets put around it."""
    text = row.cell(place).lstrip("#'")
    if text.isalnum():
        return text
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1]
    if _GROUPED_DIGITS.fullmatch(text):
        return re.sub("[^0-9]", "", text)
    if found := _WHOLE_NUMBER.fullmatch(text):
        return found[1]
    if found := _SCIENTIFIC.fullmatch(text):
        if len(found["decimals"] or "") < int(found["exponent"]):
            raise InputError(
                f"{book.file}, cell {cell_name(row.line, place)}: a spreadsheet has rounded this id to {text}. "
                "Export the gradebook again, and give that file without saving it from a spreadsheet"
            )
        return str(int(Decimal(text.replace(",", "."))))
    return text


def _check_repeats(book: Gradebook) -> None:
    key = next(key for key in (book.description.download_key, *_KEYS) if key in book.places)
    lines: dict[str, int] = {}
    for person in book.people:
        value = getattr(person, key)
        if value and lines.setdefault(value, person.line) != person.line:
            first, second = (cell_name(line, book.places[key]) for line in (lines[value], person.line))
            raise InputError(f"{book.file}: cells {first} and {second} hold the same id, {one_line(value[:40])}")
