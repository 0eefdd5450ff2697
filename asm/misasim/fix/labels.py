"""Labels as MiSaSiM wants them: plainly spelt, one to a statement, and those of data above the code."""

import re
from collections.abc import Mapping
from itertools import count

from asm.diagnostics import Fix, Token
from asm.dialect import Statement
from asm.misasim import syntax
from asm.misasim.dialect import DATA_START, address_of
from asm.misasim.fix.draft import Change, Draft, Row, indent_to, is_code, opcode_of, with_comment, words_replaced
from asm.misasim.syntax import without_comment
from asm.program import Program

_FOREIGN_LABEL = re.compile(r"[A-Za-z0-9_.$]+")
_DATA = (".word", ".alloc")


class Names:
    """Gives out labels that the source does not hold, even as a misspelling."""

    def __init__(self, draft: Draft) -> None:
        self._taken = {word for row in draft.rows for word in _FOREIGN_LABEL.findall(without_comment(row.text))}
        self._suffixes: dict[str, count[int]] = {}

    def like(self, wanted: str) -> str:
        name = wanted
        while name in self._taken or syntax.register_meant(name) is not None:
            name = f"{wanted}{next(self._suffixes.setdefault(wanted, count(2)))}"
        self._taken.add(name)
        return name


def _uses_renamed(statements: list[Statement], names: Mapping[str, str]) -> list[Fix]:
    return [fix for each in statements for token in each.operands for fix in words_replaced(token, names.get)]


def respell_labels(draft: Draft) -> None:
    """`next_row` becomes `nextRow`, and `2nd` becomes `L2nd`."""
    statements, names = draft.statements(), Names(draft)
    renamed: dict[str, str] = {}
    fixes = []
    for label in (label for each in statements for label in each.labels):
        old = label.text
        is_something_else = syntax.NUMBER.fullmatch(old) or (old[0] == "$" and syntax.register_meant(old) is not None)
        if not _FOREIGN_LABEL.fullmatch(old) or is_something_else or (old.isalnum() and old[0].isalpha()):
            continue
        if old not in renamed:
            first, *others = re.findall("[A-Za-z0-9]+", old) or [""]
            new = first + "".join(each[0].upper() + each[1:] for each in others)
            renamed[old] = names.like(new if new[:1].isalpha() else f"L{new}")
            draft.record(label, "a label is respelt in letters and digits")
        fixes.append(Fix(label, renamed[old]))
    draft.apply(fixes + _uses_renamed(statements, renamed))


def _words_in(statement: Statement) -> int:
    if opcode_of(statement) == ".alloc":
        return syntax.number(statement.operands[0].text) or 0
    return len(statement.operands)


def join_labels(draft: Draft, program: Program) -> None:
    """Each label moves to the statement at its address. Where several meet, one stays and takes the others' uses."""
    statements = draft.statements()
    owners: dict[tuple[bool, int], Statement] = {}
    instructions, data_end = 0, DATA_START
    for each in statements:
        if is_code(each):
            owners[False, address_of(instructions)] = each
            instructions += 1
        elif opcode_of(each) in _DATA:
            owners[True, data_end] = each
            data_end += 4 * _words_in(each)
    used = {word for each in statements for token in each.operands for word in _FOREIGN_LABEL.findall(token.text)}
    groups: dict[tuple[bool, int], list[Token]] = {}
    for label in (label for each in statements for label in each.labels):
        is_data = label.text in program.data_labels
        groups.setdefault((is_data, (program.data_labels if is_data else program.code_labels)[label.text]), []).append(
            label
        )

    # The label that each changed row ends up with, by its line.
    placed: dict[int, str] = {}
    renamed: dict[str, str] = {}
    last_data = ""
    for (is_data, address), labels in groups.items():
        owner = owners.get((is_data, address))
        kept = next((each for each in reversed(labels) if each.text in used), labels[-1])
        if not owner and not is_data and kept.text in used:
            draft.leave(labels[0], "no instruction follows it: if the program ends there, write jr $31")
            continue
        if owner and owner.labels == labels == [kept]:
            if not draft.line(kept).startswith((": ", ":\t", ":,"), kept.column - 1 + len(kept.text)):
                placed[kept.line] = kept.text
                draft.record(kept, "a label gets a colon, then a space")
            continue
        for label in labels:
            placed.setdefault(label.line, "")
            if label is not kept:
                renamed[label.text] = kept.text
                draft.record(label, "a label gives way to another for the same place")
        if owner and owner.opcode:
            placed[owner.opcode.line] = kept.text
            if owner.opcode.line != kept.line:
                draft.record(kept, "a label moves to the line of its statement")
        elif is_data and kept.text in used:
            last_data = kept.text
            draft.record(kept, "a label after the last data gets an .alloc of its own")
        else:
            draft.record(kept, "a label that marks nothing is deleted")
    draft.apply(_uses_renamed(statements, renamed))
    _relabel(draft, placed)
    if last_data:
        _append_data(draft, f"{last_data}: .alloc 1")
    _mend_empty_allocs(draft)


