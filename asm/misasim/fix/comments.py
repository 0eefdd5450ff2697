"""Comments as other languages write them."""

import re

from asm.diagnostics import Token
from asm.misasim.dialect import OPERATIONS
from asm.misasim.fix.draft import Draft, Left
from asm.misasim.syntax import CHARACTER, parse

_TEXT_OR_COMMENT = re.compile(rf'{CHARACTER.pattern}|"(?:[^"\\]|\\.)*"?|#.*|(?P<mark>//+|;+)')


def respell_comments(draft: Draft) -> None:
    """A `;` between code and what reads as an instruction may separate two statements, and so is left."""
    for place, row in enumerate(draft.rows):
        found = next((each for each in _TEXT_OR_COMMENT.finditer(row.text) if each["mark"]), None)
        if not found:
            continue
        code, comment = row.text[: found.start()], row.text[found.end() :]
        at = Token(found[0], place + 1, found.start() + 1)
        if found[0] == ";" and code.strip() and _reads_as_code(comment):
            doubt = Left(row.origin, "what follows the ; may be an instruction", "give it a line of its own, or a #")
            draft.obstacles.append(doubt)
        else:
            draft.record(at, "a comment starts with #")
            draft.rows[place] = row._replace(text=f"{code}#{comment}")


def _reads_as_code(text: str) -> bool:
    statement = next(parse([text.partition(";")[0]]), None)
    if not (statement and statement.opcode):
        return False
    name, operands = statement.opcode.text.lower(), [each.text for each in statement.operands]
    if not operands:
        return name in ("syscall", "nop")
    if operands[0].startswith("$"):
        return name in OPERATIONS or (name in ("li", "la", "move") and len(operands) == 2)
    return name in ("j", "jal", "swi") and len(operands) == 1
