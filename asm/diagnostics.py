"""What the assembler has to say about a file."""

from typing import NamedTuple

LONGEST_QUOTE = 40
MOST_ERRORS = 1000
_MOST_LINES_LISTED = 8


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
