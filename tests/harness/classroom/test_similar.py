import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from harness.classroom.copies import ranking
from harness.classroom.copies.findings import evidence_of, last_search
from harness.classroom.store.folder import ClassFolder
from harness.support.errors import InputError
from tests.classes import BASELINE, call, grades, padded, read_csv, read_tree, write_tree, zipped
from tests.harness.reports.pages.conftest import show, tab  # noqa: F401
from tests.harness.similarity.labelled import SETS

pytestmark = pytest.mark.usefixtures("in_tmp_path")

OUT = Path("out")
ASM = {number: (SETS / f"development/asm/s{number:02}.asm").read_text() for number in range(1, 14)}
# Files 5, 9 and 11 are one program in three disguises. The others here are unrelated.
CLASS = {1: ASM[1], 2: ASM[2], 4: ASM[4], 5: ASM[5], 9: ASM[9], 11: ASM[11]}


def canvas(files):
    return zipped({f"s{key}_{key}_{100 + key}_P1-2.asm": source for key, source in files.items()})


def pairs(*arguments, is_flagged=True):
    printed = call("similar", *arguments, "--format", "json")
    found = json.loads(printed[printed.index('{"format"') :])["pairs"]
    return {(pair["a"], pair["b"]): pair for pair in found if pair["flagged"] or not is_flagged}


def run_class(*arguments):
    return call("class", *arguments, "--out", OUT, "--jobs", 1)


def similar_cases():
    rows = (row for row in read_csv(OUT / "cases.csv") if row["kind"] == "same code")
    return [[row["id"], *filter(None, row["other ids"].split(", "))] for row in rows]


def in_database(statement):
    with closing(sqlite3.connect(OUT / "record.db")) as connection, connection:
        return connection.execute(statement).fetchall()


def the_search():
    return in_database("SELECT * FROM cache WHERE shelf IN ('findings', 'pairs', 'pages') ORDER BY shelf, name")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = write_tree(tmp_path_factory.mktemp("similar"), {"in.zip": canvas(CLASS)})
    call("class", folder / "in.zip", "--out", folder / "out", "--trials", 3, "--seed", 1, "--jobs", 1)
    return folder


@pytest.fixture
def graded(first_run, in_tmp_path):
    shutil.copytree(first_run, ".", dirs_exist_ok=True)


@pytest.fixture
def analysed(monkeypatch):
    """The ids of the programs that are read from now on."""
    ids, analyse = [], ranking.analyse
    monkeypatch.setattr(ranking, "analyse", lambda program, given: ids.append(program.id) or analyse(program, given))
    return ids


def test_similar_ranks_a_download_and_its_results_folder_alike_and_changes_neither(graded):
    before = read_tree(Path())
    from_download, from_folder = pairs("in.zip"), pairs(OUT)
    assert from_download.keys() == from_folder.keys() == {("11", "5"), ("11", "9"), ("5", "9")}
    assert "100% of the program of 5 is also in that of 9" in " ".join(from_folder["5", "9"]["reasons"])
    assert "run exactly as often" not in " ".join(from_download["5", "9"]["reasons"])
    assert len(pairs("in.zip", is_flagged=False)) == 3 + 5
    assert len(pairs("in.zip", "--all", is_flagged=False)) == 15 + 6 * 2
    assert read_tree(Path()) == before


def test_three_copies_are_one_case_whose_evidence_is_for_staff_alone(graded, show):  # noqa: F811
    assert similar_cases() == [["11", "5", "9"]]
    assert [key for key, row in grades(OUT).items() if "same code" in row["attention"]] == ["11", "5", "9"]
    [group] = last_search(ClassFolder(OUT)).groups
    assert f'href="./{group.page}"' in (OUT / "index.html").read_text()
    page = show((OUT / group.page).read_text())
    assert page.locator(".pair").count() == 3 and "s4 (4)" not in page.inner_text("body")
    for pair, evidence in zip(group.pairs, evidence_of(ClassFolder(OUT), group), strict=True):
        assert (evidence.a.source, evidence.b.source) == (CLASS[int(pair.a)], CLASS[int(pair.b)])
        assert len(evidence.a.regions) == len(evidence.b.regions) > 0
    for name, data in read_tree(OUT).items():
        if name.startswith(("feedback/", "results/")):
            assert b"similar" not in data.lower() and b"same code" not in data, name


def test_a_decision_searches_nothing_and_a_regrade_reads_only_the_new_file(graded, analysed):
    call("decide", OUT, 9, "--dismiss")
    assert similar_cases() == [] and analysed == []
    write_tree(Path(), {"P1-2.asm": ASM[5] + "# Mine.\n"})
    call("regrade", OUT, 2, "P1-2.asm")
    assert analysed == ["2"]
    assert similar_cases() == [["11", "2", "5", "9"]] and len(list((OUT / "similar").iterdir())) == 1
    kept = the_search(), read_tree(OUT / "similar")
    in_database("DELETE FROM cache")
    run_class()
    assert (the_search(), read_tree(OUT / "similar")) == kept


