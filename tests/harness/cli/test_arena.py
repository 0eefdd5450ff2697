import json
import shutil

import pytest

from tests.support import FIXTURES, ROOT, msweep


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
        ("one-square --timeout nan", "--timeout"),
        ("one-square --size 3x3 --mines 1 --first-click opening", "at most 0 beside an opening"),
        ("one-square --size 0x9", "1 to 255"),
    ],
)
def test_bad_calls(arguments, message):
    played = msweep("arena", *arguments.split())
    assert (played.returncode, played.stdout) == (2, "")
    assert message in played.stderr


def test_a_file_wins_over_a_bundled_name_and_a_missing_layer_is_told(tmp_path):
    (tmp_path / "knowledge").write_text("def play(position, rng):\n    yield 'pass'\n")
    call = ["arena", "knowledge", FIXTURES / "arena" / "player.py", "--games", 10, "--seed", 1, "--jobs", 2]
    off = {"MSWEEP_SANDBOX_OFF": "seccomp"}
    played = msweep(*call, "--format", "json", cwd=tmp_path, env=off)
    broken, sound = json.loads(played.stdout)["results"]
    assert (played.returncode, broken["forfeits"], broken["unplayed"], sound["forfeits"]) == (0, 10, 0, 0)
    assert "seccomp" in played.stderr.partition("Missing here:")[2]
    refused = msweep(*call, "--require-sandbox", cwd=tmp_path, env=off)
    assert (refused.returncode, refused.stdout) == (3, "")


def test_a_copy_without_solvers_says_so(tmp_path):
    (tmp_path / "solvers").mkdir()
    for name in ("__init__.py", "catalog.py"):
        shutil.copy(ROOT / "solvers" / name, tmp_path / "solvers")
    refused = msweep("arena", "exact", cwd=tmp_path, env={})
    assert refused.returncode == 2
    assert "this copy of msweep has no bundled solvers" in refused.stderr
    played = msweep("play", "--seed", 2, cwd=tmp_path, env={}, stdin="h\nc 0 9\n")
    assert "This copy of msweep has no solver to give hints.\n" in played.stdout
    assert played.stdout.endswith("You hit a mine, game over.\n")


def test_the_table_survives_a_page_that_cannot_be_written():
    played = msweep("arena", "one-square", "--games", 5, "--html", "/dev/full")
    assert played.returncode == 2
    assert "cannot write" in played.stderr
    assert "win rate" in played.stdout


def test_a_forfeit_shows_the_board_and_the_prints_in_text_json_and_page(tmp_path):
    (tmp_path / "talker.py").write_text("def play(position, rng):\n    yield 1, 1\n    print('<i>stuck')\n")
    call = ["arena", "talker.py", "--games", 1, "--size", "3x2", "--mines", 1]
    shown = "    The board:\n      * F *\n      * * *\n    The last that it printed:\n      | <i>stuck"
    assert shown in msweep(*call, "--html", "page.html", cwd=tmp_path).stdout
    assert shown.replace("<i>", "&lt;i&gt;") in (tmp_path / "page.html").read_text()
    (result,) = json.loads(msweep(*call, "--format", "json", cwd=tmp_path).stdout)["results"]
    assert result["first_forfeits"] == [
        {"game": 0, "message": "stopped before the game was over", "board": ["*F*", "***"], "printed": "<i>stuck\n"}
    ]
