import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.assignments.registry import parse_rubric
from harness.model.parts import Part
from harness.model.rubric import rubric_text
from harness.style import mips
from harness.style.findings import part_findings
from harness.support.errors import InputError
from tests.classes import BASELINE, OPENS_A_MINE, call, write_tree
from tests.harness.reports.pages.conftest import show, tab  # noqa: F401
from tests.support import FIXTURES, ROOT

RUBRIC = parse_rubric("")
PARTS = {"mips": "P1-2", "c": "P1-1", "python": "P1-1"}
CONSOLE = (FIXTURES / "console" / "apsc143project.c").read_text()
RIGHT_LINE = (FIXTURES / "cases" / "c" / "style-right-line.c").read_text()
UNTIDY = (FIXTURES / "similarity" / "development" / "asm" / "s08.asm").read_text()


def findings(source, language, part=None):
    name = part or PARTS[language]
    return part_findings(RUBRIC.kind(name), Part(name, "file", language, source))


def places(source, language, item, part=None):
    return [(each.first_line, each.last_line) for each in findings(source, language, part) if each.item == item]


def c_function(name, lines, comment=""):
    return f"{comment}int {name}(int a) {{\n" + "    a++;\n" * lines + "    return a;\n}\n"


@pytest.mark.parametrize("name", ["baseline.asm", "tuned.asm", "one-square.c"])
def test_a_bundled_solver_has_no_finding_on_style(name):
    assert findings((ROOT / "solvers" / name).read_text(), "c" if name.endswith(".c") else "mips") == ()


# Each source, the item that it must suggest, and where.
FOUND = {
    "no header in C": ("c", "#include <stdio.h>\nint a;\n", "header", [(1, 1)]),
    "a header after the includes": ("c", "#include <stdio.h>\n// Ann's solver\nint a;\n", "header", []),
    "a docstring as the header": ("python", '"""A solver."""\nx = 1\n', "header", []),
    "a shebang is no header": ("python", "#!/usr/bin/python3\nx = 1\n", "header", [(1, 1)]),
    "a blank name": ("mips", "# Solver\n# Name:\n# Date:\njr $31\n", "header", [(2, 2)]),
    "a name on the next line": ("mips", "# Name:\n# Ann Example\njr $31\n", "header", []),
    "no comments": ("mips", "# Top\n" + "add $1, $1, $2\n" * 30, "comments", [(2, 31)]),
    "rows of dashes are no comments": ("mips", "# Top\n" + "add $1, $1, $2 # ---\n" * 30, "comments", [(2, 31)]),
    "a bare stretch": ("mips", "add $1, $1, $2 # why\n" * 20 + "add $1, $1, $2\n" * 26, "comments", [(21, 46)]),
    "a table is no stretch": ("mips", "add $1, $1, $2 # why\n" * 20 + ".word 1\n" * 40, "comments", []),
    "bare functions": ("c", c_function("f", 8) + c_function("g", 8), "function-comments", [(1, 1), (12, 12)]),
    "explained functions": ("c", c_function("f", 8, "// Adds.\n") + c_function("g", 8), "function-comments", []),
    "ragged C": ("c", "f() {\n" + " a;\n b;\n   c;\n" * 3 + "}\n", "indentation", [(4, 4), (7, 7), (10, 10)]),
    "a right line among stray ones": ("c", RIGHT_LINE, "indentation", [(11, 13)]),
    "most lines too far in": (
        "c", c_function("g", 8) + "f() {\n    a;\n" + "      b;\n" * 3 + "}\n", "indentation", [(14, 16)]
    ),
    "a right body under a stray if": (
        "c", "f() {\n" + "  a;\n  a;\n    if (a) {\n    b;\n    }\n" * 3 + "}\n", "indentation",
        [(4, 4), (9, 9), (14, 14)],
    ),
    "tabs among spaces": ("c", "void f() {\n" + "    a();\n\tb();\n" * 4 + "}\n", "indentation", []),
    "a long line": ("python", "x = 1\ny = " + "1 + " * 40 + "1\n", "long-lines", [(2, 2)]),
    "a long function": ("c", c_function("solver", 90), "long-functions", [(1, 93)]),
    "code in comments": ("c", "int a;\n// a = 1;\n// f(a);\n// return a;\n", "dead-code", [(2, 4)]),
    "prose in comments": ("mips", "# add $3 to $4\n# or else stop\n# and so on\njr $31\n", "dead-code", []),
    "if 0": ("c", "int a;\n#if 0\nint b;\nint c;\nint d;\n#endif\n", "dead-code", [(3, 5)]),
    "after a return": ("python", "def solver(n):\n    return 1\n    n += 1\n", "dead-code", [(3, 3)]),
    "a return under an if": ("c", "void solver(int a) {\n  if (a)\n    return;\n  a++;\n}\n", "dead-code", []),
    "an unused function": ("c", "void idle() {}\nvoid solver(int a) {}\n", "dead-code", [(1, 1)]),
    "an unused routine": ("mips", "jr $31\nOld: add $1, $0, $0\njr $31\n", "dead-code", [(2, 3)]),
    "a used routine": ("mips", "jal Sub\njr $31\nSub: add $1, $0, $0\njr $31\n", "dead-code", []),
    "a computed jump": ("mips", "addi $1, $0, A\njr $1\nA: j A\nadd $1, $0, $0\n", "dead-code", []),
    "C that does not build": ("c", 'void f( {\n"open\n' + "a = = 1;\n" * 30, "comments", [(1, 32)]),
    "Python that does not build": ("python", "def (:\n" + "  x = = 1\n" * 30, "comments", [(1, 31)]),
}  # fmt: skip


