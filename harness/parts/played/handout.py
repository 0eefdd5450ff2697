"""The copy of a teacher's puzzle that students get: only the code that a trial needs."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.languages.assembly.puzzle import Puzzle
from harness.languages.python.syntax import is_script_block
from harness.model.rubric import PuzzleChoice
from harness.parts.played.puzzle_source import PuzzleSource
from harness.support.text import one_line

_FOR_STAFF = Puzzle.explain_failure.__name__
# Any other decorator, such as `interrupt`, may be what calls its function.
_PLAIN_DECORATORS = {"staticmethod", "classmethod", "property", "cached_property", "cache", "lru_cache"}
# Code that uses one of these may reach anything, by a name that it puts together.
_LOOKUPS = {"getattr", "globals", "vars", "eval", "exec", "__dict__"}


class Handout(NamedTuple):
    text: str
    # For the teacher: what was left out, and what could not be.
    sentences: list[str]


def handout_of(puzzle: PuzzleChoice) -> Handout:
    """The students' copy of a puzzle. Raises GraderError if it does not load."""
    tree, name = ast.parse(puzzle.text), one_line(puzzle.file_name)
    own_classes = {each.__name__ for each in PuzzleSource(puzzle.name, puzzle.text).load().__mro__}
    classes = [each for each in tree.body if isinstance(each, ast.ClassDef) and each.name in own_classes]
    outer = [each for each in tree.body if each not in classes]
    statements = [*outer, *(each for owner in classes for each in owner.body)]
    optional = {each: names for each in statements if (names := _defined_by(each)) is not None}

    used = {name for owner in classes for each in (*owner.bases, *owner.decorator_list) for name in _names_in(each)}
    used |= {name for each in statements if each not in optional for name in _names_in(each)}
    used |= set(dir(Puzzle)) - _LOOKUPS - {_FOR_STAFF}
    kept: set[ast.stmt] = set()
    while found := [each for each in optional.keys() - kept if _is_needed(optional[each], used)]:
        kept.update(found)
        used.update(*map(_names_in, found))

    dropped = [each for each in optional if each not in kept]
    text = _without(puzzle.text, dropped, classes)
    PuzzleSource(puzzle.file_name, text).load()
    sentences = []
    if dropped:
        left_out = (name for each in dropped for name in optional[each] or ["the __main__ block"])
        sentences.append(f"The students' {name} leaves out {', '.join(left_out)}.")
    functions = [each.name for each in statements if isinstance(each, ast.FunctionDef) and each not in dropped]
    sentences.append(
        f"Students can read {', '.join(functions)} in {name}, since a trial needs them. If any of these finds the "
        f"answer, they have your method: let draw plant the answer or verdict only check it, and move the rest to "
        f"{_FOR_STAFF}."
    )
    return Handout(text, sentences)


def _is_needed(names: list[str], used: set[str]) -> bool:
    if used & _LOOKUPS and names not in ([], [_FOR_STAFF]):
        return True
    return any(name in used or name.startswith("__") for name in names)


def _defined_by(statement: ast.stmt) -> list[str] | None:
    """The names for whose sake alone a statement is there. None if it may do more than define them."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        is_plain = all(_PLAIN_DECORATORS.intersection(_names_in(each)) for each in statement.decorator_list)
        # A base class can keep a list of its subclasses.
        return [statement.name] if is_plain and not getattr(statement, "bases", None) else None
    if is_script_block(statement):
        return None if statement.orelse else []
    if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = [each.id for each in targets if isinstance(each, ast.Name)]
        if len(names) == len(targets) and not any(isinstance(each, ast.Call) for each in ast.walk(statement)):
            return names
    return None


def _names_in(code: ast.AST) -> Iterator[str]:
    for node in ast.walk(code):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
            yield node.value


def _without(text: str, dropped: list[ast.stmt], classes: list[ast.ClassDef]) -> str:
    """Each statement goes with the comments above it and at its end."""
    lines = text.encode().split(b"\n")
    # The last line of a long string can look like a comment.
    ends = {each.end_lineno for each in ast.walk(ast.parse(text)) if isinstance(each, ast.stmt)}
    # A class must keep a statement.
    last_ones = [each.body[0] for each in classes if all(statement in dropped for statement in each.body)]
    for statement in sorted(dropped, key=lambda each: (each.lineno, each.col_offset), reverse=True):
        first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ()))) - 1
        last = statement.end_lineno or first + 1
        before, after = lines[first][: statement.col_offset], lines[last - 1][statement.end_col_offset :]
        if before.strip() or after.strip().startswith(b";"):
            lines[first:last] = [before + b"pass" + after]
            continue
        while last < len(lines) and re.match(re.escape(before) + rb"\s+#", lines[last]):
            last += 1
        while first and first not in ends and re.fullmatch(rb"\s*(#.*)?", lines[first - 1]):
            first -= 1
        lines[first:last] = [before + b"pass"] if statement in last_ones else []
    return b"\n".join(lines).decode()
