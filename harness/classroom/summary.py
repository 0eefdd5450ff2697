"""What staff read when a class is done."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from statistics import fmean, median

from harness.classroom import pins
from harness.classroom.cases import SAME, TITLES
from harness.classroom.folder import CANVAS
from harness.classroom.grades import EXCLUDED, EXCUSED, HELD, Grade
from harness.classroom.overview import Overview, racers
from harness.classroom.similar import last_search
from harness.intake.downloads import ANONYMOUS_ID
from harness.intake.submission import MOST_NAMED, listed
from harness.model.parts import NOT_GRADED
from harness.model.scores import STYLE
from harness.reports import wording
from harness.support.confinement import REFUSAL
from harness.support.text import one_line, plural

_BANDS, _LONGEST_BAR, _WIDTH = 10, 40, 116
_FASTEST_SHOWN = 5


def summary_text(overview: Overview, remarks: Sequence[str]) -> str:
    faults = [f"  {count:>5,}  {name} {kind}" for (name, kind), count in overview.common_faults]
    sections = [
        list(_distribution(overview)),
        ["Common faults, by students:", *faults] if faults else [],
        list(_fastest(overview)),
        list(map(one_line, remarks)),
        list(_attention(overview)),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def remarks_on(overview: Overview) -> Iterator[str]:
    """Sentences about the terms of the class."""
    rubric, state, grades = overview.course.rubric, overview.state, overview.grades
    handed_in = [
        kind for kind in rubric.kinds if any(kind.name in each.parts and each.parts[kind.name].file for each in grades)
    ]
    layouts = f"Layout: {', '.join(state.layouts)}. " if state.layouts else ""
    roster = f" Roster: {state.roster_name}." if state.roster_name else ""
    yield f"{layouts}Parts: {', '.join(overview.course.parts)}.{roster}"
    if any(kind.field_type for kind in handed_in):
        yield f"Rules: {rubric.rules}. Trials: {rubric.trials:,}."
    if any(kind.race for kind in handed_in):
        race = pins.race_of(rubric)
        origin = "the rubric's" if race.baseline == state.least_baseline else "the mean of the fastest"
        yield f"{race.figure.capitalize()} baseline: {wording.figure(race.baseline)}, {origin}."
        mean_now = pins.mean_of_fastest([figure for figure, _ in racers(grades, rubric)], rubric)
        if (afresh := pins.baseline_of(rubric, state.least_baseline, mean_now)) != race.baseline:
            yield f"That is pinned: --rebaseline would make it {wording.figure(afresh)}."
    untimed = sum(any(part.file for part in each.parts.values()) and not each.has_times for each in grades)
    if rubric.late.due and untimed:
        yield f"The late rule takes nothing from {plural(untimed, 'student')}, whose download gives no times."
    roster_system = overview.roll.roster.system if overview.roll.roster else ""
    if "canvas" in (*state.layouts, roster_system) and (rubric.late.due or any(each.late for each in grades)):
        yield "If the course has a late policy in Canvas, Canvas deducts that again from the grades that you import."
    if anonymous := sum(each.who.layout == ANONYMOUS_ID for each in grades):
        yield f"{CANVAS} leaves out {plural(anonymous, 'anonymous student')}, whose ids Canvas cannot import."
    if not (state.assignment or roster_system) and {"canvas", "folders"} >= set(state.layouts):
        yield f'{CANVAS} would make a new assignment in Canvas. Name yours with --assignment "Title (id)".'
    if waiting := [each.who.id for each in grades if each.status == NOT_GRADED and each.is_adjusted]:
        yield f"Adjustments count only once these are graded: {listed(waiting)}."
    if overview.lost_ids:
        yield (
            f"The decisions about {listed(overview.lost_ids)} apply to nobody, since the class has no such id now. "
            "If the student has another id, decide again under that."
        )
    if state.known_origins:
        yield f"Programs are also compared with those of {listed(state.known_origins)}."
    yield from last_search(overview.course.folder).problems
    yield from state.sheet_remarks


def shown_total(grade: Grade) -> str:
    return grade.status.replace("-", " ") if grade.total is None else wording.points(grade.total)


def moved_lines(grades: Sequence[Grade], before: Mapping[str, float | None]) -> list[str]:
    def shown(total: float | None) -> str:
        return "not graded" if total is None else wording.points(total)

    moved = [
        f"  {grade.label}: {shown(before[grade.who.id])} -> {shown_total(grade)}"
        for grade in grades
        if grade.who.id in before and shown(before[grade.who.id]) != shown(grade.total)
    ]
    lines = [f"{plural(len(moved), 'total')} moved since the last run:", *moved] if moved else ["No total moved."]
    if new := [grade.label for grade in grades if grade.who.id not in before]:
        lines.append(f"New: {listed(new)}.")
    return lines


def _distribution(overview: Overview) -> Iterator[str]:
    grades, totals, most = overview.grades, overview.totals, overview.course.max_points
    statuses, late = Counter(grade.status for grade in grades), sum(bool(grade.late) for grade in grades)
    others = "".join(f", {statuses[status]:,} {status}" for status in (HELD, EXCUSED, EXCLUDED) if statuses[status])
    counted = f"{len(totals):,} graded, {statuses[NOT_GRADED]:,} not, {late:,} late{others}"
    yield f"{plural(len(grades), 'student')}: {counted}."
    if not totals or not most:
        return
    figures = {"median": median(totals), "mean": fmean(totals), "lowest": min(totals), "highest": max(totals)}
    yield f"Out of {most:g}: {', '.join(f'{name} {wording.points(value)}' for name, value in figures.items())}."
    counts = Counter(min(_BANDS, int(round(total, 2) * _BANDS / most)) for total in totals)
    for band in range(_BANDS, -1, -1):
        low, high = (most * edge / _BANDS for edge in (band, band + 1))
        bar = "#" * -(-_LONGEST_BAR * counts[band] // max(_LONGEST_BAR, *counts.values()))
        span = f"{low:g} and up" if band == _BANDS else f"{low:g} to {high:g}"
        yield f"  {span:>14} {counts[band]:>5,} {bar}".rstrip()


def _fastest(overview: Overview) -> Iterator[str]:
    rubric = overview.course.rubric
    kind, race = pins.racing_kind(rubric), pins.race_of(rubric)
    fastest = racers(overview.grades, rubric)[: race.fastest or _FASTEST_SHOWN]
    if kind and fastest:
        names = list(dict.fromkeys([race.figure, *kind.baselines]))
        yield "Fastest of the programs that solved every trial:"
        yield "  " + "".join(f"{name:>10}" for name in names)
        for _, grade in fastest:
            figures = grade.parts[kind.name].figures
            yield "  " + "".join(f"{wording.figure(figures[name]):>10}" for name in names) + f"  {grade.label}"


def _attention(overview: Overview) -> Iterator[str]:
    if not overview.cases:
        yield "Nothing needs a person."
        return
    labels = {grade.who.id: grade.label for grade in overview.grades}
    yield f"Needs a person ({plural(overview.students_with_cases, 'student')}):"
    for kind, group in groupby(overview.cases, lambda case: case.kind):
        yield f"  {TITLES[kind]}:"
        if kind == STYLE:
            # At first this is the whole class, which must not bury the other cases.
            ids: dict[str, list[str]] = {}
            for case in group:
                ids.setdefault(case.part, []).append(one_line(case.student))
            for part, each in ids.items():
                yield from textwrap.wrap(
                    f"{part}: {', '.join(each)}", _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 6,
                    break_long_words=False, break_on_hyphens=False,
                )  # fmt: skip
        else:
            refused: dict[str, list[str]] = {}
            for case in group:
                if (cause := case.message.removeprefix(f"{case.part}: ")).startswith(REFUSAL):
                    # One cause, and one cure, for the whole class.
                    refused.setdefault(cause, []).append(case.student)
                    continue
                # A case about similar programs names its first students itself.
                owner = f"{labels[case.student]}: " if case.student and kind != SAME else ""
                everyone = f". All ids: {', '.join(case.students)}" if case.students[MOST_NAMED:] else ""
                yield one_line(f"    {owner}{case.message}{everyone}")
            for cause, students in refused.items():
                yield f"    {plural(len(set(students)), 'student')}: {cause}"
