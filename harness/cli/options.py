"""The options that several commands share."""

from pathlib import Path

import click

from backend.referee import RULES
from harness.rubric import FILE_NAME, MAX_SEED, MAX_TRIALS, Rubric, load_rubric

rules = click.option(
    "--rules",
    type=click.Choice(RULES),
    envvar="MSWEEP_RULES",
    help="The handout's rules (the default), or the laxer ones of minefield.o and MiSaSiM.",
)
seed = click.option(
    "--seed", type=click.IntRange(0, MAX_SEED), metavar="N", help="Fixes the fields. Default: a new one."
)
trials = click.option("--trials", type=click.IntRange(1, MAX_TRIALS), metavar="N", help="Games a part. Default: 100.")
rubric = click.option("--rubric", "rubric_path", type=Path, metavar="FILE", help="Overrides the default rubric.")
jobs = click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Processes. Default: one a core, or fewer on a short run."
)
html = click.option("--html", "html_path", type=Path, metavar="FILE", help="Also writes a self-contained page.")
require_sandbox = click.option(
    "--require-sandbox", is_flag=True, help="Refuse to run code if a sandbox layer is missing."
)
text_or_json = click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)


def local_rubric(path: Path | None) -> tuple[Rubric, str]:
    """The rubric that was named, or else the one in the current folder, and the name of its file."""
    if path is None and Path(FILE_NAME).is_file():
        path = Path(FILE_NAME)
    return load_rubric(path), str(path or "")
