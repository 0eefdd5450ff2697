"""A running `msweep review`, and a grader at its keyboard."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support import MSWEEP, ROOT

_UNTIL_IDLE = """async () => {
  while (document.body.hasAttribute("aria-busy")) await new Promise((resolve) => setTimeout(resolve, 10));
}"""


def needed(program):
    if not Path(program).exists() and "CI" not in os.environ:
        pytest.skip(f"needs {program}")
    return program


class Served:
    def __init__(self, folder):
        self.folder, self.port = folder, 0
        self.start()

    def start(self):
        command = [*MSWEEP, "review", self.folder, "--no-browser", "--port", str(self.port)]
        self.process = subprocess.Popen(
            command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8", start_new_session=True
        )
        self.address = self.process.stdout.readline().strip()
        self.port = int(self.address.split("/")[2].rpartition(":")[2])

    def kill(self):
        """With whatever it has started."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.process.stdout.close()


class Keyboard:
    """A page that is worked by keys alone."""

    def __init__(self, page):
        self.page = page

    def arrive(self, address, name=""):
        self.page.goto(address)
        self.page.wait_for_selector("#screen > div")
        if name:
            self.page.wait_for_selector("dialog")
            self.write(name)
        return self

    def press(self, *keys):
        """Without waiting in between, as a quick grader would."""
        for key in keys:
            self.page.keyboard.press(key)
        self.page.evaluate(_UNTIL_IDLE)

    def write(self, *texts):
        """Fills a form's fields in turn, and saves it."""
        for number, text in enumerate(texts):
            self.press(*["Tab"] * bool(number))
            self.page.keyboard.insert_text(text)
        self.press("Enter")

    def text(self, selector):
        found = "selector => [...document.querySelectorAll(selector)].map((each) => each.innerText).join(' ')"
        return " ".join(self.page.evaluate(found, selector).split())

    def find(self, name):
        self.press("l", "/", *name, "Enter")

    def download(self, key):
        with self.page.expect_download() as download:
            self.page.keyboard.press(key)
        self.press()
        return Path(download.value.path()).read_bytes()
