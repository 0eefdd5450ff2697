import re
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.assignments.minesweeper.fields import MineFields
from harness.assignments.registry import parse_rubric, read_rubric
from harness.entry import read_fields
from harness.model.late import LateRule, lateness, lateness_of_days
from harness.model.rubric import rubric_text
from harness.support.errors import InputError
from tests.support import FIXTURES, ROOT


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
        ("cap = 0", "cap must be a number from 0.01"),
        ("[late]\ncap = 100", "did you mean cap, above the first table"),
        ("[late]\ndue = 2026-10-12T23:59:00", "late.due has no zone.*2026-10-12T23:59:00-04:00"),
        ('[late]\ndue = "2026-10-12T23:59:00-04:00"', "late.due must be a date and a time without quotes"),
        ("[late]\ndue = 2026-10-12", "a date and a time.*not 2026-10-12$"),
        ("[late]\ndue = 9999-12-31T23:59:00Z", "late.due must be"),
        ("[late]\npercent_a_day = 10", "needs a due time"),
        ("[late]\ncutoff_days = 0", "needs a due time"),
        ('[late]\npercent_a_day = "10%"', "late.percent_a_day must be a number from 0 to 100"),
        ('[late]\nzone = "Eastern"', "late.zone must be an offset"),
        ('[late]\nzone = "America"', "late.zone must be an offset"),
        ('[late]\nzone = ""', "late.zone must be an offset"),
        ("[late]\nzone = -4", "late.zone must be an offset"),
        ('[p1-1]\nlanguages = "c"', 'a list of one or more of "c", "python"'),
        ("[p1-1]\nlanguages = []", "one or more"),
        ('[p1-1]\nlanguages = ["mips"]', r'not \["mips"\]'),
        ('[p1-2]\nlanguages = ["mips"]', "did you mean p1-1.languages"),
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


_ZONES = st.integers(-1439, 1439).map(lambda minutes: timezone(timedelta(minutes=minutes)))


@settings(max_examples=50)
@given(
    st.none() | st.floats(0.01, 1e6) | st.integers(1, 200),
    st.none() | st.lists(st.sampled_from(["c", "python"]), min_size=1, max_size=2).map(tuple),
    st.just(LateRule())
    | st.builds(
        LateRule,
        st.datetimes(datetime(1970, 1, 1), datetime(2999, 1, 1), timezones=_ZONES),
        st.sampled_from([None, "UTC", "-04:00", "Asia/Kolkata"]),
        st.integers(0, 1000),
        st.floats(0, 100),
        st.none() | st.integers(0, 30),
    ),
)
def test_any_cap_languages_and_late_rule_read_back(cap, languages, late):
    rubric = parse_rubric("")._replace(cap=cap, late=late)
    rubric = rubric.with_kind(replace(rubric.kind("P1-1"), only_languages=languages))
    assert parse_rubric(rubric_text(rubric)) == rubric


def test_a_rubric_of_the_last_release_has_the_new_rules_off():
    rubric = read_rubric(FIXTURES / "class-format-1/rubric.toml")
    assert (rubric.cap, rubric.late, rubric.kind("P1-1").allowed_languages) == (None, LateRule(), ("c", "python"))


def test_every_key_of_the_rubric_is_documented_with_its_default():
    section = (ROOT / "docs/rules.md").read_text().partition("## The rubric")[2].partition("\n## ")[0]
    documented = dict(re.findall(r"^\| `([\w.-]+)` \| (.*?) \|", section, re.MULTILINE))
    written, table = {}, ""
    for line in rubric_text(parse_rubric("")).splitlines():
        if line.startswith("["):
            table = f"{line[1:-1]}."
        elif setting := re.fullmatch(r"(# )?(\w+) =(.*)", line):
            written[table + setting[2]] = "none" if setting[1] else f"`{setting[3].strip()}`"
    assert documented == written


DUE = "due = 2026-10-30T23:59:00-04:00\npercent_a_day = 10\n"


