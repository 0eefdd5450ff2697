"""Cases in assembly, and puzzles in a teacher's own parts, through the commands."""

import base64
import json
import re
import shlex
import zipfile
import zlib
from pathlib import Path

import pytest

from harness.assignments.registry import read_rubric
from harness.editor.debugger.launch import launched
from harness.editor.language.live_run import play
from harness.editor.workspace import rubric_for
from harness.model.practice import practice_rubric
from solvers import catalog
from tests.support import msweep

PART = '[[part]]\nname = "A"\nfile = "a.asm"\npoints = 10\n'
CASE = "[[part.case]]\n"
DOUBLING = f"""{CASE}name = "short"
given = {{ N = 1, In = [4] }}
expect = {{ Out = [8] }}
{CASE}name = "long"
given = {{ N = 5, In = [1, 2, 3, 4, -5] }}
expect = {{ Out = [2, 4, 6, 8, -10] }}
"""
DOUBLE = """.data
In:     .word 7, 7
        .word 7
Two:    .word 2
N:      .word 3
Out:    .alloc 3
Step:   .word 4
.text
        lw   $1, N($0)
        addi $2, $0, 0
Next:   lw   $3, In($2)
        lw   $4, Two($0)
        mult $3, $4
        mflo $3
        sw   $3, Out($2)
        lw   $4, Step($0)
        add  $2, $2, $4
        addi $1, $1, -1
        bne  $1, $0, Next
        jr   $31
"""
IN_REGISTERS = DOUBLE.replace("lw   $4, Two($0)", "addi $4, $0, 2").replace("lw   $4, Step($0)", "addi $4, $0, 4")
WRONG_BELOW_ZERO = DOUBLE.replace("mflo $3", "mflo $3\nandi $3, $3, 255")
SUM = """Main:   jr   $31
Sum:    addi $29, $29, -4
        sw   $16, 0($29)
        addi $2, $0, 0
Loop:   lw   $16, 0($4)
        add  $2, $2, $16
        addi $4, $4, 4
        addi $5, $5, -1
        bne  $5, $0, Loop
        lw   $16, 0($29)
        addi $29, $29, 4
        jr   $31
"""
SUMMING = f'{CASE}name = "three"\ncall = "Sum"\narguments = [[1, 2, -7], 3]\nreturns = -4\n'
DRIVER = """.data
Words:  .word 5, 6
Total:  .alloc 1
.text
Main:   add  $20, $31, $0
        addi $4, $0, Words
        addi $5, $0, 2
Loop:   jal  Sum
        sw   $2, Total($0)
        jr   $20
"""
PUZZLE = """from harness import Puzzle, interrupt

class Add(Puzzle):
    def draw(self, random):
        return [random.randint(1, 99), random.randint(1, 99)]

    def start(self):
        self.fill(self.address_of("Pair"), self.field)
        self.more = 0

    @interrupt(600, gives=[1])
    def give(self):
        self.more = self.random.randint(1, 10**6)
        return self.more

    def verdict(self):
        right = sum(self.field) + self.more
        return None if self.register(2) == right else f"It is {right}."
"""
ADD = """.data
Mine:   .alloc 1
Pair:   .alloc 2
.text
        swi  600
        lw   $2, Pair($0)
        addi $3, $0, 4
        lw   $3, Pair($3)
        add  $2, $2, $3
        add  $2, $2, $1
        jr   $31
"""
ADD_IN_PYTHON = "import sys\nprint(sum(int(line.split(':')[1]) for line in open(sys.argv[1])))\n"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(rubric, source, **files):
    for name, text in {"msweep_toml": rubric, "a_asm": source, **files}.items():
        Path(name.replace("_", ".")).write_text(text)


def graded(*arguments):
    done = msweep("grade", *(arguments or ["a.asm"]), "--rubric", "msweep.toml", "--format", "json")
    assert done.stdout, done.stderr
    return json.loads(done.stdout)["parts"]


def points(rubric, source, **files):
    write(rubric, source, **files)
    return graded()[0]["score"]


def report():
    done = msweep("grade", "a.asm", "--rubric", "msweep.toml")
    return " ".join((done.stdout + done.stderr).split())


def test_input_and_results_of_any_length_leave_the_students_own_data_whole():
    assert points(PART + DOUBLING, DOUBLE) == 10
    assert points(PART + DOUBLING, WRONG_BELOW_ZERO) == 5
    assert "Out[4] is 246, and should be -10." in report()


def test_a_missing_label_fails_only_the_cases_that_need_it():
    assert points(PART + SUMMING + SUMMING.replace("three", "other").replace("Sum", "Product"), SUM) == 5
    assert "no label Product" in report()


