"""A file that does not build, without the lines that stop it. One typing error then hides no copy."""

import ast
import warnings

from asm.misasim.assembler import assemble
from asm.misasim.parser import parse
from asm.program import Program

_MOST_TRIES = 4


def assembled(source: str) -> tuple[Program | None, bool]:
    """With whether it had to be mended. A wrong line keeps its labels, since other lines lead to them."""
    lines = source.split("\n")
    for attempt in range(_MOST_TRIES):
        program, remarks = assemble("\n".join(lines))
        if program:
            return program, attempt > 0
        for line in {remark.at.line for remark in remarks if remark.kind == "error"}:
            statements = () if attempt else parse(lines[line - 1 : line])
            lines[line - 1 : line] = [" ".join(f"{label.text}:" for each in statements for label in each.labels)]
    return None, True


def parsed_python(source: str) -> tuple[ast.Module | None, bool]:
    """With whether it had to be mended. A wrong line becomes `pass`, or `if _:` if a block follows it."""
    lines = source.split("\n")
    for attempt in range(_MOST_TRIES):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse("\n".join(lines)), attempt > 0
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
        except (ValueError, MemoryError):
            break
        margin = _margin(lines[index])
        following = next((line for line in lines[index + 1 :] if line.strip()), "")
        mended = margin + ("if _:" if len(_margin(following)) > len(margin) else "pass")
        lines[index] = "" if lines[index] == mended else mended
    return None, True


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
