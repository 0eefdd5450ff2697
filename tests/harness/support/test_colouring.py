import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.support import syntax
from harness.support.syntax import CLASSES, coloured_lines

TEMPLATES = Path(syntax.__file__).with_name("templates")
BITS = [*"\n\r\t\f \"'\\#(){}:;$.-é\0", "/*", "*/", "//", '"""', "int f", "def ", "0x1F", "#if 0", "add"]


def coloured(source, language):
    lines = coloured_lines(source, language)
    return [{text.strip(): name.removeprefix("code-") for name, text in line if name} for line in lines]


def test_assembly_is_coloured_by_the_place_of_each_word():
    assert coloured("Loop: bne $1, $0, Loop # it's $2\nA: .word -5", "mips") == [
        {"Loop:": "name", "bne": "keyword", "$1": "register", "$0": "register", "# it's $2": "comment"},
        {"A:": "name", ".word": "directive", "-5": "number"},
    ]


def test_c_comments_run_over_lines_and_do_not_start_in_strings():
    assert coloured('/* a\nint */ return f("/*", 12);', "c") == [
        {"/* a": "comment"},
        {"int */": "comment", "return": "keyword", '"/*"': "string", "12": "number"},
    ]


def test_python_strings_run_over_lines():
    assert coloured('def f():\n  """a\n  # if"""  # b', "python") == [
        {"def": "keyword", "f": "name"},
        {'"""a': "string"},
        {'# if"""': "string", "# b": "comment"},
    ]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(BITS), max_size=30).map("".join), st.sampled_from(["c", "python", "mips"]))
def test_colouring_keeps_every_character_on_its_line(source, language):
    lines = coloured_lines(source, language)
    assert ["".join(text for _, text in line) for line in lines] == source.split("\n")
    assert {name for line in lines for name, _ in line} <= {"", *CLASSES.values()}


def test_code_past_the_limits_of_colouring_stays_plain():
    assert coloured("int f(" * 100 + "// a", "c") == [{"// a": "comment"}]
    lines = coloured("return 1;\n" * 10_000 + "return 2; // b", "c")
    assert lines[0] == {"return": "keyword", "1": "number"}
    assert lines[-1] == {"// b": "comment"}


def luminance(colour):
    channels = [int(colour[at : at + 2], 16) / 255 for at in (0, 2, 4)]
    linear = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", [0, 1], ids=["light", "dark"])
def test_every_colour_of_code_has_enough_contrast(scheme):
    inks, base = ((TEMPLATES / name).read_text().split("@media")[scheme] for name in ("colouring.css", "base.css"))
    colours = dict(re.findall(r"\.([\w-]+) \{ color: #(\w{6})", inks))
    grounds = re.findall(r"--(?:page|panel): #(\w{6})", base)
    assert set(colours) == set(CLASSES.values()) and len(grounds) == 2
    for colour in colours.values():
        for ground in grounds:
            darker, lighter = sorted(map(luminance, (colour, ground)))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5
