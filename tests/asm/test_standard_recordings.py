"""`msweep sim` beside what the real MARS 4.5 and SPIM 8.0 did with the same programs."""

import json

import pytest

from tests.support import FIXTURES, msweep

FOLDER = FIXTURES / "standard-mips"
RECORDINGS = [json.loads(line) for line in (FOLDER / "recordings.jsonl").read_text().splitlines()]
FAULTED = 107
# MARS takes a return from main for an error. It is a clean end here.
RETURN_FROM_MAIN = "invalid program counter value: 0x00000000"


def cases(built):
    return [
        pytest.param(recording, dialect, id=f"{recording['file']}-{dialect}")
        for recording in RECORDINGS
        for dialect in ("mars", "spim")
        if bool(recording[dialect]) == built
    ]


def sim(recording, dialect):
    return msweep("sim", recording["file"], "--dialect", dialect, "--count", cwd=FOLDER, stdin=recording["stdin"])


@pytest.mark.parametrize(("recording", "dialect"), cases(built=True))
def test_a_recording_gives_the_same_output_status_and_count(recording, dialect):
    recorded, ran = recording[dialect], sim(recording, dialect)
    assert ran.stdout == recorded["stdout"], ran.stderr
    error = recorded["error"]
    assert ran.returncode == (recorded["exit"] if not error else 0 if error == RETURN_FROM_MAIN else FAULTED)
    if dialect == "mars":
        assert ran.stderr.splitlines()[-1] == f"instructions: {recorded['instructions']}"


@pytest.mark.parametrize(("recording", "dialect"), cases(built=False))
def test_a_program_that_the_tool_refuses_runs_with_a_note(recording, dialect):
    ran = sim(recording, dialect)
    assert ran.stdout
    assert dialect in ran.stderr.lower()
