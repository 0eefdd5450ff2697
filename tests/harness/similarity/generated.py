"""A made-up class: each design is written out in Python, C or assembly, and some are copied in disguise."""

import ast
import itertools
import re
from random import Random

from tests.harness.similarity.designs import Design
from tests.harness.similarity.labelled import Label, program

_SIGNS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/", ast.Mod: "%", ast.BitAnd: "&", ast.BitOr: "|",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.Gt: ">", ast.GtE: ">=", ast.And: "&&", ast.Or: "||",
}  # fmt: skip
_OPCODES = {"+": "add", "-": "sub", "&": "and", "|": "or"}
_FIXED = {"solver", "range", "open", "flag", "guess"}


def generated_class(part, size, seed=0, copies=None):
    """The programs and their labels. Unless told otherwise, one in twenty is a copy."""
    copies = size // 20 if copies is None else copies
    programs, truth = [], {}
    for number in range(size):
        author = number % (size - copies)
        tree = ast.parse(Design(Random(f"{seed} {author}")).source())
        rng, name = Random(f"{seed} {number} style"), f"s{number:04}"
        if author != number:
            tree = ast.fix_missing_locations(_Disguise(rng).visit(tree))
        source = _Assembly(rng).text(tree) if part == "asm" else _as_c(tree) if part == "c" else ast.unparse(tree)
        programs.append(program(name, part, source + "\n"))
        truth[name] = Label(str(author), 3 * (author != number))
    return programs, truth


class _Disguise(ast.NodeTransformer):
    """New names, swapped operands, inverted conditions and useless statements."""

    def __init__(self, rng):
        self.rng = rng

    def visit_Name(self, node):
        return node if node.id in _FIXED or node.id == "total" else ast.Name(f"{node.id[::-1]}2", node.ctx)

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.Add | ast.BitOr) and self.rng.random() < 0.5:
            node.left, node.right = node.right, node.left
        return node

    def visit_If(self, node):
        self.generic_visit(node)
        if node.orelse:
            node.test, node.body, node.orelse = ast.UnaryOp(ast.Not(), node.test), node.orelse, node.body
        junk = self.rng.choice(["spare += 3", "spare = spare * 2 + total", "if spare > 9:\n spare = 0"])
        return [*ast.parse(junk).body, node]

    def visit_FunctionDef(self, node):
        self.generic_visit(node)
        node.body[:0] = ast.parse("spare = 1").body
        return node


def _range(call):
    bounds = call.args if len(call.args) > 1 else [ast.Constant(0), *call.args]
    return bounds[0], bounds[1], ast.literal_eval(bounds[2]) if bounds[2:] else 1


def _as_c(node):
    def block(statements):
        return "{\n" + re.sub("(?m)^", "    ", "\n".join(map(_as_c, statements))) + "\n}"

    match node:
        case ast.Module(body=[*tables, solver]):
            arrays = {each.targets[0].id: ast.literal_eval(each.value) for each in tables}
            lines = [f"int {name}[] = {{{str(values)[1:-1]}}};" for name, values in arrays.items()]
            names = sorted(
                {each.id for each in ast.walk(solver) if isinstance(each, ast.Name)} - {*_FIXED, *arrays, "total"}
            )
            return "\n".join(
                [
                    '#include "minefield.h"',
                    *lines,
                    f"int {', '.join(names)};",
                    f"void solver(int total) {block(solver.body)}",
                ]
            )
        case ast.For(target=ast.Name(id=name)):
            first, limit, stride = _range(node.iter)
            test = f"{name} {'<' if stride > 0 else '>'} {_as_c(limit)}"
            return f"for ({name} = {_as_c(first)}; {test}; {name} += {stride}) {block(node.body)}"
        case ast.While():
            return f"while ({_as_c(node.test)}) {block(node.body)}"
        case ast.If():
            return f"if ({_as_c(node.test)}) {block(node.body)}" + (
                f" else {block(node.orelse)}" if node.orelse else ""
            )
        case ast.Assign(targets=[target]):
            return f"{_as_c(target)} = {_as_c(node.value)};"
        case ast.AugAssign():
            return f"{_as_c(node.target)} {_SIGNS[type(node.op)]}= {_as_c(node.value)};"
        case ast.Expr():
            return _as_c(node.value) + ";"
        case ast.Break() | ast.Continue():
            return ast.unparse(node) + ";"
        case ast.BinOp(left=left, op=sign, right=right) | ast.Compare(left=left, ops=[sign], comparators=[right]):
            return f"({_as_c(left)} {_SIGNS[type(sign)]} {_as_c(right)})"
        case ast.BoolOp():
            return "(" + f" {_SIGNS[type(node.op)]} ".join(map(_as_c, node.values)) + ")"
        case ast.UnaryOp(op=ast.Not()):
            return f"!{_as_c(node.operand)}"
        case ast.Call():
            return f"{node.func.id}({', '.join(map(_as_c, node.args))})"
    return ast.unparse(node)


