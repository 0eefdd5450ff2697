"""Each system's download, alone and with others."""

import tempfile
import tracemalloc
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.assignments.registry import parse_rubric
from harness.intake.downloads import LAYOUTS, read_downloads
from harness.intake.submission import choose_files
from harness.support.errors import InputError
from harness.support.text import MIB
from tests.classes import write_tree, zipped
from tests.downloads import NOON, Attempt, Person, download_files, id_in, write_download

pytestmark = pytest.mark.usefixtures("in_tmp_path")

RUBRIC = parse_rubric("")
NEXT_DAY = NOON + timedelta(hours=12, minutes=5)
ANN = Person("Ann Madeup", 1201, "amadeup", (Attempt({"P1-2.asm": "old"}), Attempt({"P1-2.asm": "a"}, NEXT_DAY)))
BO = Person("Bö O'Fake-Name", 1202, "b_fake", (Attempt({"P1-2.asm": "b"}),))
CY = Person("Cy Notreal", 1203, "90317", (Attempt({"P1-2.asm": "c"}),))
DI = Person("Di Pretend", 1204, "dpretend", (Attempt({"P1-2.asm": "d"}),))
METADATA = "submission_metadata.yml"


def read(*paths, **options):
    """The downloads, and the text that is graded for each student."""
    with ExitStack() as stack:
        found = read_downloads([Path(path) for path in paths], RUBRIC, stack, Path("out"), **options)
        choices = {student.id: choose_files(student.files, RUBRIC).choices.get("P1-2") for student in found.students}
        return found, {user: choice and choice.content.source for user, choice in choices.items()}


def read_files(files, **options):
    Path("download.zip").write_bytes(zipped(files))
    return read("download.zip", **options)


def newest(layout, *people):
    return {id_in(layout, person): person.attempts[-1].files["P1-2.asm"] for person in people}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


