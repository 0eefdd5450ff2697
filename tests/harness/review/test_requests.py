"""The review app through its requests, beside `class`, `decide` and sheets."""

import base64
import json
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.classroom.record import ClassRecord
from harness.review.app import make_app
from harness.review.app_state import AppState
from harness.review.names import handle_of
from harness.review.refresher import refresh
from harness.support.child_process import ChildProcess
from harness.support.errors import InputError
from tests.classes import BASELINE, PDF, call, grades, write_tree, zipped
from tests.harness.review.conftest import UNCOMMENTED
from tests.rosters import grades_in
from tests.support import FIXTURES

ADA, BO, CY = map(handle_of, ("1001", "1002", "1003"))


class App:
    def __init__(self, folder):
        self.folder, self.desk = folder, AppState(ClassRecord(folder))
        self.flask = make_app(self.desk, "token")

    def get(self, path, **options):
        return self.flask.test_client().get(f"/token/{path}", **options)

    def post(self, path, values, by="Pat", headers=None):
        headers = {"X-Grader": by, **(headers or {})}
        return self.flask.test_client().post(f"/token/api/{path}", json=values, headers=headers)

    def confirm(self, path, values):
        question = self.post(path, values)
        assert question.status_code == 428
        return self.post(path, {**values, "confirmed": question.json["token"]})

    def student(self, handle=ADA):
        return self.get(f"api/students/{handle}").json

    def part(self, handle=ADA):
        return self.student(handle)["parts"][1]

    def ask(self, action, handle=ADA, by="Pat", **values):
        student = self.student(handle)
        values = {"action": action, "part": "P1-2", "version": student["version"], **values}
        values.setdefault(
            "source", next((each["source"] for each in student["parts"] if each["name"] == values["part"]), "")
        )
        return self.post(f"students/{handle}", values, by)

    def do(self, *arguments, **values):
        answer = self.ask(*arguments, **values)
        assert answer.status_code == 200, answer.text
        return answer.json["step"]

    def mark(self, item="", first=0, last=0, comment="", **values):
        return self.do(
            "mark", marks=[{"item": item, "first": first, "last": last or first, "comment": comment}], **values
        )

    def numbers(self, step):
        """Of the changes in that entry."""
        return [each.number for each in self.desk.record.state().history.entries[step]]

    def case(self, kind, handle=ADA):
        return next((each for each in self.student(handle)["cases"] if each["kind"] == kind), None)

    def uploaded(self):
        answer = self.get("download/gradebook")
        assert answer.status_code == 200, answer.text
        return grades_in("canvas", answer.data)

    def run_class(self, *arguments):
        return call("class", *arguments, "--out", self.folder, "--jobs", 1)

    def adjust(self, sheet):
        write_tree(self.folder.parent, {"sheet.csv": f"id,part,style,points\n{sheet}"})
        self.run_class("--adjust", self.folder.parent / "sheet.csv")

    def hand_in(self, source):
        write_tree(self.folder.parent, {"late.zip": zipped({"exampleada_1001_90_P1-2.asm": source})})
        self.run_class(self.folder.parent / "late.zip")

    def style(self):
        """As the app shows it, which must be what the gradebook has."""
        refresh(self.desk.record)
        points, cell = self.part()["points"], grades(self.folder)["1001"]["P1-2 style"]
        assert points == (float(cell) if cell else None)
        return points


@pytest.fixture
def app(folder):
    return App(folder)


@pytest.fixture(scope="module")
def unchanging(graded_once):
    """For requests that must leave no decision behind."""
    before = ClassRecord(graded_once).state().history.last_entry
    yield App(graded_once)
    assert ClassRecord(graded_once).state().history.last_entry == before


