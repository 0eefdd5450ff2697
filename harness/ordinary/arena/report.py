"""The standings as a table, JSON or a chart."""

import json
from collections.abc import Sequence
from pathlib import Path

from backend.classic import FirstClick
from harness.ordinary.arena.contest import LIMITS_IN_A_ROW, Contest, Scene, Standing
from harness.support.text import one_line, plural, printable, table_row

_FIRST_CLICKS = {
    FirstClick.SAFE: "the first click is safe",
    FirstClick.OPENING: "the first click is an opening",
    FirstClick.ANY: "the first click is unprotected",
}
_MOST_ROWS, _MOST_COLUMNS, _MOST_PRINTED_LINES = 24, 36, 10
_HEADINGS = ("solver", "wins", "win rate", "95% interval", "guesses a game", "games a second")


def as_text(contest: Contest, standings: Sequence[Standing]) -> str:
    rows = [_HEADINGS, *map(_row, standings)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = [table_row([-widths[0], *widths[1:]], *row, gap="  ") for row in rows]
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
            "first_forfeits": [
                {"game": game, "message": message, "board": scene.board, "printed": scene.printed}
                for game, message, scene in standing.first_forfeits
            ],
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


def _around(middle: int, size: int, most: int) -> range:
    start = max(0, min(middle - most // 2, size - most))
    return range(start, min(start + most, size))


def _board_lines(scene: Scene) -> list[str]:
    """A large board is cut to the part around its latest change."""
    height, width = len(scene.board), len(scene.board[0])
    rows, columns = _around(scene.latest[0], height, _MOST_ROWS), _around(scene.latest[1], width, _MOST_COLUMNS)
    is_whole = (len(rows), len(columns)) == (height, width)
    part = "" if is_whole else f", rows {rows[0]} to {rows[-1]} and columns {columns[0]} to {columns[-1]}"
    return [f"The board{part}:", *("  " + " ".join(scene.board[row][columns.start : columns.stop]) for row in rows)]


def _printed_lines(scene: Scene) -> list[str]:
    if not scene.printed.strip():
        return []
    lines = printable(scene.printed).rstrip("\n").split("\n")[-_MOST_PRINTED_LINES:]
    return ["The last that it printed:", *(f"  | {line}" for line in lines)]


def _forfeit_lines(standing: Standing) -> list[str]:
    if not standing.forfeits:
        return []
    lines = ["", f"{one_line(standing.solver)} forfeited {plural(standing.forfeits, 'game')}:"]
    for game, message, scene in standing.first_forfeits:
        lines.append(f"  game {game}: it {one_line(message)}")
        lines += [f"    {line}" for line in (*_board_lines(scene), *_printed_lines(scene))]
    if unlisted := standing.forfeits - len(standing.first_forfeits):
        lines.append(f"  and {unlisted:,} more")
    if standing.unplayed:
        lines.append(
            f"  After {LIMITS_IN_A_ROW} games in a row passed a limit, "
            f"it lost the last {plural(standing.unplayed, 'game')} unplayed."
        )
    return lines
