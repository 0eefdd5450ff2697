"""What a console game is checked for, and what can be wrong with it."""

from harness.model.parts import Word
from harness.model.scores import Rerun

FILE = "apsc143project.c"
# What a check looks at: a script's grids and outcome, its exact text, or a required function.
PLAY, TEXT, FUNCTIONS = "play", "text", "functions"
WITH_RIGHT_SEED = Rerun("seed 2", "with srand(2)", "With srand(2) it would score {}.")
# The key of a style item.
REQUIRED_HEADERS = "required-headers"


class ConsoleFault(Word):
    # The grids and the outcome.
    WRONG_GRID = "wrong-grid"
    MISSING_GRID = "missing-grid"
    MINES_SHOWN = "mines-shown"
    WRONG_OUTCOME = "wrong-outcome"
    NO_OUTCOME = "no-outcome"
    DOES_NOT_STOP = "does-not-stop"

    # Why the program plays another game than the expected one.
    WRONG_FIELD = "wrong-field"
    CLOCK_SEED = "clock-seed"
    COLUMN_FIRST = "column-first"
    SWAPPED_MOVE = "swapped-move"
    SHIFTED_MOVE = "shifted-move"

    # The exact text.
    WRONG_TEXT = "wrong-text"
    SPACING = "spacing"
    DOUBLED_PROMPT = "doubled-prompt"

    MISSING_FUNCTION = "missing-function"

    # How the process ended. These have the values of the same faults of a solver.
    CRASH = "crash"
    TIMEOUT = "timeout"
    MEMORY_LIMIT = "memory-limit"
    OUTPUT_LIMIT = "output-limit"
