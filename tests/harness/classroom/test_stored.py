"""fixtures/class-format-1 was written by version 0.1.0. Never write it again: every later version must open it."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.assignments.registry import read_rubric
from harness.classroom.folder import ClassFolder
from harness.classroom.records import Measurement, StudentRecord
from harness.classroom.run import Request, grade_class
from harness.classroom.stored import Damaged, load_stored, stored_text
from harness.grading.scoring import score_parts
from harness.mips.part import Profile
from harness.model.faults import Diagnostic, Fault
from harness.model.parts import Part, Replay, Trial
from harness.support.confinement import Confinement
from harness.support.errors import InputError
from harness.support.output import Printed
from tests.classes import grades, padded, write_tree
from tests.support import FIXTURES

OLD = FIXTURES / "class-format-1"


def test_old_measurements_give_the_old_scores():
    folder = ClassFolder(OLD)
    assert folder.stems() == ["1", "2", "3"]
    for stem in folder.stems():
        result = score_parts([each.part for each in folder.record(stem).measurements], read_rubric(OLD / "rubric.toml"))
        assert result.points == json.loads((OLD / f"results/{stem}.json").read_text())["score"]


def test_a_late_submission_moves_nothing_in_an_old_folder(tmp_path):
    out = shutil.copytree(OLD, tmp_path / "out")
    late = write_tree(tmp_path / "late", {"delta_LATE_4_17_P1-2.asm": padded(0)})
    assert "No total moved." in grade_class(Request(late, out)).text
    now = {student: row["total"] for student, row in grades(out).items()}
    assert now.items() > {student: row["total"] for student, row in grades(OLD).items()}.items()


def test_every_key_of_format_1_is_still_read(tmp_path):
    fault = {"kind": "k", "message": "m", "moves_before": 1, "move": 2, "square": 3, "line": 4, "board": "b"}
    replay = {"moves": [[0, 1, 2]], "lines": [3], "final_registers": {"1": -2}}
    replay["printed"] = [{"moves_before": 1, "text": "t", "to_stderr": True}]
    trial = {"mines": 2**64 - 1, "faults": [fault | {"witness": 5, "settled": [6]}], "replay": replay}
    part = {
        **{"name": "n", "file": "f", "language": "l", "source": "s", "grader_failure": "g", "static": 7},
        "diagnostics": [{"kind": "k", "message": "m", "line": 1, "column": 2, "width": 3, "tip": "t"}],
        "trials": [trial | {"dynamic": 1, "registers": 2, "memory": 3, "stack": 4}],
        "profile": {"trials": 1, "executions": [2], "registers": {"3": 4}, "words": {"5": 6}},
        "checks": [
            {key: key for key in ("group", "name", "kind", "message", "expected", "printed")} | {"moves": ["m"]}
        ],
        "confinement": {"active": ["a"], "missing": ["m"]},
        "reruns": {"O0": {"name": "n", "file": "f", "language": "l"}},
    }
    document = {
        **{"format": 1, "id": "i", "student": "s", "id_kind": "k", "listing": "l", "damage": "d", "late": False},
        "measurements": [{"part": part, "digest": "d", "path": "p", "upload": 1, "late": True}],
        "notes": [{"kind": "k", "message": "m", "part": "p"}],
    }
    (tmp_path / "a.json").write_text(json.dumps(document | {"added_later": 1}))
    assert json.loads(stored_text(load_stored(tmp_path / "a.json", StudentRecord))) == document


@settings(max_examples=30)
@given(st.text(st.characters()), st.integers(0, 2**64 - 1), st.none() | st.integers(0, 63))
def test_a_record_comes_back_as_it_was(tmp_path, text, mines, square):
    trial = Trial(mines, (Fault(text, square=square),), replay=Replay([(0, 1, -1)], [], [Printed(0, text)], {}))
    part = Part(text, text, "c", text, "", [Diagnostic("note", text)], square, [trial], Profile(0, [], {}, {1: 2}))
    part.confinement = Confinement((text,), ())
    record = StudentRecord(text, text, "folder", (Measurement(part),))
    (tmp_path / "a.json").write_text(stored_text(record))
    assert load_stored(tmp_path / "a.json", StudentRecord) == record


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1}', '{"format": 1, "id": 1, "student": "", "id_kind": ""}'])
def test_damage_is_noticed(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(Damaged):
        load_stored(tmp_path / "a.json", StudentRecord)


def test_a_later_format_is_left_alone(tmp_path):
    write_tree(tmp_path, {"class.json": '{"format": 2}'})
    with pytest.raises(InputError, match="needs a later version of msweep"):
        grade_class(Request(tmp_path, tmp_path))
