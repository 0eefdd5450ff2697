"""A small client of the debug adapter, for the quick tests and the benchmark."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from queue import SimpleQueue

from harness.editor.debugger.protocol import Connection
from harness.editor.debugger.session import Session
from tests.support import MSWEEP


class Refused(Exception):
    pass


class Client:
    def __init__(self, incoming, outgoing):
        self._outgoing, self._seq, self._messages = outgoing, 0, SimpleQueue()
        self.events = []
        threading.Thread(target=self._read, args=(incoming,), daemon=True).start()

    def _read(self, incoming):
        with incoming:
            while header := incoming.readline():
                assert incoming.readline() == b"\r\n"
                self._messages.put(json.loads(incoming.read(int(header.removeprefix(b"Content-Length: ")))))
        self._messages.put({"type": "response", "success": False, "message": "the adapter has ended"})

    def write(self, data):
        self._outgoing.write(data)
        self._outgoing.flush()

    def send(self, body):
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def response(self):
        while (message := self._messages.get(timeout=120))["type"] == "event":
            self.events.append(message)
        if not message["success"]:
            raise Refused(message["message"])
        return message["body"]

    def post(self, command, **arguments):
        self._seq += 1
        self.send(
            json.dumps({"seq": self._seq, "type": "request", "command": command, "arguments": arguments}).encode()
        )

    def ask(self, command, /, **arguments):
        self.post(command, **arguments)
        return self.response()

    def told(self, event):
        return [each["body"] for each in self.events if each["event"] == event]

    def go(self, command, **arguments):
        """The reason of the stop that follows, or `terminated`."""
        self.ask(command, **arguments)
        while True:
            self.events.append(message := self._messages.get(timeout=120))
            if message["event"] in ("stopped", "terminated"):
                return message["body"].get("reason", "terminated")

    def start(self, path, breakpoints=(), **arguments):
        self.path = path
        self.ask("initialize", adapterID="msweep")
        self.ask("launch", program=str(path), **arguments)
        self.break_at(*breakpoints)
        return self.go("configurationDone")

    def break_at(self, *breakpoints):
        """Each is a line, or a line and a condition."""
        wanted = [
            {"line": each} if type(each) is int else {"line": each[0], "condition": each[1]} for each in breakpoints
        ]
        return self.ask("setBreakpoints", source={"path": str(self.path)}, breakpoints=wanted)["breakpoints"]

    def value(self, expression):
        return self.ask("evaluate", expression=expression)["result"]

    def variables(self, parent, **arguments):
        found = self.ask("variables", variablesReference=parent["variablesReference"], **arguments)["variables"]
        return {each["name"]: each for each in found}

    def scope(self, name):
        return next(each for each in self.ask("scopes", frameId=1)["scopes"] if each["name"] == name)

    @property
    def frames(self):
        return [(each["name"], each["line"]) for each in self.ask("stackTrace", threadId=1)["stackFrames"]]

    @property
    def line(self):
        return self.frames[0][1]

    @property
    def position(self):
        return self.told("msweep/position")[-1]

    @property
    def printed(self):
        return "".join(each["output"] for each in self.told("output"))


@contextmanager
def in_process():
    """Saves the start of Python."""
    (their_in, our_out), (our_in, their_out) = ((open(a, "rb"), open(b, "wb")) for a, b in (os.pipe(), os.pipe()))  # noqa: SIM115
    connection, requests = Connection(their_in, their_out), SimpleQueue()

    def read():
        for request in connection.requests():
            requests.put(request)
        requests.put(None)

    threads = [threading.Thread(target=each, daemon=True) for each in (read, Session(connection, requests).serve)]
    for thread in threads:
        thread.start()
    with their_in, their_out:
        try:
            yield Client(our_in, our_out)
        finally:
            our_out.close()
            for thread in threads:
                thread.join(120)


@contextmanager
def as_command(command=MSWEEP, **options):
    process = subprocess.Popen([*command, "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
    try:
        yield Client(process.stdout, process.stdin), process
    finally:
        process.kill()
        process.wait()
        process.stdin.close()
