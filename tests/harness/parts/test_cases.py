"""A teacher's own parts, from the rubric to each report."""

import json
import pickle
import shlex
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from harness.assignments.registry import parse_rubric, read_rubric
from harness.classroom.store.stored import from_stored, stored_text
from harness.cli import grade, run
from harness.grading.results import measure
from harness.model.parts import Part, Solver
from harness.model.plan import make_plan
from harness.model.rubric import rubric_text
from harness.model.tables import as_toml, parse_toml
from harness.parts.checked import reference
from harness.parts.checked.compare import first_difference
from harness.parts.checked.students import students_copy
from harness.support.errors import InputError
from harness.support.text import tidy

pytestmark = pytest.mark.usefixtures("in_tmp_path")

PART = '[[part]]\nname = "Sum"\nfile = "sum.py"\npoints = 40\n'
RUBRIC = f"""name = "Homework"
{PART}reference = "staff/model.py"

[[part.case]]
name = "two numbers"
stdin = "1 2\\n"

[[part.case]]
name = "large"
hidden = true
weight = 3
stdin_file = "cases/large.txt"
"""
RIGHT = 'numbers = input().split()\nprint("sum:", sum(map(int, numbers)))\n'
SPACED = RIGHT.replace('"sum:"', '"sum: "')
SECRETS = ("770011", "770022", "1540033")


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def homework(source=RIGHT, rubric=RUBRIC, model=RIGHT):
    write({"r.toml": rubric, "staff/model.py": model, "cases/large.txt": "770011 770022\n", "sum.py": source})


def msweep(command, *words):
    found = CliRunner().invoke(command.command, words, standalone_mode=False, catch_exceptions=False)
    return found.return_value, found.output


def graded(*words):
    return json.loads(msweep(grade, *(words or ["sum.py"]), "--rubric", "r.toml", "--format", "json")[1])


@pytest.mark.parametrize(
    ("mode", "expected", "printed", "words"),
    [
        ("lines", "a\nb\n", "a  \nb\n\n\n", None),
        ("lines", "\ufeffa\r\nb\r\n", "a\nb", None),
        ("lines", "a\nb\n", "a\n\nb\n", "differs at line 2, column 1"),
        ("lines", "a\n", " a\n", "differs at line 1, column 1"),
        ("lines", "a\n", "\na\n", "differs at line 1, column 1"),
        ("lines", "a\nb\n", "a", "ends too soon, at line 2 of what is expected"),
        ("lines", "abc\n", "ab", "differs at line 1, column 3"),
        ("lines", "a", "a\n\nb\n", "goes on too long, at line 3"),
        ("lines", "a\n", "", "is empty"),
        ("lines", "", "a\n", "goes on too long, at line 1"),
        ("exact", "\ufeffa\r\n", "a\n", None),
        ("exact", "a\n", "a", "differs at line 1, column 2"),
        ("exact", "a\n", "a\n\n", "goes on too long, at line 2"),
        ("words", "1 2\n3\n", "1\n2   3", None),
        ("words", "1 2\n", "12\n", "differs at line 1, column 1"),
        ("numbers", "mean=1.50, n=3", "mean = 1.51, n = 3.0", None),
        ("numbers", "1000", "1000.02", "differs at line 1, column 1"),
        ("numbers", "1", "-1", "differs at line 1, column 1"),
        ("numbers", "mean 1", "mode 1", "differs at line 1, column 1"),
        ("numbers", "1", "nan", "differs at line 1, column 1"),
        ("numbers", "9007199254740993", "9007199254740992", "differs at line 1, column 1"),
    ],
)
def test_each_way_to_compare(mode, expected, printed, words):
    found = first_difference(expected, printed, mode, 0.01)
    assert (found and found.words) == words


@given(st.text("ab \n", max_size=8), st.text("ab \n", max_size=8))
def test_lines_ignores_only_what_trails_and_blames_a_printed_character(expected, printed):
    found = first_difference(expected, printed)
    ours, theirs = ([line.rstrip() for line in text.rstrip().split("\n")] for text in (expected, printed))
    assert (found is None) == (ours == theirs)
    assert not found or found.expected != found.printed
    assert not found or found.offset is None or 0 <= found.offset < len(printed)


