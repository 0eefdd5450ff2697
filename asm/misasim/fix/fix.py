"""A whole source in MiSaSiM's own language, as far as that can be done without changing what it does."""

from functools import partial
from typing import NamedTuple

from asm.diagnostics import Remark
from asm.dialect import MEMORY_BYTES
from asm.flow.graph import Surroundings
from asm.flow.notes import notes_on_source
from asm.misasim.assembler import MAX_INSTRUCTIONS, assemble
from asm.misasim.fix import comments, directives, labels
from asm.misasim.fix.draft import Change, Draft, Left, Row
from asm.misasim.fix.statements import Terms, replace_statements
from asm.misasim.fix.targets import label_jump_targets
from asm.misasim.tips.source import Source


class Fixed(NamedTuple):
    # A row that no line of the original led to has origin 0.
    rows: list[Row]
    changes: list[Change]
    left: list[Left]
    # Whether the result builds. If not, the rows are the original's, and there are no changes.
    builds: bool

    @property
    def source(self) -> str:
        return Draft(self.rows).text


def fix_source(
    source: str,
    surroundings: Surroundings,
    strict: bool = False,
    max_instructions: int = MAX_INSTRUCTIONS,
    memory_bytes: int = MEMORY_BYTES,
    *,
    zero_space: bool = False,
    keep_places: bool = False,
) -> Fixed:
    """Rewrites a source that has LF line ends. With `strict`, the result must build in MiSaSiM.

    With `zero_space`, `.space` becomes words of zero. With `keep_places`, a statement that does nothing becomes an
    instruction that does nothing, so that a run can count it.
    """
    build = partial(assemble, max_instructions=max_instructions, memory_bytes=memory_bytes, most_errors=None)
    lines = Source(source).lines
    draft = Draft.of(lines)
    comments.respell_comments(draft)
    # Comments aside, whether the source built as it was says which language it is in.
    source = draft.text
    directives.replace_named_constants(draft)
    directives.rewrite_data(draft, zero_space)
    directives.drop_idle_directives(draft)
    labels.respell_labels(draft)
    label_jump_targets(draft)
    _respell(draft, build(draft.text).remarks, only_data=True)
    terms = Terms(surroundings, strict, keep_places, not build(source).program, not build(source, True).program)
    failed = replace_statements(draft, build, terms) or draft
    program, remarks = build(failed.text)
    if program:
        labels.join_labels(draft, program)
        # One fix can hide another, as in `-0x10 ($t0)`.
        while _respell(draft, build(draft.text).remarks):
            pass
        labels.raise_data(draft)
        program, remarks = build(draft.text, strict)
        remarks += notes_on_source(program, surroundings.interrupts, memory_bytes) if program else []
    else:
        remarks = [each for each in remarks if each.kind == "error"]
    left = [_left(each, failed.rows, draft.reasons) for each in remarks]
    if program is None or draft.obstacles:
        return Fixed(Draft.of(lines).rows, [], sorted(left + draft.obstacles), False)
    changes = sorted(dict.fromkeys(draft.changes), key=lambda each: each.line)
    return Fixed(draft.rows, changes, sorted(left + draft.doubts), True)


def _respell(draft: Draft, remarks: list[Remark], only_data: bool = False) -> bool:
    """Applies the fixes that change one operand. Returns whether there were any."""
    opcodes = {each.opcode.line: each.opcode for each in draft.statements() if each.opcode}
    fixes = [
        fix
        for remark in remarks
        for fix in remark.fixes
        if fix.at.column > opcodes[fix.at.line].column and (opcodes[fix.at.line].text[0] == "." or not only_data)
    ]
    for at, code in fixes:
        kind = "an address is written offset($register)" if "(" in code else "a value is written in decimal"
        draft.record(at, "a register gets its number" if code[0] == "$" else kind)
    draft.apply(fixes)
    return bool(fixes)


def _left(remark: Remark, rows: list[Row], reasons: dict[int, str]) -> Left:
    line = rows[remark.at.line - 1].origin if remark.at.line <= len(rows) else 1
    return Left(line or 1, remark.message, reasons.get(line) or remark.tip)
