"""A real VS Code with the extension installed, in Chromium. `make test-editor` installs code-server."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import expect, sync_playwright

from tests.support import ROOT, msweep

PROGRAMS = ROOT / ".venv" / "editor" / "code-server" / "bin"
SECONDS = 90
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.cursorBlinking": "solid",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.colorTheme": "Light Modern",
    "workbench.hover.delay": 1_000_000,
    "workbench.quickOpen.closeOnFocusLost": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
# Playwright's `fill` focuses a box and then types. A debugger that stops between the two takes the focus
# to the editor, and the text lands in the file. This writes into the box in one step, with no need of the focus.
WRITE_IN_BOX = "(box, text) => { box.value = text; box.dispatchEvent(new Event('input')); }"


def wait_for(find):
    deadline = time.monotonic() + SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline, "it took too long"
        time.sleep(0.1)
    return found


@contextmanager
def code_server(home):
    """Yields its address. All that it writes is under `home`."""
    assert msweep("bundle", "vscode", "--out", home / "msweep.vsix", env={"HOME": str(home)}).returncode == 0
    for scope, settings in {"User": SETTINGS, "Machine": {}}.items():
        (home / "data" / scope).mkdir(parents=True)
        (home / "data" / scope / "settings.json").write_text(json.dumps(settings))
    env = {"HOME": str(home), "PATH": f"{PROGRAMS}:/usr/bin:/bin", "EXTENSIONS_GALLERY": "{}"}
    command = [PROGRAMS / "code-server", "--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
    subprocess.run([*command, "--install-extension", home / "msweep.vsix"], env=env, check=True, capture_output=True)
    quiet = ["--disable-telemetry", "--disable-update-check", "--disable-proxy", "--disable-getting-started-override"]
    # A closing window does not always get to say so. The server would then keep its extensions running for three hours.
    command += ["--reconnection-grace-time", "5"]
    log = home / "log"
    with log.open("w") as output:
        command += ["--auth", "none", "--bind-addr", "127.0.0.1:0", *quiet]
        server = subprocess.Popen(command, env=env, stdout=output, stderr=output, start_new_session=True)
    try:
        yield wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@contextmanager
def chromium():
    expect.set_options(timeout=1000 * SECONDS)
    with sync_playwright() as playwright:
        only_this_machine = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium", args=only_this_machine)


@contextmanager
def window(browser, address, folder):
    """The folder is not trusted yet. It should be a new one, since the server keeps a folder's unsaved edits."""
    with browser.new_context(viewport={"width": 1400, "height": 860}) as context:
        context.set_default_timeout(1000 * SECONDS)
        editor = Editor(context.new_page())
        editor.page.goto(f"{address}/?folder={quote(str(folder))}")
        expect(editor.page.locator(".explorer-item").first).to_be_visible()
        yield editor


def servers_under(home):
    """The ids of the processes that the extension has started, and their words."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            words = (process / "cmdline").read_text().replace("\0", " ")
            if " -m harness" in words and f"HOME={home}\0".encode() in (process / "environ").read_bytes():
                found[int(process.name)] = words
    return found


class Editor:
    def __init__(self, page):
        self.page, self.keys = page, page.keyboard
        self.score = page.locator("[id='msweep.msweep.score']")
        self.language = page.locator("[id='status.editor.mode']")
        self.restricted = page.locator("[id^='status.workspaceTrust']")
        self.code = page.locator(".editor-group-container").first
        self.dialog = page.locator(".monaco-dialog-box")
        self.console = page.locator(".repl")
        self.toolbar = page.locator(".debug-toolbar")
        self.frames = page.locator(".debug-call-stack .stack-frame")
        self.field = page.frame_locator("iframe.webview").frame_locator("#active-frame")

    def trust(self):
        self.restricted.click()
        self.page.locator(".workspace-trust-editor .monaco-button", has_text=re.compile("^Trust")).first.click()
        expect(self.restricted).to_be_hidden()
        self.keys.press("Escape")

    def choose(self, typed, label):
        self.keys.press("F1")
        self.page.locator(".quick-input-box input").locator("visible=true").evaluate(WRITE_IN_BOX, typed)
        self.pick(label)

    def pick(self, label):
        self.page.locator(".quick-input-list .monaco-list-row", has_text=label).first.dispatch_event("click")

    def command(self, title):
        self.choose(f">{title}", title)

    def open(self, name, language="MIPS (msweep)"):
        self.choose(name, name)
        expect(self.page.locator(".editor-group-container.active .tab.active")).to_contain_text(name)
        expect(self.code.locator(f".monaco-editor.focused[data-uri$='{name}']")).to_be_visible()
        expect(self.language).to_have_text(language)

    def go_to(self, line, column=1):
        self.choose(f":{line}:{column}", f"line {line}")
        self.has_cursor_on(line)

    def has_cursor_on(self, line):
        expect(self.page.locator("[id='status.editor.selection']")).to_contain_text(f"Ln {line},")

    def line(self, text):
        return self.code.locator(".view-line", has_text=re.compile(r"\s+".join(map(re.escape, text.split())))).first

    def button(self, label):
        return self.page.locator(f".action-label[aria-label^='{label}']").locator("visible=true").first

    def variable(self, name):
        named = self.page.locator(".name", has_text=re.compile(rf"^{re.escape(name)}\b"))
        return self.page.locator(".debug-variables .expression", has=named).locator(".value")

    def stands_at(self, line):
        expect(self.frames.first.locator(".line-number")).to_have_text(f"{line}:1")
