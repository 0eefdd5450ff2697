"""Autolab: EMAIL_VERSION_FILE."""

import re

from harness.intake.downloads.claims import Claim, Context, Evidence, Found, file_of
from harness.intake.entries import Entry

_NAME = re.compile(r"(?P<email>[^@\s]+@[A-Za-z0-9.-]+)_(?P<version>[0-9]{1,4})_(?P<original>.+)", re.DOTALL)


def read(entries: list[Entry], context: Context) -> Found:
    claims = []
    for entry in entries:
        if name := _NAME.fullmatch(entry.path[0]):
            email, file = name["email"], file_of(entry, name["original"], int(name["version"]))
            claims.append(Claim(email, email, "autolab", file, Evidence.PLAUSIBLE, (email.partition("@")[0],)))
    return Found(claims)
