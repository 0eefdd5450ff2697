"""The statements and values in the functions of a C source, found from its tokens and matched brackets."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from harness.support.languages import C_COMMENT, C_LITERAL

GAP, STATEMENT, VALUE = range(3)
NUMBER = re.compile(r"(0[xX][\da-fA-F]{1,16}|0|[1-9]\d{0,18})([uUlL]*)")
# The shape of a variable that holds one whole number.
WHOLE = ("", 0)

_TOKEN = re.compile(
    rf"{C_COMMENT}|(#(?:\\\n|{C_COMMENT}|{C_LITERAL}|[^\n])*|{C_LITERAL}|\.?\d[\w.]*|\w+"
    r"|\.\.\.|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S)",
    re.DOTALL,
)
_PLAIN_TYPE = re.compile(r"const|static|register|volatile|(?:un)?signed|int|char|short|long|_Bool|bool|\w+\d_t|size_t")
_OTHER_TYPE = re.compile(r"struct|union|enum|typedef|extern|void|float|double")
_COUNTER = re.compile(r"[a-z]\w?")
_JUMPS = ("return", "goto")

# What a variable can be exchanged for: its type unless that is a whole number, and how many indexes it takes.
Shape = tuple[str, int]


class Site(NamedTuple):
    """The tokens from `start` up to `stop`. A gap has none, and lies between two statements of a block."""

    start: int
    kind: int
    stop: int


class Context(NamedTuple):
    variables: dict[str, Shape]
    function: range = range(0)
    in_loop: bool = False


class Outline:
    """Raises ValueError for a source that it cannot follow."""

    def __init__(self, source: str) -> None:
        self.tokens: list[str] = []
        self.lines: list[int] = []
        line, done = 1, 0
        for found in _TOKEN.finditer(source):
            if found[1]:
                line, done = line + source.count("\n", done, found.start()), found.start()
                self.tokens.append(found[1])
                self.lines.append(line)
        self.partner: dict[int, int] = {}
        self.sites: dict[Site, Context] = {}
        # The sites that hold no statement.
        self.leaves: list[Site] = []
        # By function: the place of its opening brace.
        self.bodies: dict[str, int] = {}
        # The numbers that globals start with: the place of each, and an expression for what holds it.
        self.first_values: dict[int, str] = {}
        self.names: set[str] = set()
        self._types: set[str] = set()
        try:
            self._match_brackets()
            self._read_file()
        except (LookupError, RecursionError):
            raise ValueError("the source is not in the usual form of C") from None

    def text(self, start: int, stop: int) -> str:
        return " ".join(self.tokens[start:stop])

    def outer(self, start: int, stop: int) -> Iterator[int]:
        """The places that are in no bracket."""
        while start < stop:
            yield start
            start = self.partner.get(start, start) + 1

    def split(self, start: int, stop: int, mark: str = ",") -> list[tuple[int, int]]:
        marks = [start - 1, *(at for at in self.outer(start, stop) if self.tokens[at] == mark), stop]
        return [(before + 1, after) for before, after in pairwise(marks)]

    def _next(self, start: int, *marks: str) -> int:
        return next((at for at in self.outer(start, len(self.tokens)) if self.tokens[at] in marks), len(self.tokens))

    def _match_brackets(self) -> None:
        opened = []
        for at, token in enumerate(self.tokens):
            if token in ("(", "[", "{"):
                opened.append(at)
            elif token in (")", "]", "}"):
                self.partner[opened.pop()] = at

    def _read_file(self) -> None:
        at, context = 0, Context({})
        while at < len(self.tokens):
            if self.tokens[at][0] == "#":
                at += 1
                continue
            stop = self._next(at, ";", "{")
            if self.tokens[stop] == "{" and self.tokens[stop - 1] == ")":
                opening = next(each for each, closing in self.partner.items() if closing == stop - 1)
                self.bodies[self.tokens[opening - 1]] = stop
                inner = context._replace(function=range(stop, self.partner[stop]))
                for parameter in self.split(opening + 1, stop - 1):
                    inner = self._declare(*parameter, inner)
                at = self._statement(stop, inner)[0]
            else:
                stop = self._next(at, ";")
                context, at = self._declare(at, stop, context), stop + 1

    def _is_declaration(self, at: int) -> bool:
        first, second = self.tokens[at : at + 2]
        is_type = first in self._types or _PLAIN_TYPE.fullmatch(first) or _OTHER_TYPE.fullmatch(first)
        return bool(is_type) or (first.isidentifier() and second.isidentifier() and first not in _JUMPS)

    def _declare(self, start: int, stop: int, context: Context) -> Context:
        tokens, kind = self.tokens, None
        for first, last in self.split(start, stop):
            equals = self.split(first, last, "=")[0][1]
            head = [tokens[at] for at in self.outer(first, equals)]
            if "(" in head or not (words := [each for each in head if each.isidentifier()]):
                continue
            name = words.pop()
            kind = " ".join(each for each in words if not _PLAIN_TYPE.fullmatch(each)) if kind is None else kind
            if tokens[start] == "typedef":
                self._types.add(name)
            elif kind not in ("struct", "union", "enum") and tokens[start] not in (name, "{") and head[-1] != "{":
                self.names.add(name)
                shape = kind, head.count("*") + head.count("[")
                if equals < last and not context.function:
                    self._note_first_values(equals + 1, last, name)
                elif equals < last and ("static" not in tokens[start:equals] or "const" in tokens[start:equals]):
                    # A constant need not be static, and then its value need not be constant.
                    tokens[start:equals] = ["" if each == "static" else each for each in tokens[start:equals]]
                    self._initialiser(equals + 1, last, context)
                context = context._replace(variables={**context.variables, name: shape})
        return context

    def _note_first_values(self, start: int, stop: int, holder: str) -> None:
        if self.tokens[start] == "{":
            for index, item in enumerate(self.split(start + 1, stop - 1)):
                self._note_first_values(*item, f"{holder}[{index}]")
        elif NUMBER.fullmatch(self.text(start, stop).lstrip("-+ ")):
            self.first_values[start] = holder

    def _initialiser(self, start: int, stop: int, context: Context) -> None:
        if self.tokens[start] == "{":
            for item in self.split(start + 1, stop - 1):
                self._initialiser(*item, context)
        elif self.tokens[start][0] not in '".[':
            self._leaf(Site(start, VALUE, stop), context)

    def _leaf(self, site: Site, context: Context) -> None:
        if site.start < site.stop:
            self.sites[site] = context
            self.leaves.append(site)

    def _statement(self, at: int, context: Context) -> tuple[int, Context]:
        """Where it ends, and the context of the next one."""
        tokens, first = self.tokens, self.tokens[at]
        after_head = self.partner[at + 1] + 1 if tokens[at + 1 : at + 2] == ["("] else at + 1
        looping = context._replace(in_loop=True)
        if first == "{":
            place, inner = at + 1, context
            while True:
                self.sites[Site(place, GAP, place)] = inner
                if place >= self.partner[at]:
                    return self.partner[at] + 1, context
                place, inner = self._statement(place, inner)
        if first == ";" or first[0] == "#":
            return at + 1, context
        if first in ("case", "default") or tokens[at + 1] == ":":
            return self._statement(self._next(at, ":") + 1, context)
        if first in ("if", "while", "switch"):
            self._leaf(Site(at + 2, VALUE, after_head - 1), context)
            stop = self._statement(after_head, looping if first == "while" else context)[0]
            if first == "if" and tokens[stop] == "else":
                stop = self._statement(stop + 1, context)[0]
        elif first == "do":
            test = self._statement(at + 1, looping)[0] + 1
            self._leaf(Site(test + 1, VALUE, self.partner[test]), context)
            stop = self.partner[test] + 2
        elif first == "for":
            clauses = self.split(at + 2, after_head - 1, ";")
            if self._is_declaration(at + 2):
                looping = self._declare(*clauses.pop(0), looping)
            for start, end in clauses:
                self._leaf(Site(start, VALUE, end), looping)
            stop = self._statement(after_head, looping)[0]
        elif self._is_declaration(at):
            stop = self._next(at, ";")
            return stop + 1, self._declare(at, stop, context)
        elif first.isidentifier() and first not in _JUMPS and re.match(r"[{\w]", tokens[after_head]):
            # A macro that stands for the head of a loop, and may declare its counters.
            counters = dict.fromkeys(filter(_COUNTER.fullmatch, tokens[at + 2 : after_head]), WHOLE)
            self.names |= counters.keys()
            looping = looping._replace(variables={**counters, **context.variables})
            stop = self._statement(after_head, looping)[0]
        else:
            stop = self._next(at, ";") + 1
            self.leaves.append(Site(at, STATEMENT, stop))
        self.sites[Site(at, STATEMENT, stop)] = context
        return stop, context
