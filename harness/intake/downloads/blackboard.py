"""Blackboard: TITLE_USER_attempt_TIME_FILE, with a receipt TITLE_USER_attempt_TIME.txt for each attempt."""

import re
from collections.abc import Collection
from datetime import datetime

from harness.intake.downloads.claims import Claim, Context, Found, empty_folder, file_of
from harness.intake.entries import Entry
from harness.support.errors import InputError
from harness.support.text import MIB, text_and_encoding

_NAME = re.compile(
    r"(?P<owner>.+?_[^_]+)_attempt_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?P<original>.+))", re.DOTALL
)
_RECEIPT = re.compile(r"\ufeff?[^:\n]{1,20}: *(?P<student>[^\n]{1,200}) \((?P<user>[^()\n]{1,100})\)")


def read(entries: list[Entry], context: Context) -> Found:
    names = [(entry, name) for entry in entries if (name := _NAME.fullmatch(entry.path[0]))]
    titles, students = set(), {}
    for entry, name in names:
        if not name["original"] and (receipt := _receipt(entry)):
            students[name["owner"], name["time"]] = receipt["student"].strip()
            if name["owner"].endswith(f"_{receipt['user']}"):
                titles.add(name["owner"].removesuffix(f"_{receipt['user']}"))
    titles = titles or {name["owner"].rpartition("_")[0] for _, name in names if len(names) > 1} & _beginnings(names)
    claims = []
    for entry, name in names:
        handed_in = entry if name["original"] else empty_folder(entry.path[0])
        file = file_of(handed_in, name["original"], time=_time(name["time"]))
        student = students.get((name["owner"], name["time"]), "")
        user = _user(name["owner"], titles)
        claims.append(Claim(user, student, "blackboard", file, assignment=name["owner"].removesuffix(f"_{user}")))
    return Found(claims)


def _beginnings(names: list[tuple[Entry, re.Match[str]]]) -> set[str]:
    """What every name begins with, up to any underscore."""
    owners = [name["owner"] for _, name in names]
    first, last = min(owners, default=""), max(owners, default="")
    return {first[:end] for end, letter in enumerate(first) if letter == "_" and last.startswith(first[: end + 1])}


def _user(owner: str, titles: Collection[str]) -> str:
    """Both the title and the user name may hold underscores."""
    ends = [end for end, letter in enumerate(owner) if letter == "_"]
    return owner[max((end for end in ends if owner[:end] in titles), default=ends[-1]) + 1 :]


def _receipt(entry: Entry) -> re.Match[str] | None:
    try:
        return _RECEIPT.match(text_and_encoding(entry.read(MIB), entry.shown)[0])
    except InputError:
        return None


def _time(text: str) -> datetime | None:
    year, month, day, hour, minute, second = map(int, text.split("-"))
    try:
        return datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
