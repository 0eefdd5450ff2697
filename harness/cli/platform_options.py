"""The options that `class`, `bundle` and `grade` share."""

import click

from harness.result import USUAL_FILES

PLATFORMS = ("gradescope", "autolab", "prairielearn", "github")

parts = click.option("--part", "parts", type=click.Choice(list(USUAL_FILES)), multiple=True, help="A part to expect.")
visibility = click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    help="When Gradescope shows students their results. Default: visible.",
)


def check_visibility(visibility: str | None, platform: str) -> str:
    if visibility and platform != "gradescope":
        raise click.UsageError("--visibility is for gradescope alone")
    return visibility or "visible"
