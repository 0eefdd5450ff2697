import io
import json
import os
import tarfile
import zipfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.assignments.registry import parse_rubric
from harness.bundles.kit import kit_files
from harness.entry import grade_files
from harness.intake.downloads import read_downloads
from harness.intake.entries import archive_entries
from harness.intake.submission import File, choose_files
from harness.model.plan import make_plan
from harness.support.errors import InputError
from tests.classes import BASELINE, EXECUTABLE, PDF, tarred, write_tree, zipped
from tests.platform_contracts import gradescope
from tests.support import msweep

pytestmark = pytest.mark.usefixtures("in_tmp_path")

RUBRIC = parse_rubric("trials = 1\n[limits]\narchive_entries = 20\narchive_mib = 2")
LIMITS = RUBRIC.limits
DEFLATE64 = 9
KIT = {name: data.decode() for name, data in kit_files(RUBRIC, RUBRIC.parts_named(())).items()}
SHELL = KIT["P1-2-shell.asm"]


def sources(found):
    return {part: choice.content.source for part, choice in found.choices.items()}


def class_of(path):
    with ExitStack() as stack:
        _, students, _ = read_downloads([Path(path)], RUBRIC, stack, Path("out"))
        return {student.id: sources(choose_files(student.files, RUBRIC)).get("P1-2") for student in students}


def chosen(data):
    with ExitStack() as stack:
        entries = archive_entries(io.BytesIO(data), "given.zip", LIMITS, stack)
        return choose_files([File(entry, entry.path[-1]) for entry in entries], RUBRIC)


TWO = {"ann": "a", "bö": "b"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"ann/P1-2.asm": "a", "bo\u0308/deep/er/P1-2.asm": "b"}, TWO),
        ({"ann.zip": zipped({"P1-2.asm": "a"}), "bö.tar.gz": tarred({"./x/P1-2.asm": "b"})}, TWO),
        ({"x/y/ann/P1-2.asm": "a", "x/y/bö/in.ZIP": zipped({"x\\P1-2.asm": "b"}), "x/list.txt": "-"}, TWO),
        ({"all/ann/P1-2.asm": "a", "all/bö/P1-2.asm": "b", "all/P1-2-shell.asm": "-", "__MACOSX/all/x": "-"}, TWO),
        ({"ann/src/P1-2.asm": "a"}, {"ann": "a"}),
        ({"ann/ECE2035 Project1/P1-2.asm": "a"}, {"ann": "a"}),
        ({"ann/part2/P1-2.asm": "a", "ann/part1/P1-1.c": "-"}, {"ann": "a"}),
        ({"all/p1234/P1-2.asm": "a"}, {"p1234": "a"}),
        ({"a_1_5_P1-2.asm": "-", "a_1_6_P1-2-fixed.asm": "a"}, {"1": "a"}),
        ({"a_1_5_P1-2-shell.asm": "a", "a_1_6_minesweeper.asm": "-"}, {"1": "a"}),
        ({"a_1_5_P1-2.asm": "a", "a_1_6_experiment.asm": "-"}, {"1": "a"}),
        ({"a_1_5_P1-2.asm": "a", "a_1_6_P1-2.asm": SHELL, "a_1_7_P1-2.asm": PDF}, {"1": "a"}),
        ({"ann/P1-2/P1-2.asm": "a", "ann/P1-1/P1-1.c": "-"}, {"ann": "a"}),
        ({"ann/P1-2.asm": "a", "ann/backup/P1-2.asm": "-"}, {"ann": "a"}),
        ({"all/a_1_5_P1-2.asm": "a"}, {"1": "a"}),
        ({"x/a_1_5_P1-2.asm": "-", "x/b_2_6_P1-2.asm": "b", "a_1_7_P1-2.asm": "a"}, {"1": "a", "2": "b"}),
        ({"submissions.zip": zipped({"a_1_5_p.zip": zipped({"P1-2.asm": "a"})})}, {"1": "a"}),
        ({"a_2024_1_P1-2.asm": "a", "b_2024_1_P1-2.asm": "b"}, {"a_2024": "a", "b_2024": "b"}),
    ],
)
def test_layouts_read_alike_as_a_folder_and_as_a_zip(files, expected):
    write_tree(Path("download"), files)
    Path("download.zip").write_bytes(zipped(files))
    assert class_of("download") == class_of("download.zip") == expected


def test_a_student_with_an_empty_folder_is_still_in_the_class():
    write_tree(Path("download"), {"ann/P1-2.asm": "a", "bo/.DS_Store": "-"})
    Path("download.zip").write_bytes(zipped({"all/": "", "all/ann/P1-2.asm": "a", "all/bo/": ""}))
    assert class_of("download") == class_of("download.zip") == {"ann": "a", "bo": None}


