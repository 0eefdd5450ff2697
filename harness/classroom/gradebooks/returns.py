"""Everybody's feedback as the one zip that Canvas or Moodle takes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from harness.classroom.gradebooks.filling import Upload


class HandedIn(NamedTuple):
    # Its path in the download, joined by "/" and going on through any archive: doe_1_2_work.zip/src/P1-2.asm
    downloaded: str
    # The student's own name for it, whose ending tells the language.
    name: str
    # Empty for a file that was not graded, such as a PDF.
    data: bytes = b""


class Feedback(NamedTuple):
    id: str
    layout: str
    # The graded files of the latest download. With none graded, whatever was handed in. A file given to `regrade` has
    # the `downloaded` of the one that it replaces.
    files: Sequence[HandedIn]
    # Plain text, used for Canvas only, and HTML, used for Moodle only. Neither may hold the seed.
    report: str = ""
    page: str = ""


def feedback_zip(feedback: Iterable[Feedback]) -> Upload:
    """Students of other layouts than canvas and moodle are passed over."""
    raise NotImplementedError
