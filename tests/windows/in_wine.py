"""The students' wheel on Windows, held to what Linux gives. `make test-windows` installs it and runs these."""

import csv
import json
import os
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.classes import BASELINE, ENDLESS_ASM, ONE_SQUARE, OPENS_A_MINE, PYTHON_SOLVER, padded, zipped
from tests.harness.editor.debugger.client import Client, as_command
from tests.harness.reports.pages.samples import games_in
from tests.support import FIXTURES, msweep
from tests.windows import wine

FROM_MARS = "# Zoë's\n.data\nCount: .word 0\n.text\nswi 567\nli $t0, 5\nmove $t1, $t0\nsw $t1, Count\njr $ra\n"
RELAY = [*wine.PYTHON, wine.windows_path(Path(__file__).with_name("relay.py"))]


@pytest.fixture(scope="module", autouse=True)
def _wine():
    with wine.running():
        yield


class Twins:
    """Two folders with the same files: one on drive C: with a space and an accent in its path, and one for Linux."""

    def __init__(self, windows, linux):
        self.windows, self.linux = windows, linux

    def save(self, name, content, encoding="utf-8"):
        """Text gets the line ends of Windows."""
        data = content.replace("\n", "\r\n").encode(encoding) if isinstance(content, str) else content
        for folder in (self.linux, self.windows):
            (folder / name).write_bytes(data)
        return self.windows / name

    def on_windows(self, *arguments, env=None):
        return wine.run("wine", wine.MSWEEP_EXE, *arguments, cwd=self.windows, env=env)

    def on_linux(self, *arguments):
        return msweep(*arguments, cwd=self.linux)

    def on_both(self, *arguments, env=None):
        """For a command whose output holds paths or times."""
        for done in (self.on_windows(*arguments, env=env), self.on_linux(*arguments)):
            assert done.returncode == 0 and not done.stderr, done.stdout + done.stderr

    def output(self, *arguments, status=0):
        """Of a command that must say the same on both."""
        there, here = self.on_windows(*arguments), self.on_linux(*arguments)
        assert (there.returncode, there.stderr) == (here.returncode, here.stderr)
        assert there.stdout == here.stdout
        assert there.returncode == status
        return there.stdout

    def json(self, *arguments, status=0):
        return json.loads(self.output(*arguments, "--format", "json", status=status))

    def written(self, name):
        """A file that must have the same bytes on both."""
        data = (self.windows / name).read_bytes()
        assert data == (self.linux / name).read_bytes()
        return data


@pytest.fixture
def twins(tmp_path):
    with tempfile.TemporaryDirectory(prefix="Études 1 ", dir=wine.DRIVE_C) as folder:
        yield Twins(Path(folder), tmp_path)


@contextmanager
def started(*command, cwd):
    # Under Wine, Python does not start if its stderr is a file.
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = subprocess.Popen(command, cwd=cwd, env=wine.ENVIRONMENT, **pipes)
    watchdog = threading.Timer(wine.PATIENCE, process.kill)
    watchdog.start()
    try:
        yield process
    finally:
        watchdog.cancel()
        process.kill()
        process.wait()
        process.stdin.close()


def vs_code_uri(path):
    return "file:///c%3A/" + quote(path.relative_to(wine.DRIVE_C).as_posix())


def test_windows_runs_the_students_wheel_which_has_no_solvers(twins):
    said = wine.run(*wine.PYTHON, "-c", "import sys; print(sys.platform, sys.stdout.encoding)").stdout
    assert said == "win32 cp1252\n"
    assert "has no bundled solvers" in twins.on_windows("grade", "baseline.asm").stderr


@pytest.mark.parametrize("jobs", [1, 2])
def test_grade_on_windows_gives_the_json_of_linux(twins, jobs):
    twins.save("P1-2.asm", f"# Zoë\n{BASELINE}", "cp1252")
    (part,) = twins.json("grade", "P1-2.asm", "--seed", 7, "--trials", 600, "--jobs", jobs, "--profile")["parts"]
    assert (part["status"], part["solved"], part["static"]) == ("graded", 600, 75)


@pytest.mark.parametrize(
    ("source", "kind"),
    [(OPENS_A_MINE, "opened-mine"), (ENDLESS_ASM, "step-limit"), ("swi 567\nlw $2, 1($0)\n", "unaligned")],
    ids=["a mine", "a loop", "a bad address"],
)
def test_a_failure_on_windows_is_reported_as_on_linux(twins, source, kind):
    twins.save("P1-2.asm", source, "utf-16")
    assert kind in twins.output("grade", ".", "--seed", 7, status=1)


