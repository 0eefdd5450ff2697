"""How each system lays out the gradebook that it exports."""

import re
from collections.abc import Callable
from typing import NamedTuple

CANVAS, BRIGHTSPACE, MOODLE, BLACKBOARD = "canvas", "brightspace", "moodle", "blackboard"
# The layout of Canvas's download under anonymous grading.
ANONYMOUS = "anonymous"

# A word in the site's language, and the participant number.
PARTICIPANT = re.compile(r"(?P<word>[^\W\d][^\d,;\t|@]*?)\s*(?P<number>[0-9]+)")
MOODLES_GRADE = re.compile(
    "grade|mark|bewertung|note|nota|calificación|qualificació|valutazione|voto|avaliação|cijfer|beoordeling|ocena"
    "|betyg|karakter|arviointi|arvosana|známka|оценка|評点|成绩|成績|성적",
    re.IGNORECASE,
)
_MOODLES_GROUP = (
    *("group", "gruppe", "groupe", "grupo", "gruppo", "groep", "grup", "grupa", "grupp", "ryhmä", "skupina"),
    *("группа", "グループ", "小组", "群組", "그룹"),
)
MOODLES_NO = ("no", "nein", "non", "não", "nee", "nie", "nej", "nei", "ei", "ne", "нет", "いいえ", "否", "아니오")
LAST_CHANGE = "Last modified (grade)"


class System(NamedTuple):
    name: str
    # Is given the heading in lower case and the row below it.
    recognises: Callable[[list[str], list[str]], bool]
    # For each field of a Person, the headings that it may have, in lower case.
    headings: dict[str, tuple[str, ...]]
    # The field that holds the id which this system's own downloads give, if any does.
    download_key: str
    # The heading of a column that takes grades.
    column: re.Pattern[str]
    # The headings of columns that the system works out itself.
    computed: re.Pattern[str] = re.compile("(?!)")
    # The name and login, joined by a tab, of the account with which staff try the course.
    test_student: re.Pattern[str] = re.compile("(?!)")
    # Whether the import makes an assignment of a heading that it does not know.
    takes_new_columns: bool = False
    # What the import takes for an excused student.
    excused: str = ""
    # What happens to a grade above the column's maximum, if it is not simply taken.
    above_maximum: str = ""
    # The headings that the import reads besides those of a Person, in lower case.
    also_read: tuple[str, ...] = ()
    # What the export has for a student to whom the work is not assigned.
    not_assigned: str = ""


def _is_brightspaces(heading: list[str], _: list[str]) -> bool:
    has_item = "username" in heading and any(re.search(" points grade($| <)", cell) for cell in heading)
    has_own_column = bool({"orgdefinedid", "org defined id", "end-of-line indicator"} & set(heading))
    return len(heading) > 1 and (has_item or has_own_column)


def _is_worksheet(heading: list[str], below: list[str]) -> bool:
    has_participant = sum(map(bool, below)) > 1 and bool(PARTICIPANT.fullmatch(below[0]))
    return sum(map(bool, heading)) > 2 and ("identifier" in heading or has_participant)


_FIRST_AND_LAST = {"first": ("first name", "firstname"), "last": ("last name", "lastname")}
_EMAIL = {"email": ("email", "email address", "e-mail")}

# The first that recognises a heading is taken.
SYSTEMS = (
    System(
        CANVAS,
        lambda heading, _: "id" in heading and bool({"student", "lastname"} & set(heading)),
        {"name": ("student",), "id": ("id",), "number": ("sis user id",), "login": ("sis login id",)}
        | {"section": ("section",), **_FIRST_AND_LAST},
        "id",
        re.compile(r"(?P<title>.*?)\s*\((?P<id>[0-9]+)\)", re.DOTALL),
        re.compile(r"(Current|Final) (Score|Points|Grade)|^Override (Score|Grade|Status)$|^Integration ID$|^Root Acc"),
        re.compile(r"(Student, Test|Test Student)\t.*|.*\t[0-9a-f]{40}", re.DOTALL),
        takes_new_columns=True,
        excused="EX",
        also_read=("integration id", "root account"),
        not_assigned="N/A",
    ),
    System(
        BRIGHTSPACE,
        _is_brightspaces,
        {"number": ("orgdefinedid", "org defined id"), "login": ("username",), "section": ("sections", "section")}
        | _FIRST_AND_LAST
        | _EMAIL,
        "",
        re.compile(r"(?P<title>.*) Points Grade(\s*<(.*?MaxPoints:\s*(?P<maximum>[0-9.,]+))?.*>)?", re.S | re.I),
        above_maximum='Brightspace cuts them to it unless "Can Exceed" is on for the item',
        also_read=("end-of-line indicator",),
    ),
    System(
        BLACKBOARD,
        lambda heading, _: len(heading) > 1 and "username" in heading,
        {"login": ("username",), "number": ("student id",), "section": ("child course id", "section")}
        | _FIRST_AND_LAST
        | _EMAIL,
        "login",
        re.compile(r"(?P<title>.*?)\s*(\[[^\[\]0-9]*(?P<maximum>[0-9.,]+)?[^\[\]]*\]\s*)?\|(?P<id>[0-9]+)", re.DOTALL),
        re.compile(r"^((Weighted )?Total|Overall Grade)\s*[\[|]|Total Pts: up to|^Last Access$|^Availability$"),
        re.compile(r".*_previewuser", re.DOTALL),
        takes_new_columns=True,
    ),
    System(
        MOODLE,
        _is_worksheet,
        # In other languages the identifier and the name are found by their places.
        {"id": ("identifier",), "name": ("full name",)}
        | {"number": ("id number", "id-nummer"), "login": ("username", "anmeldename")}
        | {"section": _MOODLES_GROUP, **_EMAIL},
        "id",
        MOODLES_GRADE,
        above_maximum="Moodle will pass over those rows, so raise the maximum or cap the total",
        also_read=(LAST_CHANGE.lower(),),
    ),
)
