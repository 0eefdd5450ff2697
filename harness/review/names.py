"""Students without their names: in addresses always, and on the screen when a grader asks for it."""

import re
from collections.abc import Iterable
from itertools import pairwise

from harness.classroom.grades.course import Identity
from harness.classroom.store.kept_files import digest_of
from harness.support.lexing import COMMENT, pieces_of
from harness.support.text import one_line

_HIDDEN = "•••"
_WORD = re.compile(r"[^\W_]+")
_SIGNATURE = re.compile(
    r"""(?im)^([#/*"' \t]{0,20}(?:(?:your|student|full) )?(?:name|author|e-?mail)s? ?:[ \t]*)\w[^*"'\n]*"""
)
_SHORTEST_NAME, _SHORTEST_NUMBER = 2, 4


def handle_of(student_id: str) -> str:
    return digest_of([student_id.encode(errors="backslashreplace")])[:12]


def alias_of(student_id: str) -> str:
    return f"Student {handle_of(student_id)[:6]}"


class Names:
    """Shows text as it is."""

    def name(self, student_id: str, name: str) -> str:
        return one_line(name or student_id)

    def id(self, student_id: str) -> str:
        return one_line(student_id)

    def text(self, text: str) -> str:
        return text

    def source(self, source: str, language: str) -> str:
        return source


class HiddenNames(Names):
    """Blanks what these students are called. It guards against bias, and is no secret from one who looks for it."""

    def __init__(self, people: Iterable[Identity]) -> None:
        keys = (key.partition("@")[0] for who in people for key in (who.name, *who.ids, *who.aliases))
        names = [_WORD.findall(key.casefold()) for key in keys]
        # Canvas runs the names together in a file's name, as in doejane.
        words = (word for name in names for word in (*name, "".join(name), "".join(name[-1:] + name[:-1])))
        self._words = {word for word in words if len(word) >= (_SHORTEST_NUMBER if word.isdigit() else _SHORTEST_NAME)}

    def name(self, student_id: str, name: str) -> str:
        return alias_of(student_id)

    def id(self, student_id: str) -> str:
        return ""

    def text(self, text: str) -> str:
        hidden = set(self._words)
        # Without a roster, only the run-together name may be known.
        for one, other in pairwise(word.casefold() for word in _WORD.findall(text)):
            if one + other in self._words or other + one in self._words:
                hidden |= {one, other}
        return _WORD.sub(lambda word: _HIDDEN if word[0].casefold() in hidden else word[0], text)

    def source(self, source: str, language: str) -> str:
        """Only comments and docstrings change, so Max keeps a variable called max, and every line its number."""
        return "".join(
            self.text(_SIGNATURE.sub(rf"\1{_HIDDEN} ", text))
            if kind == COMMENT or text.startswith(('"""', "'''"))
            else text
            for kind, text in pieces_of(source, language)
        )
