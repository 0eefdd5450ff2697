"""How a game of Minesweeper is shown: its board and its moves."""

from pathlib import Path
from typing import TYPE_CHECKING

from backend.field import SIDE, Field
from backend.position import FLAG, GUESS, MINE, OPEN
from backend.referee import Referee
from harness.parts.played.view import AssemblyView
from harness.reports.trials_view import TrialsView
from harness.reports.view import Json
from harness.support.terminal import Paint, plain
from harness.support.text import plural
from harness.trials.faults import Fault
from harness.trials.played import Replay, Trial

if TYPE_CHECKING:
    from harness.trials.traces import Move, Trace

_VERBS = {GUESS: "guess", OPEN: "open", FLAG: "flag"}


class BoardView(TrialsView):
    template_folders: tuple[Path, ...] = (Path(__file__).with_name("templates"),)
    has_moves = True

    def facts(self, trial: Trial) -> list[str]:
        moves, field = trial.replay.moves if trial.replay else [], Field(trial.field)
        commands = [command for command, _, _ in moves]
        hits = sum(command == GUESS and reply == MINE for command, _, reply in moves)
        return [
            f"Field {field.hex()}, with {plural(field.total, 'mine')}.",
            f"{plural(len(commands), 'move')}: {commands.count(OPEN):,} opened, {commands.count(FLAG):,} flagged, "
            f"{commands.count(GUESS):,} guessed ({hits:,} on a mine).",
        ]

    def time_to_failure(self, trial: Trial) -> str:
        return plural(trial.faults[0].moves_before, "move")

    def fault_picture(self, trial: Trial, fault: Fault, paint: Paint = plain) -> list[str]:
        has_begun = fault.board and (fault.moves_before or fault.move)
        return _board_lines(fault.board, trial.field, fault, paint) if has_begun else []

    def ending_lines(self, trial: Trial, paint: Paint) -> list[str]:
        if trial.faults or not trial.replay:
            return []
        referee = Referee(trial.field, self.result.rubric.rules, runs_on=True)
        for command, square, _ in trial.replay.moves:
            referee.move(command, square)
        return _board_lines(referee.board.text(), trial.field, paint=paint)

    def replay_json(self, replay: Replay) -> Json:
        found: Json = {"moves": list(map(list, replay.moves))}
        if replay.final_registers is None:
            found["output"] = "".join(printed.text for printed in replay.printed)
        return found

    def move_in_words(self, move: "Move") -> str:
        row, column = divmod(move.square, SIDE)
        outcome = "" if move.command == FLAG else ": a mine" if move.reply == MINE else f": shows {move.reply}"
        return f"{_VERBS[move.command]:<5} square {move.square:>2} (row {row}, column {column}){outcome}"

    def drawing(self, trace: "Trace") -> str:
        return "field"

    def field_json(self, trace: "Trace") -> str:
        return Field(trace.field).text()


class AssemblyBoardView(AssemblyView, BoardView):
    """P1-2 has both metrics and a board."""

    template_folders = AssemblyView.template_folders + BoardView.template_folders


def _board_lines(cells: str, mines: int, fault: Fault | None = None, paint: Paint = plain) -> list[str]:
    """The board as the solver saw it, with the hidden mines shown, and a key beside it."""
    field = Field(mines)
    key = ["- hidden    * hidden mine", "x flagged or guessed mine"]
    brackets: dict[int, tuple[str, str]] = {}
    if fault and fault.witness is not None:
        brackets = dict.fromkeys(fault.settled, ("<>", "green")) | {fault.witness: ("()", "green")}
        key += ["( ) the count that allowed a move", "< > the squares that it settled"]
    if fault and fault.square is not None:
        brackets[fault.square] = ("[]", "red")
        key.append("[ ] the move at fault")

    def cell(square: int) -> str:
        shown = cells[square]
        if field.is_mine(square) != (shown == "x"):
            shown = "*" if shown == "-" else "!"
        pair, colour = brackets.get(square, ("  ", ""))
        return paint(f"{pair[0]}{shown}{pair[1]}", colour)

    rows = ["".join(cell(row * SIDE + column) for column in range(SIDE)) for row in range(SIDE)]
    if any("!" in row for row in rows):
        key.insert(2, "! flag on a safe square")
    key += [""] * SIDE
    heading = "   " + "".join(f" {column} " for column in range(SIDE))
    return [
        paint(heading.rstrip(), "dim"),
        *(f"{paint(str(row), 'dim')}  {rows[row]}   {key[row]}".rstrip() for row in range(SIDE)),
    ]
