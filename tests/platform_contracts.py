"""What each platform asks of a result. Each check returns the total that the platform would record, if any."""

import json
import re
from xml.etree import ElementTree

from harness.assignments.registry import MINESWEEPER

PART_NAMES = tuple(kind.name for kind in MINESWEEPER.parts)


def _is_number(value):
    return type(value) in (int, float) and 0 <= value < float("inf")


def gradescope(text):
    document = json.loads(text)
    assert document.keys() <= {
        "score", "tests", "execution_time", "output", "output_format", "test_output_format", "test_name_format",
        "visibility", "stdout_visibility", "extra_data", "leaderboard",
    }  # fmt: skip
    assert document["output_format"] == document["test_output_format"] == "text"
    for test in document["tests"]:
        assert test["status"] in ("passed", "failed") and test["name"] and test["output"]
        assert test["visibility"] in ("visible", "hidden", "after_due_date", "after_published")
        assert "score" in document or "score" not in test
    assert all(_is_number(entry["value"]) and entry["order"] == "asc" for entry in document["leaderboard"])
    if "score" in document:
        assert _is_number(document["score"])
        assert abs(sum(test.get("score", 0) for test in document["tests"]) - document["score"]) < 0.02
    return document.get("score")


def autolab_records(text, problems, columns=None):
    """The score of each problem that gets one. Whatever Autolab cannot take, it answers with released zeros."""
    assert len(text.encode()) < 1000 * 1024
    try:
        document = json.loads(text.rstrip().rpartition("\n")[2])
    except ValueError:
        document = {}
    scores = document.get("scores")
    if not scores or not scores.keys() <= set(problems):
        return dict.fromkeys(problems, 0)
    assert document.keys() == {"scores", "scoreboard"}, "with a scoreboard, a result that lacks one is an error"
    assert all(cell == "-" or _is_number(cell) for cell in document["scoreboard"])
    assert columns is None or len(document["scoreboard"]) == len(json.loads(columns)["scoreboard"])
    assert all(score is None or _is_number(score) for score in scores.values())
    return {name: score for name, score in scores.items() if score is not None}


def autolab(text):
    recorded = autolab_records(text, PART_NAMES)
    return round(sum(recorded.values()), 2) if recorded else None


def prairielearn_accepts(question, files):
    """Whether a student can submit just these files to the question's upload element."""
    lists = dict(re.findall(r' ((?:optional-)?file-names)="(.*?)"', question))
    required, optional = (set(lists.get(key, "").split(",")) - {""} for key in ("file-names", "optional-file-names"))
    return required <= set(files) <= required | optional


def prairielearn(text):
    assert len(text.encode()) < 1_000_000
    document = json.loads(text)
    assert document["gradable"] or document["format_errors"]
    if "score" not in document:
        assert document["gradable"] is False
        return None
    total, most = (sum(test[key] for test in document["tests"]) for key in ("points", "max_points"))
    assert 0 <= document["score"] <= 1
    # Under a cap the fraction is of the cap, which only the message states.
    most = min(most, float(re.search(r"Total: \S+ / ([\d.]*\d)", document["message"])[1]))
    # Points are rounded to a hundredth, which matters where the maximum is small.
    assert abs(document["score"] - min(1, total / most)) < max(0.001, 0.0051 / most)
    return round(total, 2)


def github(text):
    assert len(text.encode()) < 1024 * 1024
    first, *lines = text.splitlines()
    assert first in ("## msweep: passed", "## msweep: failed", "## msweep: not graded")
    outside_code = {line for line in lines if line.strip() and not line.startswith("    ")}
    assert outside_code <= {f"### {name}" for name in PART_NAMES}
    total = re.search(r"^    Total: (\S+) /", text.partition("\n###")[0], re.MULTILINE)
    assert (total is None) == first.endswith("not graded")
    return total and float(total[1])


def junit(text):
    """JUnit has no scores, so this returns the tag that sets each case's status."""
    root = ElementTree.fromstring(text.encode())
    cases = root.findall("testsuite/testcase")
    assert root.tag == "testsuites" and root[0].get("name") and int(root[0].get("tests")) == len(cases)
    assert len({case.get("name") for case in cases}) == len(cases) and all(case.get("classname") for case in cases)
    for tag in ("failure", "error"):
        found = root.findall(f"testsuite/testcase/{tag}")
        assert int(root[0].get(f"{tag}s")) == len(found) and all(each.get("message") and each.text for each in found)
    return [case[0].tag for case in cases]


SCORING = {"gradescope": gradescope, "autolab": autolab, "prairielearn": prairielearn, "github": github}