def test_utf8_names_that_a_zip_does_not_mark():
    Path("download.zip").write_bytes(zipped({"zoXX_1_2_P1-2.asm": "a"}).replace(b"XX", "ë".encode()))
    with ExitStack() as stack:
        assert read_downloads([Path("download.zip")], RUBRIC, stack, Path("out")).students[0].name == "zoë"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is damaged, or is not a zip"),
        (zipped({"P1-2.asm": "a"}), "holds no submissions.*use msweep grade"),
        (zipped({f"s{number}/P1-2.asm": "a" for number in range(21)}), "limit of 20 entries"),
        (zipped({f"s{number}/P1-2.asm": "a" * 900_000 for number in range(3)}), "limit of 2 MiB"),
        (tarred({"a/big": "a" * 3_000_000}), "limit of 2 MiB"),
        (tarred({"a" * 2_000_000: "a"}, format=tarfile.GNU_FORMAT), "limit of 1.01 MiB of headers"),
    ],
    ids=range(6),
)
def test_a_download_that_cannot_be_used(data, message):
    Path("download.zip").write_bytes(data)
    with pytest.raises(InputError, match=message):
        class_of("download.zip")


def test_links_and_pipes_are_not_followed_out_of_a_students_folder():
    folder = write_tree(Path("download"), {"ann/v2/mine.txt": "a", "bo/x": "-", "cy/x": "-", "di/x": "-"})
    (folder / "ann/P1-2.asm").symlink_to("v2/mine.txt")
    (folder / "bo/P1-2.asm").symlink_to("../ann/v2/mine.txt")
    (folder / "cy/work").symlink_to("../ann")
    os.mkfifo(folder / "di/P1-2.asm")
    assert class_of(folder) == {"ann": "a", "bo": None, "cy": None, "di": None}


def test_zip_entries_that_must_not_be_read():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        link = zipfile.ZipInfo("P1-2.asm")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, "/etc/passwd")
        archive.writestr("P1-1.c", "solver")
        archive.getinfo("P1-1.c").compress_type = DEFLATE64
        archive.writestr("C:\\P1-2.asm", "a")
    found = chosen(data.getvalue())
    assert not found.choices
    assert all(words in found.notes[0].message for words in ("is a link", "an unusual way", "points outside"))


@pytest.mark.parametrize(
    ("files", "expected", "kinds"),
    [
        ({"P1-1.c": "a", "P1-1": EXECUTABLE, "P1-1.pdf": PDF, "minefield.c": "solver"}, {"P1-1": "a"}, []),
        ({"P1-2.asm": "a", "try.asm": "b", "plot.py": "print(1)"}, {"P1-2": "a"}, []),
        ({"P1-2.asm": "a", "copy/P1-2.asm": "a"}, {"P1-2": "a"}, []),
        ({"P1-2.asm": "a", "P1-2-shell.asm": "b"}, {"P1-2": "a"}, ["ambiguous"]),
        ({"P1-2.asm": "a", "P1-2-9.asm": "b", "P1-2-10.asm": "c"}, {"P1-2": "c"}, ["ambiguous"]),
        ({"P1-2-shell.asm": KIT["P1-2-shell.asm"], "mine.asm": "a"}, {"P1-2": "a"}, ["misnamed"]),
        ({"P1-2-shell.asm": "b", "mine.asm": "a"}, {"P1-2": "b"}, ["misnamed", "ambiguous"]),
        ({**KIT, "P1-1.c": "a"}, {"P1-1": "a"}, []),
        ({"cat/P1-1.c": "a", "dan/P1-2.asm": "b"}, {"P1-1": "a", "P1-2": "b"}, ["ambiguous"]),
        ({"me/P1-1/P1-1.c": "a", "me/part 2/P1-2.asm": "b"}, {"P1-1": "a", "P1-2": "b"}, []),
        ({"P1-2.pdf": PDF, "mine.asm": "a"}, {"P1-2": "a"}, ["misnamed"]),
        ({"mine.c": "void solver", "P1-2.txt": "a"}, {"P1-1": "void solver", "P1-2": "a"}, ["misnamed"] * 2),
        ({"mine.c": "void solver", "zhelper.c": '#include "minefield.h"'}, {"P1-1": "void solver"}, ["misnamed"]),
        ({"P1-2.asm": "", "mine.asm": "a"}, {"P1-2": "a"}, ["misnamed"]),
        ({"P1-2.asm": SHELL, "mine.asm": "a"}, {"P1-2": "a"}, ["misnamed"]),
        ({"P1-2.asm": SHELL, "P1-2.pdf": PDF, "P1-1.c": "a"}, {"P1-1": "a", "P1-2": SHELL}, []),
    ],
)
def test_the_choice_among_a_students_files(files, expected, kinds):
    found = chosen(zipped(files))
    assert (sources(found), [note.kind for note in found.notes]) == (expected, kinds)


