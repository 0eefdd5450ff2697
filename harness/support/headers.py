"""A student's own headers. They follow the C file in one source, so whatever keeps, shows or searches it has them."""

import re
from collections.abc import Callable

_NAME = r"\w[\w.-]{0,99}\.h"
_INCLUDE = re.compile(rf'^[ \t]*#[ \t]*include[ \t]*"(?:\./)?({_NAME})"', re.MULTILINE)
# As a comment, it also ends one that was left open, which would hide the next header from a ban.
_DIVIDER = re.compile(rf"\n\n/\* msweep: the header ({_NAME}) \*/\n")
_MOST_HEADERS = 50


def with_headers(source: str, text_of: Callable[[str], str | None]) -> str:
    """Adds each header that is included, directly or not, and that `text_of` has."""
    names = list(dict.fromkeys(_INCLUDE.findall(source)))
    for place, name in enumerate(names):
        if place < _MOST_HEADERS and (text := text_of(name)) is not None:
            source += f"\n\n/* msweep: the header {name} */\n{text}"
            names += [each for each in dict.fromkeys(_INCLUDE.findall(text)) if each not in names[:_MOST_HEADERS]]
    return source


def apart(source: str) -> tuple[str, dict[str, str]]:
    """The C file, and its headers by name."""
    own, *rest = _DIVIDER.split(source, _MOST_HEADERS)
    return own, dict(zip(rest[::2], rest[1::2], strict=True))


def header_at(source: str, line: int) -> str:
    """Such as "list.h:3" for a line that is in a header, and otherwise nothing."""
    headers = apart("\n".join(source.split("\n")[:line]))[1]
    return next((f"{name}:{len(text.split(chr(10)))}" for name, text in reversed(headers.items())), "")
