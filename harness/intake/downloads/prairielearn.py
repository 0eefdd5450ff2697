"""PrairieLearn: UID_INSTANCE_QID_VARIANT_NUMBER_SUBMISSION_FILE, or UID_UIN_QID_SUBMISSION_FILE for manual grading."""

import re

from harness.intake.downloads.claims import Claim, Context, Evidence, Found, file_of
from harness.intake.entries import A_FOLDER, Entry

_UID = r"(?P<uid>[^@/\s]+@[A-Za-z0-9.-]+)"
_GROUP = r"(?P<uid>[^@/]+?)"
_INSTANCE = r"_[0-9]{1,3}_(?![0-9]+_)"
# A QID and a file's name may hold numbers too, so these find every place where the ids might stand.
_THREE_IDS = re.compile(r"(?=(_[0-9]{1,3}_[0-9]{1,3}_([0-9]{1,20})_).)")
_ONE_ID = re.compile(r"(?=(_([0-9]{1,20})_).)")
# How a name starts, the ids that follow its QID, and how much that says.
_FORMS = (
    (re.compile(_UID + _INSTANCE), _THREE_IDS, Evidence.LIKELY),
    (re.compile(_UID + r"_(?P<uin>[0-9]{1,4})_"), _ONE_ID, Evidence.PLAUSIBLE),
    (re.compile(_UID + r"_(?P<uin>[^_/]*)_"), _ONE_ID, Evidence.LIKELY),
    (re.compile(_GROUP + _INSTANCE), _THREE_IDS, Evidence.PLAUSIBLE),
    (re.compile(_GROUP + r"_(?:null)?_"), _ONE_ID, Evidence.PLAUSIBLE),
)
_STARTS_OF_A_NAME = (re.compile(_UID + "_"), re.compile(_GROUP + _INSTANCE + r"(?=.+_[0-9]+_[0-9]+_[0-9]+_)"))
# Too many other names have this form for it to be taken unasked.
_ANY_GROUP = (re.compile(r"(?P<uid>[^@/_]+(?:_[0-9]{1,3})?)_"), _ONE_ID, Evidence.STRAINED)


def read(entries: list[Entry], context: Context) -> Found:
    read = [(entry.path[0], _claim(entry, context)) for entry in entries if entry.path[-1] != A_FOLDER]
    # A folder that a QID made holds nothing else.
    others = {top for top, claim in read if not claim}
    claims = [claim for top, claim in read if claim and top not in others]
    # Submissions never share an id. Where all do, the number is part of a name that everybody was given.
    if not context.layout and len({claim.file.upload for claim in claims}) == 1 < len({claim.id for claim in claims}):
        return Found([])
    return Found(claims)


def _claim(entry: Entry, context: Context) -> Claim | None:
    # A QID can hold slashes, which make folders.
    path = entry.shown
    if any(start.match(step) for step in entry.path[1:] for start in _STARTS_OF_A_NAME):
        # The folder only wraps a download.
        return None
    for start, ids, evidence in (*_FORMS, _ANY_GROUP) if context.layout else _FORMS:
        if (owner := start.match(path)) and (places := list(ids.finditer(path, owner.end() + 1))):
            place = max(places, key=lambda place: int(place[2]))
            name = path[place.end(1) :].rpartition("/")[2]
            uid, uin = owner["uid"], owner.groupdict().get("uin")
            aliases = tuple(key for key in (uid.partition("@")[0], uin) if key and key != "null")
            file = file_of(entry, name, int(place[2]))._replace(name=name)
            return Claim(uid, uid, "prairielearn", file, evidence, aliases)
    return None
