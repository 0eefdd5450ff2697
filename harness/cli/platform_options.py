"""The options that `class`, `bundle` and `grade` share."""

from pathlib import Path

import click

# GitHub's bundle runs in the student's repository.
WITH_A_SECRET = ("gradescope", "autolab", "prairielearn")
PLATFORMS = (*WITH_A_SECRET, "github")

visibility = click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    help="When Gradescope shows students their results. Default: practice at once, the score after the due date.",
)
submission_metadata = click.option(
    "--submission-metadata",
    type=Path,
    metavar="FILE",
    help="Gradescope's submission_metadata.json, whose times the rubric's late rule is applied to.",
)


def check_visibility(visibility: str | None, platform: str) -> str:
    if visibility and platform != "gradescope":
        raise click.UsageError("--visibility is for gradescope alone")
    return visibility or ""
