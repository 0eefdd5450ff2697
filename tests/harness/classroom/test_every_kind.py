"""One Canvas download that holds every kind of good and bad submission."""

import html
import json
import re
import stat
from types import SimpleNamespace

import pytest

from tests import classes
from tests.classes import BASELINE, EXECUTABLE, PDF, grades, marked_c, padded, read_csv, zipped
from tests.support import msweep

SEED = 8_675_309_123
DISGUISED = BASELINE.replace("Board", "Grid").replace("$13", "$23").replace("# ", "# my own: ").replace("   ", " ")
FORMULA = '=cmd|"x"<b>\x1b[2J'
DOWNLOAD = {
    "alphaann_101_5001_P1-1.c": marked_c(1),
    "alphaann_101_5002_P1-2.asm": padded(1),
    "betabo_LATE_102_5004_P1-2.asm": padded(2),
    "betabo_102_5003_P1-1.py": classes.PYTHON_SOLVER,
    "LATE_anon_aB3x9_5005_P1-2.asm": padded(3),
    "team4_104_5006_P1-2.asm": padded(4),
    "again_105_999_P1-2.asm": classes.OPENS_A_MINE,
    "again_105_5008_P1-2-1.asm": padded(5),
    "often_106_5009_P1-2-3f2b8c1e-0a4d-4e6f-9b7a-1c2d3e4f5a6b.asm": padded(6),
    "zoëñ李_107_5010_p1-2.ASM": padded(7).replace("\n", "\r\n").encode("utf-16"),
    "shell_108_5011_P1-2-shell.asm": padded(8),
    "notepad_109_5012_P1-2.asm.txt": padded(9),
    "zipper_110_5013_work.zip": zipped({"work/P1-2.asm": padded(10), "__MACOSX/work/._P1-2.asm": b"\0\5\x16\7"}),
    "other_111_5014_mine_solver v2.s": padded(11),
    "twofold_112_5015_P1-2.asm": padded(12),
    "twofold_112_5016_P1-2-final.asm": padded(13),
    "escapee_113_5017_up.zip": zipped({"../../P1-2.asm": padded(14), "/tmp/P1-2.asm": padded(14)}),
    "printer_114_5018_P1-2.pdf": PDF,
    "linker_115_5019_P1-1.c": EXECUTABLE,
    "torn_116_5020_P1.zip": zipped({"P1-2.asm": padded(15)})[:200],
    "bomb_117_5021_P1.zip": zipped({"P1-2.asm": padded(16), "zeros": bytes(9 << 20)}),
    "wordy_118_5022_P1-2.asm": "#" * (9 << 20),
    "blank_119_5023_P1-2.asm": "",
    "typist_120_text.html": "<p>see my e-mail</p>",
    "looper_121_5024_P1-2.asm": classes.ENDLESS_ASM,
    "looper_121_5025_P1-1.c": classes.ENDLESS_C,
    "typo_122_5026_P1-2.asm": "addd $1, $2, $3\n",
    "twice_123_5027_P1-2.asm": classes.OPENS_TWICE,
    "fragile_124_5028_P1-1.c": classes.CRASHES_WHEN_OPTIMISED,
    "borrower_125_5029_P1-2.asm": DISGUISED,
    "twin_126_5030_P1-2.asm": padded(4).replace("Tally", "Sum"),
    f"{FORMULA}_127_5031_P1-2.asm": padded(17),
    "deep_128_5032_a.zip": zipped({"b.zip": zipped({"P1-2.asm": padded(18)})}),
    "__MACOSX/._alphaann_101_5002_P1-2.asm": b"\0\5\x16\7",
    "../outsider_129_5033_P1-2.asm": padded(19),
    "readme.txt": "not a submission",
}
# By id: late, the points of P1-1, the padding of a correct P1-2 (or else its points), and what needs a person.
ROWS = {
    "101": ("no", "25.00", 1, "extra part: P1-1.c was graded as P1-1"),
    "102": ("yes", "25.00", 2, "extra part: P1-1.py"),
    "aB3x9": ("yes", "", 3, "marked late: P1-2 of attempt 1 is marked late"),
    "104": ("no", "", 4, ""),
    "105": ("no", "", 5, ""),
    "106": ("no", "", 6, ""),
    "107": ("no", "", 7, "misnamed: p1-2.ASM was taken for P1-2.asm"),
    "108": ("no", "", 8, "misnamed: P1-2-shell.asm"),
    "109": ("no", "", 9, "misnamed: P1-2.asm.txt"),
    "110": ("no", "", 10, ""),
    "111": ("no", "", 11, "misnamed: mine_solver v2.s"),
    "112": ("no", "", 13, "ambiguous: twofold_112_5016_P1-2-final.asm was taken, and not twofold_112_5015_P1-2.asm"),
    "113": ("no", "", "0.00", "up.zip/../../P1-2.asm points outside its folder"),
    "114": ("no", "", "0.00", "P1-2.pdf is a PDF, not plain text"),
    "115": ("no", "0.00", "0.00", "P1-1.c is a compiled program, not plain text"),
    "116": ("no", "", "0.00", "P1.zip is damaged"),
    "117": ("no", "", "0.00", "P1.zip unpacks to more than the limit of 8 MiB"),
    "118": ("no", "", "0.00", "is larger than the limit of 1 MiB"),
    "119": ("no", "", "0.00", "P1-2.asm is empty"),
    "120": ("no", "", "0.00", "missing: no file for P1-2; handed in: typist_120_text.html"),
    "121": ("no", "0.00", "0.00", "zero: P1-2 is zeroed by step-limit"),
    "122": ("no", "", "0.00", "zero: P1-2 does not build: "),
    "123": ("no", "", "0.00", "under the original rules, against 0.00"),
    "124": ("no", "0.00", "0.00", "P1-1 scores 25.00 at -O0, against 0.00"),
    "125": ("no", "", 0, ""),
    "126": ("no", "", 4, ""),
    "127": ("no", "", 17, ""),
    "128": ("no", "", "0.00", "is nested too deeply"),
}
# Padding hides no copy of a bundled solver, and neither does a bug.
COPIERS = {student for student, row in ROWS.items() if isinstance(row[2], int)} | {"123", "124"}
RUBRIC = """trials = 3
[p1-2]
dynamic_baseline = 5000
[limits]
archive_mib = 8
cpu_seconds = 0.2
in_a_row = 1
executed_instructions = 100000
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    classes.write_tree(folder, {"download.zip": zipped(DOWNLOAD), "given.toml": RUBRIC})
    options = ("--rubric", "given.toml", "--seed", SEED, "--assignment", "Project 1 (77)")
    done = msweep("class", "download.zip", "--out", "out", *options, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    alone = msweep("grade", "baseline.asm", "--rubric", folder / "out/rubric.toml", "--format", "json")
    return SimpleNamespace(out=folder / "out", text=done.stdout, baseline=json.loads(alone.stdout)["parts"][0])


def test_each_row(graded):
    rows = grades(graded.out)
    assert rows.keys() == ROWS.keys()
    dynamic = graded.baseline["dynamic"]
    five_fastest = dynamic + (0 + 1 + 2 + 3 + 4) / 5
    for student, (late, high_level, assembly, attention) in ROWS.items():
        row = rows[student]
        if isinstance(assembly, int):
            static = classes.BASELINE_STATIC + assembly
            assert (row["P1-2 static"], row["P1-2 dynamic"]) == (str(static), f"{dynamic + assembly:.2f}"), student
            points = 25 + 15 * (2 - static / 110) + 25 * (2 - (dynamic + assembly) / five_fastest) + 10 * (2 - 46 / 38)
            assembly = f"{points:.2f}"
        expected = (late, "graded", high_level, assembly, f"{float(high_level or 0) + float(assembly or 0):.2f}")
        assert (row["late"], row["status"], row["P1-1 points"], row["P1-2 points"], row["total"]) == expected, student
        assert ("same code: " in row["attention"]) == (student in COPIERS), student
        others = re.sub(r"same code: .*?\.html|fastest: .*?--rebaseline", "", row["attention"]).strip("; ")
        assert attention in others if attention else not others, student
    assert (rows["102"]["P1-1 late"], rows["102"]["P1-2 late"]) == ("no", "yes")
    assert rows["107"]["student"] == "zoëñ李"


def test_canvas_gets_every_total_that_it_can_match(graded):
    rows = read_csv(graded.out / "canvas.csv")
    assert list(rows[0]) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Project 1 (77)"]
    totals = {student: row["total"] for student, row in grades(graded.out).items() if student != "aB3x9"}
    assert {row["ID"]: row["Project 1 (77)"] for row in rows} == totals


def test_everyone_plays_the_fields_that_grade_repeats(graded):
    for student in ("101", "aB3x9", "121", "123"):
        result = json.loads((graded.out / f"results/{student}.json").read_text())
        assert result["format"] == 1
        fields = [trial["field"] for trial in result["parts"][-1]["trials"]]
        assert fields == [trial["field"] for trial in graded.baseline["trials"]]
    assert json.loads((graded.out / "results/125.json").read_text())["score"] == graded.baseline["score"]


def test_only_the_private_record_holds_the_seed(graded):
    files = classes.read_tree(graded.out)
    assert {name for name, data in files.items() if str(SEED).encode() in data} == {"record.db", "rubric.toml"}
    assert stat.S_IMODE((graded.out / "rubric.toml").stat().st_mode) == 0o600
    assert {f"feedback/{student}.{kind}" for student in ROWS for kind in ("txt", "html")} <= files.keys()
    assert "is a PDF" in files["feedback/114.txt"].decode()
    assert "P1.zip is damaged" in files["feedback/116.txt"].decode()


def test_a_hostile_name_stays_text(graded):
    assert grades(graded.out)["127"]["student"] == '\'=cmd|"x"<b>\\x1b[2J'
    assert json.loads((graded.out / "results/127.json").read_text())["student"] == FORMULA
    for name, data in classes.read_tree(graded.out).items():
        is_binary = re.search(r"\.xlsx$|\.zip$|^record\.db$", name) or data.startswith(b"PK\3\4")
        assert (is_binary or b"\x1b" not in data) and not (name.endswith(".html") and b"<b>\\x1b" in data), name
    assert "\x1b" not in graded.text


def test_the_summary_names_everyone_who_needs_a_person(graded):
    overview, _, attention = graded.text.partition("Needs a person")
    listed = {line.split("): ")[0].rpartition("(")[2] for line in attention.splitlines() if "): " in line}
    listed |= set(re.search("All ids: (.*)", attention)[1].split(", "))
    assert listed == {student for student, row in ROWS.items() if row[3]} | COPIERS
    assert "../outsider_129_5033_P1-2.asm (points outside its folder)" in attention
    assert "28 students: 28 graded, 0 not, 2 late." in overview
    assert "1  P1-2 step-limit" in overview
    assert "borrower (125)" in overview.partition("Fastest")[2].splitlines()[2]
    assert "borrower (125): P1-2 is number 1" in attention


def test_the_summary_the_index_and_both_tables_show_the_same_cases_and_one_maximum(graded):
    rows, page = grades(graded.out), html.unescape((graded.out / "index.html").read_text())
    cases = read_csv(graded.out / "cases.csv")
    listed = page.partition('<section id="cases">')[2].partition("</section>")[0]
    assert len(cases) == listed.count("<li>") == graded.text.partition("Needs a person")[2].count("\n    ")
    for case in cases:
        assert case["message"] in graded.text and case["message"] in page
    for student, row in rows.items():
        own = [case for case in cases if student in (case["id"], *case["other ids"].split(", "))]
        assert row["attention"] == "; ".join(f"{case['kind']}: {case['message']}" for case in own)
    assert {row["out of"] for row in rows.values()} == {"75"}
