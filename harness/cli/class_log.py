"""The commands that add to a class's log or read it: `decide`, `regrade`, `undo` and `log`."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from harness.cli import GRADER_FAILED, options
from harness.support.errors import InputError


@cache
def _decision_options() -> list[click.Parameter]:
    from harness.classroom.decisions.kinds import OPTIONS

    types = {int: click.IntRange(1), float: float, str: str, bool: None}
    return [
        click.Option(
            [f"--{name}"],
            type=types[each.type] if isinstance(each.type, type) else click.Choice(each.type),
            is_flag=each.type is bool or None,
            default=None,
            metavar=each.metavar,
            help=each.help,
        )
        for name, each in OPTIONS.items()
    ]


class _Decide(click.Command):
    """Adds the decisions' options only when it runs, so that `msweep --help` does not import the classroom."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*_decision_options(), *super().get_params(ctx)]


@click.command("decide", cls=_Decide)
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("students", nargs=-1, metavar="[ID]...")
@click.option("--case", "case_kind", metavar="KIND", help="Decides for everybody who has that case, in place of ids.")
@click.option("--part", default="", metavar="NAME", help="Limits the decision to one part.")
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
    from harness.classroom import decide_options
    from harness.classroom.staff_command import StaffCommand

    if bool(students) == bool(case_kind) or (case_kind and undo):
        raise InputError("name students by their ids" + ("" if undo else ", or a case with --case, but not both"))
    command = StaffCommand(folder, author, click.echo)
    state = command.record.state()
    part, comment = state.course.part_named(given["part"]), given["comment"]
    asked = decide_options.decisions_of({name.replace("_", "-"): value for name, value in given.items()}, part, comment)
    if case_kind:
        cases = decide_options.cases_of_kind(case_kind, part, command.overview())
        changes = decide_options.for_cases(asked, cases, str(folder))
        students = tuple(case.student for case in cases if case.student)
    elif undo:
        changes = [decide_options.undo_for(each, asked, comment, state) for each in students]
    else:
        changes = decide_options.for_students(asked, students, state, command.overview() if given["dismiss"] else None)
    if not changes:
        click.echo("\n".join(command.descriptions(students)))
        return 0
    changes = list(dict.fromkeys(changes))
    return 0 if command.finish(command.record.commit(changes, author), changes) else GRADER_FAILED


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
    from harness.classroom.staff_command import StaffCommand

    staging = Path(click.get_current_context().with_resource(TemporaryDirectory(prefix="msweep-")))
    command = StaffCommand(folder, author, click.echo, staging)
    record, state = command.record, command.record.state()
    who, solvers = state.roll.find(student), solvers_in(file, state.course.part_named(part), state.course)
    check_owner(file, who.id, state)
    regrades = record.regrades(who.id, solvers, comment)
    return 0 if command.finish(record.commit(regrades, author), regrades) else GRADER_FAILED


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
    from harness.classroom.staff_command import StaffCommand

    command = StaffCommand(folder, author, click.echo)
    return 0 if command.finish(command.record.undo(entry, author, comment)) else GRADER_FAILED


@click.command("log")
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("student", required=False, metavar="[ID]")
@options.author
def log_command(folder: Path, student: str | None, author: str) -> int:
    """Show who changed a class, when, and which totals that moved.

    DIR is the results folder. With ID, it shows only what concerns that student.
    """
    from harness.classroom.staff_command import StaffCommand

    click.echo("\n".join(StaffCommand(folder, author, click.echo, only_reads=True).log(student)))
    return 0