HOMEWORK, SUDOKU, PLAYS = "swi 552\njr $31", "def solver(grid): pass", "swi 567\njr $31"


@pytest.mark.parametrize(
    ("files", "expected", "words"),
    [
        ({**KIT, "old/hw2/a.asm": HOMEWORK}, SHELL, "old/hw2/a.asm belongs to no part"),
        ({"p1/msweep.toml": "", "hw2/a.asm": HOMEWORK}, None, "hw2/a.asm belongs to no part"),
        ({"P1-2.asm": "a", "venv/bin/sudoku.py": SUDOKU}, "a", "venv/bin/sudoku.py belongs to no part"),
        ({**KIT, "hw2/a.asm": HOMEWORK, "my/work/b.asm": PLAYS}, PLAYS, "my/work/b.asm was taken for P1-2.asm"),
        ({"P1-1.c": "a", "asm/mine.asm": "swi 0x237"}, "swi 0x237", "asm/mine.asm was taken for P1-2.asm"),
        ({"P1-2.asm": SHELL, "work/P1-2.asm": "a"}, "a", "work/P1-2.asm was graded for P1-2, because P1-2.asm is"),
        ({"p1/msweep.toml": "", "p1/mine.asm": "broken"}, "broken", "p1/mine.asm was taken for P1-2.asm"),
    ],
    ids=range(7),
)
def test_other_projects_are_passed_over_and_work_in_any_folder_is_not(files, expected, words):
    found = chosen(zipped(files))
    assert sources(found).get("P1-2") == expected
    assert any(words in note.message for note in found.notes)


def test_a_fresh_kit_names_what_it_passed_over_and_skips_hidden_folders():
    write_tree(Path(), {**KIT, "hw2/a.asm": HOMEWORK, ".venv/P1-2.asm": BASELINE})
    report = msweep("grade", "--trials", 1).stdout
    assert "only the starter shells" in report and "Note: hw2/a.asm belongs to no part" in report
    assert report.count("Note:") == 1


def test_the_newer_of_two_files_in_a_folder_wins():
    folder = write_tree(Path("download"), {"ann/v1/P1-2.asm": "1", "ann/v2/P1-2.asm": "2", "bo/P1-2.asm": "b"})
    for older, newer in ("12", "21"):
        os.utime(folder / f"ann/v{older}/P1-2.asm", (0, 1000))
        os.utime(folder / f"ann/v{newer}/P1-2.asm", (0, 2000))
        assert class_of(folder)["ann"] == newer


PACKERS = [partial(zipped, method=method) for method in (zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)]
PACKERS += [partial(tarred, mode=f"w:{method}") for method in ("gz", "bz2", "xz")]
ARCHIVES = [pack({"a/P1-2.asm": "swi 567"}) for pack in (*PACKERS, lambda files: tarred(files, "w")[:1024])]


@settings(max_examples=200)
@given(st.sampled_from(ARCHIVES), st.dictionaries(st.integers(0, 1023), st.integers(0, 255), max_size=3), st.booleans())
def test_damage_to_an_archive_gives_a_message_or_nothing_worse(archive, changes, is_nested):
    data = bytearray(archive)
    for place, byte in changes.items():
        data[place % len(data)] = byte
    try:
        found = chosen(zipped({"in.zip": bytes(data)}) if is_nested else bytes(data))
    except InputError as error:
        assert data != archive and not is_nested and "given.zip" in str(error)
        return
    if data == archive:
        assert sources(found) == {"P1-2": "swi 567"}
    elif archive != ARCHIVES[-1]:
        # Only a plain tar has no checksum of its contents.
        assert sources(found).get("P1-2", "") in ("swi 567", "")


@pytest.mark.parametrize("archive", ARCHIVES, ids=range(len(ARCHIVES)))
def test_each_of_those_archives_is_read_when_whole(archive):
    assert sources(chosen(archive)) == sources(chosen(zipped({"in.zip": archive}))) == {"P1-2": "swi 567"}


