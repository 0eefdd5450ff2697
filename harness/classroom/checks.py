"""What may enter the log. The command line, a sheet and the browser all pass through `admitted`."""

from collections.abc import Sequence
from dataclasses import replace

from harness.classroom.decisions.anchors import digest_of_source
from harness.classroom.decisions.kinds import (
    Adjust,
    Decision,
    Dismiss,
    FileChoice,
    Item,
    Keep,
    Late,
    Mark,
    Match,
    Pick,
    Regrade,
    StylePoints,
    StyleRuling,
    Verdict,
    latest,
    most_for_style,
)
from harness.classroom.decisions.settings import PlayedAgain, Sheet
from harness.classroom.grades import cases
from harness.classroom.grades.course import Course, Student
from harness.classroom.grades.file_selection import HandedIn
from harness.classroom.grades.state import ClassState
from harness.classroom.grades.style import items_in_force
from harness.classroom.store import Conflict
from harness.classroom.store.log import Change, History, Undo, all_of
from harness.model.parts import Part
from harness.support.errors import InputError
from harness.support.text import one_line


def admitted(changes: Sequence[Change], state: ClassState) -> list[Change]:
    """The changes as they will be stored: filled in, and without those that are in force already. Raises InputError if
    any of them is invalid, or would have no effect."""
    for undo in all_of(changes, Undo):
        _check_undo(undo, state.history)
    before_decisions = state.after([each for each in changes if not isinstance(each, Decision)])
    _check_parts_stay(state, before_decisions)
    verdicts = {each.student: each for each in all_of(changes, Verdict)}
    found: list[Change] = []
    for each in changes:
        if not isinstance(each, Decision):
            found.append(each)
            continue
        try:
            found += _admitted(each, before_decisions, verdicts.get(each.student))
        except InputError as error:
            raise type(error)(f"{each.place}: {error}" if each.place else str(error)) from None
    if any(isinstance(each, Sheet | Undo) for each in found):
        _check_sheets(after := state.after(found))
        _check_against_unnamed(after)
    return found


def _check_parts_stay(before: ClassState, after: ClassState) -> None:
    """Refuses to drop or rename a teacher's part while a decision on it stands, since that would lapse unseen."""
    if before.plain_rubric.has_own_parts or after.plain_rubric.has_own_parts:
        names = {"", *(kind.name for kind in after.plain_rubric.kinds)}
        if lost := next((each for each in after.decisions if each.part not in names), None):
            raise InputError(
                f"entry {lost.entry} is about {lost.part}, and the rubric would have no such part. "
                "Keep the part under that name, or undo that entry first"
            )


def _check_undo(undo: Undo, history: History) -> None:
    for number in undo.numbers:
        if not 0 < number <= len(history.changes) or isinstance(history.change(number), PlayedAgain):
            raise InputError("there is no such decision")
        if number in history.undone:
            raise Conflict(f"that has been undone already, by entry {history.undone[number].entry}")


def _check_sheets(state: ClassState) -> None:
    first: dict[Decision, Decision] = {}
    for row in (each for each in state.decisions if each.sheet):
        has_amount = isinstance(row, Adjust) and (row.points or row.percent)
        if (other := first.setdefault(replace(row, comment="") if has_amount else row, row)).sheet != row.sheet:
            old, new = sorted((other, row), key=lambda each: each.number)
            raise InputError(
                f"{new.place or new.sheet} repeats a row of {old.sheet}, and would count twice. Leave the row out, "
                "give the sheet under that name to replace it, or add --no-adjust to drop all earlier sheets"
            )


def _check_against_unnamed(state: ClassState) -> None:
    """Refuses a row that may repeat one of a converted folder's nameless sheet: same student, same sign."""
    unnamed = {name for name, sheet in state.sheets.items() if sheet.is_unnamed and sheet.rows}
    rows = [each for each in all_of(state.decisions, Adjust) if each.sheet and (each.points or each.percent)]

    def gist(row: Adjust) -> tuple[object, bool]:
        return state.roll.by_any_id.get(row.student, row.student), (row.points or row.percent or 0) > 0

    old = {gist(row): row for row in rows if row.sheet.casefold() in unnamed and not row.is_cut_short}
    for row in rows:
        if row.sheet.casefold() not in unnamed and (other := old.get(gist(row))):
            raise InputError(
                f"{row.place or row.sheet} may be the {other.words()} that {other.sheet} gave that student, and "
                "would count twice. Give all sheets again, with --no-adjust to drop the earlier ones"
            )


def _admitted(decision: Decision, state: ClassState, verdict_beside: Verdict | None) -> list[Decision]:
    course = state.course
    if decision.origin:
        return [decision]
    if decision.part:
        course.rubric.kind(decision.part)
        if course.named_parts and decision.part not in course.named_parts:
            raise InputError(f"{decision.part} is not among the parts named by --part")
    if isinstance(decision, Item | Dismiss) and not decision.student:
        decision.check(course.decision_limits)
        if isinstance(decision, Item):
            _check_title(decision, state)
        return [decision]
    student = state.student(state.roll.find(decision.student).id)
    _check_verdict(decision, student, verdict_beside or student.verdict)
    decision = _completed(replace(decision, student=student.who.id, seen=student.work_keys), student, state)
    decision.check(course.decision_limits)
    if not decision.sheet and _is_in_force(decision, student):
        return []
    if isinstance(decision, Match):
        state.roll.check_match(student.who, decision.key)
    if isinstance(decision, Keep | Dismiss):
        _check_answer(decision, state)
    return [decision]


