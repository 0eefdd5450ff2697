"""`msweep arena`."""

import secrets
from pathlib import Path

import click

from backend.classic import PRESETS, FirstClick
from harness.arena import report
from harness.arena.contest import Contest, hold_contest
from harness.arena.entrants import find_entrant
from harness.cli.board_options import board_options, chosen_setup
from harness.files import write_output
from harness.terminal import progress_bar
from harness.workers import available_cores


@click.command("arena")
@click.argument("solvers", metavar="SOLVER...", nargs=-1, required=True)
@board_options(FirstClick.SAFE)
@click.option("--games", type=click.IntRange(1, 10**9), default=1000, show_default=True, metavar="N", help="For each.")
@click.option("--seed", type=int, metavar="N", help="Chooses the boards. Drawn afresh and reported if left out.")
@click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Processes to use. All cores if left out.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 86400),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="CPU time for one game.",
)
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a page with a chart.")
def command(
    solvers: tuple[str, ...],
    preset: str | None,
    size: str | None,
    mines: int | None,
    first_click: str,
    games: int,
    seed: int | None,
    jobs: int | None,
    timeout: int,
    output_format: str,
    html: Path | None,
) -> int:
    """Compare solvers on the same boards of ordinary Minesweeper.

    The boards are beginner's unless the options say otherwise.
    """
    setup = chosen_setup(PRESETS["beginner"], preset, size, mines, first_click)
    entrants = [find_entrant(solver) for solver in solvers]
    contest = Contest(setup, games, secrets.randbits(53) if seed is None else seed, timeout)
    with progress_bar("Playing", games * len(entrants)) as advance:
        standings = hold_contest(contest, entrants, jobs or available_cores(), advance)
    click.echo((report.as_json if output_format == "json" else report.as_text)(contest, standings))
    if html:
        write_output(html, report.as_html(contest, standings))
    return 0
