"""Earlier versions wrote the folders fixtures/class-format-*. Never write them again: later ones must open them."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.assignments.registry import read_rubric
from harness.classroom.folder import ClassFolder
from harness.classroom.migration import migrate
from harness.classroom.record import ClassRecord
from harness.classroom.records import Measurement, StudentRecord
from harness.classroom.run import Request, grade_class
from harness.classroom.stored import Damaged, load_stored, stored_text
from harness.grading.scoring import score_parts
from harness.mips.part import AssemblyPart, Profile
from harness.model.faults import Diagnostic, Fault, FaultKind
from harness.model.parts import Replay, Trial
from harness.support.confinement import Confinement
from harness.support.errors import InputError
from harness.support.output import Printed
from tests.classes import call, grades, padded, read_tree, write_tree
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
    assert "No total moved." in grade_class(Request([late], out)).text
    now = {student: row["total"] for student, row in grades(out).items()}
    assert now.items() > {student: row["total"] for student, row in grades(OLD).items()}.items()


def totals(folder):
    return {student: (row["status"], row["total"]) for student, row in grades(folder).items()}


@pytest.mark.parametrize("name", ["class-format-1", "class-format-1-adjusted", "class-format-2"])
def test_a_stored_folder_gives_its_totals_again_without_any_download(tmp_path, name):
    out = shutil.copytree(FIXTURES / name, tmp_path / "out")
    assert "No total moved." in call("class", "--out", out, "--jobs", 1)
    assert totals(out) == totals(FIXTURES / name)
    assert read_tree(out / "format-1") == (read_tree(FIXTURES / name) if "-1" in name else {})


def test_a_folder_of_format_2_keeps_its_history_its_attempts_and_its_roster(tmp_path):
    out = shutil.copytree(FIXTURES / "class-format-2", tmp_path / "out")
    told = call("decide", out, 2)
    assert "Attempt 2: " in told and "made-up staff: P1-2 fixed.asm was graded (Appeal granted)" in told
    call("decide", out, 2, "--undo")
    assert (grades(out)["2"]["student"], grades(out)["2"]["P1-2 static"]) == ("Beta, Bo", "78")


def test_a_decision_in_a_folder_of_format_1_plays_nobody_again_and_a_wrong_one_does_not_migrate(tmp_path, monkeypatch):
    old = FIXTURES / "class-format-1-adjusted"
    out = shutil.copytree(old, tmp_path / "out")
    with pytest.raises(InputError, match="no student has the id 9"):
        call("decide", out, 9, "--excuse")
    assert read_tree(out) == read_tree(old)
    monkeypatch.delattr("harness.classroom.measuring.measure")
    call("decide", out, 3, "--excuse")
    assert totals(out) == totals(old) | {"3": ("excused", "")}
    assert "Appeal (mine.txt was graded)" in (out / "feedback/2.txt").read_text()


def test_a_migration_that_is_cut_short_at_any_write_is_taken_again(tmp_path, monkeypatch):
    old, real = FIXTURES / "class-format-1-adjusted", ClassFolder.write
    for room in range(4):
        out, writes = shutil.copytree(old, tmp_path / str(room)), iter(range(room))
        with monkeypatch.context() as patch, pytest.raises(StopIteration):
            patch.setattr(ClassFolder, "write", lambda *given, writes=writes: (next(writes), real(*given)))
            migrate(ClassFolder(out))
        found = {grade.who.id: (grade.status, f"{grade.total:.2f}") for grade in ClassRecord(out).overview().grades}
        assert found == totals(old) and read_tree(out / "format-1") == read_tree(old)


def test_every_key_of_format_1_is_still_read(tmp_path):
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
    document = {
        **{"format": 1, "id": "i", "student": "s", "id_kind": "k", "listing": "l", "damage": "d", "late": False},
        "measurements": [{"part": part, "digest": "d", "path": "p", "upload": 1, "late": True}, {"part": game}],
        "notes": [{"kind": "k", "message": "m", "part": "p"}],
    }
    (tmp_path / "a.json").write_text(json.dumps(document | {"added_later": 1}))
    assert json.loads(stored_text(load_stored(tmp_path / "a.json", StudentRecord))) == document | {"format": 2}


@settings(max_examples=30)
@given(st.text(st.characters()), st.integers(0, 2**64 - 1), st.none() | st.integers(0, 63))
def test_a_record_comes_back_as_it_was(tmp_path, text, mines, square):
    trial = Trial(
        mines, (Fault(FaultKind.CRASH, text, square=square),), replay=Replay([(0, 1, -1)], [], [Printed(0, text)], {})
    )
    part = AssemblyPart("P1-2", text, "c", text, diagnostics=[Diagnostic("note", text)], trials=[trial], static=square)
    part.profile = Profile(0, [], {}, {1: 2})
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
    write_tree(tmp_path, {"class.json": '{"format": 3}'})
    with pytest.raises(InputError, match="needs a later version of msweep"):
        grade_class(Request([tmp_path], tmp_path))
