"""Terms on Gradescope with two due dates. Each run is given what Gradescope would tell it of those before."""

import json
import shutil

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.cli.grade import command as grade_command
from tests import platform_contracts as contracts
from tests.classes import BASELINE, OPENS_A_MINE, PYTHON_SOLVER, write_tree
from tests.harness.bundles.hosting import bundle, enter, gradescope_root

RUBRIC = """\
trials = 2
seed = 8675309123
[p1-1]
due = 2026-10-05T12:00:00Z
[p1-2]
correct_points = 70
static_points = 0
dynamic_points = 0
storage_points = 0
[late]
due = 2026-10-19T12:00:00Z
percent_a_day = 10
cutoff_days = 3
"""
FIRST, SECOND = {"P1-1.py": PYTHON_SOLVER}, {"P1-2.asm": BASELINE}
BAD_FIRST, BAD_SECOND = {"P1-1.py": "def solver(total):\n    raise ValueError\n"}, {"P1-2.asm": OPENS_A_MINE}
NOTHING = {"notes.txt": "none"}
EDITED_SECOND = {"P1-2.asm": f"{BASELINE}\n# Edited.\n"}


class Term:
    def __init__(self, root):
        self.root, self.previous, self.due = root, [], "2026-10-19T05:00:00.000000-07:00"
        write_tree(root, {"rubric.toml": RUBRIC})

    def submit(self, day, files, own_day=None, by_script=False):
        """An hour before that day's noon. Returns the score."""
        time, own = f"2026-10-{day:02}T11:00:00.123456Z", f"2026-10-{own_day:02}T12:00:00Z" if own_day else self.due
        metadata = {
            "created_at": time,
            "assignment": {"due_date": self.due},
            "users": [{"assignment": {"due_date": own}}],
            "previous_submissions": self.previous,
        }
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        write_tree(self.root / "submission", files)
        write_tree(self.root, {"submission_metadata.json": json.dumps(metadata)})
        text = self.run_script() if by_script else self.run_grade()
        self.result, score = json.loads(text), contracts.gradescope(text)
        older = [{key: each[key] for key in ("submission_time", "score")} for each in self.previous]
        self.previous = [*older, {"submission_time": time, "score": score or 0.0, "results": self.result}]
        return score

    def run_script(self):
        enter(["./run_autograder"], self.root)
        return (self.root / "results/results.json").read_text()

    def run_grade(self):
        arguments = [self.root / "submission", "--format", "gradescope", "--part", "P1-1", "--part", "P1-2"]
        arguments += ["--rubric", self.root / "rubric.toml"]
        arguments += ["--submission-metadata", self.root / "submission_metadata.json"]
        return CliRunner().invoke(grade_command, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param([(7, FIRST | SECOND, 90)], id="the early part is late alone"),
        pytest.param([(5, FIRST, 25), (19, FIRST | SECOND, 95), (20, FIRST | SECOND, 95)], id="sent again"),
        pytest.param([(5, FIRST, 25), (21, SECOND, 81)], id="left out, and the other is late"),
        pytest.param([(5, FIRST, 25), (6, BAD_FIRST, 25), (7, BAD_FIRST | SECOND, 95)], id="late and worse"),
        pytest.param([(19, SECOND, 70), (25, EDITED_SECOND, 70)], id="past the cut-off"),
        pytest.param([(19, BAD_SECOND, 0), (20, SECOND, 63), (21, EDITED_SECOND, 63), (22, NOTHING, 63)], id="better"),
        pytest.param([(17, SECOND, 70), (18, BAD_SECOND, 0), (25, SECOND, 70)], id="on time, the newest counts"),
        pytest.param([(17, BAD_SECOND, 0), (18, SECOND, 70), (20, BAD_SECOND, 70)], id="an old file comes back"),
    ],
)
def test_each_part_is_as_late_as_its_best_file(term, steps):
    assert [term.submit(day, files) for day, files, _ in steps] == [score for *_, score in steps]


def test_late_work_that_costs_nothing_does_not_spoil_what_was_on_time(term):
    write_tree(term.root, {"rubric.toml": RUBRIC.replace("percent_a_day = 10", "")})
    assert (term.submit(19, SECOND), term.submit(20, BAD_SECOND)) == (70, 70)


