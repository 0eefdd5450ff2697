"""Downloads, decisions, undos and kills in any order."""

import os
import shutil
import signal
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from harness.classroom.folder import ClassFolder
from harness.classroom.history import in_force
from harness.classroom.record import ClassRecord
from harness.support.errors import InputError
from tests.classes import call, grades, outputs, padded, write_tree, zipped

RECORD = ("class.json", "rubric.toml", "decisions.db", "measurements", "files")
FILES = {
    "0.zip": zipped({f"s_{number}_1{number}_P1-2.asm": padded(number + 5) for number in (1, 2, 3)}),
    "1.zip": zipped({"s_LATE_1_21_P1-2.asm": padded(1), "s_LATE_4_24_P1-2.asm": "broken"}),
    "2.zip": zipped({"s_LATE_1_31_P1-2.asm": "broken", "s_LATE_2_32_P1-2.asm": padded(2)}),
    "fix.asm": padded(3),
    "given.toml": "trials = 1\nseed = 5\n[p1-2]\ndynamic_baseline = 5000\nfastest = 2\n",
    **{f"{number}.csv": f"id,percent\n{number},-10\n" for number in (1, 2, 3)},
}
DECISIONS = (["--exclude"], ["--excuse"], ["--score", 50], ["--rules", "original"], ["--dismiss"], ["--undo"])
STUDENTS = st.sampled_from("123")
COMMANDS = st.one_of(
    st.sampled_from(["0.zip", "1.zip", "2.zip"]).map(lambda name: ("class", name)),
    STUDENTS.map(lambda student: ("class", "--adjust", f"{student}.csv")),
    STUDENTS.map(lambda student: ("regrade", "out", student, "fix.asm")),
    st.builds(lambda student, options: ("decide", "out", student, *options), STUDENTS, st.sampled_from(DECISIONS)),
)


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = write_tree(tmp_path_factory.mktemp("start"), FILES)
    call("class", folder / "0.zip", "--out", folder / "out", "--rubric", folder / "given.toml", "--jobs", 1)
    return folder


def run(command):
    with suppress(InputError):
        call(*command, *(("--out", "out", "--jobs", 1) if command[0] == "class" else ()))


def run_until_killed(command, writes):
    if not (child := os.fork()):
        try:
            real, counter = ClassFolder.write, count()

            def write(*arguments, **options):
                if next(counter) == writes:
                    os.kill(os.getpid(), signal.SIGKILL)
                real(*arguments, **options)

            ClassFolder.write = write
            run(command)
        finally:
            os._exit(0)
    os.waitpid(child, 0)


def totals():
    return {student: (row["status"], row["total"]) for student, row in grades(Path("out")).items()}


# Each example takes a second, so shrinking one would take minutes.
@settings(max_examples=10, phases=[Phase.explicit, Phase.generate])
@given(st.lists(st.tuples(COMMANDS, st.none() | st.integers(0, 14)), min_size=3, max_size=6))
@example([(("decide", "out", "1", "--score", 50), 5), (("decide", "out", "1", "--undo"), None)])
@example(
    [(("regrade", "out", "1", "fix.asm"), 0), (("class", "2.zip"), 3), (("decide", "out", "2", "--exclude"), None)]
)
@example([(("regrade", "out", "1", "fix.asm"), None), (("class", "--adjust", "2.csv"), None)])
def test_outputs_depend_only_on_the_record_and_a_decision_moves_nobody_else(start, monkeypatch, steps):
    with TemporaryDirectory() as name, monkeypatch.context() as patch:
        patch.chdir(shutil.copytree(start, Path(name) / "work"))
        record = ClassRecord(Path("out"))
        for command, kill_at in steps:
            history, before = record.history(), {each.who.id: each for each in record.overview().grades}
            run(command) if kill_at is None else run_until_killed(command, kill_at)
            assert record.history()[: len(history)] == history
            if command[0] != "class":
                for each in record.overview().grades:
                    was = before[each.who.id]
                    assert each.who.id == command[2] or was.status == "not-graded" or each.total == was.total
        record.refresh()

        Path("afresh").mkdir()
        for path in filter(Path.exists, (Path("out", each) for each in RECORD)):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, Path("afresh", path.name))
        call("class", "--out", "afresh", "--jobs", 1)
        assert outputs(Path("afresh")) == outputs(Path("out"))
        excluded = {each.student for each in in_force(record.history()) if each.kind == "exclude"}
        assert {student for student, (status, _) in totals().items() if status == "excluded"} == excluded
