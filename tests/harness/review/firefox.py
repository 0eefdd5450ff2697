"""Debian's own Firefox, driven by WebDriver BiDi. Playwright drives only a Firefox of its own making."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

_SECONDS_OF_PATIENCE = 60
_KEYS = {"Enter": "\ue006", "Escape": "\ue00c", "ArrowLeft": "\ue012", "ArrowDown": "\ue015"}


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers, self.errors = socket, count(1), []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.create", type="tab")["context"]
        self._call("browsingContext.setViewport", context=self._tab, viewport={"width": 1366, "height": 657})

    def _call(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(_SECONDS_OF_PATIENCE))).get("id") != number:
            if answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, address):
        self._call("browsingContext.navigate", context=self._tab, url=address, wait="complete")

    def value(self, expression):
        target = {"context": self._tab}
        found = self._call("script.evaluate", expression=expression, target=target, awaitPromise=False)
        assert found["type"] == "success", found
        return found["result"].get("value")

    def wait_for(self, expression):
        deadline = time.monotonic() + _SECONDS_OF_PATIENCE
        while not self.value(f"Boolean({expression})"):
            assert time.monotonic() < deadline, expression
            time.sleep(0.02)

    def text(self, selector):
        return self.value(f"document.querySelector({selector!r}).innerText")

    def press(self, *keys):
        strokes = [{"type": way, "value": _KEYS.get(key, key)} for key in keys for way in ("keyDown", "keyUp")]
        self._call("input.performActions", context=self._tab, actions=[{"type": "key", "id": "k", "actions": strokes}])
        self.wait_for("!document.body.hasAttribute('aria-busy')")


@contextmanager
def firefox(program, profile):
    profile.mkdir()
    # It then reaches nothing that has a name, such as its own services.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    environment = os.environ | {"HOME": str(profile)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment, start_new_session=True) as run:
        try:
            address = next(line.split()[-1] for line in run.stderr if "BiDi listening on" in line)
            with connect(f"{address}/session", proxy=None, max_size=None, open_timeout=_SECONDS_OF_PATIENCE) as socket:
                yield Firefox(socket)
        finally:
            os.killpg(run.pid, signal.SIGKILL)
