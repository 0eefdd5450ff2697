"""The options that `class`, `bundle` and `grade` share."""

import click

PLATFORMS = ("gradescope", "autolab", "prairielearn", "github")

visibility = click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    help="When Gradescope shows students their results. Default: visible.",
)


def check_visibility(visibility: str | None, platform: str) -> str:
    if visibility and platform != "gradescope":
        raise click.UsageError("--visibility is for gradescope alone")
    return visibility or "visible"
