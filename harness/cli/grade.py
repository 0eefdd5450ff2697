from collections.abc import Iterator
from pathlib import Path

import click

from harness.cli import options, platform_options
from harness.cli.output import deliver
from harness.model.scores import Result
from harness.support.files import check_outputs

_PLATFORM_FORMATS = (*platform_options.PLATFORMS, "junit")


@click.command("grade")
@click.argument("solvers", nargs=-1, required=True, metavar="SOLVER...")
@options.trials
@options.seed
@click.option("--fields", "fields_path", type=Path, metavar="FILE", help="Plays these fields, one a line.")
@options.parts
@options.rules
@options.rubric
@options.puzzle
@options.jobs
@click.option("--format", "form", type=click.Choice(["text", "json", *_PLATFORM_FORMATS]), default="text")
@platform_options.visibility
@platform_options.submission_metadata
@options.html
@click.option("--profile", is_flag=True, help="Lists assembly with the executions of each line.")
@options.require_sandbox
def command(
    solvers: tuple[str, ...],
    trials: int | None,
    seed: int | None,
    fields_path: Path | None,
    parts: tuple[str, ...],
    rules: str | None,
    rubric_path: Path | None,
    puzzle: str | None,
    jobs: int | None,
    form: str,
    visibility: str | None,
    submission_metadata: Path | None,
    html_path: Path | None,
    profile: bool,
    require_sandbox: bool,
) -> int:
    """Score one student's files.

    Each SOLVER is a .c, .py, .asm or .s file, a folder or zip that holds them, or the name of a bundled solver.
    """
    from harness.entry import grade_files, read_fields
    from harness.grading.measuring import examined
    from harness.model.plan import Keep, make_plan

    visibility = platform_options.check_visibility(visibility, form)
    for_platform = form in _PLATFORM_FORMATS
    rubric, rubric_file = options.local_rubric(rubric_path, puzzle, must_load=False)
    check_outputs([html_path], [*solvers, fields_path, rubric_file, rubric.puzzle.name])
    plan = make_plan(rubric, rules, trials, seed, read_fields(rubric, path=fields_path))
    plan = plan._replace(
        # A platform's container often sees more cores than it may use.
        jobs=jobs or (1 if for_platform else None),
        keep=Keep.ALL_FAULTS if form == "json" else Keep.SHOWN_FAULTS,
        require_sandbox=require_sandbox,
        show_progress=True,
    )
    if for_platform:
        # A platform's students have neither the rubric's file nor our paths, so no replay command may name them.
        plan, rubric_file = plan._replace(rubric=plan.rubric.with_puzzle_beside()), ""
    result = grade_files(solvers, plan, rubric_file, parts, for_platform, with_profile=profile or bool(html_path))
    if submission_metadata:
        from harness.bundles.gradescope_metadata import lateness_in

        result.lateness = lateness_in(submission_metadata, rubric.late)
    deliver(_report(result, form, visibility, profile), html_path, lambda: _page(examined(result)))
    return 0 if for_platform else result.exit_status


def _report(result: Result, form: str, visibility: str, profile: bool) -> Iterator[str]:
    if form in _PLATFORM_FORMATS:
        from harness.reports.platforms import platform_text

        yield platform_text(form, result, visibility)
    elif form == "json":
        from harness.reports.as_json import json_chunks

        yield from json_chunks(result)
    else:
        from harness.reports.as_text import grade_text
        from harness.support.terminal import painter

        yield grade_text(result, painter())
        if profile:
            from harness.grading.measuring import examined
            from harness.reports.as_text import profile_text

            yield profile_text(examined(result, steps=0), painter())


def _page(result: Result) -> str:
    from harness.reports.as_html import grade_page

    return grade_page(result)
