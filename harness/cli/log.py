from pathlib import Path

import click

from harness.cli import options


@click.command()
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("student", required=False, metavar="[ID]")
@options.author
def command(folder: Path, student: str | None, author: str) -> int:
    """Show who changed a class, when, and which totals that moved.

    DIR is the results folder. With ID, it shows only what concerns that student.
    """
    from harness.classroom.sitting import Sitting

    click.echo("\n".join(Sitting(folder, author, click.echo, only_reads=True).log(student)))
    return 0