def _relabel(draft: Draft, placed: Mapping[int, str]) -> None:
    emptied = set()
    for each in draft.statements():
        first = each.labels[0] if each.labels else each.opcode
        if not first or first.line not in placed:
            continue
        origin, text = draft.rows[first.line - 1]
        code = without_comment(text)
        start = each.opcode.column if each.opcode else len(code) + 1
        new = indent_to(text, start) + code[start - 1 :] if each.opcode else ""
        if label := placed[first.line]:
            indent = text[: first.column - 1] if each.labels else ""
            # The statement stays in its column, as a comment does.
            new = with_comment(f"{indent}{label}:", indent_to(text, start), code[start - 1 :])
            new = new if new[len(indent + label) + 1].isspace() else f"{indent}{label}: {code[start - 1 :]}"
        if comment := text[len(code) :].lstrip():
            new = with_comment(new, text[: -len(comment)], comment)
        draft.rows[first.line - 1] = Row(origin, new)
        if not new:
            emptied.add(first.line)
    draft.rows = [row for line, row in enumerate(draft.rows, 1) if line not in emptied]


def _append_data(draft: Draft, text: str) -> None:
    lines = [each.opcode.line for each in draft.statements() if each.opcode and opcode_of(each) in (*_DATA, ".data")]
    draft.rows.insert(lines[-1], Row(draft.rows[lines[-1] - 1].origin, text))


def _mend_empty_allocs(draft: Draft) -> None:
    """One that still has a label is the last of the data, so a word more moves nothing."""
    fixes = []
    for each in draft.statements():
        if opcode_of(each) == ".alloc" and not _words_in(each):
            fixes.append(Fix(each.operands[0], "1") if each.labels else Fix(draft.whole(each), ""))
            draft.record(each.operands[0], ".alloc 0 becomes .alloc 1" if each.labels else ".alloc 0 is deleted")
    draft.apply(fixes)


def raise_data(draft: Draft) -> None:
    """If code uses data from further down, all data moves above the code, in its order and so at its addresses."""
    statements = {each.opcode.line: each for each in draft.statements() if each.opcode}
    code = [line for line, each in statements.items() if is_code(each)]
    data = {label.text: line for line, each in statements.items() if opcode_of(each) in _DATA for label in each.labels}
    if not any(data.get(statements[line].operands[-1].text.partition("(")[0], 0) > line for line in code):
        return
    above = [line for line in statements if line < code[0]]
    has_text = bool(above) and opcode_of(statements[above[-1]]) == ".text"
    top = above[-1] if has_text else code[0]
    moved: list[Row] = []
    stayed: list[Row] = []
    # Comments and blank lines go with the statement below them.
    waiting: list[Row] = []
    for line, row in enumerate(draft.rows[top - 1 :], top):
        waiting.append(row)
        if line in statements:
            name = opcode_of(statements[line])
            if name in _DATA and not moved:
                moved.append(Row(row.origin, ".data"))
            (moved if name in (*_DATA, ".data") else stayed).extend(waiting)
            waiting = []
    first_moved = next(row for row in moved if without_comment(row.text))
    draft.changes.append(Change(first_moved.origin, "data moves above the code"))
    if not has_text:
        moved.append(Row(draft.rows[top - 1].origin, ".text"))
    draft.rows[top - 1 :] = moved + stayed + waiting
