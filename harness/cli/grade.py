"""`msweep grade`."""

from pathlib import Path
from typing import Any

import click

from harness.cli import options
from harness.cli.grade_request import PLATFORM_FORMATS, Request, page_of
from harness.cli.output import deliver


@click.command("grade")
@click.argument("solvers", nargs=-1, metavar="[SOLVER]...")
@options.trials
@options.seed
@options.fields
@options.parts
@options.cases
@options.rules
@options.rubric
@options.puzzle
@options.dialect
@options.jobs
@click.option("--format", "form", type=click.Choice(["text", "json", *PLATFORM_FORMATS]), default="text")
@options.visibility
@options.submission_metadata
@options.html
@click.option("--profile", is_flag=True, help="Lists assembly with the executions of each line.")
@click.option("--watch", is_flag=True, help="Grades again at each save, on the same fields, and shows the change.")
@options.require_sandbox
@click.option("--others-code", is_flag=True, hidden=True)
@click.option("--rubric-files", type=Path, hidden=True)
def command(watch: bool, visibility: str | None, **given: Any) -> int:
    """Score one student's files.

    Each SOLVER is a .c, .py, .asm or .s file, a folder or zip that holds them, or the name of a bundled solver.
    With none, the current folder is graded.
    """
    request = Request(visibility=options.check_visibility(visibility, given["form"]), **given)
    if request.cases and request.is_for_platform:
        raise click.UsageError("--case goes with --format text or json")
    if watch:
        if request.is_for_platform:
            raise click.UsageError("--watch goes with --format text or json")
        from harness.cli import watch_mode

        watch_mode.watch(request)
    result = request.graded(*request.plan())
    deliver(request.report(result), request.html_path, lambda: page_of(result))
    return 0 if request.is_for_platform else result.exit_status
