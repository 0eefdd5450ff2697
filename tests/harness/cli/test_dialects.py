"""A teacher's cases and puzzles in the standard dialects, and how the dialect is chosen."""

import json

import pytest

import harness
from harness.assignments.registry import parse_rubric
from harness.model.rubric import rubric_text
from harness.support.errors import InputError
from tests.classes import grades, write_tree
from tests.support import msweep

PART = '[[part]]\nname = "p"\nfile = "p.s"\npoints = 10\n'
EXIT = "li $v0, 10\nsyscall\n"
PRINT_FLOAT = f"main: li $v0, 2\nsyscall\n{EXIT}"


@pytest.fixture
def graded(tmp_path):
    def grade(source, case, keys="", dialect="mars", **files):
        rubric = f'dialect = "{dialect}"\n{PART}{keys}\n[[part.case]]\n{case}\n'
        write_tree(tmp_path, {"r.toml": rubric, "p.s": source, **files})
        done = msweep("grade", "p.s", "--rubric", "r.toml", cwd=tmp_path)
        assert done.returncode in (0, 1), done.stderr
        return "" if done.returncode == 0 else done.stdout

    return grade


@pytest.mark.parametrize("dialect", ["mars", "spim"])
def test_the_console_and_the_status(graded, dialect):
    source = "main: li $v0, 5\nsyscall\nmove $a0, $v0\nli $v0, 1\nsyscall\nli $v0, 17\nsyscall\n"
    assert not graded(source, 'stdin = "7\\n"\nstdout = "7"\nexit = 7', dialect=dialect)
    assert "exit status is 7" in graded(source, 'stdin = "7\\n"\nexit = 0', dialect=dialect)
    assert "printed by line 5" in graded(source, 'stdin = "7\\n"\nstdout = "8"', dialect=dialect)


def test_labels_hold_words_and_text(graded):
    source = f".data\nodd: .byte 1\ntext: .space 8\nn: .word 0\n.text\nmain: lw $t0, n\nsb $t0, text\n{EXIT}"
    assert not graded(source, 'given = { n = 65 }\nexpect = { text = "A", n = 65 }')
    assert 'text is "B", and should be "A"' in graded(source, 'given = { n = 66 }\nexpect = { text = "A" }')


@pytest.mark.parametrize(
    ("body", "said"),
    [("", ""), ("li $s1, 0", "$s1 changed"), ("addi $sp, $sp, -4", "changed"), (EXIT, "ended the run, instead")],
)
def test_a_call_must_return_as_it_should(graded, body, said):
    source = f'.data\n.asciiz "ab"\n.text\nf: lw $v0, 4($a0)\n{body}\njr $ra\n'
    report = graded(source, 'call = "f"\narguments = [[3, 10]]\nreturns = 10')
    assert said in report and bool(said) == bool(report)


def test_a_staff_main_and_an_included_file(graded):
    staff = f'.data\ns: .asciiz "main"\n.text\nmain: la $a0, s\njal show\n{EXIT}'
    macros = ".macro print\nli $v0, 4\nsyscall\n.end_macro\n"
    source = f'.include "m.s"\nmain: {EXIT}show: print\njr $ra\n'
    assert not graded(source, 'stdout = "main"', 'with = ["d.s", "m.s"]', **{"d.s": staff, "m.s": macros})


@pytest.mark.parametrize(
    ("ban", "said"),
    [
        ("pseudo", "la, a pseudo-instruction, is banned"),
        ("la", "la is banned"),
        ("lui", ""),
        ("$at", ""),
        ("$t0", "$t0"),
    ],
)
def test_a_ban_is_on_what_is_written(graded, ban, said):
    report = graded("main: la $t0, main\njr $ra\n", "exit = 0", f'ban = ["{ban}"]')
    assert said in report and bool(said) == bool(report)


def test_a_case_has_only_its_own_files(graded, tmp_path):
    def opened(label, flags):
        return f"la $a0, {label}\nli $a1, {flags}\nli $v0, 13\nsyscall\nmove $a0, $v0\nla $a1, text\n"

    data = '.data\nfrom: .asciiz "in.txt"\nto: .asciiz "out.txt"\ntext: .space 8\n.text\nmain: '
    source = f"{data}{opened('from', 0)}li $a2, 8\nli $v0, 14\nsyscall\nmove $a2, $v0\n{opened('to', 1)}"
    source += f"li $v0, 15\nsyscall\n{EXIT}"
    writes = 'writes = { "out.txt" = "abc" }'
    assert not graded(source, f'files = ["in.txt"]\n{writes}', **{"in.txt": "abc"})
    assert "The file out.txt" in graded(source, writes)
    assert not (tmp_path / "out.txt").exists()


def test_a_puzzle_is_reached_by_swi(tmp_path):
    puzzle = """\
from harness import Puzzle, interrupt

class Twice(Puzzle):
    def draw(self, random):
        return [random.randrange(1, 100)]

    @interrupt(600, gives=[8])
    def ask(self):
        return self.field[0]

    def verdict(self):
        return None if self.register(9) == 2 * self.field[0] else "No."
"""
    write_tree(tmp_path, {"t.py": puzzle, "p.s": f"main: swi 600\nmul $t1, $t0, 2\nli $v0, 1\nsyscall\n{EXIT}"})
    result = harness.grade(tmp_path / "p.s", puzzle=tmp_path / "t.py", dialect="mars", trials=5)
    assert result["score"] == result["max_score"] > 0
    (tmp_path / "p.s").write_text(f"main: swi 600\n{EXIT}")
    assert "--dialect mars" in msweep("grade", "p.s", "--puzzle", "t.py", "--dialect", "mars", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    "text", ["", 'puzzle = "median"', f'{PART}dialect = "mars"\n[[part.case]]\nexpect = {{ a = 1 }}']
)
def test_the_dialect_is_stored_and_a_measurement_depends_on_it(text):
    rubrics = [parse_rubric(text, dialect=name) for name in ("misasim", "mars", "spim")]
    kinds = [parse_rubric(rubric_text(rubric)).kind_in("mips") for rubric in rubrics]
    assert [kind.for_building().puzzle.staging.dialect for kind in kinds] == ["misasim", "mars", "spim"]
    assert len({json.dumps(kind.depends_on()) for kind in kinds}) == 3


def test_a_class_keeps_its_dialect_until_it_is_given_another(tmp_path):
    write_tree(
        tmp_path, {"r.toml": f'dialect = "spim"\n{PART}[[part.case]]\nstdout = "0.0"', "in/a_1_1_p.s": PRINT_FLOAT}
    )
    for options, total in ((("--rubric", "r.toml"), 0), (("--dialect", "mars"), 10), ((), 10)):
        done = msweep("class", "in", "--out", "out", *options, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        assert float(grades(tmp_path / "out")["1"]["total"]) == total


def test_an_unknown_dialect_is_refused():
    with pytest.raises(InputError, match="dialect must be"):
        harness.assemble("p.s", dialect="rars")
