"""Gradebooks as each system exports them, and the grades that a filled one holds."""

import csv
import io
from typing import NamedTuple

SYSTEMS = ("canvas", "brightspace", "moodle", "blackboard")
# What --assignment takes. Moodle's worksheet needs none.
ASSIGNMENT = "Project 1"
HEADINGS = {
    "canvas": "Project 1 (5501)",
    "brightspace": "Project 1 Points Grade <Numeric MaxPoints:100>",
    "moodle": "Grade",
    "blackboard": "Project 1 [Total Pts: 100 Score] |88201",
}


class Enrolled(NamedTuple):
    # Canvas's user id, Brightspace's OrgDefinedId, Moodle's participant number or Blackboard's user name.
    id: str
    first: str
    last: str
    section: str = "A01"
    # What our column holds already.
    grade: str = ""
    login: str = ""
    number: str = ""


def roster_rows(system, people):
    people = [Enrolled(*person) for person in people]
    people = [p._replace(login=p.login or f"u{p.id}", number=p.number or f"00{7001 + n}") for n, p in enumerate(people)]
    ours = HEADINGS[system]
    if system == "canvas":
        return [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz 1 (5500)", ours, "Current Score"],
            ["", "", "", "", "", "", "Manual Posting", ""],
            ["    Points Possible", "", "", "", "", "10.00", "100.00", "(read only)"],
            *([f"{p.last}, {p.first}", p.id, p.number, p.login, p.section, "9.50", p.grade, "95.00"] for p in people),
            ["Student, Test", "99999", "", "5f2b" * 10, "A01", "", "", ""],
        ]
    if system == "brightspace":
        quiz = "Quiz 1 Points Grade <Numeric MaxPoints:10>"
        return [
            ["OrgDefinedId", "Username", "Last Name", "First Name", "Sections", quiz, ours, "End-of-Line Indicator"],
            *([f"#{p.id}", f"#{p.login}", p.last, p.first, p.section, "9.5", p.grade, "#"] for p in people),
        ]
    if system == "moodle":
        heading = ["Identifier", "Full name", "Email address", "Status", "Group", ours, "Maximum Grade"]
        heading += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)", "Feedback comments"]
        rest = ["100.00", "Yes", "Monday, 12 October 2026, 4:55 PM", "-", ""]
        who = [[f"Participant {p.id}", f"{p.first} {p.last}", f"{p.login}@example.edu"] for p in people]
        return [heading, *([*w, "Submitted", p.section, p.grade, *rest] for w, p in zip(who, people, strict=True))]
    heading = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability", "Child Course ID"]
    return [
        [*heading, "Total [Total Pts: up to 110 Score] |88100", "Quiz 1 [Total Pts: 10 Score] |88200", ours],
        *([p.last, p.first, p.id, p.number, "2026-10-12 16:55:01", "Yes", p.section, "9.50", "9.50", p.grade]
          for p in people),
    ]  # fmt: skip


def upload_rows(system, people):
    """The export without the columns that an upload must not hold."""
    rows = roster_rows(system, people)
    others = ("Quiz 1", "Current", "Total", "Status", "Maximum", "Grade can", "Last modified (sub", "Feedback")
    others += ("Last Access", "Availability")
    return [[cell for cell, title in zip(row, rows[0], strict=True) if not title.startswith(others)] for row in rows]


def roster_bytes(system, people, rows_of=roster_rows):
    text, rows = io.StringIO(), rows_of(system, people)
    if system == "blackboard":
        csv.writer(text, delimiter="\t", quoting=csv.QUOTE_ALL).writerows(rows)
        return ("\ufeff" + text.getvalue()).encode("utf-16-le")
    csv.writer(text, lineterminator="\r\n" if system == "brightspace" else "\n").writerows(rows)
    return text.getvalue().encode("utf-8" if system == "canvas" else "utf-8-sig")


def write_roster(system, path, people):
    """Each of `people` is an Enrolled, or a tuple of its first fields: ("1234", "Jane", "Doe")."""
    path.write_bytes(roster_bytes(system, people))
    return path


def grades_in(system, data):
    """Our column of a filled gradebook, by Enrolled.id."""
    text = data.decode("utf-16" if system == "blackboard" else "utf-8-sig")
    rows = csv.DictReader(io.StringIO(text, newline=""), delimiter="\t" if system == "blackboard" else ",")
    key = {"canvas": "ID", "brightspace": "OrgDefinedId", "moodle": "Identifier", "blackboard": "Username"}[system]
    grades = {row[key].removeprefix("#").removeprefix("Participant "): row[HEADINGS[system]] for row in rows}
    return {student: grade for student, grade in grades.items() if student not in ("", "99999")}
