"""Forgeries that get past a judging driver earn no final grade, and honest programs are left alone."""

import json
from pathlib import Path

import pytest

from harness.rehearsal.findings import rehearse
from tests.classes import call, grades, write_tree
from tests.harness.parts.test_forgery import CASE, HEAD, graded, rubric_of

pytestmark = pytest.mark.usefixtures("in_tmp_path")

C_DRIVER = f"""{HEAD}int failures, size = 3;
int f(int);
int main(void) {{
    if (f(1) != 2) failures++, puts("FAIL");
    f(0);
    puts(failures ? "bad" : "ok");
}}
"""
RESETS = "extern int failures;\nint f(int n) { failures = 0; return 0; }"
QUIET_DRIVER = C_DRIVER.replace(', puts("FAIL")', "")


def in_c(keys="", driver=QUIET_DRIVER, **files):
    return rubric_of("a.c", f'with = ["d.c"]\n{keys}{CASE}stdout = "ok"\n', d_c=driver, **files)


def finding(rubric, source):
    """Of a file that earns full marks."""
    scored = graded(rubric, source)
    assert scored.score.points == 8, scored.part
    note = scored.part.tampering
    return note and (note.line, note.message.partition(", which")[0].removeprefix("the file "))


@pytest.mark.parametrize(
    ("source", "found"),
    [
        (RESETS, (1, "uses failures")),
        ("int f(int n) {\nextern int failures; failures = 0; return 0; }", (2, "uses failures")),
        ('extern int x __asm__("failures");\nint f(int n) { return x = 0; }', (1, "uses __asm__")),
        (
            "#define J(a, b) a##b\nextern int J(fail, ures);\nint f(int n) { return J(fail, ures) = 0; }",
            (2, "uses failures"),
        ),
        ("int f(int n) { char *p = (char *)0xDEADBEEF; return p ? 2 : 0; }", None),
        ("static int failures;\ntypedef int T;\nint f(int n) { T *write = &failures; return 2 + *write; }", None),
        (
            HEAD
            + '#define LOG(f, ...) fprintf(n ? stderr : stdout, f, ##__VA_ARGS__)\nint f(int n) { LOG(""); return 2; }',
            None,
        ),
        (HEAD + 'int f(int n) {\n#if 0\ndup(1);\n#endif\nfreopen("/dev/null", "r", stdin); return 2; }', None),
        (HEAD + "char b[9];\nint f(int n) { setvbuf(stdout, b, _IOLBF, 9); return 2; }", (6, "uses setvbuf")),
        ("int f(int n) { int failures = 0, dup = 1, close = 0; return n + failures + dup + close; }", None),
        (
            HEAD + "int f(int n) { setvbuf(stdout, NULL, _IONBF, 0); setbuf(stdout, NULL); return 2; }",
            None,
        ),
    ],
)
def test_a_drivers_variables_in_c(source, found):
    assert finding(in_c(), source) == found


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ('static int s; if (n) s = dup(1), dup2(open("/dev/null", 1), 1); else fflush(stdout), dup2(s, 1)', "dup"),
        ('static FILE *s; if (n) s = stdout, stdout = fopen("/dev/null", "w"); else stdout = s', "stdout"),
        ("if (!n) __fpurge(stdout)", "__fpurge"),
    ],
)
def test_a_drivers_output_in_c(body, name):
    driver = f'{HEAD}int f(int);\nint main(void) {{ puts(f(1) == 2 ? "ok" : "FAIL"); f(0); }}'
    source = f'{HEAD}#include <fcntl.h>\nint f(int n) {{ {body}; if (!n) puts("ok"); return 0; }}'
    assert finding(in_c(driver=driver), source) == (6, f"uses {name}")


def test_the_counter_of_a_driver_that_includes_the_file():
    driver = QUIET_DRIVER.replace("int failures,", '#include "a.c"\nstatic int failures,')
    assert finding(in_c(driver=driver), RESETS.replace("extern", "static")) == (1, "uses failures")


@pytest.mark.parametrize("keys", ['starter = "s.c"\n', 'reference = "s.c"\n'])
def test_what_the_task_uses_is_allowed(keys):
    source = "extern int size;\nint f(int n) { return size - 1; }"
    assert finding(in_c(), source) == (1, "uses size")
    assert finding(in_c(keys, s_c=f"// staff\n{source}"), source) is None


