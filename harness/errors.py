"""The two ways in which msweep stops without a result."""


class InputError(ValueError):
    """A wrong call or unreadable input. The message names the cause."""


class GraderError(RuntimeError):
    """msweep itself or the machine failed, so nothing is known about the submission."""
