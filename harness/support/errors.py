"""The two ways in which msweep stops without a result."""

OUT_OF_MEMORY = "the grader ran out of memory; free some, or raise its limit (ulimit -v), and try again"


class InputError(ValueError):
    """A wrong call or unreadable input. The message names the cause."""


class GraderError(RuntimeError):
    """msweep itself or the machine failed, so nothing is known about the submission."""
