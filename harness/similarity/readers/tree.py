"""The small syntax tree that C and Python are both read into.

| kind | text | children |
|---|---|---|
| number, name | the variable | |
| compute | the operation | operands |
| call | the function | arguments |
| index | | container, position |
| assign | | a name or an index, value |
| insert | the method | container, values |
| and, or, not | | tests |
| if | | test, then, otherwise |
| loop | "do" if the test comes last | test, body, advance |
| block | | statements; the last gives its value |
| switch | | a body that break can leave |
| break, continue, return, goto, label | the label | the value returned |
"""

from typing import NamedTuple


class Node(NamedTuple):
    kind: str
    line: int
    text: str = ""
    children: tuple["Node", ...] = ()
    number: int = 0


class Function(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    body: Node
    lines: range


class Module(NamedTuple):
    body: Node
    # By the name that calls use. A method's starts with a dot, and several classes may share it.
    functions: dict[str, list[Function]]
    has_errors: bool = False


NOTHING = Node("block", 0)
_ONE_OR_ZERO = [("number", 1), ("number", 0)]


def number(line: int, value: int) -> Node:
    return Node("number", line, number=value & 0xFFFFFFFFFFFFFFFF if value > 0 else max(value, -(1 << 63)))


def name(line: int, text: str) -> Node:
    return Node("name", line, text)


def node(kind: str, line: int, *children: Node) -> Node:
    return Node(kind, line, "", children)


def compute(operation: str, line: int, *operands: Node) -> Node:
    """Every comparison becomes < or ==."""
    if operation in (">", "<="):
        operands = operands[::-1]
    if operation in ("<=", ">=", "!="):
        return node("not", line, Node("compute", line, "==" if operation == "!=" else "<", operands))
    return Node("compute", line, "<" if operation == ">" else operation, operands)


def update(target: Node, operation: str, operand: Node) -> Node:
    """Such as `n += 2`. Adding the truth of a test becomes an `if`."""
    line = target.line
    if operand.kind == "if" and [(each.kind, each.number) for each in operand.children[1:]] == _ONE_OR_ZERO:
        test = operand.children[0]
    elif operand.kind in ("and", "or", "not") or (operand.kind == "compute" and operand.text in ("==", "<", "in")):
        test = operand
    else:
        test = None
    if test and operation in ("+", "-"):
        return node("if", line, test, node("block", line, update(target, operation, number(line, 1))), NOTHING)
    return node("assign", line, target, compute(operation, line, target, operand))
