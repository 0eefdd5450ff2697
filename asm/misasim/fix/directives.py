"""Directives that MiSaSiM lacks: named constants, those that mean nothing here, and other ways to write data."""

import re

from asm.diagnostics import Fix, Token
from asm.dialect import Statement, signed
from asm.misasim import syntax
from asm.misasim.fix.draft import Draft, Left, opcode_of, words_replaced
from asm.misasim.syntax import without_comment

_DEFINITION = re.compile(r"(?:\.(?:eqv|equ)\s+(\w+)[\s,]+|([A-Za-z_]\w*)\s*=\s*)(\S.*)", re.IGNORECASE)
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"(?=\s*(?:#|$))')
_BYTES_OF_A_VALUE = {".byte": 1, ".half": 2, ".word": 4}
_STRINGS = (".ascii", ".asciiz")
_WORDS_ON_A_LINE = 8
# Definitions that use each other can double in length at each step, and a short count can ask for any number of words.
_LONGEST_DEFINITION = 200
_MOST_WORDS_WRITTEN_OUT = 16_384
_CHEAPER = "if each word is stored before it is read, .alloc will do, and costs only the words that are used"
_UNDEFINED = ".alloc leaves its words undefined, where .space makes them zero: store a word before reading it"


def replace_named_constants(draft: Draft) -> None:
    """A definition becomes a comment, so that its name is not lost."""
    values: dict[str, str] = {}
    fixes: list[Fix] = []
    for statement in draft.statements():
        if not statement.opcode or opcode_of(statement) in _STRINGS:
            continue
        whole = draft.whole(statement)
        if not (found := _DEFINITION.fullmatch(whole.text)):
            fixes += words_replaced(whole, values.get)
            continue
        inner = Draft.of([found[3]])
        inner.apply(words_replaced(Token(found[3], 1, 1), values.get))
        if len(inner.text) > _LONGEST_DEFINITION:
            draft.leave(whole, f"its value is longer than {_LONGEST_DEFINITION} characters")
            continue
        values[found[1] or found[2]] = inner.text.strip()
        fixes.append(Fix(whole, f"# {whole.text}"))
        draft.record(whole, "a named constant is written out where it is used")
    draft.apply(fixes)


def drop_idle_directives(draft: Draft) -> None:
    fixes = []
    for statement in draft.statements():
        name, texts = opcode_of(statement), [each.text for each in statement.operands]
        number = syntax.number(texts[0]) if len(texts) == 1 else None
        if name == ".text" and number is not None:
            fixes.append(Fix(draft.whole(statement), name))
            draft.record(statement.operands[0], "the address after .text is deleted")
        elif name == ".data" and number is not None:
            draft.leave(
                statement.operands[0], "data cannot be placed: delete the address, and reach data by its labels"
            )
        elif name == ".set" and texts == ["noreorder"]:
            draft.leave(statement.operands[0], "there are no delay slots: move each slot's instruction above its jump")
        elif name == ".align" and (number or 0) > 2:
            draft.leave(statement.operands[0], "data is aligned to words only: if that will do, write .align 2")
        elif (
            name in (".globl", ".global", ".ent", ".end")
            or (name == ".set" and texts in (["at"], ["noat"], ["reorder"]))
            or (name == ".align" and number == 2)
        ):
            fixes.append(Fix(draft.whole(statement), ""))
            draft.record(fixes[-1].at, f"{name} is deleted")
    draft.apply(fixes)


def rewrite_data(draft: Draft, zero_space: bool) -> None:
    """With `zero_space`, `.space` becomes words of zero, which cost storage even if they are never used."""
    _Data(draft, zero_space).rewrite()