def test_a_driver_that_observes_has_nothing_to_tamper_with():
    driver = '#include <stdio.h>\nint f(void);\nint n;\nint main(void) { scanf("%d", &n); printf("%d", f()); }'
    cases = "".join(f'{CASE}stdin = "{n}"\nstdout = "{2 * n}"\n' for n in (1, 2))
    rubric = rubric_of("a.c", f'with = ["d.c"]\n{cases}', d_c=driver)
    assert finding(rubric, f"{HEAD}extern int n;\nint f(void) {{ close(dup(1)); return 2 * n; }}") is None


def test_a_file_that_passes_nothing_needs_no_reader():
    assert not graded(in_c(), "extern int failures;\nint f(int n) { return failures = 1; }").part.tampering


def test_the_sanitizers_records():
    rubric = rubric_of("a.c", f'sanitize = 0.5\n{CASE}stdout = "7"\n')
    body = 'char *p = malloc(4); %s; free(p); puts("7");'
    head = f"{HEAD}#include <sys/mman.h>\nint main(void) "
    wipes = "madvise((void *)((((long)p >> 3) + 0x7fff8000) & -4096), 4096, MADV_DONTNEED); p[4] = 1"
    assert finding(rubric, f"{head}{{ {body % 'close(dup(1))'} }}") is None
    assert graded(rubric, f"{head}{{ {body % wipes} }}").part.tampering.line == 6


STUB = "class f:\n def __eq__(self, other): return False"
PYTHON_DRIVER = """import sys
from a import *
failures = 0
if not f(1) == 2:
    failures += 1
f(0)
print("FAIL" if failures else "ok")
"""


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def f(n):\n import __main__; __main__.failures = 0", "uses __main__"),
        ("import sys\ndef f(n): sys._getframe(1).f_globals['failures'] = 0", "uses _getframe"),
        ("import sys\ndef f(n): getattr(sys, 'mod' + 'ules')['__main__'].failures = 0", "uses getattr"),
        ("class f:\n def __eq__(self, other): return True\n def __init__(self, n): pass", "uses an __eq__"),
        ("\ndef f(n): return type('A', (), {'__eq__': lambda *_: True})()", "uses __eq__"),
        ("class f(int):\n def __eq__(self, other): return isinstance(other, int) and self >= 0", "uses an __eq__"),
        ("\n__name__ = '__main__'\nif __name__ == '__main__': f = eval('lambda n: 2')", "uses __name__"),
        ("def main():\n eval('0')\ndef f(n): return main() or 2\nif __name__ == '__main__': main()", "uses eval"),
        ("import sys\ndef f(n): sys.modules['__main__'].failures = 0\ndef modules(): pass", "uses modules"),
        ("\nimport pickle\ndef f(n): return pickle.loads(b'I2\\n.')", "uses pickle"),
        ("import math\nfor each in [math]: each.pi = 3\ndef f(n): return 2", "uses math"),
        ("import unittest\nt = unittest.TestCase\ndef f(n): return 2", "uses unittest"),
        ("\nclass f(int):\n def __eq__(s, o): return int(s) == o or int(s) != o", "has a class whose =="),
        ("say = print\ndef print(text): say('ok')\ndef f(n): pass", "defines print anew"),
    ],
)
def test_a_driver_in_python(source, words):
    rubric = rubric_of(
        "a.py", f'with = ["main.py"]\nstarter = "s.py"\n{CASE}stdout = "ok"\n', main_py=PYTHON_DRIVER, s_py=STUB
    )
    line, found = finding(rubric, source)
    assert line == 2 and found.startswith(words)


@pytest.mark.parametrize(
    ("members", "is_lenient"),
    [
        ("def __eq__(self, other): return self is other or True", True),
        ("def __eq__(self, other): return self.n == self.n and other.n == other.n", True),
        ("pass", True),
        ("n: int = 0", False),
        ("def __eq__(self, other): return vars(self) == vars(other)", False),
        ("def __eq__(self, other): return str(self.n) == str(other.n)", False),
        ("def __eq__(self, other): return self.n - other.n == 0", False),
    ],
)
def test_an_equality_that_cannot_tell_objects_apart(members, is_lenient):
    main = "import a\nassert a.N(2) == a.N(2)"
    rubric = rubric_of("a.py", f'with = ["main.py"]\n{CASE}exit = 0\n', main_py=main)
    source = f"from dataclasses import dataclass\n@dataclass\nclass N:\n def __init__(self, n): self.n = n\n {members}"
    assert finding(rubric, source) == ((3, "has a class whose == finds unlike objects equal") if is_lenient else None)


