"""Working folders: making them, removing whatever confined code has left there, and who can reach a path."""

import os
import stat
from contextlib import suppress

_REMOVE = 'chmod -R u+rwx "$1" 2>/dev/null; rm -rf "$1"'
# From a sandbox's root to its working folder.
_USUAL_DEPTH = 2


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


class WorkingFolder:
    """An empty folder, and the only thing in `parent`."""

    def __init__(self, parent: str) -> None:
        self._parent = parent
        self._make()

    def clear(self) -> None:
        """Most games never touch it, and finding that out is far quicker than replacing it."""
        os.chmod(self._parent, 0o711)
        if not self._is_as_new():
            for entry in os.scandir(self._parent):
                (remove if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
            self._make()

    def _make(self) -> None:
        self.path = os.path.join(self._parent, os.urandom(8).hex())
        os.mkdir(self.path, 0o700)
        self._mode = os.lstat(self.path).st_mode

    def _is_as_new(self) -> bool:
        with suppress(OSError):
            return (
                os.listdir(self._parent) == [os.path.basename(self.path)]
                and os.lstat(self.path).st_mode == self._mode
                and not os.listdir(self.path)
            )
        return False


def open_to_others(path: str) -> bool:
    path = os.path.realpath(path)
    while os.stat(path).st_mode & stat.S_IXOTH:
        if path == "/":
            return True
        path = os.path.dirname(path)
    return False
