"""Everything that can be said about a board. Each output format is a function of this one record."""

from dataclasses import dataclass
from enum import Enum

from backend.field import Square
from backend.position import Position
from harness.ordinary.hints.board import COUNTS, FLAG, SHOWN_MINE, Board
from harness.ordinary.hints.phrases import conflict_in_words, counts_at, percent, place, places, sentence
from harness.ordinary.hints.reasons import SureMove, sure_moves
from harness.support.errors import InputError
from harness.support.text import plural
from solvers.exact.analysis import WORK_LIMIT, ImpossiblePosition, analyse

_CONSOLE_MOVES = 4


class State(Enum):
    PLAYING = "playing"
    WON = "won"
    LOST = "lost"


@dataclass(frozen=True)
class Advice:
    board: Board
    state: State
    # The chance of a mine on each square that is not revealed.
    chances: list[float | None]
    exact: bool
    # In the order of proof, without the mines that are flagged already.
    moves: list[SureMove]
    # Each with the move that proves it safe.
    wrong_flags: dict[Square, SureMove]
    # None once the game is over.
    best: Square | None

    def describe(self, move: SureMove) -> str:
        squares = places(move.squares, self.board.width)
        return f"{'Flag' if move.mined else 'Open'} {squares} [{move.reason.value}]: {move.why}."

    def verdict(self) -> str:
        if self.best is None:
            return f"The game is {self.state.value}."
        chance = self.chances[self.best] or 0
        square = place(self.best, self.board.width) + (", under its flag" * (self.board.symbols[self.best] == FLAG))
        if chance == 0:
            return f"Best move: open {square}. It is safe."
        if self.board.starts_with_opening and None not in self.chances:
            return f"Best move: open {square}. The mines are laid after the first move, so it is safe."
        lowest = min(chance for chance in self.chances if chance is not None)
        guess = f"Best guess: {square}. Its chance of a mine is {'' if self.exact else 'about '}{percent(chance)}."
        if percent(lowest) != percent(chance):
            return f"{guess} The lowest is {percent(lowest)}, but this one does better when looking ahead."
        return guess

    def flag_warnings(self) -> list[str]:
        position = self.board.facts()
        warnings = [
            f"The flag at {place(square, position.width)} is wrong: {move.why}."
            for square, move in self.wrong_flags.items()
        ]
        flags = {square for square, symbol in enumerate(self.board.symbols) if symbol == FLAG} - set(self.wrong_flags)
        beside_flags = {near for flag in flags for near in position.neighbours[flag]}
        doubted: set[Square] = set()
        for square in sorted(near for near in beside_flags if self.board.symbols[near] in COUNTS):
            around = flags.intersection(position.neighbours[square])
            doubtful = {flag for flag in around if self.chances[flag] != 1}
            if len(around) > position.cells[square] and not doubtful <= doubted:
                doubted |= doubtful
                warning = f"{counts_at([square], position)} touches {plural(len(around), 'flag')}"
                every = "both" if len(doubtful) == 2 else "all"
                warnings.append(sentence(f"{warning}, so {places(doubtful, position.width)} cannot {every} be mines"))
        if len(flags) > position.total_mines:
            warnings.append(f"There are more flags than the {plural(position.total_mines, 'mine')} of the game.")
        return warnings

    def notes(self) -> list[str]:
        if self.exact or self.best is None:
            return list(self.board.notes)
        limit = (
            f"The chances are estimates: counting this position would pass the limit of {WORK_LIMIT:,} steps. "
            "The sure moves are proved, but there may be more."
        )
        return [limit, *self.board.notes]


def advise(board: Board) -> Advice:
    """Raises InputError if the position is impossible."""
    position = board.facts()
    try:
        analysis = analyse(position)
        proved = sure_moves(position, analysis)
    except ImpossiblePosition as impossible:
        conflict = conflict_in_words(position, impossible.counts, impossible.needs_total)
        raise InputError(f"the position is impossible: {conflict}") from None

    chances = analysis.chances.copy()
    for square in board.known_mines:
        chances[square] = 1.0
    moves, wrong_flags = [], {}
    for move in proved:
        for square in move.squares:
            chances[square] = float(move.mined)
            if board.symbols[square] == FLAG and not move.mined:
                wrong_flags[square] = move
        if to_do := [square for square in move.squares if not (move.mined and board.symbols[square] == FLAG)]:
            moves.append(move._replace(squares=to_do))

    if SHOWN_MINE in board.symbols or len(chances) - chances.count(None) == board.total_mines:
        state = State.LOST if SHOWN_MINE in board.symbols else State.WON
        return Advice(board, state, chances, analysis.exact, [], wrong_flags, None)
    safe = [square for move in moves if not move.mined for square in move.squares]
    best = min(safe, key=wrong_flags.__contains__, default=analysis.best)
    if best is None or chances[best] == 1:
        best = min((chance, square) for square, chance in enumerate(chances) if chance is not None)[1]
    return Advice(board, State.PLAYING, chances, analysis.exact, moves, wrong_flags, best)


def hint_in_words(position: Position) -> str:
    """A few lines for the console game."""
    advice = advise(Board.of(position))
    shown = advice.moves[:_CONSOLE_MOVES]
    if all(move.mined for move in shown):
        shown += [move for move in advice.moves if not move.mined][:1]
    lines = [*advice.flag_warnings()[:_CONSOLE_MOVES], *map(advice.describe, shown)]
    if all(move.mined for move in shown):
        lines.append(advice.verdict())
    return "\n".join([*lines, *advice.notes()])
