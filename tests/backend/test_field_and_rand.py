import ctypes
import platform
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.field import Field, FieldError, parse_field
from backend.rand import glibc, macos, msvc


@given(st.integers(0, 2**64 - 1))
def test_both_forms_of_a_field_read_back(mines):
    field = Field(mines)
    rows = "\n".join(" ".join(field.text()[start : start + 8]) for start in range(0, 64, 8))
    assert parse_field(field.hex()) == parse_field(field.text()) == parse_field(rows) == field


def test_bit_i_is_square_i():
    assert parse_field("0x0000000000000002").text() == ".*" + "." * 62


@pytest.mark.parametrize(("text", "words"), [("." * 63, "not 63"), ("0x12", "16 hex"), ("." * 63 + "x", "'x'")])
def test_a_bad_field_says_why(text, words):
    with pytest.raises(FieldError, match=words):
        parse_field(text)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="compares with the real glibc")
@given(st.integers(0, 2**32 - 1) | st.sampled_from([0, 2**31 - 1, 2**31, 2**32 - 1]))
def test_our_glibc_rand_gives_the_real_ones_numbers(seed):
    libc = ctypes.CDLL(None)
    libc.srand(ctypes.c_uint(seed))
    assert list(islice(glibc(seed), 70)) == [libc.rand() for _ in range(70)]


def test_the_other_generators_give_their_published_values():
    assert next(islice(macos(1), 9999, None)) == 1043618065
    assert list(islice(msvc(1), 3)) == [41, 18467, 6334]
