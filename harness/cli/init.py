from pathlib import Path

import click

from harness.cli import options


@click.command("init")
@click.argument("folder", type=Path, default=".", metavar="[DIR]")
@options.rubric
def command(folder: Path, rubric_path: Path | None) -> None:
    """Write a starter kit. Nothing is overwritten."""
    from harness.rubric import load_rubric
    from harness.starter import write_kit
    from harness.text import one_line

    for name, written in write_kit(folder, load_rubric(rubric_path)).items():
        path = one_line(str(folder / name))
        click.echo(f"wrote {path}" if written else f"kept {path}, which was there already")
    click.echo("\nRename P1-1-shell.c to P1-1.c, run make, and play a game with: ./msweep 0.25 -1 1")
