from pathlib import Path

import click
from click.core import ParameterSource

from harness.cli import GRADER_FAILED, options, platform_options


@click.command("class")
@click.argument("download", type=Path, metavar="ZIP|DIR")
@click.option("--out", type=Path, required=True, metavar="DIR", help="Holds the results. A rerun builds on them.")
@click.option("--assignment", default="", metavar='"TITLE (ID)"', help="The column of canvas.csv.")
@click.option("--adjust", type=Path, metavar="FILE", help="A CSV of style points, late penalties and appeals.")
@platform_options.parts
@click.option("--rebaseline", is_flag=True, help="Sets the dynamic baseline afresh from the fastest programs.")
@options.trials
@options.seed
@options.rules
@options.rubric
@options.jobs
@options.require_sandbox
def command(
    download: Path,
    out: Path,
    assignment: str,
    adjust: Path | None,
    parts: tuple[str, ...],
    rebaseline: bool,
    trials: int | None,
    seed: int | None,
    rules: str | None,
    rubric_path: Path | None,
    jobs: int | None,
    require_sandbox: bool,
) -> int:
    """Grade a whole class.

    ZIP or DIR is Canvas's download, or holds a folder or a zip for each student. A rerun into the same folder keeps
    the seed, rules and baseline, and plays only what changed.
    """
    from harness.classroom.folder import RUBRIC
    from harness.classroom.pins import Overrides
    from harness.classroom.run import Request, grade_class
    from harness.workers import available_cores

    # A variable left over in a shell must not move published grades.
    if click.get_current_context().get_parameter_source("rules") is ParameterSource.ENVIRONMENT:
        rules = None if (out / RUBRIC).exists() else rules
    overrides = Overrides(rubric_path, rules, trials, seed)
    outcome = grade_class(
        Request(
            download, out, overrides, parts, assignment, adjust, rebaseline, require_sandbox, jobs or available_cores()
        )
    )
    click.echo(outcome.text)
    return 0 if outcome.all_graded else GRADER_FAILED
