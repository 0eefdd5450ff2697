import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support import FIXTURES

NAMED = FIXTURES / "cases/assembly/named-registers.asm"
MEDIAN = FIXTURES / "recordings/puzzles/median.asm"
MARS = "# Déjà vu\nmain:\n\tli $t0, 'A'\t# café\n\tjr $ra\n"
FIXED = "# Déjà vu\nmain:\taddi $8, $0, 65\t# café\n\tjr $31\n"
FIX = "asm --fix a.asm --puzzle none"


def test_all_the_register_names_of_a_file_get_one_note(call):
    notes = json.loads(call(f"asm {NAMED} --format json").out)["diagnostics"]
    (note,) = (each["message"] for each in notes if "register name" in each["message"])
    assert (len(notes), "and 153 more like it" in note) == (3, True)


def test_asm_offers_the_fix_only_where_there_is_something_to_rewrite(call):
    Path("my a.asm").write_text(MARS)
    Path("b.asm").write_text("j Nowhere\n")
    assert "msweep asm --fix 'my a.asm'" in call("asm", "my a.asm").out
    assert "--fix" not in call("asm b.asm").out + call("asm baseline.asm").out


def test_fix_says_the_points_that_a_grade_then_loses_and_leaves_no_note(call):
    def performance():
        (part,) = json.loads(call("grade a.asm --seed 1 --trials 20 --format json").out)["parts"]
        assert part["solved"] == 20
        return sum(each["score"] for each in part["categories"] if each["baseline"])

    shutil.copy(NAMED, "a.asm")
    before = performance()
    report = json.loads(call("asm --fix a.asm --format json").out)
    assert report["points"] == pytest.approx(performance() - before)
    assert [each["line"] for each in report["changes"] if each["points"]] == [56, 58]
    assert json.loads(call("asm a.asm --rules original --format json").out)["diagnostics"] == []
    assert "there is nothing to fix" in call("asm --fix a.asm").out
    assert sorted(os.listdir()) == ["a.asm", "a.asm.orig"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_fix_keeps_the_encoding_and_the_line_ends(call, encoding, end):
    saved = MARS.replace("\n", end).encode(encoding)
    Path("a.asm").write_bytes(saved)
    assert call(FIX).status == 0
    assert Path("a.asm").read_bytes() == FIXED.replace("\n", end).encode(encoding)
    assert Path("a.asm.orig").read_bytes() == saved


def test_fix_never_writes_over_an_earlier_original(call):
    Path("a.asm.orig").write_text("first")
    os.symlink("elsewhere", "a.asm.orig.2")
    Path("a.asm").write_text(MARS)
    assert "kept as a.asm.orig.3" in call(FIX).out
    assert (Path("a.asm.orig").read_text(), Path("a.asm.orig.3").read_text()) == ("first", MARS)
    assert not Path("elsewhere").exists()


def test_fix_follows_a_link_and_keeps_the_files_mode(call):
    Path("real.asm").write_text(MARS)
    os.chmod("real.asm", 0o600)
    os.symlink("real.asm", "a.asm")
    call(FIX)
    assert (Path("a.asm").is_symlink(), Path("real.asm").read_text()) == (True, FIXED)
    assert [os.stat(each).st_mode & 0o777 for each in ("real.asm", "a.asm.orig")] == [0o600, 0o600]


def test_fix_changes_nothing_if_the_result_would_not_build(call):
    source = MARS + "\tli $v0, 4\n\tsyscall\n"
    Path("a.asm").write_text(source)
    done = call(FIX)
    assert (done.status, os.listdir(), Path("a.asm").read_text()) == (1, ["a.asm"], source)
    assert "a.asm:6: left: " in done.out
    assert "a.asm is unchanged" in done.out


@pytest.mark.parametrize(("use", "data"), [("lw", ".word 0, 0"), ("sw", ".alloc 2")])
def test_fix_makes_space_zero_only_for_a_program_that_reads_it_first(call, use, data):
    Path("a.asm").write_text(f".data\nA: .space 8\n.text\nli $t0, 1\n{use} $t0, A\njr $ra\n")
    assert "returns without a fault" in call(FIX).out
    assert f"A: {data}\n" in Path("a.asm").read_text()


def test_fix_makes_space_zero_where_a_rare_trial_might_read_it_and_prices_only_what_that_adds(call):
    source = ".data\nList: .space 400\nSpare: .space 8\n" + MEDIAN.read_text().partition(".alloc 100\n")[2]
    Path("a.asm").write_text(source)
    report = json.loads(call("asm --fix a.asm --puzzle median --format json").out)
    assert "Spare: .word 0, 0\n" in Path("a.asm").read_text()
    assert (report["solved"], sum(each["storage"] for each in report["changes"])) == (20, pytest.approx(2))


def test_fix_claims_no_solved_trial_where_nothing_is_checked(call):
    Path("a.asm").write_text(MARS)
    out = call(FIX).out
    assert ("solves" in out, "results were not checked" in out) == (False, True)
    Path("a.asm").write_text(MARS)
    assert json.loads(call(f"{FIX} --format json").out)["solved"] is None


@pytest.mark.parametrize(
    ("name", "cause"),
    [("baseline.asm", "bundled solver"), ("a.c", "not assembly"), (".", "not a plain file"), ("no.asm", "no file")],
)
def test_fix_refuses_what_is_no_assembly_file_of_the_users(call, name, cause):
    Path("a.c").write_text("void solver(int mines) {}\n")
    done = call(f"asm --fix {name}")
    assert (done.status, cause in done.err, os.listdir()) == (2, True, ["a.c"])
