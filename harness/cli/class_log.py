"""The commands that add to a class's log or read it: `decide`, `regrade`, `undo` and `log`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from backend.referee import RULES
from harness.cli import GRADER_FAILED, options
from harness.support.errors import InputError


@click.command("decide")
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("students", nargs=-1, metavar="[ID]...")
@click.option("--case", "case_kind", metavar="KIND", help="Decides for everybody who has that case, in place of ids.")
@click.option("--exclude", is_flag=True, help="Leaves them out of the exports and of the fastest.")
@click.option("--excuse", is_flag=True, help="Marks them as excused in the exports.")
@click.option("--score", type=float, metavar="N", help="Sets their total.")
@click.option("--extend", type=float, metavar="DAYS", help="Moves their due time.")
@click.option(
    "--late", metavar="DAYS|N%", help="How late their work is, where the download does not say. 0 is on time."
)
@click.option("--attempt", type=click.IntRange(1), metavar="N", help="Grades that attempt. 1 is the oldest.")
@click.option("--style", type=float, metavar="N", help="Gives points for style.")
@click.option("--part", default="", metavar="NAME", help="Limits any of the last four to one part.")
@click.option("--rules", type=click.Choice(RULES), help="Grades them under these rules.")
@click.option("--same-as", metavar="KEY", help="The id, login or email of their row in the roster.")
@click.option("--keep", is_flag=True, help="Says that the decisions stand for their new work too.")
@click.option("--dismiss", is_flag=True, help="Closes their cases that hold nobody, and changes no grade.")
@click.option("--comment", default="", help="Why. Shown to the student, if the decision bears on their points.")
@click.option("--undo", is_flag=True, help="Undoes their last decision, or those of the kinds named beside it.")
@options.author
def decide_command(
    folder: Path, students: tuple[str, ...], case_kind: str | None, undo: bool, author: str, **given: Any
) -> int:
    """Decide about students of a class.

    DIR is the results folder. A decision lasts until it is undone. With no option, this shows the student's total,
    attempts, open cases and history. With --dismiss, ID may also be a file that belongs to nobody.
    """
    from harness.classroom import deciding
    from harness.classroom.sitting import Sitting

    if bool(students) == bool(case_kind) or (case_kind and undo):
        raise InputError("name students by their ids" + ("" if undo else ", or a case with --case, but not both"))
    sitting = Sitting(folder, author, click.echo)
    state = sitting.record.state()
    wishes = deciding.Options(**given)._replace(part=state.course.part_named(given["part"]))
    asked = deciding.asked_for(wishes)
    if case_kind:
        cases = deciding.cases_of_kind(case_kind, wishes.part, sitting.overview())
        changes = deciding.for_cases(asked, cases, str(folder))
        students = tuple(case.student for case in cases if case.student)
    elif undo:
        changes = [deciding.undo_for(each, asked, wishes.comment, state) for each in students]
    else:
        changes = deciding.for_students(asked, students, state, sitting.overview() if wishes.dismiss else None)
    if not changes:
        click.echo("\n".join(sitting.descriptions(students)))
        return 0
    changes = list(dict.fromkeys(changes))
    return 0 if sitting.finish(sitting.record.commit(changes, author), changes) else GRADER_FAILED


@click.command("regrade")
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("student", metavar="ID")
@click.argument("file", type=Path)
@click.option("--part", default="", metavar="NAME", help="The part that it is for, if its name does not tell.")
@click.option("--comment", default="", help="Why. The student sees it.")
@options.author
def regrade_command(folder: Path, student: str, file: Path, part: str, comment: str, author: str) -> int:
    """Grade this file for one student of a class, from now on.

    DIR is the results folder, which keeps a copy of FILE. To take it back: msweep undo DIR
    """
    from harness.classroom.inputs.regrade_files import check_owner, solvers_in
    from harness.classroom.sitting import Sitting

    staging = Path(click.get_current_context().with_resource(TemporaryDirectory()))
    sitting = Sitting(folder, author, click.echo, staging)
    record, state = sitting.record, sitting.record.state()
    who, solvers = state.roll.find(student), solvers_in(file, state.course.part_named(part), state.course)
    check_owner(file, who.id, state)
    regrades = record.regrades(who.id, solvers, comment)
    return 0 if sitting.finish(record.commit(regrades, author), regrades) else GRADER_FAILED


@click.command("undo")
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("entry", type=int, required=False, metavar="[N]")
@click.option("--comment", default="", help="Why. Only staff see it.")
@options.author
def undo_command(folder: Path, entry: int | None, comment: str, author: str) -> int:
    """Take back an entry of a class's log.

    DIR is the results folder, and N a number from `msweep log`, by default the last. An undo is an entry too, so a
    second undo puts it back.
    """
    from harness.classroom.sitting import Sitting

    sitting = Sitting(folder, author, click.echo)
    return 0 if sitting.finish(sitting.record.undo(entry, author, comment)) else GRADER_FAILED


@click.command("log")
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("student", required=False, metavar="[ID]")
@options.author
def log_command(folder: Path, student: str | None, author: str) -> int:
    """Show who changed a class, when, and which totals that moved.

    DIR is the results folder. With ID, it shows only what concerns that student.
    """
    from harness.classroom.sitting import Sitting

    click.echo("\n".join(Sitting(folder, author, click.echo, only_reads=True).log(student)))
    return 0
