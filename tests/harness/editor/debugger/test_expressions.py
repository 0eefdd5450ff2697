from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asm.dialect import signed
from asm.machine.machine import Machine
from asm.misasim.assembler import assemble
from harness.editor.debugger.expressions import condition, parse
from harness.languages.assembly.places import Comparison
from harness.support.errors import InputError

SOURCE = ".data\nT: .word 7, -2, 0x01FF\nU: .alloc 1\n.text\nGo: addi $1, $0, 4\naddi $8, $0, -7\nmult $1, $8\nj Go\n"
PROGRAM = assemble(SOURCE).program


@pytest.fixture(scope="module")
def machine():
    machine = Machine(PROGRAM, {})
    machine.advance(3)
    return machine


def test_each_form_of_expression_has_its_value(machine):
    values = {
        "$8": -7, "$t0": -7, "$9": None, "Lo": -28, "$hi": -1, "pc": 1012, "Go": 1000, "T + 4": 5004,
        "T[2]": 511, "T[$1 - 3]": -2, "T($1)": -2, "*T": 7, "*(T + $1)": -2, "5004($1)": 511, "-4(U)": 511,
        "byte(T + 8)": 255, "byte(T + $1 + 5)": 1, "U[0]": None, "*-4": None, "*0x7FFFFFFF": None, "T[$9]": None,
        "sbyte(T + 8)": -1, "sbyte(T)": 7, "sbyte(U)": None,
        "$8 / 2": -4, "$8 % 2": 1, "1 / 0": None, "0xFFFFFFFF": -1, "0x7FFFFFFF + 1": -(2**31), "1 << 33": 2,
        "$1 & 3 == 0": 1, "1 + 2 * 3": 7, "8 - 2 - 1": 5, "$1 -1": 3, "-$1": -4, "!$1": 0, "~0": -1,
        "$9 && 0": 0, "$9 || $1": 1, "$9 && $1": None, "$1 && $8": 1, "$9 != 1": None,
    }  # fmt: skip
    assert {text: parse(text, PROGRAM).value(machine) for text in values} == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os')", "There is no label __import__"),
        ("go", "Did you mean Go"),
        ("$32", r"no register \$32"),
        ("T[1", "Expected ']' at the end"),
        ("1 2", "Expected an operator, not '2'"),
        ("", "Expected a register, a label or a number at the end"),
        ("9" * 30, "does not fit in 32 bits"),
        ("(" * 10**6, "at most 200 characters"),
        ("(" * 200, "at the end"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_expression_says_what_is_wrong(text, message):
    with pytest.raises(InputError, match=message):
        parse(text, PROGRAM)


@given(
    st.lists(st.sampled_from([*"()[]*-+~!<>=&|/%,$ \n\U0001f4a3٣", "T", "$1", "$9", "5", "byte", "0x"]), max_size=12)
)
def test_any_text_is_a_word_undefined_or_refused(machine, pieces):
    with suppress(InputError):
        value = parse("".join(pieces), PROGRAM).value(machine)
        assert value is None or (type(value) is int and signed(value) == value)


@given(st.sampled_from(["==", "!=", "<", "<=", ">", ">="]), st.integers(-9, -5), st.booleans())
def test_a_plain_comparison_is_left_to_the_guest_and_means_the_same(machine, sign, number, is_mirrored):
    text = f"{number} {sign} $8" if is_mirrored else f"$8 {sign} {number}"
    fast, slow = condition(text, PROGRAM), condition(f"1 && {text}", PROGRAM)
    assert isinstance(fast, Comparison) and not isinstance(slow, Comparison)
    assert fast(machine) == slow(machine)