@pytest.mark.parametrize("path", ["/", "/api/class", "/toke/api/class", "/token2/", "/é/", "//token/../api/class"])
def test_nothing_is_served_without_the_token(unchanging, path):
    answer = unchanging.flask.test_client().get(path)
    assert (answer.status_code, "Example" in answer.text) == (403, False)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("127.0.0.1:9000", 200),
        ("localhost", 200),
        ("[::1]:1", 200),
        ("site.example", 403),
        ("localhost.example:1", 403),
    ],
)
def test_only_this_machines_own_names_are_answered(unchanging, host, status):
    assert unchanging.get("api/class", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://site.example"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_sites_page_changes_nothing_even_with_the_token(unchanging, headers):
    values = {"action": "excuse", "version": unchanging.student()["version"]}
    assert unchanging.post(f"students/{ADA}", values, headers=headers).status_code == 403
    as_a_form = {"data": json.dumps(values), "content_type": "text/plain", "headers": {"X-Grader": "Pat"}}
    assert unchanging.flask.test_client().post(f"/token/api/students/{ADA}", **as_a_form).status_code == 403


@pytest.mark.parametrize(
    "path",
    [
        "rubric.toml",
        "static/../app.py",
        "static/..%2Fapp.py",
        "shared/base.html",
        "download/rubric.toml",
        "students/1001/report",
    ],
)
def test_no_other_file_is_served(unchanging, path):
    assert unchanging.get(path).status_code == 404


def test_a_link_out_of_the_folder_is_not_followed(app, tmp_path):
    assert app.get("download/grades").status_code == 200
    (app.folder / "grades.csv").unlink()
    (app.folder / "grades.csv").symlink_to(write_tree(tmp_path, {"private": "private"}) / "private")
    assert app.get("download/grades").status_code == 404


@pytest.mark.parametrize(
    ("action", "values", "cause"),
    [
        ("style", {"points": "11"}, "from 0 to 10"),
        ("style", {"points": "nan"}, "must be a number"),
        ("score", {"points": "1,000"}, "must be a number"),
        ("score", {"points": 5}, "points must be text"),
        ("adjust", {"points": "-500"}, "at most 70"),
        ("adjust", {"points": "0"}, "more than 0"),
        ("late", {"late": "soon"}, "days or a percent"),
        ("keep", {}, "no new work"),
        ("mark", {"marks": [{"comment": " "}]}, "empty"),
        ("extend", {"days": "0"}, "more than 0"),
        ("rules", {"rules": "mine"}, "the rules are"),
        ("comment", {"comment": " "}, "empty"),
        ("comment", {"comment": "x" * 10_001}, "at most 10,000"),
        ("mark", {"marks": [{"comment": "x", "first": 5, "last": 5000}]}, "the file has lines 1 to"),
        ("mark", {"marks": [{"item": "header"}]}, "no longer listed"),
        ("mark", {"marks": [{}], "part": "cs50"}, "no part cs50"),
        ("pick", {"attempt": 1, "file": 0}, "not in a language of P1-2"),
        ("pick", {"attempt": 2}, "no attempt 2"),
        ("dismiss", {"cases": ["none"]}, "has been settled"),
        ("upload", {"name": "../../P1-2.asm", "data": base64.b64encode(PDF).decode()}, "^P1-2.asm is a PDF"),
        ("promote", {}, "no action called"),
    ],
)
def test_a_decision_that_cannot_be_meant_is_refused_with_its_cause(unchanging, action, values, cause):
    answer = unchanging.ask(action, **values)
    assert answer.status_code in (400, 409)
    assert cause in f"^{answer.text}"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"title": " "}, "needs words"),
        ({"title": "DEAD code"}, "these words already"),
        ({"points": "-1"}, "without the minus sign"),
        ({"key": "names", "title": "Unclear names", "old_title": "Unclear names", "old_points": "2"}, "nothing was"),
    ],
)
def test_an_item_that_cannot_be_meant_is_refused_with_its_cause(unchanging, values, cause):
    answer = unchanging.post("items", {"part": "P1-2", "title": "New", "points": "2", **values})
    assert (answer.status_code, cause in answer.text) == (400, True)


JUNK = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5)
KEYS = st.sampled_from(["numbers", "step", "part", "key", "title", "points", "cases", "candidates", "action"])


@settings(max_examples=40)
@given(
    st.sampled_from(["undo", "take-back", "items", "strays", f"students/{ADA}"]),
    st.dictionaries(KEYS, JUNK | st.lists(JUNK)) | JUNK,
)
def test_a_malformed_request_is_refused_and_is_no_internal_error(unchanging, path, values):
    assert 400 <= unchanging.post(path, values).status_code < 500


def test_decisions_of_the_app_are_those_that_decide_shows_and_undoes(app):
    app.do("extend", days="1,5")
    app.do("adjust", points="\N{MINUS SIGN}2", comment="Late")
    app.do("rules", rules="original")
    shown = call("decide", app.folder, 1001)
    assert all(
        f"Pat: Example, Ada (1001): {each}" in shown
        for each in ("extended by 1.5 days", "P1-2 -2 points", "graded under the original")
    )
    call("decide", app.folder, 1001, "--undo", "--by", "Kim")
    assert (app.student()["history"][0]["undone_by"], app.student()["total"]) == (
        "Kim",
        "48.00 / 70 so far, and not final",
    )


