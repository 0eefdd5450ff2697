"""What each platform asks of a result. Each check returns the total that the platform would record, if any."""

import json
from xml.etree import ElementTree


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
        assert ("score" in test) == ("score" in document)
    assert all(_is_number(entry["value"]) and entry["order"] == "asc" for entry in document["leaderboard"])
    if "score" in document:
        assert _is_number(document["score"])
        assert abs(sum(test["score"] for test in document["tests"]) - document["score"]) < 0.02
    return document.get("score")


def autolab(text):
    assert len(text.encode()) < 1000 * 1024
    document = json.loads(text.removesuffix("\n").rpartition("\n")[2])
    assert document.keys() <= {"scores", "scoreboard"} and document["scores"].keys() <= {"P1-1", "P1-2", "console"}
    assert all(map(_is_number, [*document["scores"].values(), *document.get("scoreboard", [])]))
    return sum(document["scores"].values()) if document["scores"] else None


def prairielearn(text):
    assert len(text.encode()) < 1_000_000
    document = json.loads(text)
    assert document["gradable"] or document["format_errors"]
    if "score" not in document:
        assert document["gradable"] is False
        return None
    total, most = (sum(test[key] for test in document["tests"]) for key in ("points", "max_points"))
    assert 0 <= document["score"] <= 1 and abs(document["score"] - min(1, total / most)) < 0.001
    return total


def github(text):
    assert len(text.encode()) * 4 / 3 < 128 * 1024 - 100
    document = json.loads(text)
    assert document["version"] == 1
    keys = {"name", "status", "score", "message", "test_code", "filename", "line_no", "duration"}
    assert all(test.keys() == keys and _is_number(test["score"]) for test in document["tests"])
    statuses = {test["status"] for test in document["tests"]}
    assert document["status"] == next(each for each in ("error", "fail", "pass") if each in statuses)
    return sum(test["score"] for test in document["tests"]) if document["max_score"] else None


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
