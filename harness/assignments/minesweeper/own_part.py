"""Minesweeper as the puzzle of a teacher's own part."""

from harness.assignments.minesweeper.kinds import MinesweeperAssembly
from harness.parts.checked.played import OwnPuzzle


class OwnMinesweeper(OwnPuzzle, MinesweeperAssembly):
    """It has a teacher's name and file, and Minesweeper's fields, table and board."""
