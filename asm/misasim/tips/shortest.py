"""The shortest real code for a computation, given which of its operands are registers, numbers and labels."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from asm.dialect import WORD_MASK, signed
from asm.misasim.dialect import OPERATIONS, held_immediate


class Register(NamedTuple):
    number: int


# A register, a signed word or a label. Where it is read, $0 is the number 0.
Value = Register | int | str
# A load or store has its offset and its base as two operands.
Step = tuple[str, tuple[Value, ...]]
Code = list[Step]

# These stand for registers that the program does not use, until the code is written out.
SPARE, OTHER_SPARE = Register(-1), Register(-2)

_COMMUTATIVE = ("addu", "and", "or", "xor", "nor")
# The second operand that leaves the first as it is.
_NEUTRAL = {"addu": 0, "subu": 0, "and": -1, "or": 0, "xor": 0, "sllv": 0, "srlv": 0, "srav": 0}


def step(name: str, *operands: Value) -> Code:
    return [(name, operands)]


def spares_in(code: Code) -> list[Register]:
    named = {value for _, operands in code for value in operands}
    return [spare for spare in (SPARE, OTHER_SPARE) if spare in named]


def shortest(options: Sequence[Code]) -> Code:
    """Among equals, one that needs no spare register, since a register costs storage; then the first."""
    if len(options) == 1:
        return options[0]
    least = min(map(len, options))
    return min((code for code in options if len(code) == least), key=lambda code: len(spares_in(code)))


def in_register(value: Value) -> bool:
    return isinstance(value, Register) or value == 0


def fits(name: str, operands: Sequence[Value]) -> bool:
    """Whether MiSaSiM has this very instruction, and takes its immediate whole."""
    operation = OPERATIONS[name]
    letters = operation.operands.replace("m", "is")
    if operation.is_extension or len(letters) != len(operands):
        return False
    return all(
        in_register(value)
        if letter in "ds"
        else isinstance(value, str) or (isinstance(value, int) and held_immediate(operation, value)[0] == value)
        for letter, value in zip(letters, operands, strict=True)
    )


def exponent(value: Value) -> int | None:
    """n, if the value is 2**n as an unsigned word."""
    if isinstance(value, int) and (value & WORD_MASK).bit_count() == 1:
        return (value & WORD_MASK).bit_length() - 1
    return None


def load(result: Register, value: Value) -> Code:
    """One instruction loads any word, since ori and addiu keep a decimal immediate whole."""
    if isinstance(value, Register):
        return [] if value == result else step("add", result, value, 0)
    if isinstance(value, str) or fits("addi", (result, 0, value)):
        return step("addi", result, 0, value)
    return step("ori" if value > 0 else "addiu", result, 0, value)


def into_registers(values: Sequence[Value], result: Register = SPARE) -> tuple[Code, list[Value]]:
    """Loads the values that are in no register. `result` serves for one, unless it is itself among them."""
    if all(map(in_register, values)):
        return [], list(values)
    free = [each for each in dict.fromkeys((result, SPARE, OTHER_SPARE)) if each not in values]
    holders = dict(zip(dict.fromkeys(value for value in values if not in_register(value)), free, strict=False))
    code = [each for value, holder in holders.items() for each in load(holder, value)]
    return code, [holders.get(value, value) for value in values]


@cache
def forms_of(name: str, letters: str) -> Sequence[str]:
    """The instructions that compute what this one does, from operands of these kinds."""
    native = OPERATIONS[name].native
    rows = [
        row.name
        for row in OPERATIONS.values()
        if not row.is_extension and (row.native, row.operands) == (native, letters)
    ]
    return sorted(rows, key=lambda row: row.endswith("u") != name.endswith("u"))


def compute(name: str, result: Register, first: Value, second: Value) -> Code:
    """What the instruction `name` computes from two values of any kind."""
    native = OPERATIONS[name].native
    if isinstance(first, int) and isinstance(second, int):
        return load(result, OPERATIONS[name].result(first, second))
    if native in _COMMUTATIVE and not isinstance(first, Register) and not isinstance(second, int):
        first, second = second, first
    if OPERATIONS[name].group == "shift" and isinstance(second, int):
        second %= 32
    if second == _NEUTRAL.get(native) or (first == second and native in ("and", "or")):
        return load(result, first)
    if native == "subu" and isinstance(second, int):
        return compute(name.replace("sub", "add"), result, first, signed(-second))
    options = []
    for letters, sources in (("dss", [first, second]), ("dsi", [first])):
        if forms := forms_of(name, letters):
            loads, registers = into_registers(sources, result)
            operands = [result, *registers, second][:3]
            options += [loads + step(form, *operands) for form in forms if fits(form, operands)]
    if native == "nor" and not in_register(second):
        inverse = compute("or", result, first, second) + step("nor", result, result, 0)
        options.append(load(result, 0) if second == -1 else inverse)
    if native == "subu" and isinstance(second, Register) and not in_register(first):
        options.append(step(name, result, 0, second) + compute("add", result, result, first))
        # Subtracting from a word whose low 31 bits are all set borrows nothing.
        if first in (-1, 2**31 - 1):
            options.append(compute("xor", result, second, first))
    if native == "srav" and first == -1:
        options.append(load(result, -1))
    return shortest(options)


def into_hi_lo(name: str, first: Value, second: Value, result: Register = SPARE) -> Code:
    loads, registers = into_registers([first, second], result)
    return loads + step(name, *registers)


def multiply(result: Register, first: Value, second: Value) -> Code:
    if isinstance(first, int):
        if isinstance(second, int):
            return load(result, signed(first * second))
        first, second = second, first
    options = [into_hi_lo("mult", first, second, result) + step("mflo", result)]
    if second == 0:
        return load(result, 0)
    if isinstance(second, int):
        if second == -1:
            options.append(compute("sub", result, 0, first))
        if (bits := exponent(second)) is not None:
            options.append(compute("sll", result, first, bits))
        if bits := exponent(-second):
            options.append(compute("sll", result, first, bits) + step("sub", result, 0, result))
        shifted = SPARE if result == first else result
        for power, name, sources in (
            (second - 1, "add", (shifted, first)),
            (second + 1, "sub", (shifted, first)),
            (1 - second, "sub", (first, shifted)),
        ):
            if isinstance(first, Register) and (bits := exponent(power)):
                options.append(step("sll", shifted, first, bits) + step(name, result, *sources))
    return shortest(options)


def divide(name: str, take: str, result: Register, first: Value, second: Value) -> Code:
    """As this machine divides. `name` is div or divu, and `take` is mflo for a quotient or mfhi for a remainder."""
    wants_quotient = take == "mflo"
    if first == 0:
        return load(result, 0)
    if isinstance(second, int):
        divisor = second & WORD_MASK if OPERATIONS[name].unsigned else second
        if isinstance(first, int):
            return load(result, OPERATIONS[name].result(first, second, OPERATIONS[take].moves))
        if divisor == -1 or (divisor == 1 and not wants_quotient):
            return multiply(result, first, -1 if wants_quotient else 0)
        # div rounds down, so a shift and a mask are right for negative numbers too.
        if divisor > 0 and (bits := exponent(divisor)) is not None:
            if wants_quotient:
                return compute("sra" if name == "div" else "srl", result, first, bits)
            return compute("and", result, first, divisor - 1)
    return into_hi_lo(name, first, second, result) + step(take, result)


def divide_toward_zero(take: str, result: Register, first: Value, second: Value) -> Code:
    """The signed division of other assemblers, where this machine's div rounds down."""
    wants_quotient = take == "mflo"
    if first == 0 or second in (1, -1):
        return divide("div", take, result, first, second)
    if isinstance(first, int) and isinstance(second, int):
        quotient = abs(first) // abs(second) * (-1 if (first < 0) != (second < 0) else 1)
        return load(result, signed(quotient if wants_quotient else first - quotient * second))
    if isinstance(first, Register) and isinstance(second, int):
        # A negative number rounds up if one less than the divisor is added first.
        size, bits = abs(second), exponent(abs(second))
        bias = result if wants_quotient and result != first else SPARE
        code = step("srl", bias, first, 31) if size == 2 else step("sra", bias, first, 31)
        code += (step("andi", bias, bias, size - 1) if size > 2 else []) + step("add", result, first, bias)
        if bits:
            code += step("sra", result, result, bits) if wants_quotient else step("andi", result, result, size - 1)
        else:
            divisor = SPARE if wants_quotient else OTHER_SPARE
            code += load(divisor, size) + step("div", result, divisor) + step(take, result)
        if wants_quotient:
            return code + (step("sub", result, 0, result) if second < 0 else [])
        return code + step("sub", result, result, SPARE)
    # The spare's sign bit is set if div rounded away from zero: a remainder is left, and the quotient is negative.
    other = result if wants_quotient else OTHER_SPARE
    code = into_hi_lo("div", first, second, result) + step("mfhi", SPARE) + step("sub", other, 0, SPARE)
    code += step("or", SPARE, SPARE, other) + step("mflo", other) + step("and", SPARE, SPARE, other)
    code += step("sra", SPARE, SPARE, 31)
    if not wants_quotient:
        code += compute("and", SPARE, SPARE, second) + step("mfhi", result)
    return code + step("sub", result, result, SPARE)


def absolute(result: Register, value: Value) -> Code:
    if not isinstance(value, Register):
        return load(result, signed(abs(value)) if isinstance(value, int) else value)
    return step("sra", SPARE, value, 31) + step("xor", result, value, SPARE) + step("sub", result, result, SPARE)


def gathered(terms: Sequence[Value]) -> list[Value]:
    """The terms of a sum, with its numbers added up and put last."""
    total = signed(sum(term for term in terms if isinstance(term, int)))
    return [*(term for term in terms if not isinstance(term, int)), *([total] if total else [])]


def access(name: str, value: Value, address: Sequence[Value]) -> Code:
    """A load or store at the sum of one to three values, of which at most two are registers."""
    terms = gathered(address)
    offset = next((term for term in terms if not isinstance(term, Register)), 0)
    if offset:
        terms.remove(offset)
    holder = value if isinstance(value, Register) and OPERATIONS[name].group == "load" else SPARE
    code, [base] = (compute("add", holder, *terms), [holder]) if terms[1:] else into_registers(terms or [0], holder)
    loads, [value, _] = into_registers([value, base])
    return code + loads + step(name, value, offset, base)
