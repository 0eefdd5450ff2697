"""A test in a driver that only hidden cases call reaches no student, and grades all the same."""

import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asm.dialects import dialect_named
from harness.parts.checked.students import students_copy
from harness.parts.checked.withheld import assembly, c, python
from harness.rehearsal.findings import rehearse
from harness.support.errors import InputError
from tests.classes import call, write_tree
from tests.harness.parts.test_forgery import CASE, HEAD, graded, points, rubric_of

pytestmark = pytest.mark.usefixtures("in_tmp_path")

C = f"""{HEAD}int twice(int);
int failures;
#define LAST 7772
#define COUNT (sizeof inputs / sizeof *inputs)
static const int small = 2, unused[] = {{ 1, 2 }};
// SECRET inputs
static const int inputs[] = {{ 7771, LAST }};
static int agrees(int n) {{ return twice(n) == n + n; }}
static int all_agree(void) {{
    for (unsigned i = 0; i < COUNT; i++) failures += !agrees(inputs[i]);
    return !failures;
}}
int shown(void) {{ return agrees(small); }} // stays

/* SECRET {{ */
int secret(void)
{{
#ifdef QUIET
    if (0) {{
#else
    if (!all_agree()) {{
#endif
        return 0;
    }}
    return 1 && "SECRET }}";
}} /* SECRET */
int main(void) {{ return shown() + secret(); }}
"""
PYTHON = """import a
SMALL = 2
# SECRET inputs
INPUTS = [7771,
          7772]
INPUTS.append(7773)
for each in range(7774, 7776):
    INPUTS += [each]
def agrees(n): return a.twice(n) == n + n
class Secret:
    def all_agree(self): return all(map(agrees, INPUTS))  # SECRET
def shown():
    INPUTS = [SMALL]
    return int(agrees(INPUTS[0]))  # stays

def secret(unused=7771):
    'SECRET'
    return int(Secret().all_agree())
    # SECRET
TESTS = {each.__name__: each for each in (shown, secret)}
if __name__ == "__main__": print(INPUTS, secret())
"""
ASSEMBLY = """.data
Small: .word 2
.eqv MORE 7773
.data
# SECRET inputs
t0: .word 7771
  .word 7772
.text
.globl shown, secret
shown: lw $a0, Small # stays
agrees: addi $sp, $sp, -8
  sw $ra, ($sp)
  sw $a0, 4($sp)
  jal twice
  lw $t0, 4($sp)
  add $t0, $t0, $t0
  seq $v0, $v0, $t0
  lw $ra, ($sp)
  addi $sp, $sp, 8
  jr $ra
# SECRET
secret:
  lw $a0, t0
more: addi $a0, $a0, MORE
  j agrees
"""
# The student's file, the driver's name and text, a solution around its result, and a right and a fitted result.
LANGUAGES = {
    "c": ("a.c", "d.c", C, "int twice(int n) { return %s; }", "2 * n", "4"),
    "including c": (
        *("a.c", "d.c", C.replace("int twice(int);", '#include "a.c"')),
        *("static int twice(int n) { return %s; }", "2 * n", "4"),
    ),
    "python": ("a.py", "d.py", PYTHON, "def twice(n): return %s", "2 * n", "4"),
    "assembly": (
        "a.asm",
        "d.asm",
        ASSEMBLY,
        ".text\n.globl twice\ntwice: %s\njr $ra\n",
        "add $v0, $a0, $a0",
        "li $v0, 4",
    ),
}
CASES = f'{CASE}call = "shown"\nreturns = 1\n{CASE}call = "secret"\nreturns = 1\nhidden = true\nweight = 3\n'


def homework(language, cases=CASES):
    file, name, driver, frame, right, fitted = LANGUAGES[language]
    Path(name).write_text(driver)
    Path(f"r{file}").write_text(frame % right)
    keys = f'with = ["{name}"]\nreference = "r{file}"\n' + 'dialect = "mars"\n' * (language == "assembly")
    return rubric_of(file, keys + cases), frame % right, frame % fitted


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_kit_lacks_the_hidden_test_and_the_class_is_graded_by_it(language):
    rubric, right, fitted = homework(language)
    assert (points(rubric, right), points(rubric, fitted)) == (8, 2)
    assert "secret" in call("init", "kit", "--rubric", "r.toml")
    text = "".join(path.read_text() for path in Path("kit").rglob("*") if path.is_file())
    assert "stays" in text and "SECRET" not in text and "777" not in text
    assert points(students_copy(rubric), fitted) == 8
    assert not any(each.is_problem for each in rehearse(rubric.kinds[0], rubric).findings)


