"""The server as a process: what no client would send, and how it ends."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.harness.editor.language.editors import BASELINE, ENDLESS, PATIENCE
from tests.harness.hosts import descendants, running_name
from tests.support import ROOT

# Like the installed script, and unlike `python -m`, it does not import from the current folder.
SERVER = [sys.executable, "-c", f"import sys; sys.path[0] = {str(ROOT)!r}; import harness.cli as c; c.main()", "lsp"]
# Stands for an editor. The test keeps the server's stdin open after it has gone.
PARENT = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
# For the server and its worker, as a sitecustomize.
WITHOUT_WHAT_WINDOWS_LACKS = """
import os, signal, sys
del os.fork, os.killpg, os.sched_getaffinity, signal.pthread_sigmask, signal.SIGALRM
sys.modules.update(dict.fromkeys(["fcntl", "resource", "termios"]))
"""


class Wire:
    def __init__(self, folder, parent=(), env=None):
        self.uri = (folder / "P1-2.asm").as_uri()
        self.process = subprocess.Popen(
            [*parent, *SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder, env=env
        )
        self.send(id=0, method="initialize", params={"processId": self.process.pid, "capabilities": {}})
        self.receive("id")
        self.send(method="initialized", params={})

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.__exit__(*error)

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def open(self, text):
        item = {"uri": self.uri, "languageId": "asm", "version": 1, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": item})

    def receive(self, key, value=None):
        while True:
            size = int(self.process.stdout.readline().split()[1])
            while self.process.stdout.readline().strip():
                pass
            message = json.loads(self.process.stdout.read(size))
            if key in message and value in (None, message[key]):
                return message


def test_the_server_answers_malformed_requests_outlives_its_worker_and_imports_nothing_of_the_folder(tmp_path):
    for name in ("pickle", "queue", "random", "unicorn", "harness", "multiprocessing", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(WITHOUT_WHAT_WINDOWS_LACKS)
    with Wire(tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")}) as wire:
        for body, answer in [
            (b"{not json", (None, -32700)),
            (b'"\xff"', (None, -32700)),
            (b"[1, 2]", (None, -32600)),
            (b'{"id": 1, "method": "shutdown"}', (1, -32600)),
            (b'{"jsonrpc": "1.0", "id": 2, "method": "shutdown"}', (2, -32600)),
            (b'{"jsonrpc": "2.0", "id": 3, "method": "no/such"}', (3, -32601)),
            (b'{"jsonrpc": "2.0", "id": 4, "method": "no/such", "params": {}}', (4, -32601)),
            (
                b'{"jsonrpc": "2.0", "id": "5", "method": "textDocument/hover", "params": {"position": 1}}',
                ("5", -32602),
            ),
        ]:
            wire.write(body)
            found = wire.receive("error")
            assert (found["id"], found["error"]["code"]) == answer
        wire.send(method="textDocument/didOpen", params=7)
        wire.send(
            method="textDocument/didChange",
            params={"textDocument": {"uri": "a:b", "version": 1}, "contentChanges": [{"text": ""}]},
        )
        wire.open(BASELINE)
        assert wire.receive("method", "msweep/score")["params"]["solved"] == 100
        (worker,) = descendants(wire.process.pid)
        os.kill(worker, 9)
        while Path(f"/proc/{worker}").exists():
            time.sleep(0.01)
        wire.open(BASELINE)
        assert wire.receive("method", "msweep/score")["params"]["solved"] == 100
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("ending", "status"), [("shutdown and exit", 0), ("closed stdin", 1), ("killed", -9), ("killed parent", -9)]
)
def test_no_process_is_left_in_an_endless_run(tmp_path, capfd, ending, status):
    (tmp_path / "msweep.toml").write_text("[limits]\nexecuted_instructions = 2000000000\nin_a_row = 100\n")
    with Wire(tmp_path, PARENT if ending == "killed parent" else ()) as wire:
        wire.open(ENDLESS)
        wire.send(id="waits", method="textDocument/codeLens", params={"textDocument": {"uri": wire.uri}})
        assert wire.receive("method", "msweep/score")["params"]["text"].startswith("Still running")
        started = descendants(wire.process.pid)
        assert started
        if ending == "shutdown and exit":
            wire.send(id=1, method="shutdown")
            wire.receive("id", 1)
            wire.send(method="exit")
        elif ending == "closed stdin":
            wire.process.stdin.close()
        else:
            wire.process.kill()
        assert wire.process.wait(PATIENCE) == status
        deadline = time.monotonic() + PATIENCE
        while any(map(running_name, started)):
            assert time.monotonic() < deadline
            time.sleep(0.01)
    assert capfd.readouterr().err == ""
