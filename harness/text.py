"""Users' text on its way in (any encoding, any line ends) and on its way out (never a control code)."""

import codecs
import os
import re
import stat
from pathlib import Path

from harness.errors import InputError

MIB = 1 << 20

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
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


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# Byte by byte, so that one Latin-1 letter does not garble the UTF-8 around it.
codecs.register_error("msweep-windows-1252", _as_windows_1252)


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


def encoding_of(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 without a mark: mostly ASCII, so every other byte is zero.
    even, odd = data[0:400:2], data[1:400:2]
    for zeros, others, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > 0.7 * len(zeros) and others.count(0) < 0.1 * len(others):
            return encoding
    return "utf-8"


def decode(data: bytes, name: str) -> str:
    """The text of a file however it was saved, with LF line ends and plain spaces. Split it on LF alone."""
    for magic, what in _NOT_TEXT:
        if data.startswith(magic):
            raise InputError(f"{name} is {what}, not plain text")
    encoding = encoding_of(data)
    text = data.decode(encoding, "msweep-windows-1252" if encoding == "utf-8" else "replace")
    text = text.rstrip("\x00\x1a")
    if "\x00" in text or len(_BINARY_CODES.findall(text)) > 2 + len(text) // 50:
        raise InputError(f"{name} is a binary file, not plain text")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = _INVISIBLE.sub("", _ODD_SPACES.sub(" ", text))
    if not text.strip():
        raise InputError(f"{name} is empty")
    return text


def read_text(path: Path, limit: int = MIB) -> str:
    return decode(read_bytes(path, limit), str(path))


def printable(text: str) -> str:
    """`text` with control codes other than LF and tab spelled out, so that it cannot steer a terminal or break XML."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """For names: printable, and unable to start a line of its own."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
