"""The bundled puzzles and a teacher's own, through the commands and the public API."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harness
from tests.support import FIXTURES, ROOT, msweep

RECORDED = FIXTURES / "recordings" / "puzzles"
MEDIAN, ICON_MATCH = RECORDED / "median.asm", RECORDED / "icon-match.asm"
RECORDINGS = [
    (name, json.loads(line))
    for name in ("median", "icon-match")
    for line in (RECORDED / f"{name}.jsonl").read_text().splitlines()
]
EXAMPLE = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "puzzles.md").read_text(), re.DOTALL)[1]
LARGEST = """.data
Numbers: .alloc 20
.text
        addi $1, $0, Numbers
        swi  600
        addi $2, $0, -999
        addi $1, $0, 80
Next:   addi $1, $1, -4
        lw   $3, Numbers($1)
        slt  $4, $2, $3
        beq  $4, $0, Keep
        add  $2, $3, $0
Keep:   bne  $1, $0, Next
        swi  601
        jr   $31
"""
ICONS = ".data\nIcons: .alloc 1296\n.text\naddi $1, $0, Icons\nswi 584\n"


def written(name, text):
    Path(name).write_text(text)
    return name


def only_trial(document):
    return document["parts"][0]["trials"][0]


def played(source, puzzle, **options):
    return only_trial(harness.play(written("P1-2.asm", source), puzzle=puzzle, **{"seed": 1, **options}))


def faults_of(trial):
    return [(fault["kind"], fault["line"]) for fault in trial["faults"]]


@pytest.fixture
def largest(in_tmp_path):
    written("largest.py", EXAMPLE)
    written("HW1.asm", LARGEST)


@pytest.mark.parametrize(("puzzle", "recording"), RECORDINGS, ids=lambda each: each if isinstance(each, str) else "")
def test_a_puzzle_matches_misasims_recording(in_tmp_path, puzzle, recording):
    field = written("field.txt", "\n".join(map(str, recording["puzzle"])))
    document = harness.play(RECORDED / recording["program"], puzzle=puzzle, field=field, rules="original")
    trial = only_trial(document)
    exempt = 1296 if puzzle == "icon-match" else 0
    assert (trial["solved"], document["parts"][0]["static"]) == (recording["solved"], recording["static"])
    assert [trial[key] for key in ("dynamic", "registers", "stack")] == [
        recording[key] for key in ("dynamic", "registers", "stack")
    ]
    assert (trial["memory"] + exempt, trial["final_registers"]) == (recording["memory"], recording["final_registers"])
    assert "moves" not in trial


def test_median_scores_only_correctness_and_icon_match_has_its_own_baselines():
    median = harness.grade(MEDIAN, puzzle="median", trials=10, seed=1)
    assert (median["score"], median["max_score"], median["parts"][0]["storage"]) == (25, 25, 105)
    icons = harness.grade(ICON_MATCH, puzzle="icon-match", trials=10, seed=1)
    assert [row["baseline"] for row in icons["parts"][0]["categories"][:4]] == [10, 38, 315, 11]


def test_the_median_of_an_odd_negative_sum_rounds_down(in_tmp_path):
    field = written("field.txt", "-123\n" * 50 + "-122\n" * 50)
    source = ".data\nList: .alloc 100\n.text\naddi $1, $0, List\nswi 542\naddi $2, $0, {}\njr $31"
    assert played(source.format(-123), "median", field=field, seed=None)["solved"]
    [fault] = played(source.format(-122), "median", field=field, seed=None)["faults"]
    assert (fault["kind"], fault["line"]) == ("wrong-answer", 7)
    assert "$2 = -122, but the median is -123" in fault["message"]


@settings(max_examples=15)
@given(st.integers(0, 2**64 - 1))
def test_drawn_icons_differ_and_one_equals_the_pattern(seed):
    trial = only_trial(harness.play(ICON_MATCH, puzzle="icon-match", seed=seed))
    words = list(trial["final_memory"].values())
    *icons, pattern = (tuple(words[start : start + 144]) for start in range(0, 1296, 144))
    assert trial["solved"]
    assert (len(set(icons)), icons.index(pattern)) == (8, trial["final_registers"]["3"])
    assert {sum(map(bool, icon)) for icon in icons} == {16}
    assert set(words) <= {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("puzzle", "source", "fault"),
    [
        ("median", ".data\nL: .alloc 99\n.text\naddi $1, $0, L\nswi 542\njr $31", ("bad-interrupt", 5)),
        ("median", ".data\nL: .alloc 101\n.text\naddi $1, $0, 5002\nswi 542\njr $31", ("bad-interrupt", 5)),
        ("median", ".data\nL: .alloc 100\n.text\naddi $1, $0, L\nswi 542\nswi 542\njr $31", ("bad-interrupt", 6)),
        ("median", "swi 542\njr $31", ("undefined-register", 1)),
        ("median", "addi $2, $0, 0\njr $31", ("wrong-answer", 2)),
        ("icon-match", ICONS + "sw $0, 8($1)\njr $31", ("bad-address", 6)),
        ("icon-match", ICONS + "jr $31", ("wrong-answer", 6)),
        ("icon-match", ICONS + "addi $2, $0, 8\nswi 544\nadd $2, $3, $0\nswi 544\njr $31", ("wrong-answer", 10)),
        ("icon-match", "addi $2, $0, 0\nswi 544\njr $31", ("bad-interrupt", 2)),
        ("none", "swi 567\njr $31", ("bad-interrupt", 1)),
    ],
)
def test_a_misuse_of_a_bundled_puzzle_fails_at_its_line(in_tmp_path, puzzle, source, fault):
    assert faults_of(played(source, puzzle)) == [fault]


def test_a_plain_program_passes_and_shows_its_registers_and_memory(in_tmp_path):
    written("sum.asm", ".data\nSum: .alloc 1\n.text\naddi $2, $0, -42\nsw $2, Sum($0)\njr $31\n")
    done = msweep("run", "sum.asm", "--puzzle", "none", "--dump", "memory.txt")
    assert done.returncode == 0
    assert all(text in done.stdout for text in ("$2: -42", "5000: -42", "Static size 3, dynamic length 3", "Storage 2"))
    assert Path("memory.txt").read_text() == "5000:        -42\n"
    assert "--puzzle none" in only_trial(harness.play("sum.asm"))["faults"][0]["message"]


@pytest.mark.parametrize(
    ("program", "puzzle", "right"),
    [(ICON_MATCH, None, "icon-match"), (MEDIAN, "icon-match", "median"), ("baseline.asm", "none", "minesweeper")],
)
def test_a_program_for_another_puzzle_is_told_which(program, puzzle, right):
    assert f"--puzzle {right}" in only_trial(harness.play(program, puzzle=puzzle))["faults"][0]["message"]
    assert f"--puzzle {right}" in harness.assemble(program, puzzle=puzzle)["diagnostics"][0]["message"]


def test_a_dump_is_a_field_however_it_was_saved(in_tmp_path):
    msweep("run", ICON_MATCH, "--puzzle", "icon-match", "--seed", 4, "--dump", "dump.txt")
    Path("saved.txt").write_bytes(
        ("# a dump\n\n" + Path("dump.txt").read_text()).replace("\n", "\r\n").encode("utf-16")
    )
    drawn = only_trial(harness.play(ICON_MATCH, puzzle="icon-match", seed=4))
    for field in ("dump.txt", "saved.txt", drawn["field"]):
        assert only_trial(harness.play(ICON_MATCH, puzzle="icon-match", field=field)) == {**drawn, "field": field}


@pytest.mark.parametrize(
    ("puzzle", "text", "cause"),
    [
        ("median", "1\n" * 99, "holds 99 words, and median expects 100"),
        ("median", "1\ntwo\n", "line 2"),
        ("median", "5000: 99999999999\n", "line 1"),
        ("icon-match", "0\n" * 1296, "exactly one of icons 0 to 7"),
    ],
)
def test_a_bad_file_of_words_is_refused_with_its_cause(in_tmp_path, puzzle, text, cause):
    with pytest.raises(harness.InputError, match=cause):
        harness.play(MEDIAN, puzzle=puzzle, field=written("field.txt", text))


@pytest.mark.parametrize("target", ["HW1.asm", "largest.py"])
def test_a_dump_is_never_written_over_an_input(largest, target):
    before = Path(target).read_text()
    assert msweep("run", "HW1.asm", "--puzzle", "largest.py", "--dump", target).returncode == 2
    assert Path(target).read_text() == before


def test_the_docs_example_is_short_and_grades_its_solution(largest):
    assert len(EXAMPLE.splitlines()) < 60
    done = msweep("grade", "HW1.asm", "--puzzle", "largest.py", "--profile", "--html", "grade.html", "--jobs", 2)
    assert (done.returncode, done.stderr) == (0, "")
    assert "100 of 100" in done.stdout
    assert "The busiest label is Next" in Path("grade.html").read_text()


def test_the_kit_of_a_teachers_puzzle_works_as_init_says_and_its_failure_replays(largest, monkeypatch):
    step = msweep("init", "kit", "--puzzle", "largest.py").stdout.splitlines()[-1]
    monkeypatch.chdir("kit")
    shutil.move("HW1-shell.asm", "HW1.asm")
    first = msweep(*shlex.split(step.partition(": msweep ")[2]))
    again = msweep(*shlex.split(first.stdout.partition("Replay: msweep ")[2]))
    [verdict] = re.findall("The program reported 0, but the largest is .*", first.stdout)
    assert (again.returncode, verdict in again.stdout) == (1, True)


def test_a_class_is_graded_with_a_teachers_puzzle_and_remembers_it(largest):
    for student, source in (("ada-example", LARGEST), ("bo-example", LARGEST.replace("$2, $3\n", "$3, $2\n"))):
        Path("download", student).mkdir(parents=True)
        written(f"download/{student}/HW1.asm", source)
    assert msweep("class", "download", "--out", "out", "--puzzle", "largest.py", "--trials", 5).returncode == 0
    Path("largest.py").unlink()
    assert msweep("class", "download", "--out", "out", "--trials", 6).returncode == 0
    results = [json.loads(Path(f"out/results/{name}-example.json").read_text()) for name in ("ada", "bo")]
    assert [result["parts"][0]["solved"] for result in results] == [6, 0]


def test_an_interrupt_takes_and_gives_several_whole_words(largest):
    puzzle = EXAMPLE + "\n    @interrupt(7, takes=[5, 6, 7], gives=[8, 9])\n    def mix(self, a, b, c):\n"
    written("largest.py", puzzle + "        return a + b + self.register(10), c\n")
    trial = played("lui $5, 0x4000\naddi $6, $0, -2\nlui $7, 0x8000\naddi $10, $0, 1\nswi 7\njr $31", "largest.py")
    assert [trial["final_registers"][number] for number in "89"] == [2**30 - 1, -(2**31)]
    assert (trial["dynamic"], trial["registers"]) == (6, 6)


@pytest.mark.parametrize(
    ("old", "new", "cause", "at"),
    [
        ("def start(self):", "def start(self)", "SyntaxError", "def start"),
        ("from harness import", "from harnes import", "No module named 'harnes'", "from harnes"),
        ("def verdict(", "def verdikt(", "lacks the method verdict", "class Largest"),
        ("def draw(", "def draws(", "lacks the method draw", "class Largest"),
        ('"static": 14', '"size": 14', "baselines must be", "class Largest"),
        ("baselines =", "baseline =", "write baselines", "class Largest"),
        ("@interrupt(601,", "@interrupt(600,", "two methods for swi 600", "class Largest"),
        ("takes=[2]", "takes=[32]", "a register is a number from 1 to 31", "takes=[32]"),
        ("takes=[2]", "takes=[2], gives=[3]", "must give", "gives=[3]"),
        ("self.answer = answer", "self.answer = answer // 0", "ZeroDivisionError", "// 0"),
        ("self.answer = answer", "raise SystemExit(0)", "SystemExit", "SystemExit"),
        ("randint(-999, 999)", "random()", "draw must return", "def draw"),
        ("random.randint", "__import__('random').randint", "the same words for the same seed", "def draw"),
        ("        return None\n", "        self.refuse('No.')\n", "only an interrupt can refuse", "refuse('No.')"),
        ("        return None\n", "        return True\n", "verdict must return", "def verdict"),
        ("        return None\n", "        return False\n", "verdict must return", "def verdict"),
    ],
)
def test_a_broken_puzzle_names_its_line_and_grades_nobody(largest, old, new, cause, at):
    text = EXAMPLE.replace(old, new)
    line = text[: text.index(at)].count("\n") + 1
    document = harness.grade("HW1.asm", puzzle=written("largest.py", text), trials=2)
    [part] = document["parts"]
    assert (document["score"], part["status"]) == (None, "not-graded")
    assert f"largest.py, line {line}:" in part["message"]
    assert cause in part["message"]


def test_no_kit_is_written_for_a_puzzle_that_cannot_draw_a_field(largest):
    written("largest.py", EXAMPLE.replace("randint(-999, 999)", "random()"))
    done = msweep("init", "kit", "--puzzle", "largest.py")
    assert (done.returncode, "draw must return" in done.stderr, Path("kit").exists()) == (3, True, False)


def test_what_a_puzzle_prints_stays_out_of_a_platforms_result(largest):
    written("largest.py", "print('loaded')\n" + EXAMPLE.replace("self.answer = answer", "print('got', answer)"))
    done = msweep("grade", "HW1.asm", "--puzzle", "largest.py", "--trials", 2, "--format", "gradescope")
    assert json.loads(done.stdout)["score"] == 0
    assert re.match(r"loaded\ngot [0-9]+\n", done.stderr)


@pytest.mark.parametrize(("moves", "faults"), [(4, []), (3, ["step-limit"])])
def test_the_limit_on_moves_counts_a_puzzles_interrupts_in_each_trial(largest, moves, faults):
    written("largest.py", EXAMPLE + "\n    @interrupt(7)\n    def wait(self):\n        pass\n")
    written("HW1.asm", LARGEST.replace(".text\n", ".text\nswi 7\nswi 7\n"))
    rubric = written("rubric.toml", f"[limits]\nmoves = {moves}\n")
    [part] = harness.grade("HW1.asm", puzzle="largest.py", rubric=rubric, trials=2)["parts"]
    assert [[fault["kind"] for fault in trial["faults"]] for trial in part["trials"]] == [faults] * 2


def test_a_missing_puzzle_file_is_the_graders_failure_and_an_unknown_name_a_wrong_call(largest):
    done = msweep("grade", "HW1.asm", "--puzzle", "gone.py")
    assert (done.returncode, "not graded" in done.stdout, "gone.py" in done.stdout) == (3, True, True)
    done = msweep("grade", "HW1.asm", "--puzzle", "medain")
    assert (done.returncode, "median" in done.stderr) == (2, True)


def test_a_rubric_that_is_only_found_cannot_run_a_puzzle_file(largest):
    written("largest.py", "open('ran', 'w').close()\n" + EXAMPLE)
    written("msweep.toml", 'puzzle = "largest.py"\n')
    for command in (["grade", "HW1.asm"], ["asm", "HW1.asm"], ["bundle", "github", "--out", "bundle"]):
        done = msweep(*command)
        assert (done.returncode, "--rubric msweep.toml" in done.stderr, Path("ran").exists()) == (2, True, False)
    Path("elsewhere").mkdir()
    assert msweep("grade", "../HW1.asm", "--rubric", "../msweep.toml", cwd="elsewhere").returncode == 0


def test_a_rubric_that_is_only_found_can_choose_an_installed_puzzle(largest):
    Path("site/course-1.0.dist-info").mkdir(parents=True)
    written("site/course-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: course\nVersion: 1.0\n")
    written("site/course-1.0.dist-info/entry_points.txt", "[msweep.puzzles]\nlargest = course_largest\n")
    shutil.move("largest.py", "site/course_largest.py")
    written("msweep.toml", 'puzzle = "largest"\n')
    done = msweep("grade", "HW1.asm", env={"PYTHONPATH": "site"})
    assert (done.returncode, "Puzzle: largest." in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("rubric", "baseline"),
    [
        ('puzzle = "minesweeper"\n[p1-2]\nstatic_baseline = 110', 38),
        ("[p1-2]\nmines = 16\nstatic_baseline = 110", 38),
        ("[p1-2]\nstatic_baseline = 50", 50),
        ('puzzle = "icon-match"\n[p1-2]\nstatic_baseline = 50', 50),
    ],
)
def test_only_a_rubric_for_this_puzzle_sets_its_baselines(in_tmp_path, rubric, baseline):
    document = harness.grade(ICON_MATCH, puzzle="icon-match", rubric=written("rubric.toml", rubric), trials=1)
    assert document["parts"][0]["categories"][1]["baseline"] == baseline


def test_c_is_refused_under_a_puzzle_and_left_out_of_a_folder(in_tmp_path):
    with pytest.raises(harness.InputError, match="the puzzle median is for assembly"):
        harness.grade("one-square.c", puzzle="median")
    shutil.copy(ICON_MATCH, "P1-2.asm")
    written("P1-1.c", "int main(void) { return 0; }")
    assert [part["part"] for part in harness.grade(".", puzzle="icon-match", trials=1)["parts"]] == ["P1-2"]


@pytest.mark.parametrize(
    ("options", "shell"),
    [
        (["--puzzle", "median"], "HW2-2-shell.asm"),
        (["--puzzle", "icon-match"], "P1-2-shell.asm"),
        (["--puzzle", "none"], "P1-2-shell.asm"),
        (["--part", "console"], "apsc143project-shell.c"),
    ],
)
def test_a_kit_holds_one_shell_which_builds_without_a_warning(in_tmp_path, options, shell):
    assert msweep("init", *options).returncode == 0
    assert {path.name for path in Path().iterdir()} == {shell, "msweep.toml", "README.md", ".devcontainer"}
    [part] = harness.grade(shell, rubric="msweep.toml", trials=2)["parts"]
    assert (part["status"], [each for each in part["diagnostics"] if each["kind"] != "note"]) == ("graded", [])
