import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from harness.assignments.registry import parse_rubric, read_rubric
from harness.model.parts import Solver
from harness.model.rubric import rubric_text
from harness.style.findings import part_findings
from harness.support.errors import InputError
from tests.classes import call, read_csv, read_tree, write_tree

pytestmark = pytest.mark.usefixtures("in_tmp_path")

FIXTURES = Path(__file__).parents[3] / "fixtures"
CLASS = FIXTURES / "cases/copies/own-shell"
SHELL = CLASS / "idle1/P1-2.asm"
RUBRIC = '[p1-2]\nstarter = "given/shell.asm"\nstyle_points = 5\n'


def flagged(*arguments):
    printed = call("similar", *arguments, "--format", "json")
    pairs = json.loads(printed[printed.index('{"format"') :])["pairs"]
    return [(pair["a"], pair["b"]) for pair in pairs if pair["flagged"]]


def run_class(*arguments):
    call("class", CLASS, "--out", "out", "--trials", 2, "--seed", 1, "--jobs", 1, *arguments)
    return [row for row in read_csv(Path("out/cases.csv")) if row["kind"] == "same code"]


def measurements():
    with closing(sqlite3.connect("out/record.db")) as connection:
        return connection.execute("SELECT * FROM measurements").fetchall()


def findings():
    return json.dumps([json.loads(path.read_text()) for path in sorted(Path("out/results").glob("worker1*.json"))])


def test_a_named_starter_is_no_evidence_and_is_exported():
    assert flagged(CLASS)
    assert not flagged(CLASS, "--starter", SHELL, "--export", "moss")
    assert SHELL.read_text() in [path.read_text() for path in Path("moss/P1-2/mips/starter").iterdir()]


def test_a_solution_as_the_starter_is_pointed_out():
    assert "same as the file of worker1. If" in call("similar", CLASS, "--starter", CLASS / "worker1/P1-2.asm")


@pytest.mark.parametrize(
    ("name", "message"),
    [("none.asm", "none.asm"), ("a.txt", "cannot tell the language"), ("a.c", "a.c is C, but none of the programs")],
)
def test_a_wrong_starter_is_refused(name, message):
    write_tree(Path(), {"a.txt": "Hello", "a.c": "int x;"})
    with pytest.raises(InputError, match=message):
        call("similar", CLASS, "--starter", name)


@pytest.mark.parametrize(
    ("path", "message"), [("none.asm", "starter: .*none.asm"), ("a.c", "must be a file in"), ("../a.asm", "inside")]
)
def test_a_wrong_key_is_refused(path, message):
    with pytest.raises(InputError, match=message):
        parse_rubric(f'[p1-2]\nstarter = "{path}"', folder=Path())


@pytest.mark.parametrize(("part", "name"), [("P1-1", "a.py"), ("P1-2", "a.asm"), ("console", "a.c"), ("cs50", "a.py")])
def test_any_part_has_a_starter_that_takes_no_blame_for_style(part, name):
    source = "x = " + "1 + " * 50 + "1\n"
    rubric = parse_rubric(f'[{part.lower()}]\nstarter = "{name}"', files={name: source.encode()})
    assert parse_rubric(rubric_text(rubric), files=rubric.files) == rubric
    solver = Solver(part, name, {"a.py": "python", "a.asm": "mips", "a.c": "c"}[name], source)
    plain, named = read_rubric().kind(part), rubric.kind(part)
    assert len(part_findings(named, named.new_part(solver))) < len(part_findings(plain, plain.new_part(solver)))
    assert named.depends_on() == plain.depends_on()


def test_a_class_follows_its_starter_and_measures_nothing_again():
    write_tree(Path(), {"staff/r.toml": RUBRIC, "staff/given/shell.asm": SHELL.read_text()})
    assert run_class()
    assert not flagged("out", "--starter", SHELL)
    before = measurements()
    assert not run_class("--rubric", "staff/r.toml")
    shutil.rmtree("staff")
    assert not run_class()
    assert not flagged("out")
    named = findings()
    Path("out/given/shell.asm").write_text("main: jr $31\n")
    assert run_class()
    assert findings() != named
    assert measurements() == before


def test_a_kit_names_no_starter_that_it_lacks():
    write_tree(Path(), {"r.toml": RUBRIC, "given/shell.asm": SHELL.read_text()})
    call("init", "kit", "--rubric", "r.toml")
    assert read_rubric(Path("kit/msweep.toml")).files == {}
    assert SHELL.read_bytes() not in read_tree(Path("kit")).values()


def test_cs50s_given_methods_are_no_evidence_but_a_renamed_copy_is_found():
    def body(seed):
        lines = (
            f"        v{n} = (self.a{n} {'+-*%&|^'[n * seed % 7]} {n * seed}) // [x, {seed}][{n}]" for n in range(25)
        )
        return "\n".join(lines) + "\n"

    def project(seed):
        given = f"class Minesweeper:\n    def nearby_mines(self, x):\n{body(1)}    def won(self, x):\n{body(2)}"
        return f"{given}class MinesweeperAI:\n    def add_knowledge(self, x, count):\n{body(seed)}"

    write_tree(Path(), {"a.py": project(103), "b.py": project(1007), "c.py": re.sub(r"\bx\b", "spot", project(103))})
    assert not flagged("a.py", "b.py")
    assert flagged("a.py", "c.py") == [("a.py", "c.py")]