def test_a_kit_on_windows_is_that_of_linux_and_its_rubric_may_name_a_time_zone(twins):
    twins.on_both("init")
    assert twins.written("P1-2-shell.asm") and twins.written("msweep.toml")
    twins.save("msweep.toml", '[late]\ndue = 2026-10-12T23:59:00\nzone = "America/New_York"\n', "utf-8-sig")
    twins.save("P1-2.asm", BASELINE)
    assert twins.json("grade", "--seed", 7)["parts"][0]["solved"] == 100


def test_run_on_windows_writes_the_page_of_linux_over_an_older_one(twins):
    twins.save("P1-2.asm", f"# Zoë → 雷\n{BASELINE}")
    twins.save("game.html", "<!doctype html>")
    twins.output("run", "P1-2.asm", "--seed", 7, "--html", "game.html")
    (game,) = games_in(twins.written("game.html").decode())
    assert game["steps"] > 1000


def test_an_output_on_windows_never_replaces_its_input_in_another_letter_case(twins):
    twins.save("P1-2.asm", BASELINE)
    done = twins.on_windows("run", "P1-2.asm", "--html", "p1-2.ASM")
    assert (done.returncode, "it is the file being read" in done.stderr) == (2, True)
    twins.written("P1-2.asm")


def test_the_replay_command_works_in_cmd(twins):
    path = twins.save("my P1-2.asm", OPENS_A_MINE)
    report = json.loads(twins.on_windows("grade", wine.windows_path(path), "--seed", 7, "--format", "json").stdout)
    trial = report["parts"][0]["trials"][0]
    replay = trial["replay"].replace("msweep", f'"{wine.MSWEEP_EXE}"', 1)
    twins.save("replay.bat", f"@{replay} --format json\n", "cp437")
    done = wine.run("wine", "cmd", "/c", "replay.bat", cwd=twins.windows)
    assert (done.returncode, done.stderr) == (1, "")
    assert json.loads(done.stdout)["parts"][0]["trials"][0]["field"] == trial["field"]


def test_a_name_that_a_shell_of_windows_would_expand_is_put_in_single_quotes(twins):
    twins.save("it's $(mine).asm", FROM_MARS)
    assert "msweep asm --fix 'it''s $(mine).asm'" in twins.on_windows("asm", "it's $(mine).asm").stdout


def test_fix_on_windows_keeps_the_encoding_the_line_ends_and_the_original(twins):
    before = twins.save("P1-2.asm", FROM_MARS, "cp1252").read_bytes()
    assert twins.json("asm", "--fix", "P1-2.asm")["builds"]
    fixed = twins.written("P1-2.asm")
    assert fixed.startswith(b"# Zo\xeb's\r\n") and b"move" not in fixed and fixed.count(b"\n") == fixed.count(b"\r\n")
    assert twins.written("P1-2.asm.orig") == before


def test_compare_on_windows_gives_the_json_of_linux(twins):
    twins.save("first.asm", BASELINE)
    twins.save("longer.asm", padded(3))
    first, longer = twins.json("compare", "first.asm", "longer.asm", "--seed", 7)["files"]
    assert (first["solved"], longer["static"] - first["static"]) == (2000, 3)


def test_watch_on_windows_grades_again_at_a_save(twins):
    twins.save("P1-2.asm", BASELINE)
    with started("wine", wine.MSWEEP_EXE, "grade", "--watch", "--format", "json", cwd=twins.windows) as process:
        assert json.loads(process.stdout.readline())["parts"][0]["static"] == 75
        twins.save("P1-2.asm", padded(3))
        assert json.loads(process.stdout.readline())["parts"][0]["static"] == 78


@pytest.mark.parametrize(
    "arguments",
    [
        "grade P1-1.c",
        "grade P1-1.py",
        "grade game.c --part console",
        "grade minesweeper.py --part cs50",
        "run P1-1.c",
        "debug P1-1.py",
        "arena P1-1.py --games 5",
        "compare P1-1.c other.c",
        "0.25 2046 1 --solver P1-1.c",
    ],
)
def test_c_and_python_on_windows_get_one_line_and_no_score(twins, arguments):
    for name in ("P1-1.c", "other.c"):
        twins.save(name, ONE_SQUARE)
    twins.save("P1-1.py", PYTHON_SOLVER)
    twins.save("game.c", (FIXTURES / "cases" / "console" / "wrong-zero.c").read_text())
    twins.save("minesweeper.py", (FIXTURES / "cases" / "cs50" / "right.py").read_text())
    done = twins.on_windows(*arguments.split())
    said = done.stdout + done.stderr
    assert done.returncode == 3, said
    assert (
        said.count("run msweep in WSL") == arguments.count(".c") + arguments.count(".py")
        and "0.00" not in said
        and "internal error" not in said
    )


