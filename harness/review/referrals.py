"""Referrals, each with its evidence as it was when it was made."""

from pathlib import PurePosixPath

from harness.classroom.copies.findings import pairs_as_referred
from harness.classroom.decisions.kinds import Evidence, Refer
from harness.classroom.store.log import all_of
from harness.review.app_state import Grader, Json, Unknown
from harness.review.entries import names_of
from harness.review.evidence import side_by_side
from harness.support.text import printable


def referral_json(referral: Refer, grader: Grader) -> Json:
    members = (referral.student, *referral.others)
    names, keys = grader.names(members), referral.cases
    for each in referral.evidence:
        keys = tuple(key.removesuffix(each.page).strip() for key in keys)
    return {
        **{"number": referral.number, "author": referral.author, "time": referral.time},
        "name": names_of(members, grader),
        "words": names.text(printable(", ".join(keys))),
        "comment": names.text(printable(referral.comment)),
        "evidence": [{"has_pairs": bool(each.pairs_digest)} for each in referral.evidence],
    }


def _evidence(number: int, place: int, grader: Grader) -> tuple[Refer, Evidence]:
    referrals = all_of(grader.desk.record.state().history.changes[number - 1 : number], Refer)
    if not referrals or place >= len(referrals[0].evidence):
        raise Unknown("there is no such referral")
    return referrals[0], referrals[0].evidence[place]


def pairs_json(number: int, place: int, grader: Grader) -> Json:
    referral, evidence = _evidence(number, place, grader)
    pairs = pairs_as_referred(grader.desk.record.folder, evidence)
    return {"pairs": side_by_side(pairs, (referral.student, *referral.others), grader)}


def kept_page(number: int, place: int, grader: Grader) -> tuple[str, bytes]:
    """Its name and its content. It stands alone, and names the students."""
    referral, evidence = _evidence(number, place, grader)
    name = f"referral-{referral.entry}{f'-{place + 1}' * bool(place)}{PurePosixPath(evidence.page).suffix}"
    return name, grader.desk.record.folder.files.read(evidence.page_digest, evidence.page)
