"""A program that was written against a release keeps working."""

import pytest

from tests.harness.public_names import LISTS
from tests.support import FIXTURES

RELEASED = (FIXTURES / "releases" / "0.1.1.txt").read_text().splitlines()


@pytest.mark.parametrize("sort", LISTS)
def test_every_public_name_of_the_release_is_still_there(sort, in_tmp_path):
    released = {name for name in RELEASED if name.startswith(f"{sort} ")}
    assert released
    assert sorted(released - set(LISTS[sort]())) == []