def test_assembly_beside_c_on_windows_is_graded_and_there_is_no_total(twins):
    twins.save("P1-1.c", ONE_SQUARE)
    twins.save("P1-2.asm", BASELINE)
    options = ["--seed", 7, "--format", "json", "--html", "grade.html"]
    done = twins.on_windows("grade", *options)
    report = json.loads(done.stdout)
    in_c, in_assembly = report["parts"]
    assert (done.returncode, report["score"], in_c["status"], in_c["score"]) == (3, None, "not-graded", None)
    assert [in_assembly] == json.loads(twins.on_linux("grade", "P1-2.asm", *options).stdout)["parts"]
    assert "run msweep in WSL" in (twins.windows / "grade.html").read_text()


CLASS = {"zoë/P1-2.asm": BASELINE, "łukasz/P1-2.asm": padded(3), "mine/P1-2.asm": OPENS_A_MINE}
CLASS |= {"loop/P1-2.asm": ENDLESS_ASM, "typo/P1-2.asm": "adi $1, $0, 1\n"}
# No file on Windows can have this name.
CLASS |= {"who?/P1-2.asm": padded(5)}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_class_and_a_decision_on_windows_give_the_grades_of_linux(twins, jobs):
    twins.save("class.zip", zipped(CLASS))
    twins.on_both("class", "class.zip", "--out", "p1", "--seed", 7, "--jobs", jobs, env=wine.AS_STAFF)
    before = twins.written("p1/grades.csv").decode()
    assert all(name.partition("/")[0] in before for name in CLASS) and "41.5" not in before
    twins.on_both("decide", "p1", "łukasz", "--score", 41.5, "--comment", "Appel accepté", env=wine.AS_STAFF)
    assert "41.5" in twins.written("p1/grades.csv").decode()
    there, here = (sorted(os.listdir(folder / "p1" / "feedback")) for folder in (twins.windows, twins.linux))
    assert there == here and len(there) >= len(CLASS)


def test_a_class_on_windows_grades_a_student_whose_id_names_a_device(twins):
    twins.save("class.zip", zipped({"con/P1-2.asm": BASELINE, "Aux.b/P1-2.asm": OPENS_A_MINE}))
    twins.on_both("class", "class.zip", "--out", "p1", "--seed", 7, "--jobs", 1, env=wine.AS_STAFF)
    rows = csv.DictReader((twins.windows / "p1" / "grades.csv").read_text("utf-8-sig").splitlines())
    assert {row["id"]: row["P1-2 solved"] for row in rows} == {"con": "100", "Aux.b": "0"}


def test_a_decision_on_windows_outlasts_a_table_that_another_program_holds_open(twins):
    twins.save("class.zip", zipped({"ada/P1-2.asm": BASELINE, "bo/P1-2.asm": padded(3)}))
    twins.on_both("class", "class.zip", "--out", "p1", "--seed", 7, "--jobs", 1, env=wine.AS_STAFF)
    holding = "import sys; table = open('p1/grades.csv'); print(flush=True); sys.stdin.read()"
    with started(*wine.PYTHON, "-c", holding, cwd=twins.windows) as holder:
        holder.stdout.readline()
        done = twins.on_windows("decide", "p1", "ada", "--score", 41.5, env=wine.AS_STAFF)
        holder.communicate()
    assert done.returncode == 3 and "the decision is safe" in done.stderr and "grades.csv" in done.stderr
    assert twins.on_linux("decide", "p1", "ada", "--score", 41.5).returncode == 0
    twins.on_both("class", "--out", "p1", "--jobs", 1, env=wine.AS_STAFF)
    assert "41.5" in twins.written("p1/grades.csv").decode()


def test_a_class_on_windows_refuses_ids_that_differ_only_in_letter_case(twins):
    twins.save("class.zip", zipped({"Ada/P1-2.asm": BASELINE, "ada/P1-2.asm": padded(3)}))
    done = twins.on_windows("class", "class.zip", "--out", "p1", "--jobs", 1, env=wine.AS_STAFF)
    assert (done.returncode, "Ada and ada would share their files" in done.stderr) == (2, True)