def test_a_long_line_is_cut_around_its_difference():
    found = first_difference("x" * 500 + "1" + "y" * 500, "x" * 500 + "2" + "y" * 500)
    assert len(found.printed) < 110
    assert (found.expected[found.column - 1], found.printed[found.column - 1]) == ("1", "2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PART + "piont = 1", "line 5: unknown key piont; did you mean points?"),
        (
            PART + '[[part.case]]\nstdin = """\nstdot = [\n"""\nstdot = "x"',
            "line 9: unknown key stdot; did you mean stdout?",
        ),
        (PART + 'case = [\n{ exit = 0 },\n{ given = { a = [1] }, exit = "0" },\n]', "line 7: exit must be a whole"),
        (
            PART + "[[part.case]]\nexit = 0\nstyle_points = 3",
            "line 7: unknown key style_points here; it belongs under [[part]]",
        ),
        (PART + '[[part.case]]\nstdin = "1"', "line 5: this case expects nothing"),
        (PART + "[[part.case]]\nreturns = 1", "line 6: returns needs call"),
        (PART + '[[part.case]]\nexpect = ["a"]', "line 6: expect gives only names"),
        (PART + '[[part.case]]\nexit = 0\nfiles = ["none.txt"]', "line 7: cannot read none.txt"),
        (PART + "[[part.case]]\nexit = 0\nweight = 0", "every case has the weight 0"),
        (PART + '[[part.case]]\nexit = 0\nname = "a"\n' * 2, 'line 10: an earlier case is called "a" too'),
        (PART + 'starter = "../a.py"', "line 5: starter must be a path inside"),
        (PART + "sanitize = 0.5", "line 5: a part with no case is only handed in"),
        (PART + "due = 2026-10-12T23:59:00", "line 5: Sum.due has no zone"),
        (PART + PART, 'line 6: an earlier part has the name "Sum" too'),
        (PART + '[[part]]\nname = "b"\npoints = 1', "line 5: this part has no file"),
        (PART + "[limits]\ncpu_second = 1", "line 6: unknown key cpu_second; did you mean cpu_seconds?"),
        (PART.replace("[[part]]", "[part]"), "line 1: part must be one or more parts"),
        (PART.replace(".py", ".asm") + "[[part.case]]\nexpect = { A = [1.5] }", "line 6: 1.5 in expect is no whole"),
        (PART.replace(".py", ".asm") + 'puzzle = "median"\ncorrect_points = 50', "line 4: points is 40, but"),
    ],
)
def test_a_mistake_names_its_line(text, message):
    with pytest.raises(InputError) as raised:
        parse_rubric(text, "r.toml", folder=Path())
    assert message in str(raised.value)
    assert str(raised.value).count("r.toml") == 1


@given(st.text(st.characters(codec="utf-8")))
def test_any_text_survives_being_written_into_a_rubric(text):
    assert parse_toml(tidy(f"a = {as_toml({text: [text]})}", "r"))["a"] == {text: [text]}


def test_a_rubric_is_its_text_and_its_files():
    played = '[[part]]\nname = "M"\nfile = "m.asm"\npuzzle = "median"\npoints = 9\ndue = 2026-10-12T23:59:00-04:00\n'
    homework(rubric=f"seed = 4\n{RUBRIC}{played}[limits]\ncpu_seconds = 2\n")
    rubric = read_rubric(Path("r.toml"))
    assert set(rubric.files) == {"staff/model.py", "cases/large.txt"}
    assert parse_rubric(rubric_text(rubric), files=rubric.files) == rubric
    assert rubric.kind("M").table.correct_points == 9


def test_points_are_shared_by_weight():
    homework(RIGHT.replace("sum(map(int, numbers))", "3"))
    part = graded()["parts"][0]
    assert (part["score"], [check["passed"] for check in part["checks"]]) == (10, [True, False])
    assert from_stored(stored_text(measured(), Part), Part) == measured()


def measured(plan=None):
    return measure(
        Solver("Sum", "sum.py", "python", Path("sum.py").read_text()), plan or make_plan(read_rubric(Path("r.toml")))
    )


def test_a_failed_case_shows_why_and_its_command_replays_it():
    homework(SPACED)
    status, text = msweep(grade, "sum.py", "--rubric", "r.toml")
    evidence = "    stdin: 1 2\n  expected: sum:·3\n  printed:  sum:··3\n                 ^\n  printed by line 2:\n"
    assert status == 1 and evidence in text
    _, _, *words = shlex.split(text.split("Replay: ")[1].split("\n")[0])
    status, again = msweep(run, *words)
    assert status == 1 and evidence in again and "large" not in again


@pytest.mark.parametrize("form", ["text", "json", "gradescope", "prairielearn", "autolab", "github", "junit"])
def test_a_hidden_case_shows_only_its_name_and_verdict(form):
    homework("import sys\nline = input()\nprint(line)\nprint(line, file=sys.stderr)\nraise ValueError(line)\n")
    text = msweep(grade, "sum.py", "--rubric", "r.toml", "--format", form, "--html", "page.html")[1]
    for report in (text, Path("page.html").read_text()):
        assert "large" in report and "1 2" in report
        assert not any(secret in report for secret in SECRETS)


