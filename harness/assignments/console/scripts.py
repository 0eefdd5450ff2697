"""The scripted games, made for whatever field the host's rand() lays.

Each ends in a win or a loss, because real programs loop at end of input. None checks, flags or floods a flagged cell,
which the handout leaves open. The move before a loss always changes the grid, so an early loss shows as a missing grid.
"""

from collections.abc import Iterable
from typing import NamedTuple

from backend.classic import Game
from backend.console import Command, apply_command
from backend.field import Field, Square, squares_in
from backend.position import HIDDEN

_MOST_NUMBERS = 8


class Script(NamedTuple):
    name: str
    commands: tuple[Command, ...]

    @property
    def lines(self) -> tuple[str, ...]:
        return tuple(map(str, self.commands))


def scripts_for(field: Field) -> list[Script]:
    def moves(letter: str, squares: Iterable[Square]) -> list[Command]:
        return [Command(letter, *divmod(square, field.width)) for square in squares]

    def opening(squares: Iterable[Square]) -> list[Command]:
        game, commands = Game.on_field(field), []
        for square in squares:
            if game.position.cells[square] == HIDDEN:
                commands += moves("c", [square])
                apply_command(game, commands[-1])
        return commands

    counts = field.counts()
    mines = list(squares_in(field.mines))
    safe = [square for square in range(len(counts)) if not field.is_mine(square)]
    zeros = [square for square in safe if not counts[square]]
    numbers = [square for square in safe if counts[square]]
    spread = numbers[:: -(-len(numbers) // _MOST_NUMBERS)]
    first, second, *_ = spread
    floods, everything = opening(zeros), opening(zeros + numbers)
    *nearly_all, last = everything
    games = {
        "numbers": moves("c", dict.fromkeys([*spread, max(numbers, key=counts.__getitem__), mines[0]])),
        "floods": [*floods, *moves("c", mines[-1:])],
        "flags": [*moves("f", [mines[0], first, mines[-1]]), *moves("c", [second, mines[1]])],
        "revealed cells": [
            *moves("c", [first, first]),
            *moves("f", [first]),
            *moves("c", [zeros[0], zeros[0]]),
            *moves("f", [zeros[0], mines[0]]),
            *moves("c", [mines[2]]),
        ],
        "one cell short": [*nearly_all, last._replace(letter="f"), *moves("c", [mines[3]])],
        "win": opening(zeros[::-1] + numbers[::-1]),
        "win with some flags": [*nearly_all, *moves("f", mines[::3]), last],
        "win with every flag": [*moves("f", mines), *everything],
    }
    return [Script(name, tuple(commands)) for name, commands in games.items()]
