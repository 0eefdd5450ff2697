"""What goes back to the course's site: its gradebook filled in, and everybody's feedback. No file is touched here.

    book = read_gradebook(data, "export.csv")          # book.system, book.people
    column = find_column(book, "Project 1")            # "" takes the only one; column.heading, column.maximum
    matching = match_students(book, [Submitter("1234", "doejane", "canvas")])
    person = matching.people["1234"]                   # person.name, person.section; see also .absent and .problems
    rows = matching.members["1234"]                    # that person, or every member of a Moodle group
    unset = not_assigned(book, column)                 # Canvas's N/A: these people get no zero
    upload = fill_gradebook(book, column, {person: 74.84, other: EXCUSED}, out_of=100)
    share = returned(Feedback("1234", "canvas", [HandedIn(downloaded, "P1-2.asm", source)], report, page))
    upload = feedback_zip([share])
    data = xlsx_bytes([["student", "id", "total"], ["Fictícia, Ana", "007", 74.84]])

An upload has `data` and `warnings`. The first two calls raise InputError for a bad file or an unknown column, so make
them before anything is stored.
"""

from harness.classroom.gradebooks.columns import Column, find_column, not_assigned
from harness.classroom.gradebooks.filling import EXCUSED, Grade, Upload, fill_gradebook
from harness.classroom.gradebooks.matching import Matching, Submitter, match_students
from harness.classroom.gradebooks.reading import Gradebook, Person, read_gradebook
from harness.classroom.gradebooks.returns import Feedback, HandedIn, Returned, feedback_zip, returned
from harness.classroom.gradebooks.workbook import xlsx_bytes

__all__ = [
    "EXCUSED",
    "Column",
    "Feedback",
    "Grade",
    "Gradebook",
    "HandedIn",
    "Matching",
    "Person",
    "Returned",
    "Submitter",
    "Upload",
    "feedback_zip",
    "fill_gradebook",
    "find_column",
    "match_students",
    "not_assigned",
    "read_gradebook",
    "returned",
    "xlsx_bytes",
]
