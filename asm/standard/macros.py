"""Source to plain statements: `.include`, `.eqv` and macros are all replaced here."""

from typing import NamedTuple

from asm.diagnostics import Mistake, Token, quoted
from asm.standard import syntax
from asm.standard.forms import FORMS
from asm.standard.report import MARS_ONLY, SPIM_ONLY, Report

DEEPEST = 50
# What macros, names and includes may add to the source, in words and marks.
MOST_PIECES = 300_000


class Line(NamedTuple):
    """A statement. `number` is the line that holds it, or else the call of the macro that does."""

    number: int
    labels: list[Token]
    rest: list[Token]


class _Macro(NamedTuple):
    name: Token
    parameters: list[str]
    body: list[list[Token]]
    labels: set[str]


def _size(pieces: list[Token]) -> int:
    """A long string counts as many words."""
    return sum(1 + len(piece.text) // 16 for piece in pieces) or 1


class Reader:
    """Reads a program's files. Each has its own names and macros, which it shares with what it includes."""

    def __init__(self, report: Report) -> None:
        self._report, self._sources = report, report.sources
        self._pieces_left = MOST_PIECES
        self._calls = 0
        self._included: set[range] = set()
        self._open: list[range | _Macro] = []
        self._names: dict[str, list[Token]] = {}
        self._macros: dict[str, dict[int, _Macro]] = {}
        self._defining: _Macro | None = None
        self._lines: list[Line] = []

    def files(self) -> list[list[Line]]:
        """The statements of each file that no other includes."""
        read = {}
        for span in self._sources.given:
            self._names, self._macros, self._defining, self._lines = {}, {}, None, []
            self._read(span)
            read[span] = self._finished()
        return [lines for span, lines in read.items() if span not in self._included]

    def _finished(self) -> list[Line]:
        if self._defining:
            name = self._defining.name
            raise self._report.give_up(name, f"the macro {quoted(name)} never ends", "write .end_macro after its body")
        return self._lines

    def _read(self, span: range) -> None:
        self._open.append(span)
        for number in span:
            line = syntax.pieces(self._sources.lines[number - 1], number)
            if semicolon := next((piece for piece in line if piece.text == ";"), None):
                self._report.taken_by(SPIM_ONLY, semicolon, "a semicolon", "a comment starts with #")
            for statement in syntax.statements_in(line):
                if statement:
                    with self._report.statement(number):
                        self._take(statement, number)
        self._open.pop()

    def _spend(self, pieces: int, at: Token) -> None:
        self._pieces_left -= pieces
        if self._pieces_left < 0:
            raise self._report.give_up(
                at, f"macros, names and includes add more than the limit of {MOST_PIECES:,} words"
            )

    def _replaced(self, pieces: list[Token], meanings: dict[str, list[Token]], keep_place: bool) -> list[Token]:
        result = []
        for piece in pieces:
            if (meaning := meanings.get(piece.text)) is None:
                result.append(piece)
            else:
                self._spend(_size(meaning), piece)
                result += [piece._replace(text=each.text) for each in meaning] if keep_place else meaning
        return result

    def _take(self, statement: list[Token], number: int) -> None:
        labels, rest = syntax.split_labels(statement)
        word = rest[0].text.lower() if rest else ""
        is_assignment = len(rest) > 1 and rest[1].text == "="
        if self._names and word != ".eqv" and not is_assignment:
            labels, rest = syntax.split_labels(self._replaced(statement, self._names, keep_place=True))
            word = rest[0].text.lower() if rest else ""
        if self._defining and word != ".eqv":
            self._add_to_macro(self._defining, labels, rest, word)
            return
        is_call = bool(rest) and rest[0].text in self._macros and not is_assignment
        if not is_call and word not in (".eqv", ".macro", ".end_macro", ".include"):
            self._lines.append(Line(number, labels, rest))
            return
        self._lines.append(Line(number, labels, []))
        if is_call:
            self._call(rest, number)
            return
        self._report.taken_by(MARS_ONLY, rest[0], word)
        if word == ".end_macro":
            raise Mistake(rest[0], ".end_macro has no .macro before it")
        {".eqv": self._name, ".macro": self._start_macro, ".include": self._include}[word](rest[0], rest[1:])

    def _name(self, directive: Token, rest: list[Token]) -> None:
        value = rest[2:] if rest[1:] and rest[1].text == "," else rest[1:]
        if not value or not syntax.is_name(rest[0].text):
            raise Mistake(directive, ".eqv takes a name and what it stands for", "for example: .eqv SIZE 40")
        name, value = rest[0], self._replaced(value, self._names, keep_place=True)
        texts = [piece.text for piece in value]
        if name.text in texts:
            raise Mistake(name, f"{quoted(name)} cannot stand for itself")
        earlier = self._names.setdefault(name.text, value)
        if [piece.text for piece in earlier] != texts:
            place = self._sources.place(earlier[0].line, name.line)
            raise Mistake(name, f"{quoted(name)} is already defined on {place}", "rename one of them")

    def _include(self, directive: Token, rest: list[Token]) -> None:
        if len(rest) != 1 or not syntax.STRING.fullmatch(rest[0].text):
            raise Mistake(directive, ".include takes a file's name in quotes", 'for example: .include "macros.asm"')
        try:
            span = self._sources.included(rest[0])
        except Mistake as mistake:
            # Every use of what the file defines would be one more error.
            raise self._report.give_up(rest[0], mistake.remark.message, mistake.remark.tip) from None
        self._check_depth(span, rest[0], f"{self._sources.name_at(span.start)} includes itself")
        if span in self._included:
            self._spend(sum(len(self._sources.lines[number - 1]) + 1 for number in span), rest[0])
        self._included.add(span)
        self._read(span)

    def _check_depth(self, opened: range | _Macro, at: Token, circle: str) -> None:
        if any(each is opened for each in self._open):
            raise self._report.give_up(at, f"{circle}, so it would never end")
        if len(self._open) > DEEPEST:
            raise self._report.give_up(at, f"macros and includes are nested deeper than the limit of {DEEPEST}")

    def _start_macro(self, directive: Token, rest: list[Token]) -> None:
        name = rest[0] if rest else directive
        parameters = [piece for piece in rest[1:] if piece.text not in (",", "(", ")")]
        self._defining = _Macro(name, [each.text for each in parameters], [], set())
        if not rest or not syntax.is_name(name.text):
            raise Mistake(name, ".macro needs a name", "for example: .macro print_int (%value)")
        # Of two with one name and as many parameters, MARS keeps the first.
        self._macros.setdefault(name.text, {}).setdefault(len(parameters), self._defining)
        for each in parameters:
            if each.text[0] not in "%$" or each.text in syntax.REGISTERS:
                raise Mistake(each, f"{quoted(each)} cannot be a parameter", "start it with %, as in %value")

    def _add_to_macro(self, macro: _Macro, labels: list[Token], rest: list[Token], word: str) -> None:
        if word == ".macro":
            self._finished()
        if word == ".end_macro":
            self._defining, rest = None, []
        macro.labels.update(label.text for label in labels if label.text not in macro.parameters)
        macro.body.append([piece for label in labels for piece in (label, label._replace(text=":"))] + rest)

    def _call(self, rest: list[Token], number: int) -> None:
        name, arguments = rest[0], syntax.grouped(syntax.without_brackets(rest[1:]))
        macro = self._macros[name.text].get(len(arguments))
        if macro is None:
            self._not_a_call(rest, number, len(arguments))
            return
        self._check_depth(macro, name, f"the macro {quoted(name)} calls itself")
        self._spend(sum(map(_size, macro.body)), name if name.line == number else Token("", number, 1))
        own = {label: [name._replace(text=f"{label}_M{self._calls}")] for label in macro.labels}
        self._calls += 1
        self._open.append(macro)
        meanings = dict(zip(macro.parameters, arguments, strict=True))
        for statement in macro.body:
            statement = self._replaced(statement, own, keep_place=True)
            statement = self._replaced(statement, meanings, keep_place=False)
            with self._report.statement(number):
                self._take(statement, number)
        self._open.pop()

    def _not_a_call(self, rest: list[Token], number: int, count: int) -> None:
        """A macro may share its name with an instruction that has more or fewer operands."""
        name = rest[0]
        if name.text.lower() not in FORMS:
            counts = " or ".join(map(str, sorted(self._macros[name.text])))
            raise Mistake(name, f"the macro {quoted(name)} takes {counts} argument{'s' * (counts != '1')}, not {count}")
        self._lines.append(Line(number, [], rest))
