"""The fix of one statement, made only where the rest of the program still does what it did."""

from collections.abc import Sequence
from functools import lru_cache

from asm.diagnostics import Fix
from asm.flow.computed_jumps import computed_jump
from asm.flow.graph import Graph
from asm.misasim.assembler import assemble
from asm.misasim.fix.draft import Draft, Row, is_code, opcode_of
from asm.misasim.fix.fix import Fixed
from asm.misasim.fix.targets import aim_branches, branch_targets, label_jump_targets
from asm.misasim.spelling import register_meant
from asm.misasim.tips.meanings import MAY_SET_HI_LO
from asm.misasim.tips.source import Source
from asm.program import LINK
from harness.editor.language.checking import Checked
from harness.parts.played.surroundings import surroundings_of


def _moves_code(fix: Fix) -> bool:
    return len(fix.code.splitlines()) != 1


def is_safe(checked: Checked, fix: Fix, whole: Fixed | None) -> bool:
    """`whole` is what `--fix` makes of the file. If that does not build there is no flow, and the text must do."""
    statements = checked.document.statements
    statement = statements[fix.at.line]
    if not statement.opcode or fix.at.column != statement.opcode.column:
        return True
    if not is_code(statement):
        # Only the rewriting of the whole file knows where data lies, and can keep the zeros of `.space`.
        return False
    if whole and whole.builds:
        return not (_moves_code(fix) and _computes_a_jump(checked, whole.source))
    if whole and any(each.line == fix.at.line for each in whole.left):
        return False
    if opcode_of(statement).startswith(MAY_SET_HI_LO) and {"mfhi", "mflo"} & set(map(opcode_of, statements.values())):
        return False
    jumps = (each for each in statements.values() if opcode_of(each) == "jr")
    return not _moves_code(fix) or all(register_meant(word.text) == LINK for each in jumps for word in each.operands)


@lru_cache(maxsize=1)
def _computes_a_jump(checked: Checked, source: str) -> bool:
    attempt = checked.attempt
    assert attempt
    program = assemble(source, False, attempt.settings.limits.source_instructions, attempt.memory_bytes).program
    return not program or computed_jump(Graph(program, surroundings_of(attempt.puzzle))) is not None


def with_targets_kept(source: str, fixes: Sequence[Fix]) -> list[Row] | None:
    """The file after the fixes, if a branch or a jump that is written as a number has to change with them."""
    if not any(map(_moves_code, fixes)):
        return None
    draft = Draft.of(Source(source).lines)
    label_jump_targets(draft)
    # A new label may have moved a statement along its line.
    places = {each.opcode.line: draft.whole(each) for each in draft.statements() if each.opcode}
    targets = branch_targets(draft)
    draft.apply(Fix(places[at.line], code) for at, code in fixes)
    aim_branches(draft, targets)
    return draft.rows if draft.changes else None
