"""The file guard, which stands in for Landlock: the launcher judges each path that a confined process names.

The seccomp filter stops the process at each such call, and fails the call if nobody is tracing. A path cannot change
between the check and its use, since a game has one thread, shares no memory and can make no link.
"""

import ctypes
import errno
import os
from collections.abc import Collection

from harness.sandbox import ptrace
from harness.sandbox.system_calls import FOR_COMPILERS, HARMLESS, NAMING_FILES, OPEN, RUN

_CURRENT_FOLDER = -100
_MOST_LINKS = 40
_FLAGS_THAT_WRITE = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_NOT_A_LINK = (errno.EINVAL, errno.ENOENT, errno.ENOTDIR)


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


class Guard:
    """All paths are real ones. Of `readable` and `hidden`, the nearest above a file decides.

    `user` is the one whom confined processes run as, if that is not the launcher's.
    """

    def __init__(self, readable: Collection[str], hidden: Collection[str], writable: str, user: int | None) -> None:
        self._may_read = dict.fromkeys(readable, True) | dict.fromkeys(hidden, False)
        self._writable = writable
        self._user = user
        # The process that may read its own folder of /proc, as a sanitizer must.
        self.own_process: int | None = None
        numbers = HARMLESS | FOR_COMPILERS
        self._calls = {numbers[name][ptrace.column()]: uses for name, uses in NAMING_FILES.items()}

    def judge(self, pid: int) -> None:
        """For a process that the filter has stopped. Whatever cannot be checked is refused."""
        number, arguments = ptrace.call(pid)
        try:
            for use, folder, name in self._calls[number]:
                descriptor = _CURRENT_FOLDER if folder is None else ctypes.c_int(arguments[folder]).value
                path = self._resolved(pid, descriptor, ptrace.text_at(pid, arguments[name]))
                if not (use == OPEN and self._is_standard_stream(pid, path)):
                    self._check(path, use, arguments[name + 1] if use == OPEN else 0)
        except OSError as error:
            ptrace.fail_call(pid, error.errno or errno.EACCES)

    def _is_standard_stream(self, pid: int, path: str) -> bool:
        """Whether it is the pipe that is the process's own stdin, stdout or stderr."""
        folder, name = os.path.split(path)
        is_pipe = folder == f"/proc/{pid}/fd" and name.startswith("pipe:")
        return is_pipe and any(self._target(f"{folder}/{number}") == name for number in range(3))

    def _check(self, path: str, use: str, flags: int) -> None:
        is_inside = path.startswith(f"{self._writable}/")
        if (use != RUN and is_inside) or (use == OPEN and path in (self._writable, os.devnull)):
            return
        if use in (OPEN, RUN) and not flags & _FLAGS_THAT_WRITE:
            nearest = max((each for each in self._may_read if _is_within(path, each)), key=len, default="")
            is_readable = self._may_read.get(nearest) or _is_within(path, f"/proc/{self.own_process}")
            if is_readable and not is_inside:
                return
            # A search for a header or a library goes on only past a file that is not there.
            os.lstat(path)
        raise OSError(errno.EACCES, path)

    def _resolved(self, pid: int, descriptor: int, path: str) -> str:
        """Like realpath, but as that process sees it."""
        own = f"/proc/{pid}"
        if not path.startswith("/"):
            path = f"{own}/cwd/{path}" if descriptor == _CURRENT_FOLDER else f"{own}/fd/{descriptor}/{path}"
        names, reached, links = path.split("/")[::-1], "/", 0
        while names:
            step = os.path.normpath(os.path.join(reached, names.pop()))
            if step in ("/proc/self", "/proc/thread-self"):
                reached = own if step == "/proc/self" else f"{own}/task/{pid}"
            elif not (target := self._target(step)):
                reached = step
            # Another process's links may lead into a view of the files that is not ours.
            elif (links := links + 1) > _MOST_LINKS or (_is_within(step, "/proc") and not _is_within(step, own)):
                raise OSError(errno.EACCES, step)
            else:
                names += target.split("/")[::-1]
                reached = "/" if target.startswith("/") else reached
        return reached

    def _target(self, path: str) -> str:
        """Empty if it is no link."""
        try:
            return self._link_as_its_owner(path) if _is_within(path, "/proc") else os.readlink(path)
        except OSError as error:
            if error.errno in _NOT_A_LINK:
                return ""
            raise

    def _link_as_its_owner(self, path: str) -> str:
        """In Docker even root may not look into another user's process."""
        try:
            return os.readlink(path)
        except PermissionError:
            if self._user is None:
                raise
        group = os.getegid()
        try:
            os.setegid(self._user)
            os.seteuid(self._user)
            return os.readlink(path)
        finally:
            os.seteuid(0)
            os.setegid(group)
