"""Users' text on its way in (any encoding, any line ends) and on its way out (never a control code)."""

import codecs
import os
import re
import stat
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from harness.support.errors import InputError

MIB = 1 << 20

# Unicode, and what Windows saves as plain text in each region.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5"),
)
_NOT_TEXT = (
    (b"%PDF-", "a PDF"),
    (b"\x7fELF", "a compiled program"),
    (b"MZ\x90", "a compiled program"),
    (b"\xcf\xfa\xed\xfe", "a compiled program"),
    (b"PK\x03\x04", "a zip archive or a Word document"),
    (b"\x89PNG", "a picture"),
    (b"\xff\xd8\xff", "a picture"),
    (b"{\\rtf", "a rich text (RTF) document"),
)
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_BINARY_CODES = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def size_in_words(size: int) -> str:
    for unit, name in ((1 << 30, "GiB"), (MIB, "MiB"), (1 << 10, "KiB")):
        if size >= unit:
            return f"{size / unit:.4g} {name}"
    return f"{size} bytes"


def read_bytes(path: Path, limit: int = MIB) -> bytes:
    try:
        if stat.S_ISDIR(os.stat(path).st_mode):
            raise InputError(f"{path} is a folder, not a file")
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {size_in_words(limit)}")
    return data


@lru_cache(maxsize=4)
def _encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    # The library names no encoding for text with control codes, which is for `tidy` to judge.
    return codecs.lookup(found["encoding"] or "utf-8").name.replace("-", "_")


def text_and_encoding(data: bytes, name: str) -> tuple[str, str]:
    """The text in that encoding is `data` again, less any byte order mark."""
    for magic, what in _NOT_TEXT:
        if data.startswith(magic):
            raise InputError(f"{name} is {what}, not plain text")
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise InputError(f"{name} is a binary file, not plain text") from None
    # Writers need a codec that adds no byte order mark, and may add any letter to plain ASCII.
    if encoding in ("utf_16", "utf_32"):
        return text, encoding + ("_le" if data.startswith(codecs.BOM_LE) else "_be")
    return text, "utf_8" if encoding in ("ascii", "utf_8_sig") else encoding


def decode(data: bytes, name: str) -> str:
    """The text of a file however it was saved, with LF line ends and plain spaces. Split it on LF alone."""
    return tidy(text_and_encoding(data, name)[0], name)


def tidy(text: str, name: str) -> str:
    text = text.rstrip("\x00\x1a")
    if "\x00" in text or len(_BINARY_CODES.findall(text)) > 2 + len(text) // 50:
        raise InputError(f"{name} is a binary file, not plain text")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = as_it_looks(text)
    if not text.strip():
        raise InputError(f"{name} is empty")
    return text


def as_it_looks(text: str) -> str:
    """With plain spaces, and without the characters that have no width."""
    return _INVISIBLE.sub("", _ODD_SPACES.sub(" ", text))


def read_text(path: Path, limit: int = MIB) -> str:
    return decode(read_bytes(path, limit), str(path))


def printable(text: str) -> str:
    """`text` with control codes other than LF and tab spelled out, so that it cannot steer a terminal or break XML."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """For names: printable, and unable to start a line of its own."""
    return text if text.isprintable() else printable(text).replace("\n", "\\n").replace("\t", "\\t")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def table_row(widths: Sequence[int], *cells: object, gap: str = " ") -> str:
    """A row of a text table. A cell is aligned right in its width, or left if the width is negative.

    Cells beyond the widths are free text, and follow after two spaces.
    """
    texts = list(map(str, cells))
    padded = (text.rjust(width).ljust(-width) for text, width in zip(texts, widths, strict=False))
    return "  ".join([gap.join(padded), *texts[len(widths) :]])
