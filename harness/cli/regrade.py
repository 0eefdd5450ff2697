from pathlib import Path
from tempfile import TemporaryDirectory

import click

from harness.cli import GRADER_FAILED, options


@click.command()
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("student", metavar="ID")
@click.argument("file", type=Path)
@click.option("--part", default="", metavar="NAME", help="The part that it is for, if its name does not tell.")
@click.option("--comment", default="", help="Why. The student sees it.")
@options.author
def command(folder: Path, student: str, file: Path, part: str, comment: str, author: str) -> int:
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
