"""A report as comments at the end of the source that it is about, where its line numbers stay true."""

import io
import re
import tokenize
from contextlib import suppress

from harness.support.errors import InputError
from harness.support.text import printable, text_and_encoding, tidy

_TITLE = "==== Feedback from msweep ===="
# In C these would join the next line to the comment, and gcc warns of that.
_CONTINUED = re.compile(r"(\\|\?\?/)$")


def with_report(source: bytes, language: str, report: str) -> bytes:
    """What is not text is left out. The comments take the source's encoding and line ends."""
    try:
        text, encoding = text_and_encoding(source, "")
        tidy(text, "")
    except InputError:
        source, text, encoding = b"", "", "utf_8"
    # Old editors pad the end of a file with these, which are allowed nowhere else.
    padding = text[len(text.rstrip("\x00\x1a")) :].encode(encoding)
    source = source.removesuffix(padding)
    if language == "python" and encoding == "utf_8":
        with suppress(SyntaxError):
            encoding = tokenize.detect_encoding(io.BytesIO(source).readline)[0].removesuffix("-sig")
    mark = "//" if language == "c" else "#"
    lines = [f"{mark} {line}".rstrip() for line in [_TITLE, "", *printable(report).rstrip().split("\n")]]
    if language == "c":
        lines = [_CONTINUED.sub(r"\1 //", line) for line in lines]
    line_end = found[0] if (found := re.search(r"\r\n|\r|\n", text)) else "\n"
    gap = ["", ""] if source else []
    return source + line_end.join([*gap, *lines, ""]).encode(encoding, "backslashreplace")
