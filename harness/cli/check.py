"""`msweep check`."""

from pathlib import Path

import click

from harness.cli import options
from harness.cli.grade_request import page_of
from harness.support.errors import InputError
from harness.support.files import check_outputs, write_output


@click.command("check")
@click.argument("rubric_path", type=Path, metavar="RUBRIC")
@click.option("--html", "html_path", type=Path, metavar="FILE", help="Also writes the student's feedback as a page.")
def command(rubric_path: Path, html_path: Path | None) -> int:
    """Try an assignment before the term.

    Each part's reference must earn full marks, its starter must not, and no case may be unstable. The exit status is 1
    if there is a problem.
    """
    from harness.rehearsal import report
    from harness.rehearsal.findings import rehearse
    from harness.support.terminal import painter

    rubric, rubric_file = options.local_rubric(rubric_path)
    if not rubric.has_own_parts:
        raise InputError(f"{rubric_file} has no [[part]], so it names no reference to check")
    check_outputs([html_path], [rubric_path, *(rubric_path.parent / name for name in rubric.files)])

    paint, rehearsals = painter(), []
    for kind in rubric.kinds:
        rehearsals.append(rehearse(kind, rubric))
        click.echo(report.findings_text(rehearsals[-1], rubric, rubric_file, paint))
    sample = report.sample_result(rehearsals, rubric)
    if sample.parts:
        click.echo(report.feedback_text(sample, paint))
        if html_path:
            write_output(html_path, page_of(sample))
    elif html_path:
        click.echo("msweep: no page was written, since no starter or reference was graded", err=True)
    click.echo(report.verdict_text(rehearsals, rubric))
    return 1 if report.problems_in(rehearsals) else 0
