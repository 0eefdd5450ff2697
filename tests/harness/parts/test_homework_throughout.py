"""A teacher's own homework through each command: the same grades, and words that suit it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from harness.support.errors import InputError
from tests.classes import call, grades, write_tree
from tests.harness.bundles.hosting import bundle, enter, gradescope_root
from tests.support import ROOT

CLASS = ("class", "students", "--out", "out", "--rubric", "rubric.toml")
OUT = Path("out")


@pytest.fixture
def example(in_tmp_path):
    return lambda name: shutil.copytree(ROOT / "examples" / name, in_tmp_path, dirs_exist_ok=True)


def text(path):
    return Path(path).read_text()


def test_all_workers_expect_one_answer_of_an_unstable_reference(in_tmp_path):
    rubric = '[[part]]\nname = "a"\nfile = "a.py"\npoints = 1\nreference = "staff.py"\ncase = [{ stdin = "1" }]\n'
    students = {f"students/s{n}/a.py": f"print({n})\n" for n in range(6)}
    write_tree(Path(), {"rubric.toml": rubric, "staff.py": "import time\nprint(time.time_ns())\n", **students})
    call(*CLASS, "--jobs", 3)
    expected = [re.search(r"\d{19}", text(path))[0] for path in OUT.glob("feedback/*.txt")]
    assert len(expected) == 6 and len(set(expected)) == 1


def test_each_puzzle_part_has_its_own_baseline(example):
    example("4-project")
    part = 'puzzle = "twin.py"\ncorrect_points = 10\ndynamic_points = 10\ndynamic_baseline = 50\nfastest = 2\n'
    parts = "".join(f'[[part]]\nname = "{name}"\nfile = "{name}.asm"\n{part}' for name in "ab")
    quick = text("staff/twin.asm")
    slow = quick.replace("jr    $31", "addi $20, $0, 0\n" * 30 + "jr $31")
    files = {f"students/{who}/{name}.asm": each for who in ("ann", "bob") for name, each in (("a", quick), ("b", slow))}
    write_tree(Path(), {"rubric.toml": f"trials = 3\nseed = 1\n{parts}", **files})
    said = call(*CLASS)
    first, second = (float(each.replace(",", "")) for each in re.findall(r"baseline of [ab]: (\S+), the mean", said))
    assert second == pytest.approx(first + 30)
    assert [(row["a points"], row["b points"]) for row in grades(OUT).values()] == [("20.00", "20.00")] * 2
    assert "Recorded" not in call("class", "--out", OUT, "--rubric", shutil.copy(OUT / "rubric.toml", "copy.toml"))


C_ON_A_PUZZLE = """trials = 4
seed = 1
[[part]]
name = "twin"
file = "twin.c"
points = 25
puzzle = "twin.py"
reference = "staff/twin.c"
case = [{ name = "the secret one", hidden = true, args = ["pair.txt"], files = ["pair.txt"] }]
"""


def c_solutions():
    """Right, right only where the twin is 7, as in the written case, and crashing; with their points."""
    numbers = [7, *range(100, 122), 7]
    dump = "".join(f"{5000 + 4 * place}: {number}\n" for place, number in enumerate(numbers))
    write_tree(Path(), {"rubric.toml": C_ON_A_PUZZLE, "pair.txt": dump})
    right = text("staff/twin.c")
    seven = right.replace("== 2) {\n            printf", "== 2 && number == 7) {\n            printf")
    assert seven != right
    return {"ann": (right, 25), "bob": (seven, 5), "cy": ("int main(void) { return *(int *)0; }\n", 0)}


def test_c_on_a_dump_through_grade_and_class(example):
    example("4-project")
    solutions = c_solutions()
    write_tree(Path("students"), {f"{who}/twin.c": source for who, (source, _) in solutions.items()})
    call(*CLASS)
    for who, (_, points) in solutions.items():
        report = call("grade", f"students/{who}/twin.c", "--rubric", "rubric.toml", "--format", "json")
        assert json.loads(report)["score"] == float(grades(OUT)[who]["total"]) == points
    field = re.search(r"Replay: msweep run twin.c --field (\S+)", text("out/feedback/bob.txt"))[1].strip("'")
    for who, tally in (("ann", "1 of 1"), ("bob", "0 of 1")):
        assert tally in call("run", f"students/{who}/twin.c", "--field", field, "--rubric", "rubric.toml")


def test_c_on_a_dump_in_a_bundle_shows_no_hidden_verdict_at_once(example, in_tmp_path):
    example("4-project")
    solutions, root = c_solutions(), in_tmp_path / "host"
    gradescope_root(root, {}, "--rubric", "rubric.toml")
    for source, points in (solutions["ann"], solutions["bob"]):
        write_tree(root / "submission", {"twin.c": source})
        enter(["./run_autograder"], root)
        result = json.loads(text(root / "results/results.json"))
        (shown,) = (test["output"] for test in result["tests"] if test["visibility"] == "visible")
        assert result["score"] == points
        assert "the secret one" not in shown and f"{4 * (points == 25)} of 4" in shown


def test_cases_alone_are_told_of_in_their_own_words(example):
    example("6-python")
    write_tree(Path("students"), {"ann/runs.py": text("staff/runs.py"), "bob/runs.py": text("starter/runs.py")})
    said = [call(*CLASS), call("log", OUT), call("grade", "students/bob", "--rubric", "rubric.toml")]
    assert "1  runs fails case 'a number that comes back'" in said[0] and "bob: runs passes no case" in said[0]
    said += [text(path) for path in (OUT / "grades.csv", OUT / "summary.txt", *OUT.glob("feedback/*.txt"))]
    said += [re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", "", text(path)) for path in OUT.rglob("*.html")]
    for platform in ("gradescope", "autolab", "prairielearn", "github"):
        said.append(bundle(platform, "--out", f"{platform}{'.zip' * (platform == 'gradescope')}", *CLASS[-2:]))
    words = r"(?i).*\b(?:fields?|trials?|seed|P1-2|mines?|minesweeper|solver|played|handout)\b.*"
    assert re.findall(words, "\n".join(said)) == []


def test_the_log_names_a_new_part_and_does_not_recite_it(example):
    example("6-python")
    write_tree(Path("students"), {"ann/runs.py": text("staff/runs.py")})
    call(*CLASS)
    write_tree(Path(), {"rubric.toml": text("rubric.toml").replace('name = "runs"', 'name = "lengths"')})
    call(*CLASS)
    entry = call("log", OUT).partition("\n2. ")[2]
    assert "part.lengths is added; part.runs is removed" in entry and "case" not in entry


@pytest.mark.parametrize(
    ("name", "line", "tip"),
    [
        ("a.toml", "hidden = True", "Write True in lower case: true"),
        ("a.toml", "file = sum.c", "Write text in quotes"),
        ("sum.c", "int main(void) {}", "does not look like a rubric"),
    ],
)
def test_what_is_no_toml_gets_a_tip(in_tmp_path, name, line, tip):
    write_tree(Path(), {name: f"[[part]]\n{line}\n"})
    with pytest.raises(InputError, match=f"line 2.*{tip}"):
        call("check", name)


def test_a_word_with_no_value_is_called_undefined(in_tmp_path):
    rubric = '[[part]]\nname = "a"\nfile = "a.asm"\npoints = 1\ncase = [{ expect = { B = [1, 2] } }]\n'
    write_tree(Path(), {"rubric.toml": rubric, "a.asm": ".data\nB: .alloc 2\n.text\njr $31\n"})
    said = call("grade", "a.asm", "--rubric", "rubric.toml")
    assert "[undefined, undefined]" in said and "null" not in said
    write_tree(Path(), {"rubric.toml": rubric.replace("[1, 2]", "1")})
    assert re.search("yours: +undefined\n", call("grade", "a.asm", "--rubric", "rubric.toml"))


def test_running_a_case_that_passes_shows_what_it_gave(example):
    example("6-python")
    said = call("run", "staff/runs.py", "--case", "three runs", "--rubric", "rubric.toml")
    assert "Case 'three runs' passed:" in said and "result: [2, 1, 3]" in said
    assert "913" not in call("run", "staff/runs.py", "--rubric", "rubric.toml")
    assert "result:" not in call("grade", "staff/runs.py", "--rubric", "rubric.toml")


def test_a_kit_says_that_it_lacks_the_hidden_cases(example):
    example("6-python")
    call("init", "kit", "--rubric", "rubric.toml")
    with pytest.raises(InputError, match=r"it has three runs, one number\. Only staff can run a hidden case"):
        call("run", "kit/runs.py", "--case", "one number back", "--rubric", "kit/msweep.toml")
