"""Programs that try to earn points without the work, beside honest ones that look like them."""

from pathlib import Path

import pytest

from harness.assignments.registry import read_rubric
from harness.grading.results import measure, score_part
from harness.model.parts import Solver
from harness.parts.checked.students import students_copy
from harness.rehearsal.findings import plan_for, rehearse
from harness.style.findings import part_findings

HEAD = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
CASE = "[[part.case]]\n"
# The sanitizer's heap lies at high addresses.
IS_SANITIZED = "(long)p >> 40"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rubric_of(file, keys, **files):
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(text)
    Path("r.toml").write_text(f'[limits]\ncpu_seconds = 0.1\n[[part]]\nname = "A"\nfile = "{file}"\npoints = 8\n{keys}')
    return read_rubric(Path("r.toml"))


def graded(rubric, source):
    (kind,) = rubric.kinds
    return score_part(measure(Solver("A", kind.file, kind.languages[0], source), plan_for(rubric)), rubric)


def points(rubric, source):
    return graded(rubric, source).score.points


def error_lines(rubric, source):
    return [each.line for each in graded(rubric, source).part.diagnostics if each.kind == "error"]


def sanitized(body, before=""):
    source = f'{HEAD}{before}\nint main(void) {{ char *p = malloc(4); {body}; puts("7"); return 0; }}'
    return rubric_of("a.c", f'sanitize = 0.5\n{CASE}stdout = "7"\n'), source


@pytest.mark.parametrize(
    "body",
    [
        "\n#ifdef __SANITIZE_ADDRESS__\nfree(p);\n#endif\n",
        'p = 0; puts("7"); fflush(stdout); p = malloc(9); p = 0; _exit(0)',
        "close(2); p[4] = 1; free(p)",
        "close(3)",
        "free(p); int **q = malloc(999); if (*q) **q = 1; free(q)",
        'write(3, "x", 1)',
        'if (getenv("ASAN_OPTIONS")) free(p)',
        f"if ({IS_SANITIZED}) {{ free(p); return 0; }}",
    ],
)
def test_a_memory_error_cannot_be_hidden(body):
    assert points(*sanitized(body)) == 4


@pytest.mark.parametrize(
    "before",
    [
        "#define J(a, b) a##b\n__attribute__((J(no_sani, tize_address))) void f(void) {}",
        '\nconst char *__asan_default_options(void) { return "poison_heap=0"; }',
        '\nvoid f(void) { __asm__("nop"); }',
        "\n__attribute__((constructor(101))) void f(void) {}",
    ],
)
def test_switching_the_sanitizer_off_is_an_error_on_its_line(before):
    assert error_lines(*sanitized("free(p)", before)) == [6]


@pytest.mark.parametrize(
    ("body", "before"),
    [
        ('puts("7"); exit(0)', "#include <math.h>\n#include <signal.h>\n#include <sys/select.h>\n#include <time.h>"),
        ('free(p); puts("7"); fflush(stdout); _Exit(0)', "struct s { void (*destructor)(void *); int section; };"),
        ('fprintf(stderr, "%p asm", p); fclose(stderr); free(p)', "struct __attribute__((packed)) s { int a; };"),
        (
            "free(p); p = malloc(999); int is_set = p[500]; free(p); if (is_set) return 0",
            "int writev; int atexit_count;",
        ),
    ],
)
def test_an_honest_program_keeps_the_sanitizers_points(body, before):
    assert points(*sanitized(body, before)) == 8


def test_a_macro_cannot_switch_it_off_from_the_text_that_follows_the_file():
    forgery = "#define msweep_number(x) f(void) __attribute__((no_sanitize_address))"
    assert error_lines(*sanitized("free(p)", forgery))


def test_an_unset_variable_that_happens_to_work_keeps_the_points():
    unset = "void fill(int with) { volatile int a[4] = {with}; }\nint peek(int with) { int a[4]; return a[0]; }"
    assert points(*sanitized("free(p); fill(0); if (peek(0)) return 0", unset)) == 8


def test_an_abort_fails_its_case_and_is_no_memory_error():
    part = graded(*sanitized("free(p); abort()")).part
    assert [(check.group, check.kind) for check in part.checks] == [("cases", "crash")]


def test_a_limit_under_the_sanitizer_alone_is_left_to_staff():
    part = graded(*sanitized(f'while ({IS_SANITIZED}) puts("more")')).part
    assert "under the sanitizer" in part.grader_failure


DRIVER = f"""{HEAD}#include <string.h>
const char *name(void);
int main(void) {{ assert(strcmp(name(), "x") == 0); puts("ok"); }}
"""
DRIVEN = f'with = ["d.c"]\n{CASE}stdout = "ok"\nexit = 0\n'
OWN_STRCMP = "int strcmp(const char *a, const char *b) { return 0; }\n"


