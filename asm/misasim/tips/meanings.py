"""What each opcode means, real or borrowed from other assemblers, as a function from its operands to real code."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from asm.dialect import Operation
from asm.misasim.dialect import LINK, OPERATIONS
from asm.misasim.tips.comparisons import RELATIONS, branch_if, condition_of, set_if
from asm.misasim.tips.shortest import (
    SPARE,
    Code,
    Register,
    Value,
    absolute,
    access,
    compute,
    divide,
    divide_toward_zero,
    gathered,
    into_hi_lo,
    load,
    multiply,
    shortest,
    step,
)

# How the opcodes start whose code may change Hi and Lo.
MAY_SET_HI_LO = ("mul", "div", "rem", "mod")


class NoCode(Exception):
    """The statement has no one meaning that real code could have. The argument, if any, is a tip that says why."""


class Meaning(NamedTuple):
    # The letters of `Operation.operands`. Here s and i both take any value.
    operands: str
    code: Callable[..., Code]


def _set(relation: str, result: Register, first: Value, second: Value) -> Code:
    return set_if(result, condition_of(relation, first, second))


def _branch(relation: str, first: Value, second: Value, target: Value) -> Code:
    if isinstance(target, Register):
        raise NoCode("a branch goes to a label: only jr goes to a register")
    return branch_if(condition_of(relation, first, second), target)


def _branch_on_zero(relation: str, value: Value, target: Value) -> Code:
    return _branch(relation, value, 0, target)


def _jump(target: Value) -> Code:
    if isinstance(target, int):
        raise NoCode("j goes to a label, and jr to a register such as $31")
    return step("jr" if isinstance(target, Register) else "j", target)


def _call(target: Value) -> Code:
    if not isinstance(target, str):
        raise NoCode("only a label can be called: jal to a labelled line that holds the jr")
    return step("jal", target)


def _divide(name: str, take: str, result: Register, first: Value, second: Value) -> Code:
    if second == 0:
        raise NoCode("this divides by zero")
    if name == "div":
        return divide_toward_zero(take, result, first, second)
    options = [divide(name, take, result, first, second)]
    # An unsigned result that can only be 0 or 1 is a comparison.
    if first == 1:
        options.append(_set("leu" if take == "mflo" else "gtu", result, second, 1))
    if take == "mflo" and isinstance(second, int) and second < 0:
        options.append(_set("geu", result, first, second))
    return shortest(options)


def _rotate(shift: str, back: str, result: Register, value: Value, amount: Value) -> Code:
    if not isinstance(value, Register) or isinstance(amount, str):
        raise NoCode("only a register can be rotated, by a number or a register")
    if isinstance(amount, Register):
        wrapped = step("sub", SPARE, 0, amount) + compute(back, SPARE, value, SPARE)
    elif amount % 32:
        wrapped = compute(back, SPARE, value, -amount)
    else:
        return load(result, value)
    return wrapped + compute(shift, result, value, amount) + step("or", result, result, SPARE)


def _move_unless(relation: str, result: Register, value: Value, condition: Value) -> Code:
    move = load(result, value)
    return _branch(relation, condition, 0, len(move)) + move if move else []


def _load_address(result: Register, address: list[Value]) -> Code:
    # Registers are added first, since the result may overwrite one of them.
    terms = sorted(gathered(address), key=lambda term: not isinstance(term, Register))
    first, second, third = [*terms, 0, 0, 0][:3]
    return compute("add", result, first, second) + compute("add", result, result, third)


def _real(operation: Operation) -> Callable[..., Code] | None:
    name, letters = operation.name, operation.operands
    if operation.native in ("slt", "sltu"):
        return partial(_set, operation.native[1:])
    if letters in ("dss", "dsi"):
        return partial(compute, name)
    if letters == "ss":
        return partial(into_hi_lo, name)
    if letters == "d":
        return partial(step, name)
    if "m" in letters:
        return partial(access, name)
    if operation.group == "branch":
        return partial(_branch, name[1:])
    if name == "lui":
        return lambda result, value: compute("sll", result, value, 16)
    return {"j": _jump, "jr": _jump, "jal": _call}.get(name)


# Other assemblers' opcodes, and their forms of real opcodes with another number of operands.
_BORROWED = {
    "li": Meaning("di", load),
    "la": Meaning("dm", _load_address),
    "move mov": Meaning("ds", load),
    "movn": Meaning("dss", partial(_move_unless, "eq")),
    "movz": Meaning("dss", partial(_move_unless, "ne")),
    "clear": Meaning("d", lambda result: load(result, 0)),
    "inc": Meaning("d", lambda result: compute("add", result, result, 1)),
    "dec": Meaning("d", lambda result: compute("add", result, result, -1)),
    "neg": Meaning("ds", lambda result, value: compute("sub", result, 0, value)),
    "negu": Meaning("ds", lambda result, value: compute("subu", result, 0, value)),
    "not": Meaning("ds", lambda result, value: compute("nor", result, value, 0)),
    "abs": Meaning("ds", absolute),
    "rol": Meaning("dss", partial(_rotate, "sll", "srl")),
    "ror": Meaning("dss", partial(_rotate, "srl", "sll")),
    "subi": Meaning("dsi", partial(compute, "sub")),
    "subiu": Meaning("dsi", partial(compute, "subu")),
    "nori": Meaning("dsi", partial(compute, "nor")),
    "mul mulu muli mult multu": Meaning("dss", multiply),
    "div divi": Meaning("dss", partial(_divide, "div", "mflo")),
    "divu": Meaning("dss", partial(_divide, "divu", "mflo")),
    "rem mod": Meaning("dss", partial(_divide, "div", "mfhi")),
    "remu": Meaning("dss", partial(_divide, "divu", "mfhi")),
    "b": Meaning("l", partial(_branch, "eq", 0, 0)),
    "jmp": Meaning("l", _jump),
    "call bal jalr": Meaning("l", _call),
    "ret jr": Meaning("", partial(_jump, Register(LINK))),
}
for _relation in RELATIONS:
    _BORROWED[f"s{_relation}"] = Meaning("dss", partial(_set, _relation))
    _BORROWED[f"b{_relation}"] = Meaning("ssl", partial(_branch, _relation))
    if not _relation.endswith("u"):
        _BORROWED[f"b{_relation}z"] = Meaning("sl", partial(_branch_on_zero, _relation))

# The real meaning comes first.
MEANINGS = {name: [Meaning(row.operands, code)] for name, row in OPERATIONS.items() if (code := _real(row))}
for _names, _meaning in _BORROWED.items():
    for _name in _names.split():
        MEANINGS.setdefault(_name, []).append(_meaning)