@pytest.mark.parametrize("people", [(ANN, BO, CY), (ANN,), (BO,), (CY,)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_its_ids_and_the_newest_attempt(layout, people):
    Path("wrapped.zip").write_bytes(zipped(under("fall_1_class/all", download_files(layout, people))))
    for path in (write_download(layout, "folder", people), write_download(layout, "a.zip", people), "wrapped.zip"):
        for asked in ("", layout):
            found, graded = read(path, layout=asked)
            assert (found.layouts, graded, found.strays) == ((layout,), newest(layout, *people), [])


@pytest.mark.parametrize(
    ("layout", "name", "time", "aliases"),
    [
        ("canvas", "madeupann", None, ()),
        ("brightspace", ANN.name, NEXT_DAY, ()),
        ("moodle", ANN.name, None, ()),
        ("blackboard", ANN.name, NEXT_DAY, ()),
        ("gradescope", ANN.name, NEXT_DAY.replace(tzinfo=timezone.utc), (ANN.login, ANN.email)),
        ("autolab", ANN.email, None, (ANN.login,)),
        ("prairielearn", ANN.email, None, (ANN.login,)),
    ],
)
def test_a_download_gives_the_name_time_and_aliases_that_it_holds(layout, name, time, aliases):
    [student] = read(write_download(layout, "a.zip", [ANN]))[0].students
    file = student.files[-1]
    assert (student.name, student.layout, file.time, student.aliases) == (name, layout, time, aliases)
    assert any(file.download_name in path.split("/") for path in download_files(layout, [ANN]))


@pytest.mark.parametrize(
    ("layout", "entry", "user", "name"),
    [
        ("canvas", "team_4_1234_98765_P1-2.asm", "1234", "team_4"),
        ("canvas", "miners_4_1234_98765_P1-2.asm", "1234", "miners_4"),
        ("canvas", "team_4_LATE_1234_98765_P1-2.asm", "1234", "team_4"),
        ("canvas", "doejane_1234_98765_2035_P1-2.asm", "1234", "doejane"),
        ("canvas", "doe_jane101_question_71_9001_P1-2.asm", "101", "doe_jane"),
        ("canvas", "doe_12_34_hw1_question_71_9001_P1-2.asm", "12", "doe"),
        ("canvas", "LATE_anon_aB3x9_98765_P1-2.asm", "aB3x9", "anon_aB3x9"),
        ("brightspace", "397-255 - Jane Doe - Oct 12, 2026 455 PM - my_1_2_P1-2.asm", "397", "Jane Doe"),
        ("brightspace", "397-255 - 20261234 Jane Doe- Oct 2, 2026 1205 AM/P1-2.asm", "397", "Jane Doe"),
        ("brightspace", "397-255 - Jane Doe - 20261234 - 12 October 2026 1655/P1-2.asm", "397", "Jane Doe"),
        ("moodle", "Jane Doe_4411_assignsubmission_file_/P1-2.asm", "4411", "Jane Doe"),
        ("moodle", "Jane Doe_4411_assignsubmission_file_P1-2.asm", "4411", "Jane Doe"),
        ("moodle", "Team_4_4411_assignsubmission_file_1_P1-2.asm", "4411", "Team_4"),
        ("blackboard", "Project_1_jdoe3_attempt_2026-10-12-16-55-01_P1-2.asm", "jdoe3", "jdoe3"),
        ("blackboard", "project_1_90317_attempt_2026-10-12-16-55-01_P1-2.asm", "90317", "90317"),
        ("autolab", "j_2_doe@example.edu_2_P1-2.asm", "j_2_doe@example.edu", None),
        ("prairielearn", "j@example.edu_650001_lab_1_mines_9001_P1-2.asm", "j@example.edu", None),
        ("prairielearn", "j@example.edu__mines_9001_P1-2.asm", "j@example.edu", None),
        ("prairielearn", "j@example.edu_1_mips/lab_1_1_2_9001_P1-2.asm", "j@example.edu", None),
        ("prairielearn", "team4_1_mips/mines_1_2_9001_P1-2.asm", "team4", None),
    ],
)
def test_every_form_of_a_systems_names_gives_the_owner(layout, entry, user, name):
    found, graded = read_files({entry: "a"})
    assert (found.layouts, graded, found.students[0].name, found.strays) == ((layout,), {user: "a"}, name or user, [])
    assert layout == "canvas" or found.students[0].files[0].name.endswith("P1-2.asm")


def test_other_ids_tell_a_canvas_group_from_a_file_that_starts_with_a_number():
    files = {"ann_1201_98001_P1-2.asm": "a", "ece_2035_1202_98002_P1-2.asm": "b", "cy_7_98003_2035_P1-2.asm": "c"}
    assert read_files(files)[1] == {"1201": "a", "1202": "b", "7": "c"}


def test_moodles_online_text_is_the_same_student():
    files = {
        "A B_7_assignsubmission_onlinetext/onlinetext.html": "-",
        "A B_7_assignsubmission_file/P1-2.asm": "a",
        "C D_8_assignsubmission_onlinetext_onlinetext.html": "-",
    }
    assert read_files(files)[1] == {"7": "a", "8": None}


def test_autolabs_tenth_version_beats_its_ninth_whatever_the_hand_in_is_called():
    names = {"a@example.edu_9": "old", "a@example.edu_10": "a", "b@example.edu_1": "b"}
    found, graded = read_files({f"{start}_lab_1_P1-2.asm": text for start, text in names.items()})
    assert (found.layouts, graded) == (("autolab",), {"a@example.edu": "a", "b@example.edu": "b"})


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_student_who_changed_their_name_stays_one_in_either_order(layout):
    renamed = ANN._replace(name="Ann Newname")
    first = write_download(layout, "z.zip", [ANN._replace(attempts=ANN.attempts[:1]), BO])
    second = write_download(layout, "a.zip", [renamed, CY])
    for paths in ((first, second), (second, first)):
        found, graded = read(*paths)
        assert graded == newest(layout, ANN, BO, CY)
        assert not any("madeup" in each.name.lower() and each.name != each.id for each in found.students)


def test_a_changed_name_stays_one_where_two_canvas_downloads_were_merged():
    files = {"old_1201_98001_P1-2.asm": "x", "new_1201_98001_P1-2.asm": "x", "new_1201_98007_P1-2-1.asm": "a"}
    assert read_files(files)[1] == {"1201": "a"}


@pytest.mark.parametrize("form", ["folders", "zips", "zips in folders"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_folder_of_sections_is_one_class(layout, form):
    for section, people in {"Early": [ANN, BO, DI], "Section 2": [CY]}.items():
        ending = {"folders": "", "zips": ".zip", "zips in folders": "/submissions.zip"}[form]
        write_download(layout, f"all/{section}{ending}", people)
    found, graded = read("all")
    assert (graded, found.strays) == (newest(layout, ANN, BO, CY, DI), [])
    assert {student.id for student in found.students if student.section == "Section 2"} == {id_in(layout, CY)}
    assert {student.section for student in found.students} == {"Early", "Section 2"}


@pytest.mark.parametrize(
    "folders",
    [
        ["ann/v1", "ann/v2", "bo/v1", "bo/v2"],
        ["ann/starter", "ann/mine", "bo/starter", "bo/mine"],
        ["ann/alpha", "ann/beta", "bo/gamma"],
        ["ann/alpha", "ann/beta", "bo"],
        ["ann/ann-first", "ann/ann-again", "bo/src"],
        ["ann/ann", "ann/alpha", "bo/bo", "bo/beta"],
    ],
)
def test_students_drafts_are_not_taken_for_sections(folders):
    assert read_files({f"{folder}/P1-2.asm": "a" for folder in folders})[1] == {"ann": "a", "bo": "a"}


@pytest.mark.parametrize("layout", ["", "folders"])
@pytest.mark.parametrize(
    "files",
    [
        {"submissions.zip": zipped({"P1-2.asm": "a"})},
        {"P1-2.asm": "a", "submissions.zip": "torn"},
        {"P1-2.asm": "a", "test_8_10_small.c": "-", "test_9_12_large.c": "-"},
        {"src/P1-2.asm": "a", "boards/board_8_10_a.txt": "-", "boards/board_9_12_b.txt": "-"},
    ],
)
def test_a_students_folder_is_theirs_though_it_holds_names_like_canvass(files, layout):
    assert read_files(under("ann", files) | under("bo", files), layout=layout)[1] == {"ann": "a", "bo": "a"}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_students_odd_files_cost_nobody_else(layout):
    odd = {name.replace("/", "_"): "x" for other in LAYOUTS for name in download_files(other, [BO, CY])}
    odd |= {"torn.zip": "PK", "class.zip": zipped(download_files("canvas", [BO, CY]))}
    people = [ANN._replace(attempts=(Attempt(odd),)), BO, CY]
    if layout == "folders":
        people[0] = ANN._replace(attempts=(Attempt(under("copied", odd)),))
    found, graded = read(write_download(layout, "a.zip", people))
    assert found.layouts == (layout,)
    assert graded == newest(layout, BO, CY) | {id_in(layout, ANN): "x"}


@pytest.mark.parametrize(
    ("files", "layout", "cause"),
    [
        ({"notes.txt": "-", "P1-2.asm": "a"}, "", "no submissions in any known layout"),
        (
            download_files("canvas", [ANN]) | download_files("moodle", [BO]),
            "",
            "more than one layout: canvas .* moodle",
        ),
        ({"j@example.edu_2_lab_1_P1-2.asm": "a"}, "", "more than one layout: autolab .* prairielearn"),
        (download_files("canvas", [ANN]), "moodle", "no submissions in the layout moodle"),
        (download_files("canvas", [ANN]), "sakai", "there is no layout sakai"),
        ({f"assignment_7_export/submission_{n}/P1-2.asm": "a" for n in "12"}, "", f"lacks the {METADATA}"),
    ],
)
def test_a_download_that_fits_no_layout_or_two_is_refused_with_the_choices(files, layout, cause):
    with pytest.raises(InputError, match=f"{cause}.*--layout are {', '.join(LAYOUTS)}"):
        read_files(files, layout=layout)


def test_a_named_layout_leaves_the_rest_as_strays():
    found, graded = read_files(download_files("canvas", [CY]) | download_files("moodle", [BO]), layout="moodle")
    assert (graded, found.strays) == (newest("moodle", BO), list(download_files("canvas", [CY])))
    assert read_files({"lee_12_34_work/P1-2.asm": "a"}, layout="folders")[1] == {"lee_12_34_work": "a"}


def test_one_number_in_two_systems_is_not_taken_for_one_student():
    with pytest.raises(InputError, match="1201 is in downloads of canvas and moodle"):
        read(write_download("canvas", "a.zip", [ANN]), write_download("moodle", "b.zip", [ANN]))


def export(metadata, count=2):
    return {METADATA: metadata} | {f"submission_{number}/P1-2.asm": str(number) for number in range(1, count + 1)}


def test_gradescope_gives_a_groups_files_to_each_member():
    metadata = """\ufeff---
submission_1:
  :submitters:
  - :name: Ann Madeup
    :sid: 00120
    :email: ann@example.edu
  - :name: 'No'
    :sid:
    :email: bo@example.edu
  :created_at: &1 2026-10-12 16:55:01.123456000 -04:00
  :results:
    output: |+
      submission_2:

...
submission_2:
  :submitters:
  - {":name": Cy, ":sid": 7}
  :created_at: *1
""".replace("\n", "\r\n")
    found, graded = read_files(export(metadata))
    assert graded == {"00120": "1", "bo@example.edu": "1", "7": "2"}
    assert [student.name for student in found.students] == ["Ann Madeup", "Cy", "No"]
    assert {each.files[0].time for each in found.students} == {datetime(2026, 10, 12, 20, 55, 1, tzinfo=timezone.utc)}


LAUGHS = "  a0: &a0 [x, x]\n" + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    "entry",
    [
        '  :submitters: "unclosed\n',
        "  :submitters: " + "[" * 100_000 + "\n",
        LAUGHS + "  :submitters: *a60\n",
        "  :submitters: &a [*a]\n",
        "  :submitters: !!python/object/apply:os.getcwd []\n",
        "  :submitters:\n" + "  - :sid: 5\n" * 51,
        "  - \x00\x1b\n",
        "",
    ],
    ids=range(8),
)
def test_a_bad_entry_in_gradescopes_metadata_costs_only_its_own_folder(entry):
    files = export(f"submission_1:\n{entry}submission_2:\n  :submitters:\n  - :sid: 7\n  :created_at: never\n")
    read(write_tree(Path("download"), files))
    tracemalloc.start()
    try:
        found, graded = read("download")
        assert tracemalloc.get_traced_memory()[1] < 4 * MIB
    finally:
        tracemalloc.stop()
    assert graded == {"7": "2"}
    assert [stray.split()[0] for stray in found.strays] == ["submission_1"]


def test_gradescopes_metadata_has_a_limit_of_size():
    write_tree(Path("download"), export("#" * (MIB + 1)))
    with ExitStack() as stack, pytest.raises(InputError, match=f"{METADATA} is larger than the limit of 1 MiB"):
        read_downloads([Path("download")], parse_rubric("[limits]\narchive_mib = 1"), stack, Path("out"))


@settings(max_examples=30, deadline=None)
@given(
    st.sampled_from(LAYOUTS),
    st.lists(st.sets(st.integers(0, 2), min_size=1), min_size=1, max_size=3),
    st.randoms(use_true_random=False),
)
def test_the_newest_attempt_wins_whatever_the_order_of_the_downloads(layout, handed_in_by_day, random):
    people, latest, paths = [person._replace(attempts=()) for person in (ANN, BO, CY)], {}, []
    with tempfile.TemporaryDirectory() as folder:
        for day, numbers in enumerate(handed_in_by_day):
            for number in numbers:
                attempt = Attempt({"P1-2.asm": f"{number} on {day}"}, NOON + timedelta(days=10 * day))
                people[number] = latest[number] = people[number]._replace(attempts=(*people[number].attempts, attempt))
            paths.append(write_download(layout, f"{folder}/{9 - day}.zip", [people[number] for number in numbers]))
        random.shuffle(paths)
        assert read(*paths)[1] == newest(layout, *latest.values())