def test_an_item_costs_once_and_style_stays_within_the_rubric_and_shows_on_its_lines(app):
    app.do("done", part="P1-1")
    app.mark("names", 20, comment="First\nof two")
    app.mark("names", 30, 45)
    assert app.style() is None
    app.do("done")
    assert app.style() == 8
    app.mark("dead-code")
    app.mark("comments")
    assert app.style() == 0
    text, lines = (app.folder / "feedback/1001.txt").read_text(), UNCOMMENTED.split("\n")
    assert f"  Line 20: Unclear names (-2.00)\n{f'      20 | {lines[19]}'.rstrip()}\n    First\n    of two\n" in text
    assert "Lines 30-45: Unclear names\n" in text and "the items take no more than that" in text
    page = (app.folder / "feedback/1001.html").read_text()
    assert page.index('data-line="20"') < page.index("First\nof two") < page.index('data-line="21"')
    marks = json.loads((app.folder / "results/1001.json").read_text())["parts"][1]["marks"]
    assert [(each["item"], each["points"], each["last_line"]) for each in marks[2:]] == [
        ("names", 2, 20),
        ("names", 0, 45),
    ]


def test_a_suggestion_changes_no_grade_until_it_is_taken(app):
    finding = next(each for each in app.part()["suggestions"] if each["item"] == "comments")
    app.do("done")
    assert app.part()["points"] == 10
    app.mark("comments", finding["first"], finding["last"], finding["message"])
    assert (app.style(), finding in app.part()["suggestions"]) == (7, False)
    assert app.get(f"students/{ADA}/report").text.count(finding["message"]) == 1


def test_a_folder_of_the_first_format_without_style_points_can_be_reviewed_and_keeps_its_totals(tmp_path):
    app = App(shutil.copytree(FIXTURES / "class-format-1-adjusted", tmp_path / "old"))
    before = app.get("api/class").json
    row = next(each for each in before["rows"] if each["status"] == "to do")
    for part in (each["name"] for each in app.student(row["handle"])["parts"] if each["lines"]):
        app.mark("comments", handle=row["handle"], part=part)
        app.do("done", row["handle"], part=part)
    assert "set style_points" in before["advice"]
    assert {**row, "status": "done", "reviewers": ["Pat"]} in app.get("api/class").json["rows"]


def test_typed_points_and_counted_items_follow_whichever_was_decided_last(app):
    app.do("done", part="P1-1")
    app.mark("names")
    app.do("done")
    app.adjust("1001,P1-2,6,")
    app.mark("comments")
    app.do("done")
    assert app.style() == 6
    assert "(-2.00)" not in (app.folder / "feedback/1001.txt").read_text()
    app.do("done", by_items=True)
    app.adjust("1001,P1-2,6,")
    assert app.style() == 5
    app.adjust("1001,P1-2,9,")
    assert app.style() == 9


def test_a_review_that_kept_a_sheets_points_lapses_with_the_row_and_gives_no_full_marks(app):
    app.adjust("1001,P1-2,6,")
    app.hand_in(f"# A new line\n{UNCOMMENTED}")
    assert app.part()["status"] == "reopened"
    app.do("done")
    assert (app.part()["status"], app.part()["points"]) == ("done", 6)
    app.run_class("--no-adjust")
    assert (app.part()["status"], app.style()) == ("to do", None)


def test_a_sheets_row_that_was_undone_in_the_app_does_not_come_back_with_the_same_sheet(app):
    app.adjust("1001,,,-5")
    app.post("undo", {"numbers": [app.student()["history"][0]["number"]]})
    app.adjust("1001,,,-5")
    assert grades(app.folder)["1001"]["so far"] == "50.00"


@pytest.mark.parametrize(("row", "total"), [("1001,,,-5", "45.00"), ("1001,,,-3", "47.00"), ("1002,,,0", "50.00")])
def test_a_sheets_row_whose_undo_was_taken_back_follows_the_next_sheet(app, row, total):
    app.adjust("1001,,,-5")
    removal = app.post("undo", {"numbers": [app.student()["history"][0]["number"]]}).json["step"]
    assert app.post("take-back", {"step": removal}).status_code == 200
    app.adjust(row)
    assert grades(app.folder)["1001"]["so far"] == total


