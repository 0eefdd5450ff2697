"""The review app on a port of this machine."""

import errno
import gc
import logging
import socket
import sys
from pathlib import Path

from waitress.server import create_server

from harness.classroom.record import ClassRecord
from harness.review.app import LARGEST_REQUEST, make_app
from harness.review.app_state import AppState
from harness.review.guard import new_token
from harness.support.errors import InputError

# The same from day to day, so that a tunnel and the browser's unsaved drafts still fit.
USUAL_PORT = 8642
_THREADS = 16


class Server:
    """It takes connections as soon as it is made, and answers them once it runs."""

    def __init__(self, folder: Path, port: int | None) -> None:
        self._desk, token = AppState(ClassRecord(folder)), new_token()
        for remark in self._desk.record.remarks:
            print(remark, file=sys.stderr)
        listener = _listen(port)
        self.port = listener.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}/{token}/"
        self._server = create_server(
            make_app(self._desk, token), sockets=[listener], threads=_THREADS, max_request_body_size=LARGEST_REQUEST
        )

    def run(self) -> None:
        """Until Ctrl-C."""
        logging.getLogger("waitress").setLevel(logging.ERROR)
        # A save waits for its turn after each read of a file, while another thread goes through the whole class.
        sys.setswitchinterval(0.0005)
        # Otherwise each full collection goes through the whole class, and stops every request meanwhile.
        gc.freeze()
        self._desk.outputs.start()
        self._server.run()

    def finish(self) -> None:
        self._server.close()
        with self._desk.outputs.up_to_date():
            pass


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(0)
        cause = "it is in use" if error.errno == errno.EADDRINUSE else errno.errorcode.get(error.errno or 0, error)
        cause = "that needs more rights" if error.errno == errno.EACCES else cause
        raise InputError(f"cannot listen on port {port or USUAL_PORT}: {cause}. Name another with --port") from None