@pytest.mark.parametrize(
    ("keys", "submitted", "extension", "expected"),
    [
        ("", "2026-10-30T23:59:00.900000-04:00", 0, (0, 0)),
        ("", "2026-10-30T23:59:01-04:00", 0, (1, 10)),
        ("", "2026-10-31T03:59:00+00:00", 0, (0, 0)),
        ("", "2026-10-31T23:59:00", 0, (1, 10)),
        ("", "2026-11-01T00:00:00", 0, (2, 20)),
        ("", "2026-11-01T00:00:00", 1, (1, 10)),
        ("", "2026-10-31T11:00:00", 0.5, (0, 0)),
        ("", "2026-11-19T12:00:00", 0, (20, 100)),
        ("grace_minutes = 15", "2026-10-31T00:14:00", 0, (0, 0)),
        ("grace_minutes = 15", "2026-11-01T00:14:00", 0, (1, 10)),
        ("cutoff_days = 2", "2026-11-01T12:00:00", 0, (2, 20)),
        ("cutoff_days = 2", "2026-11-02T12:00:00", 0, (3, 100)),
        ("cutoff_days = 2", "2026-11-02T12:00:00", 1, (2, 20)),
        ("cutoff_days = 0", "2026-10-31T00:00:00", 0, (1, 100)),
        ('zone = "-07:00"', "2026-10-30T21:00:00", 0, (1, 10)),
        ('zone = "UTC"', "2026-10-31T03:00:00", 0, (0, 0)),
        # Summer time ends on the first of November.
        ('zone = "America/New_York"', "2026-11-02T23:30:00-05:00", 3, (0, 0)),
        ('zone = "America/New_York"', "2026-11-02T23:30:00", 0, (3, 30)),
    ],
)
def test_days_late_and_the_percent_lost(keys, submitted, extension, expected):
    rule = parse_rubric(f"[late]\n{DUE}{keys}").late
    assert lateness(rule, datetime.fromisoformat(submitted), extension)[:2] == expected


def test_a_late_student_is_told_both_times_and_the_cost():
    rule = parse_rubric('[late]\ndue = 2026-10-12T23:59:00\nzone = "America/New_York"\npercent_a_day = 7.5').late
    assert lateness(rule, datetime(2026, 10, 15, 12, tzinfo=timezone.utc), 1).sentence == (
        "2 days late: handed in 2026-10-15 08:00 EDT, and due 2026-10-13 23:59 EDT with your extension of 1 day. "
        "At 7.5% a day that costs 15%."
    )
    assert lateness(rule, None) == lateness(LateRule(), datetime(2100, 1, 1)) == (0, 0, "")


def test_a_parts_own_due_time_stands_for_the_common_one_and_reads_back():
    early = "[p1-1]\ndue = 2026-10-01T12:00:00Z\n"
    both, alone = parse_rubric(f"{early}[late]\n{DUE}"), parse_rubric(f"{early}[late]\npercent_a_day = 10")
    assert [both.late_rule(name).due.day for name in ("P1-1", "P1-2")] == [1, 30]
    assert (alone.late_rule("P1-1").percent_a_day, alone.late_rule("P1-2").due) == (10, None)
    assert [parse_rubric(rubric_text(each)) for each in (both, alone)] == [both, alone]
    with pytest.raises(InputError, match=r"p1-1\.due has no zone"):
        parse_rubric(early.replace("Z", ""))


@pytest.mark.parametrize(
    ("days", "extension", "expected"),
    [(0, 0, (0, 0)), (0.1, 0, (1, 10)), (2, 2, (0, 0)), (2.2, 1.2, (1, 10)), (3, 0, (3, 100)), (3, 1, (2, 20))],
)
def test_days_that_staff_give_are_charged_like_those_of_the_clock(days, extension, expected):
    rule = parse_rubric(f"[late]\n{DUE}cutoff_days = 2").late
    assert lateness_of_days(rule, days, extension)[:2] == expected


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
        assert list(MineFields(mines=16).drawn(seed, start, stop))[: 8 - start] == smallest[start:]
        assert list(MineFields(densities=(0.25, 0.5)).drawn(seed, start, stop))[: 8 - start] == below[start:]


def test_fields_do_not_depend_on_where_a_batch_starts():
    fields = MineFields(densities=(0.25, 0.5, 0.1))
    assert list(fields.drawn(7, 0, 2100))[1023:] == list(fields.drawn(7, 1023, 2100))


def test_fields_in_files(tmp_path):
    path, rubric = tmp_path / "fields", parse_rubric("")
    path.write_text("*.......\r\n" + "........\r\n" * 7, encoding="utf-16")
    assert read_fields(rubric, [str(path)]) == (1,)
    path.write_text(f"# two\n0x{3:016x}\n\n{'.' * 63}*\n")
    assert read_fields(rubric, path=path) == (3, 1 << 63)
    path.write_text(f"0x{3:016x}\n0x3\n")
    with pytest.raises(InputError, match="line 2: a field in hex"):
        read_fields(rubric, path=path)
