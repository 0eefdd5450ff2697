"""A source that is being rewritten. Each row remembers the line that it came from, and keeps its comment in place."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from asm.diagnostics import Fix, Token
from asm.dialect import Statement
from asm.misasim.syntax import CHARACTER, parse, span

_WORD = re.compile(rf"{CHARACTER.pattern}|[\w.$]+")


class Row(NamedTuple):
    origin: int
    text: str


class Change(NamedTuple):
    """One thing that was rewritten, with what it costs."""

    # Of the original source.
    line: int
    what: str
    # How many more instructions the line now takes. Any statement of the original counts as one.
    instructions: int = 0
    # Those that nothing else in the program writes, each given with the first change that takes it.
    new_registers: tuple[int, ...] = ()
    new_words: int = 0
    # What the author should check.
    caution: str = ""


class Left(NamedTuple):
    """Something that the author still has to see to, at its line of the original."""

    line: int
    message: str
    reason: str


def opcode_of(statement: Statement) -> str:
    return statement.opcode.text.lower() if statement.opcode else ""


def is_code(statement: Statement) -> bool:
    return opcode_of(statement)[:1].isalpha()


def indent_to(text: str, column: int) -> str:
    """White space as wide as the text before that column."""
    before = text[: column - 1]
    if "\t" in before:
        width = len(before.expandtabs())
        return "\t" * (width // 8) + " " * (width % 8)
    return " " * len(before)


def words_replaced(token: Token, replacement: Callable[[str], str | None]) -> Iterator[Fix]:
    for found in _WORD.finditer(token.text):
        if (new := replacement(found[0])) is not None:
            yield Fix(Token(found[0], token.line, token.column + found.start()), new)


class Draft:
    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = list(rows)
        self.changes: list[Change] = []
        # Why a line of the original was left as it was.
        self.reasons: dict[int, str] = {}
        # What no error would show: lines that may act otherwise than in MARS, and what forbids any rewriting.
        self.doubts: list[Left] = []
        self.obstacles: list[Left] = []

    @classmethod
    def of(cls, lines: Iterable[str]) -> "Draft":
        return cls(Row(*each) for each in enumerate(lines, 1))

    @property
    def text(self) -> str:
        return "".join(f"{row.text}\n" for row in self.rows)

    def statements(self) -> list[Statement]:
        return list(parse(row.text for row in self.rows))

    def line(self, at: Token) -> str:
        return self.rows[at.line - 1].text

    def origin(self, at: Token) -> int:
        return self.rows[at.line - 1].origin

    def whole(self, statement: Statement) -> Token:
        """The statement as one token, without its labels."""
        assert statement.opcode
        return span(self.line(statement.opcode), statement.opcode, (statement.operands or [statement.opcode])[-1])

    def record(self, at: Token, what: str, caution: str = "") -> None:
        self.changes.append(Change(self.origin(at), what, caution=caution))

    def leave(self, at: Token, reason: str) -> None:
        self.reasons[self.origin(at)] = reason

    def apply(self, fixes: Iterable[Fix]) -> None:
        """Makes the fixes, and drops the rows that they empty. Of two that overlap, the wider is taken."""
        by_line: dict[int, list[Fix]] = {}
        for fix in sorted(fixes, key=lambda fix: (fix.at.line, fix.at.column, -len(fix.at.text))):
            taken = by_line.setdefault(fix.at.line, [])
            if not taken or fix.at.column >= taken[-1].at.column + len(taken[-1].at.text):
                taken.append(fix)
        self.rows = [
            Row(row.origin, text)
            for number, row in enumerate(self.rows, 1)
            for text in (_fixed(row.text, by_line[number]) if number in by_line else [row.text])
        ]

    def begin_with(self, code: Iterable[str]) -> None:
        """Puts instructions before the first one and its labels, so that no jump leads to them. They have origin 0."""
        statements = self.statements()
        place = next(place for place, each in enumerate(statements) if is_code(each))
        opcode = first = statements[place].opcode
        assert opcode and first
        while place and not statements[place - 1].opcode:
            place -= 1
            first = statements[place].labels[0]
        indent = indent_to(self.line(opcode), opcode.column)
        self.rows[first.line - 1 : first.line - 1] = [Row(0, indent + each) for each in code]


def _fixed(text: str, fixes: list[Fix]) -> list[str]:
    pieces, added, end = [], [], 0
    for at, code in fixes:
        first, *others = code.split("\n")
        pieces += [text[end : at.column - 1], first]
        added += [indent_to(text, at.column) + each for each in others]
        end = at.column - 1 + len(at.text)
    rest = text[end:]
    comment = rest.find("#")
    if comment < 0 or "'" in rest[:comment]:
        line = "".join(pieces) + rest
        return [line if fixes[-1].code else line.rstrip(), *added] if line.strip() else added
    code = ("".join(pieces) + rest[:comment]).rstrip()
    return [with_comment(code, text[: end + comment], rest[comment:]), *added]


def with_comment(code: str, old_code: str, comment: str) -> str:
    """New code with the old comment, which stays in its column if there is room."""
    gap = old_code[len(old_code.rstrip()) :]
    room = len(old_code.expandtabs()) - len(code.expandtabs())
    if room < 1:
        return code + gap[:1] + comment
    return code + ("\t" * -(-room // 8) if gap.endswith("\t") else " " * room) + comment
