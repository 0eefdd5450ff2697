"""`msweep arena`."""

import math
from pathlib import Path

import click

from backend.classic import PRESETS, FirstClick
from harness.cli import options
from harness.cli.board_options import board_options, chosen_setup
from harness.cli.output import deliver
from harness.support.files import check_outputs


@click.command("arena")
@click.argument("solvers", metavar="SOLVER...", nargs=-1, required=True)
@board_options(FirstClick.SAFE)
@click.option("--games", type=click.IntRange(1, 10**9), default=1000, show_default=True, metavar="N", help="For each.")
@options.seed
@options.jobs
@click.option(
    "--timeout",
    type=click.FloatRange(0.01, 86400),
    metavar="SECONDS",
    help="CPU time for one game. Default: 60, and for a file 2 to 60 by the size of the board.",
)
@options.text_or_json
@options.html
@options.require_sandbox
def command(
    solvers: tuple[str, ...],
    preset: str | None,
    size: str | None,
    mines: int | None,
    first_click: str,
    games: int,
    seed: int | None,
    jobs: int | None,
    timeout: float | None,
    form: str,
    html_path: Path | None,
    require_sandbox: bool,
) -> int:
    """Compare solvers on the same boards of ordinary Minesweeper.

    Each SOLVER is the name of a bundled solver, or a Python file that defines play(position, rng) or CS50's class
    MinesweeperAI. The boards are beginner's unless the options say otherwise.
    """
    from harness.model.fields import fresh_seed
    from harness.ordinary.arena import report
    from harness.ordinary.arena.contest import Contest, hold_contest
    from harness.ordinary.arena.entrants import find_entrant
    from harness.support.terminal import progress_bar
    from harness.support.workers import available_cores

    if timeout is not None and math.isnan(timeout):
        raise click.BadParameter("nan is not a number of seconds", param_hint="--timeout")
    check_outputs([html_path], solvers)
    setup = chosen_setup(PRESETS["beginner"], preset, size, mines, first_click)
    entrants = [find_entrant(solver, require_sandbox) for solver in solvers]
    for confinement in {entrant.confinement for entrant in entrants}:
        if confinement and confinement.missing:
            click.echo(f"msweep: {confinement.sentence}", err=True)
    contest = Contest(setup, games, fresh_seed() if seed is None else seed, timeout)
    with progress_bar("Playing", games * len(entrants)) as advance:
        standings = hold_contest(contest, entrants, jobs or available_cores(), advance)
    text = (report.as_json if form == "json" else report.as_text)(contest, standings)
    deliver([f"{text}\n"], html_path, lambda: report.as_html(contest, standings))
    return 0
