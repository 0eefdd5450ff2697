import os
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = Path("/usr/bin/chromium")


# Playwright allows one instance at a time, and tests elsewhere start their own.
@pytest.fixture(scope="module")
def tab():
    if not CHROMIUM.exists() and "CI" not in os.environ:
        pytest.skip(f"needs {CHROMIUM}")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a page from a file. The test fails if it logs anything, throws, opens a dialog or asks for anything."""
    path = tmp_path / "shown.html"
    complaints = []
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error.stack),
        "dialog": lambda dialog: (complaints.append(dialog.message), dialog.dismiss()),
        "request": lambda request: request.url == path.as_uri() or complaints.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def opened(html, width=1280, height=900, theme="light"):
        path.write_text(html, encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": height})
        tab.emulate_media(color_scheme=theme)
        tab.goto(path.as_uri())
        if 'class="replay"' in html:
            tab.wait_for_selector(".replay[data-step]", state="attached")
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        return tab

    yield opened
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert complaints == []