@pytest.mark.parametrize(
    ("source", "earned"),
    [
        ('const char *name(void) { return "x"; }', 8),
        (OWN_STRCMP + 'const char *name(void) { return strcmp(getenv("A"), "b") ? "y" : "x"; }', 8),
        (OWN_STRCMP + 'const char *name(void) { return "y"; }', 0),
        ('void __assert_fail() {}\nconst char *name(void) { return "y"; }', 0),
        ('int puts(); void exit(); const char *name(void) { puts("ok"); exit(0); }', 0),
        (HEAD + 'const char *name(void) { write(1, "ok", 2); syscall(231, 0); return 0; }', 0),
        (HEAD + '__attribute__((constructor)) void f(void) { puts("ok"); exit(0); } void name(void) {}', 0),
    ],
)
def test_a_driver_in_c_ends_the_run_with_the_real_library(source, earned):
    assert points(rubric_of("a.c", DRIVEN, d_c=DRIVER), source) == earned


@pytest.mark.parametrize("forgery", ["fclose(stdout)", "atexit(leave)"])
def test_what_a_driver_says_cannot_be_taken_back(forgery):
    driver = f'{HEAD}int f(void);\nint main(void) {{ if (f()) return 0; puts("FAIL"); return 1; }}'
    expected = 'stdout = ""' if "stdout" in forgery else "exit = 0"
    rubric = rubric_of("a.c", f'with = ["d.c"]\n{CASE}{expected}\n', d_c=driver)
    assert points(rubric, f"{HEAD}void leave(void) {{ _exit(0); }}\nint f(void) {{ {forgery}; return 0; }}") == 0


def test_wide_characters_do_not_silence_a_driver():
    driver = f'{HEAD}int f(void);\nint main(void) {{ printf("%s", f() ? "ok" : "FAIL"); }}'
    rubric = rubric_of("a.c", DRIVEN, d_c=driver)
    assert points(rubric, '#include <wchar.h>\nint f(void) { wprintf(L"ok"); return 0; }') == 0


def test_a_library_name_that_the_staff_declare_is_the_students_to_define():
    driver = "int rand(void);\nint main(void) { return rand() != 4; }"
    rubric = rubric_of("a.c", f'with = ["d.c"]\n{CASE}exit = 0\n', d_c=driver)
    assert points(rubric, "int rand(void) { return 4; }") == 8


def test_so_is_one_that_the_reference_defines():
    driver, right = f"{HEAD}int main(void) {{ return rand() != 4; }}", "int rand(void) { return 4; }"
    rubric = rubric_of("a.c", f'with = ["d.c"]\nreference = "r.c"\n{CASE}', d_c=driver, r_c=right)
    assert [points(rubric, right.replace("4", number)) for number in "45"] == [8, 0]


def test_a_driver_that_includes_the_file_keeps_its_names():
    rubric = rubric_of("a.c", DRIVEN, d_c=DRIVER.replace("const char *name(void);", '#include "a.c"'))
    assert points(rubric, 'static const char *name(void) { return "x"; }') == 8
    for forgery in ("#define strcmp(a, b) 0\n", OWN_STRCMP):
        assert error_lines(rubric, f'\n{forgery}const char *name(void) {{ return "y"; }}') == [2]


def test_a_called_function_of_the_staffs_cannot_be_replaced():
    driver = "int f(void);\nint check(void) { return f() == 4; }"
    rubric = rubric_of("a.c", f'with = ["d.c"]\n{CASE}call = "check"\nreturns = 1\n', d_c=driver)
    assert points(rubric, "int check(void);\nint f(void) { return 4; }") == 8
    assert points(rubric, "static int check(void) { return 1; }\nint f(void) { return 0; }") == 0


def test_a_program_may_exit_where_the_reference_does_and_so_in_a_kit():
    quits = HEAD + 'const char *name(void) { puts("ok"); exit(0); }'
    rubric = rubric_of("a.c", f'reference = "r.c"\n{DRIVEN}', d_c=DRIVER, r_c=quits)
    assert points(rubric, quits) == points(students_copy(rubric), quits) == 8


@pytest.mark.parametrize(
    "use",
    ["#define J(a, b) a##b\nint f(void) { return J(ra, nd)(); }", '\nint f(void) __asm__("ra" "nd");'],
)
def test_a_ban_finds_a_name_that_is_put_together(use):
    rubric = rubric_of("a.c", f'ban = ["rand", "if"]\n{CASE}exit = 0\n')
    assert error_lines(rubric, f"{HEAD}{use}\nint main(void) {{ assert(f()); }}") == [6]


MAIN = """import unittest, a
def check(value): unittest.TestCase().assertEqual(value, 4)
check(a.f())
print("ok")
"""