def test_staff_keep_what_a_hidden_case_showed():
    homework(SPACED)
    part = measured()
    assert part.checks[1].expected == ""
    assert part.checks_for_staff[1].expected == "sum: 1540033"


def test_the_students_copy_has_the_answers_and_no_secret():
    homework(rubric=f"seed = 123456\n{RUBRIC}")
    copy = students_copy(read_rubric(Path("r.toml")))
    text = rubric_text(copy)
    assert copy.files == {}
    assert not any(secret in text for secret in (*SECRETS, "123456", "model.py", "large"))
    write({"r.toml": text})
    assert graded()["score"] == 40
    write({"sum.py": SPACED})
    assert graded()["score"] == 0


@pytest.mark.parametrize("model", ["raise ValueError(input())\n", "def (\n", "assert '77' not in (a := input()), a\n"])
def test_a_failing_reference_is_no_zero(model):
    homework(model=model)
    part = graded()["parts"][0]
    assert (part["status"], part["score"]) == ("not-graded", None)
    assert "the reference staff/model.py, line 1," in part["message"] and SECRETS[0] not in part["message"]


def test_the_reference_runs_once_even_across_processes(monkeypatch):
    homework(model=f"{RIGHT}# once\n")
    builds, built = [], reference.built_for_cases
    monkeypatch.setattr(reference, "built_for_cases", lambda job: builds.append(job) or built(job))
    plan = make_plan(read_rubric(Path("r.toml")))
    assert measured(plan).passed
    kind = pickle.loads(pickle.dumps(plan.rubric.kinds[0].prepared(plan.for_a_part)))
    monkeypatch.setattr(reference, "_kept", {})
    assert measured(plan._replace(rubric=plan.rubric.with_kind(kind))).passed
    assert len(builds) == 1


@pytest.mark.parametrize("data", [b"\xef\xbb\xbfsum: 3\r\n", "sum: 3\r\n".encode("utf-16")])
def test_expected_output_may_be_saved_on_windows(data):
    homework(rubric=PART + 'compare = "exact"\n[[part.case]]\nstdin = "1 2"\nstdout_file = "out.txt"\n')
    write({"out.txt": data})
    assert graded()["score"] == 40


def test_loops_fail_their_own_cases_however_many_there_are():
    cases = "".join(f'[[part.case]]\nstdin = "{word}"\nexit = 0\n' for word in ("loop", "loop", "end"))
    homework('word = input()\nwhile word == "loop":\n    print(word * 999)\n', f"{PART}{cases}[limits]\nin_a_row = 1\n")
    assert [check["passed"] for check in graded()["parts"][0]["checks"]] == [False, False, True]


WITH_CHECKER = RUBRIC.replace("points = 40\n", 'points = 40\ncompare = "judge.py"\n')


@pytest.mark.parametrize(
    ("body", "score"),
    [
        ("return printed.split() == expected.split()", 40),
        ("return 'Too wide.' if case.hidden else None", 10),
        ("return False", 0),
        ("print(expected); assert not case.hidden, expected", None),
        ("return 1", None),
        ("raise SystemExit(0)", None),
        ("return (", None),
    ],
)
def test_a_checker_judges_and_its_failure_is_no_zero(body, score):
    homework(SPACED, WITH_CHECKER)
    write({"judge.py": f"def check(case, expected, printed):\n    {body}\n"})
    text = msweep(grade, "sum.py", "--rubric", "r.toml")[1]
    assert ("not graded" if score is None else f"{score}.00 / 40") in text
    assert SECRETS[2] not in text and "Too wide" not in text


def test_a_checker_that_loops_is_stopped(monkeypatch):
    monkeypatch.setattr("harness.parts.checked.checker._MOST_SECONDS", 0.05)
    homework(RIGHT, WITH_CHECKER)
    write({"judge.py": "def check(case, expected, printed):\n    while True: pass\n"})
    assert "the checker judge.py took more than" in graded()["parts"][0]["message"]


def test_a_checker_that_was_merely_found_does_not_run_as_the_grader():
    homework()
    write({"msweep.toml": WITH_CHECKER, "judge.py": f"open({str(Path('ran').resolve())!r}, 'w')\n"})
    assert "the checker judge.py failed in the sandbox" in " ".join(msweep(grade, "sum.py")[1].split())
    assert not Path("ran").exists()


