"""The pieces of a Python file: its statements at the top level."""

import ast
from collections.abc import Iterator

from harness.languages.python.case_child import STAFF_MAIN
from harness.parts.checked.withheld.piece import MAIN, REMARK, Piece
from harness.support.errors import GraderError

_IS_A_SCRIPT = "__name__ == '__main__'"


def needed_by(source: str) -> set[str]:
    """A solution needs nothing of a driver's, which imports it."""
    return set()


def pieces(text: str, name: str) -> Iterator[Piece]:
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError) as error:
        raise GraderError(f"the staff's file {name} has an error at line {getattr(error, 'lineno', 1)}") from None
    lines, done = [f"{line}\n" for line in text.split("\n")], 0
    for each in statements:
        end = each.end_lineno or each.lineno
        while end < len(lines) and lines[end][0] in " \t" and lines[end].lstrip().startswith("#"):
            end += 1
        own, done = "".join(lines[done:end]), end
        defined, stub = _stub(each)
        shares_a_line = each.col_offset or any(
            other.lineno == each.end_lineno for other in statements if other.col_offset
        )
        is_a_script = isinstance(each, ast.If) and ast.unparse(each.test) == _IS_A_SCRIPT
        is_inert = isinstance(each, ast.FunctionDef) and not each.decorator_list
        # A program may find its classes and decorated functions without naming them.
        is_run = name == STAFF_MAIN and not (is_inert or (defined and isinstance(each, ast.Assign | ast.AnnAssign)))
        yield Piece(
            own,
            {defined, MAIN} if is_run else {defined},
            set(_names_in(each)) - {defined},
            own[: len(own) - len(own.lstrip("\n"))] + stub if defined and not shares_a_line else "",
            is_live=not (is_inert or is_a_script),
        )
    yield Piece("".join(lines[done:]).removesuffix("\n"))


def _stub(statement: ast.stmt) -> tuple[str, str]:
    """The one name that it defines, and a definition that tells nothing."""
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            return name, f'def {name}(*arguments):\n    raise NotImplementedError("{REMARK}")\n'
        case ast.ClassDef(name=name):
            return name, f'class {name}:\n    """{REMARK}"""\n'
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name, f"{name} = None  # {REMARK}\n"
    return "", ""


def _names_in(statement: ast.stmt) -> Iterator[str]:
    """Without a function's own variables."""
    nodes = list(ast.walk(statement))
    own = {each.arg for each in nodes if isinstance(each, ast.arg)}
    own |= {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    own -= {name for each in nodes if isinstance(each, ast.Global) for name in each.names}
    for each in nodes:
        if isinstance(each, ast.Name) and not (isinstance(statement, ast.FunctionDef) and each.id in own):
            yield each.id
        elif isinstance(each, ast.Attribute | ast.alias):
            yield each.attr if isinstance(each, ast.Attribute) else each.name
