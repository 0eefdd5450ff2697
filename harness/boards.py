"""Reading a field of the ordinary game from a file."""

from pathlib import Path

from backend.board_file import mbf_length, parse_board, parse_mbf
from backend.field import Field, FieldError
from harness.errors import InputError
from harness.text import decode, read_bytes

_MBF_SUFFIXES = (".mbf", ".abf")


def read_board(path: Path) -> Field:
    """MBF has no signature, so it is known by its suffix, or by a length that fits its header and not being text."""
    data = read_bytes(path)
    try:
        if path.suffix.lower() in _MBF_SUFFIXES:
            return parse_mbf(data)
        try:
            return parse_board(decode(data, str(path)))
        except (FieldError, InputError):
            if mbf_length(data) != len(data):
                raise
            return parse_mbf(data)
    except FieldError as error:
        raise InputError(f"{path}: {error}") from None
