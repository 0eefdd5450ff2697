from pathlib import Path

import click

from harness.assignments.registry import PART_NAMES
from harness.cli.decide import author_option, report


@click.command()
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("student", metavar="ID")
@click.argument("file", type=Path)
@click.option("--part", type=click.Choice(PART_NAMES), help="The part that it is for, if its name does not tell.")
@click.option("--comment", default="", help="Why. The student sees it.")
@author_option
def command(folder: Path, student: str, file: Path, part: str | None, comment: str, author: str) -> int:
    """Grade this file for one student of a class, from now on.

    DIR is the results folder, which keeps a copy of FILE. To undo it: msweep decide DIR ID --undo
    """
    from harness.classroom.fixes import solvers_in
    from harness.classroom.record import ClassRecord

    record = ClassRecord(folder)
    who = record.find(student)
    solvers = solvers_in(file, part, record.course())
    return report(record, who.id, "Recorded", record.regrade(who.id, solvers, author, comment))
