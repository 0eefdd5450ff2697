"""Quick fixes: the code that a tip offers, where it is safe, and `msweep asm --fix` on the whole file."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from lsprotocol import types

from asm.diagnostics import Fix, NearMisses, Remark
from asm.flow.graph import Graph, computed_jump
from asm.misasim.assembler import assemble
from asm.misasim.fix.draft import Row, indent_to, is_code
from asm.misasim.fix.fix import Fixed, fix_source
from asm.misasim.fix.targets import may_disturb, moves_code, with_targets_kept
from backend.referee import ORIGINAL
from harness.editor.language.checked_file import Checked
from harness.editor.language.document import Document
from harness.editor.language.labels import definitions, is_label_name
from harness.editor.language.live import Live
from harness.languages.assembly.attempt import diagnostic_of
from harness.parts.played.surroundings import surroundings_of
from harness.support.text import one_line, plural

QUICK_FIX, FIX_ALL = types.CodeActionKind.QuickFix.value, f"{types.CodeActionKind.SourceFixAll.value}.msweep"
# The server's own command. It shows what to check after a rewriting.
TELL = "msweep.tell"
_MOST_QUICK_FIXES, _MOST_GUESSES, _MOST_CAUTIONS = 20, 3, 5
# In characters. Rewriting a longer file would hold up its diagnostics for seconds.
_LONGEST_REWRITTEN = 50_000


def is_wanted(kind: str, params: types.CodeActionParams) -> bool:
    only = [getattr(each, "value", each) for each in params.context.only or ()]
    return not only or any(f"{kind}.".startswith(f"{each}.") for each in only)


def fixes(checked: Checked, params: types.CodeActionParams) -> list[types.CodeAction]:
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    here = [
        remark
        for remark in checked.assembly.remarks
        if remark.at.line in lines or any(fix.at.line in lines for fix in remark.fixes)
    ]
    if not is_wanted(QUICK_FIX, params):
        return list(_rewritings(checked, FIX_ALL)) if is_wanted(FIX_ALL, params) else []
    actions = [action for remark in here[:_MOST_QUICK_FIXES] for action in _from_tip(checked, remark)]
    if any(remark.kind == "error" or remark.misasim_refuses or remark.fixes for remark in here):
        actions += _rewritings(checked, QUICK_FIX)
    return actions


def _from_tip(checked: Checked, remark: Remark) -> Iterator[types.CodeAction]:
    document = checked.document
    if document.dialect.is_standard:
        choices = [list(remark.fixes)] if remark.fixes else [[fix] for fix in _for_a_slip(document, remark)]
    elif remark.fixes:
        whole = _fixed(checked)
        choices = [[fix for fix in remark.fixes if _is_safe(checked, fix, whole)]]
    else:
        choices = [[fix] for fix in _for_a_slip(document, remark)]
    for found in filter(None, choices):
        title = f"Write {'; '.join(found[0].code.splitlines())}" if found[0].code else "Delete this instruction"
        rows = None if document.dialect.is_standard else with_targets_kept(checked.source, found)
        edits = [_replacement(document, rows)] if rows else [_edit(document, fix) for fix in found]
        yield types.CodeAction(
            one_line(title) + (f", and fix {len(found) - 1:,} more like it" if found[1:] else ""),
            QUICK_FIX,
            [checked.shown(diagnostic_of(remark))],
            is_preferred=found is choices[0],
            edit=types.WorkspaceEdit({document.uri: edits}),
        )


def _for_a_slip(document: Document, remark: Remark) -> list[Fix]:
    """Choices for a missing colon or a misspelt name. These are guesses, which is why `--fix` does not make them."""
    at, statement = remark.at, document.statements.get(remark.at.line)
    if remark.kind != "error" or not statement or at in statement.labels:
        return []
    opcodes = [*document.dialect.operations, *document.dialect.pseudo_instructions, *document.dialect.directives]
    starts_statement = statement.operands and statement.operands[0].text.lower() in opcodes
    if (
        at == statement.opcode
        and starts_statement
        and is_label_name(at.text, document.dialect)
        and at.text.lower() not in opcodes
    ):
        return [Fix(at, f"{at.text}:")]
    names = NearMisses(opcodes if at == statement.opcode else definitions(document))
    meant = names.nearest(at.text)[:_MOST_GUESSES] if remark.tip == names.tip(at.text) else []
    return [Fix(at, name) for name in meant]


def _edit(document: Document, fix: Fix) -> types.TextEdit:
    next_line = (
        document.line_end + indent_to(document.lines[fix.at.line - 1], fix.at.column) if "\n" in fix.code else ""
    )
    return types.TextEdit(document.range_of(fix.at), fix.code.replace("\n", next_line))


@lru_cache(maxsize=1)
def _fixed(checked: Checked) -> Fixed | None:
    """What `--fix` makes of the file. It is cached because the editor asks again at each move of the cursor."""
    attempt = checked.attempt
    if checked.document.dialect.is_standard or not (attempt and 0 < len(checked.source) <= _LONGEST_REWRITTEN):
        return None
    is_strict, most = attempt.settings.rules == ORIGINAL, attempt.settings.limits.source_instructions
    surroundings = surroundings_of(attempt.puzzle)
    return fix_source(checked.source, surroundings, is_strict, most, attempt.memory_bytes, zero_space=True)


def _rewritings(checked: Checked, kind: str) -> Iterator[types.CodeAction]:
    if (fixed := _fixed(checked)) and fixed.changes:
        cautions = [f"Line {each.line}: {each.caution}" for each in fixed.changes if each.caution]
        cautions += (f"Line {each.line}: {each.message}" for each in fixed.left)
        told = "Check these, at their lines before the change. " + " ".join(cautions[:_MOST_CAUTIONS])
        yield types.CodeAction(
            f"Rewrite the file in MiSaSiM's own language ({plural(len(fixed.changes), 'change')})",
            kind,
            edit=types.WorkspaceEdit({checked.document.uri: [_replacement(checked.document, fixed.rows)]}),
            command=types.Command("What to check", TELL, arguments=[told]) if cautions else None,
        )


def _replacement(document: Document, rows: list[Row]) -> types.TextEdit:
    """One edit, from the first line that differs. A row that has not changed is put back as it was typed."""
    old, looks = document.typed_lines, document.lines
    new = [old[origin - 1] if origin and looks[origin - 1] == text else text for origin, text in rows]
    new += [""] * (not old[-1])
    same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old[:-1], new[:-1], strict=False)))
    whole = types.Range(types.Position(same, 0), document.end_of(len(old)))
    return types.TextEdit(whole, document.line_end.join(new[same:]))


def debugging(live: Live, params: types.CodeActionParams) -> list[types.CodeAction]:
    failure, debug = live.failure_diagnostic(), live.debug_command()
    if not (failure and debug and is_wanted(QUICK_FIX, params)):
        return []
    is_here = params.range.start.line <= failure.range.start.line <= params.range.end.line
    return [types.CodeAction(debug.title, QUICK_FIX, [failure], command=debug)] * is_here


def _is_safe(checked: Checked, fix: Fix, whole: Fixed | None) -> bool:
    """Whether one fix leaves the rest of the program as it was. `whole` is what `--fix` makes of the file."""
    statements = checked.document.statements
    statement = statements[fix.at.line]
    if not statement.opcode or fix.at.column != statement.opcode.column:
        return True
    if not is_code(statement):
        # Only the rewriting of the whole file knows where data lies, and can keep the zeros of `.space`.
        return False
    if whole and whole.builds:
        return not (moves_code(fix) and _computes_a_jump(checked, whole.source))
    if whole and any(each.line == fix.at.line for each in whole.left):
        return False
    return not may_disturb(statements.values(), statement, fix)


@lru_cache(maxsize=1)
def _computes_a_jump(checked: Checked, source: str) -> bool:
    attempt = checked.attempt
    assert attempt
    program = assemble(source, False, attempt.settings.limits.source_instructions, attempt.memory_bytes).program
    return not program or computed_jump(Graph(program, surroundings_of(attempt.puzzle))) is not None
