"""What a person reads before deciding: the report, the other files, similar pairs, and referrals' kept evidence."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from harness.classroom.checks import picked_file
from harness.classroom.copies.findings import FlaggedGroup, PairEvidence, Side, evidence_of, pairs_as_referred
from harness.classroom.decisions.kinds import Evidence, Pick, Refer
from harness.classroom.exports.feedback import as_shown
from harness.classroom.grades.cases import Case
from harness.classroom.store.log import all_of
from harness.grading.results import STEPS_IN_FEEDBACK, examined
from harness.intake.submission import paths_within
from harness.model.parts import Part
from harness.reports.as_html import grade_page
from harness.review.app_state import Grader, Json, Unknown
from harness.review.dossier import Dossier
from harness.review.entries import names_of
from harness.review.names import Names, alias_of, handle_of
from harness.review.student_screen import lines_of
from harness.style.findings import with_findings
from harness.support.errors import InputError
from harness.support.languages import language_of
from harness.support.text import one_line, printable

_MOST_FILES = 300
# An emulator holds megabytes, and the graders' keys come first.
_ONE_REPLAY_AT_A_TIME = threading.Lock()


def report_page(dossier: Dossier, grader: Grader) -> str:
    """The student's feedback as it stands, without waiting for the outputs."""
    who, names = dossier.who, grader.names([dossier.who.id])
    shown, feedback = as_shown(dossier.graded.grade, with_findings(dossier.graded.result))
    if grader.hides_names:
        shown.parts = [each._replace(part=_without_names(each.part, names)) for each in shown.parts]
        lines = [each._replace(comment=names.text(each.comment)) for each in feedback.adjustments]
        feedback = feedback._replace(title=alias_of(who.id), adjustments=lines)
    with _ONE_REPLAY_AT_A_TIME:
        return grade_page(examined(shown, STEPS_IN_FEEDBACK), feedback)


def _without_names(part: Part, names: Names) -> Part:
    diagnostics = [each._replace(message=names.text(each.message)) for each in part.diagnostics]
    return replace(
        part, file=names.text(part.file), source=names.source(part.source, part.language), diagnostics=diagnostics
    )


def _paths(dossier: Dossier, number: int) -> list[str]:
    attempts, course = dossier.student.attempts, dossier.state.course
    if not 1 <= number <= len(attempts):
        raise InputError(f"there is no attempt {number}")
    found = paths_within(attempts[number - 1].opened(course.folder.files), course.rubric)
    return sorted(found, key=lambda path: not language_of(path))[:_MOST_FILES]


def files_json(dossier: Dossier, grader: Grader) -> Json:
    """The newest attempt's first."""
    names, counting = grader.names([dossier.who.id]), dossier.graded.work.counting
    graded = {(each.file.number, each.file.path): name for name, each in counting.items()}
    files = []
    for number in range(len(dossier.student.attempts), 0, -1):
        for place, path in enumerate(_paths(dossier, number)):
            files.append(
                {
                    **{"attempt": number, "place": place, "name": names.text(one_line(path))},
                    **{"is_source": bool(language_of(path)), "graded_as": graded.get((number, path), "")},
                }
            )
    return {"files": files}


def pick_of(dossier: Dossier, part: str, number: int, place: int) -> Pick:
    """The decision to grade that file of `files_json`."""
    paths, name = _paths(dossier, number), dossier.state.course.rubric.kind(part).name
    if not 0 <= place < len(paths):
        raise InputError(f"attempt {number} has no such file")
    attempt = dossier.student.attempts[number - 1].key
    return Pick(student=dossier.who.id, part=name, file=paths[place], attempt_number=number, attempt=attempt)


def preview_json(dossier: Dossier, pick: Pick, grader: Grader) -> Json:
    part = picked_file(pick, dossier.student, dossier.state.course)
    return {"lines": lines_of(grader.names([pick.student]).source(part.source, part.language), part.language)}


def group_of(case: Case, grader: Grader) -> FlaggedGroup:
    group = next((each for each in grader.desk.live.last.overview.search.groups if each.page == case.evidence), None)
    if group is None:
        raise Unknown("that group of similar programs has changed meanwhile")
    return group


def pairs_json(case: Case, grader: Grader) -> Json:
    group = group_of(case, grader)
    pairs = side_by_side(evidence_of(grader.desk.record.folder, group), group.students, grader)
    return {"page": grader.names(group.students).text(group.page), "pairs": pairs}


def side_by_side(pairs: Sequence[PairEvidence], members: Sequence[str], grader: Grader) -> list[Json]:
    names = grader.names({*members, *(side.id for pair in pairs for side in (pair.a, pair.b))})
    students = grader.desk.live.last.state.roll.students

    def label(side: Side) -> str:
        return alias_of(side.id) if grader.hides_names and not side.is_known else one_line(side.label)

    def side_json(side: Side) -> Json:
        return {
            "name": label(side),
            "handle": handle_of(side.id) if side.id in students and not side.is_known else "",
            "file": names.text(one_line(side.file)),
            "lines": lines_of(names.source(side.source, side.language), side.language),
            "regions": side.regions,
            "discounted": [line for line, _ in side.discounted],
        }

    def reason(text: str, *sides: Side) -> str:
        for side in sorted(sides, key=lambda each: -len(each.label)):
            text = text.replace(side.label, label(side))
        return names.text(one_line(text))

    return [
        {
            "score": f"{pair.score:.2f}",
            "reasons": [reason(each, pair.a, pair.b) for each in pair.reasons],
            "sides": [side_json(pair.a), side_json(pair.b)],
        }
        for pair in pairs
    ]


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


def referred_pairs_json(number: int, place: int, grader: Grader) -> Json:
    referral, evidence = _evidence(number, place, grader)
    pairs = pairs_as_referred(grader.desk.record.folder, evidence)
    return {"pairs": side_by_side(pairs, (referral.student, *referral.others), grader)}


def kept_page(number: int, place: int, grader: Grader) -> tuple[str, bytes]:
    """Its name and its content. It stands alone, and names the students."""
    referral, evidence = _evidence(number, place, grader)
    name = f"referral-{referral.entry}{f'-{place + 1}' * bool(place)}{PurePosixPath(evidence.page).suffix}"
    return name, grader.desk.record.folder.files.read(evidence.page_digest, evidence.page)