@settings(max_examples=8, deadline=None)
@given(st.dictionaries(st.integers(18, 23), st.sampled_from([SECOND, EDITED_SECOND, BAD_SECOND, NOTHING]), min_size=2))
def test_any_term_scores_as_if_every_submission_were_at_hand(tmp_path_factory, sent):
    term, first_days, worth_by_days_late = Term(tmp_path_factory.mktemp("term")), {}, {}
    for day, files in sorted(sent.items()):
        if text := files.get("P1-2.asm"):
            late = max(0, first_days.setdefault(text, day) - 19)
            worth_by_days_late[max(0, day - 19)] = 0 if files is BAD_SECOND or late > 3 else 70 - 7 * late
        assert term.submit(day, files) == max(worth_by_days_late.values(), default=0)


def test_a_students_own_date_is_for_the_part_that_is_due_before_it(term, tmp_path):
    assert term.submit(7, FIRST, own_day=7) == 25
    assert term.submit(22, FIRST | SECOND, own_day=21) == 25 + 63
    other = Term(tmp_path / "other")
    assert other.submit(6, FIRST, own_day=21) == 22.5


@pytest.mark.parametrize(("due", "score"), [("2026-10-20T12:00:00Z", 63), ("2026-10-01T12:00:00Z", 56), (None, 56)])
def test_a_later_date_on_gradescope_moves_only_the_last_part(term, due, score):
    term.due = due
    assert term.submit(21, FIRST | SECOND) == score


def test_a_part_without_a_due_time_is_never_late_and_excuses_no_other(term):
    write_tree(term.root, {"rubric.toml": RUBRIC.replace("due = 2026-10-19T12:00:00Z\n", "")})
    assert term.submit(25, FIRST | SECOND, own_day=26) == 70


def test_an_earlier_file_is_scored_by_todays_rubric_and_its_cap(term):
    term.submit(5, FIRST)
    write_tree(term.root, {"rubric.toml": "cap = 55\n" + RUBRIC.replace("[p1-1]", "[p1-1]\npoints = 40")})
    assert term.submit(21, SECOND) == 40 + 15 * 0.8


def test_the_score_of_an_earlier_file_stays_secret(term):
    term.submit(5, SECOND)
    assert term.submit(6, NOTHING) == 70
    shown = {each["name"]: each["visibility"] for each in term.result["tests"]}
    assert shown["P1-2"] == shown["P1-2, earlier file"] == term.result["visibility"] == "after_due_date"
    assert "70" not in term.result["output"] and "an earlier file counts" in term.result["output"]
    assert "8675309123" not in json.dumps(term.result)


def test_a_history_among_the_students_files_is_not_read(term, tmp_path):
    other = Term(tmp_path / "other")
    other.submit(5, FIRST)
    forged = {"results.json": json.dumps(other.result), "submission_metadata.json": json.dumps(other.previous)}
    assert term.submit(7, FIRST | forged) == 20


def test_a_lost_result_gives_no_penalty_that_may_be_wrong(term):
    term.submit(5, FIRST)
    term.previous[-1]["results"] = None
    assert term.submit(18, FIRST | SECOND) is None and "Tell the course staff" in term.result["output"]
    assert term.submit(19, SECOND) is None


def test_a_lost_result_does_not_matter_once_newer_work_is_on_time(term):
    term.submit(4, BAD_FIRST)
    term.previous[-1]["results"] = None
    assert (term.submit(5, FIRST), term.submit(19, FIRST | SECOND)) == (25, 95)


def test_a_run_that_cannot_start_keeps_the_last_score_and_the_history(term):
    gradescope_root(term.root, {}, "--rubric", term.root / "rubric.toml")
    assert term.submit(5, FIRST, by_script=True) == 25
    write_tree(term.root, {"venv/bin/python": "#!/bin/sh\nexit 1\n"})
    (term.root / "venv/bin/python").chmod(0o755)
    assert term.submit(18, FIRST | SECOND, by_script=True) == 25
    assert term.result["extra_data"]["status"] == "not-graded"
    assert term.result["tests"][-1]["visibility"] == "after_due_date"
    shutil.rmtree(term.root / "venv")
    assert term.submit(19, FIRST | SECOND, by_script=True) == 95
    assert not (term.root / "submission_metadata.json").stat().st_mode & 0o077


def test_the_bundles_tell_staff_of_both_dates(term):
    steps = bundle("gradescope", "--out", term.root / "a.zip", "--rubric", term.root / "rubric.toml")
    assert "Set the due date to 2026-10-19 12:00 UTC" in steps and "P1-1 is late after 2026-10-05 12:00 UTC" in steps
    assert "this rubric may need" not in steps
    assert "rule is left out" in bundle("autolab", "--out", term.root / "b", "--rubric", term.root / "rubric.toml")
