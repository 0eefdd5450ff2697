"""What can stand at the cursor, going by the instruction's operands."""

from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from asm.dialect import FLOATS, HI_LO
from harness.editor.language.checked_file import Checked
from harness.editor.language.hover import Help, interrupt_helps, opcode_help, register_help
from harness.editor.language.labels import data_labels, definitions

TRIGGERS = ["$", "."]
_Kind = types.CompletionItemKind


class _Offer(NamedTuple):
    text: str
    kind: types.CompletionItemKind
    detail: str
    help: Help | None = None


def completions(checked: Checked, params: types.CompletionParams) -> list[types.CompletionItem]:
    document = checked.document
    line, column = document.place(params.position)
    before = document.lines[line - 1][: column - 1]
    if document.dialect.syntax.without_comment(before) != before.rstrip():
        return []
    start = len(before)
    while start and (before[start - 1].isalnum() or before[start - 1] in "_$."):
        start -= 1
    typed = document.range(line, start + 1, len(before) - start)
    return [
        types.CompletionItem(
            offer.text,
            kind=offer.kind,
            detail=offer.detail,
            documentation=offer.help.markup() if offer.help else None,
            sort_text=f"{place:06}",
            text_edit=types.TextEdit(typed, offer.text),
        )
        for place, offer in enumerate(_offers(checked, before[:start], before[start:]))
    ]


def _offers(checked: Checked, before: str, typed: str) -> Iterator[_Offer]:
    dialect = checked.document.dialect
    # The x stands for the word that is being typed, so that the parser counts it as an operand.
    _, opcode, operands = next(dialect.syntax.parse([f"{before}x"]))
    name = opcode.text.lower() if opcode else ""
    if not operands:
        for each in dict.fromkeys((*dialect.operations, *dialect.pseudo_instructions, *dialect.directives)):
            if found := opcode_help(dialect, each):
                yield _Offer(each, _Kind.Keyword, found.code, found)
        return
    if dialect.is_standard and name != dialect.idioms["interrupt"]:
        yield from _standard_operands(checked, name, typed)
        return
    row = dialect.operations.get(name)
    letter = row.operands[len(operands) - 1 :][:1] if row else "i" * (name == dialect.idioms["define"])
    if letter in ("d", "s") or typed.startswith("$") or before.rstrip().endswith("("):
        # Only numbers, since MiSaSiM knows no names. A result never goes to $0.
        for number in range(letter == "d", HI_LO):
            yield _Offer(f"${number}", _Kind.Variable, f"${dialect.registers[number]}", register_help(dialect, number))
    elif name == dialect.idioms["interrupt"] and letter:
        for number, interrupt in interrupt_helps(checked).items():
            yield _Offer(str(number), _Kind.Function, interrupt.paragraphs[0].partition("\n")[0], interrupt)
    elif letter and not typed[:1].isdigit():
        yield from _labels(checked, wants_code=letter == "l")


def _standard_operands(checked: Checked, name: str, typed: str) -> Iterator[_Offer]:
    """A mnemonic has many forms there, so what has been typed chooses between registers and labels."""
    dialect = checked.document.dialect
    if not name.startswith(".") and typed[:1] in ("", "$"):
        for number in (*range(HI_LO), *FLOATS):
            found = register_help(dialect, number)
            yield _Offer(found.code, _Kind.Variable, f"${number}" if number < HI_LO else "floating point", found)
    if not (typed[:1].isdigit() or typed.startswith("$")):
        row = dialect.operations.get(name)
        yield from _labels(checked, wants_code=bool(row and "l" in row.operands))


def _labels(checked: Checked, wants_code: bool) -> Iterator[_Offer]:
    """Every label, with those of data first. Where a jump's target is wanted, only those of code."""
    labels, data = definitions(checked.document), data_labels(checked.document)
    for name in sorted(labels, key=lambda name: name not in data):
        if not (wants_code and name in data):
            yield _Offer(name, _Kind.Variable if name in data else _Kind.Function, f"line {labels[name].line}")