@pytest.mark.parametrize("name", FOUND)
def test_style_findings_stand_on_the_lines_that_show_them(name):
    language, source, item, expected = FOUND[name]
    assert places(source, language, item) == expected


def test_a_cs50_file_from_the_courses_own_starter_needs_no_header():
    rest = "class Sentence:\n    pass\n"
    assert not findings(f"import random\n\n\nclass Minesweeper():\n    pass\n{rest}", "python", "cs50")
    assert places(rest, "python", "header", "cs50")


def test_the_comments_of_the_starter_earn_no_credit_for_style():
    [shell] = RUBRIC.kind("P1-2").starter_files().values()
    assert places(shell + "add $7, $7, $7\n" * 20, "mips", "comments")
    assert not places(shell.replace("#", "# my") + "add $7, $7, $7\n" * 20, "mips", "comments")


def test_an_untouched_starter_is_blamed_at_most_for_its_header():
    for kind in RUBRIC.kinds:
        for name, text in kind.starter_files().items():
            language = {".c": "c", ".py": "python", ".asm": "mips"}.get(Path(name).suffix)
            assert not language or {each.item for each in findings(text, language, kind.name)} <= {"header"}, name


def test_the_console_game_must_keep_the_required_function_headers():
    def messages(source):
        return [each.message for each in findings(source, "c", "console") if each.item == "required-headers"]

    assert messages(CONSOLE) == []
    assert messages(CONSOLE.replace("void flag(", "int flag(")) == [
        "The handout fixes this header as void flag(int row, int col)."
    ]
    assert messages(CONSOLE.replace("checkWin", "won")) == ["The required function int checkWin() is missing."]


PIECES = st.sampled_from([
    *"\n\n\n\t {}();:#\"'\\\f\x00\u2028é", "/*", "*/", "//", '"""', "def f(a):", "int f(int a)", "return;", "#if 0",
    "#endif", "jal A", "A:", "jr $31", "add $1, $2, $3", ".word A", "Name:", "@x", "else", "void flag(", "x" * 130,
])  # fmt: skip


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(PIECES, max_size=80).map("".join))
def test_any_text_gives_findings_in_order_within_the_file_that_name_an_item(source):
    for kind in RUBRIC.kinds:
        for language in kind.languages:
            found = findings(source, language, kind.name)
            assert [each.first_line for each in found] == sorted(each.first_line for each in found)
            assert all(1 <= each.first_line <= each.last_line <= source.count("\n") + 1 for each in found)
            assert {each.item for each in found} <= {item.key for item in kind.style_items}
            assert all(each.message.isprintable() for each in found)


