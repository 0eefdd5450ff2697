"""Labels, opcodes, operands and comments in columns. Only white space and commas change."""

import re
from collections import Counter
from typing import NamedTuple

from lsprotocol import types

from asm.dialect import Dialect, Statement
from asm.misasim.dialect import MISASIM
from harness.editor.language.checked_file import Checked
from harness.editor.language.document import Document

_STOP = 4
_OPCODE_WIDTH = max(map(len, MISASIM.operations))
# The least and the most. A longer label or statement sticks out, and does not push every other line to the right.
_OPCODE_COLUMNS, _COMMENT_COLUMNS = (8, 20), (32, 56)
_PLAIN_OPERAND = re.compile(r"[\w$+-]+(\([\w$]+\))?")


class _Row(NamedTuple):
    labels: str
    statement: str


def _row(dialect: Dialect, code: str, statement: Statement) -> _Row:
    """Operands that are not plainly an instruction's stay as typed: a table of words, or a half-typed line."""
    labels, opcode, operands = statement
    marks = " ".join(f"{label.text}:" for label in labels)
    if not opcode:
        return _Row(marks, "")
    name, rest = opcode.text.lower(), code[opcode.column - 1 + len(opcode.text) :]
    operation = dialect.operations.get(name)
    if dialect.is_standard and (operation or name in dialect.pseudo_instructions) and rest[:1].isspace():
        # Operands may have spaces inside them there, so only the space after each comma changes.
        rest = rest if "'" in rest or '"' in rest else ", ".join(map(str.strip, rest.split(",")))
        return _Row(marks, f"{opcode.text:{_OPCODE_WIDTH}} {rest.strip()}".rstrip())
    if not operation or dialect.is_standard:
        return _Row(marks, f"{opcode.text} {rest.lstrip()}".rstrip() if rest[:1].isspace() else opcode.text + rest)
    if len(operands) == len(operation.operands) and all(_PLAIN_OPERAND.fullmatch(each.text) for each in operands):
        rest = ", ".join(each.text for each in operands)
    return _Row(marks, f"{opcode.text:{_OPCODE_WIDTH}} {rest.lstrip()}".rstrip())


def _column(widths: list[int], limits: tuple[int, int]) -> int:
    """The first tab stop past all the widths."""
    least, most = limits
    return max([least, *((width // _STOP + 1) * _STOP for width in widths if width < most)])


def _joined(row: _Row, opcode_column: int) -> str:
    if not row.statement or (not row.labels and row.statement.lower() in (".data", ".text")):
        return row.labels or row.statement
    return f"{row.labels:{opcode_column - 1}} {row.statement}"


def _edits(document: Document) -> list[types.TextEdit]:
    """Each replaces a line up to its comment, so comments and line ends stay as they are."""
    lines = dict(enumerate(document.lines, 1))
    codes = {line: document.dialect.syntax.without_comment(text) for line, text in lines.items()}
    comments = {line: start for line, text in lines.items() if (start := text.find("#", len(codes[line]))) >= 0}
    # A line of several statements stays as it is.
    counts = Counter((each.opcode or each.labels[0]).line for each in document.dialect.syntax.parse(document.lines))
    single = {line: statement for line, statement in document.statements.items() if counts[line] == 1}
    rows = {line: _row(document.dialect, codes[line], statement) for line, statement in single.items()}
    opcode_column = _column([len(row.labels) for row in rows.values() if row.statement], _OPCODE_COLUMNS)
    joined = {line: _joined(row, opcode_column) for line, row in rows.items()}
    comment_column = _column([len(code) + 1 for line, code in joined.items() if line in comments], _COMMENT_COLUMNS)
    edits = []
    # Where the comment beside the last statement began. One that stands right under it carries it on.
    beside = None
    for line, text in lines.items():
        old, new = text[: comments.get(line)], joined.get(line, codes[line])
        indent = len(old.expandtabs())
        if line not in comments:
            beside = None
        elif new:
            beside, new = indent, f"{new:{comment_column - 1}} "
        elif indent == beside:
            new = " " * comment_column
        else:
            beside, new = None, " " * opcode_column * bool(old)
        if new != old:
            edits.append(types.TextEdit(document.range(line, 1, len(old)), new))
    return edits


def formatting(checked: Checked, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    return _edits(checked.document)


def range_formatting(checked: Checked, params: types.DocumentRangeFormattingParams) -> list[types.TextEdit]:
    start, end = params.range.start, params.range.end
    last = end.line - (end.character == 0 and end.line > start.line)
    return [edit for edit in _edits(checked.document) if start.line <= edit.range.start.line <= last]
