"""A program that was written against a release keeps working."""

import pytest

from tests.harness.public_names import LISTS
from tests.support import FIXTURES

RELEASED = (FIXTURES / "releases" / "0.1.1.txt").read_text().splitlines()
# The action that read GitHub's JSON is retired, and the format is now Markdown.
WITHDRAWN = "json github "


@pytest.mark.parametrize("sort", LISTS)
def test_every_public_name_of_the_release_is_still_there(sort, in_tmp_path):
    released = {name for name in RELEASED if name.startswith(f"{sort} ") and not name.startswith(WITHDRAWN)}
    assert released
    assert sorted(released - set(LISTS[sort]())) == []
