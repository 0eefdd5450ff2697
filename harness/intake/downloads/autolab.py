"""Autolab: VERSION_FILE, with the email put before the last two of its words: EMAIL_2_handin.zip, 2_EMAIL_p1_in.zip."""

import re

from harness.intake.downloads.claims import Claim, Context, Evidence, Found, file_of
from harness.intake.entries import Entry

_EMAIL = r"(?P<email>[^@\s]+@[A-Za-z0-9.-]+)"
_EMAIL_FIRST = re.compile(rf"{_EMAIL}_(?P<version>[0-9]{{1,4}})_(?P<original>.+)", re.DOTALL)
_VERSION_FIRST = re.compile(rf"(?P<version>[0-9]{{1,4}})_{_EMAIL}_(?P<original>[^_]+_[^_]+)", re.DOTALL)


def read(entries: list[Entry], context: Context) -> Found:
    tops = ((entry, entry.path[0]) for entry in entries)
    names = [
        (entry, name) for entry, top in tops if (name := _EMAIL_FIRST.fullmatch(top) or _VERSION_FIRST.fullmatch(top))
    ]
    start = _start_of_the_file({name["email"] for _, name in names if name.re is _VERSION_FIRST}, context)
    claims = []
    for entry, name in names:
        moved = start if name.re is _VERSION_FIRST else ""
        email = name["email"].removeprefix(moved)
        file = file_of(entry, moved + name["original"], int(name["version"]))
        claims.append(Claim(email, email, "autolab", file, Evidence.PLAUSIBLE, (email.partition("@")[0],)))
    return Found(claims)


def _start_of_the_file(owners: set[str], context: Context) -> str:
    """The words before the email, which may hold underscores itself. They are the same for everybody."""
    first = min(owners, default="")
    starts = ["", *(first[: end + 1] for end, letter in enumerate(first) if letter == "_")]
    starts = [start for start in starts if all(owner.startswith(start) for owner in owners)]
    known = (start for start in starts if any(owner.removeprefix(start) in context.known for owner in owners))
    return next(known, starts[-1] if len(owners) > 1 else "")