def test_a_class_on_windows_gives_c_no_zero(twins):
    twins.save(
        "class.zip",
        zipped({"a/P1-1.c": ONE_SQUARE, "a/P1-2.asm": BASELINE, "b/P1-1.py": PYTHON_SOLVER, "b/P1-2.asm": BASELINE}),
    )
    done = twins.on_windows("class", "class.zip", "--out", "p1", "--seed", 7, "--jobs", 1, env=wine.AS_STAFF)
    assert (done.returncode, "run msweep in WSL" in done.stdout) == (3, True), done.stderr
    rows = csv.DictReader((twins.windows / "p1" / "grades.csv").read_text("utf-8-sig").splitlines())
    found = [(row["status"], row["total"], row["P1-1 points"], row["P1-2 solved"]) for row in rows]
    assert found == [("not-graded", "", "", "100")] * 2


class LanguageClient:
    def __init__(self, process):
        self._process = process

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}, ensure_ascii=False).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def next(self, method=None):
        """The parameters of the next such notification, or else the next result."""
        while True:
            size = int(self._process.stdout.readline().split()[1])
            while (line := self._process.stdout.readline()) != b"\r\n":
                assert line.endswith(b"\r\n") and not line.endswith(b"\r\r\n")
            message = json.loads(self._process.stdout.read(size))
            if message.get("method") == method:
                return message["params" if method else "result"]

    def change(self, uri, version, text):
        document = {"uri": uri, "version": version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def score(self, version):
        while (score := self.next("msweep/score"))["version"] != version:
            pass
        return score


def test_the_language_server_on_windows_checks_scores_and_ends_with_its_input(twins):
    twins.save("msweep.toml", "seed = 7\ntrials = 40\n[limits]\nexecuted_instructions = 2000000000\n")
    path = twins.save("mon démineur.asm", BASELINE)
    uri, text = vs_code_uri(path), path.read_bytes().decode()
    expected = json.loads(twins.on_linux("grade", path.name, "--format", "json").stdout)["parts"][0]
    with started(*RELAY, wine.MSWEEP_EXE, "lsp", cwd=wine.DRIVE_C) as process:
        client = LanguageClient(process)
        client.send("initialize", {"processId": None, "capabilities": {}}, id=0)
        client.next()
        client.send("initialized", {})
        document = {"uri": uri, "languageId": "asm", "version": 1, "text": "# é\r\nswi 567\r\n  adi $2, $0, 1\r\n"}
        client.send("textDocument/didOpen", {"textDocument": document})
        published = client.next("textDocument/publishDiagnostics")
        (error,) = [each for each in published["diagnostics"] if each["severity"] == 1]
        assert (published["uri"], error["message"].splitlines()[0]) == (uri, "unknown instruction 'adi'")
        assert error["range"] == {"start": {"line": 2, "character": 2}, "end": {"line": 2, "character": 5}}

        # The run that this starts must be ended for the next score to come.
        client.change(uri, 2, ENDLESS_ASM)
        assert client.score(2)["text"].startswith("Still running")
        client.change(uri, 3, text)
        score = client.score(3)
        assert (score["uri"], score["solved"], score["trials"]) == (uri, 40, 40)
        assert (score["points"], score["dynamic"]) == (expected["score"], expected["dynamic"])

        client.change(uri, 4, ENDLESS_ASM)
        client.score(4)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def stops(client, program):
    """What a client sees at a breakpoint, a step later, and a step back."""
    line = next(number for number, text in enumerate(BASELINE.split("\n"), 1) if "swi   568" in text)

    def seen(reason):
        return reason, client.line, client.position["step"], client.value("$2")

    return [seen(client.start(program, [line])), seen(client.go("next")), seen(client.go("stepBack"))], line


@pytest.mark.parametrize("spelled", [wine.windows_path, vs_code_uri])
def test_the_debugger_on_windows_stops_steps_back_and_ends_with_its_input(twins, spelled):
    path = twins.save("mon démineur.asm", BASELINE)
    with as_command() as (client, _):
        expected, line = stops(client, twins.linux / path.name)
    with started(*RELAY, wine.MSWEEP_EXE, "dap", cwd=wine.DRIVE_C) as process:
        client = Client(process.stdout, process.stdin)
        (at_breakpoint, later, back), _ = stops(client, spelled(path))
        assert [at_breakpoint, later, back] == expected
        assert at_breakpoint[:2] == ("breakpoint", line) and back[1:] == at_breakpoint[1:] != later[1:]
        source = client.ask("stackTrace", threadId=1)["stackFrames"][0]["source"]
        assert source["path"].lower() == wine.windows_path(path).lower()
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