class _Data:
    def __init__(self, draft: Draft, zero_space: bool) -> None:
        self._draft = draft
        self._zero_space = zero_space
        self._fixes: list[Fix] = []
        self._words_left = _MOST_WORDS_WRITTEN_OUT
        # Bytes run on from line to line until a label. Each statement of the run is kept with its first byte's place.
        self._bytes = bytearray()
        self._run: list[tuple[Token, int]] = []
        # How many bytes of its last word the finished data fills, and the labels that wait for a statement.
        self._past_a_word = 0
        self._labels: list[Token] = []
        self._in_data = False

    def rewrite(self) -> None:
        draft, directive = self._draft, ""
        for statement in draft.statements():
            name = opcode_of(statement)
            goes_on = directive in _BYTES_OF_A_VALUE and statement.opcode and _value(statement.opcode.text) is not None
            directive = directive if goes_on or not name else name
            is_packed = directive in (".byte", ".half", *_STRINGS)
            if statement.labels or not is_packed:
                self._end_run()
            self._labels += statement.labels
            if not statement.opcode:
                continue
            self._check_place(statement.opcode, directive)
            values = [statement.opcode, *statement.operands] if goes_on else statement.operands
            if directive in _STRINGS:
                self._string(statement.opcode, statement.operands)
            elif is_packed:
                self._small_values(draft.whole(statement), values, _BYTES_OF_A_VALUE[directive])
            elif directive == ".word" and (goes_on or any(":" in each.text for each in values)):
                self._plain_words(draft.whole(statement), values)
            elif directive == ".space":
                self._past_a_word = self._space(statement) % 4
        self._end_run()
        self._check_place(None, ".text")
        draft.apply(self._fixes)

    def _check_place(self, at: Token | None, directive: str) -> None:
        """What starts inside a word would move to the next one, away from the data before it."""
        labels, self._labels = self._labels, []
        if directive in (".word", ".align", ".alloc") or (directive == ".half" and self._past_a_word == 3):
            self._past_a_word = 0
        elif directive in (".text", ".data"):
            at = next((each for each in labels if self._in_data), None)
            self._in_data = directive == ".data"
        elif directive not in (".byte", ".half", ".space", *_STRINGS):
            at = None
        if at and self._past_a_word:
            reason = "data here starts at a word: if no address is counted across this place, put .align 2 above it"
            self._draft.obstacles.append(Left(self._draft.origin(at), "this starts inside a word", reason))
            self._past_a_word = 0

    def _space(self, statement: Statement) -> int:
        size = syntax.number(statement.operands[0].text) if len(statement.operands) == 1 else None
        if size is None or size < 0:
            return 0
        at, words = self._draft.whole(statement), (size + 3) // 4
        if self._zero_space and 0 < words <= self._words_left:
            self._words_left -= words
            self._write_words(at, ["0"] * words, ".space becomes words of zero", _CHEAPER)
            self._draft.changes[-1] = self._draft.changes[-1]._replace(new_words=words)
        elif self._zero_space and words:
            self._draft.leave(at, f"that is too many zeros to write out: write .alloc {words}, and fill it in a loop")
        else:
            self._fixes.append(Fix(at, f".alloc {words}"))
            self._draft.record(at, ".space becomes .alloc", _UNDEFINED)
        return size

    def _repeated(self, at: Token, values: list[Token]) -> list[str]:
        """With each `value:count` written out. Empty if that cannot be done."""
        texts: list[str] = []
        line = without_comment(self._draft.line(at))[values[0].column - 1 :] if values else ""
        for value, count in re.findall(rf"({syntax.CHARACTER.pattern}|[^\s,:]+)(?:\s*:\s*([^\s,]*))?", line):
            times = syntax.number(count) if count else 1
            if times is None or times < 1:
                return []
            if times - 1 > self._words_left:
                self._draft.leave(at, "that is too many values to write out: use .alloc, and fill it in a loop")
                return []
            self._words_left -= times - 1
            texts += [value] * times
        return texts

    def _plain_words(self, at: Token, values: list[Token]) -> None:
        if texts := self._repeated(at, values):
            self._write_words(at, texts, "each value is written out after a .word")

    def _small_values(self, at: Token, values: list[Token], size: int) -> None:
        numbers = list(map(_value, self._repeated(at, values)))
        fitting = [each for each in numbers if each is not None and -(128 << 8 * size - 8) <= each < 1 << 8 * size]
        if fitting and len(fitting) == len(numbers):
            self._bytes += bytes(-len(self._bytes) % size)
            self._add(at, b"".join((each % (1 << 8 * size)).to_bytes(size, "little") for each in fitting))

    def _string(self, directive: Token, operands: list[Token]) -> None:
        line = self._draft.line(directive)
        if not (found := _STRING.match(line, operands[0].column - 1) if operands else None):
            return
        codes = [
            syntax.foreign_number("'\\''" if each == "'" else f"'{each}'") for each in re.findall(r"\\.|.", found[1])
        ]
        if None not in codes:
            content = bytes(each or 0 for each in codes) + bytes(directive.text.lower() == ".asciiz")
            self._add(directive._replace(text=line[directive.column - 1 : found.end()]), content)

    def _add(self, at: Token, content: bytes) -> None:
        self._run.append((at, len(self._bytes)))
        self._bytes += content

    def _end_run(self) -> None:
        """A word goes on the line of its first byte."""
        starts = [-(-start // 4) * 4 for _, start in self._run] + [len(self._bytes)]
        if self._run:
            self._past_a_word = len(self._bytes) % 4
        for (at, _), start, end in zip(self._run, starts, starts[1:], strict=False):
            words = [signed(int.from_bytes(self._bytes[each : each + 4], "little")) for each in range(start, end, 4)]
            self._write_words(at, list(map(str, words)), "bytes are packed into words, the first one lowest")
        self._bytes, self._run = bytearray(), []

    def _write_words(self, at: Token, texts: list[str], what: str, caution: str = "") -> None:
        lines = (texts[start : start + _WORDS_ON_A_LINE] for start in range(0, len(texts), _WORDS_ON_A_LINE))
        self._fixes.append(Fix(at, "\n".join(f".word {', '.join(line)}" for line in lines)))
        self._draft.record(at, what, caution)


def _value(text: str) -> int | None:
    number = syntax.number(text)
    return syntax.foreign_number(text) if number is None else number
