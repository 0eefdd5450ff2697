from hypothesis import given
from hypothesis import strategies as st

from harness.classroom.decisions.anchors import anchor_at, digest_of_source, place_of

LINES = st.lists(st.sampled_from(["", "}", "  a = 1;", "b();", "return;"]), min_size=1, max_size=12)


def text_of(lines):
    return "\n".join(lines) + "\n"


@given(LINES, LINES, st.data())
def test_a_mark_lands_only_on_lines_that_read_as_they_did(old, new, data):
    first = data.draw(st.integers(1, len(old)))
    last = data.draw(st.integers(first, len(old)))
    anchor = anchor_at(text_of(old), first, last)
    assert place_of(anchor, old, digest_of_source(text_of(old))) == (first, last)
    if place := place_of(anchor, new, digest_of_source(text_of(new))):
        assert new[place[0] - 1 : place[1]] == old[first - 1 : last]


def test_a_mark_on_a_repeated_line_follows_its_neighbours_or_else_is_left_unplaced():
    old = ["a", "b", "}", "c", "d", "}", "e", "f"]
    anchor = anchor_at(text_of(old), 6, 6)
    assert place_of(anchor, ["new", *(f"  {line}" for line in old)], "other") == (7, 7)
    assert place_of(anchor, ["}", "x", "}"], "other") is None
