"""What a puzzle can see of a program, which any change to the program must leave alone."""

from asm.flow.graph import Surroundings
from harness.languages.assembly.attempt import PuzzleLoader, interrupts_of
from harness.languages.assembly.puzzle import blaming


def surroundings_of(loader: PuzzleLoader) -> Surroundings:
    puzzle = loader.load()
    with blaming(loader.name):
        # A subclass may look at more registers than its parent, so the promise is not inherited.
        return Surroundings(interrupts_of(puzzle()), vars(puzzle).get("_watched_registers"))
