from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from backend.referee import RULES
from harness.cli import GRADER_FAILED
from harness.support.errors import GraderError, InputError
from harness.support.text import one_line

if TYPE_CHECKING:
    from harness.classroom.history import Decision
    from harness.classroom.record import ClassRecord


def _author(context: click.Context, parameter: click.Parameter, name: str | None) -> str:
    from harness.classroom.history import current_user

    return name or current_user()


author_option = click.option(
    "--by", "author", metavar="NAME", envvar="MSWEEP_GRADER", callback=_author, help="Who decides. Default: your login."
)


@click.command()
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("student", metavar="ID")
@click.option("--exclude", is_flag=True, help="Leaves them out of the exports and of the fastest.")
@click.option("--excuse", is_flag=True, help="Marks them as excused in the exports.")
@click.option("--extend", "days", type=float, metavar="DAYS", help="Moves their due time.")
@click.option("--rules", type=click.Choice(RULES), help="Grades them under these rules.")
@click.option("--score", type=float, metavar="N", help="Sets their total.")
@click.option("--same-as", "row_key", metavar="KEY", help="The id, login or email of their row in the roster.")
@click.option("--dismiss", is_flag=True, help="Takes their open cases off the list, and changes no grade.")
@click.option("--comment", default="", help="Why. Shown to the student, if the decision bears on their points.")
@click.option("--undo", is_flag=True, help="Undoes their last decision, or those of the kinds named beside it.")
@author_option
def command(
    folder: Path,
    student: str,
    exclude: bool,
    excuse: bool,
    days: float | None,
    rules: str | None,
    score: float | None,
    row_key: str | None,
    dismiss: bool,
    comment: str,
    undo: bool,
    author: str,
) -> int:
    """Decide about one student of a class.

    DIR is the results folder. A decision lasts until it is undone. With no option, this shows the student's total,
    attempts, open cases and history. With --dismiss, ID may also be a file that belongs to nobody.
    """
    from harness.classroom import decisions as kinds
    from harness.classroom.cases import HELD
    from harness.classroom.history import Decision
    from harness.classroom.record import ClassRecord

    record = ClassRecord(folder)
    options: dict[str, dict[str, Any] | None] = {
        kinds.EXCLUDE: {} if exclude else None,
        kinds.EXCUSE: {} if excuse else None,
        kinds.EXTEND: None if days is None else {"days": days},
        kinds.RULES_PICKED: {"rules": rules} if rules else None,
        kinds.SCORE: None if score is None else {"points": score},
        kinds.MATCH: {"key": row_key} if row_key else None,
        kinds.DISMISS: {} if dismiss else None,
    }
    wanted = {kind: values for kind, values in options.items() if values is not None}
    stray = _stray_named(record, student) if list(wanted) == [kinds.DISMISS] else None
    student_id = "" if stray else record.find(student).id
    if undo:
        undone = _to_undo(record, student_id, list(wanted), stray)
        record.undo(undone, author, comment)
        return report(record, student_id, "Undone", undone)
    if not wanted and not comment:
        click.echo("\n".join(_description(record, student_id)))
        return 0
    if len(wanted.keys() & {kinds.EXCLUDE, kinds.EXCUSE, kinds.SCORE}) > 1:
        raise InputError("give only one of --exclude, --excuse and --score")
    if dismiss:
        open_keys = [case.key for case in record.overview().cases_by_student[student_id]]
        if HELD in open_keys:
            raise InputError(f"{one_line(student)} has no total yet. If they did hand in nothing, give --score 0")
        if not open_keys or (stray and stray not in open_keys):
            raise InputError(f"{one_line(student)} has no open case")
        wanted[kinds.DISMISS] = {"cases": [stray] if stray else open_keys}
    decisions = [Decision(student_id, kind, values=values) for kind, values in (wanted or {kinds.COMMENT: {}}).items()]
    # The reason for an exclusion may name another student, so it goes nowhere else.
    decisions[0] = decisions[0]._replace(comment=comment)
    standing = _standing(record, student_id)
    attempt = record.find(student_id).attempt if student_id else ""
    latest = [kinds.latest(standing, each.kind) for each in decisions]
    if all(
        old and (old.content, old.attempt) == (new.content, attempt) for old, new in zip(latest, decisions, strict=True)
    ):
        return report(record, student_id, "Already recorded", decisions)
    return report(record, student_id, "Recorded", record.decide(decisions, author))


