"""`msweep compare`."""

from pathlib import Path

import click

from harness.cli import options
from harness.model.settings import MAX_TRIALS


@click.command("compare")
@click.argument("names", nargs=-1, required=True, metavar="FIRST OTHER...")
@click.option(
    "--trials",
    type=click.IntRange(1, MAX_TRIALS),
    metavar="N",
    help="Games a file. Default: 2,000 for assembly, and 100 for C and Python.",
)
@options.seed
@options.fields
@options.rules
@options.rubric
@options.puzzle
@options.dialect
@options.jobs
@options.text_or_json
@options.require_sandbox
def command(
    names: tuple[str, ...],
    trials: int | None,
    seed: int | None,
    fields_path: Path | None,
    rules: str | None,
    rubric_path: Path | None,
    puzzle: str | None,
    dialect: str | None,
    jobs: int | None,
    form: str,
    require_sandbox: bool,
) -> int:
    """Compare versions of one solver on the same fields.

    Each is a file or a bundled solver, and is set against the FIRST, with a 95% interval for each difference.
    """
    import json

    from harness.entry import read_fields
    from harness.grading.comparison import common_kind, compare
    from harness.intake.solvers import find_solver
    from harness.model.plan import make_plan
    from harness.model.settings import Keep
    from harness.reports.comparison import comparison_json, comparison_text
    from harness.support.terminal import painter

    rubric, rubric_file = options.local_rubric(rubric_path, puzzle, must_load=False, dialect=dialect)
    solvers = [find_solver(name, rubric) for name in names]
    rubric = rubric._replace(trials=max(rubric.trials, common_kind(solvers, rubric).trials_to_compare))
    plan = make_plan(rubric, rules, trials, seed, read_fields(rubric, path=fields_path))
    plan = plan._replace(jobs=jobs, keep=Keep.SHOWN_FAULTS, require_sandbox=require_sandbox, show_progress=True)
    # A comparison names only the kind of a fault.
    plan = plan._replace(explains=False)
    found = compare(solvers, plan, rubric_file)
    click.echo(
        json.dumps(comparison_json(found)) + "\n" if form == "json" else comparison_text(found, painter()), nl=False
    )
    return found.result.exit_status
