"""What a person wrote on a source."""

from typing import NamedTuple


class Mark(NamedTuple):
    """A style item, a comment, or both."""

    # That of its decision.
    number: int
    # The key and the words of its item. Both are empty for a plain comment.
    item: str
    title: str
    # What it takes. An item costs once, so only its first mark has any.
    points: float
    comment: str
    # Both are 0 for the whole file.
    first_line: int = 0
    last_line: int = 0
    # Set in their place if the lines are no longer in the file: the first of them, as it was.
    lost_line: str = ""
