"""The options that `class`, `bundle` and `grade` share."""

from pathlib import Path

import click

PLATFORMS = ("gradescope", "autolab", "prairielearn", "github")

visibility = click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    help="When Gradescope shows students their results. Default: visible.",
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
    return visibility or "visible"
