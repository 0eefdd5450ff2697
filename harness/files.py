"""Files that msweep writes: whole or not at all."""

import os
from pathlib import Path

from harness.errors import InputError


def write_atomically(path: Path, content: str | bytes) -> None:
    """Raises OSError, and then leaves what was at `path` as it was."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_output(path: Path, content: str | bytes) -> None:
    """Writes to a path that the user named, which may be a device such as /dev/stdout."""
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):
            path.write_bytes(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
        else:
            write_atomically(path, content)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
