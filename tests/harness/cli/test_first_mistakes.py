"""What a student's first mistakes are answered with."""

import shlex
from pathlib import Path

import pytest

from tests.support import FIXTURES

STUDENT = FIXTURES / "cases" / "student"
SOLVERS = {
    "assembly": STUDENT / "correct.asm",
    "C": STUDENT / "correct.c",
    "Python": FIXTURES / "solvers" / "one_square.py",
}
MARS = "main: li $t0, 5\n jr $ra\n"


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("command", ["asm", "run", "grade --trials 1", "debug --trials 1"])
def test_each_command_that_meets_a_habit_of_mars_offers_a_fix_that_works_as_printed(call, command):
    Path("my a.asm").write_text(MARS)
    offered = call(command, "my a.asm", "--puzzle", "none").out.partition("rewritten, run: ")[2].splitlines()[0]
    assert offered == "msweep asm --fix 'my a.asm' --puzzle none"
    assert call("", *shlex.split(offered)[1:]).status == 0
    assert "--fix" not in call(command, "my a.asm", "--puzzle", "none").out


def test_an_undefined_label_gets_a_tip_on_labels_and_no_offer_to_fix(call):
    Path("a.asm").write_text("beq $0, $0, Skip\njr $31\n")
    report = call("grade a.asm --trials 1").out
    assert "tip: start the line that it stands for with this name and a colon" in report
    assert "--fix" not in report


def test_fix_points_to_grade_only_if_the_new_program_fails(call):
    Path("a.asm").write_text(MARS)
    Path("b.asm").write_text(MARS)
    assert "msweep grade explains the failures." in call("asm --fix a.asm").out
    assert "msweep grade" not in call("asm --fix b.asm --puzzle none").out


def test_a_warning_is_shown_beside_an_error_in_c(call):
    Path("P1-1.c").write_text('#include "minefield.h"\nvoid solver(int n) {\n  int unused;\n  Flag(0, 0);\n}\n')
    report = call("grade P1-1.c --trials 1").out
    assert "error: " in report and "P1-1.c:3:7: warning: unused variable" in report


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("P1-1", "P1-1.c"), ("p1-1.C", "P1-1.c"), ("P1-2.asm", "P1-2-shell.asm"), ("old/v11.asm", "old/v1.asm")],
)
def test_a_missing_file_is_answered_with_the_source_that_was_meant(call, typed, meant):
    Path("old").mkdir()
    for name in ("P1-1.c", "P1-1.o", "P1-2-shell.asm", "old/v1.asm"):
        Path(name).touch()
    assert call("grade", typed)[::2] == (2, f"msweep: there is no file {typed}; did you mean {meant}?\n")


def test_a_missing_file_like_no_other_is_not_guessed_at(call):
    Path("P1-1.c").touch()
    Path("gone.asm").symlink_to("nowhere")
    for typed in ("gone.asm", "nowhere/P1-1.c"):
        assert f"there is no file {typed}, and the bundled solvers are" in call("grade", typed).err


def test_a_line_that_copies_its_own_result_in_a_loop_is_named_once(call):
    loop = "Loop: addi $6, $6, 0\naddi $5, $5, -1\nbne $5, $0, Loop\n"
    Path("a.asm").write_text(f"addi $5, $0, 9\naddi $6, $0, 2\n{loop}lw $7, 0($6)\njr $31\n")
    assert "$6 = 2 was last written by line 3 (addi $6, $6, 0)." in words(call("run a.asm --puzzle none").out)


@pytest.mark.parametrize(
    ("command", "language"),
    [
        *((f"{command} a.asm", "C") for command in ("grade", "run", "asm", "asm --fix", "sim")),
        ("grade a.asm", "Python"),
        ("grade a.c", "assembly"),
        ("run a.c", "Python"),
        ("grade a.py", "C"),
    ],
)
def test_a_file_in_another_language_gets_one_error(call, command, language):
    Path(command.split()[-1]).write_text(SOLVERS[language].read_text())
    done = call(command)
    said = words(done.out + done.err)
    assert f"this file holds {language}, not" in said and f"must end in {SOLVERS[language].suffix}" in said
    assert said.count("error:") <= 1


@pytest.mark.parametrize("top", ["#include <stdio.h>\n#define N 8\n", "int i;\nint j;\n"])
def test_a_few_lines_of_c_do_not_hide_the_errors_of_assembly(call, top):
    Path("a.asm").write_text(top + (STUDENT / "adi.asm").read_text())
    assert "unknown instruction 'adi'" in call("grade a.asm").out


def test_remarks_that_are_left_out_are_listed_by_what_the_report_names(call):
    odd = "addi $t9, $0, 0x10000\nlw $25, ($29)\naddi $25, $0, -0x1\n"
    Path("a.asm").write_text((STUDENT / "silent-overrun.asm").read_text() + odd)
    report = call("grade a.asm --seed 1 --trials 1").out
    assert "past the end of Board" in report and "which --format json lists" in report
    assert "which msweep asm lists" in call("grade", str(STUDENT / "print.asm")).out


def test_counts_of_faults_say_when_they_overlap(call):
    clobbers, once = (str(STUDENT / name) for name in ("call-clobbers-register.asm", "j-for-jal.asm"))
    note = "(in 2 trials; one can have several)"
    assert note in words(call("grade --seed 1 --trials 2 --html a.html", clobbers).out)
    assert note in Path("a.html").read_text()
    assert words(call("compare --seed 1 --trials 2", clobbers, once).out).count(note) == 1


def test_comments_of_other_languages_get_the_offer_to_fix(call):
    assert "msweep asm --fix" in call("grade", str(STUDENT / "fix-comments.asm")).out