class _Assembly:
    def __init__(self, rng):
        self.rng, self.lines, self.loops, self.labels = rng, [], [], (f"L{number}" for number in itertools.count())
        free = rng.sample([*range(5, 29), 30], 25)
        self.temporaries, self.free, self.registers = [f"${each}" for each in free[:4]], free[4:], {"total": "$1"}

    def text(self, module):
        *tables, solver = module.body
        data = [f"{each.targets[0].id}: .word {ast.unparse(each.value)[1:-1]}" for each in tables]
        self.block(solver.body)
        used = {line.split()[-1] + ":" for line in self.lines}
        lines = [line for line in self.lines if line[-1] != ":" or line in used]
        return "\n".join([".data", *data, ".text", "swi 567", *lines, "jr $31"])

    def emit(self, opcode, *operands):
        self.lines.append(f"    {opcode} {', '.join(map(str, operands))}")
        return operands[0]

    def block(self, statements):
        for each in statements:
            self.statement(each)

    def statement(self, node):
        top, onward, end = itertools.islice(self.labels, 3)
        match node:
            case ast.For(target=target):
                first, limit, stride = _range(node.iter)
                self.statement(ast.Assign([target], first))
                test = ast.Compare(target, [ast.Lt() if stride > 0 else ast.Gt()], [limit])
                self.loop(test, node.body, [ast.AugAssign(target, ast.Add(), ast.Constant(stride))], top, onward, end)
            case ast.While():
                self.loop(node.test, node.body, [], top, onward, end)
            case ast.If():
                self.branch(node.test, False, onward)
                self.block(node.body)
                self.lines += [f"    j {end}"] * bool(node.orelse) + [f"{onward}:"]
                self.block(node.orelse)
                self.lines += [f"{end}:"] * bool(node.orelse)
            case ast.AugAssign():
                self.statement(ast.Assign([node.target], ast.BinOp(node.target, node.op, node.value)))
            case ast.Assign(targets=[ast.Subscript() as target]):
                self.emit("sw", self.value(node.value, 0), self.address(target, 1))
            case ast.Assign(targets=[target]):
                register, result = self.value(target, 0), self.value(node.value, 0)
                if result == self.temporaries[0]:
                    self.lines[-1] = self.lines[-1].replace(result, register, 1)
                else:
                    self.emit("add", register, result, "$0")
            case ast.Expr():
                self.value(node.value, 0)
            case _:
                self.emit("j", self.loops[-1][isinstance(node, ast.Break)])

    def loop(self, test, body, advance, top, onward, end):
        self.lines.append(f"{top}:")
        self.branch(test, False, end)
        self.loops.append((onward, end))
        self.block(body)
        self.loops.pop()
        self.lines.append(f"{onward}:")
        self.block(advance)
        self.lines += [f"    j {top}", f"{end}:"]

    def branch(self, test, when, label):
        match test:
            case ast.UnaryOp(op=ast.Not()):
                self.branch(test.operand, not when, label)
            case ast.BoolOp(values=[*most, last]):
                settles, past = isinstance(test.op, ast.Or), next(self.labels)
                for each in most:
                    self.branch(each, settles, label if settles == when else past)
                self.branch(last, when, label)
                self.lines.append(f"{past}:")
            case ast.Compare(ops=[sign], comparators=[right]):
                sides, sign = [self.value(test.left, 0), self.value(right, 1)], _SIGNS[type(sign)]
                if sign not in ("==", "!="):
                    sides = [self.emit("slt", self.temporaries[0], *sides[:: -1 if sign == ">" else 1]), "$0"]
                self.emit("beq" if (sign in ("==", ">=")) == when else "bne", *sides, label)

    def address(self, subscript, depth):
        offset = self.emit("sll", self.temporaries[depth], self.value(subscript.slice, depth), 2)
        return f"{subscript.value.id}({offset})"

    def value(self, node, depth):
        result = self.temporaries[depth]
        match node:
            case ast.Name(id=name):
                return self.registers.get(name) or self.registers.setdefault(name, f"${self.free.pop()}")
            case ast.Subscript():
                return self.emit("lw", result, self.address(node, depth))
            case ast.Call(func=ast.Name(id=move), args=[row, column]):
                self.emit("sll", "$2", self.value(row, depth), 3)
                self.emit("add", "$2", "$2", self.value(column, depth))
                self.emit("addi", "$3", "$0", ["guess", "open", "flag"].index(move) - 1)
                self.emit("swi", 568)
                return "$4"
            case ast.Compare(comparators=[right]):
                self.emit("xor", result, self.value(node.left, depth), self.value(right, depth + 1))
                return self.emit("sltiu", result, result, 1)
            case ast.Constant(value=0):
                return "$0"
            case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant(value=amount)):
                left = self.value(node.left, depth)
                return self.emit("addi", result, left, amount if isinstance(node.op, ast.Add) else -amount)
            case ast.BinOp(op=ast.Mult() | ast.FloorDiv(), right=ast.Constant(value=8)):
                return self.emit(
                    "sll" if isinstance(node.op, ast.Mult) else "srl", result, self.value(node.left, depth), 3
                )
            case ast.BinOp(op=sign):
                sides, sign = (self.value(node.left, depth), self.value(node.right, depth + 1)), _SIGNS[type(sign)]
                if sign in _OPCODES:
                    return self.emit(_OPCODES[sign], result, *sides)
                self.emit("mult" if sign == "*" else "div", *sides)
                return self.emit("mfhi" if sign == "%" else "mflo", result)
        return self.emit(self.rng.choice(["addi", "addiu"]), result, "$0", ast.literal_eval(node))
