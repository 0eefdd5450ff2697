import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.assignments.registry import parse_rubric
from harness.entry import read_fields
from harness.model.rubric import rubric_text
from harness.support.errors import InputError


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("trails = 5", "unknown key trails; did you mean trials"),
        ("static_baseline = 5", "did you mean p1-2.static_baseline"),
        ("[limits]\nseed = 5", "did you mean seed, above the first table"),
        ("[P1-2]\nmines = 5", "did you mean p1-2"),
        ("limits = 5", "must be a table"),
        ("trials = 0", "trials must be a whole number from 1"),
        ("trials = true", "not true"),
        ('trials = "many"', 'not "many"'),
        ('rules = "lax"', '"handout" or "original"'),
        ("[p1-2]\nstatic_baseline = 0", "p1-2.static_baseline must be"),
        ("[p1-1]\npoints = nan", "not nan"),
        ("[p1-1]\ndensities = [0.5, 1.5]", "between 0 and 1"),
        ("trials 5", "line 1"),
    ],
)
def test_a_bad_rubric_names_its_fault(text, words):
    with pytest.raises(InputError, match=words):
        parse_rubric(text)


def test_a_written_rubric_reads_back_with_its_comments():
    rubric = parse_rubric(
        'seed = 0\nrules = "original"\n[p1-1]\ndensities = [0.1]\n[p1-2]\ndynamic_baseline = 20001.25'
    )
    assert parse_rubric(rubric_text(rubric)) == rubric
    assert "# Games for each part." in rubric_text(rubric)


def splitmix64(state):
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
        yield mixed ^ mixed >> 31


def test_the_tests_splitmix_is_the_published_one():
    assert next(splitmix64(0)) == 0xE220A8397B1DCDAF


@settings(max_examples=40)
@given(st.integers(0, 2**64 - 1), st.integers(0, 5))
def test_seeded_fields_follow_the_definition(seed, start):
    outputs = splitmix64(seed)
    keys = [[next(outputs) for _ in range(64)] for _ in range(8)]
    smallest = [sum(1 << row.index(key) for key in sorted(row)[:16]) for row in keys]
    below = [sum(1 << j for j, key in enumerate(row) if key < 2 ** (62 + i % 2)) for i, row in enumerate(keys)]
    # A long run draws them in bulk.
    for stop in (8, 2000):
        assert list(SeededFields(seed, mines=16).between(start, stop))[: 8 - start] == smallest[start:]
        assert list(SeededFields(seed, densities=(0.25, 0.5)).between(start, stop))[: 8 - start] == below[start:]


def test_fields_do_not_depend_on_where_a_batch_starts():
    fields = SeededFields(7, densities=(0.25, 0.5, 0.1))
    assert list(fields.between(0, 2100))[1023:] == list(fields.between(1023, 2100))


def test_fields_in_files(tmp_path):
    path = tmp_path / "fields"
    path.write_text("*.......\r\n" + "........\r\n" * 7, encoding="utf-16")
    assert read_field(str(path)) == 1
    path.write_text(f"# two\n0x{3:016x}\n\n{'.' * 63}*\n")
    assert read_fields(path) == (3, 1 << 63)
    path.write_text(f"0x{3:016x}\n0x3\n")
    with pytest.raises(InputError, match="line 2: a field in hex"):
        read_fields(path)
