"""The shortest real code that sets a register, or branches, on a comparison."""

from collections.abc import Iterator
from typing import NamedTuple

from asm.dialect import signed
from asm.misasim.dialect import OPERATIONS
from asm.misasim.tips.shortest import (
    OTHER_SPARE,
    SPARE,
    Code,
    Register,
    Value,
    compute,
    exponent,
    in_register,
    into_registers,
    load,
    shortest,
    step,
)

RELATIONS = ("eq", "ne", "lt", "gt", "le", "ge", "ltu", "gtu", "leu", "geu")
_SIGN_BIT = -(2**31)
# The least and the greatest word in the order of each instruction.
_ENDS = {"slt": (_SIGN_BIT, 2**31 - 1), "sltu": (0, -1)}


class Condition(NamedTuple):
    """Holds when the test `eq`, `slt` or `sltu` of the two values gives `wanted`."""

    test: str
    first: Value
    second: Value
    wanted: bool


def condition_of(relation: str, first: Value, second: Value) -> Condition:
    if relation in ("eq", "ne"):
        if not isinstance(first, Register) and not isinstance(second, int):
            first, second = second, first
        return Condition("eq", first, second, relation == "eq")
    if relation[:2] in ("gt", "le"):
        first, second = second, first
    return Condition("sltu" if relation.endswith("u") else "slt", first, second, relation[:2] in ("lt", "gt"))


def _known(condition: Condition) -> bool | None:
    """Whether it holds, if that does not depend on any register."""
    test, first, second, wanted = condition
    if first == second:
        return (test == "eq") == wanted
    if isinstance(first, int) and isinstance(second, int):
        return (test != "eq" and OPERATIONS[test].result(first, second)) == wanted
    if test != "eq" and (second == _ENDS[test][0] or first == _ENDS[test][1]):
        return not wanted
    return None


def _restated(condition: Condition) -> Iterator[Condition]:
    test, first, second, wanted = condition
    if test == "eq":
        # Never as sltu, which MiSaSiM computes otherwise.
        least, greatest = _ENDS["slt"]
        if second == least:
            yield Condition("slt", first, least + 1, wanted)
        if second == greatest:
            yield Condition("slt", first, greatest, not wanted)
    elif isinstance(first, int):
        yield Condition(test, second, signed(first + 1), not wanted)
    elif isinstance(second, int):
        least, greatest = _ENDS[test]
        yield Condition(test, signed(second - 1), first, not wanted)
        if second == least + 1:
            yield Condition("eq", first, least, wanted)
        if second == greatest:
            yield Condition("eq", first, greatest, not wanted)
        if (test, second) == ("sltu", _SIGN_BIT):
            yield Condition("slt", first, 0, not wanted)


def _equivalents(condition: Condition) -> list[Condition]:
    found = [condition]
    for each in found:
        found += [other for other in _restated(each) if other not in found]
    return found


def set_if(result: Register, condition: Condition) -> Code:
    if (holds := _known(condition)) is not None:
        return load(result, int(holds))
    options: list[Code] = []
    for test, first, second, wanted in _equivalents(condition):
        if test == "eq":
            options += _set_on_equality(result, first, second, wanted)
            continue
        if test == "sltu" and isinstance(first, Register) and (bits := exponent(second)):
            test_of_zero = step("slti", result, result, 1) if wanted else step("slt", result, 0, result)
            options.append(step("srl", result, first, bits) + test_of_zero)
        options.append(compute(test, result, first, second) + ([] if wanted else step("xori", result, result, 1)))
    return shortest(options)


def _set_on_equality(result: Register, first: Value, second: Value, wanted: bool) -> Iterator[Code]:
    """Ways to set a register on whether two values are equal. None uses sltu, which MiSaSiM computes as signed."""
    if not wanted and in_register(first) and in_register(second):
        yield step("slt", SPARE, first, second) + step("slt", result, second, first) + step("or", result, result, SPARE)
    is_ready = second == 0 and in_register(first)
    code, difference = ([], first) if is_ready else (compute("xor", result, first, second), result)
    # Zero is the one number that is below 1 but not below 0, and that is neither below 0 nor above it.
    other = step("slti", result, difference, 1) if wanted else step("slt", result, 0, difference)
    yield code + step("slt", SPARE, difference, 0) + other + step("xor", result, result, SPARE)


def without_sltu(code: Code) -> Code:
    """Replaces each sltu, which MiSaSiM computes as signed, by an slt of the words with their sign bits flipped."""
    signed_code: Code = []
    for name, operands in code:
        if name == "sltu":
            result, first, second = operands
            holders = dict.fromkeys((result, SPARE, OTHER_SPARE))
            left = next(each for each in holders if each != second)
            right = next(each for each in holders if each != left)
            signed_code += step("xori", left, first, _SIGN_BIT) + step("xori", right, second, _SIGN_BIT)
            name, operands = "slt", (result, left, right)
        elif name in ("beq", "bne") and isinstance(target := operands[2], int) and target < 0:
            operands = (*operands[:2], target - (len(signed_code) + 1 - len(code)))
        signed_code += step(name, *operands)
    return signed_code


def _branches(condition: Condition, target: Value) -> Iterator[Code]:
    test, first, second, wanted = condition
    if_equal, if_unequal = ("beq", "bne") if wanted else ("bne", "beq")
    if test == "eq":
        loads, registers = into_registers([first, second])
        yield loads + step(if_equal, *registers, target)
        return
    yield compute(test, SPARE, first, second) + step(if_unequal, SPARE, 0, target)
    if test == "sltu" and isinstance(first, Register) and isinstance(second, int):
        # Below 2**n the high bits are all clear, and from -2**n on they are all set.
        if bits := exponent(second):
            yield step("srl", SPARE, first, bits) + step(if_equal, SPARE, 0, target)
        if exponent(-second):
            yield step("ori", SPARE, first, second) + step(if_unequal, SPARE, first, target)


def branch_if(condition: Condition, target: Value) -> Code:
    """`target` is a label, or a number of instructions counted from the one after this code."""
    if (holds := _known(condition)) is not None:
        if not holds:
            return []
        return step("j", target) if isinstance(target, str) else step("beq", 0, 0, target)
    *before, (name, operands) = shortest([code for each in _equivalents(condition) for code in _branches(each, target)])
    if isinstance(target, int) and target < 0:
        target -= len(before)
    return before + step(name, *operands[:2], target)
