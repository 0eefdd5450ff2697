import pytest

from harness.classroom.grades.course import Identity
from harness.review.names import HiddenNames

HIDDEN = HiddenNames([Identity("101", "García, José", "canvas")])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Jose Garcia (jgarcia3)", "••• ••• (•••)"),
        ("JOSÉ Garci\u0301a, josegarcia, garciaj", "••• •••, •••, •••"),
        ("garciajose_101_7_P1-2.asm", "•••_•••_7_P1-2.asm"),
        ("similar/P1-2-101-0a.html and 101/P1-2.asm (101)", "similar/P1-2-•••-0a.html and •••/P1-2.asm (•••)"),
        ("scores 101 of 101.5 on line 101", "scores 101 of 101.5 on line 101"),
    ],
)
def test_names_logins_and_ids_are_hidden_however_they_are_spelt(text, shown):
    assert HIDDEN.text(text) == shown
