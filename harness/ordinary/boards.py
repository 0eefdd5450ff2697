"""Reading a field of the ordinary game from a file."""

from pathlib import Path

from backend.board_file import parse_board, parse_mbf, resembles_mbf
from backend.field import Field, FieldError
from harness.support.errors import InputError
from harness.support.text import decode, read_bytes

_MBF_SUFFIXES = (".mbf", ".abf")


def read_board(path: Path) -> Field:
    """MBF is tried first: no text passes its checks, while a small MBF file can pass for text."""
    data = read_bytes(path)
    try:
        return parse_mbf(data)
    except FieldError as error:
        fault = error
    if path.suffix.lower() not in _MBF_SUFFIXES:
        try:
            return parse_board(decode(data, str(path)))
        except FieldError as error:
            fault = error
        except InputError:
            if not resembles_mbf(data):
                raise
    raise InputError(f"{path}: {fault}")
