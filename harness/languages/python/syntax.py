"""What a node of Python's syntax tree means, for the code that searches or cuts a Python file."""

import ast
from typing import TypeGuard


def is_script_block(statement: ast.stmt) -> TypeGuard[ast.If]:
    """Whether it runs only when the file is the program, and not when it is imported."""
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def bound_by(alias: ast.alias) -> str:
    """The name that an import defines."""
    return (alias.asname or alias.name).partition(".")[0]
