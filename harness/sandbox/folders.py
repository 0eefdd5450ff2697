"""Working folders: making them, removing whatever confined code has left there, and who can reach a path."""

import errno
import os
import stat

_REMOVE = 'chmod -R u+rwx "$1" 2>/dev/null; rm -rf "$1"'
# From a sandbox's root to its working folder.
_USUAL_DEPTH = 2
# What the smallest file or folder counts as, which bounds their number.
_LEAST_BYTES = 16 << 10


def _remove_shallow(folder: str, depth: int) -> None:
    for entry in os.scandir(folder):
        if depth and entry.is_dir(follow_symlinks=False):
            _remove_shallow(entry.path, depth - 1)
        else:
            os.unlink(entry.path)
    os.rmdir(folder)


def remove(folder: str) -> None:
    try:
        _remove_shallow(folder, _USUAL_DEPTH)
    except OSError:
        # Unlike shutil.rmtree, these cope with any depth and any permissions.
        os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", _REMOVE, "sh", folder], {"PATH": os.defpath}), 0)


def holds_more_than(folder: str, most_bytes: int) -> bool:
    """What a game has put out of reach counts as too much."""
    waiting = [(folder, 0)]
    while waiting and most_bytes >= 0:
        path, depth = waiting.pop()
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    most_bytes -= max(entry.stat(follow_symlinks=False).st_size, _LEAST_BYTES)
                    waiting += [(entry.path, depth + 1)] * entry.is_dir(follow_symlinks=False)
        except OSError as error:
            if depth >= _USUAL_DEPTH and error.errno in (errno.EACCES, errno.ENAMETOOLONG):
                return True
    return most_bytes < 0


def is_as_new(folder: str, mode: int) -> bool:
    """Whether a working folder that was made with `mode` is still empty and alone. It resets its parent's mode."""
    parent, name = os.path.split(folder)
    os.chmod(parent, 0o711)
    try:
        return os.listdir(parent) == [name] and os.lstat(folder).st_mode == mode and not os.listdir(folder)
    except OSError:
        return False


class WorkingFolder:
    """An empty folder, and the only thing in `parent`."""

    def __init__(self, parent: str) -> None:
        self._parent = parent
        self._make()

    def clear(self) -> None:
        """Most games never touch it, and finding that out is far quicker than replacing it."""
        if not is_as_new(self.path, self.mode):
            for entry in os.scandir(self._parent):
                (remove if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
            self._make()

    def _make(self) -> None:
        self.path = os.path.join(self._parent, os.urandom(8).hex())
        os.mkdir(self.path, 0o700)
        self.mode = os.lstat(self.path).st_mode


def open_to_others(path: str) -> bool:
    path = os.path.realpath(path)
    while os.stat(path).st_mode & stat.S_IXOTH:
        if path == "/":
            return True
        path = os.path.dirname(path)
    return False