@pytest.mark.parametrize(
    ("name", "content", "fit", "is_shell"),
    [("P1-2.asm", SHELL, 0, True), ("mine.asm", SHELL, 2, True), ("P1-2-shell.asm", SHELL + "jr $31", 1, False)],
    ids=range(3),
)
def test_a_choice_says_how_its_name_fits_and_whether_it_is_the_shell(name, content, fit, is_shell):
    choice = chosen(zipped({name: content})).choices["P1-2"]
    assert (choice.fit, choice.is_shell) == (fit, is_shell)


@pytest.mark.parametrize(("before", "after"), [("", "p1_handin"), ("ece_p1_", "hand_in")])
def test_autolabs_download_of_a_hand_in_with_underscores(before, after):
    attempts = [(1, "ana_a", "-"), (2, "ana_a", "a"), (1, "bo", "b")]
    files = {f"{n}_{before}{who}@example.edu_{after}.zip": zipped({"P1-2.asm": text}) for n, who, text in attempts}
    assert class_of(write_tree(Path("download"), files)) == {"ana_a@example.edu": "a", "bo@example.edu": "b"}


def test_moodles_default_group_has_no_number():
    files = {"Red_12_assignsubmission_file/P1-2.asm": "a", "Default group_assignsubmission_file_P1-2.asm": "b"}
    assert class_of(write_tree(Path("download"), files)) == {"12": "a", "Default group": "b"}


def test_each_of_gradescopes_submitters_has_their_own_due_time():
    metadata = """submission_1:
  :submitters:
  - :sid: '1'
    :assignment:
      :due_date: 2026-10-14 23:59:00.000000000 Z
  - :sid: '2'
  :created_at: 2026-10-13 12:00:00.000000000 Z
"""
    folder = write_tree(Path("download"), {"submission_1/P1-2.asm": "a", "submission_metadata.yml": metadata})
    with ExitStack() as stack:
        students = read_downloads([folder], RUBRIC, stack, Path("out")).students
        dues = [str(choose_files(each.files, RUBRIC).choices["P1-2"].due) for each in students]
    assert dues == ["2026-10-14 23:59:00+00:00", "None"]


def test_grade_takes_a_folder_or_a_zip_and_ignores_the_rubric_inside():
    files = {"wrap/p1-2-shell.asm": BASELINE, "msweep.toml": "[p1-2]\ncorrect_points = 999"}
    write_tree(Path("mine"), files)
    Path("mine.zip").write_bytes(zipped(files))
    options = ("--seed", 1, "--trials", 2, "--format", "json")
    folder, archive = (json.loads(msweep("grade", name, *options).stdout) for name in ("mine", "mine.zip"))
    assert folder["max_score"] == 75 < folder["score"] == archive["score"]
    assert (folder["parts"][0]["file"], archive["parts"][0]["file"]) == ("mine/wrap/p1-2-shell.asm", "p1-2-shell.asm")
    assert "was taken for P1-2.asm" in folder["parts"][0]["diagnostics"][0]["message"]


@pytest.mark.parametrize(
    ("name", "cause"), [("empty", "no files"), ("pdf", "is a PDF"), ("torn.zip", "is damaged"), ("pdf/P1-2.asm", "PDF")]
)
def test_with_nothing_usable_only_a_platform_gets_a_result(name, cause):
    write_tree(Path(), {"pdf/P1-2.asm": PDF, "torn.zip": "PK", "empty/.keep": ""})
    with pytest.raises(InputError, match=cause):
        grade_files([name], make_plan(RUBRIC), for_platform=False)
    result = grade_files([name], make_plan(RUBRIC), for_platform=True)
    assert result.points == 0 and cause in result.parts[0].part.diagnostics[0].message


def test_a_platform_format_exits_0_once_written():
    write_tree(Path(), {"P1-2.asm": "nonsense"})
    done = msweep("grade", ".", "--format", "gradescope")
    assert (done.returncode, gradescope(done.stdout)) == (0, 0)
    assert msweep("grade", "absent.zip", "--format", "gradescope").returncode == 2


@pytest.mark.parametrize("uploaded", ["P1-2-1.asm", "P1-2.txt"])
def test_the_replay_command_in_feedback_works_on_the_students_own_file(uploaded):
    write_tree(Path("download"), {f"madeup_1_2_{uploaded}": "jr $31"})
    msweep("class", "download", "--out", "out", "--trials", 1)
    [command] = [line for line in Path("out/feedback/1.txt").read_text().splitlines() if "Replay: " in line]
    Path(uploaded.replace("-1.", ".")).write_text("jr $31")
    assert "unfinished" in msweep(*command.split()[2:]).stdout
