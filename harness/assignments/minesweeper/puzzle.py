"""Minesweeper as a puzzle: its two library routines, served by the referee."""

from pathlib import Path
from random import Random

from asm.interrupts import Operand, Refusal
from backend.clean_games import is_clean, replies_on
from backend.field import SQUARES, SquareSet
from backend.position import FLAG, GUESS
from backend.referee import Referee
from harness.assignments.minesweeper.game import on_the_board, rule_faults
from harness.languages.assembly.puzzle import Puzzle, quick_interrupt
from harness.model.settings import Keep
from harness.trials.faults import Fault, FaultKind

_BURY, _MOVE = 567, 568
_MINES_IN_A_DUMP = 10
_SQUARE = Operand(
    2, range(SQUARES), FaultKind.OUT_OF_BOUNDS, "a square from 0 to 63", "Check neighbours at the field's edges."
)
_COMMAND = Operand(3, range(GUESS, FLAG + 1), FaultKind.BAD_INTERRUPT, "-1 to guess, 0 to open or 1 to flag")


class Minesweeper(Puzzle):
    baselines = {"static": 110, "dynamic": 20195, "storage": 38}  # noqa: RUF012
    _watched_registers = ()
    starter = (Path(__file__).parent / "starter" / "P1-2-shell.asm.in").read_text(encoding="utf-8")

    _move_lines: list[int]

    def draw(self, random: Random) -> list[int]:
        """For a teacher's part in C or Python that reads a dump: a word for each square, which is 1 for a mine."""
        mined = sorted(range(SQUARES), key=lambda _: random.random())[:_MINES_IN_A_DUMP]
        return [int(square in mined) for square in range(SQUARES)]

    def _content(self, field: SquareSet) -> SquareSet:
        # It shares its fields with C and Python, so MineFields draws them.
        return field

    def start(self) -> None:
        self._referee = Referee(self.field, self._settings.rules, runs_on=True)
        self._moves, self._move_lines = self._referee.moves, []
        self._buried_on_line = self._moves_allowed = 0

    @quick_interrupt(_BURY, gives=1)
    def bury(self) -> int:
        """Buries the mines, and gives their number in $1. Call it once, before any move."""
        if self._buried_on_line:
            message = f"swi {_BURY} ran again, after line {self._buried_on_line} had buried the mines."
            self.refuse(message, "Call it once.")
        self._buried_on_line, self._moves_allowed = self._machine.line, self._settings.limits.moves
        if self._settings.keep is not Keep.WHOLE_TRIALS and not self._stops_at_a_fault:
            # No clean game has more moves than squares.
            self._machine.answer_ahead(replies_on(self.field), min(SQUARES, self._moves_allowed))
        return self._referee.mines.bit_count()

    @quick_interrupt(_MOVE, _SQUARE, _COMMAND, gives=4, foreseen=True)
    def move(self, square: int, command: int) -> int:
        """Makes a move on square 8 * row + column. $4 is then a count from 0 to 8, -1 for a mine or 9 for a flag."""
        lines = self._move_lines
        if len(lines) >= self._moves_allowed:
            if not self._buried_on_line:
                self.refuse(f"swi {_MOVE} ran before there was a field.", f"Call swi {_BURY} first.")
            message = f"The program went past the limit of {self._moves_allowed:,} moves."
            raise Refusal(FaultKind.STEP_LIMIT, message, "Look for an endless loop here.")
        if self._stops_at_a_fault and self._referee.violations:
            self.refuse("The game is lost.")
        lines.append(self._machine.line)
        return self._referee.move(command, square)

    def _winning_move(self) -> int | None:
        unmarked = self._referee.mines
        for number, (_, square, _) in enumerate(self._referee.moves, 1):
            if unmarked and not (unmarked := unmarked & ~(1 << square)):
                return number
        return None

    def _faults(self, stop: Fault | None) -> list[Fault]:
        referee, unheard = self._referee, self._machine.answered_ahead()
        if not stop and unheard is not None and is_clean(referee.mines, unheard):
            return []
        self._machine.catch_up()
        if not (stop or self._buried_on_line):
            tip = f"It must start the game with swi {_BURY}."
            stop = Fault(FaultKind.UNFINISHED, "The program returned without playing.", tip)
        if not stop:
            referee.finish()
        faults = rule_faults(referee, self._move_lines, self._settings.keep) if referee.violations else []
        return [*faults, on_the_board(stop, referee)] if stop else faults
