"""What staff read when a class is done."""

import shlex
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from statistics import fmean, median

from harness.classroom.copies.programs import known_in
from harness.classroom.decisions.settings import Roster
from harness.classroom.exports.overview import Overview
from harness.classroom.grades.baseline import baseline_afresh, fixed_baseline, race_of, racers, racing_kinds, raised_to
from harness.classroom.grades.cases import CASE_KINDS, SAME, Case
from harness.classroom.grades.grade import EXCLUDED, EXCUSED, HELD
from harness.classroom.store.folder import CANVAS
from harness.classroom.store.log import last_of
from harness.intake.downloads import ANONYMOUS_ID
from harness.intake.submission import MOST_NAMED, listed
from harness.model.kind import Kind
from harness.model.parts import GRADED, NOT_GRADED
from harness.model.scores import STYLE
from harness.reports import wording
from harness.support.confinement import REFUSAL
from harness.support.text import one_line, plural, table_row

_BANDS, _LONGEST_BAR, _WIDTH = 10, 40, 116
_FASTEST_SHOWN = 5
# With more held students than this for one reason, only their ids are given.
_MOST_HELD_IN_FULL = 8


def summary_text(overview: Overview, remarks: Sequence[str], folder: str = "DIR") -> str:
    """The summary of a class. `folder` is the name to use in the commands that it suggests."""
    faults = [table_row((7,), f"{count:,}", f"{name} {kind}") for (name, kind), count in overview.common_faults]
    sections = [
        list(_distribution(overview)),
        ["Common faults, by students:", *faults] if faults else [],
        *(list(_fastest(overview, kind)) for kind in racing_kinds(overview.course.rubric)),
        list(map(one_line, remarks)),
        list(_attention(overview)),
        list(_held(overview, folder)),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def remarks_on(overview: Overview) -> Iterator[str]:
    """Sentences about the settings of the class."""
    course, state, grades = overview.course, overview.state, overview.grades
    rubric, given = course.rubric, last_of(state.settings, Roster)
    handed_in = [
        kind for kind in rubric.kinds if any(kind.name in each.parts and each.parts[kind.name].file for each in grades)
    ]
    layouts = sorted({name for each in state.downloads for name in each.layouts})
    roster = f" Roster: {given.name}." if given else ""
    yield f"Layout: {', '.join(layouts)}. " * bool(layouts) + f"Parts: {', '.join(course.parts)}.{roster}"
    if any(kind.field_type for kind in handed_in):
        yield f"Rules: {rubric.rules}. Trials: {rubric.trials:,}."
    yield from (line for kind in handed_in if kind.race for line in _on_the_baseline(overview, kind))
    roster_system = overview.roll.roster.system if overview.roll.roster else ""
    if "canvas" in (*layouts, roster_system) and (rubric.has_late_rule or any(each.late for each in grades)):
        yield "If the course has a late policy in Canvas, Canvas deducts that again from the grades that you import."
    if "moodle" in layouts and roster_system == "moodle":
        yield "In Moodle, import the grades before you upload the feedback."
    if anonymous := sum(each.who.layout == ANONYMOUS_ID for each in grades):
        yield f"{CANVAS} leaves out {plural(anonymous, 'anonymous student')}, whose ids Canvas cannot import."
    if not (course.assignment or roster_system) and {"canvas", "folders"} >= set(layouts):
        yield f'{CANVAS} would make a new assignment in Canvas. Name yours with --assignment "Title (id)".'
    if waiting := [each.who.id for each in grades if each.status == NOT_GRADED and each.is_adjusted]:
        yield f"Adjustments count only once these are graded: {listed(waiting)}."
    if state.lost_ids:
        yield (
            f"The decisions about {listed(state.lost_ids)} apply to nobody, since the class has no such id now. "
            "If the student has another id, decide again under that."
        )
    if origins := known_in(state).origins:
        yield f"Programs are also compared with those of {listed(origins)}."
    yield from overview.search.problems
    if sheets := [each for each in state.sheets.values() if each.rows]:
        yield f"Sheets: {', '.join(each.name for each in sheets)}."
        yield from (remark for each in sheets for remark in each.remarks)


def _on_the_baseline(overview: Overview, kind: Kind) -> Iterator[str]:
    rubric, race = overview.state.plain_rubric, race_of(kind)
    plain = rubric.kind(kind.name)
    origin = "the rubric's" if race.baseline == race_of(plain).baseline else "the mean of the fastest"
    yield f"{race.figure.capitalize()} baseline{_of(kind, overview)}: {wording.figure(race.baseline)}, {origin}."
    fixed = fixed_baseline(plain, rubric, overview.state.settings)
    afresh = race_of(raised_to(plain, baseline_afresh(overview.grades, plain, rubric))).baseline
    if race.fastest and not (fixed and fixed.mean):
        yield f"It can still rise, once {plural(race.fastest, 'program')} solve every trial."
    elif afresh != race.baseline:
        yield f"That is pinned: --rebaseline would make it {wording.figure(afresh)}."


def _of(kind: Kind, overview: Overview) -> str:
    return f" of {kind.name}" if racing_kinds(overview.course.rubric)[1:] else ""


def release_command(case: Case, folder: str, is_for_many: bool = False) -> str:
    """The command that answers a case which holds its student, or all cases of its kind."""
    kind = CASE_KINDS[case.kind]
    whom = f"--case {shlex.quote(case.kind)}" if is_for_many else shlex.quote(case.student)
    part = f" --part {case.part}" if case.part and not is_for_many and kind.is_by_part else ""
    return one_line(
        f"msweep decide {shlex.quote(folder)} {whom} {kind.answer}{part}; or {kind.or_else}".removesuffix("; or ")
    )


def _distribution(overview: Overview) -> Iterator[str]:
    grades, totals, most = overview.grades, overview.totals, overview.course.max_points
    statuses, late = Counter(grade.status for grade in grades), sum(bool(grade.late) for grade in grades)
    others = "".join(f", {statuses[status]:,} {status}" for status in (HELD, EXCUSED, EXCLUDED) if statuses[status])
    counted = f"{statuses[GRADED]:,} graded, {statuses[NOT_GRADED]:,} not, {late:,} late{others}"
    yield f"{plural(len(grades), 'student')}: {counted}."
    if not totals or not most:
        return
    figures = {"median": median(totals), "mean": fmean(totals), "lowest": min(totals), "highest": max(totals)}
    held = ", with the held as they stand" * bool(statuses[HELD])
    yield f"Out of {most:g}{held}: {', '.join(f'{name} {wording.points(value)}' for name, value in figures.items())}."
    counts = Counter(min(_BANDS, int(round(total, 2) * _BANDS / most)) for total in totals)
    for band in range(_BANDS, -1, -1):
        low, high = (most * edge / _BANDS for edge in (band, band + 1))
        bar = "#" * -(-_LONGEST_BAR * counts[band] // max(_LONGEST_BAR, *counts.values()))
        span = f"{low:g} and up" if band == _BANDS else f"{low:g} to {high:g}"
        yield "  " + table_row((14, 5, 0), span, f"{counts[band]:,}", bar).rstrip()


def _fastest(overview: Overview, kind: Kind) -> Iterator[str]:
    race = race_of(kind)
    if fastest := racers(overview.grades, kind)[: race.fastest or _FASTEST_SHOWN]:
        names = list(dict.fromkeys([race.figure, *kind.baselines]))
        yield f"Fastest of the programs{_of(kind, overview)} that solved every trial:"
        widths = [10] * len(names)
        yield "  " + table_row(widths, *names, gap="")
        for _, grade in fastest:
            figures = grade.parts[kind.name].figures
            yield "  " + table_row(widths, *(wording.figure(figures[name]) for name in names), grade.label, gap="")


def _attention(overview: Overview) -> Iterator[str]:
    cases = [case for case in overview.cases if not case.holds]
    if not overview.cases:
        yield "Nothing needs a person."
    elif cases:
        yield f"Needs a person ({plural(len({each for case in cases for each in case.students} - {''}), 'student')}):"
    for kind, group in groupby(cases, lambda case: case.kind):
        yield f"  {CASE_KINDS[kind].title}:"
        own = list(group)
        yield from _ids_by_part(own) if kind == STYLE else _in_full(own, overview)


def _held(overview: Overview, folder: str) -> Iterator[str]:
    if held := sum(grade.status == HELD for grade in overview.grades):
        yield f"Held, and so left out of the upload ({plural(held, 'student')}):"
    for kind, group in groupby((case for case in overview.cases if case.holds), lambda case: case.kind):
        cases = list(group)
        students = {case.student for case in cases}
        yield f"  {CASE_KINDS[kind].title}:"
        is_short = kind == STYLE or len(students) > _MOST_HELD_IN_FULL
        yield from _ids_by_part(cases) if is_short else _in_full(cases, overview)
        if len(students) == 1:
            yield f"    To settle it: {release_command(cases[0], folder)}."
        else:
            yield f"    To settle one: {release_command(cases[0], folder)}."
            if CASE_KINDS[kind].is_for_many:
                yield f"    To settle all: {release_command(cases[0], folder, True).partition('; or ')[0]}"


def _ids_by_part(cases: Iterable[Case]) -> Iterator[str]:
    """Lists only the ids, by part, for a case that the whole class may have, so that it does not bury the others."""
    ids: dict[str, list[str]] = {}
    for case in cases:
        ids.setdefault(case.part, []).append(one_line(case.student))
    for part, each in ids.items():
        yield from textwrap.wrap(
            f"{part}: " * bool(part) + ", ".join(each), _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 6,
            break_long_words=False, break_on_hyphens=False,
        )  # fmt: skip


def _in_full(cases: Iterable[Case], overview: Overview) -> Iterator[str]:
    refused: dict[str, set[str]] = {}
    for case in cases:
        if (cause := case.message.removeprefix(f"{case.part}: ")).startswith(REFUSAL):
            # One cause, and one cure, for the whole class.
            refused.setdefault(cause, set()).add(case.student)
            continue
        # A case about similar programs names its first students itself.
        owner = f"{overview.by_id[case.student].label}: " if case.student and case.kind != SAME else ""
        everyone = f". All ids: {', '.join(case.students)}" if case.students[MOST_NAMED:] else ""
        yield one_line(f"    {owner}{case.message}{everyone}")
    for cause, students in refused.items():
        yield f"    {plural(len(students), 'student')}: {cause}"
