"""`msweep review` in Chromium, on a made-up class that is half reviewed, while a second grader saves too.

python -m tests.benchmarks.bench_review [STUDENTS] [FOLDER]

Each time runs from the key, or from the request for the page, to the frame that shows the result. Grading the class
takes most of the run, so FOLDER keeps it for the next.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median, quantiles
from urllib.request import ProxyHandler, Request, build_opener

from playwright.sync_api import sync_playwright

from harness.classroom.decisions.anchors import anchor_at, digest_of_source
from harness.classroom.decisions.kinds import Mark, Reviewed
from harness.classroom.record import ClassRecord
from harness.review.names import handle_of
from tests.classes import padded, write_tree, zipped
from tests.harness.review.sittings import Keyboard, Served
from tests.rosters import ASSIGNMENT, write_roster
from tests.support import MSWEEP

MOST_FOR_THE_LIST, MOST_FOR_A_KEY, MOST_KEYS = 1, 0.2, 2
ROUNDS, TRIALS = 30, 10
_TIME_THE_NEXT_KEY = """() => {
  window.timed = new Promise((resolve) => addEventListener("keydown", (event) => {
    const check = () => document.body.hasAttribute("aria-busy") ? setTimeout(check) :
      requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - event.timeStamp) / 1000)));
    setTimeout(check);
  }, { once: true, capture: true }));
}"""


def source_of(number):
    return padded(1 + number % 7, number)


def make_class(place, students):
    numbers = range(1, students + 1)
    files = {f"student{number}_{number}_{2 * number}_P1-2.asm": source_of(number) for number in numbers}
    write_tree(place, {"download.zip": zipped(files), "rubric.toml": "[p1-2]\nstyle_points = 10\n"})
    write_roster("canvas", place / "roster.csv", [(str(n), "Made", f"Up{n:05}", f"A{n % 30}") for n in numbers])
    options = ["--rubric", "rubric.toml", "--roster", "roster.csv", "--assignment", ASSIGNMENT, "--trials", TRIALS]
    call_in(place, "class", "download.zip", "--out", "p1", "--seed", 1, *options)
    decisions = []
    for number in numbers[: students // 2]:
        whose, source = {"student": str(number), "part": "P1-2"}, source_of(number)
        anchor = anchor_at(source, 20, 22)
        decisions += [
            Mark(**whose, item="names", anchor=anchor, comment=f"Remark {(number + n) % 200}") for n in range(4)
        ]
        decisions.append(Reviewed(**whose, source=digest_of_source(source)))
    ClassRecord(place / "p1").commit(decisions, "Kim")
    call_in(place, "class", "--out", "p1")


def call_in(place, *arguments):
    subprocess.run([*MSWEEP, *map(str, arguments)], cwd=place, stdout=subprocess.DEVNULL, check=True)


def second_grader(address, stop):
    """Saves and polls once a second, which is quicker than a person."""
    opener, version = build_opener(ProxyHandler({})), 0

    def ask(path, values=None):
        headers = {"X-Grader": "Kim", "Content-Type": "application/json"}
        with opener.open(Request(f"{address}api/{path}", values and json.dumps(values).encode(), headers)) as answer:
            return json.load(answer)

    path = f"students/{handle_of('1')}"
    student = ask(path)
    while not stop.wait(1):
        marks = [{"comment": f"At {time.monotonic()}"}]
        student = ask(path, {"action": Mark.kind, "part": "P1-2", "marks": marks, "version": student["version"]})[
            "student"
        ]
        version = ask(f"class?since={version}&tab=kim")["version"]


def timed(page, key):
    # As long as the quickest person takes.
    page.wait_for_timeout(400)
    page.evaluate(_TIME_THE_NEXT_KEY)
    page.keyboard.press(key)
    seconds = page.evaluate("window.timed")
    assert not page.locator("#notice.failed").count(), page.inner_text("#notice")
    return seconds


def measure(page, address):
    grader, times = Keyboard(page).arrive(address, "Pat"), {}
    for _ in range(5):
        page.goto("about:blank")
        started = time.monotonic()
        page.goto(address)
        page.wait_for_function("() => document.querySelector('.row')")
        times.setdefault("open the list", []).append(time.monotonic() - started)
    done_before = int(grader.text("#progress").split()[0])
    grader.press("z")
    for _ in range(ROUNDS):
        for name, key in (("save an item", "1"), ("save, and go to the next ungraded", "Enter")):
            times.setdefault(name, []).append(timed(page, key))
    times["next student"] = [timed(page, "n") for _ in range(ROUNDS)]
    assert int(grader.text("#progress").split()[0]) == done_before + ROUNDS
    grader.press("z")
    name, keys = grader.text("h1"), 0
    while grader.text("h1") == name and keys < 10:
        grader.press("Enter")
        keys += 1
    return times, keys


def main(students="3000", kept=""):
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        place = Path(kept or name)
        if not (place / "p1").exists():
            make_class(place, int(students))
        folder = shutil.copytree(place / "p1", Path(name, "copy"))
        started = time.monotonic()
        served, stop = Served(folder), threading.Event()
        print(f"{int(students):,} students: the server starts in {time.monotonic() - started:.1f} s")
        other = threading.Thread(target=second_grader, args=(served.address, stop))
        try:
            other.start()
            browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
            times, keys = measure(browser.new_page(viewport={"width": 1366, "height": 657}), served.address)
            assert other.is_alive()
        finally:
            stop.set()
            other.join()
            served.kill()
    missed = keys > MOST_KEYS
    for what, seconds in times.items():
        most = MOST_FOR_THE_LIST if "list" in what else MOST_FOR_A_KEY
        usual = quantiles(seconds, n=10, method="inclusive")[-1]
        figures = f"median {median(seconds):.3f} s, worst {max(seconds):.3f} s"
        print(f"  {what}: 9 in 10 within {usual:.3f} s (target {most}); {figures}")
        missed |= usual >= most
    print(f"  keys for a clean submission of one part: {keys} (target {MOST_KEYS})")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
