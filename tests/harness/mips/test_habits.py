import re
from pathlib import Path

import pytest

from asm.flow.habits import jumps_for_calls
from asm.misasim.assembler import assemble
from harness.grading.results import examined
from harness.reports import as_text
from harness.reports.view import views_of
from tests.harness.grading_support import graded, part_of
from tests.support import msweep

pytestmark = pytest.mark.usefixtures("in_tmp_path")

ROOT = Path(__file__).parents[3]
CASES = ROOT / "fixtures/cases/student"
CORRECT = (CASES / "correct.asm").read_text()
RIGHT = [CASES / "correct.asm", ROOT / "solvers/baseline.asm", ROOT / "solvers/tuned.asm"]
HABITS = re.compile("still needs|are one register|is entered with j|played on")


def changed(*pairs):
    source = CORRECT
    for old, new in pairs:
        assert old in source
        source = source.replace(old, new)
    return source


def case(name):
    return (CASES / f"{name}.asm").read_text()


def played(source):
    return part_of("P1-2.asm", source, trials=3)


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        (case("call-clobbers-register"), 53, "Around overwrites $10, which its caller still needs: line 28 reads it"),
        (changed(("$17", "$8")), 70, "Around overwrites $8"),
        (case("j-for-jal"), 32, "Around is a routine, but is entered with j"),
        (changed(("jal ", "j   ")), 24, "line 25 never runs"),
        (case("plays-on-after-win"), 32, "Every mine was marked at move 62"),
        (case("v0-is-2"), 17, "$v0 and $2 are one register"),
        (changed(("$14", "$t5")), 53, "$13 and $t5 are one register"),
    ],
    ids=["clobber", "clobbered-flag", "j", "never-called", "after-the-win", "v0", "t5"],
)
def test_a_habit_is_the_first_suspect(source, line, words):
    first = played(source).suspects[0]
    assert first.line == line
    assert words in first.reason


def test_a_result_and_a_harmless_second_name_are_not_blamed_for_another_mistake():
    source = changed(
        ("        addi  $11, $0, 0        # unknown\n", ""),
        ("Around: ", "Around: addi  $11, $0, 0\n        "),
        ("sll   $2, $15, 3", "sll   $v0, $15, 3"),
    )
    assert played(source).passed
    part = played(source.replace("slti  $7, $16, 8", "slti  $7, $16, 7"))
    assert not part.passed
    assert not any(HABITS.search(each.reason) for each in part.suspects or ())


@pytest.mark.parametrize("file", RIGHT, ids=lambda file: file.name)
def test_a_right_solver_has_no_habit(file):
    part = played(file.read_text())
    assert part.passed and not part.suspects
    assert not any("past the end" in each.message for each in part.diagnostics)
    assert not list(jumps_for_calls(assemble(file.read_text()).program))


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        (case("endless-counter"), 86, ["at Col (lines 55-86)", "slti $7, $13, 2) with $13 = -1", "loop writes $13."]),
        (case("endless-outer-loop"), 39, ["at Pass (lines 15-39)", "tests $8 = 1", "loop writes $8."]),
        ("swi 567\nSpin: addi $5, $0, 1\nj Spin\n", 3, ["at Spin (lines 2-3)", "No branch that runs in it leads out"]),
        # Two instructions, and then two for each round: the test is the limit's last instruction.
        ("swi 567\naddi $5, $0, 0\nUp: addi $5, $5, 1\nbne $5, $0, Up\njr $31\n", 4, ["tests $5 = 2499999."]),
    ],
    ids=["counter", "outer", "no-exit", "at-the-limit"],
)
def test_an_endless_loop_is_named_with_what_its_exit_tests(source, line, words):
    fault = next(fault for trial in played(source).trials for fault in trial.faults if fault.kind == "step-limit")
    assert fault.line == line
    assert [each for each in words if each not in fault.tip] == []


@pytest.mark.parametrize(
    "source", [case("silent-overrun"), changed((".alloc 64", ".alloc 16\nSpare: .alloc 48"))], ids=["end", "neighbour"]
)
def test_an_overrun_is_noted_although_every_trial_passes(source):
    part = played(source)
    assert part.passed
    note = next(each for each in part.diagnostics if "past the end of Board" in each.message)
    assert "Init:" in source.split("\n")[note.line - 1]
    assert "Board+64, and Board has 64 bytes" in note.message


def test_a_print_is_told_how_to_see_a_value_and_that_way_is_free():
    assert "end line N with # show $5" in msweep("grade", CASES / "print.asm").stdout
    source = changed(("addi  $9, $9, 1", "addi  $9, $9, 1 # show $1, $t0 $25 $nonsense"))
    Path("shown.asm").write_text(source)
    trace = msweep("run", "shown.asm", "--seed", 1, "--trace", "--lines", 36).stdout
    assert "$9 = 0, $1 = 16, $8 = 0 -> $9 = 1" in trace
    assert graded("P1-2.asm", source).points == graded("P1-2.asm", CORRECT).points > 0


def test_adi_suggests_addi():
    assert [each.tip for each in played(case("adi")).diagnostics] == ["did you mean 'addi'?"]


def test_fix_respells_comments():
    Path("a.asm").write_text(case("fix-comments"))
    msweep("asm", "--fix", "a.asm")
    assert Path("a.asm").read_text() == CORRECT


def test_fix_takes_neither_a_character_nor_a_second_instruction_for_a_comment():
    Path("a.asm").write_text("addi $2, $0, ';' ; add one # a; b\njr $31\n")
    msweep("asm", "--fix", "a.asm", "--puzzle", "none")
    assert Path("a.asm").read_text().replace("  ", " ") == "addi $2, $0, 59 # add one # a; b\njr $31\n"
    Path("b.asm").write_text(source := "addi $2, $0, 1; addi $3, $0, 2\njr $31\n")
    done = msweep("asm", "--fix", "b.asm", "--puzzle", "none")
    assert "may be an instruction" in done.stdout + done.stderr
    assert Path("b.asm").read_text() == source


def test_advice_comes_first_largest_first_and_covers_storage():
    rubric = "[p1-2]\ndynamic_baseline = 90000\nstorage_baseline = 80"
    result = examined(graded("P1-2.asm", CORRECT, rubric, trials=3, profile=True), steps=0)
    assert as_text.profile_text(result).split()[0] == "Advice"
    advice = [each for each in views_of(result)[0].advice() if not each.startswith("Making these")]
    gains = [float(gain) for each in advice for gain in re.findall(r"would earn ([\d.]+)", each)]
    assert len(gains) > 3 and gains == sorted(gains, reverse=True)
    assert (
        "Storage in Board is 64.0 words a trial. A byte for each value, if they fit, would earn 6.00 points." in advice
    )
