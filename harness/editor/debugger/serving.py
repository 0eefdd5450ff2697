"""The adapter's two threads: one reads requests, so that the client can leave whatever the other is doing."""

import os
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import NoReturn

from harness.editor.debugger.protocol import Connection, Request
from harness.editor.debugger.session import Session
from harness.editor.streams import private_streams

# How long the requests before a disconnect may still take.
_SECONDS_TO_FINISH = 1


def serve(rules: str | None) -> NoReturn:
    """On stdin and stdout, until the client disconnects or closes them."""
    connection, requests = Connection(*private_streams()), SimpleQueue[Request | None]()
    worker = threading.Thread(target=_work, args=(Session(connection, requests, rules),), daemon=True)
    worker.start()
    with suppress(OSError, KeyboardInterrupt):
        farewell = None
        for request in connection.requests():
            if request.command == "disconnect":
                farewell = request
                break
            requests.put(request)
        requests.put(None)
        worker.join(_SECONDS_TO_FINISH)
        if farewell:
            connection.answer(farewell)
        sys.stdout.flush()
    # The worker may be inside the emulator, whose memory an orderly exit would free under it.
    os._exit(0)


def _work(session: Session) -> None:
    # The client has closed its end, which the reader finds out too.
    with suppress(OSError):
        session.serve()
