"""The standings as a table, JSON or a chart."""

import json
from collections.abc import Sequence
from pathlib import Path

from backend.classic import FirstClick
from harness.ordinary.arena.contest import LIMITS_IN_A_ROW, Contest, Standing
from harness.support.text import one_line, plural

_FIRST_CLICKS = {
    FirstClick.SAFE: "the first click is safe",
    FirstClick.OPENING: "the first click is an opening",
    FirstClick.ANY: "the first click is unprotected",
}
_HEADINGS = ("solver", "wins", "win rate", "95% interval", "guesses a game", "games a second")


def as_text(contest: Contest, standings: Sequence[Standing]) -> str:
    rows = [_HEADINGS, *map(_row, standings)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]) for name, *figures in rows]
    notes = [line for standing in standings for line in _forfeit_lines(standing)]
    return "\n".join([_summary(contest), "", *table, *notes])


def as_json(contest: Contest, standings: Sequence[Standing]) -> str:
    results = [
        {
            "solver": standing.solver,
            "games": standing.games,
            "wins": standing.wins,
            "win_rate": standing.win_rate,
            "interval": standing.interval,
            "guesses_per_game": standing.guesses_per_game,
            "games_per_second": standing.games_per_second,
            "forfeits": standing.forfeits,
            "unplayed": standing.unplayed,
            "first_forfeits": [forfeit._asdict() for forfeit in standing.first_forfeits],
        }
        for standing in standings
    ]
    setup = contest.setup
    board = {"width": setup.width, "height": setup.height, "mines": setup.mines, "first_click": setup.first_click.value}
    return json.dumps({"format": 1, "seed": contest.seed, **board, "results": results}, indent=2)


def as_html(contest: Contest, standings: Sequence[Standing]) -> str:
    from harness.support.pages import render_page

    return render_page(
        Path(__file__).with_name("page.html"),
        summary=_summary(contest),
        headings=_HEADINGS,
        entries=[(standing, _row(standing), _forfeit_lines(standing)[1:]) for standing in standings],
    )


def _summary(contest: Contest) -> str:
    setup = contest.setup
    return (
        f"{plural(contest.games, 'game')} on {setup.width}x{setup.height} with {plural(setup.mines, 'mine')}; "
        f"{_FIRST_CLICKS[setup.first_click]}; seed {contest.seed}"
    )


def _row(standing: Standing) -> tuple[str, ...]:
    low, high = standing.interval
    speed = standing.games_per_second
    return (
        one_line(standing.solver),
        f"{standing.wins:,}",
        f"{standing.win_rate:.2%}",
        f"{low:.2%} to {high:.2%}",
        f"{standing.guesses_per_game:.2f}",
        f"{speed:,.0f}" if speed >= 100 else f"{speed:.3g}",
    )


def _forfeit_lines(standing: Standing) -> list[str]:
    if not standing.forfeits:
        return []
    lines = ["", f"{one_line(standing.solver)} forfeited {plural(standing.forfeits, 'game')}:"]
    lines += [f"  game {game}: it {one_line(message)}" for game, message in standing.first_forfeits]
    if unlisted := standing.forfeits - len(standing.first_forfeits):
        lines.append(f"  and {unlisted:,} more")
    if standing.unplayed:
        lines.append(
            f"  After {LIMITS_IN_A_ROW} games in a row passed a limit, "
            f"it lost the last {plural(standing.unplayed, 'game')} unplayed."
        )
    return lines
