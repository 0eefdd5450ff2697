import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.assignments.registry import parse_rubric
from harness.intake.downloads.canvas import CanvasName, canvas_name
from harness.intake.names import Fit, read_name


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("doejane_1234_98765_P1-1.c", ("doejane", "1234", False, False, 98765, "P1-1.c")),
        ("doejane_LATE_1234_98765_my_1_2_P1-2.asm", ("doejane", "1234", False, True, 98765, "my_1_2_P1-2.asm")),
        ("doe--jane-late_1234_5_P1-1.c", ("doe--jane", "1234", False, True, 5, "P1-1.c")),
        ("choco_late_late_1_2_a.c", ("choco_late", "1", False, True, 2, "a.c")),
        ("chocolate_1_2_LATE_a.c", ("chocolate", "1", False, False, 2, "LATE_a.c")),
        ("LATE_anon_aB3x9_98765_P1-1.c", ("anon_aB3x9", "aB3x9", True, True, 98765, "P1-1.c")),
        ("anon_LATE_12_34_P1-1.c", ("anon", "12", False, True, 34, "P1-1.c")),
        ("team4_LATE_1234_link.html", ("team4", "1234", False, True, 0, "link.html")),
        ("P1-2.asm", None),
        ("student_12.zip", None),
    ],
)
def test_canvas_names(name, expected):
    assert canvas_name(name) == expected


@given(
    st.from_regex(r"[b-kñ李][a-kñ李]*(_[a-k]+)?\d*", fullmatch=True),
    st.booleans(),
    st.integers(1, 10**17),
    st.integers(1, 10**17),
    st.text(min_size=1),
)
def test_whatever_the_student_called_the_file_the_owner_is_found(student, late, user, upload, original):
    name = f"{student}{'_LATE' * late}_{user}_{upload}_{original}"
    assert canvas_name(name) == CanvasName(student, str(user), False, late, upload, original)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("P1-1.c", ("P1-1", "c", Fit.USUAL_NAME, True)),
        ("P1-1-2.c", ("P1-1", "c", Fit.USUAL_NAME, True)),
        ("P1-1 (2).py", ("P1-1", "python", Fit.USUAL_NAME, True)),
        ("P1-2-1.asm", ("P1-2", "mips", Fit.USUAL_NAME, True)),
        ("P1-2.asm-1.txt", ("P1-2", "mips", Fit.USUAL_NAME, False)),
        ("p1\u20132.S", ("P1-2", "mips", Fit.USUAL_NAME, False)),
        ("APSC143Project.c", ("console", "c", Fit.USUAL_NAME, False)),
        ("Jane p1_2 final.asm", ("P1-2", "mips", Fit.SIMILAR_NAME, False)),
        ("P1-1.asm", ("P1-2", "mips", Fit.EXTENSION_ONLY, False)),
        ("P1-2.c", (None, "c", Fit.EXTENSION_ONLY, False)),
        ("P1-2.txt", ("P1-2", "mips", Fit.NAME_ONLY, False)),
        ("P1-1", ("P1-1", "c", Fit.NAME_ONLY, False)),
        ("minefield.c", None),
        ("report.pdf", None),
    ],
)
def test_file_names(name, expected):
    assert read_name(name, parse_rubric("").kinds) == expected
