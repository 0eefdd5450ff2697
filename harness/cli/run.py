from pathlib import Path

import click

from harness.cli import options
from harness.cli.output import deliver
from harness.model.rubric import with_limits
from harness.support.errors import InputError
from harness.support.files import check_outputs, write_output


@click.command("run")
@click.argument("solver")
@click.option(
    "--field", metavar="F", help="64 of . and *, or 0x and 16 hex digits, or a file: a field, or a puzzle's words."
)
@options.seed
@options.rules
@options.rubric
@options.puzzle
@click.option(
    "--limit",
    "limits",
    multiple=True,
    metavar="NAME=VALUE",
    help="Sets a key of the rubric's [limits]. Repeatable.",
)
@options.text_or_json
@options.html
@click.option("--dump", "dump_path", type=Path, metavar="FILE", help="Also writes assembly's memory at the end.")
@options.require_sandbox
def command(
    solver: str,
    field: str | None,
    seed: int | None,
    rules: str | None,
    rubric_path: Path | None,
    puzzle: str | None,
    limits: tuple[str, ...],
    form: str,
    html_path: Path | None,
    dump_path: Path | None,
    require_sandbox: bool,
) -> int:
    """Play one game and explain it.

    SOLVER is a .c, .py, .asm or .s file, or the name of a bundled solver.
    """
    from harness.entry import play_file, read_fields
    from harness.intake.solvers import find_solver
    from harness.model.plan import make_plan
    from harness.reports.as_json import json_chunks
    from harness.reports.as_text import run_text
    from harness.support.terminal import painter

    rubric, rubric_file = options.local_rubric(rubric_path, puzzle, must_load=False)
    check_outputs([html_path, dump_path], [solver, field, rubric_file, rubric.puzzle.name])
    rubric = with_limits(rubric, limits)
    plan = make_plan(rubric, rules, 1, seed, read_fields(rubric, [] if field is None else [field]))
    found = find_solver(solver, rubric)
    if dump_path and found.language != "mips":
        raise InputError(f"--dump writes the memory of assembly, and {solver} is not assembly")
    result = play_file(found, plan._replace(require_sandbox=require_sandbox), rubric_file)
    if dump_path and (part := result.parts[0].part).ran:
        from harness.assignments.puzzles.fields import dump_text

        write_output(dump_path, dump_text(part))

    def page() -> str:
        from harness.grading.measuring import examined
        from harness.reports.as_html import run_page

        return run_page(examined(result))

    deliver(json_chunks(result, in_full=True) if form == "json" else [run_text(result, painter())], html_path, page)
    return result.exit_status
