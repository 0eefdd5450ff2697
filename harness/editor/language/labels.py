"""Where labels are defined and used. It reads statements, so it works in a file that does not build."""

import re
from collections.abc import Iterator
from itertools import chain

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from asm.diagnostics import Token, quoted
from asm.dialect import Dialect
from asm.misasim import syntax
from harness.editor.language.checked_file import Checked
from harness.editor.language.document import Document, touches
from harness.support.syntax import ASSEMBLY_STRING

_WORD = re.compile(rf"{ASSEMBLY_STRING}|{syntax.CHARACTER.pattern}|[\w$.]+")
_HOLDS_DATA = {".data": True, ".rdata": True, ".text": False}
_STANDARD_NAME = re.compile(r"[A-Za-z_][\w.$]*", re.ASCII)


def is_label_name(text: str, dialect: Dialect) -> bool:
    if dialect.is_standard:
        return bool(_STANDARD_NAME.fullmatch(text))
    return bool(syntax.NAME.fullmatch(text)) and not syntax.NUMBER.fullmatch(text)


def _words_in(operands: list[Token]) -> Iterator[Token]:
    """The words of the operands. `Table($2)` holds two."""
    for operand in operands:
        for found in _WORD.finditer(operand.text):
            yield Token(found[0], operand.line, operand.column + found.start())


def definitions(document: Document) -> dict[str, Token]:
    """The first definition of each label, in the file's order."""
    found: dict[str, Token] = {}
    for statement in document.statements.values():
        for label in statement.labels:
            if is_label_name(label.text, document.dialect):
                found.setdefault(label.text, label)
    return found


def data_labels(document: Document) -> set[str]:
    """The labels that name data. One on a line of its own marks what comes next."""
    found: set[str] = set()
    is_data = False
    if document.dialect.is_standard:
        for labels, opcode, _ in document.statements.values():
            is_data = _HOLDS_DATA.get(opcode.text.lower(), is_data) if opcode else is_data
            found.update(label.text for label in labels if is_data)
        return found
    for labels, opcode, _ in reversed(document.statements.values()):
        is_data = opcode.text.lower() in (".word", ".alloc", ".data") if opcode else is_data
        found.update(label.text for label in labels if is_data)
    return found


def word_at(document: Document, line: int, column: int) -> Token | None:
    """A label, or a word of an operand."""
    statement = document.statements.get(line)
    words = chain(statement.labels, _words_in(statement.operands)) if statement else ()
    return next((each for each in words if touches(each, line, column)), None)


def label_at(document: Document, position: types.Position) -> Token | None:
    word = word_at(document, *document.place(position))
    return word if word and word.text in definitions(document) else None


def _uses(document: Document, name: str) -> list[Token]:
    return [word for each in document.statements.values() for word in _words_in(each.operands) if word.text == name]


def definition(checked: Checked, params: types.DefinitionParams) -> types.Location | None:
    document = checked.document
    label = label_at(document, params.position)
    return types.Location(document.uri, document.range_of(definitions(document)[label.text])) if label else None


def _places(document: Document, position: types.Position, with_definition: bool = True) -> list[types.Range]:
    label = label_at(document, position)
    if not label:
        return []
    tokens = [definitions(document)[label.text]] * with_definition + _uses(document, label.text)
    return [document.range_of(each) for each in sorted(tokens, key=lambda token: (token.line, token.column))]


def references(checked: Checked, params: types.ReferenceParams) -> list[types.Location]:
    places = _places(checked.document, params.position, params.context.include_declaration)
    return [types.Location(checked.document.uri, place) for place in places]


def highlights(checked: Checked, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight]:
    return list(map(types.DocumentHighlight, _places(checked.document, params.position)))


def prepare_rename(checked: Checked, params: types.PrepareRenameParams) -> types.Range | None:
    label = label_at(checked.document, params.position)
    return checked.document.range_of(label) if label else None


def rename(checked: Checked, params: types.RenameParams) -> types.WorkspaceEdit | None:
    document, name = checked.document, params.new_name.strip()
    label, defined = label_at(document, params.position), definitions(document)
    if not label:
        return None
    if not is_label_name(name, document.dialect):
        raise _refusal(f"{quoted(Token(name, 0, 0))} cannot be a label: use letters and digits, and not a number")
    if name in defined and name != label.text:
        raise _refusal(f"label {quoted(defined[name])} is already defined on line {defined[name].line}")
    # Renaming a second definition mends the error, and must leave the first and its uses alone.
    is_second = label in document.statements[label.line].labels and label != defined[label.text]
    places = [document.range_of(label)] if is_second else _places(document, params.position)
    return types.WorkspaceEdit({document.uri: [types.TextEdit(place, name) for place in places]})


def _refusal(message: str) -> JsonRpcException:
    return JsonRpcException(message, types.LSPErrorCodes.RequestFailed.value)


def outline(checked: Checked, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    """A symbol for each label. It reaches to the last statement before the next label or section."""
    document, defined = checked.document, definitions(checked.document)
    program = checked.assembly.program
    addresses = program.code_labels | program.data_labels if program else {}
    symbols, data, last_line = [], data_labels(document), 0
    for line, (labels, opcode, _) in reversed(document.statements.items()):
        name = opcode.text.lower() if opcode else ""
        last_line = last_line or line
        for label in reversed(labels):
            if defined.get(label.text) == label:
                symbols.append(
                    types.DocumentSymbol(
                        label.text,
                        types.SymbolKind.Variable if label.text in data else types.SymbolKind.Function,
                        types.Range(document.position(line, label.column), document.end_of(last_line)),
                        document.range_of(label),
                        detail=f"address {addresses[label.text]}" if label.text in addresses else None,
                    )
                )
        if labels or name in (".data", ".text"):
            last_line = 0
    return symbols[::-1]