def test_a_newer_file_keeps_its_marks_reopens_the_review_and_refuses_a_screen_of_the_old_one(app):
    lines = UNCOMMENTED.split("\n")
    moved, changed = (next(n for n, line in enumerate(lines, 1) if word in line) for word in ("567", "568"))
    app.mark("names", moved)
    app.mark("", changed, comment="Here")
    app.do("done")
    old_screen = app.student()["version"]
    app.hand_in("# One\n# Two\n" + UNCOMMENTED.replace("568", "568 # a move"))
    part = app.part()
    assert (part["status"], app.style()) == ("reopened", 8)
    assert [(each["first"], each["lost_line"]) for each in part["marks"]] == [
        (0, lines[changed - 1].strip()),
        (moved + 2, ""),
    ]
    assert "review again" in grades(app.folder)["1001"]["attention"]
    assert app.ask("done", version=old_screen).status_code == 409
    app.do("done")
    assert app.part()["status"] == "done"


def test_a_change_of_an_item_reaches_everybody_is_never_silently_replaced_and_can_be_undone(app):
    for handle in (ADA, BO):
        app.mark("names", handle=handle)
        app.do("done", handle)
    change = {"part": "P1-2", "key": "names", "title": "Unclear names", "old_title": "Unclear names", "old_points": "2"}
    step = app.post("items", {**change, "points": "0.5"}).json["step"]
    assert (app.style(), app.part(BO)["points"]) == (9.5, 9.5)
    assert app.post("items", {**change, "points": "1"}, by="Kim").status_code == 409
    assert "from 0 to 10" in app.post("items", {**change, "old_points": "0.5", "points": "11"}).text
    app.confirm("undo", {"numbers": app.numbers(step)})
    assert app.style() == 8

    rubric = app.folder / "rubric.toml"
    rubric.write_text(rubric.read_text().replace('key = "names"', 'key = "renamed"'))
    assert (app.style(), app.part()["status"]) == (10, "reopened")
    app.do("done")
    assert app.part()["status"] == "done"


def test_steps_are_taken_back_in_turn_but_not_over_another_graders_change(app):
    first = app.mark("names", 3, comment="Old")
    [old] = app.numbers(first)
    second = app.do("edit", number=old, comment="New")
    assert [(each["first"], each["comment"]) for each in app.part()["marks"]] == [(3, "New")]
    assert app.ask("edit", number=old, comment="Mine", by="Kim").status_code == 409
    app.post("take-back", {"step": second})
    assert [each["comment"] for each in app.part()["marks"]] == ["Old"]
    app.post("take-back", {"step": first})
    assert app.part()["marks"] == []
    removal = app.post("undo", {"numbers": app.numbers(app.do("score", points="10"))}).json["step"]
    app.do("score", points="20", by="Kim")
    assert app.post("take-back", {"step": removal}).status_code == 409
    assert app.student()["total"] == "20.00 / 70"


def test_a_removal_that_is_taken_back_restores_the_mark_under_its_first_authors_name(app):
    made = app.mark("names", 3, comment="Mine", by="Kim")
    removal = app.confirm("undo", {"numbers": app.numbers(made)}).json["step"]
    assert app.post("take-back", {"step": removal}).status_code == 200
    assert [(each["author"], each["comment"]) for each in app.part()["marks"]] == [("Kim", "Mine")]
    assert app.post("take-back", {"step": removal}).status_code == 409


def test_the_app_undoes_decisions_only_and_never_a_download(unchanging):
    assert unchanging.post("undo", {"numbers": [1]}).status_code == 400
    assert unchanging.post("take-back", {"step": 1}).status_code == 400


def test_each_save_has_its_own_move_in_the_log_before_any_update(app):
    steps = [app.do("score", points=points) for points in ("10", "20")]
    with app.desk.record.folder.reading() as opened:
        assert opened.moves()[-2:] == [
            (steps[0], "1001", "held at 50.00", "10.00"),
            (steps[1], "1001", "10.00", "20.00"),
        ]


def test_a_held_student_is_left_out_of_the_download_until_the_case_is_answered(app):
    app.do("score", points="10")
    app.hand_in(BASELINE)
    case = app.case("newer attempt")
    assert (case["holds"], case["can_be_dismissed"], app.uploaded().get("1001", "")) == (True, False, "")
    assert "needs an answer" in app.ask("dismiss", cases=[case["place"]]).text
    app.do("keep")
    assert (app.case("newer attempt"), app.uploaded()["1001"]) == (None, "10.00")


@pytest.mark.parametrize(("typed", "total"), [("0", "45.00"), ("-10%", "41.50")])
def test_unknown_lateness_is_answered_by_days_or_a_percent(app, typed, total):
    write_tree(app.folder.parent, {"late.zip": zipped({"samplebo_LATE_1002_90_P1-2.asm": BASELINE})})
    app.run_class(app.folder.parent / "late.zip")
    for part in ("P1-1", "P1-2"):
        app.do("done", BO, part=part)
    assert app.case("marked late", BO)
    app.do("late", BO, part="", late=typed)
    assert (app.case("marked late", BO), app.student(BO)["total"]) == (None, f"{total} / 70")


