"""Cuts an assembly driver at its labels, so that the code and data of hidden tests can be left out."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from asm.dialect import Control, Dialect, Statement
from harness.languages.assembly.linking import labels_in, words_in
from harness.parts.checked.withheld.piece import MAIN, REMARK, Piece

_DATA = re.compile(r"\.(?:word|half|byte|space|alloc|asciiz?|float|double|align)", re.IGNORECASE)


def needed_by(source: str, dialect: Dialect) -> set[str]:
    """The labels that a solution may take from the staff's files."""
    return words_in(re.sub("#.*", "", source)) - labels_in(source.split("\n"), dialect)


def pieces(text: str, dialect: Dialect, calls: Collection[str]) -> Iterator[Piece]:
    """Code may run on into the next label, unless a case calls that."""
    lines = text.split("\n")
    statements = [next(dialect.syntax.parse([line]), Statement([], None, [])) for line in lines]
    labels = [[each.text for each in found] for found, _, _ in statements]
    opcodes = [opcode.text.lower() if opcode else "" for _, opcode, _ in statements]
    starts = {0}
    for at, opcode in enumerate(opcodes):
        if labels[at] or (opcode.startswith(".") and not _DATA.fullmatch(opcode)):
            while at and not (labels[at - 1] or opcodes[at - 1]):
                at -= 1
            starts.add(at)
    spans = [range(*each) for each in pairwise([*sorted(starts), len(lines)])]
    names = [[name for at in span for name in labels[at]] for span in spans]
    lasts = [next((opcodes[at] for at in reversed(span) if opcodes[at]), "") for span in spans]
    for place, (span, own, last) in enumerate(zip(spans, names, lasts, strict=True)):
        operands = (each.text for at in span for each in statements[at][2] if not each.text.startswith('"'))
        uses = words_in(" ".join(operands))
        leaves = last in dialect.operations and dialect.operations[last].control in (Control.JUMP, Control.INDIRECT)
        if not (leaves or _DATA.fullmatch(last)) and (own or last[:1] not in "."):
            later = (
                at for at in range(place + 1, len(spans)) if names[at] and not (last and _DATA.fullmatch(lasts[at]))
            )
            uses |= set(next(map(names.__getitem__, later), ())).difference(calls)
        ending = "\n" * (span.stop < len(lines))
        stub = "".join(f"{name}: " for name in own) + f"# {REMARK}\n" if own else ""
        defines = {MAIN if name.lower() == MAIN else name for name in own}
        yield Piece("\n".join(lines[span.start : span.stop]) + ending, defines, uses, stub, is_live=not own)
