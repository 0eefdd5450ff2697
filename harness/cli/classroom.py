"""The commands that grade a class and review it: `class` and `review`."""

import os
import signal
import threading
from collections.abc import Sequence
from pathlib import Path

import click
from click.core import ParameterSource

from harness.cli import GRADER_FAILED, options
from harness.support.errors import InputError
from harness.support.files import check_output_folder, is_inside, is_results_folder, is_same


@click.command("class")
@click.argument("downloads", nargs=-1, type=Path, metavar="[DOWNLOAD]...")
@click.option("--out", type=Path, required=True, metavar="DIR", help="The class's record. A rerun builds on it.")
@click.option("--layout", default="", metavar="NAME", help="Whose download it is, if its names do not tell.")
@click.option("--roster", type=Path, metavar="FILE", help="The exported gradebook: names, and the file to fill in.")
@click.option("--assignment", default="", metavar='"TITLE (ID)"', help="The gradebook's column for these grades.")
@click.option("--no-assignment", is_flag=True, help="Forgets that column, so that another can be named.")
@click.option("--adjust", "sheets", type=Path, multiple=True, metavar="FILE", help="A sheet of points and comments.")
@click.option("--no-adjust", is_flag=True, help="Drops all earlier sheets.")
@options.against
@click.option("--no-against", is_flag=True, help="Drops the remembered solutions.")
@options.parts
@click.option("--rebaseline", is_flag=True, help="Sets the dynamic baseline afresh from the fastest programs.")
@click.option("--dry-run", is_flag=True, help="Shows what would move, and writes nothing.")
@click.option("--so-far", is_flag=True, help="This once, uploads the totals of held students too.")
@options.trials
@options.seed
@options.fields
@options.rules
@options.rubric
@options.puzzle
@options.dialect
@options.jobs
@options.require_sandbox
@options.unconfined
@click.option("--confined", is_flag=True, help="Drops a remembered --unconfined or --require-sandbox.")
@options.author
def command(
    downloads: tuple[Path, ...],
    out: Path,
    layout: str,
    roster: Path | None,
    assignment: str,
    no_assignment: bool,
    sheets: tuple[Path, ...],
    no_adjust: bool,
    against: tuple[Path, ...],
    no_against: bool,
    parts: tuple[str, ...],
    rebaseline: bool,
    dry_run: bool,
    so_far: bool,
    trials: int | None,
    seed: int | None,
    fields_path: Path | None,
    rules: str | None,
    rubric_path: Path | None,
    puzzle: str | None,
    dialect: str | None,
    jobs: int | None,
    require_sandbox: bool,
    unconfined: bool,
    confined: bool,
    author: str,
) -> int:
    """Grade a whole class.

    A DOWNLOAD comes from Canvas, Brightspace, Moodle, Blackboard, Gradescope, Autolab or PrairieLearn, or holds a
    folder or a zip for each student. DIR keeps the files, the seed, the baseline, the roster, the sheets and every
    decision, so a rerun needs no download and plays only what changed.
    """
    from harness.classroom.class_command import Request, grade_class
    from harness.classroom.decisions.settings import Sandbox
    from harness.classroom.inputs.rubric_file import Overrides
    from harness.support.workers import available_cores

    if against and no_against:
        raise InputError("give --against or --no-against, not both")
    if require_sandbox + unconfined + confined > 1:
        raise InputError("give only one of --require-sandbox, --unconfined and --confined")
    _check_out(out, downloads, [roster, fields_path, *sheets, *against], rubric_path)
    # A variable left over in a shell must not move published grades.
    if click.get_current_context().get_parameter_source("rules") is ParameterSource.ENVIRONMENT:
        rules = None if is_results_folder(out) else rules
    if not (rubric_path or puzzle or is_results_folder(out)):
        options.refuse_forgotten_rubric()
    is_sandbox_given = require_sandbox or unconfined or confined
    request = Request(
        *(
            downloads,
            out,
            author,
            Overrides(rubric_path, rules, trials, seed, puzzle, fields_path, dialect),
            parts,
            assignment,
        ),
        drops_assignment=no_assignment,
        roster=roster,
        sheets=sheets,
        drops_sheets=no_adjust,
        against=against if against or no_against else None,
        sandbox=Sandbox(unconfined=unconfined, every_layer=require_sandbox) if is_sandbox_given else None,
        layout=layout.lower(),
        rebaseline=rebaseline,
        so_far=so_far,
        is_dry_run=dry_run,
        jobs=jobs or available_cores(),
    )
    outcome = grade_class(request)
    click.echo(outcome.text)
    return 0 if outcome.all_graded else GRADER_FAILED


def _check_out(out: Path, downloads: Sequence[Path], sheets: Sequence[Path | None], rubric_path: Path | None) -> None:
    from harness.bundles.secrets import kit_around
    from harness.classroom.store.folder import OWN_NAMES, RUBRIC

    if not is_results_folder(out) and (kit := kit_around(out, str(rubric_path or ""))):
        raise InputError(f"{kit} is a kit for students, who must not get the results; give an --out outside it")
    # The folder's own rubric is there to be edited and read again.
    rubric = None if rubric_path and is_same(rubric_path, out / RUBRIC) else rubric_path
    check_output_folder(out, OWN_NAMES, [*downloads, *sheets, rubric])
    if results := next(filter(is_results_folder, downloads), None):
        raise InputError(f"{results} is a results folder, and not a download. Name it with --out")
    is_in_use = out.is_dir() and not is_results_folder(out) and any(name[0] != "." for name in os.listdir(out))
    if is_in_use and any(is_same(out, download) or is_inside(out, download) for download in downloads):
        raise InputError(f"cannot write to {out}: it holds work that is being graded; name a folder of its own")


@click.command("review")
@click.argument("folder", type=Path, metavar="DIR")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Default: 8642, or a free one if it is taken.")
@click.option("--no-browser", is_flag=True, help="Only prints the address.")
def review_command(folder: Path, port: int | None, no_browser: bool) -> int:
    """Review a class in the browser: style, comments and cases.

    DIR is the results folder of `msweep class`. Whoever has the printed address can change its grades.
    """
    import webbrowser

    from harness.review.server import Server

    server = Server(folder, port)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.echo(server.address)
    tunnel = f"ssh -N -L {server.port}:127.0.0.1:{server.port} THIS-MACHINE"
    click.echo(f"Open that address. From another machine, first run: {tunnel}\nCtrl-C stops the server.", err=True)
    if not no_browser:
        # A browser in the terminal would hold this call until it ends.
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()
    click.echo("Every decision is saved. Bringing the gradebook and the feedback up to date...", err=True)
    server.finish()
    return 0
