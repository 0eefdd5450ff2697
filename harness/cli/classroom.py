import os
from pathlib import Path

import click
from click.core import ParameterSource

from harness.cli import GRADER_FAILED, options
from harness.support.errors import InputError
from harness.support.files import check_output_folder, is_inside, is_same


@click.command("class")
@click.argument("download", type=Path, metavar="ZIP|DIR")
@click.option("--out", type=Path, required=True, metavar="DIR", help="Holds the results. A rerun builds on them.")
@click.option("--assignment", default="", metavar='"TITLE (ID)"', help="The column of canvas.csv.")
@click.option("--adjust", type=Path, metavar="FILE", help="A CSV of style points, late penalties and appeals.")
@options.parts
@click.option("--rebaseline", is_flag=True, help="Sets the dynamic baseline afresh from the fastest programs.")
@options.trials
@options.seed
@options.rules
@options.rubric
@options.puzzle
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
    puzzle: str | None,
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
    from harness.support.workers import available_cores

    _check_out(out, download, adjust, rubric_path)
    # A variable left over in a shell must not move published grades.
    if click.get_current_context().get_parameter_source("rules") is ParameterSource.ENVIRONMENT:
        rules = None if (out / RUBRIC).exists() else rules
    overrides = Overrides(rubric_path, rules, trials, seed, puzzle)
    outcome = grade_class(
        Request(
            download, out, overrides, parts, assignment, adjust, rebaseline, require_sandbox, jobs or available_cores()
        )
    )
    click.echo(outcome.text)
    return 0 if outcome.all_graded else GRADER_FAILED


def _check_out(out: Path, download: Path, adjust: Path | None, rubric_path: Path | None) -> None:
    from harness.classroom import folder

    # The folder's own rubric is there to be edited and read again.
    rubric = None if rubric_path and is_same(rubric_path, out / folder.RUBRIC) else rubric_path
    files = (folder.STATE, folder.RUBRIC, folder.GRADES, folder.CANVAS, folder.INDEX, folder.SUMMARY)
    check_output_folder(out, [*files, folder.MEASUREMENTS, folder.RESULTS, folder.FEEDBACK], [download, adjust, rubric])
    is_in_use = out.is_dir() and not (out / folder.STATE).exists() and any(name[0] != "." for name in os.listdir(out))
    if is_in_use and (is_same(out, download) or is_inside(out, download)):
        raise InputError(f"cannot write to {out}: it holds work that is being graded; name a folder of its own")
