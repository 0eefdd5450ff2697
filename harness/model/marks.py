"""What a person wrote on a source."""

from typing import NamedTuple

from harness.model.style import Finding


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

    def answers(self, finding: Finding) -> bool:
        """Whether it says the same of the same lines, or of the whole file."""
        overlaps = not self.first_line or (
            self.first_line <= finding.last_line and finding.first_line <= self.last_line
        )
        return overlaps and (self.item == finding.item or self.comment == finding.message)
