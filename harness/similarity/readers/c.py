"""C to the small syntax tree, through tree-sitter. Types and casts are dropped."""

import re
from functools import cache

import tree_sitter
import tree_sitter_c
from tree_sitter import Node as Syntax

from harness.similarity.readers.macros import expanded
from harness.similarity.readers.steps import array_of
from harness.similarity.readers.tokens import Token
from harness.similarity.readers.tree import NOTHING, Function, Module, Node, compute, name, node, number, update

_INTEGER = re.compile(r"([-+]?(?:0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|[0-9]{1,20}))[uUlL]*")
_WORDS = {"true": 1, "false": 0, "null": 0}
_ESCAPES = {"\\n": 10, "\\t": 9, "\\r": 13, "\\0": 0}
# These differ only in how their text is given.
_PRINTERS = {"puts": "printf", "putchar": "printf", "fputs": "printf", "fprintf": "printf"}


@cache
def _language() -> tree_sitter.Language:
    return tree_sitter.Language(tree_sitter_c.language())


def read_c(tokens: list[Token]) -> Module:
    root = tree_sitter.Parser(_language()).parse(expanded(tokens).encode(errors="replace")).root_node
    reader = _Reader()
    return Module(reader.read(root), reader.functions, root.has_error)


def _text(syntax: Syntax | None) -> str:
    return (syntax.text or b"").decode(errors="replace") if syntax else ""


def _line(syntax: Syntax) -> int:
    return syntax.start_point[0] + 1


def _layers(declarator: Syntax | None) -> dict[str, Syntax]:
    """The parts of a declarator such as `*rows[8]` by their type, down to its identifier."""
    layers = {}
    while declarator is not None:
        layers[declarator.type] = declarator
        inner = declarator.named_child(0) if declarator.type == "parenthesized_declarator" else None
        declarator = inner or declarator.child_by_field_name("declarator")
    return layers


def _literal(text: str, line: int) -> Node:
    found = _INTEGER.fullmatch(text)
    if found is None:
        return compute(f"constant {text}", line)
    return number(line, int(found[1], 10 if found[1].lstrip("+-").isdigit() else 0))


def _leaves(value: Node) -> list[Node]:
    if value.kind == "compute" and value.text == "array":
        return [leaf for child in value.children for leaf in _leaves(child)]
    return [value]


