"""Records as JSON, and the database that holds them."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.classroom.decisions.kinds import Comment
from harness.classroom.store import FolderError, database
from harness.classroom.store.database import Measurement, Move
from harness.classroom.store.log import History
from harness.classroom.store.stored import from_stored, stored_text
from harness.languages.assembly.part import AssemblyPart, Profile
from harness.model.parts import Diagnostic
from harness.support.confinement import Confinement
from harness.support.errors import InputError
from harness.support.output import Printed
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import Replay, Trial


def test_every_key_that_a_part_was_ever_stored_with_is_still_read():
    fault = {"kind": "crash", "message": "m", "moves_before": 1, "move": 2, "square": 3, "line": 4, "board": "b"}
    replay = {"moves": [[0, 1, 2]], "lines": [3], "final_registers": {"1": -2}}
    replay["printed"] = [{"moves_before": 1, "text": "t", "to_stderr": True}]
    trial = {"mines": 2**64 - 1, "faults": [fault | {"witness": 5, "settled": [6]}], "replay": replay}
    part = {
        **{"name": "P1-2", "file": "f", "language": "l", "source": "s", "grader_failure": "g", "static": 7},
        "diagnostics": [{"kind": "k", "message": "m", "line": 1, "column": 2, "width": 3, "tip": "t"}],
        "trials": [trial | {"dynamic": 1, "registers": 2, "memory": 3, "stack": 4}],
        "profile": {"trials": 1, "executions": [2], "registers": {"3": 4}, "words": {"5": 6}},
        "confinement": {"active": ["a"], "missing": ["m"]},
        "reruns": {"O0": {"name": "P1-2", "file": "f", "language": "l"}},
    }
    check = {key: key for key in ("group", "name", "kind", "message", "expected", "printed")} | {"moves": ["m"]}
    game = {"name": "console", "file": "f", "language": "l", "checks": [check]}
    for document in ({"part": part, "tools": "t"}, {"part": game}):
        assert json.loads(stored_text(from_stored(json.dumps(document | {"added_later": 1}), Measurement))) == document


@settings(max_examples=30)
@given(st.text(st.characters()), st.integers(0, 2**64 - 1), st.none() | st.integers(0, 63))
def test_a_measurement_comes_back_as_it_was(text, mines, square):
    trial = Trial(
        mines, (Fault(FaultKind.CRASH, text, square=square),), replay=Replay([(0, 1, -1)], [], [Printed(0, text)], {})
    )
    part = AssemblyPart("P1-2", text, "c", text, diagnostics=[Diagnostic("note", text)], trials=[trial], static=square)
    part.profile = Profile(0, [], {}, {1: 2})
    part.confinement = Confinement((text,), ())
    assert from_stored(stored_text(Measurement(part, text)), Measurement) == Measurement(part, text)


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"part": {"name": "P1-2", "file": 1, "language": ""}}'])
def test_damage_is_noticed(text):
    with pytest.raises(ValueError):
        from_stored(text, Measurement)


@pytest.fixture
def path(tmp_path):
    database.create(tmp_path / "record.db")
    return tmp_path / "record.db"


def history_in(path):
    with database.transaction(path) as opened:
        return opened.history(History())


def test_an_id_that_is_no_valid_unicode_comes_back(path):
    written = History().with_entry([Comment(student="a\udce9", comment="\udcff")], "made-up staff")
    with database.transaction(path, writes=True) as opened:
        opened.append(written.changes)
        opened.add_moves([Move(1, "a\udce9", "", "1.00")])
    with database.transaction(path) as opened:
        assert (opened.history(History()).changes, opened.totals()) == (written.changes, {"a\udce9": "1.00"})


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_database_that_was_cut_is_named(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(FolderError, match=r"record\.db"):
        history_in(path)


@pytest.mark.parametrize(
    "statement", ["PRAGMA user_version = 4", "INSERT INTO changes VALUES (1, 1, '', '', 'new', '{}')"]
)
def test_the_work_of_a_later_version_is_left_alone(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(statement)
    with pytest.raises(InputError, match="needs a later version of msweep"):
        history_in(path)