@pytest.mark.parametrize(
    ("line", "said"),
    [("lw   $16, 0($29)", "register-not-restored"), ("addi $29, $29, 4", "stack-not-restored")],
)
def test_a_function_must_restore_what_its_caller_keeps(line, said):
    assert points(PART + SUMMING, SUM) == 10
    assert points(PART + SUMMING, SUM.replace(line, "")) == 0
    assert said in report()


def test_an_argument_may_be_a_label_and_then_a_references_scratch_register_is_no_result():
    clear = ".data\nA: .word 1\n.text\nClear: addi $2, $0, {}\nsw $0, 4($4)\njr $31\n"
    case = f'{CASE}call = "Clear"\narguments = ["A"]\ngiven = {{ A = [1, 2, 3] }}\nexpect = ["A"]\n'
    rubric = f'{PART}reference = "r.asm"\n{case}'
    assert points(rubric, clear.format(1), r_asm=clear.format(2)) == 10
    assert points(rubric, clear.format(1).replace("4($4)", "8($4)")) == 0


def test_a_staff_driver_starts_the_run_and_may_share_labels_and_use_what_is_banned():
    rubric = f'{PART}with = ["d.asm"]\nban = ["jal"]\n{CASE}expect = {{ Total = 11 }}\n'
    assert points(rubric, SUM, d_asm=DRIVER) == 10
    assert points(rubric, ".data\nTotal: .word 11\n.text\nSum: addi $2, $0, 0\njr $31\n") == 0
    assert points(rubric, SUM.replace("Sum", "Add")) == 0
    assert "no label Sum" in report()
    assert points(rubric, SUM, d_asm=DRIVER.replace("jal ", "jall")) is None


@pytest.mark.parametrize("added", ["jal Next", "addi $sp, $sp, 0", "sw $0, -4($29)", "add $31, $31, $0"])
def test_a_banned_instruction_or_register_is_a_build_error_on_its_line(added):
    rubric = f'{PART}ban = ["jal", "$29", "$31"]\n{DOUBLING}'
    assert points(rubric, DOUBLE + "# jal $29\n") == 10
    write(rubric, DOUBLE.replace(".text\n", f".text\n{added}\n"))
    (part,) = graded()
    assert part["score"] == 0
    (error,) = (each for each in part["diagnostics"] if each["kind"] == "error")
    assert error["line"] == 9 and "is banned" in error["message"]


@pytest.mark.parametrize("added", ["lw $9, Two($0)", "sw $0, Step($0)", "sw $0, -4($29)"])
def test_a_ban_on_memory_leaves_the_input_and_the_results(added):
    rubric = f'{PART}ban = ["memory"]\n{DOUBLING}{CASE}expect = {{ Out = [14, 14, 14] }}\n'
    assert points(rubric, IN_REGISTERS) == 10
    assert points(rubric, IN_REGISTERS.replace(".text\n", f".text\n{added}\n")) == 0
    assert "memory only for the input" in report()


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (f'ban = ["jall"]\n{DOUBLING}', "line 5: jall is no instruction"),
        (f'{CASE}call = "F"\narguments = [1, 2, 3, 4, 5]\nreturns = 1\n', "line 7: a function in assembly takes"),
        (f'{CASE}stdout = "1"\n', "line 6: assembly for misasim has no stdout"),
    ],
)
def test_what_assembly_cannot_do_is_a_mistake_in_the_rubric(keys, said):
    write(PART + keys, DOUBLE)
    assert said in report()


def test_debug_and_run_open_a_case():
    write(PART + DOUBLING, WRONG_BELOW_ZERO)
    opened = msweep("debug", "a.asm").stdout
    assert 'Case "long"' in opened and "Out[4] is 246" in opened and Path("replay.html").exists()
    command = shlex.split(re.search("Replay: msweep (.*)", opened)[1])
    traced = msweep(*command, "--trace", "--dump", "dump.txt")
    assert traced.returncode == 1 and "In+16" in traced.stdout
    assert "246" in Path("dump.txt").read_text()
    assert msweep("run", "a.asm", "--case", "short", "--trace").returncode == 0


def test_a_replay_has_the_lines_of_a_staff_driver():
    write(f'{PART}with = ["d.asm"]\n{CASE}expect = {{ Total = 12 }}\n', SUM, d_asm=DRIVER)
    assert msweep("debug", "a.asm").returncode == 0
    packed = max(re.findall("[A-Za-z0-9+/=]{200,}", Path("replay.html").read_text()), key=len)
    assert len(json.loads(zlib.decompress(base64.b64decode(packed)))["source"]) > (SUM + DRIVER).count("\n")


