"""Jumps and branches to a number, which must still reach their statement when the code around them changes length."""

from bisect import bisect_left
from collections.abc import Collection, Sequence

from asm.diagnostics import Fix
from asm.dialect import Statement, signed
from asm.misasim import syntax
from asm.misasim.dialect import LINK, TEXT_START
from asm.misasim.fix.draft import Draft, Row, is_code, opcode_of
from asm.misasim.fix.labels import Names
from asm.misasim.tips.meanings import MAY_SET_HI_LO, MEANINGS
from asm.misasim.tips.source import Source


def _number_aimed_at(statement: Statement) -> int | None:
    meanings = MEANINGS.get(opcode_of(statement))
    if not (meanings and meanings[0].operands.endswith("l") and statement.operands):
        return None
    text = statement.operands[-1].text
    number = syntax.number(text)
    if number is not None and syntax.is_hex(text):
        return -(-number & 0xFFFF) if number < 0 else number & 0xFFFF
    return None if number is None else signed(number)


def label_jump_targets(draft: Draft) -> None:
    code, names = list(filter(is_code, draft.statements())), Names(draft)
    labels: dict[int, str] = {}
    fixes = []
    for each in code:
        if opcode_of(each) not in ("j", "jal") or (address := _number_aimed_at(each)) is None:
            continue
        index, misaligned = divmod(address - TEXT_START, 4)
        if misaligned or not 0 <= index < len(code):
            draft.leave(each.operands[-1], "no instruction has that address")
            continue
        if index not in labels:
            opcode, own = code[index].opcode, code[index].labels
            assert opcode
            labels[index] = own[-1].text if own else names.like(f"At{address}")
            if not own:
                indent = draft.line(opcode)[: opcode.column - 1]
                label = f"{labels[index]}: ".ljust(len(indent.expandtabs()))
                fixes.append(Fix(opcode._replace(text=indent + opcode.text, column=1), label + opcode.text))
        fixes.append(Fix(each.operands[-1], labels[index]))
        draft.record(each.operands[-1], "a jump to a number goes to a label")
    draft.apply(fixes)


def branch_targets(draft: Draft) -> dict[int, int]:
    """For each branch by a number, the statement that it reaches, both by origin. One that leaves the code gets -1."""
    code = [(draft.origin(each.opcode), each) for each in draft.statements() if each.opcode and is_code(each)]
    return {
        origin: code[place + offset][0] if 0 <= place + offset < len(code) else -1
        for place, (origin, each) in enumerate(code, 1)
        if opcode_of(each).startswith("b") and (offset := _number_aimed_at(each)) is not None
    }


def aim_branches(draft: Draft, targets: dict[int, int]) -> None:
    """Counts each branch's number again. If its target was deleted, it goes to what followed that."""
    if not targets:
        return
    code = [(draft.origin(each.opcode), each) for each in draft.statements() if each.opcode and is_code(each)]
    origins = [origin for origin, _ in code]
    fixes = []
    for place, (origin, each) in enumerate(code, 1):
        if origin not in targets or not opcode_of(each).startswith("b"):
            continue
        old = _number_aimed_at(each)
        if targets[origin] >= 0:
            new = bisect_left(origins, targets[origin]) - place
        elif old is not None and 0 <= place + old < len(code):
            new = len(code) - place
        else:
            continue
        if new != old:
            fixes.append(Fix(each.operands[-1], str(new)))
            draft.record(each.operands[-1], "a branch's number is counted again")
    draft.apply(fixes)


def moves_code(fix: Fix) -> bool:
    return len(fix.code.splitlines()) != 1


def may_disturb(statements: Collection[Statement], fixed: Statement, fix: Fix) -> bool:
    """Whether a fix may clobber Hi and Lo or move a jr's target, going by the text of a file that does not build."""
    if opcode_of(fixed).startswith(MAY_SET_HI_LO) and {"mfhi", "mflo"} & set(map(opcode_of, statements)):
        return True
    registers = (word.text for each in statements if opcode_of(each) == "jr" for word in each.operands)
    return moves_code(fix) and any(syntax.register_meant(each) != LINK for each in registers)


def with_targets_kept(source: str, fixes: Sequence[Fix]) -> list[Row] | None:
    """The file after the fixes, if a branch or a jump that is written as a number has to change with them."""
    if not any(map(moves_code, fixes)):
        return None
    draft = Draft.of(Source(source).lines)
    label_jump_targets(draft)
    # A new label may have moved a statement along its line.
    places = {each.opcode.line: draft.whole(each) for each in draft.statements() if each.opcode}
    targets = branch_targets(draft)
    draft.apply(Fix(places[at.line], code) for at, code in fixes)
    aim_branches(draft, targets)
    return draft.rows if draft.changes else None