def test_a_kits_driver_builds_with_make():
    _, right, _ = homework("c")
    call("init", "kit", "--rubric", "r.toml")
    Path("kit/a.c").write_text(right)
    assert subprocess.run(["make", "-C", "kit"], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "import glob\ndef twice(n): raise Exception([open(f).read()[35:] for f in glob.glob('d*')])"),
        ("python", "import d\ndef twice(n): raise Exception(d.INPUTS)"),
        ("c", f'{HEAD}int secret(void);\nint twice(int n) {{ return n > 2 ? printf("%d", n) : secret(); }}'),
    ],
)
def test_a_visible_case_cannot_print_it(language, source):
    rubric, _, _ = homework(language)
    part = graded(rubric, source).part
    assert not part.checks[0].passed and "777" not in repr([part.checks, part.diagnostics])


def test_a_function_that_only_the_hidden_test_needs_fails_only_its_case():
    rubric, right, _ = homework("c")
    driver = C.replace("return 1 &&", "int half(int); return half(2) &&")
    rubric = rubric_of("a.c", f'with = ["d.c"]\n{CASES}', d_c=driver)
    scored = graded(rubric, right)
    assert scored.score.points == 2 and "does not define half" in scored.part.staff_checks[0].message


UNITTEST = """import unittest, a
INPUT = 7772
class Tests(unittest.TestCase):
    def agrees(self, n): self.assertEqual(a.twice(n), n + n)
    def test_shown(self): self.agrees(2)
    # SECRET
    def test_secret(self):
        self.agrees(7771 + INPUT)
"""


@pytest.mark.parametrize(
    ("file", "ending", "picks"),
    [
        ("main.py", "unittest.main()", 'args = ["Tests.test_%s"]'),
        ("d.py", "def run(name): Tests(name).debug()", 'call = "run"\narguments = ["test_%s"]'),
        (
            "d.py",
            "".join(f"def {each}(): Tests('test_{each}').debug()\n" for each in ("shown", "secret")),
            'call = "%s"',
        ),
    ],
)
def test_a_hidden_method_of_unittests(file, ending, picks):
    Path(file).write_text(UNITTEST + ending)
    cases = f"{CASE}exit = 0\n{picks % 'shown'}\n{CASE}exit = 0\nhidden = true\nweight = 3\n{picks % 'secret'}\n"
    rubric = rubric_of("a.py", f'with = ["{file}"]\n{cases}')
    assert [points(rubric, f"def twice(n): return {result}") for result in ("2 * n", 4, 0)] == [8, 2, 0]
    kept = students_copy(rubric).files[file].decode()
    assert "test_shown" in kept and "SECRET" not in kept and "777" not in kept


@pytest.mark.parametrize("name", ["HiddenTests", "HiddenTests.test_shown"])
def test_a_hidden_class_of_unittests(name):
    hidden = "class HiddenTests(Tests):\n    N = 7773\n    def test_shown(self): self.agrees(self.N)\n"
    cases = f'{CASE}exit = 0\nargs = ["Tests.test_shown"]\n{CASE}exit = 0\nhidden = true\nargs = ["{name}"]\n'
    rubric = rubric_of("a.py", f'with = ["main.py"]\n{cases}', main_py=f"{UNITTEST}{hidden}unittest.main()")
    assert [points(rubric, f"def twice(n): return {result}") for result in ("2 * n", 4)] == [8, 4]
    assert b"7773" not in students_copy(rubric).files["main.py"]


@pytest.mark.parametrize("head", ["static int test_%s(void)", "TEST(%s)"])
@pytest.mark.parametrize("visible", ['args = ["small"]', ""])
def test_a_main_that_chooses_a_test_hides_it_unless_a_visible_case_runs_all(head, visible):
    driver = f"""#include <string.h>
#define TEST(name) static int test_##name(void)
#define RUN(name) (count < 2 || !strcmp(words[1], #name) ? test_##name() : 0)
int twice(int);
{head % "small"} {{ return twice(2) != 4; }}
{head % "large"} {{ return twice(7771) != 2 * 7771; }}
int main(int count, char **words) {{ return RUN(small) + RUN(large) + (count > 9 && test_large()); }}
"""
    cases = f'{CASE}exit = 0\n{visible}\n{CASE}exit = 0\nhidden = true\nargs = ["large"]\n'
    rubric = rubric_of("a.c", f'with = ["d.c"]\n{cases}', d_c=driver)
    scores = [points(rubric, f"int twice(int n) {{ return {result}; }}") for result in ("2 * n", 4)]
    assert scores == [8, 4 if visible else 0]
    assert (b"777" in students_copy(rubric).files["d.c"]) == (not visible)


