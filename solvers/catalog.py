"""The bundled solvers by name. A copy of msweep that was built for students has fewer of them."""

from importlib import import_module
from pathlib import Path

from backend.position import Player

DEFAULT = "one-square"

_FOLDER = Path(__file__).parent
# Each name leads to a module of this package and a player in it.
_PLAYERS = {
    "one-square": ("one_square", "play"),
    "knowledge": ("knowledge", "play"),
    "knowledge+probabilities": ("knowledge", "play_with_probabilities"),
    "knowledge+total": ("knowledge", "play_with_total"),
    "knowledge+probabilities+total": ("knowledge", "play_with_both"),
    "heuristic": ("heuristic", "play"),
    "exact": ("exact", "play"),
}
_SOURCES = ("one-square.c", "baseline.asm", "tuned.asm")


def player_names() -> list[str]:
    return [
        name
        for name, (module, _) in _PLAYERS.items()
        if (_FOLDER / f"{module}.py").is_file() or (_FOLDER / module / "__init__.py").is_file()
    ]


def load_player(name: str) -> Player:
    module, function = _PLAYERS[name]
    player: Player = getattr(import_module(f"solvers.{module}"), function)
    return player


def source_paths() -> dict[str, Path]:
    """The solvers in C and assembly, which are graded like any student's file."""
    return {name: _FOLDER / name for name in _SOURCES if (_FOLDER / name).is_file()}