def test_one_case_is_worth_its_share_and_a_wrong_name_gets_the_nearest():
    homework()
    found = graded("sum.py", "--case", "two numbers")
    assert (found["score"], found["max_score"]) == (10, 10)
    with pytest.raises(InputError, match='did you mean "two numbers"'):
        graded("sum.py", "--case", "two number")


HANDED_IN = "".join(
    f'[[part]]\nname = "{name}"\nfile = "{name}.c"\npoints = {points}\nstarter = "shell.c"\n'
    for name, points in (("hw", 1), ("hw-2", 2), ("a", 4))
)


def test_files_go_to_their_parts_and_the_rest_are_named():
    write({"r.toml": HANDED_IN, "shell.c": "// to do\n"})
    with zipfile.ZipFile("work.zip", "w") as archive:
        for name in ("hw-2.c", "data.c", "notes.pdf"):
            archive.writestr(name, "not run, so it need not build")
    found = graded("work.zip")
    assert [(part["part"], part["score"]) for part in found["parts"]] == [("hw", 0), ("hw-2", 2), ("a", 0)]
    assert found["parts"][0]["diagnostics"][0]["message"] == "data.c, notes.pdf belong to no part, and were not graded"


def test_named_files_of_no_part_and_an_unchanged_starter():
    write({"r.toml": HANDED_IN, "shell.c": "// to do\n", "hw.c": "//  to do", "a.c": "int a;", "other.c": "int b;"})
    found = graded("hw.c", "a.c", "other.c")
    assert [part["score"] for part in found["parts"]] == [0, 4]
    assert "other.c belongs to no part" in found["parts"][0]["diagnostics"][0]["message"]
    with pytest.raises(InputError, match="say which it is with --part"):
        graded("other.c")
    assert graded("other.c", "--part", "hw-2")["score"] == 2


def test_a_leak_costs_its_share_once():
    cases = "[[part.case]]\nexit = 0\n" * 2
    source = "#include <stdlib.h>\nint main(void) {\n  char *p = malloc(4);\n  p[4] = 1;\n  free(p);\n  return 0;\n}\n"
    write({"r.toml": f"{PART.replace('.py', '.c')}sanitize = 0.25\n{cases}", "sum.c": source})
    assert graded("sum.c")["score"] == 30


def test_assembly_takes_its_results_from_the_reference():
    source = ".data\nA: .word 1\nSum: .alloc 1\n.text\nlw $1, A($0)\nadd $1, $1, $1\nsw $1, Sum($0)\njr $31\n"
    rubric = PART.replace(".py", ".asm") + 'reference = "model.asm"\n[[part.case]]\ngiven = { A = [-3] }\n'
    write({"r.toml": rubric, "model.asm": source, "sum.asm": source.replace("$1, $1, $1", "$1, $1, $0")})
    assert graded("model.asm")["score"] == 40
    assert graded("sum.asm")["parts"][0]["checks"][0]["message"] == "Sum is -3, and should be -6."


def test_scratch_space_of_the_reference_is_never_expected():
    data = ".data\nA: .word 1\nSum: .word 0\n"
    code = ".text\nlw $1, A($0)\nsw $1, Sum($0)\n"
    cases = "".join(f"[[part.case]]\ngiven = {{ A = {number} }}\n" for number in (0, 5))
    rubric = PART.replace(".py", ".asm") + 'reference = "model.asm"\n'
    model = f"{data}Tmp: .alloc 1\n{code}sw $1, Tmp($0)\njr $31\n"
    write({"r.toml": rubric + cases, "model.asm": model, "sum.asm": f"{data}{code}jr $31\n", "shell.asm": data})
    assert "name them" in graded("sum.asm")["parts"][0]["message"]
    write({"r.toml": f'{rubric}starter = "shell.asm"\n{cases}'})
    assert graded("sum.asm")["score"] == 40


def test_a_puzzle_draws_cases_that_replay_and_that_students_get_written_out():
    model = "import sys\nprint(len(open(sys.argv[1]).readlines()))\n"
    homework("print(0)\n", f'trials = 3\nseed = 1\n{PART}puzzle = "median"\nreference = "staff/model.py"\n', model)
    checks = graded()["parts"][0]["checks"]
    assert [check["kind"] for check in checks] == ["wrong-output"] * 3
    again = json.loads(msweep(run, *shlex.split(checks[1]["replay"])[2:], "--format", "json")[1])
    assert [check["input"] for check in again["parts"][0]["checks"]] == [checks[1]["input"]]
    copy = students_copy(read_rubric(Path("r.toml")))
    assert len(copy.files) == 3 and "staff/model.py" not in copy.files
    write({"r.toml": rubric_text(copy), "sum.py": model, **copy.files})
    assert graded()["score"] == 40