def test_excluding_a_copier_keeps_the_evidence_and_damage_to_the_search_is_mended(graded):
    evidence = read_tree(OUT / "similar")
    in_database("UPDATE cache SET value = substr(value, 1, length(value) - 9)")
    call("decide", OUT, 11, "--exclude")
    assert similar_cases() == [["5", "9"]] and read_tree(OUT / "similar") == evidence


def test_against_is_remembered_without_its_folder_until_it_is_dropped(graded):
    write_tree(Path(), {"public/versions/old.s": ASM[10], "public/versions/older.s": ASM[7]})
    assert "also compared with those of public" in run_class("--against", "public")
    shutil.rmtree("public")
    assert "versions in public" in run_class()
    assert sorted(similar_cases()) == [["11", "5", "9"], ["4"]] and pairs(OUT)["4", "public/versions"]["known"]
    run_class("--no-against")
    assert similar_cases() == [["11", "5", "9"]]


def test_a_failed_search_costs_no_grade_and_is_tried_again(graded, monkeypatch):
    totals = [row["total"] for row in grades(OUT).values()]
    in_database("DELETE FROM cache")
    with monkeypatch.context() as patch:
        patch.setattr(ranking, "compare", lambda *_: 1 / 0)
        assert "The search for copies of P1-2 failed" in run_class()
    assert [row["total"] for row in grades(OUT).values()] == totals
    assert "failed" not in run_class() and similar_cases() == [["11", "5", "9"]]


def test_an_earlier_term_flags_its_copier_but_not_the_student_who_repeats(graded):
    write_tree(Path(), {"now.zip": canvas({2: ASM[3], 70: ASM[10], 71: padded(3)})})
    for earlier in ("in.zip", "out"):
        assert pairs("now.zip", "--against", earlier).keys() == {("70", f"{earlier}/4"), ("71", "bundled/baseline.asm")}


def test_starters_empty_files_and_own_attempts_are_never_flagged_and_broken_copies_are():
    call("init", "kit")
    shell = Path("kit/P1-2-shell.asm").read_text()
    files = {1: shell, 2: shell, 3: "", 4: "", 5: ASM[5], 6: ASM[5].replace("addi", "adi", 3), 7: ASM[2]}
    write_tree(Path(), {"in.zip": canvas(files), "late.zip": zipped({"s7_7_900_P1-2.asm": ASM[3]})})
    assert pairs("in.zip", "late.zip").keys() == {("5", "6")}
    assert "no file of theirs can be read as a part: 3, 4." in call("similar", "in.zip")


def test_similar_says_when_it_took_one_of_a_students_several_files():
    write_tree(Path(), {"in/monday/a.asm": ASM[5], "in/monday/b.asm": ASM[9], "in/friday/c.asm": ASM[1]})
    printed = call("similar", "in")
    assert "several files for a part, and one was compared: monday." in printed and "Read 2 programs." in printed


def test_loose_files_are_compared_and_exported_for_moss():
    write_tree(Path(), {"flat/a.asm": ASM[5], "flat/b.asm": ASM[9].replace("\n", "\r\n").encode("utf-16")})
    assert pairs("flat", "--export", "moss", "--html", "page.html").keys() == {("a.asm", "b.asm")}
    assert pairs("flat/a.asm", "flat/b.asm").keys() == {("flat/a.asm", "flat/b.asm")}
    files = read_tree(Path("moss/P1-2/mips"))
    assert files["students/b.asm/b.asm"] == ASM[9].encode() and "starter/starter.asm" in files
    assert files["known/bundled_baseline.asm/baseline.asm"] == BASELINE.encode()
    assert "not proof" in Path("page.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("similar nowhere", "cannot read nowhere"),
        ("similar notes", "holds no submissions"),
        ("similar in.zip --against nowhere", "does not exist"),
        ("similar in.zip --against notes", "holds no assembly, C or Python"),
        ("similar in.zip --against in.zip", "the class itself"),
        ("similar out in.zip", "give it alone"),
        ("similar out --puzzle median", "knows its own rubric"),
        ("similar in.zip --html in.zip", "the file being read"),
        ("similar out --html out/grades.csv", "is the record of a class"),
        ("similar in.zip --export notes", "not empty"),
        ("similar notes --export notes/moss", "taken for students'"),
        ("class --out out --against nowhere", "does not exist"),
        ("class --out out --against in.zip --no-against", "not both"),
    ],
)
def test_a_wrong_request_for_similar_programs_names_its_cause_and_writes_nothing(graded, arguments, message):
    before = read_tree(write_tree(Path(), {"notes/read.md": "Nothing here."}))
    with pytest.raises(InputError, match=message):
        call(*arguments.split())
    assert read_tree(Path()) == before