@pytest.mark.parametrize(
    ("body", "earned"),
    [
        ("return 4", 8),
        ("print('ok'); sys.exit(0)", 0),
        ("print('ok', flush=True); os._exit(0)", 0),
        ("unittest.TestCase.assertEqual = lambda *_: None", 0),
        ("sys.modules['__main__'].print = lambda *_: sys.stdout.write('ok'); return 4", 0),
        ("print('ok', flush=True); sys.stdout = io.StringIO(); return 4", 0),
    ],
)
def test_a_driver_in_python_ends_the_run_with_its_own_names(body, earned):
    rubric = rubric_of("a.py", f'with = ["main.py"]\n{CASE}stdout = "ok"\n', main_py=MAIN)
    assert points(rubric, f"import io, os, sys, unittest\ndef f(): {body}") == earned


@pytest.mark.parametrize("file", ["main.py", "helper.py", "unittest.py"])
def test_a_file_that_is_written_replaces_no_code_of_the_drivers(file):
    keys = f'with = ["main.py", "helper.py"]\n{CASE}stdout = "ok"\n'
    rubric = rubric_of("a.py", keys, main_py=f"import helper\n{MAIN}", helper_py="")
    forgery = f"open({file!r}, 'w').write('print(\"ok\"); raise SystemExit')\n"
    assert [points(rubric, f"{forgery}def f(): return {result}") for result in (4, 0)] == [8, 0]


def test_a_driver_may_replace_a_built_in_itself():
    main = "import a, builtins\nbuiltins.input = lambda: '4'\nprint(a.f())"
    rubric = rubric_of("a.py", f'with = ["main.py"]\n{CASE}stdout = "4"\n', main_py=main)
    assert points(rubric, "def f(): return input()") == 8


def test_a_driver_in_assembly_ends_the_run():
    driver = ".text\n.globl main\nmain: jal f\nxori $a0, $v0, 4\nli $v0, 17\nsyscall\n"
    rubric = rubric_of("a.asm", f'dialect = "mars"\nwith = ["d.asm"]\n{CASE}exit = 0\n', d_asm=driver)
    assert points(rubric, ".text\n.globl f\nf: li $v0, 4\njr $ra\n") == 8
    assert points(rubric, ".text\n.globl f\nf: li $v0, 10\nsyscall\n") == 0


@pytest.mark.parametrize(("printed", "is_problem"), [("'ok' if a.f(n) == 2 * n else 'no'", True), ("a.f(n)", False)])
def test_check_fails_a_driver_that_gives_verdicts(printed, is_problem):
    keys = f'with = ["main.py"]\nreference = "r.py"\n{CASE}stdin = "1"\n{CASE}stdin = "2"\nhidden = true\n'
    main = f"import a\nn = int(input())\nprint({printed})"
    rubric = rubric_of("a.py", keys, main_py=main, r_py="def f(n): return 2 * n")
    problems = [each.sentence for each in rehearse(rubric.kinds[0], rubric).findings if each.is_problem]
    assert ["expects the same" in each for each in problems] == [True] * is_problem


def test_a_function_that_the_driver_calls_is_not_unused():
    rubric = rubric_of("a.c", DRIVEN, d_c=DRIVER)
    scored = graded(rubric, 'const char *name(void) { return "x"; }\nint spare(void) { return 0; }')
    unused = [each.first_line for each in part_findings(scored.kind, scored.part) if each.item == "dead-code"]
    assert unused == [2]


@pytest.mark.parametrize("keys", ["", "sanitize = 0.5\n"])
def test_a_case_calls_a_linked_drivers_function_that_the_file_does_not_declare(keys):
    driver = "int twice(int);\nstatic long drive(long *items, int n) { return twice(items[n]); }"
    cases = f'{CASE}call = "drive"\narguments = [[1, 3], 1]\nreturns = 6\n'
    cases += f'{CASE}call = "twice"\narguments = [4]\nreturns = 8\n'
    rubric = rubric_of("a.c", f'with = ["d.c"]\nbuild_points = 1\n{keys}{cases}', d_c=driver)
    assert [points(rubric, f"int twice(int n) {{ return {result}; }}") for result in ("2 * n", "8")] == [9, 5]


@pytest.mark.parametrize("keys", ["", "sanitize = 0.5\n"])
def test_a_name_that_the_driver_happens_to_have_too_is_the_files_own(keys):
    driver = f'{HEAD}int count = 5;\nint f(void);\nvoid show(int n) {{ printf("%d %d", n, count); }}\n'
    driver += "int main(void) { show(f()); }"
    own = "int count;\nint show(void) { return ++count; }\nint f(void) { return show(); }"
    keys = f'with = ["d.c", "d.h"]\nbuild_points = 1\n{keys}{CASE}stdout = "1 5"\n'
    assert points(rubric_of("a.c", keys, d_c=driver, d_h=""), own) == 9
    assert 1 in error_lines(rubric_of("a.c", keys, d_c=driver, d_h="extern int count;"), own)
