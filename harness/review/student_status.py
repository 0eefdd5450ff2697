"""Where a student stands: why they are held or have a zero, who referred them, and what can be decided."""

from difflib import SequenceMatcher

from harness.classroom.decisions.kinds import Excuse, Late, Refer, SetScore
from harness.classroom.grades import cases
from harness.classroom.store.log import all_of
from harness.review.app_state import Grader, Json
from harness.review.dossier import Dossier
from harness.review.entries import case_json
from harness.review.evidence import referral_json
from harness.support.errors import InputError
from harness.support.text import one_line, printable


def standing_json(dossier: Dossier, grader: Grader) -> Json:
    grade, names, ids = dossier.graded.grade, grader.names([dossier.who.id]), dossier.who.ids
    referrals = all_of(dossier.state.decisions, Refer)
    return {
        "why_zero": names.text(printable(grade.why_zero)),
        "holds": [case_json(case, grader) for case in grade.cases if case.holds],
        "referrals": [
            referral_json(each, grader) for each in referrals if any(key in (each.student, *each.others) for key in ids)
        ],
        "offered": _offered(dossier),
    }


def _offered(dossier: Dossier) -> list[str]:
    """The actions that could change something, apart from those that close a case."""
    grade, result, work, _ = dossier.graded
    verdict, kinds = dossier.student.verdict, {case.kind for case in grade.cases}
    has_a_file = any(part.file for part in grade.parts.values())
    on_the_total = {
        "pick": bool(dossier.student.attempts),
        "upload": True,
        "rules": result.has_fields and has_a_file,
        "extend": work.rubric.has_late_rule,
        "adjust": True,
        "late": bool(kinds & {cases.LATE, cases.MARKED_LATE} or all_of(dossier.student.decisions, Late)),
    }
    always = {
        "score": True,
        "excuse": not isinstance(verdict, Excuse),
        "exclude": not verdict or isinstance(verdict, Excuse | SetScore),
        "match": dossier.who.id in dossier.state.roll.unmatched,
        "keep": bool(kinds & cases.ANSWERED_BY_KEEP),
    }
    return [action for action, applies in (always if verdict else on_the_total | always).items() if applies]


def without_work_json(dossier: Dossier, grader: Grader) -> Json:
    """The roster's students whom this work may belong to, with the likeliest name first."""
    if grader.hides_names:
        raise InputError("Matching goes by names, so show them first.")
    roll = dossier.state.roll
    taken = {person for key, rows in roll.rows.items() if roll.students[key].attempt for person in rows}
    people = [each for each in (roll.roster.people if roll.roster else ()) if each not in taken]
    own = _letters(dossier.who.name)
    people.sort(key=lambda each: -SequenceMatcher(None, own, _letters(each.name)).ratio())
    return {
        "people": [
            {"key": key, "label": one_line(" · ".join(filter(None, (each.name, key, each.section))))}
            for each in people
            if (key := each.email or each.login or each.number or each.id)
        ]
    }


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.casefold()))
