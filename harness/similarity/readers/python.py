"""Python to the small syntax tree. Comprehensions and loops over a range become plain loops."""

import ast
import warnings
from collections.abc import Iterable

from harness.similarity.readers.steps import TooLarge, array_of
from harness.similarity.readers.tree import NOTHING, Function, Module, Node, compute, name, node, number, update

_MOST_TRIES = 4
_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "/", ast.Mod: "%", ast.Pow: "**",
    ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.MatMult: "@",
    ast.Eq: "==", ast.Is: "==", ast.NotEq: "!=", ast.IsNot: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">",
    ast.GtE: ">=", ast.In: "in", ast.NotIn: "in",
}  # fmt: skip
# Before Python 3.12, the time to parse an f-string grows as the square of its fields.
_MOST_BRACES = 2_000
_INSERTING = {"append", "add", "extend", "update", "appendleft", "insert"}
_CONTAINERS = {"list", "set", "dict", "tuple", "frozenset", "deque"}
_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def read_python(source: str) -> Module | None:
    if source.count("{") > _MOST_BRACES:
        raise TooLarge
    syntax, was_mended = _parsed(source)
    if syntax is None:
        return None
    reader = _Reader()
    return Module(reader.block(syntax.body), reader.functions, was_mended)


def _constants(value: ast.AST) -> list[int] | None:
    """The numbers of a literal table, however deeply it is nested."""
    match value:
        case ast.Constant(value=int(constant)):
            return [constant]
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(constant))):
            return [-constant]
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            found = []
            for item in items:
                if (inner := _constants(item)) is None:
                    return None
                found += inner
            return found
    return None


