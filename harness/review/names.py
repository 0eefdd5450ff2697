"""Students without their names: in addresses always, and on the screen when a grader asks for it."""

import re
from collections.abc import Iterable
from itertools import pairwise
from string import digits

from harness.classroom.gradebooks.matching import unaccented
from harness.classroom.grades.course import Identity
from harness.classroom.store.kept_files import digest_of
from harness.support.syntax import COMMENT, pieces_of
from harness.support.text import one_line

_HIDDEN = "•••"
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_SIGNATURE = re.compile(
    r"""(?im)^([#/*"' \t]{0,20}(?:(?:your|student|full) )?(?:name|author|e-?mail)s? ?:[ \t]*)\w[^*"'\n]*"""
)
_SHORTEST_NAME, _SHORTEST_NUMBER, _SHORTEST_IN_A_LOGIN = 2, 4, 3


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
        names = [_WORD.findall(unaccented(key)) for key in keys]
        # Canvas runs the names together in a file's name, as in doejane.
        words = (word for name in names for word in (*name, "".join(name), "".join(name[-1:] + name[:-1])))
        self._words = {word for word in words if word.isdigit() or len(word) >= _SHORTEST_NAME}
        # A login is often a name with the initial of another, and a number.
        for name in names:
            for word in (each for each in name if len(each) >= _SHORTEST_IN_A_LOGIN and each.isalpha()):
                self._words.update(
                    login for other in name for login in (other[0] + word, word + other[0]) if other != word
                )

    def name(self, student_id: str, name: str) -> str:
        return alias_of(student_id)

    def id(self, student_id: str) -> str:
        return ""

    def text(self, text: str) -> str:
        hidden = set(self._words)
        # Without a roster, only the run-together name may be known.
        for one, other in pairwise(map(unaccented, _WORD.findall(text))):
            if one + other in self._words or other + one in self._words:
                hidden |= {one, other}
        return _WORD.sub(lambda word: _HIDDEN if _is_among(word, hidden) else word[0], text)

    def source(self, source: str, language: str) -> str:
        """Only comments and docstrings change, so Max keeps a variable called max, and every line its number."""
        return "".join(
            self.text(_SIGNATURE.sub(rf"\1{_HIDDEN} ", text))
            if kind == COMMENT or text.startswith(('"""', "'''"))
            else text
            for kind, text in pieces_of(source, language)
        )


def _is_among(found: re.Match[str], hidden: set[str]) -> bool:
    """A short number counts only where it stands as an id does: in a path, or in brackets after a name."""
    word, (start, end) = unaccented(found[0]), found.span()
    if not word.isdigit():
        return word in hidden or word.rstrip(digits) in hidden
    around = found.string[start - 1 : start] + found.string[end : end + 1]
    is_in_a_path = around in ("()", "--") or bool(set(around) & set("_/")) or (len(word) > 2 and "-" in around)
    return word in hidden and (len(word) >= _SHORTEST_NUMBER or is_in_a_path)