def _check_title(item: Item, state: ClassState) -> None:
    listed = items_in_force(state.course.rubric.kind(item.part), state.items).values()
    if item.title and any(each.title.casefold() == item.title.casefold() and each.key != item.key for each in listed):
        raise InputError("there is an item with these words already")


def _check_verdict(decision: Decision, student: Student, verdict: Verdict | None) -> None:
    is_idle = isinstance(decision, Adjust) and not (decision.points or decision.percent)
    if verdict and decision.bears_on_total and not is_idle:
        cure = f"Undo entry {verdict.entry} first, or set another score" if verdict.entry else "Give only one of them"
        raise InputError(f"that would change nothing for {student.who.label}: {verdict.words()}. {cure}")


def _completed(decision: Decision, student: Student, state: ClassState) -> Decision:
    if isinstance(decision, StylePoints):
        decision = replace(decision, part=decision.part or part_with_style(state.course))
        if not (decision.sheet or decision.source):
            counting = state.graded(student.who.id).work.counting.get(decision.part)
            return replace(decision, source=digest_of_source(counting.file.part.source if counting else ""))
    if isinstance(decision, Pick):
        attempts = student.attempts
        if decision.attempt_number > len(attempts):
            raise InputError(f"{student.who.label} has no attempt {decision.attempt_number}, only {len(attempts)}")
        if decision.attempt_number:
            decision = replace(decision, attempt=attempts[decision.attempt_number - 1].key)
        if decision.file and decision.part:
            picked_file(decision, student, state.course)
        else:
            HandedIn(student, state.course).picked(decision)
    if isinstance(decision, Keep):
        # An answer to another question, which may be given for many at once, must not release a file unread.
        kinds = {case.kind for case in state.graded(student.who.id).grade.cases if decision.part in ("", case.part)}
        earlier = latest(student.decisions, Keep, decision.part)
        asked = kinds & cases.ANSWERED_BY_KEEP
        return replace(decision, is_read=asked == {cases.TAMPERING} if asked else bool(earlier and earlier.is_read))
    if isinstance(decision, Late):
        return replace(decision, attempts=_attempts_meant(decision, student, state))
    return decision


def picked_file(pick: Pick, student: Student, course: Course) -> Part:
    """The file that a pick names for its part. Raises InputError unless it is a source in a language of that part."""
    part = HandedIn(student, course).picked(pick)[pick.part].part
    if not part.source:
        raise InputError(part.diagnostics[0].message)
    if part.language not in course.rubric.kind(pick.part).languages:
        raise InputError(f"{part.file} is not in a language of {pick.part}")
    return part


def part_with_style(course: Course) -> str:
    kinds = course.rubric.parts_named(course.parts)
    names = [kind.name for kind in kinds if most_for_style(kind)]
    if names[1:]:
        raise InputError(f"say which part the style points are for: {' or '.join(names)}")
    return names[0] if names else kinds[0].name


def _attempts_meant(late: Late, student: Student, state: ClassState) -> tuple[str, ...]:
    """The keys of the attempts that a Late decision is about. They are those of unknown lateness, or else those of the
    last Late decision, or else the graded ones without a time."""
    work = state.graded(student.who.id).work
    names = [name for name in work.counting if late.part in ("", name)]
    counting = [work.counting[name] for name in names if work.counting[name].timing.attempt]
    every = [work.clocks[name].of_its_attempt(file) for name in names for file in work.candidates[name]]
    # Work that counts is late, so an earlier attempt may not be. If it is on time, so is every earlier one.
    # Without a late rule nothing would ask about an earlier late attempt, which would then escape the percent.
    is_priced = (late.days or late.percent) and state.course.rubric.has_late_rule
    asked = [each.timing for each in counting] if is_priced else every
    earlier = latest(student.decisions, Late, late.part)
    untimed = [each.timing for each in counting if not any(file.time for file in work.candidates[each.file.part.name])]
    found = (
        [each.attempt for each in asked if each.is_unknown]
        or (earlier and earlier.attempts)
        or [each.attempt for each in every if each.is_unknown]
        or [each.attempt for each in untimed if late.part or each.is_late is not False]
    )
    if not found:
        raise InputError(
            f"{student.who.label} has no work whose lateness is in question. "
            "--extend moves a due time, and a percent in a sheet takes a penalty"
        )
    return tuple(sorted(set(found)))


def _is_in_force(decision: Decision, student: Student) -> bool:
    """Whether the student's last decision of this kind says the same. Points and marks add up, so they never repeat."""
    if isinstance(decision, Adjust | Mark):
        return False
    family = next(kind for kind in (Verdict, FileChoice, StyleRuling, type(decision)) if isinstance(decision, kind))
    rivals = (
        each for each in all_of(student.decisions, family) if not decision.part or each.part in ("", decision.part)
    )
    last = next(reversed(list(rivals)), None)
    if (
        last is None
        or last != decision
        or (isinstance(last, Pick) and last.attempt != getattr(decision, "attempt", ""))
    ):
        return False
    return set(decision.seen) <= {*last.seen, *([last.digest] if isinstance(last, Regrade) else [])}


def _check_answer(decision: Keep | Dismiss, state: ClassState) -> None:
    grade = state.graded(decision.student).grade
    if isinstance(decision, Keep):
        if not any(case.kind in cases.ANSWERED_BY_KEEP for case in grade.cases):
            verdict = state.student(decision.student).verdict
            since = f"; entry {verdict.entry} settled it: {verdict.words()}" if verdict else ""
            raise InputError(f"{grade.label} has no new work that a decision has to be kept for{since}")
    elif case := next((each for each in grade.cases if each.key in decision.cases and not each.can_be_dismissed), None):
        raise InputError(
            f"the case of {grade.label} needs an answer, and cannot be dismissed: {one_line(case.message)}"
        )
