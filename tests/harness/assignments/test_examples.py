"""Each example, with its reference and with wrong solutions, gets the same points by every way of grading."""

import json
import re
import shutil
from typing import NamedTuple

import pytest

from tests.classes import grades, read_tree, write_tree, zipped
from tests.harness.bundles.hosting import enter, gradescope_root
from tests.support import ROOT, msweep

EXAMPLES = ROOT / "examples"
SEED = ("--seed", 1)
# It is in the input of every hidden case, and of no visible one that is written out.
HIDDEN = "913"


class Wrong(NamedTuple):
    """The reference with one text replaced, and what that earns. Without a text, the file is left out."""

    file: str
    old: str
    new: str
    points: float


# On that seed the reference runs 631.6 instructions in a mean trial.
TWIN_ASM = 40 + 10 + 20 * (2 - 631.6 / 736)
FULL = {
    "1-globals": 20,
    "2-labels": 20,
    "3-value-file": 30,
    "4-project": 30 + TWIN_ASM,
    "5-library": 60,
    "6-python": 20,
    "7-mars": 20,
}
WRONG = {
    "1-globals": [
        Wrong("dry.c", "day < DAYS;", "day < DAYS - 1;", 10),
        Wrong("dry.c", "spell + 1 : 0", "spell + 1 : spell", 5),
        Wrong("dry.c", "<stdio.h>", "<stdio.h>\n#include <string.h>", 0),
    ],
    "2-labels": [
        Wrong("dry.asm", "lw    $4, Days($0)", "addi  $4, $0, 8", 5),
        Wrong("dry.asm", "bne   $5, $0, Wet", "bne   $5, $0, Next", 5),
        Wrong("dry.asm", "j     Next", "jal   Next", 0),
    ],
    "3-value-file": [
        Wrong("crests.c", "middle > level", "middle >= level", 20),
        Wrong("crests.c", "return 1;", "return 0;", 20),
        Wrong("crests.c", "seen++;", 'seen++; printf("%d\\n", level);', 10),
    ],
    "4-project": [
        Wrong("twin.c", "== 2) {\n            printf", "== 3) {\n            printf", 5 + TWIN_ASM),
        Wrong("twin.asm", "jr    $31", "addi  $2, $0, 0\njr $31", 30),
        Wrong("checkpoint.asm", "", "", 25 + TWIN_ASM),
    ],
    "5-library": [
        Wrong("queue.c", "free(node);", "", 45),
        Wrong("queue.c", "*value = node->value;", "*value = 0;", 15),
        Wrong("queue.c", "queue->last = node;", "queue->last = node", 0),
    ],
    "6-python": [
        Wrong("runs.py", "groupby(numbers)", "groupby(sorted(numbers))", 5),
        Wrong("runs.py", "len(list(run))", "len(list(run)) + 0 * numbers[1]", 15),
        Wrong("runs.py", "def run_lengths", "def lengths", 0),
    ],
    "7-mars": [
        Wrong("digits.asm", "li    $v0, 0", "li    $v0, 0\nli $s0, 0", 15),
        Wrong("digits.asm", "beqz  $v0, done", "bltz  $v0, done", 5),
        Wrong("digits.asm", "mfhi  $t1", "rem   $t1, $a0, $t0", 0),
    ],
}
each_example = pytest.mark.parametrize("example", sorted(path.parent.name for path in EXAMPLES.glob("*/rubric.toml")))


def rubric_of(example):
    return ("--rubric", EXAMPLES / example / "rubric.toml")


def solutions(example):
    """The files and the points of each student, the right one first."""
    right = {path.name: path.read_text() for path in (EXAMPLES / example / "staff").iterdir() if path.is_file()}
    if example == "4-project":
        right["checkpoint.asm"] = "# So far it only asks for the numbers.\nswi 610\n"
    found = [(right, FULL[example])]
    for file, old, new, points in WRONG[example]:
        assert not old or right[file].count(old) == 1
        others = {name: text for name, text in right.items() if name != file}
        found.append((others | ({file: right[file].replace(old, new)} if old else {}), points))
    return found


def about(points):
    return pytest.approx(points, abs=0.01)


@each_example
def test_grade(example, tmp_path):
    for number, (files, points) in enumerate(solutions(example)):
        folder = write_tree(tmp_path / str(number), files)
        done = msweep("grade", folder, *rubric_of(example), *SEED, "--format", "json")
        assert json.loads(done.stdout)["score"] == about(points), number


@each_example
def test_class(example, tmp_path):
    students = dict(enumerate(solutions(example), 1))
    download = {
        f"student{id}_{id}_{10 * id + place}_{name}": text
        for id, (files, _) in students.items()
        for place, (name, text) in enumerate(files.items())
    }
    write_tree(tmp_path, {"all.zip": zipped(download)})
    done = msweep("class", tmp_path / "all.zip", "--out", tmp_path / "out", *rubric_of(example), *SEED)
    assert done.returncode == 0, done.stderr
    totals = {int(id): float(row["total"]) for id, row in grades(tmp_path / "out").items()}
    assert totals == {id: about(points) for id, (_, points) in students.items()}
    if example != "4-project":
        feedback = [path.read_text() for path in (tmp_path / "out/feedback").glob("*.txt")]
        assert len(feedback) == len(students)
        assert HIDDEN not in "".join(feedback)


def parts_of(example):
    """Its `[[part]]` tables, with paths that start from the folder of all examples."""
    text = (EXAMPLES / example / "rubric.toml").read_text()

    def moved(quoted):
        return f'"{example}/{quoted[1]}"' if (EXAMPLES / example / quoted[1]).is_file() else quoted[0]

    return re.sub(r'"([^"\n]+)"', moved, text[text.index("[[part]]") :])


def test_a_bundles_entry_script(tmp_path):
    """One bundle holds the whole term, since the script takes seconds to start."""
    parts = {example: parts_of(example) for example in FULL}
    term = write_tree(tmp_path / "term", read_tree(EXAMPLES) | {"all.toml": "trials = 20\n" + "".join(parts.values())})
    gradescope_root(tmp_path, {}, "--rubric", term / "all.toml", *SEED, "--visibility", "visible")
    for handed_in in zip(*map(solutions, parts), strict=True):
        shutil.rmtree(tmp_path / "submission", ignore_errors=True)
        for files, _ in handed_in:
            write_tree(tmp_path / "submission", files)
        enter(["./run_autograder"], tmp_path)
        result = json.loads((tmp_path / "results/results.json").read_text())
        for (example, text), (_, points) in zip(parts.items(), handed_in, strict=True):
            names = re.findall(r'\[\[part]]\nname = "(.*)"', text)
            scores = [test.get("score", 0) for test in result["tests"] if re.match(r"[\w-]+", test["name"])[0] in names]
            assert scores and sum(scores) == about(points), example
        assert result["score"] == about(sum(points for _, points in handed_in))
