"""The options that several commands share."""

from contextlib import suppress
from pathlib import Path

import click

from asm.dialects import NAMES
from backend.referee import RULES
from harness.assignments.registry import MINESWEEPER, read_rubric
from harness.model.rubric import FILE_NAME, MAX_SEED, Rubric
from harness.model.settings import MAX_TRIALS
from harness.parts.played.puzzle_source import BUNDLED
from harness.support.errors import InputError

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
fields = click.option("--fields", "fields_path", type=Path, metavar="FILE", help="Plays these fields, one a line.")
rubric = click.option("--rubric", "rubric_path", type=Path, metavar="FILE", help="Overrides the default rubric.")
puzzle = click.option(
    "--puzzle", metavar="NAME|FILE.py", help=f"What assembly must solve: {', '.join(BUNDLED)}, or a teacher's own."
)
dialect = click.option("--dialect", type=click.Choice(NAMES), help="Whose assembly it is. Default: misasim.")
parts = click.option(
    "--part",
    "parts",
    metavar="NAME",
    multiple=True,
    help=f"A part to expect. Minesweeper has {', '.join(kind.name for kind in MINESWEEPER.parts)}.",
)
jobs = click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Processes. Default: one a core, or fewer on a short run."
)
html = click.option("--html", "html_path", type=Path, metavar="FILE", help="Also writes a self-contained page.")
against = click.option(
    "--against", type=Path, multiple=True, metavar="DIR", help="An earlier term, or solutions found in public."
)
require_sandbox = click.option(
    "--require-sandbox", is_flag=True, help="Refuse to run code if a sandbox layer is missing."
)
unconfined = click.option(
    "--unconfined", is_flag=True, help="Runs students' C and Python even on a host that cannot confine it."
)
text_or_json = click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)

# GitHub's bundle runs in the student's repository.
WITH_A_SECRET = ("gradescope", "autolab", "prairielearn")
PLATFORMS = (*WITH_A_SECRET, "github")

visibility = click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    help="When Gradescope shows students their results. Default: practice at once, the score after the due date.",
)
cases = click.option(
    "--case", "cases", multiple=True, metavar="NAME", help="A case of the rubric, to run and show in full. Repeatable."
)
submission_metadata = click.option(
    "--submission-metadata",
    type=Path,
    metavar="FILE",
    help="Gradescope's submission_metadata.json, whose times the rubric's late rule is applied to.",
)


def local_rubric(
    path: Path | None,
    puzzle: str | None = None,
    must_load: bool = True,
    dialect: str | None = None,
    needs_a_task: bool = False,
    confines_checker: bool = False,
) -> tuple[Rubric, str]:
    """The rubric that was named, or else the one in the current folder, and the name of its file."""
    file = path or (Path(FILE_NAME) if Path(FILE_NAME).is_file() else None)
    if not (file or puzzle):
        refuse_forgotten_rubric()
        if needs_a_task and dialect not in (None, "misasim"):
            raise InputError(f"to run a program for {dialect}, use msweep sim. To grade it, give --rubric or --puzzle")
    return read_rubric(file, puzzle, path is not None, must_load, dialect, confines_checker), str(file or "")


def refuse_forgotten_rubric() -> None:
    """Beside a teacher's own homework, a command without --rubric cannot mean Minesweeper."""
    with suppress(OSError):
        if b"[[part]]" in Path("rubric.toml").read_bytes():
            raise InputError("this folder's rubric.toml is read only if you name it: add --rubric rubric.toml")


def _author(context: click.Context, parameter: click.Parameter, name: str | None) -> str:
    import getpass

    with suppress(KeyError, OSError, ImportError):
        return name or getpass.getuser()
    return "unknown"


author = click.option(
    "--by", "author", metavar="NAME", envvar="MSWEEP_GRADER", callback=_author, help="Who decides. Default: your login."
)


def check_visibility(visibility: str | None, platform: str) -> str:
    if visibility and platform != "gradescope":
        raise click.UsageError("--visibility is for gradescope alone")
    return visibility or ""
