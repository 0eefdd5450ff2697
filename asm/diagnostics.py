"""What an assembler says about a file: errors, notes, tips, and the names that were probably meant."""

from collections.abc import Iterable
from typing import NamedTuple

LONGEST_QUOTE = 40
MOST_ERRORS = 1000
_MOST_LINES_LISTED = 8

# difflib is slow, so all the searches among one set of names share this many comparisons.
_MOST_COMPARISONS = 3000


class Token(NamedTuple):
    text: str
    line: int
    # Counts characters from 1.
    column: int


class Fix(NamedTuple):
    """Code to put in place of `at`, an instruction a line. Of two fixes that overlap, the wider does both jobs."""

    at: Token
    code: str


class Tip(NamedTuple):
    text: str
    fixes: tuple[Fix, ...] = ()


class Remark(NamedTuple):
    """An `error`, or a `note` that costs nothing."""

    kind: str
    at: Token
    message: str
    tip: str = ""
    # Set on a note about syntax that we build and MiSaSiM does not.
    misasim_refuses: bool = False
    # The code that the tip offers. A note that stands for several places has their fixes too.
    fixes: tuple[Fix, ...] = ()


class Mistake(Exception):
    """Ends the reading of one operand or statement."""

    def __init__(self, at: Token, message: str, tip: str = "", fixes: tuple[Fix, ...] = ()) -> None:
        self.remark = Remark("error", at, message, tip, fixes=fixes)


class GiveUp(Exception):
    """Ends the reading of the file."""


class _Repeats(NamedTuple):
    first: Remark
    lines: list[int]
    fixes: list[Fix]


class Remarks:
    """Every error up to a limit, and one note for each subject."""

    def __init__(self, most_errors: int | None = MOST_ERRORS) -> None:
        self._most_errors = most_errors
        self.errors: list[Remark] = []
        self._notes: dict[str, _Repeats] = {}

    def add(self, remark: Remark, subject: str = "") -> None:
        if remark.kind == "note":
            if subject not in self._notes:
                self._notes[subject] = _Repeats(remark, [], [])
            self._notes[subject].lines.append(remark.at.line)
            self._notes[subject].fixes.extend(remark.fixes)
            return
        self.errors.append(remark)
        if len(self.errors) == self._most_errors:
            self.errors.append(Remark("error", remark.at, f"gave up after {self._most_errors:,} errors"))
            raise GiveUp

    def in_order(self) -> list[Remark]:
        remarks = [*self.errors, *map(_as_one, self._notes.values())]
        return sorted(remarks, key=lambda remark: (remark.at.line, remark.at.column))


def _as_one(repeats: _Repeats) -> Remark:
    first, others = repeats.first, repeats.lines[1:]
    if not others:
        return first
    lines = sorted(set(others))
    listed = ", ".join(map(str, lines[:_MOST_LINES_LISTED])) + (", ..." if lines[_MOST_LINES_LISTED:] else "")
    more = f"and {len(others):,} more like it, on line{'s' * (len(lines) > 1)} {listed}"
    return first._replace(message=f"{first.message} ({more})", fixes=tuple(repeats.fixes))


def quoted(token: Token) -> str:
    text = token.text[:LONGEST_QUOTE] + ("..." if len(token.text) > LONGEST_QUOTE else "")
    return text if text.startswith("'") else f"'{text}'"


def write_instead(at: Token, code: str) -> Tip:
    return Tip(f"write {code}", (Fix(at, code),))


class NearMisses:
    """Finds the known name that a misspelt word was meant to be. Among equally near names, the first given wins."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_lower_case = {name.lower(): name for name in names}
        self._short = [name for name in self._by_lower_case if len(name) <= LONGEST_QUOTE]
        # difflib rates swapped letters poorly in words as short as opcodes.
        self._by_letters: dict[str, list[str]] = {}
        for name in self._short:
            self._by_letters.setdefault(_letters(name), []).append(name)
        self._comparisons_left = _MOST_COMPARISONS
        self._found: dict[str, list[str]] = {}

    def tip(self, word: str) -> str:
        meant = self.meant_by(word)
        return f"did you mean '{meant}'?" if meant else ""

    def meant_by(self, word: str) -> str | None:
        return next(iter(self.nearest(word)), None)

    def nearest(self, word: str) -> list[str]:
        """The names that are equally near, with the likeliest first."""
        word = word.lower()
        if word not in self._found:
            found = [word] if word in self._by_lower_case else self._search(word[:LONGEST_QUOTE])
            self._found[word] = [self._by_lower_case[name] for name in found]
        return self._found[word]

    def _search(self, word: str) -> list[str]:
        from difflib import SequenceMatcher, get_close_matches

        swapped = self._by_letters.get(_letters(word))
        candidates = swapped or self._short
        if not 0 < len(candidates) <= self._comparisons_left:
            return []
        self._comparisons_left -= len(candidates)
        close = set(get_close_matches(word, candidates, len(candidates), 0 if swapped else 0.6))
        ratios = {name: SequenceMatcher(None, name, word).ratio() for name in candidates if name in close}
        best = max(ratios.values(), default=0)
        # A letter that is doubled, or that is not, is a commoner slip than another letter.
        return sorted((name for name in ratios if ratios[name] == best), key=lambda name: set(name) != set(word))


def _letters(word: str) -> str:
    return "".join(sorted(word))
