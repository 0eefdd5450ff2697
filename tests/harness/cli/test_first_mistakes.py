"""What a student's first mistakes are answered with."""

import shlex
from pathlib import Path

import pytest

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
