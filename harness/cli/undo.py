from pathlib import Path

import click

from harness.cli import GRADER_FAILED, options


@click.command()
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("entry", type=int, required=False, metavar="[N]")
@click.option("--comment", default="", help="Why. Only staff see it.")
@options.author
def command(folder: Path, entry: int | None, comment: str, author: str) -> int:
    """Take back an entry of a class's log.

    DIR is the results folder, and N a number from `msweep log`, by default the last. An undo is an entry too, so a
    second undo puts it back.
    """
    from harness.classroom.sitting import Sitting

    sitting = Sitting(folder, author, click.echo)
    return 0 if sitting.finish(sitting.record.undo(entry, author, comment)) else GRADER_FAILED
