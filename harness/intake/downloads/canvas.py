"""Canvas's "Download submissions": NAME_USER_FILE_ORIGINAL, and its forms for groups, quizzes and anonymous grading."""

import re
from collections import defaultdict
from math import log
from statistics import median_low
from typing import NamedTuple

from harness.intake.downloads.claims import (
    ANONYMOUS_ID,
    CANVAS_ID,
    FOLDER_NAME,
    Claim,
    Context,
    Evidence,
    Found,
    file_of,
    have_same_bytes,
)
from harness.intake.entries import Entry

_REST = r"_(?:(?P<upload>[0-9]{1,20})_(?P<original>.+)|(?P<typed>text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?P<late>(?i:late)_)?anon_(?!LATE_[0-9]+_[0-9]+_)(?P<id>[A-Za-z0-9]+){_REST}", re.DOTALL)
_NAMED = re.compile(rf"(?P<student>.*?)(?P<late>[-_](?i:late))?_(?P<id>[0-9]+){_REST}", re.DOTALL)
_QUIZ = re.compile(r"(?P<student>.*?)_?(?<![0-9])(?P<id>[0-9]+)_question", re.DOTALL)
_AFTER_A_GROUP = re.compile(_REST, re.DOTALL)
_GROUP_WORD = re.compile(r"(?:team|group|grp|pair|groupe|gruppe|grupo|equipo)$", re.IGNORECASE)
_NOT_IN_A_NAME = re.compile(r"[@ ]|_[0-9]+_")
_YEARS = range(1990, 2100)


class CanvasName(NamedTuple):
    student: str
    id: str
    anonymous: bool
    late: bool
    # The attachment's id, which grows with time. It is 0 for a text or URL entry.
    upload: int
    original: str


def canvas_name(name: str) -> CanvasName | None:
    """Takes the first two numbers for the ids. `read` also knows the groups whose names end in a number."""
    found = _ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name)
    if not found:
        return None
    anonymous = found.re is _ANONYMOUS
    student, user = f"anon_{found['id']}" if anonymous else found["student"], found["id"]
    if quiz := _QUIZ.fullmatch(student):
        student, user = quiz["student"], quiz["id"]
    original = found["original"] or f"{found['typed']}.html"
    return CanvasName(student, user, anonymous, bool(found["late"]), int(found["upload"] or 0), original)


def read(entries: list[Entry], context: Context) -> Found:
    tops = dict.fromkeys(entry.path[0] for entry in entries)
    names = _with_groups({top: name for top in tops if (name := canvas_name(top))}, context)
    claims = []
    for entry in entries:
        if name := names.get(entry.path[0]):
            file = file_of(entry, name.original, name.upload)._replace(late=name.late)
            evidence = Evidence.STRAINED if _NOT_IN_A_NAME.search(name.student) else Evidence.PLAUSIBLE
            claims.append(Claim(name.id, name.student, ANONYMOUS_ID if name.anonymous else CANVAS_ID, file, evidence))
    return Found(claims if context.layout else _without_lookalikes(claims, context))


def _as_group(top: str, name: CanvasName) -> CanvasName | None:
    """The other reading of a name with three numbers in a row, as in team_4_1234_98765_P1-2.asm."""
    rest = _AFTER_A_GROUP.fullmatch(f"_{name.original}")
    if not rest or name.anonymous or not top.startswith(f"{name.student}_{name.id}_{name.upload}_"):
        return None
    upload, original = int(rest["upload"] or 0), rest["original"] or name.original
    return CanvasName(f"{name.student}_{name.id}", str(name.upload), False, False, upload, original)


def _with_groups(names: dict[str, CanvasName], context: Context) -> dict[str, CanvasName]:
    """The third number may also begin the student's own name for the file, so the rest of the download decides."""
    groups = {top: group for top, name in names.items() if (group := _as_group(top, name))}
    certain = [name for top, name in names.items() if top not in groups]
    owners = {(name.student, name.id) for name in certain}
    usual_upload = median_low([name.upload for name in certain if name.upload] or [0])
    numbers_after = defaultdict(set)
    for top in groups:
        numbers_after[names[top].student].add(names[top].id)

    def is_group(person: CanvasName, group: CanvasName) -> bool:
        if (person.student, person.id) in owners:
            return False
        if (group.student, group.id) in owners or _GROUP_WORD.search(person.student):
            return True
        if (person.id in context.known) != (group.id in context.known):
            return group.id in context.known
        if len(numbers_after[person.student]) > 1:
            return True
        if usual_upload and group.upload and person.upload:
            # The files of one assignment are uploaded within weeks, so their ids are of one size.
            return abs(log(group.upload / usual_upload)) < abs(log(person.upload / usual_upload))
        return len(person.id) <= 2 < len(group.id) and not 0 < group.upload < 1000

    return names | {top: group for top, group in groups.items() if is_group(names[top], group)}


def _without_lookalikes(claims: list[Claim], context: Context) -> list[Claim]:
    """One id under two names is a student who changed their name, unless the names only look like Canvas's."""
    by_id = defaultdict(list)
    for claim in claims:
        by_id[claim.id].append(claim)
    shared = {user for user, own in by_id.items() if _are_several_people(own, len(by_id) == 1, context)}
    return [
        claim._replace(id=f"{claim.name}_{claim.id}", layout=FOLDER_NAME) if claim.id in shared else claim
        for claim in claims
    ]


def _are_several_people(claims: list[Claim], is_only_id: bool, context: Context) -> bool:
    """As with lee_2024_01_project.zip and kim_2024_01_project.zip."""
    names, user = {claim.name for claim in claims}, claims[0].id
    if len(names) == 1 or user in context.known:
        return False
    if len(names) > 2 or any(f"_{user}_0" in claim.file.download_name for claim in claims):
        return True
    if int(user) in _YEARS and (is_only_id or all(claim.file.upload < 1000 for claim in claims)):
        return True
    # Canvas never gives one number to two files.
    first_with: dict[int, Claim] = {}
    for claim in claims:
        first = first_with.setdefault(claim.file.upload, claim)
        if first.name != claim.name and not have_same_bytes(first.file.entry, claim.file.entry, context):
            return True
    return False
