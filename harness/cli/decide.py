from pathlib import Path
from typing import Any

import click

from backend.referee import RULES
from harness.cli import GRADER_FAILED, options
from harness.support.errors import InputError


@click.command()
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
def command(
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