def test_the_editor_scores_cases_and_steps_through_one():
    write(PART.replace('"A"', '"B"').replace("a.asm", "b.asm") + SUMMING + PART + DOUBLING, WRONG_BELOW_ZERO, b_asm=SUM)
    played = play(WRONG_BELOW_ZERO, rubric_for(Path("a.asm")))
    assert (played.score.points, played.failure.field, played.failure.fault.line) == (5, "long", 16)
    assert launched({"program": "a.asm"}, None).stepper().trial.field == "long"
    stepper = launched({"program": "b.asm", "case": "three"}, None).stepper()
    stepper.go_to(stepper.last_step)
    assert stepper.machine.register(2) == -4
    stepper.go_to(0)
    assert (stepper.line, stepper.machine.register(5), stepper.machine.register(2)) == (2, 3, None)


ON_A_PUZZLE = f'trials = 4\n{PART}puzzle = "p.py"\n'


def test_a_puzzle_finds_labels_and_draws_numbers_that_replay():
    assert points(ON_A_PUZZLE, ADD, p_py=PUZZLE) == 10
    assert points(ON_A_PUZZLE, ADD.replace("Pair", "Both")) == 0
    assert "no label Pair" in report()
    assert points(ON_A_PUZZLE, ADD.replace(".alloc 2", ".alloc 1")) == 0
    write(ON_A_PUZZLE, ADD.replace("add  $2, $2, $1", ""))
    trials = graded()[0]["trials"]
    messages = [each["faults"][0]["message"] for each in trials]
    assert len(set(messages)) == 4
    assert messages[2] in msweep(*shlex.split(trials[2]["replay"])[1:]).stdout


def test_a_ban_on_memory_leaves_what_a_puzzle_fills():
    rubric = f'{ON_A_PUZZLE}ban = ["memory"]\n'
    assert points(rubric, ADD.replace("jr ", "sw $2, Pair($0)\njr "), p_py=PUZZLE) == 10
    assert points(rubric, ADD.replace("jr ", "sw $2, Mine($0)\njr ")) == 0


def test_one_rubric_has_both_halves_of_a_puzzle_and_minesweeper():
    rubric = f"""{ON_A_PUZZLE}
[[part]]
name = "B"
file = "b.py"
points = 8
puzzle = "p.py"
reference = "r.py"
[[part]]
name = "M"
file = "m.asm"
puzzle = "minesweeper"
mines = 5
"""
    sweeper = next(path for path in catalog.source_paths().values() if path.suffix == ".asm").read_text()
    write(rubric, ADD, p_py=PUZZLE, r_py=ADD_IN_PYTHON, b_py=ADD_IN_PYTHON, m_asm=sweeper)
    first, second, third = graded("a.asm", "b.py", "m.asm")
    assert (first["score"], second["score"], len(second["checks"])) == (10, 8, 4)
    assert [(each["solved"], each["field"].count("*")) for each in third["trials"]] == [(True, 5)] * 4
    Path("b.py").write_text("print(0)\n")
    assert graded("b.py")[0]["score"] == 0
    field = third["trials"][0]["field"]
    assert msweep("run", "m.asm", "--field", field, "--rubric", "msweep.toml").returncode == 0
    assert msweep("init", "kit", "--rubric", "msweep.toml").returncode == 0
    assert read_rubric(Path("kit/msweep.toml")).kind("M").table.mines == 5


def test_a_class_and_a_bundle_keep_hand_written_fields_and_students_get_none():
    only_below_100 = ADD.replace("lw   $2, Pair($0)", "lbu  $2, Pair($0)")
    write(ON_A_PUZZLE, ADD, p_py=PUZZLE, big_txt="31337\n1\n", list_txt="big.txt\n3, 4\n")
    Path("download/ann").mkdir(parents=True)
    Path("download/ann/a.asm").write_text(only_below_100)
    options = ("--rubric", "msweep.toml", "--fields", "list.txt")
    assert msweep("class", "download", "--out", "results", *options).returncode == 0
    assert msweep("bundle", "gradescope", "--out", "bundle.zip", *options).returncode == 0
    with zipfile.ZipFile("bundle.zip") as bundle:
        assert 'fields = ["31337,1", "3,4"]' in bundle.read("rubric.toml").decode()
    Path("big.txt").unlink()
    assert msweep("class", "--out", "results").returncode == 0
    assert ",5.00," in Path("results/grades.csv").read_text()

    Path("msweep.toml").write_text(f'fields = ["31337 1"]\n{ON_A_PUZZLE}')
    assert points(Path("msweep.toml").read_text(), only_below_100) == 7.5
    assert practice_rubric(read_rubric(Path("msweep.toml"))).fields == ()
    assert msweep("init", "public/kit", "--rubric", "msweep.toml").returncode == 0
    assert msweep("bundle", "github", "--out", "public/github", "--rubric", "msweep.toml").returncode == 0
    assert not [path for path in Path("public").rglob("*.toml") if "31337" in path.read_text()]
    Path("msweep.toml").write_text(f'fields = ["1 2 3"]\n{ON_A_PUZZLE}')
    assert "line 1: the field 1 2 3 holds 3 words" in report()
