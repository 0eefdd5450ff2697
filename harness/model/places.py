"""Where a key stands in a TOML text, which the parser does not tell."""

import re
from collections import Counter

# The way to a value: the keys of tables, and the places in lists of tables, as in ("part", 0, "case", 2, "stdin").
KeyPath = tuple[str | int, ...]

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|\#[^\n]*|[\w-]+|[^ \t\r]''', re.DOTALL
)


class Mistake(ValueError):
    """What is wrong with the value at `path`."""

    def __init__(self, path: KeyPath, message: object) -> None:
        super().__init__(str(message))
        self.path = path


def line_of(path: KeyPath, text: str) -> int | None:
    """The line of that key in valid TOML, or else of the nearest table around it."""
    lines = _lines(text)
    return next((lines[path[:size]] for size in range(len(path), 0, -1) if path[:size] in lines), None)


def _lines(text: str) -> dict[KeyPath, int]:
    lines: dict[KeyPath, int] = {}
    # How many tables each list has had so far.
    counts: Counter[KeyPath] = Counter()
    table: KeyPath = ()
    # The brackets and braces that are open, each with the path of its value.
    opened: list[tuple[str, KeyPath]] = []
    words: list[str] = []
    key: KeyPath | None = None
    line, heading = 1, 0
    for token in _TOKEN.findall(text):
        if token == "\n" and not opened:
            if heading:
                table = ()
                for place, word in enumerate(words, 1):
                    table = (*table, word)
                    counts[table] += heading == 2 and place == len(words)
                    lines.setdefault(table, line)
                    table = (*table, counts[table] - 1) if counts[table] else table
                lines.setdefault(table, line)
            words, key, heading = [], None, 0
        elif token == "[" and key is None and not opened:
            heading += 1
        elif token == "=":
            key = (*(opened[-1][1] if opened else table), *words)
            lines.setdefault(key[: len(key) - len(words) + 1], line)
            lines.setdefault(key, line)
        elif token in "[{" and key is not None:
            if opened and opened[-1][0] == "[":
                around = opened[-1][1]
                key = (*around, counts[around])
                counts[around] += 1
                lines.setdefault(key, line)
            opened.append((token, key))
            words = []
        elif token in "]}" and opened:
            opened.pop()
        elif token == ",":
            words = []
        elif token[0] not in "#.]\n":
            words.append(token.strip("\"'"))
        line += token.count("\n")
    return lines