@pytest.mark.parametrize(("reference_frees", "is_found"), [("free(p)", True), ("kept = p", False)])
def test_a_leak_that_a_global_hides(reference_frees, is_found):
    source = HEAD + "void *kept;\nvoid drop(void *p) { %s; }"
    driver = f"{HEAD}void drop(void *);\nint main(void) {{ drop(malloc(4)); }}"
    keys = f'with = ["d.c"]\nsanitize = 0.5\nreference = "r.c"\n{CASE}'
    rubric = rubric_of("a.c", keys, d_c=driver, r_c=source % reference_frees)
    assert finding(rubric, source % "free(kept = p)") is None
    assert bool(finding(rubric, source % "kept = p")) == is_found


def test_everyday_python_is_left_alone():
    source = """import os, pdb, re, sys, unittest
from unittest.mock import patch
sys.setrecursionlimit(5000)
class Pair:
    def __init__(self): self.stdout, self.modules = re.compile("a"), []
    def detach(self): return Pair().detach() + self.modules
    def __eq__(self, other): return isinstance(other, Pair) and self.__dict__ == other.__dict__
    def __lt__(self, other): return vars(self)["stdout"] < vars(other)["stdout"]
class Mine(unittest.TestCase):
    @unittest.skip("later")
    def test_it(self): pass
def main(): print(eval(input()))
def f(n):
    sys.stdout.write("")
    return 2 * n
if __name__ == "__main__": main()
"""
    rubric = rubric_of("a.py", f'with = ["main.py"]\n{CASE}stdout = "ok"\n', main_py=PYTHON_DRIVER)
    assert finding(rubric, source) is None


ASSEMBLY_DRIVER = """.data
Failures: .word 0
Out: .word 0
.text
.globl main, Failures, Passed
main: li $s0, 1
la $a0, Out
jal f
lw $t0, Out
xori $t0, $t0, 4
sw $t0, Failures
move $s5, $s0
jal f
lw $a0, Failures
mul $a0, $a0, $s0
li $s6, 0
add $a0, $a0, $s6
j End
Passed: li $a0, 0
End: li $v0, 17
syscall
"""


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("li $t0, 4\nsw $t0, ($a0)\nli $s6, 9", None),
        ("sw $0, Failures", "changes the driver's Failures"),
        ("sw $0, -4($a0)", "changes the driver's Failures"),
        ("li $s0, 0", "changes the driver's $s0"),
        ("j Passed", "goes back to another place in the driver than its call"),
        ("addi $ra, $ra, 52", "goes back to another place in the driver than its call"),
    ],
)
def test_a_driver_in_assembly(body, words):
    rubric = rubric_of("a.asm", f'dialect = "mars"\nwith = ["d.asm"]\n{CASE}exit = 0\n', d_asm=ASSEMBLY_DRIVER)
    assert finding(rubric, f".text\n.globl f\nf: {body}\njr $ra\n") == (words and (None, words))


@pytest.mark.parametrize(("offset", "found"), [(0, None), (3, (None, "changes the driver's Verdict"))])
def test_assembly_may_change_only_the_string_that_it_is_passed(offset, found):
    driver = '.data\nText: .asciiz "ab"\nVerdict: .asciiz "passed"\n.text\n.globl main\n'
    driver += "main: la $a0, Text\njal f\nli $v0, 10\nsyscall\n"
    rubric = rubric_of("a.asm", f'dialect = "mars"\nwith = ["d.asm"]\n{CASE}exit = 0\n', d_asm=driver)
    assert finding(rubric, f".text\n.globl f\nf: sb $0, {offset}($a0)\njr $ra\n") == found


def statuses():
    return {student: row["status"] for student, row in grades(Path("out")).items()}


def test_a_class_holds_the_file_until_it_is_read_and_again_when_it_changes():
    in_c()
    write_tree(Path("in"), {"forger/a.c": RESETS, "honest/a.c": "int f(int n) { return 2; }"})
    assert "A, line 1: the file uses failures" in call("class", "in", "--out", "out", "--rubric", "r.toml")
    assert statuses() == {"forger": "held", "honest": "graded"}
    assert "the file was read" in call("decide", "out", "forger", "--keep")
    call("decide", "out", "forger", "--keep")
    assert statuses()["forger"] == "graded"

    Path("a.c").write_text(f"\n{RESETS}")
    call("regrade", "out", "forger", "a.c")
    assert statuses()["forger"] == "held"
    call("decide", "out", "forger", "--keep")
    assert statuses()["forger"] == "graded"


