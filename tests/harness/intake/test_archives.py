"""Archives of every method, and archives that lie. Work is measured in bytes, never by the clock."""

import bz2
import gzip
import io
import lzma
import random
import shutil
import struct
import subprocess
import tarfile
import tracemalloc
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.assignments.registry import parse_rubric
from harness.intake.downloads import read_downloads
from harness.intake.entries import archive_entries
from harness.intake.names import Fit, read_name
from harness.intake.submission import File, choose_files
from harness.support.errors import InputError
from harness.support.text import MIB
from tests.classes import tarred, write_tree, zipped
from tests.support import msweep

pytestmark = pytest.mark.usefixtures("in_tmp_path")

RUBRIC = parse_rubric("[limits]\narchive_entries = 200\narchive_mib = 32")
LIMITS = RUBRIC.limits
ZIP_METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]


class CountedFile(io.BytesIO):
    bytes_read = 0

    def read(self, size=-1):
        data = super().read(size)
        self.bytes_read += len(data)
        return data


def contents(data):
    with ExitStack() as stack:
        entries = archive_entries(io.BytesIO(data), "given", LIMITS, stack)
        return {entry.shown: entry.refusal or entry.read(MIB) for entry in entries}


def chosen(files):
    with ExitStack() as stack:
        entries = archive_entries(io.BytesIO(zipped(files)), "given", LIMITS, stack)
        return choose_files([File(entry, entry.path[-1]) for entry in entries], RUBRIC)


def stating_size(data, size):
    """A zip of one entry, whose directory now gives this size for it."""
    place = data.rindex(b"PK\1\2") + 24
    return data[:place] + struct.pack("<I", size) + data[place + 4 :]


def tar_block(kind, data=b"", name="x", size=None):
    header = tarfile.TarInfo(name)
    header.type, header.size = kind, len(data) if size is None else size
    return header.tobuf(tarfile.GNU_FORMAT) + data + bytes(-len(data) % 512)


@settings(max_examples=15, deadline=None)
@given(
    st.dictionaries(
        st.text("aé李 =\n", min_size=1, max_size=150), st.sampled_from([0, 1, 512, 65_536, 70_001]), max_size=3
    )
)
def test_what_the_standard_library_packs_comes_back_whole(sizes):
    files = {f"d/{name}": (random.Random(size).randbytes(99) * 999)[:size] for name, size in sizes.items()} | {"e": b""}
    archives = [zipped(files, method) for method in ZIP_METHODS]
    archives += [tarred(files, mode) for mode in ("w", "w:gz", "w:bz2")]
    plain = tarred(files, "w", format=tarfile.GNU_FORMAT)
    archives += [lzma.compress(plain, preset=0), bz2.compress(plain[:700]) + bz2.compress(plain[700:]) + bytes(9)]
    for archive in archives:
        assert contents(archive) == files


@pytest.mark.parametrize("ending", ["tar.xz", "txz", "tar.bz2", "tbz2", "tar-1.xz"])
def test_a_students_xz_or_bzip2_tar_is_read(ending):
    found = chosen({f"work.{ending}": tarred({"P1-2.asm": "a"}, "w:xz" if "xz" in ending else "w:bz2")})
    assert found.choices["P1-2"].content.source == "a"


@pytest.mark.parametrize(
    ("name", "start", "kind"),
    [("a.rar", b"Rar!\x1a\7\1\0", "RAR"), ("a.7z", b"7z\xbc\xaf'\x1c", "7z"), ("a.zip", b"Rar!\x1a\7\0", "RAR")],
)
def test_an_archive_of_another_format_is_named_as_the_cause(name, start, kind):
    cause = f"{name} is a {kind} archive, which msweep cannot read"
    assert cause in chosen({name: start}).notes[0].message
    write_tree(Path(), {name: start})
    done = msweep("grade", name)
    assert done.returncode == 2 and cause in done.stderr


@pytest.mark.parametrize("method", ZIP_METHODS[1:])
def test_a_zip_entry_that_understates_its_size_is_not_unpacked_past_it(method):
    data = stating_size(zipped({"P1-2.asm": bytes(8 * MIB)}, method), 20_000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="damaged"):
            contents(data)
        assert tracemalloc.get_traced_memory()[1] < (5 if method == zipfile.ZIP_BZIP2 else 1) * MIB
    finally:
        tracemalloc.stop()


def test_the_dictionary_that_a_zip_asks_for_is_cut_to_the_files_size():
    data = zipped({"a": "text"}, zipfile.ZIP_LZMA)
    usual = b"\x5d" + struct.pack("<I", 8 * MIB)
    assert usual in data
    tracemalloc.start()
    try:
        assert contents(data.replace(usual, b"\x5d\xff\xff\xff\xff")) == {"a": b"text"}
        assert tracemalloc.get_traced_memory()[1] < MIB
    finally:
        tracemalloc.stop()


