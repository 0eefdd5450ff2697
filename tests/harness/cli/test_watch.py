import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest

from tests.harness.hosts import descendants, running_name
from tests.support import MSWEEP, ROOT

BASELINE = (ROOT / "solvers/baseline.asm").read_text()
LONGER = BASELINE + "        jr $15\n"
PATIENCE = 60
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


class Watcher:
    def __init__(self, line, scratch):
        self.process = subprocess.Popen(
            [*MSWEEP, "grade", "--watch", *line.split()],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | {"TMPDIR": str(scratch)},
            start_new_session=True,
        )
        self.scratch, self._lines = scratch, queue.Queue()
        self.reader = threading.Thread(target=lambda: [*map(self._lines.put, self.process.stdout)])
        self.reader.start()

    def text(self):
        """All that is said of one save."""
        lines = [self._lines.get(timeout=PATIENCE)]
        while "Ctrl-C ends" not in lines[-1]:
            lines.append(self._lines.get(timeout=PATIENCE))
        return "".join(lines)

    def document(self):
        line, _ = self.text().splitlines()
        return json.loads(line)


@pytest.fixture
def watch(in_tmp_path):
    started = []
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        yield lambda line: started.append(Watcher(line, Path(scratch))) or started[-1]
        for each in started:
            each.process.send_signal(signal.SIGINT)
            each.reader.join(PATIENCE)
            each.process.wait(PATIENCE)
            each.process.stdout.close()


def save(name, text):
    """As careful editors do."""
    Path(".swap").write_text(text)
    os.replace(".swap", name)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_watch_shows_each_change_and_survives_a_broken_or_missing_file(watch):
    save("a.asm", BASELINE)
    watcher = watch("a.asm --trials 5")
    assert "Since the last save" not in watcher.text()
    save("a.asm", LONGER)
    change = watcher.text().partition("Since the last save:\n")[2]
    assert "(-0.14)\n    static 75 -> 76 (+1)\n\n" in change
    save("a.asm", BASELINE[:-8] + "r $")
    assert "It no longer runs." in watcher.text()
    os.rename("a.asm", "b.asm")
    assert "there is no file a.asm" in watcher.text()
    Path("a.asm").write_text(BASELINE)
    assert "(+0.14)\n    static 76 -> 75 (-1)\n" in watcher.text().partition("It runs again.")[2]
    save("a.asm", BASELINE.replace("j     Guess", "j     Sweep"))
    assert "came, 0 went (step-limit 0 -> " in watcher.text()
    save("a.asm", BASELINE)
    assert "failures: 0 came, " in watcher.text()


def test_watch_follows_the_current_folder_and_its_rubric_with_a_document_a_line(watch):
    watcher = watch("--format json --html P1-2.html")
    assert "nothing to grade" in watcher.text()
    save("msweep.toml", "trials = 3")
    watcher.text()
    save("P1-2.asm", BASELINE)
    first = watcher.document()
    assert (first["change"], first["parts"][0]["solved"]) == (None, 3)
    page = Path("P1-2.html").read_text()

    save("P1-2.asm", LONGER)
    second = watcher.document()
    assert (second["seed"], second["change"]["score"]) == (first["seed"], pytest.approx(-15 / 110))
    assert second["change"]["parts"][0]["metrics"] == {"solved": 0, "static": 1, "dynamic": 0, "storage": 0}
    assert not second["change"]["terms_changed"]
    assert Path("P1-2.html").read_text() != page

    save("msweep.toml", "trials = ")
    assert "msweep: msweep.toml" in watcher.text()
    save("msweep.toml", "trials = 3\n[p1-2]\ncorrect_points = 30")
    change = watcher.document()["change"]
    assert (change["score"], change["terms_changed"]) == (5, True)
    os.rename("P1-2.asm", "mine.asm")
    assert watcher.document()["parts"][0]["file"] == "mine.asm"


@on_linux
@pytest.mark.parametrize("ending", ["a save", "Ctrl-C", "a kill"])
def test_watch_ends_an_endless_game_and_leaves_no_process_or_file(watch, ending):
    save("msweep.toml", "trials = 2\n[limits]\ncpu_seconds = 600\nclock_seconds = 600")
    # It never repeats a state, so nothing proves it endless and ends it early.
    save("P1-1.c", "void solver(int mines) { for (volatile unsigned long long count = 0;; count++) {} }")
    watcher = watch("P1-1.c --jobs 2")
    pid = watcher.process.pid
    until(lambda: [*map(running_name, descendants(pid))].count("program") == 2)
    started = descendants(pid)
    if ending == "a save":
        save("P1-1.c", "int broken(")
        assert "error" in watcher.text()
    elif ending == "Ctrl-C":
        os.killpg(pid, signal.SIGINT)
        assert watcher.process.wait(PATIENCE) == 130
    else:
        watcher.process.kill()
    until(lambda: not any(map(running_name, started)))
    until(lambda: not list(watcher.scratch.iterdir()))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("missing.asm", "there is no file missing.asm"),
        ("missing.zip", "there is no file missing.zip"),
        ("baseline.asm --format junit", "text or json"),
        ("baseline.asm --rubric /dev/null", "ordinary file"),
        ("baseline.asm --html new.c", "source code"),
    ],
)
def test_watch_refuses_a_wrong_call_at_once(call, line, cause):
    done = call(f"grade --watch {line}")
    assert done.status == 2
    assert cause in done.err


def test_grade_takes_the_current_folder_and_says_what_to_do_with_a_fresh_kit(call):
    assert call("grade").status == 2
    call("init")
    done = call("grade --trials 1")
    assert done.status == 1
    assert "only the starter shells" in done.out
    assert "Rename P1-2-shell.asm to P1-2.asm" in done.out
    save("P1-2.asm", BASELINE)
    done = call("grade --trials 2 --seed 1")
    assert (done.status, done) == (0, call("grade . --trials 2 --seed 1"))
