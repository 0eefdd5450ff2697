"""C's preprocessor, as far as hiding a copy needs it: macros and conditions. It opens no file and keeps every line."""

from typing import NamedTuple

from harness.similarity.readers.steps import TooLarge
from harness.similarity.readers.tokens import MOST_TOKENS, Token

_LONGEST_TOKEN = 200


class _Macro(NamedTuple):
    # None for a macro that is used without brackets.
    parameters: list[str] | None
    body: list[Token]


def expanded(tokens: list[Token]) -> str:
    pieces, line = [], 1
    for token in _Preprocessor().run(tokens):
        if token.line > line:
            pieces.append("\n" * (token.line - line))
            line = token.line
        # A string's text is not needed, and the parser is slow on a long one.
        pieces.append('""' if token.text[0] == '"' else token.text[:_LONGEST_TOKEN])
    return " ".join(pieces)


def _arguments(tokens: list[Token], opening: int) -> tuple[list[list[Token]], int]:
    """What stands between a bracket and its partner, split at commas, and the position after the partner."""
    arguments: list[list[Token]] = [[]]
    depth = 0
    for position in range(opening + 1, len(tokens)):
        text = tokens[position].text
        depth += (text == "(") - (text == ")")
        if depth < 0:
            return arguments, position + 1
        if text == "," and not depth:
            arguments.append([])
        else:
            arguments[-1].append(tokens[position])
    return arguments, len(tokens)


class _Preprocessor:
    def __init__(self) -> None:
        self._macros: dict[str, _Macro] = {}
        # For each open condition: whether its lines are kept now, and whether no later branch can be.
        self._conditions = [(True, True)]
        self._work_left = 3 * MOST_TOKENS

    def run(self, tokens: list[Token]) -> list[Token]:
        result: list[Token] = []
        start = position = 0
        while position < len(tokens):
            if tokens[position].text != "#":
                position += 1
                continue
            if self._conditions[-1][0]:
                result += self._expand(tokens[start:position], frozenset())
            line, directive = tokens[position].line, []
            position += 1
            while position < len(tokens) and tokens[position].line == line:
                if tokens[position].text == "\\":
                    line += 1
                else:
                    directive.append(tokens[position])
                position += 1
            if directive:
                self._obey(directive[0].text, directive[1:])
            start = position
        return result + self._expand(tokens[start:], frozenset())

    def _obey(self, word: str, rest: list[Token]) -> None:
        conditions = self._conditions
        if word in ("if", "ifdef", "ifndef"):
            holds, outside = self._holds(word, rest), conditions[-1][0]
            conditions.append((outside and holds, holds or not outside))
        elif word in ("elif", "else", "endif") and len(conditions) > 1:
            _, settled = conditions.pop()
            if word != "endif":
                holds = not settled and (word == "else" or self._holds(word, rest))
                conditions.append((holds, holds or settled))
        elif word == "undef" and rest and conditions[-1][0]:
            self._macros.pop(rest[0].text, None)
        elif word == "define" and rest and conditions[-1][0]:
            if len(rest) > 1 and rest[1].text == "(" and rest[1].touches:
                parameters, end = _arguments(rest, 1)
                self._macros[rest[0].text] = _Macro([each[0].text for each in parameters if each], rest[end:])
            else:
                self._macros[rest[0].text] = _Macro(None, rest[1:])

    def _holds(self, word: str, test: list[Token]) -> bool:
        """A test of one name or number is decided. Any other is taken to hold."""
        texts = [token.text for token in test if token.text not in "()"]
        if word in ("ifdef", "ifndef") or "defined" in texts[:2]:
            return any(text in self._macros for text in texts) != (word == "ifndef" or texts[:1] == ["!"])
        value = self._expand(test, frozenset())
        return len(value) != 1 or not (value[0].text == "0" or value[0].kind == "name")

    def _spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise TooLarge

    def _expand(self, tokens: list[Token], within: frozenset[str]) -> list[Token]:
        self._spend(len(tokens) + len(within))
        result = []
        position = 0
        while position < len(tokens):
            token = tokens[position]
            position += 1
            macro = None if token.text in within else self._macros.get(token.text)
            is_called = position < len(tokens) and tokens[position].text == "("
            if macro is None or (macro.parameters is not None and not is_called):
                result.append(token)
                continue
            given = {}
            if macro.parameters is not None:
                arguments, position = _arguments(tokens, position)
                self._spend(len(macro.parameters))
                given = dict(zip(macro.parameters, (self._expand(each, within) for each in arguments), strict=False))
            body = []
            for word in macro.body:
                words = given.get(word.text, [word])
                self._spend(len(words) + 1)
                body += [Token(each.kind, each.text, token.line) for each in words if each.text not in ("#", "##")]
            result += self._expand(body, within | {token.text})
        return result
