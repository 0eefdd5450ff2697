import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.intake.solvers import source_text
from harness.support.errors import InputError
from harness.support.text import decode, one_line
from tests.support import FIXTURES, ROOT

SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "UTF-16, low byte first, without a mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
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
def test_c_and_python_grade_the_same_however_they_were_saved(name, comment, original, tmp_path):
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "jr $31\n",
        "trials = 5\n",
        "0x78008508b8010212\n",
        "..*.....\n" * 8,
        "student,points,comment\nJos\u00e9,2,\u201ctr\u00e8s bien\u201d \u2013 5 \u20ac\n",
        f"{'#' * 79}\n" * 8 + "# Zo\u00eb M\u00fcller\naddi $1, $0, 1\njr $31\n",
    ],
)
def test_short_text_and_text_full_of_punctuation_read_the_same_in_every_encoding(text, encoding):
    assert decode(text.encode(encoding), "a file") == text


def test_rare_characters_in_one_comment_do_not_hide_that_a_file_is_utf_8():
    source = "# \u7f20\u6b65\u8c41\u7736\n" + (ROOT / "solvers" / "baseline.asm").read_text()
    assert decode(source.encode(), "P1-2.asm") == source


def test_a_tiny_board_in_ascii_is_read():
    assert decode(b".*\n*.\n", "a file") == ".*\n*.\n"


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis", "utf-8"])
def test_a_comment_in_an_encoding_that_is_not_promised_changes_no_grade(encoding, tmp_path):
    # Each of these has a byte that Windows-1252 leaves undefined, and the last byte makes the UTF-8 invalid.
    comment = "# \u4e90\u3001\u201d".encode(encoding, "ignore") + b" \xe9\n"
    (tmp_path / "P1-2.asm").write_bytes(comment + (ROOT / "solvers" / "baseline.asm").read_bytes())
    assert outcome(tmp_path / "P1-2.asm") == outcome("baseline.asm")


def test_only_the_literals_of_c_in_windows_1252_are_respelled():
    source = "// it's 5 \u20ac\nchar euro = '\u20ac', *pair = \"\u00e91\u00a0\";\n"
    respelled = "// it's 5 \u20ac\nchar euro = '\\200', *pair = \"\\3511\\240\";\n"
    assert source_text(source.encode("cp1252"), "P1-1.c") == respelled
    assert source_text(source.encode(), "P1-1.c") == source.replace("\u00a0", " ")


@pytest.mark.parametrize("padding", [b"\x1a", b"\x00" * 300])
def test_what_old_editors_pad_a_short_file_with_is_dropped(padding):
    assert decode(b"jr $31\n" + padding, "P1-2.asm") == "jr $31\n"


def test_a_c_literal_keeps_its_bytes_in_an_encoding_of_several_bytes_a_character():
    source = '// 地雷の数を表示する\nchar *title = "表";\n'
    assert source_text(source.encode("cp932"), "P1-1.c") == source.replace('"表"', '"\\225\\134"')
