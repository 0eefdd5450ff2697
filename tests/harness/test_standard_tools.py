"""Standard MIPS in the notes of a grade, in style and in similarity."""

import json
import re

import pytest

from harness.similarity.analysis import analyse
from harness.similarity.programs import Program
from harness.style.findings import source_findings
from harness.support.syntax import pieces_of
from tests.support import FIXTURES, msweep

RECORDED = sorted((FIXTURES / "standard-mips").glob("*.s"))
TRUSTS_A_TEMPORARY = "main: li $a0, 7\njal f\nli $v0, 1\nsyscall\nli $v0, 10\nsyscall\nf: jr $ra\n"


def graded(folder, source, keys, case='stdout = "7"', dialect="mars"):
    (folder / "a.s").write_text(source)
    part = f'[[part]]\nname = "A"\nfile = "a.s"\npoints = 4\n{keys}\n[[part.case]]\n{case}\n'
    (folder / "msweep.toml").write_text(f'dialect = "{dialect}"\n{part}')
    return msweep("grade", "a.s", cwd=folder)


def test_sim_notes_a_breach_and_keeps_the_status(tmp_path):
    (tmp_path / "a.s").write_text(TRUSTS_A_TEMPORARY)
    done = msweep("sim", "a.s", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "7") and "a.s:4:1: note: this relies on $a0" in done.stderr


def test_a_breach_costs_nothing_unless_the_rubric_says_so(tmp_path):
    noted = graded(tmp_path, TRUSTS_A_TEMPORARY, "")
    assert "4.00 / 4" in noted.stdout and "note: this relies on $a0" in noted.stdout
    failed = graded(tmp_path, TRUSTS_A_TEMPORARY, 'conventions = "fault"')
    assert "0.00 / 4" in failed.stdout and "This relies on $a0" in failed.stdout
    mended = TRUSTS_A_TEMPORARY.replace("jal f", "jal f\nli $a0, 7")
    assert "4.00 / 4" in graded(tmp_path, mended, 'conventions = "fault"').stdout


def test_a_hidden_case_gives_no_note(tmp_path):
    done = graded(tmp_path, TRUSTS_A_TEMPORARY, "", 'stdout = "7"\nhidden = true')
    assert "4.00 / 4" in done.stdout and "relies" not in done.stdout


def test_staffs_breach_is_not_the_students(tmp_path):
    (tmp_path / "main.s").write_text(
        "main: li $a0, 7\njal g\njal show\naddi $t0, $t0, 1\nli $v0, 10\nsyscall\ng: jr $ra\n"
    )
    done = graded(tmp_path, "show: li $v0, 1\nsyscall\njr $ra\n", 'conventions = "fault"\nwith = ["main.s"]')
    assert "4.00 / 4" in done.stdout


def test_the_key_is_refused_where_it_would_do_nothing(tmp_path):
    done = graded(tmp_path, "jr $31\n", 'conventions = "fault"', "expect = { A = 1 }", "misasim")
    assert done.returncode == 2 and "conventions is only for" in done.stderr


def test_a_breach_fails_a_puzzles_trial(tmp_path):
    (tmp_path / "a.s").write_text(TRUSTS_A_TEMPORARY)
    part = '[[part]]\nname = "A"\nfile = "a.s"\npoints = 4\npuzzle = "median"\nconventions = "fault"\n'
    (tmp_path / "msweep.toml").write_text(f'dialect = "mars"\n{part}')
    done = msweep("grade", "a.s", "--trials", 2, "--format", "json", cwd=tmp_path)
    assert '"convention"' in json.dumps(json.loads(done.stdout))


def test_a_hash_in_a_string_is_no_comment():
    assert [text for kind, text in pieces_of('.asciiz "a#b" # c\nli $t0, \'"\' # d', "mips") if kind == "comment"] == [
        "# c",
        "# d",
    ]


def test_only_code_that_no_label_leads_to_is_unreachable():
    source = "f: jalr $t0\nli $t0, 1\njr $ra\nnop\nmain: j f\nli $t0, 2\n.macro m\nli $t0, 3\n.end_macro\n"
    found = source_findings(source, "mips", dialect="mars")
    assert [each.first_line for each in found if "never run" in each.message] == [6]


def analysed(source):
    return analyse(Program("a", "a", "part", "mips", "a.s", source))


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: path.name)
def test_a_program_keeps_its_fingerprints_under_other_registers_and_addresses(path):
    source = path.read_text()
    swapped = {"$t0": "$t1", "$t1": "$t0", "$8": "$9", "$9": "$8"}
    copy = re.sub(r"\$\w+", lambda found: swapped.get(found[0], found[0]), source)
    original, disguised = analysed(source), analysed(f".data\nunused_: .space 64\n.text\n{copy}")
    assert original.why_as_text != "does not build"
    assert list(original.graph.keys) == list(disguised.graph.keys)
    assert len(original.graph.keys) or original.why_as_text