def report(record: "ClassRecord", student_id: str, verb: str, decisions: "Sequence[Decision]") -> int:
    """Acknowledges the decisions, and then brings the outputs up to date."""
    from harness.classroom import decisions as kinds
    from harness.classroom.summary import shown_total
    from harness.model.parts import NOT_GRADED
    from harness.reports.wording import points
    from harness.support.workers import available_cores

    click.echo(f"{verb}: {'; '.join(map(kinds.in_words, decisions))}.")
    # Once a record has been rewritten, this would read the whole class again.
    is_regrade = verb == "Recorded" and any(each.kind == kinds.REGRADE for each in decisions)
    standing = _standing(record, student_id) if is_regrade else []
    try:
        overview = record.refresh(available_cores())
    except (GraderError, OSError) as error:
        raise GraderError(
            f"the decision is safe, but the outputs are not up to date; run msweep class --out {record.folder.path}. "
            f"The cause: {error}"
        ) from None
    grade = next((each for each in overview.grades if each.who.id == student_id), None)
    if grade is None:
        return 0
    before, now = overview.state.totals.get(student_id), shown_total(grade)
    change = f"{points(before)} -> " if before is not None and points(before) != now else ""
    click.echo(f"{grade.label}: {change}{now}{'' if grade.total is None else f' / {grade.max_points:g}'}")
    # Points that were given by hand for the old file would otherwise count twice, unnoticed.
    for each in standing:
        if each.kind in (kinds.ADJUST, kinds.SCORE):
            click.echo(f"  Still counts: {_in_a_line(each)}")
    for case in overview.cases_by_student[student_id]:
        click.echo(f"  Still open, {case.kind}: {one_line(case.message)}")
    is_extended = verb != "Undone" and any(each.kind == kinds.EXTEND for each in decisions)
    if is_extended and not (overview.course.rubric.late.due and grade.has_times):
        click.echo("The extension moves no points, since no late rule applies to this student yet.")
    return GRADER_FAILED if grade.status == NOT_GRADED else 0


def _standing(record: "ClassRecord", student_id: str) -> "list[Decision]":
    from harness.classroom.history import in_force

    return in_force(record.history(student_id))


def _stray_named(record: "ClassRecord", name: str) -> str | None:
    """The key of the case, if this is a file without an owner. The list may give a reason after its name."""
    from harness.classroom.overview import stray_cases

    return next((case.key for case in stray_cases(record.state()) if f"{case.message} (".startswith(f"{name} (")), None)


def _to_undo(record: "ClassRecord", student_id: str, kinds: Sequence[str], stray: str | None) -> "list[Decision]":
    standing = _standing(record, student_id)
    own = [each for each in standing if not each.from_sheet and (not stray or stray in each.values.get("cases", ()))]
    found = [each for each in own if (each.kind in kinds if kinds else each.step == own[-1].step)]
    if not found:
        tip = ". To undo a row of a sheet, give --adjust without it" if standing and not own and not stray else ""
        raise InputError(f"there is no {' or '.join(kinds) + ' ' if kinds else ''}decision to undo{tip}")
    return found


def _description(record: "ClassRecord", student_id: str) -> Iterator[str]:
    from harness.classroom.summary import shown_total
    from harness.intake.submission import listed

    student = record.student(student_id)
    yield f"{student.grade.label}: {shown_total(student.grade)}"
    for number, attempt in enumerate(student.record.attempts, 1):
        files = attempt.chosen.listing if attempt.chosen else listed(["/".join(file.path) for file in attempt.files])
        yield f"  Attempt {number}: {one_line(files)}"
    for case in record.overview().cases_by_student[student_id]:
        yield f"  Open, {case.kind}: {one_line(case.message)}"
    for each in student.history:
        yield f"  {each.number}. {each.time} {one_line(each.author)}: {_in_a_line(each)}"


def _in_a_line(decision: "Decision") -> str:
    from harness.classroom.decisions import in_words
    from harness.classroom.history import UNDO

    what = f"undid {decision.values['number']}" if decision.kind == UNDO else f"{decision.part} {in_words(decision)}"
    return one_line(what.strip() + (f" ({decision.comment})" if decision.comment else ""))
