import csv
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from harness.classroom.folder import stem_of
from harness.classroom.marking import Mark
from harness.classroom.tables import canvas_csv, check_assignment, grades_csv
from harness.intake.submission import Note
from harness.support.errors import InputError

HOSTILE = st.text(st.characters() | st.sampled_from('=+-@\t\r\n",;\0\x1b /.\\'), min_size=1)


@given(HOSTILE)
@example("Points Possible")
@example("x;=1")
def test_no_name_becomes_a_formula_a_row_or_the_maximum(name):
    mark = Mark(name, name, "folder", "", None, 5.0, 75, 0, {}, [Note("missing", name)])
    for text in (grades_csv([mark]), canvas_csv([mark], name)):
        heading, row = csv.reader(io.StringIO(text, newline=""))
        assert len(heading) == len(row) and "5.00" in row and "\x1b" not in text
        pieces = [piece for cell in (*heading, *row) for piece in cell.split(";")]
        assert not any(piece.lstrip().startswith(("=", "+", "-", "@")) for piece in pieces)
    assert "Points Possible" not in row[0]


@given(HOSTILE, HOSTILE)
@example("a/b", "a_b")
@example("..", "李" * 200)
def test_each_id_has_a_plain_file_name_of_its_own(first, second):
    assert (stem_of(first) == stem_of(second)) == (first == second)
    for stem in map(stem_of, (first, second)):
        assert "/" not in stem and stem[0] not in ".-" and len(stem.encode()) < 200


def test_a_title_that_canvas_would_drop_is_refused():
    with pytest.raises(InputError, match="Canvas would drop"):
        check_assignment("Project Final Score (3)")
