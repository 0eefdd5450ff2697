import json

import pytest

from tests.support import msweep


def test_the_table_json_and_page_agree_and_a_drawn_seed_replays(tmp_path):
    call = ["arena", "one-square", "knowledge+total", "--games", 50, "--size", "7x5", "--mines", 6]
    played = msweep(*call, "--format", "json", "--html", tmp_path / "chart.html")
    record = json.loads(played.stdout)
    assert (played.returncode, played.stderr) == (0, "")
    assert [record[key] for key in ("format", "width", "height", "mines", "first_click")] == [1, 7, 5, 6, "safe"]
    rows = msweep(*call, "--seed", record["seed"], "--jobs", 1).stdout.splitlines()[3:]
    for row, result in zip(rows, record["results"], strict=True):
        assert row.split()[:3] == [result["solver"], str(result["wins"]), f"{result['wins'] / 50:.2%}"]
        assert result["games"] == 50
        assert result["games_per_second"] > 0
        assert row.split()[2] in (tmp_path / "chart.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nobody", "knowledge+probabilities"),
        ("one-square --games 0", "--games"),
        ("one-square --size 3x3 --mines 1 --first-click opening", "at most 0 beside an opening"),
        ("one-square --size 0x9", "1 to 255"),
    ],
)
def test_bad_calls(arguments, message):
    played = msweep("arena", *arguments.split())
    assert (played.returncode, played.stdout) == (2, "")
    assert message in played.stderr


def test_the_table_survives_a_page_that_cannot_be_written(tmp_path):
    played = msweep("arena", "one-square", "--games", 5, "--html", tmp_path / "missing" / "chart.html")
    assert played.returncode == 2
    assert "cannot write" in played.stderr
    assert "win rate" in played.stdout