def test_the_default_style_items_share_out_the_style_points():
    rubric = parse_rubric("".join(f"[{kind.table_name}]\nstyle_points = 20\n" for kind in RUBRIC.kinds))
    assert [sum(item.points for item in kind.style_items) for kind in rubric.kinds] == [20] * len(rubric.kinds)


def test_style_items_of_the_rubric_replace_the_defaults_and_survive_being_written():
    item = '[[p1-2.style]]\nkey = "labels"\ntitle = "Labels like \\"L1\\""\npoints = 1.5\n'
    rubric = parse_rubric(f"[p1-1]\nstyle = []\n[p1-2]\nstyle_points = 5\n{item}")
    assert rubric.kind("P1-2").style_items == (("labels", 'Labels like "L1"', 1.5),)
    assert rubric.kind("P1-1").style_items == ()
    assert parse_rubric(rubric_text(rubric)) == rubric


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("style = 5", "the points for style are style_points"),
        ('style = [{ key = "a", title = "A" }]', "item 1 of p1-2.style: it has no points"),
        ('style = [{ key = "a", title = "A", points = -1 }]', "without the minus sign"),
        ('style = [{ key = "a", title = "A", points = 6 }]', "style_points is 5"),
        ('style = [{ key = "a", titel = "A", points = 1 }]', "did you mean title"),
        ('style = [{ key = "a", title = "A", points = 1 }, { key = "a", title = "B", points = 1 }]', "earlier item"),
    ],
)
def test_a_wrong_style_item_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_rubric(f"[p1-2]\nstyle_points = 5\n{text}")


def test_grade_and_class_feedback_show_the_same_findings_at_no_cost(tmp_path, show):  # noqa: F811
    files = {"in/ann/P1-2.asm": UNTIDY, "bare.asm": "\n".join(line.partition("#")[0] for line in UNTIDY.split("\n"))}
    write_tree(tmp_path, files)
    file, options = tmp_path / "in/ann/P1-2.asm", ("--trials", 2, "--seed", 1)
    expected = findings(UNTIDY, "mips")
    text = call("grade", file, *options, "--html", tmp_path / "grade.html")
    part, bare = (
        json.loads(call("grade", each, *options, "--format", "json"))["parts"][0]
        for each in (file, tmp_path / "bare.asm")
    )
    call("class", tmp_path / "in", "--out", tmp_path / "out", *options)
    assert part["score"] == bare["score"] and part["style_findings"] != bare["style_findings"]
    stored = json.loads((tmp_path / "out/results/ann.json").read_text())["parts"][0]
    assert part["style_findings"] == stored["style_findings"] == [each._asdict() for each in expected]
    assert 'line 3: "Name:" is blank in the header.' in text
    assert all(f"{each.place}: {each.message}" in (tmp_path / "out/feedback/ann.txt").read_text() for each in expected)
    for name in ("grade.html", "out/feedback/ann.html"):
        page = show((tmp_path / name).read_text())
        assert page.locator("#style-1 .message").all_inner_texts() == [each.message for each in expected]


def test_a_failing_part_gives_style_one_line_and_a_tidy_one_none(tmp_path):
    write_tree(tmp_path, {"bad.asm": OPENS_A_MINE, "good.asm": BASELINE})
    assert "\nStyle: 1 note, at no cost; --html lists it.\n" in call("grade", tmp_path / "bad.asm", "--trials", 2)
    assert "Style" not in call("grade", tmp_path / "good.asm", "--trials", 2)
    assert "style_findings" not in call("run", tmp_path / "bad.asm", "--format", "json")


def test_the_character_hash_starts_no_comment():
    (line,) = mips.lines_of("addi $1, $0, '#'  # a mine")
    assert (line.code, line.comment) == ("addi $1, $0, '#'", "a mine")