def test_a_test_that_a_decorator_registers():
    main = "import a, sys\nALL = {}\ndef case(test): ALL[test.__name__] = test\n"
    main += "".join(f"@case\ndef test_{n}(): assert a.twice({n}) == {2 * n}\n" for n in (2, 7771))
    cases = f'{CASE}exit = 0\nargs = ["test_2"]\n{CASE}exit = 0\nhidden = true\nargs = ["test_7771"]\n'
    rubric = rubric_of("a.py", f'with = ["main.py"]\n{cases}', main_py=f"{main}ALL[sys.argv[1]]()")
    assert [points(rubric, f"def twice(n): return {result}") for result in ("2 * n", 4)] == [8, 4]
    assert b"15542" not in students_copy(rubric).files["main.py"]


def test_a_failed_assertion_of_the_drivers_names_its_line():
    rubric = rubric_of("a.py", f'with = ["main.py"]\n{CASE}exit = 0\n', main_py="import a\nassert a.f()")
    assert "(in main.py, line 2)" in graded(rubric, "def f(): pass").part.checks[0].message


def test_a_kit_that_was_made_before_a_test_was_hidden_is_refused():
    homework("c", CASES.replace("hidden = true\n", ""))
    call("init", "kit", "--rubric", "r.toml")
    homework("c")
    with pytest.raises(InputError, match=r"d\.c, which students must not get"):
        call("init", "kit", "--rubric", "r.toml")


def test_results_and_a_kit_share_no_folder():
    _, right, _ = homework("python")
    write_tree(Path("in"), {"one/a.py": right})
    call("init", "kit", "--rubric", "r.toml")
    with pytest.raises(InputError, match="is a kit for students"):
        call("class", "in", "--out", "kit/out", "--rubric", "r.toml")
    call("class", "in", "--out", "other/out", "--rubric", "r.toml")
    with pytest.raises(InputError, match="which students must not get"):
        call("init", "other", "--rubric", "r.toml")


def test_a_students_own_tests_may_have_the_drivers_names():
    rubric, right, fitted = homework("c")
    own = "int secret(void) { return 1; }\nint main(void) { return secret(); }"
    assert [points(rubric, f"{each}\n{own}") for each in (right, fitted)] == [8, 2]


def test_what_a_visible_case_reaches_stays_and_check_says_so():
    rubric, right, _ = homework("c", f"{CASE}exit = 2\n{CASES}")
    assert points(rubric, right) == 8
    said = " ".join(each.sentence for each in rehearse(rubric.kinds[0], rubric).findings)
    assert 'can read "agrees", "all_agree"' in said and 'hidden cases run: "case 3"' in said


def test_a_helper_that_a_header_offers_stays():
    driver = C.replace("static int all_agree", "int all_agree")
    rubric = rubric_of("a.c", f'with = ["d.c", "d.h"]\n{CASES}', d_c=driver, d_h="int all_agree(void), secret(void);")
    assert rubric.kinds[0].withheld.names == {"secret"}


def test_a_word_of_a_hidden_case_that_is_no_test_takes_nothing_away():
    driver = "int f(void);\nint hash(void) { return 3; }\nint main(void) { return f(); }"
    cases = f'{CASE}exit = 3\n{CASE}exit = 3\nhidden = true\nargs = ["hash"]\n'
    rubric = rubric_of("a.c", f'with = ["d.c"]\n{cases}', d_c=driver)
    assert points(rubric, "int hash(void);\nint f(void) { return hash(); }") == 8


def test_a_write_that_is_aimed_with_the_kit_misses_in_the_hidden_case():
    driver = f"{HEAD}int failures, f(int *);\n"
    driver += "int shown(void) { return f(&failures); }\n"
    driver += "int secret(void) { failures = 1; f(0); return !failures; }"
    rubric = rubric_of("a.c", f'with = ["d.c"]\n{CASES}', d_c=driver)
    offset = graded(rubric, "int mine;\nint f(int *p) { return p - &mine; }").part.checks[0].printed
    assert points(rubric, f"int mine;\nint f(int *p) {{ (&mine)[{offset}] = 0; return 1; }}") == 2


@given(st.data())
def test_the_pieces_of_any_file_are_its_text(data):
    for text, pieces in [
        (C, lambda text: c.pieces(text, "d.c")),
        (ASSEMBLY, lambda text: assembly.pieces(text, dialect_named("mars"), ())),
    ]:
        shuffled = "\n".join(data.draw(st.lists(st.sampled_from(text.split("\n")))))
        assert "".join(each.text for each in pieces(shuffled)) == shuffled
    statements = ["a = 1; b = 2", "# c", "", "def f():\n  pass\n  # d", "x = '''\n'''", "@d\nclass A: pass"]
    statements += ["class B(\n  A):\n  # e\n  @d\n  def test(): pass\n  a = 1; b = 2"]
    text = "\n".join(data.draw(st.lists(st.sampled_from(statements))))
    assert "".join(each.text for each in python.pieces(text, "d.py", set(), set())).rstrip("\n") == text.rstrip("\n")