class _Reader:
    def __init__(self) -> None:
        self.functions: dict[str, list[Function]] = {}
        self._locals: dict[str, str] | None = None
        self._variables = 0

    def _declare(self, identifier: Syntax | None) -> str:
        text = _text(identifier)
        if self._locals is None:
            return text
        self._variables += 1
        self._locals[text] = f"{text}/{self._variables}"
        return self._locals[text]

    def _field(self, syntax: Syntax, field: str) -> Node:
        child = syntax.child_by_field_name(field)
        return NOTHING if child is None else self.read(child)

    def _all(self, syntax: Syntax | None) -> list[Node]:
        return [self.read(child) for child in syntax.named_children] if syntax else []

    def read(self, syntax: Syntax) -> Node:
        kind, line = syntax.type, _line(syntax)
        if kind == "identifier":
            text = _text(syntax)
            return name(line, (self._locals or {}).get(text, text))
        if kind == "number_literal":
            return _literal(_text(syntax), line)
        if kind.endswith("_expression"):
            return self._expression(syntax, kind, line)
        if kind.endswith("_statement"):
            return self._statement(syntax, kind, line)
        match kind:
            case "char_literal":
                inside = _text(syntax)[1:-1]
                return number(line, _ESCAPES.get(inside, ord(inside[-1:] or " ")))
            case "true" | "false" | "null":
                return number(line, _WORDS[kind])
            case "string_literal" | "concatenated_string":
                return compute("text", line)
            case "initializer_list":
                return compute("array", line, *self._all(syntax))
            case "declaration":
                return self._declaration(syntax, line)
            case "function_definition":
                self._function(syntax)
                return NOTHING
            case "enumerator_list":
                return self._enumerators(syntax, line)
        return node("block", line, *self._all(syntax))

    def _function(self, syntax: Syntax) -> None:
        layers = _layers(syntax.child_by_field_name("declarator"))
        outside, self._locals = self._locals, dict(self._locals or {})
        signature = layers.get("function_declarator")
        listed = signature.child_by_field_name("parameters") if signature else None
        identifiers = [_layers(each).get("identifier") for each in listed.named_children] if listed else []
        parameters = tuple(self._declare(each) for each in identifiers if each)
        called, lines = _text(layers.get("identifier")), range(_line(syntax), syntax.end_point[0] + 2)
        self.functions[called] = [Function(called, parameters, self._field(syntax, "body"), lines)]
        self._locals = outside

    def _enumerators(self, syntax: Syntax, line: int) -> Node:
        assignments = []
        value = number(line, 0)
        for enumerator in syntax.named_children:
            given = self._field(enumerator, "value")
            target = name(_line(enumerator), self._declare(enumerator.child_by_field_name("name")))
            assignments.append(node("assign", target.line, target, value if given is NOTHING else given))
            value = compute("+", target.line, target, number(line, 1))
        return node("block", line, *assignments)

    def _declaration(self, syntax: Syntax, line: int) -> Node:
        statements = [self._field(syntax, "type")]
        for declarator in syntax.children_by_field_name("declarator"):
            layers = _layers(declarator)
            if "function_declarator" in layers:
                continue
            value = self._field(declarator, "value")
            if "array_declarator" in layers:
                leaves = _leaves(value)
                constants = [leaf.number for leaf in leaves if leaf.kind == "number"]
                others = [leaf for leaf in leaves if leaf.kind != "number" and leaf is not NOTHING]
                value = compute(array_of(constants), line, *others)
            target = name(_line(declarator), self._declare(layers.get("identifier")))
            if value is not NOTHING:
                statements.append(node("assign", target.line, target, value))
            elif self._locals is None:
                statements.append(node("assign", 0, target, number(0, 0)))
        return node("block", line, *statements)

    def _statement(self, syntax: Syntax, kind: str, line: int) -> Node:
        def field(called: str) -> Node:
            return self._field(syntax, called)

        match kind:
            case "if_statement":
                return node("if", line, field("condition"), field("consequence"), field("alternative"))
            case "while_statement" | "do_statement":
                return Node("loop", line, kind.removesuffix("_statement"), (field("condition"), field("body"), NOTHING))
            case "for_statement":
                first, test = field("initializer"), field("condition")
                test = number(line, 1) if test is NOTHING else test
                advance = field("update")
                return node("block", line, first, node("loop", line, test, field("body"), advance))
            case "switch_statement":
                return self._switch(syntax, line)
            case "break_statement" | "continue_statement" | "return_statement":
                return node(kind.removesuffix("_statement"), line, *self._all(syntax))
            case "goto_statement":
                return Node("goto", line, _text(syntax.child_by_field_name("label")))
            case "labeled_statement":
                label = Node("label", line, _text(syntax.child_by_field_name("label")))
                return node("block", line, label, *self._all(syntax))
        return node("block", line, *self._all(syntax))

    def _switch(self, syntax: Syntax, line: int) -> Node:
        subject, body = name(line, f"switch/{syntax.start_byte}"), syntax.child_by_field_name("body")
        tests, cases = [node("assign", line, subject, self._field(syntax, "condition"))], []
        otherwise = node("break", line)
        for case in body.named_children if body else []:
            at, label, value = _line(case), f"case/{case.start_byte}", self._field(case, "value")
            if value is NOTHING:
                otherwise = Node("goto", at, label)
            else:
                tests.append(node("if", at, compute("==", at, subject, value), Node("goto", at, label), NOTHING))
            cases += [Node("label", at, label), *self._all(case)]
        return node("switch", line, node("block", line, *tests, otherwise, *cases))

    def _expression(self, syntax: Syntax, kind: str, line: int) -> Node:
        def field(called: str) -> Node:
            return self._field(syntax, called)

        sign = syntax.child_by_field_name("operator")
        operator = sign.type if sign else ""
        match kind, operator:
            case "binary_expression", "&&" | "||":
                return node("and" if operator == "&&" else "or", line, field("left"), field("right"))
            case "binary_expression", _:
                return compute(operator, line, field("left"), field("right"))
            case "subscript_expression", _:
                return node("index", line, field("argument"), field("index"))
            case "assignment_expression", _:
                target, value = field("left"), field("right")
                return node("assign", line, target, value) if operator == "=" else update(target, operator[:-1], value)
            case "update_expression", _:
                amount = number(line, 1 if operator == "++" else -1)
                changed = update(field("argument"), "+", amount)
                return changed if sign and sign.start_byte == syntax.start_byte else compute("-", line, changed, amount)
            case "unary_expression", "!":
                return node("not", line, field("argument"))
            case "unary_expression", _:
                inner = field("argument")
                if operator == "-" and inner.kind == "number":
                    return number(line, -inner.number)
                return compute("^" if operator == "~" else operator, line, number(line, -(operator == "~")), inner)
            case "pointer_expression", "*":
                return node("index", line, field("argument"), number(line, 0))
            case "pointer_expression", _:
                inner = field("argument")
                return compute("+", line, *inner.children) if inner.kind == "index" else compute("address", line, inner)
            case "field_expression", _:
                # A member is read as one variable, so that gathering variables into a struct changes little.
                owner, member = field("argument"), name(line, "." + _text(syntax.child_by_field_name("field")))
                return node("index", line, member, owner) if operator == "->" else _member(owner, member)
            case "call_expression", _:
                called = _text(syntax.child_by_field_name("function"))[:80]
                arguments = self._all(syntax.child_by_field_name("arguments"))
                return Node("call", line, _PRINTERS.get(called, called), tuple(arguments))
            case "conditional_expression", _:
                return node("if", line, field("condition"), field("consequence"), field("alternative"))
            case "cast_expression", _:
                return field("value")
            case "sizeof_expression", _:
                return compute("sizeof", line)
            case "parenthesized_expression", _ if syntax.named_child_count == 1:
                return self._all(syntax)[0]
        return node("block", line, *self._all(syntax))


def _member(owner: Node, member: Node) -> Node:
    """`cells[r][c].count` as `count[r][c]`, and `(*p).count` as `count[p]`."""
    if owner.kind != "index":
        return member
    container, position = owner.children
    if position.kind == "number" and not position.number:
        return node("index", owner.line, member, container)
    return node("index", owner.line, _member(container, member), position)
