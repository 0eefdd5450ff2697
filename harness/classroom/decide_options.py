"""Turns the options of `msweep decide` into changes for the log, for the students or the cases that it names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from harness.classroom.decisions import kinds
from harness.classroom.decisions.kinds import Decision, Dismiss
from harness.classroom.exports.overview import Overview
from harness.classroom.exports.summary import release_command
from harness.classroom.grades.cases import CASE_KINDS, STRAY, Case
from harness.classroom.grades.state import ClassState
from harness.classroom.store.log import Change, Undo, all_of
from harness.support.errors import InputError
from harness.support.text import one_line


def decisions_of(values: Mapping[str, Any], part: str, comment: str) -> list[Decision]:
    """The decisions that options ask for, without a student. `values` are by the keys of `kinds.OPTIONS`."""
    given = [(option, values[key]) for key, option in kinds.OPTIONS.items() if values[key] is not None]
    made = [(option, each) for option, value in given if (each := option.decision(value))]
    found = [each for _, each in made] or [kinds.Comment()] * bool(comment)
    if len(all_of(found, kinds.Verdict)) > 1:
        raise InputError("give only one of --exclude, --excuse and --score")
    if part and not all(option.takes_part for option, _ in made):
        flags = ", ".join(f"--{key}" for key, option in kinds.OPTIONS.items() if option.takes_part)
        raise InputError(f"--part goes only with {flags} or --comment")
    return [replace(each, part=part, comment="" if place else comment) for place, each in enumerate(found)]


def cases_of_kind(name: str, part: str, overview: Overview) -> list[Case]:
    kind = next((each for each in CASE_KINDS if each.casefold() == name.replace("-", " ").casefold()), None)
    if kind is None:
        raise InputError(f"there is no case called {one_line(name)[:40]}; the cases are {', '.join(CASE_KINDS)}")
    if not (found := [each for each in overview.cases if each.kind == kind and (not part or each.part in ("", part))]):
        raise InputError(f"nobody has the case {kind} now")
    return found


def for_cases(asked: Sequence[Decision], cases: Sequence[Case], folder: str) -> list[Change]:
    """Each decision for the student of each case. A pick or style points apply only to the case's own part."""
    found: list[Change] = []
    for case in cases:
        for each in asked:
            if isinstance(each, Dismiss):
                found.append(dismissal(each, case.student, [case], folder))
            else:
                is_by_part = isinstance(each, kinds.Pick | kinds.StylePoints)
                found.append(replace(each, student=case.student, part=each.part or case.part * is_by_part))
    return found


def for_students(
    asked: Sequence[Decision], typed: Sequence[str], state: ClassState, overview: Overview | None
) -> list[Change]:
    """Each decision for each student whose id was `typed`. `overview` is needed only to dismiss cases."""
    found: list[Change] = []
    for name in typed:
        stray = _stray_named(name, asked, state)
        key = "" if stray else state.roll.find(name).id
        for each in asked:
            if not (isinstance(each, Dismiss) and overview):
                found.append(replace(each, student=key))
            elif cases := [case for case in overview.cases_by_student[key] if not stray or case == stray]:
                found.append(dismissal(each, key, cases, str(state.folder.path)))
            else:
                raise InputError(f"{one_line(name)} has no open case")
    return found


def dismissal(asked: Dismiss, student: str, cases: Sequence[Case], folder: str) -> Dismiss:
    """Closes those of the cases that may be dismissed. Raises InputError if all of them need an answer."""
    if not (closed := [case for case in cases if case.can_be_dismissed]):
        cure = release_command(cases[0], folder) if CASE_KINDS[cases[0].kind].answer else "mend its cause"
        raise InputError(f"the case of {one_line(student)} needs an answer, and cannot be dismissed: {cure}")
    others = {each for case in closed for each in case.students} - {student}
    return replace(
        asked, student=student, cases=tuple(dict.fromkeys(case.key for case in closed)), others=tuple(sorted(others))
    )


def _stray_named(name: str, asked: Sequence[Decision], state: ClassState) -> Case | None:
    """The case of the ownerless file with this name, if the command only dismisses. Its "(reason)" may be left off."""
    if [type(each) for each in asked] != [Dismiss]:
        return None
    names = (each for download in state.downloads for each in download.strays)
    return next((Case("", STRAY, each) for each in names if f"{each} (".startswith(f"{name} (")), None)


def undo_for(typed: str, asked: Sequence[Decision], comment: str, state: ClassState) -> Change:
    """Undoes the student's decisions of the kinds that are `asked` for, or with none their last entry."""
    stray = _stray_named(typed, asked, state)
    student = "" if stray else state.roll.find(typed).id
    if stray:
        standing: Sequence[Decision] = [each for each in all_of(state.decisions, Dismiss) if stray.key in each.cases]
    else:
        standing = [each for each in state.student(student).decisions if each.student]
    own, wanted = (
        [each for each in standing if not each.sheet],
        [each for each in asked if not isinstance(each, kinds.Comment)],
    )
    if wanted:
        found = [each for each in own if any(each.kind == one.kind and one.part in ("", each.part) for one in wanted)]
    else:
        found = [each for each in own if each.entry == own[-1].entry]
    if not found:
        tip = ". To undo a row of a sheet, give --adjust without it" if standing and not own else ""
        names = " or ".join(each.kind for each in wanted)
        raise InputError(f"there is no {names + ' ' * bool(names)}decision to undo{tip}")
    return Undo(student=student, numbers=tuple(each.number for each in found), comment=comment)
