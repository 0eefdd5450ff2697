from pathlib import Path

import click

from harness.cli import options, platform_options

_PLATFORM_FORMATS = (*platform_options.PLATFORMS, "junit")


@click.command("grade")
@click.argument("solvers", nargs=-1, required=True, metavar="SOLVER...")
@options.trials
@options.seed
@click.option("--fields", "fields_path", type=Path, metavar="FILE", help="Plays these fields, one a line.")
@platform_options.parts
@options.rules
@options.rubric
@options.jobs
@click.option("--format", "form", type=click.Choice(["text", "json", *_PLATFORM_FORMATS]), default="text")
@platform_options.visibility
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
    jobs: int | None,
    form: str,
    visibility: str | None,
    html_path: Path | None,
    profile: bool,
    require_sandbox: bool,
) -> int:
    """Score one student's files.

    Each SOLVER is a .c, .py, .asm or .s file, a folder or zip that holds them, or the name of a bundled solver.
    """
    from harness.fields import read_fields
    from harness.grading import grade, make_plan
    from harness.intake import holds_files
    from harness.reports.as_json import json_text
    from harness.reports.as_text import grade_text
    from harness.solver import find_solver
    from harness.terminal import painter

    visibility = platform_options.check_visibility(visibility, form)
    for_platform = form in _PLATFORM_FORMATS
    rubric, rubric_file = options.local_rubric(rubric_path)
    plan = make_plan(rubric, rules, trials, seed, read_fields(fields_path) if fields_path else ())
    plan = plan._replace(
        # A platform's container often sees more cores than it may use.
        jobs=jobs or (1 if for_platform else None),
        brief=form != "json",
        profile=profile or html_path is not None,
        require_sandbox=require_sandbox,
        show_progress=True,
    )
    if for_platform or any(map(holds_files, solvers)):
        from harness.intake.single import grade_arguments

        result = grade_arguments(solvers, plan, parts, rubric_file, for_platform)
    else:
        result = grade([find_solver(name, rubric.limits) for name in solvers], plan, parts, rubric_file)
    if for_platform:
        from harness.reports.platforms import platform_text

        click.echo(platform_text(form, result, visibility), nl=False)
    else:
        click.echo(json_text(result) if form == "json" else grade_text(result, painter()), nl=False)
    if profile and form == "text":
        from harness.reports.listing import profile_text

        click.echo(profile_text(result, painter()), nl=False)
    if html_path:
        from harness.files import write_output
        from harness.reports.as_html import grade_page

        write_output(html_path, grade_page(result))
    return 0 if for_platform else result.exit_status
