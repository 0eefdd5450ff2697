"""The outline of Python, read from its indentation, so that a file need not compile."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from harness.style.outline import Function, Line, Outline, split_lines
from harness.support.syntax import CODE, COMMENT, STRING, pieces_of

_LEAST_SHARE, _LONGEST_STRETCH, _LONGEST_FUNCTION = 0.05, 40, 80

_DEFINITION = re.compile(r"(?:async\s+)?def\s+(\w+)")
_JUMP = re.compile(r"(?:return|raise|break|continue)\b")
_STATEMENT = re.compile(
    r"(?:if|elif|while) .*[(\[=<>].*:|for [\w, ()]+ in \S+(?:, \S+)*:|def \w+\(.*:|else:|try:|break|continue"
    r"|return \S+|import [\w.]+|from [\w.]+ import [\w, ]+|[\w.]+(?:\[.*\])?\(.*\)"
    r"|[\w.]+(?:\[.*\])? [-+*|&]?= (?:\S+|[\w.]*[(\[{].*[)\]}])"
)

# The first line of a statement, its indentation, and the last line.
_Statement = tuple[Line, int, Line]


def lines_of(source: str) -> list[Line]:
    return split_lines(source, _with_docstrings_as_comments(source))


def _with_docstrings_as_comments(source: str) -> Iterator[tuple[str, str]]:
    depth, starts_a_statement = 0, True
    for kind, text in pieces_of(source, "python"):
        if kind == CODE:
            depth = max(0, depth + _opened(text))
            before = text.removesuffix("r").rstrip(" \t")
            if before:
                starts_a_statement = not depth and before.endswith("\n") and not before.endswith("\\\n")
            yield CODE, text.removesuffix("r") if starts_a_statement else text
        else:
            yield COMMENT if kind == STRING and starts_a_statement else kind, text
            starts_a_statement = False


def _opened(code: str) -> int:
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def outline_of(lines: list[Line]) -> Outline:
    outline = Outline(lines, _LEAST_SHARE, _LONGEST_STRETCH, _LONGEST_FUNCTION)
    if lines[0].text.startswith("#!"):
        lines[0].comment = ""
    outline.end_preamble(lambda code: code.startswith(("import ", "from ")))
    # A docstring may well quote code.
    outline.mark_disabled(_STATEMENT.fullmatch, (line for line in lines if line.text.lstrip().startswith("#")))
    statements = _statements(lines)
    outline.data = {number for first, _, last in statements for number in range(first.number + 1, last.number + 1)}
    outline.functions = _functions(statements)
    outline.misaligned = _misaligned(statements)
    outline.unreachable = _unreachable(statements)
    # An f-string may call a function, so strings count as uses.
    uses = Counter(word for line in lines for word in re.findall(r"\w+", line.text))
    outline.unused = [
        each for each in outline.functions if uses[each.name] == 1 and lines[each.first - 1].text.startswith("def")
    ]
    return outline


def _statements(lines: list[Line]) -> list[_Statement]:
    statements: list[_Statement] = []
    depth, is_continued = 0, False
    for line in lines:
        if line.code:
            # After a string of several lines, the rest of its last line continues the statement.
            if statements and (depth or is_continued or line.code[0] in ".%,)"):
                statements[-1] = (*statements[-1][:2], line)
            else:
                statements.append((line, line.indent(8), line))
            depth, is_continued = max(0, depth + _opened(line.code)), line.code.endswith("\\")
    return statements


def _functions(statements: list[_Statement]) -> list[Function]:
    """One that is nested in another counts as part of it."""
    functions: list[Function] = []
    inside: int | None = None
    decorator = 0
    for first, indent, last in statements:
        if inside is not None and indent > inside:
            functions[-1].last = last.number
            continue
        inside = None
        if found := _DEFINITION.match(first.code):
            functions.append(Function(found[1], decorator or first.number, last.number, last.number))
            inside = indent
        decorator = (decorator or first.number) if first.code.startswith("@") else 0
    return functions


def _misaligned(statements: list[_Statement]) -> list[int]:
    """The first line of each block that is indented by another step than most."""
    steps = {
        line.number: indent - outer
        for (_, outer, opener), (line, indent, _) in pairwise(statements)
        if opener.code.endswith(":")
    }
    usual = Counter(steps.values()).most_common(1)
    return [number for number, step in steps.items() if step != usual[0][0]]


def _unreachable(statements: list[_Statement]) -> list[int]:
    numbers: list[int] = []
    jumped_at = None
    for first, indent, last in statements:
        if jumped_at is not None and indent >= jumped_at:
            numbers += range(first.number, last.number + 1)
        else:
            jumped_at = indent if _JUMP.match(first.code) else None
    return numbers
