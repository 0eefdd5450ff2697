"""A student's file as it was saved, so that a rewritten one can take its place with nothing else changed or lost."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from asm.misasim.fix.draft import Row
from asm.misasim.syntax import without_comment
from harness.support.errors import InputError
from harness.support.text import text_and_encoding, tidy

_LINE_END = re.compile("(\r\r\n|\r\n|\r|\n)")


def saved_like(data: bytes, name: str, rows: Sequence[Row]) -> bytes:
    """The rows with the encoding, byte order mark and line ends of `data`, and the odd spaces of its comments."""
    text, encoding = text_and_encoding(data, name)
    mark = data[: len(data) - len(text.encode(encoding))]
    body = text.rstrip("\x00\x1a")
    if body.startswith("\ufeff"):
        mark, body, text = mark + body[0].encode(encoding), body[1:], text[1:]
    pieces = _LINE_END.split(body)
    saved, ends, read = pieces[::2], pieces[1::2], tidy(body, name).split("\n")
    usual_end = ends[0] if ends else "\n"
    written = []
    for origin, line in rows:
        if origin:
            line = _with_saved_text(line, read[origin - 1], saved[origin - 1])
        written += [line, ends[origin - 1] if 0 < origin <= len(ends) else usual_end]
    if saved[-1]:
        written.pop()
    return mark + ("".join(written) + text[len(body) :]).encode(encoding)


def _with_saved_text(line: str, read: str, saved: str) -> str:
    if line == read:
        return saved
    comment = read[len(without_comment(read)) :].lstrip()
    if not comment or not line.endswith(comment):
        return line
    return line.removesuffix(comment) + "#" + "#".join(saved.split("#")[-comment.count("#") :])


def replace_keeping_original(path: Path, old: bytes, new: bytes) -> Path:
    """Returns where the old bytes are: in FILE.orig, or in FILE.orig.2 and so on if that holds something else."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        if not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: Permission denied")
        partial.write_bytes(new)
        shutil.copymode(target, partial)
        if target.read_bytes() != old:
            raise InputError(f"{path} was saved again meanwhile, and is left as it is: run the command again")
        original = _keep(path, old)
        os.replace(partial, target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            partial.unlink()
    return original


def _keep(path: Path, old: bytes) -> Path:
    numbers = count(2)
    copy = Path(f"{path}.orig")
    while os.path.lexists(copy):
        is_own_file = copy.is_file() and not copy.is_symlink()
        if is_own_file and copy.stat().st_size == len(old) and copy.read_bytes() == old:
            return copy
        copy = Path(f"{path}.orig.{next(numbers)}")
    with open(copy, "xb") as file:
        shutil.copymode(path, copy)
        file.write(old)
        file.flush()
        os.fsync(file.fileno())
    return copy
