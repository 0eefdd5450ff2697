"""Cuts a Python driver into statements and members of classes, so that those of hidden tests can become stubs."""

import ast
import re
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise

from harness.languages.python.case_child import STAFF_MAIN
from harness.languages.python.syntax import bound_by, is_script_block
from harness.parts.checked.withheld.piece import MAIN, REMARK, Piece
from harness.support.errors import GraderError


def pieces(text: str, name: str, picked: Set[str], hidden: Set[str]) -> Iterator[Piece]:
    """`picked` are the tests that cases name, and `hidden` those that no visible case does."""
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError) as error:
        raise GraderError(f"the staff's file {name} has an error at line {getattr(error, 'lineno', 1)}") from None
    lines = _Lines(text)
    named = {*picked, *_names_in(module)}
    imported = {bound_by(each) for each in ast.walk(module) if isinstance(each, ast.alias)}
    # A program may find its classes and decorated functions without naming them.
    started = {MAIN} if name == STAFF_MAIN else set[str]()
    joined = _sharing_a_line(module.body)
    for each in module.body:
        uses = set(_names_in(each))
        if each in joined:
            yield Piece(lines.through(each), started, uses, is_live=True)
        elif isinstance(each, ast.ClassDef) and each.body[0].lineno > each.lineno:
            is_hidden = each.name in hidden
            names = {each.name} if is_hidden else {each.name, *started}
            yield from _of_a_class(each, lines, names, set() if is_hidden else named)
        elif isinstance(each, ast.FunctionDef):
            stub = f'def {each.name}(*arguments):\n    raise NotImplementedError("{REMARK}")\n'
            own, is_live = lines.through(each), bool(each.decorator_list)
            defines = {each.name, *(started if is_live and each.name not in hidden else ())}
            yield Piece(own, defines, uses - {each.name}, _blank_lines_of(own) + stub, is_live)
        elif is_script_block(each):
            yield Piece(lines.through(each), started, uses)
        else:
            own, defines = lines.through(each), _changed_by(each) - imported
            stub = f"{_blank_lines_of(own)}# {REMARK}\n"
            yield Piece(own, defines or started, uses - defines, stub, is_live=True)
    yield Piece(lines.up_to(None).removesuffix("\n"))


class _Lines:
    """Hands out each line once."""

    def __init__(self, text: str) -> None:
        self._lines, self._done = [f"{line}\n" for line in text.split("\n")], 0

    def up_to(self, end: int | None) -> str:
        taken = self._lines[self._done : end]
        self._done += len(taken)
        return "".join(taken)

    def above(self, statement: ast.stmt) -> str:
        return self.up_to(min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ()))) - 1)

    def head(self, kind: ast.ClassDef) -> str:
        end = kind.lineno
        while end < kind.body[0].lineno - 1 and not self._lines[end - 1].partition("#")[0].rstrip().endswith(":"):
            end += 1
        return self.up_to(end)

    def through(self, statement: ast.stmt) -> str:
        """With the comments that are indented below it."""
        end, inner = statement.end_lineno or 0, re.compile(rf"[ \t]{{{statement.col_offset + 1},}}#")
        while end < len(self._lines) and inner.match(self._lines[end]):
            end += 1
        return self.up_to(end)


def _of_a_class(kind: ast.ClassDef, lines: _Lines, names: Set[str], named: Set[str]) -> Iterator[Piece]:
    """A test that is picked by its name stands by itself. Every other member goes with the class."""
    above = lines.above(kind)
    yield Piece(above, names, stub=_blank_lines_of(above) or "\n")
    in_head = {name for each in (*kind.bases, *kind.keywords, *kind.decorator_list) for name in _names_in(each)}
    yield Piece(lines.head(kind), uses=in_head, is_live=True)
    joined = _sharing_a_line(kind.body)
    for each in kind.body:
        text, name = lines.through(each), getattr(each, "name", "")
        indent = re.findall(r"(?m)^([ \t]+)[^\s#]", text)[:1]
        stub = f"{indent[0]}pass  # {REMARK}\n" if indent and each not in joined else ""
        is_picked = name.startswith("test") and name in named
        yield Piece(text, {name} if is_picked else names, set(_names_in(each)), stub, is_live=True)


def _sharing_a_line(block: Sequence[ast.stmt]) -> set[ast.stmt]:
    return {each for pair in pairwise(block) if pair[0].end_lineno == pair[1].lineno for each in pair}


def _blank_lines_of(text: str) -> str:
    return text[: len(text) - len(text.lstrip("\n"))]


def _changed_by(statement: ast.stmt) -> set[str]:
    """The variables that it sets or fills. There are none if it also imports or defines something."""
    nodes = list(ast.walk(statement))
    if any(isinstance(each, ast.alias | ast.FunctionDef | ast.ClassDef) for each in nodes):
        return set()
    targets: list[ast.AST] = [each for each in nodes if isinstance(getattr(each, "ctx", None), ast.Store)]
    called = (each.value.func for each in nodes if isinstance(each, ast.Expr) and isinstance(each.value, ast.Call))
    targets += (each for each in called if isinstance(each, ast.Attribute))
    return {found[0] for each in targets if (found := re.match(r"\w+", ast.unparse(each)))} - _of_loops(nodes)


def _of_loops(nodes: Sequence[ast.AST]) -> set[str]:
    targets = (each.target for each in nodes if isinstance(each, ast.For | ast.comprehension))
    return {each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)}


def _names_in(statement: ast.AST) -> Iterator[str]:
    """Without a function's own variables, and with the tests that its strings name."""
    nodes = list(ast.walk(statement))
    own = {each.arg for each in nodes if isinstance(each, ast.arg)}
    own |= {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    own -= {name for each in nodes if isinstance(each, ast.Global) for name in each.names}
    for each in nodes:
        if isinstance(each, ast.Name) and not (isinstance(statement, ast.FunctionDef) and each.id in own):
            yield each.id
        elif isinstance(each, ast.Attribute | ast.alias):
            yield each.attr if isinstance(each, ast.Attribute) else each.name
        elif isinstance(each, ast.Constant) and isinstance(each.value, str):
            yield from re.findall(r"^(?:\w+\.)*(test\w*)$", each.value)