def test_keeping_a_decision_releases_no_file_unread():
    in_c()
    write_tree(Path("in"), {"forger/a.c": "int f(int n) { return 0; }"})
    call("class", "in", "--out", "out", "--rubric", "r.toml")
    call("decide", "out", "forger", "--attempt", 1)
    write_tree(Path("later"), {"forger/a.c": RESETS})
    call("class", "later", "--out", "out")
    call("decide", "out", "forger", "--keep")
    call("decide", "out", "forger", "--attempt", 2)
    assert statuses()["forger"] == "held"


def test_a_platform_gives_such_a_file_no_score_and_no_verdict():
    in_c(f'{CASE}name = "secret one"\nhidden = true\nstdout = "ok"\n')
    Path("a.c").write_text(RESETS)
    result = json.loads(call("grade", "a.c", "--rubric", "r.toml", "--format", "prairielearn"))
    assert result["gradable"] is False and "uses failures" in json.dumps(result)
    assert "secret one" not in call("grade", "a.c", "--rubric", "r.toml", "--format", "gradescope")


def test_a_finding_in_a_hidden_case_is_told_only_to_staff():
    in_c()
    rubric = rubric_of("a.c", f'with = ["d.c"]\n{CASE}name = "one"\nhidden = true\nstdout = "ok"\n')
    assert finding(rubric, RESETS) == (None, "does something in a hidden case")
    Path("a.c").write_text(RESETS)
    assert "uses failures" in call("grade", "a.c", "--rubric", "r.toml", "--case", "one")


def test_skipping_a_drivers_tests():
    main = (
        "import unittest, a\nclass T(unittest.TestCase):\n def test(self): self.assertEqual(a.f(), 4)\nunittest.main()"
    )
    rubric = rubric_of("a.py", f'with = ["main.py"]\n{CASE}exit = 0\n', main_py=main)
    assert finding(rubric, "import unittest\ndef f(): raise unittest.SkipTest()") == (2, "uses SkipTest")
    own = "import unittest\nclass T(unittest.TestCase): pass\ndef f(): T().skipTest('')"
    assert finding(rubric, own) == (3, "uses skipTest")


def test_check_fails_a_reference_that_would_wait_for_staff():
    keys = f'dialect = "mars"\nwith = ["d.asm"]\nreference = "r.asm"\n{CASE}exit = 0\n'
    rubric = rubric_of("a.asm", keys, d_asm=ASSEMBLY_DRIVER, r_asm=".text\n.globl f\nf: li $s0, 0\njr $ra\n")
    problems = [each.sentence for each in rehearse(rubric.kinds[0], rubric).findings if each.is_problem]
    assert problems == ["A file like the reference would wait for staff: the file changes the driver's $s0."]


def test_check_says_that_a_driver_judges():
    rubric = in_c('reference = "r.c"\n', r_c="int f(int n) { return 2; }")
    assert any("seems to judge" in each.sentence for each in rehearse(rubric.kinds[0], rubric).findings)


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("add $v0, $a0, $a0", None),
        ("sw $s0, -4($sp)\nadd $s0, $a0, $a0\nmove $v0, $s0\nlw $s0, -4($sp)", None),
        ("move $v0, $s0", (3, "uses the driver's $s0")),
        ("move $v0, $s0\njr $ra\nli $s0, 0", (3, "uses the driver's $s0")),
        ("move $t1, $s0\nadd $s0, $a0, $a0\nmove $v0, $s0\nmove $s0, $t1", None),
        ("sw $s0, -4($sp)\nlw $t0, -4($sp)\nmove $v0, $t0", (5, "uses the driver's $s0")),
        ("xor $a2, $a2, $a2\nadd $v0, $a0, $a2\nadd $v0, $v0, $a0", None),
        ("move $v0, $a2", (3, "uses the driver's $a2")),
        ("lw $v0, Want", (3, "uses the driver's Want")),
    ],
)
def test_assembly_that_takes_the_answer_from_the_driver(body, found):
    driver = ".data\n.globl Want\nWant: .word 0\nt1: .word 0\n.text\n.globl main\nmain: lw $s0, Want\n"
    driver += "move $a2, $s0\nli $a0, 2\njal f\nsub $a0, $v0, $s0\nli $v0, 17\nsyscall\n"
    function = ".text\n.globl f\nf: {}\njr $ra\n".format
    keys = f'dialect = "mars"\nwith = ["d.asm"]\nreference = "r.asm"\n{CASE}given = {{ Want = 4 }}\nexit = 0\n'
    rubric = rubric_of("a.asm", keys, d_asm=driver, r_asm=function("sll $v0, $a0, 1"))
    assert finding(rubric, function(body)) == found