class _Reader:
    def __init__(self) -> None:
        self.functions: dict[str, list[Function]] = {}
        # For each enclosing function, the variable behind each of its names.
        self._scopes: list[dict[str, str]] = []
        self._modules: set[str] = set()
        self._class = ""
        self._yields = False
        self._variables = 0

    def _fresh(self, line: int) -> Node:
        self._variables += 1
        return name(line, f"/{self._variables}")

    def _variable(self, text: str, line: int, is_assigned: bool = False) -> Node:
        if is_assigned and self._scopes and text not in self._scopes[-1]:
            self._scopes[-1][text] = self._fresh(line).text
        return name(line, next((scope[text] for scope in reversed(self._scopes) if text in scope), text))

    def block(self, statements: Iterable[ast.AST]) -> Node:
        return node("block", 0, *map(self._read, statements))

    def _read(self, syntax: ast.AST | None) -> Node:
        if isinstance(syntax, ast.expr):
            return self._expression(syntax, syntax.lineno)
        if isinstance(syntax, ast.stmt):
            return self._statement(syntax, syntax.lineno)
        return NOTHING if syntax is None else self.block(ast.iter_child_nodes(syntax))

    def _statement(self, syntax: ast.stmt, line: int) -> Node:
        match syntax:
            case ast.Assign(targets=targets, value=value):
                return node("block", line, *(self._assign(target, self._read(value)) for target in targets[:8]))
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                return self._assign(target, self._read(value))
            case ast.AugAssign(target=target, op=operator, value=value):
                return update(self._read(target), _OPERATORS[type(operator)], self._read(value))
            case ast.If(test=test, body=body, orelse=otherwise):
                return node("if", line, self._read(test), self.block(body), self.block(otherwise))
            case ast.While(test=test, body=body, orelse=after):
                return node(
                    "block", line, node("loop", line, self._read(test), self.block(body), NOTHING), self.block(after)
                )
            case ast.For(target=target, iter=items, body=body, orelse=after):
                return node("block", line, _around(self._loop(target, items), self.block(body)), self.block(after))
            case ast.Return(value=value):
                return node("return", line, self._read(value))
            case ast.Break() | ast.Continue():
                return node("break" if isinstance(syntax, ast.Break) else "continue", line)
            case ast.Raise():
                return node("return", line, Node("call", line, "raise"))
            case ast.FunctionDef(name=called, args=parameters, body=body):
                self._function(called, parameters, body, range(line, (syntax.end_lineno or line) + 1))
                return NOTHING
            case ast.ClassDef(name=called, body=body):
                outside, self._class = self._class, called
                members = self.block(body)
                self._class = outside
                return members
            case ast.Global(names=names) | ast.Nonlocal(names=names) if self._scopes:
                for each in names:
                    self._scopes[-1][each] = self._variable(each, line).text
            case ast.Import(names=modules):
                self._modules |= {each.asname or each.name for each in modules}
            case ast.Expr(value=ast.Constant()):
                return NOTHING
        return self.block(ast.iter_child_nodes(syntax))

    def _function(self, called: str, listed: ast.arguments, body: list[ast.stmt], lines: range) -> None:
        owner, yielded = self._class, self._yields
        self._class, self._yields = "", False
        self._scopes.append({})
        names = [each.arg for each in (*listed.posonlyargs, *listed.args, *listed.kwonlyargs)]
        names = names[1:] if owner and names[:1] in (["self"], ["cls"]) else names
        parameters = tuple(self._variable(each, lines[0], is_assigned=True).text for each in names)
        statements = self.block(body)
        if self._yields:
            made = self._variable("yield", lines[0])
            empty = node("assign", lines[0], made, compute("array", lines[0]))
            statements = node("block", lines[0], empty, statements, node("return", lines[0], made))
        self._scopes.pop()
        self._class, self._yields = owner, yielded
        if owner:
            called = owner if called == "__init__" else f".{called}"
        self.functions.setdefault(called, []).append(Function(called, parameters, statements, lines))

    def _assign(self, target: ast.expr, value: Node) -> Node:
        line = target.lineno
        if isinstance(target, ast.Name):
            is_member = self._class and not self._scopes
            variable = name(line, f".{target.id}") if is_member else self._variable(target.id, line, is_assigned=True)
            return node("assign", line, variable, value)
        if not isinstance(target, ast.Tuple | ast.List):
            return node("assign", line, self._read(target), value)
        if value.kind == "compute" and value.text == "tuple" and len(value.children) == len(target.elts):
            values = list(value.children)
            held = parts = [self._fresh(line) for _ in values]
        else:
            values, held = [value], [self._fresh(line)]
            parts = [node("index", line, held[0], number(line, position)) for position in range(len(target.elts))]
        holding = [node("assign", line, *each) for each in zip(held, values, strict=True)]
        return node("block", line, *holding, *map(self._assign, target.elts, parts))

    def _loop(self, target: ast.expr, items: ast.expr) -> tuple[Node, Node, Node, Node]:
        """What comes before the loop, its test, the start of its body and its advance."""
        line, position = target.lineno, self._fresh(target.lineno)
        first, stride = number(line, 0), number(line, 1)
        match items:
            case ast.Call(func=ast.Name(id="range"), args=[_, *_] as arguments):
                limit, *rest = map(self._read, arguments)
                if rest:
                    first, limit, stride = limit, rest[0], rest[1] if rest[1:] else stride
                before, item = NOTHING, position
            case _:
                held = self._fresh(line)
                before = node("assign", line, held, self._read(items))
                limit, item = Node("call", line, "len", (held,)), node("index", line, held, position)
        start = node("block", line, before, node("assign", line, position, first))
        test = compute(">" if stride.number < 0 else "<", line, position, limit)
        return start, test, self._assign(target, item), update(position, "+", stride)

    def _comprehension(self, syntax: _Comprehension, line: int, is_summed: bool = False) -> Node:
        made = self._fresh(line)
        clauses = [(self._loop(each.target, each.iter), [*map(self._read, each.ifs)]) for each in syntax.generators]
        if isinstance(syntax, ast.DictComp):
            body = node("assign", line, node("index", line, made, self._read(syntax.key)), self._read(syntax.value))
        elif not is_summed:
            body = Node("insert", line, "", (made, self._read(syntax.elt)))
        else:
            body = update(made, "+", self._read(syntax.elt))
        for loop, tests in reversed(clauses):
            body = _around(loop, node("if", line, node("and", line, *tests), body, NOTHING))
        empty = number(line, 0) if is_summed else compute("array", line)
        return node("block", line, node("assign", line, made, empty), body, made)

    def _expression(self, syntax: ast.expr, line: int) -> Node:
        read = self._read
        match syntax:
            case ast.Name(id=text):
                return self._variable(text, line)
            case ast.Constant(value=int(value)):
                return number(line, int(value))
            case ast.Constant(value=str() | bytes()) | ast.JoinedStr():
                return compute("text", line)
            case ast.Constant(value=other):
                return compute(f"constant {other!r}", line)
            case ast.Attribute(attr=member):
                # A member is read as one variable, so that gathering variables into a class changes little.
                return name(line, f".{member}")
            case ast.Subscript(value=container, slice=position):
                return node("index", line, read(container), read(position))
            case ast.BinOp(left=left, op=operator, right=right):
                return compute(_OPERATORS[type(operator)], line, read(left), read(right))
            case ast.BoolOp(op=joint, values=values):
                return node("and" if isinstance(joint, ast.And) else "or", line, *map(read, values))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return node("not", line, read(operand))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                inner = read(operand)
                return (
                    number(line, -inner.number)
                    if inner.kind == "number"
                    else compute("-", line, number(line, 0), inner)
                )
            case ast.UnaryOp(op=ast.Invert(), operand=operand):
                return compute("^", line, number(line, -1), read(operand))
            case ast.Compare(left=left, ops=signs, comparators=others):
                sides, tests = [read(left), *map(read, others)], []
                for sign, first, second in zip(signs, sides, sides[1:], strict=False):
                    test = compute(_OPERATORS[type(sign)], line, first, second)
                    tests.append(node("not", line, test) if isinstance(sign, ast.NotIn) else test)
                return tests[0] if len(tests) == 1 else node("and", line, *tests)
            case ast.IfExp(test=condition, body=then, orelse=otherwise):
                return node("if", line, read(condition), read(then), read(otherwise))
            case ast.NamedExpr(target=target, value=assigned):
                return self._assign(target, read(assigned))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(syntax, line)
            case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
                constants, is_tuple = _constants(syntax), isinstance(syntax, ast.Tuple)
                if constants is not None and not (is_tuple and len(constants) == 2):
                    return compute(array_of(constants), line)
                return compute("tuple" if is_tuple else "array", line, *map(read, items))
            case ast.Dict(keys=keys, values=values):
                return compute("array", line, *map(read, (*keys, *values)))
            case ast.Yield(value=given) | ast.YieldFrom(value=given):
                self._yields = True
                return Node("insert", line, "", (self._variable("yield", line, is_assigned=True), read(given)))
            case ast.Call():
                return self._call(syntax, line)
        return compute(type(syntax).__name__, line, *map(read, ast.iter_child_nodes(syntax)))

    def _call(self, syntax: ast.Call, line: int) -> Node:
        match syntax:
            case ast.Call(func=ast.Name(id="sum"), args=[ast.GeneratorExp() | ast.ListComp() as terms]):
                return self._comprehension(terms, line, is_summed=True)
        arguments = tuple(map(self._read, (*syntax.args, *(each.value for each in syntax.keywords))))
        match syntax.func:
            case ast.Name(id=called) if called in _CONTAINERS:
                return arguments[0] if arguments else compute("array", line)
            case ast.Name(id=called):
                return Node("call", line, called, arguments)
            case ast.Attribute(value=ast.Name(id=module), attr=called) if module in self._modules:
                return Node("call", line, called, arguments)
            case ast.Attribute(value=owner, attr=method):
                kind = "insert" if method in _INSERTING else "call"
                return Node(kind, line, f".{method}", (self._read(owner), *arguments))
        return Node("call", line, "", (self._read(syntax.func), *arguments))


def _around(loop: tuple[Node, Node, Node, Node], body: Node) -> Node:
    start, test, first, advance = loop
    return node(
        "block", test.line, start, node("loop", test.line, test, node("block", test.line, first, body), advance)
    )


def _parsed(source: str) -> tuple[ast.Module | None, bool]:
    """The tree, and whether wrong lines had to be replaced to parse it: by `pass`, or by `if _:` above a block."""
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
