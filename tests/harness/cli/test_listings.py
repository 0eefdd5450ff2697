"""`run --moves` and `run --trace`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from harness.cli.run import command
from harness.reports import listings
from harness.support.errors import InputError
from tests.support import FIXTURES, MSWEEP, msweep

COUNTS = """\
.data
Cell:   .word 0
.text
Main:   addi $t0, $zero, 3      # three times
Again:  sb   $t0, Cell($t0)
        addi $t0, $t0, -1
        bne  $t0, $zero, Again
        jr   $ra
"""
SOLVERS = {
    "P1-1.c": '#include "minefield.h"\nvoid solver(int n) {\nguess(0, 0);\nflag(0, 1);\n}\n',
    "P1-1.py": "from minefield import guess, flag\ndef solver(n):\n    guess(0, 0)\n    flag(0, 1)\n",
    "P1-2.asm": "swi 567\naddi $2, $0, 0\naddi $3, $0, -1\nswi 568\naddi $2, $0, 1\naddi $3, $0, 1\nswi 568\njr $31",
}


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def traced(*options):
    Path("counts.asm").write_text(COUNTS)
    return run("counts.asm", "--puzzle", "none", "--trace", *options)


@pytest.mark.parametrize(("file", "lines"), [("P1-1.c", [3, 4]), ("P1-1.py", [3, 4]), ("P1-2.asm", [4, 7])])
def test_the_moves_are_listed_in_each_language(in_tmp_path, file, lines):
    Path(file).write_text(SOLVERS[file])
    options = (file, "--field", "0x0000000000000100", "--moves")
    _, first, second, *_ = (" ".join(line.split()) for line in run(*options).stdout.splitlines())
    assert first.endswith(f"{lines[0]} guess square 0 (row 0, column 0): shows 1")
    assert second.endswith(f"{lines[1]} flag square 1 (row 0, column 1) <- wrong-flag")
    [move] = json.loads(run(*options, "--lines", lines[1], "--format", "json").stdout)["moves"]
    assert (move["number"], move["line"], move["square"], move["faults"]) == (2, lines[1], 1, ["wrong-flag"])


def test_a_move_of_assembly_has_the_step_and_the_call_that_made_it():
    options = ("--field", "0x20419203450006a1", "--limit", "executed_instructions=900", "--format", "json")
    found = json.loads(run(FIXTURES / "cases/assembly/late-symptom.asm", "--moves", "--trace", *options).stdout)
    assert [each["step"] for each in found["moves"]] == [e["step"] for e in found["trace"] if e["text"] == "swi 568"]
    assert [each["callers"] for each in found["moves"][:5:4]] == [[26], [57]]


def test_the_trace_shows_what_each_instruction_read_and_wrote(in_tmp_path):
    assert [" ".join(line.split()) for line in traced("--steps", "-4").stdout.splitlines()[1:6]] == [
        "1 4 addi $t0, $zero, 3 -> $t0 = 3",
        "2 5 sb $t0, Cell($t0) $t0 = 3 -> Cell+3 = 3",
        "3 6 addi $t0, $t0, -1 $t0 = 3 -> $t0 = 2",
        "4 7 bne $t0, $zero, Again $t0 = 2",
        "",
    ]


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ((), range(1, 12)),
        (("--steps", "10-"), [10, 11]),
        (("--steps", " 3 .. 4"), [3, 4]),
        (("--steps", "11-1,000"), [11]),
        (("--steps", "12"), []),
        (("--lines", "5"), [2, 5, 8]),
        (("--lines", "7-8", "--steps", "5-"), [7, 10, 11]),
        (("--lines", "1-3"), []),
    ],
)
def test_a_range_chooses_from_the_whole_trace(in_tmp_path, options, steps):
    whole, part = (json.loads(traced(*each, "--format", "json").stdout)["trace"] for each in ((), options))
    assert part == [whole[step - 1] for step in steps]


def test_a_long_trace_stops_and_says_how_to_go_on(in_tmp_path, monkeypatch):
    monkeypatch.setattr(listings, "MOST_INSTRUCTIONS", 2)
    assert "To go on, give --steps 8-" in traced("--lines", 5).stdout
    found = json.loads(traced("--format", "json").stdout)
    assert (len(found["trace"]), found["trace_continues_at"]) == (2, 3)


def test_a_reader_may_leave_in_the_middle_of_a_trace(in_tmp_path):
    Path("P1-2.asm").write_text("Again: j Again\n")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*MSWEEP, "run", "P1-2.asm", "--trace"], **pipes) as child:
        assert b"instruction" in child.stdout.readline()
        child.stdout.close()
        assert child.stderr.read() == b""


@pytest.mark.parametrize("text", ["x", "-", "9-3", "0", "1 2", "1-2-3", "9" * 5000], ids=lambda text: text[:5])
def test_a_bad_range_is_refused_by_its_option(in_tmp_path, text):
    done = traced("--steps", text)
    assert (done.exit_code, "Invalid value for '--steps'" in done.output) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("one-square", "--trace"), "use --moves"),
        (("P1-2.asm", "--puzzle", "none", "--moves"), "use --trace"),
        (("P1-2.asm", "--lines", "3"), "add --trace or --moves"),
    ],
)
def test_a_list_that_cannot_be_made_names_one_that_can(in_tmp_path, arguments, advice):
    Path("P1-2.asm").write_text(COUNTS)
    with pytest.raises(InputError, match=advice):
        run(*arguments)


def test_a_file_that_does_not_build_has_its_errors_and_no_list(in_tmp_path):
    Path("P1-2.asm").write_text("frob $1\n")
    done = msweep("run", "P1-2.asm", "--trace", "--moves", "--format", "json")
    assert (done.returncode, "trace" in json.loads(done.stdout)) == (1, False)


def test_grading_a_right_program_loads_nothing_that_traces():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *MSWEEP[1:], "grade", "baseline.asm", "--trials", "1"],
        capture_output=True,
        text=True,
    )
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "harness.languages.assembly.run" in loaded
    assert not loaded & {
        "asm.machine.rewindable",
        "harness.languages.assembly.pictures",
        "harness.languages.assembly.stepper",
        "harness.trials.traces",
    }
