import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.board_file import parse_board, parse_mbf
from backend.field import Field, FieldError, squares_in
from harness.ordinary.boards import read_board
from harness.support.errors import InputError
from tests.pictures import fields
from tests.support import FIXTURES

SMALL = Field(1 | 1 << 13, 5, 3)


def as_mbf(field):
    places = (bytes(divmod(mine, field.width)[::-1]) for mine in squares_in(field.mines))
    return struct.pack(">BBH", field.width, field.height, field.total) + b"".join(places)


@pytest.mark.parametrize("name", ["small.txt", "small.mbf"])
def test_the_sample_board_files_are_read(name):
    assert read_board(FIXTURES / "boards" / name) == SMALL


@given(fields(longest_side=50))
def test_both_forms_round_trip_whatever_the_file_is_called(tmp_path, field):
    text = field.text()
    rows = "\n".join(text[start : start + field.width] for start in range(0, len(text), field.width))
    for content in (rows.encode(), as_mbf(field)):
        (tmp_path / "board").write_bytes(content)
        assert read_board(tmp_path / "board") == field


def test_the_largest_board_file_is_read():
    field = Field(1 << 255 * 255 - 1 | (1 << 300) - 1, 255, 255)
    assert parse_mbf(as_mbf(field)) == field
    assert parse_board("\n".join(["." * 255] * 255)) == Field(0, 255, 255)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_board_is_read_however_an_editor_saved_it(tmp_path, encoding):
    (tmp_path / "b.txt").write_bytes("\r\n * . . . .\r\n\r\n.....\t\r\n...*.".encode(encoding))
    assert read_board(tmp_path / "b.txt") == SMALL


@pytest.mark.parametrize("text", [".*" + "." * 62, "0x0000000000000002\n"])
def test_a_board_in_the_courses_forms_is_8x8(text):
    assert parse_board(text) == Field(2, 8, 8)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.txt", b"", "is empty"),
        ("b.txt", b"\n...\n...\n..", "line 4 has a row of 2, but line 2 has a row of 3"),
        ("b.txt", b"...\n.M.", "line 2: a field holds only '.' and '\\*', not 'M'"),
        ("b.txt", "...\n..".encode("utf-16"), "line 2 has a row of 2"),
        ("b.txt", b"." * 256, "1 to 255 squares long, not 256x1"),
        ("b.txt", b".\n" * 256, "not 1x256"),
        ("b.txt", b"0x12", "16 hex digits"),
        ("b.txt", b"." * (2**20 + 1), "larger than the limit"),
        ("b.MBF", b"\x05\x03", "truncated: an MBF header is 4 bytes"),
        ("b.mbf", b"\x05\x03\x00\x02\x00\x00\x03", "truncated: .* calls for 8 bytes, and there are 7"),
        ("b", b"\x05\x03\x00\x02\x00\x00\x03", "truncated: .* calls for 8 bytes, and there are 7"),
        ("b.mbf", b"\x05\x03\x00\x00\x00", "too long"),
        ("b.mbf", b"\x00\x03\x00\x00", "not 0x3"),
        ("b.mbf", b"\x01\x01\x00\x02\x00\x00\x00\x00", r"more mines \(2\) than fit"),
        ("b.mbf", b"\x05\x03\x00\x01\x00\x03", "mine 1 is at row 3, column 0, outside the 5x3 board"),
        ("b.mbf", b"\x05\x03\x00\x01\x05\x00", "row 0, column 5, outside"),
        ("b.mbf", b"\x05\x03\x00\x02\x01\x01\x01\x01", "mine 2 is at row 1, column 1, which already has one"),
        ("b.png", b"\x89PNG\r\n\x1a\n" + bytes(20), "is a picture"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_board_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message) as refusal:
        read_board(tmp_path / name)
    assert name in str(refusal.value)


@given(fields(), st.data())
def test_no_part_of_an_mbf_file_passes_for_the_whole(field, data):
    whole = as_mbf(field)
    with pytest.raises(FieldError, match="truncated"):
        parse_mbf(whole[: data.draw(st.integers(0, len(whole) - 1))])
