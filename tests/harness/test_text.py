import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.errors import InputError
from harness.text import decode, one_line
from tests.support import FIXTURES, ROOT

SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "Latin-1": lambda text: text.encode("latin-1", "replace"),
    "non-breaking spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "tabs, no last newline": lambda text: text.replace("    ", "\t").rstrip().encode(),
}
COMMENT = "caf\u00e9 \U0001f4a3 \u2028 \x0c end"


def outcome(path):
    [part] = harness.grade(path, trials=3, seed=1)["parts"]
    return part | {"file": None}


@pytest.mark.parametrize("form", SAVED_AS)
def test_assembly_grades_the_same_however_it_was_saved(form, tmp_path):
    source = f"# {COMMENT}\n" + (ROOT / "solvers" / "baseline.asm").read_text()
    path = tmp_path / "my work.ASM"
    path.write_bytes(SAVED_AS[form](source))
    assert outcome(path) == outcome("baseline.asm")


@pytest.mark.parametrize(
    ("name", "comment", "original"),
    [("My Solver.C", "//", ROOT / "solvers" / "one-square.c"), ("x y.PY", "#", FIXTURES / "solvers" / "one_square.py")],
)
def test_so_do_c_and_python(name, comment, original, tmp_path):
    source = f"{comment} {COMMENT}\n{original.read_text()}".replace(" ", "\u00a0")
    (tmp_path / name).write_bytes(SAVED_AS["UTF-16"](source))
    assert outcome(tmp_path / name)["score"] == 25


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"", "empty"), (b"\xef\xbb\xbf \n", "empty"), (b"%PDF-1.7", "a PDF"), (bytes(range(256)), "binary")],
)
def test_what_is_not_source_is_named(data, words):
    with pytest.raises(InputError, match=words):
        decode(data, "P1-2.asm")


@given(st.text())
def test_a_name_cannot_steer_the_terminal(text):
    assert not any(ord(each) < 32 or 127 <= ord(each) < 160 for each in one_line(text))


def test_a_latin_1_character_in_a_c_literal_stays_one_byte(tmp_path):
    source = "/* it's caf\u00e9 */ char dot = '\u00b7', dots[2] = \"\u00b7\u00b7\";\n"
    (tmp_path / "P1-1.c").write_bytes((source + (ROOT / "solvers" / "one-square.c").read_text()).encode("latin-1"))
    assert outcome(tmp_path / "P1-1.c")["score"] == 25
