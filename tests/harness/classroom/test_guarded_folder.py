"""A results folder is private, and no output option writes over it."""

from pathlib import Path

import pytest

from harness.support.errors import InputError
from tests.classes import call, padded, read_tree, write_tree

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def grade_class():
    write_tree(Path(), {"d/ann/P1-2.asm": padded(1), "x.asm": padded(2)})
    call("class", "d", "--out", "p1", "--trials", 1, "--jobs", 1)


@pytest.mark.parametrize(("mode", "after"), [(0o755, 0o700), (0o750, 0o700), (0o777, 0o700), (0o770, 0o770)])
def test_a_folder_is_private_however_it_was_made_unless_staff_share_it(mode, after):
    Path("p1").mkdir()
    Path("p1").chmod(mode)
    grade_class()
    assert Path("p1").stat().st_mode & 0o777 == after
    Path("p1").chmod(mode)
    call("decide", "p1", "ann", "--excuse")
    assert Path("p1").stat().st_mode & 0o777 == after


def test_no_output_option_writes_over_a_file_of_the_folder():
    grade_class()
    call("decide", "p1", "ann", "--excuse")
    Path("link.html").symlink_to("p1/rubric.toml")
    before = read_tree(Path("p1"))
    names = [f"p1/{name}" for name in before]
    commands = [
        *(("grade", "x.asm", "--html", name) for name in [*names, "link.html"]),
        ("run", "x.asm", "--dump", "p1/rubric.toml"),
        ("bundle", "github", "--out", "p1"),
        ("bundle", "gradescope", "--out", "p1"),
        ("similar", "d", "--export", "p1/files"),
        ("class", "d", "--out", "p1/files"),
    ]
    for command in commands:
        with pytest.raises(InputError, match="is the record of a class"):
            call(*command)
    with pytest.raises(InputError, match="p1 is a results folder, and not a download"):
        call("class", "p1", "--out", "p2")
    assert read_tree(Path("p1")) == before
    call("grade", "x.asm", "--trials", 1, "--html", "p1/mine.html")
    assert Path("p1/mine.html").exists()
