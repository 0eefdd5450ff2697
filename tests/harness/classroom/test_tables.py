import csv
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from harness.classroom.exports.tables import canvas_rows, check_assignment, csv_text, grade_rows
from harness.classroom.grades.cases import Case
from harness.classroom.grades.course import Identity
from harness.classroom.grades.grade import Grade
from harness.classroom.store.folder import stem_of
from harness.support.errors import InputError
from tests.harness.classroom.made_up import overview_with

HOSTILE = st.text(st.characters() | st.sampled_from('=+-@\t\r\n",;\0\x1b /.\\'), min_size=1)


@given(HOSTILE)
@example("Points Possible")
@example("x;=1")
def test_no_name_becomes_a_formula_a_row_or_the_maximum(name):
    grade = Grade(Identity(name, name, "folder", name), "graded", 5.0, 75)
    for rows in (grade_rows(overview_with([grade], [Case(name, "missing", name)])), canvas_rows([grade], name)):
        text = csv_text(rows)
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
