"""Fields of any size as files hold them: rows of `.` and `*`, or the binary MBF."""

import re
import struct

from backend.classic import check_size
from backend.field import SQUARES, Field, FieldError, Square, mines_from_text, parse_field, square_set

# Width, height and the number of mines. A column and a row follow for each mine, a byte each.
_MBF_HEADER = struct.Struct(">BBH")


def parse_board(text: str) -> Field:
    """One row a line. As everywhere in msweep, hex or a single line of 64 squares is an 8x8 field."""
    rows = {number: row for number, line in enumerate(text.split("\n"), 1) if (row := "".join(line.split()))}
    packed = "".join(rows.values())
    if not packed:
        raise FieldError("the board has no rows")
    if re.match("0[xX]", packed):
        return parse_field(packed)
    for number, row in rows.items():
        try:
            mines_from_text(row)
        except FieldError as error:
            raise FieldError(f"line {number}: {error}") from None
    if len(rows) == 1 and len(packed) == SQUARES:
        return parse_field(packed)
    first = min(rows)
    width = len(rows[first])
    for number, row in rows.items():
        if len(row) != width:
            raise FieldError(f"line {number} has a row of {len(row)}, but line {first} has a row of {width}")
    check_size(width, len(rows))
    return Field(mines_from_text(packed), width, len(rows))


def resembles_mbf(data: bytes) -> bool:
    """MBF has no signature. This asks whether the header and what follows it could be the start of one."""
    if len(data) < _MBF_HEADER.size:
        return False
    width, height, total = _MBF_HEADER.unpack_from(data)
    places = data[_MBF_HEADER.size :]
    return bool(
        len(places) <= 2 * total <= 2 * width * height
        and max(places[0::2], default=0) < width
        and max(places[1::2], default=0) < height
    )


def parse_mbf(data: bytes) -> Field:
    if len(data) < _MBF_HEADER.size:
        raise FieldError(f"truncated: an MBF header is {_MBF_HEADER.size} bytes, and there are only {len(data)}")
    width, height, total = _MBF_HEADER.unpack_from(data)
    check_size(width, height)
    if total > width * height:
        raise FieldError(f"the MBF header has more mines ({total:,}) than fit on its {width}x{height} board")
    length = _MBF_HEADER.size + 2 * total
    if len(data) != length:
        raise FieldError(
            f"{'truncated' if len(data) < length else 'too long'}: the MBF header's count of mines ({total:,}) "
            f"calls for {length:,} bytes, and there are {len(data):,}"
        )
    mines: set[Square] = set()
    for number, (column, row) in enumerate(struct.iter_unpack("BB", data[_MBF_HEADER.size :]), 1):
        place = f"mine {number} is at row {row}, column {column}"
        if column >= width or row >= height:
            raise FieldError(f"{place}, outside the {width}x{height} board")
        if row * width + column in mines:
            raise FieldError(f"{place}, which already has one")
        mines.add(row * width + column)
    return Field(square_set(mines), width, height)