def test_a_download_holds_a_decision_that_was_made_during_its_update(app, monkeypatch):
    run, scores = ChildProcess.call, ["30"]

    def run_and_decide(*arguments, **options):
        done = run(*arguments, **options)
        if scores:
            app.do("score", points=scores.pop())
        return done

    monkeypatch.setattr(ChildProcess, "call", run_and_decide)
    assert app.uploaded()["1001"] == "30.00"


def test_a_referred_pair_keeps_its_evidence_after_a_fix_for_one_of_them(app, tmp_path):
    case = app.case("same code")
    page = app.folder / app.get(f"api/cases/{case['place']}/pairs").json["page"]
    referred = page.read_bytes()
    app.do("refer", cases=[case["place"]])
    call("regrade", app.folder, 1001, write_tree(tmp_path, {"P1-2.asm": "addi $1, $0, 1\njr $31\n"}) / "P1-2.asm")
    app.run_class()
    assert page.read_bytes() == referred
    page.unlink()
    app.run_class()
    assert page.read_bytes() == referred


def test_of_several_saves_from_one_state_exactly_one_is_taken(app):
    values, start = {"action": "score", "version": app.student()["version"]}, threading.Barrier(4)

    def save(points):
        start.wait()
        return app.post(f"students/{ADA}", {**values, "points": str(points)}, by=f"Grader {points}").status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(save, range(4))) == [200, 409, 409, 409]


def test_the_list_stays_equal_to_a_fresh_one_beside_decide_and_class(app):
    rows, version = {}, 0

    def check():
        nonlocal version
        answer = app.get(f"api/class?since={version}").json
        version = answer["version"]
        rows.update({row["handle"]: row for row in answer["rows"]})
        assert list(rows.values()) == App(app.folder).get("api/class").json["rows"]
        return len(answer["rows"])

    check()
    app.mark("names")
    app.do("done")
    assert check() == 1
    app.post(
        "items",
        {"part": "P1-2", "key": "names", "title": "N", "points": "1", "old_title": "Unclear names", "old_points": "2"},
    )
    assert check() == 1
    call("decide", app.folder, 1003, "--exclude")
    check()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(app.hand_in, BASELINE)
        steps = [app.mark(comment=f"Beside {number}", handle=BO) for number in range(5)]
        running.result()
    check()
    assert [[each["number"]] for each in app.part(BO)["marks"]] == list(map(app.numbers, steps))
    assert rows[ADA]["status"] == "reopened"
    app.do("upload", BO, name="fix.asm", data=base64.b64encode(BASELINE.encode()).decode())
    assert (check(), rows[BO]["total"]) == (1, "not graded")
    refresh(app.desk.record)
    check()
    assert rows[BO]["total"] == "held at 25.00"


def test_hidden_names_are_in_no_answer(app):
    case = next(each for each in app.get("api/cases").json["cases"] if each["is_shared"])
    paths = [
        "api/class",
        "api/cases",
        f"api/cases/{case['place']}/pairs",
        f"api/students/{CY}/files",
        f"students/{BO}/report",
    ]
    app.do("pick", CY, attempt=1, file=2)
    for path in [*paths, f"api/students/{BO}", f"api/students/{CY}"]:
        shown, hidden = (app.get(path + query).text.casefold() for query in ("", "?hide=1"))
        names = ("example, ada", "exampleada", "bo sample", "sample, bo", "samplebo", "testcase")
        assert any(name in shown for name in names), path
        assert [name for name in names if name in hidden] == [], path


def test_a_record_that_cannot_be_written_refuses_the_save_and_says_why(app):
    version = app.student()["version"]
    (app.folder / "record.db-journal").mkdir()
    answer = app.post(f"students/{ADA}", {"action": "excuse", "version": version})
    assert (answer.status_code, "record.db" in answer.text) == (503, True)


def test_review_names_the_cause_of_a_wrong_folder_or_a_busy_port(graded_once, tmp_path):
    with pytest.raises(InputError, match="holds no class"):
        call("review", tmp_path, "--no-browser")
    with socket.create_server(("127.0.0.1", 0)) as own, pytest.raises(InputError, match="it is in use"):
        call("review", graded_once, "--no-browser", "--port", own.getsockname()[1])
