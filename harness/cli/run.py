from pathlib import Path

import click

from harness.cli import options
from harness.cli.output import deliver
from harness.files import check_outputs
from harness.rubric import with_limits


@click.command("run")
@click.argument("solver")
@click.option("--field", metavar="F", help="64 of . and *, or 0x and 16 hex digits, or a file that holds one.")
@options.seed
@options.rules
@options.rubric
@click.option(
    "--limit",
    "limits",
    multiple=True,
    metavar="NAME=VALUE",
    help="Sets a key of the rubric's [limits]. Repeatable.",
)
@options.text_or_json
@options.html
@options.require_sandbox
def command(
    solver: str,
    field: str | None,
    seed: int | None,
    rules: str | None,
    rubric_path: Path | None,
    limits: tuple[str, ...],
    form: str,
    html_path: Path | None,
    require_sandbox: bool,
) -> int:
    """Play one game and explain it.

    SOLVER is a .c, .py, .asm or .s file, or the name of a bundled solver.
    """
    from harness.fields import read_field
    from harness.grading import grade, make_plan
    from harness.reports.as_json import json_chunks
    from harness.reports.as_text import run_text
    from harness.solver import find_solver
    from harness.terminal import painter

    rubric, rubric_file = options.local_rubric(rubric_path)
    check_outputs([html_path], [solver, field, rubric_file])
    rubric = with_limits(rubric, limits)
    plan = make_plan(rubric, rules, 1, seed, () if field is None else (read_field(field),))
    plan = plan._replace(replay_all=True, require_sandbox=require_sandbox)
    result = grade([find_solver(solver, rubric.limits)], plan, rubric_file=rubric_file)

    def page() -> str:
        from harness.reports.as_html import run_page

        return run_page(result)

    deliver(json_chunks(result, with_moves=True) if form == "json" else [run_text(result, painter())], html_path, page)
    return result.exit_status
