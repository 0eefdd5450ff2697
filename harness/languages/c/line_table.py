"""The source line of each address in a program, read from its DWARF 4 line table.

addr2line would have to run confined, since the file is a student's, and students' machines need not have it.
"""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

OPTIONS = ("-g", "-gdwarf-4", "-no-pie")

_ELF_64 = b"\x7fELF\x02\x01"
_LARGEST_TABLE = 1 << 20
_EXTENDED, _COPY, _ADVANCE_ADDRESS, _ADVANCE_LINE, _SET_FILE, _ADD_CONSTANT, _ADD_FIXED = 0, 1, 2, 3, 4, 8, 9
_END_SEQUENCE, _SET_ADDRESS = 1, 2


class LineTable:
    """It knows no line if the program is not 64-bit ELF, or its table cannot be read."""

    def __init__(self, program: bytes, file: str) -> None:
        self._rows: list[tuple[int, int]] = []
        with suppress(struct.error, IndexError, ValueError, ArithmeticError):
            # Of the rows at one address, the last with a line counts.
            self._rows = sorted(_rows(_section(program), file.encode()), key=lambda row: (row[0], bool(row[1])))

    def line_at(self, address: int) -> int | None:
        place = bisect_right(self._rows, address, key=lambda row: row[0])
        return self._rows[place - 1][1] or None if place else None


def _section(program: bytes) -> bytes:
    if not program.startswith(_ELF_64):
        return b""
    start, size, count, of_names = struct.unpack_from("<Q10xHHH", program, 0x28)
    sections = [struct.unpack_from("<I20xQQ", program, start + size * index) for index in range(count)]
    for name, offset, length in sections:
        if program.startswith(b".debug_line\0", sections[of_names][1] + name) and length <= _LARGEST_TABLE:
            return program[offset : offset + length]
    return b""


def _number(data: BytesIO, signed: bool = False) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = data.read(1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value - (1 << shift + 7) if signed and byte & 0x40 else value
    raise ValueError("a number is too long")


def _text(data: BytesIO) -> bytes:
    return bytes(iter(lambda: data.read(1)[0], 0))


def _rows(section: bytes, file: bytes) -> Iterator[tuple[int, int]]:
    units = BytesIO(section)
    while length := units.read(4):
        unit = BytesIO(units.read(int.from_bytes(length, "little")))
        if unit.read(2) == b"\4\0":
            yield from _rows_of_unit(unit, file)


def _rows_of_unit(unit: BytesIO, wanted: bytes) -> Iterator[tuple[int, int]]:
    """Each address at which the line changes, with that line. It is 0 outside the wanted file."""
    step, line_base, line_range, first_special = struct.unpack("<4xB2xbBB", unit.read(10))
    operands = unit.read(first_special - 1)
    while _text(unit):
        pass
    is_wanted = [False]
    while name := _text(unit):
        is_wanted.append(name.rpartition(b"/")[2] == wanted)
        for _ in range(3):
            _number(unit)
    address, file, line = 0, 1, 1
    while byte := unit.read(1):
        code = byte[0]
        if code >= first_special:
            address += step * ((code - first_special) // line_range)
            line += line_base + (code - first_special) % line_range
        elif code == _EXTENDED:
            body = unit.read(_number(unit))
            if body[0] == _SET_ADDRESS:
                address = int.from_bytes(body[1:], "little")
            elif body[0] == _END_SEQUENCE:
                yield address, 0
                address, file, line = 0, 1, 1
        elif code == _ADVANCE_ADDRESS:
            address += step * _number(unit)
        elif code == _ADVANCE_LINE:
            line += _number(unit, signed=True)
        elif code == _SET_FILE:
            file = _number(unit)
        elif code == _ADD_CONSTANT:
            address += step * ((255 - first_special) // line_range)
        elif code == _ADD_FIXED:
            address += int.from_bytes(unit.read(2), "little")
        else:
            for _ in range(operands[code - 1]):
                _number(unit)
        if code >= first_special or code == _COPY:
            yield address, max(line, 0) * is_wanted[file]
