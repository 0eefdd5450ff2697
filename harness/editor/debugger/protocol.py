"""The protocol's messages on a pair of streams, and how one client writes lines and paths."""

import json
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from pygls.uris import from_fs_path, to_fs_path

from harness.reports.view import Json
from harness.support.errors import InputError
from harness.support.json_values import required
from harness.support.text import MIB, printable

_LONGEST_MESSAGE, _LONGEST_HEADER = 16 * MIB, 4096
# It may follow the end of a message whose own length was wrong.
_LENGTH = re.compile(rb"content-length:[ \t]*([0-9]{1,12})\s*$", re.IGNORECASE)


class Request(NamedTuple):
    seq: int
    command: str
    arguments: Any


class Connection:
    """One thread reads, and any may write."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._lock = threading.Lock()
        self._sent = 0

    def requests(self) -> Iterator[Request]:
        """Until the stream ends. What is no request is refused here."""
        length = None
        while line := self._incoming.readline(_LONGEST_HEADER):
            if found := _LENGTH.search(line):
                length = int(found[1])
            elif length is not None and not line.strip():
                try:
                    yield self._request(length)
                except InputError as error:
                    self.refuse(Request(0, "", None), str(error))
                length = None

    def _request(self, length: int) -> Request:
        if length > _LONGEST_MESSAGE:
            # Its body is then passed over, as lines that are no header.
            raise InputError(f"a message may have at most {_LONGEST_MESSAGE // MIB} MiB")
        try:
            message = json.loads(self._incoming.read(length))
        except (ValueError, RecursionError):
            raise InputError("the message is not JSON") from None
        seq, command = required(message, "seq", int), message.get("command")
        arguments = message.get("arguments")
        return Request(seq, command if isinstance(command, str) else "", {} if arguments is None else arguments)

    def answer(self, request: Request, body: Json | None = None) -> None:
        self._respond(request, success=True, body=body or {})

    def refuse(self, request: Request, reason: str) -> None:
        self._respond(request, success=False, message=printable(reason), body={})

    def tell(self, event: str, **body: Any) -> None:
        self._send(type="event", event=event, body=body)

    def _respond(self, request: Request, **message: Any) -> None:
        self._send(type="response", request_seq=request.seq, command=request.command, **message)

    def _send(self, **message: Any) -> None:
        with self._lock:
            self._sent += 1
            data = json.dumps({"seq": self._sent, **message}, separators=(",", ":")).encode()
            self._outgoing.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
            self._outgoing.flush()


class Client(NamedTuple):
    """What the client said of itself in `initialize`."""

    first_line: int = 1
    first_column: int = 1
    takes_uris: bool = False

    def own_line(self, line: int) -> int:
        return line + 1 - self.first_line

    def line(self, line: int) -> int:
        return line - 1 + self.first_line

    def source(self, path: Path) -> Json:
        return {"name": path.name, "path": from_fs_path(str(path)) if self.takes_uris else str(path)}


def path_of(text: str) -> Path:
    """From a path or a file URI."""
    try:
        path = to_fs_path(text) if text.lower().startswith("file:") else text
    except ValueError:
        path = None
    if not path or "\0" in path:
        raise InputError(f"{text[:80]!r} is no path")
    return Path(path)
