"""The commands and the API treat the same input in the same way."""

import json
import re
import shlex
from pathlib import Path

import pytest

import harness
from harness.cli import options
from harness.support.terminal import painter
from tests.classes import BASELINE, ONE_SQUARE, PDF, write_tree, zipped

FIELD = "0x78008508b8010212"


@pytest.mark.parametrize(
    ("files", "parts"),
    [
        ({"P1-1.c": ONE_SQUARE, "P1-2.asm": BASELINE}, "P1-2"),
        ({"P1-1.c": ONE_SQUARE}, "P1-2"),
        ({"P1-1.c": "", "P1-2.asm": BASELINE, "P1-2.pdf": PDF, "report.pdf": PDF}, "P1-2"),
        ({"P1-1.c": PDF, "P1-2.asm": BASELINE}, "P1-1 P1-2"),
        ({"P1-2.asm": BASELINE}, "P1-2 console"),
    ],
)
def test_part_treats_named_files_as_it_treats_their_folder(files, parts, call, tmp_path):
    write_tree(tmp_path, files)
    line = "grade --trials 2 --seed 1 --format json" + "".join(f" --part {part}" for part in parts.split())
    named, folder = call(line, *files), call(line, ".")
    assert [part["part"] for part in json.loads(named.out)["parts"]] == parts.split()
    assert named == folder


def test_part_still_refuses_a_file_that_does_not_exist(call):
    assert call("grade baseline.asm P1-1.c --part P1-2").status == 2


@pytest.mark.parametrize("name", ["work", "work.zip"])
def test_the_api_grades_a_folder_or_a_zip_as_the_command_does(name, call, tmp_path):
    write_tree(tmp_path, {"work/p1-2.asm": BASELINE, "work.zip": zipped({"p1-2.asm": BASELINE})})
    result = harness.grade(Path(name), trials=2, seed=1)
    assert result["parts"][0]["solved"] == 2
    assert result == json.loads(call(f"grade {name} --trials 2 --seed 1 --format json").out)


@pytest.mark.parametrize(
    ("fields", "words"), [(FIELD, "list of fields"), (Path("fields.txt"), "list of fields"), ([7], "is a string")]
)
def test_the_api_says_what_fields_must_be(fields, words):
    with pytest.raises(harness.InputError, match=words):
        harness.grade("baseline.asm", fields=fields)


@pytest.mark.parametrize("option", ["--rules original", "--rules=original", "--seed 3", "--require-sandbox"])
def test_an_option_before_the_command_is_shown_in_its_place(option, call):
    done = call(f"{option} grade baseline.asm")
    assert done.status == 2 and done.err.endswith(f"as in: msweep grade {option} baseline.asm\n")


def test_an_option_may_come_first_on_the_courses_command_line(call):
    assert call("--rules handout 0.25 2046 0").status == 0
    assert "'grde' is neither a command nor" in call("--rules handout grde baseline.asm").err


def test_bundle_reads_and_names_the_rubric_in_the_current_folder(call):
    Path("msweep.toml").write_text("trials = 7\n")
    assert "Rubric: msweep.toml." in call("bundle prairielearn --out q").out
    assert "\ntrials = 7\n" in Path("q/tests/rubric.toml").read_text()


@pytest.mark.parametrize("line", ["{}", "grade --{}", "asm a {}", "grade a --seed {}", "0.25 1 1 {}", "--x {} run"])
def test_a_usage_error_spells_out_control_codes(line, call):
    done = call("", *(word.format("a\x1b]0;title\x07\x9b\r\nforged") for word in line.split()))
    assert done.status and "\\x1b" in done.err and not re.search("[\x1b\x07\x9b\r]|\nforged", done.err)


def run_out_of_memory(*arguments, **settings):
    raise MemoryError


def test_no_memory_for_a_part_leaves_it_not_graded(call, monkeypatch):
    monkeypatch.setattr("harness.grading.trials.play_trials", run_out_of_memory)
    done = call("grade baseline.asm --format json")
    [part] = json.loads(done.out)["parts"]
    assert (done.status, part["status"]) == (3, "not-graded") and "out of memory" in part["message"]


def test_no_memory_elsewhere_is_the_graders_failure(call, monkeypatch):
    monkeypatch.setattr(options, "read_rubric", run_out_of_memory)
    done = call("asm baseline.asm")
    assert done.status == 3 and done.err.startswith("msweep: the grader ran out of memory")


def test_limit_overrides_one_key_of_the_rubric(call):
    Path("msweep.toml").write_text("[limits]\nexecuted_instructions = 50\n")
    line = f"run baseline.asm --field {FIELD} --limit cpu_seconds=0.5"
    assert call(line).status == 1
    assert call(f"{line} --limit executed_instructions=1_000_000").status == 0


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("moves", "NAME=VALUE"),
        ("move=5", "no such limit"),
        ("moves=0", "from 1 to"),
        ("moves=1.5", "whole number"),
        ("moves=true", "whole number"),
        ("moves=", "whole number"),
        ("moves=5\ndata_kib=200", "whole number"),
        ("cpu_seconds=nan", "a number from"),
    ],
)
def test_limit_is_checked_as_the_rubric_is(setting, words, call):
    done = call("run baseline.asm --limit", setting)
    assert (done.status, done.err.count("\n")) == (2, 1) and words in done.err


def test_a_platforms_replay_command_fails_again_without_the_rubric(call):
    Path("secret.toml").write_text("seed = 918273\n[limits]\nexecuted_instructions = 50\n")
    text = call("grade baseline.asm --trials 1 --rubric secret.toml --format autolab").out
    assert "secret.toml" not in text and "918273" not in text
    replay = call("", *shlex.split(re.search(r"msweep (run .*)", text)[1]))
    assert replay.status == 1 and "50 instructions" in replay.out


@pytest.mark.parametrize(("style", "code"), [("bold", 1), ("dim", 2), ("red", 31), ("cyan", 36)])
def test_a_terminal_gets_each_styles_own_code(style, code, monkeypatch):
    monkeypatch.setattr("harness.support.terminal.wants_colour", lambda: True)
    assert (painter()("text", style), painter()("text", "")) == (f"\x1b[{code}mtext\x1b[0m", "text")
