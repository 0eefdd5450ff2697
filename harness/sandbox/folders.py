"""Removing whatever confined code has left in a folder, and telling whether another user can reach a path."""

import os
import stat

_REMOVE = 'chmod -R u+rwx "$1" 2>/dev/null; rm -rf "$1"'


def remove(folder: str) -> None:
    try:
        for entry in os.scandir(folder):
            (os.rmdir if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
        os.rmdir(folder)
    except OSError:
        # Unlike shutil.rmtree, these cope with any depth and any permissions.
        os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", _REMOVE, "sh", folder], {"PATH": os.defpath}), 0)


def open_to_others(path: str) -> bool:
    path = os.path.realpath(path)
    while os.stat(path).st_mode & stat.S_IXOTH:
        if path == "/":
            return True
        path = os.path.dirname(path)
    return False
