"""A student's own headers. They follow the C file in one source, so whatever keeps, shows or searches it has them."""

import re
from collections.abc import Callable, Iterable, Mapping

_NAME = r"\w[\w.-]{0,99}\.h"
_INCLUDE = re.compile(rf'^[ \t]*#[ \t]*include[ \t]*"(?:\./)?({_NAME})"', re.MULTILINE)
# As a comment, it also ends one that was left open, which would hide the next header from a ban.
_DIVIDER = re.compile(rf"\n\n/\* msweep: the header ({_NAME}) \*/\n")
_MOST_HEADERS = 50
# It stands for the text of a header that is not built.
_REPLACED = "/* The staff's file of this name is built in its place. */\n"
_OF_THE_SYSTEM = re.compile(
    r"(std(io|lib|int|bool|def|arg)|strings?|assert|ctype|errno|float|inttypes|limits|math|signal|time|unistd)\.h"
)
NO_HEADER = "there is no header"


def included(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for text in texts for name in _INCLUDE.findall(text)))


def left_to_students(staff: Mapping[str, bytes]) -> list[str]:
    """The headers that the staff's files include and do not supply."""
    names = included(data.decode(errors="replace") for data in staff.values())
    return [name for name in names if name not in staff and not _OF_THE_SYSTEM.fullmatch(name)]


def with_headers(source: str, text_of: Callable[[str], str | None], staff: Mapping[str, bytes]) -> str:
    """Adds each header that `text_of` has and that the source or a staff's file includes, directly or not.

    The staff's header of the same name wins, and only a mark is left of one that differs from it.
    """
    given = {name: data.decode("utf-8-sig", "replace") for name, data in staff.items()}
    of_staff = (name for name in included(given.values()) if name in staff)
    names = list(dict.fromkeys([*included([source]), *left_to_students(staff), *of_staff]))
    for place, name in enumerate(names):
        if place < _MOST_HEADERS and (text := text_of(name)) is not None:
            if name in given:
                if text.split() == given[name].split():
                    continue
                text = _REPLACED
            source += f"\n\n/* msweep: the header {name} */\n{text}"
            names += [each for each in dict.fromkeys(_INCLUDE.findall(text)) if each not in names[:_MOST_HEADERS]]
    return source


def carried(source: str) -> dict[str, str]:
    """All that `with_headers` added, by name."""
    rest = _DIVIDER.split(source, _MOST_HEADERS)[1:]
    return dict(zip(rest[::2], rest[1::2], strict=True))


def apart(source: str) -> tuple[str, dict[str, str]]:
    """The C file, and the headers that are built with it, by name."""
    return _DIVIDER.split(source, 1)[0], {name: text for name, text in carried(source).items() if text != _REPLACED}


def header_at(source: str, line: int) -> str:
    """Such as "list.h:3" for a line that is in a header, and otherwise nothing."""
    headers = apart("\n".join(source.split("\n")[:line]))[1]
    return next((f"{name}:{len(text.split(chr(10)))}" for name, text in reversed(headers.items())), "")