def test_an_xz_that_asks_for_a_huge_dictionary_is_refused():
    data = bytearray(tarred({"a": "text"}, "w:xz"))
    # The block's header follows the stream's 12 bytes. Its fifth byte sizes the dictionary, and its checksum ends it.
    data[16] = 40
    data[20:24] = struct.pack("<I", zlib.crc32(data[12:20]))
    with pytest.raises(InputError, match="more than the limit of 128 MiB of memory"):
        contents(bytes(data))


def test_a_compressed_tar_is_read_once_whatever_the_order_of_its_members():
    files = {f"{number:03}.c": random.Random(number).randbytes(5000) for number in range(100, 0, -1)}
    file = CountedFile(tarred(files))
    with ExitStack() as stack:
        assert {entry.shown: entry.read(MIB) for entry in archive_entries(file, "given", LIMITS, stack)} == files
    assert file.bytes_read < 1.1 * len(file.getvalue())


@pytest.mark.skipif(not shutil.which("tar"), reason="needs GNU tar")
@pytest.mark.parametrize("form", ["gnu", "posix"])
def test_a_sparse_member_is_passed_over_and_the_next_is_read(form):
    with open("holes", "wb") as file:
        for number in range(40):
            file.seek(number * MIB)
            file.write(b"x")
    Path("P1-2.asm").write_text("a")
    data = subprocess.run(["tar", "-czS", f"--format={form}", "holes", "P1-2.asm"], capture_output=True, check=True)
    assert contents(data.stdout) == {"P1-2.asm": b"a", "holes": "is a sparse file; make the tar without --sparse"}


def many_entries_stated_as_one():
    data = zipped(dict.fromkeys(map(str, range(2000)), ""), zipfile.ZIP_STORED)
    return data[:-14] + struct.pack("<HH", 1, 1) + data[-10:]


def with_a_changed_byte():
    return gzip.compress(tarred({"a": "right"}, "w"), 0).replace(b"right", b"wrong")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (many_entries_stated_as_one, "limit of 200 entries"),
        (with_a_changed_byte, "is damaged"),
        (lambda: tar_block(tarfile.XHDTYPE, b"1" * 1_000_000), "is damaged"),
        (lambda: tar_block(tarfile.XHDTYPE, b"1 " * 500_000), "is damaged"),
        (lambda: tar_block(tarfile.XGLTYPE) * 100, "is damaged"),
        (lambda: tar_block(tarfile.XHDTYPE, size=1 << 40), "of headers"),
        (lambda: tar_block(tarfile.REGTYPE, size=-512), "is damaged"),
        (lambda: tar_block(tarfile.REGTYPE, size=1 << 40), "limit of 32 MiB"),
        (lambda: gzip.compress(b"") * 1000 + tarred({"a": "a"}), "is damaged"),
        (lambda: tarred({"a": "a", "b": "b"}, "w")[:1100], "is damaged"),
    ],
    ids=range(10),
)
def test_a_crafted_or_torn_archive_is_refused_with_the_cause(make, message):
    with pytest.raises(InputError, match=message):
        contents(make())


def test_a_students_archives_share_one_allowance():
    big = tarred({"log": bytes(20 * MIB)}, compresslevel=1)
    found = chosen({"a.tgz": big, "b.tgz": big, "P1-2.asm": "a"})
    assert [note.message for note in found.notes] == ["b.tgz unpacks to more than the limit of 32 MiB"]
    assert found.choices["P1-2"].content.source == "a"


def test_only_so_much_text_is_searched_and_the_usual_name_is_still_graded():
    found = chosen({f"{number}.py": b"%PDF-" + bytes(MIB - 5) for number in range(20)} | {"P1-2.asm": "a"})
    assert "the sources pass the limit of 16 MiB" in found.notes[0].message
    assert found.choices["P1-2"].content.source == "a"


def test_large_archives_and_long_names_in_a_download_count_against_their_own_students():
    large = bytes(20 * MIB)
    files = {"ann.zip": large, "bo.zip": large, "cy/" + "a/" * 30_000 + "P1-2.asm": "-", "di/P1-2.asm": "a"}
    Path("download.zip").write_bytes(zipped(files))
    with ExitStack() as stack:
        _, students, _ = read_downloads([Path("download.zip")], RUBRIC, stack, Path("out"))
        assert [student.id for student in students] == ["ann", "bo", "cy", "di"]
        assert "has too long a name" in choose_files(students[2].files, RUBRIC).notes[0].message


def test_a_name_of_many_marks_that_read_in_two_ways_is_judged():
    marks = "-11111111-1111-1111-1111-111111111111" * 60
    assert read_name(f"P1-2{marks}.asm", RUBRIC.kinds).fit == Fit.USUAL_NAME
    assert read_name(f"P1-2{marks}x.asm", RUBRIC.kinds).fit == Fit.SIMILAR_NAME
