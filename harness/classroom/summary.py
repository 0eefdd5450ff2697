"""What staff read when a class is done."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median

from harness.classroom.likeness import bundled_shapes
from harness.classroom.marking import NOT_GRADED_NOTE, OTHER_SCORE, OWN_HEADER_NOTE, WRONG_SEED_NOTE, Mark
from harness.classroom.pins import race_of, racing_kind
from harness.intake.submission import AMBIGUOUS, MISNAMED, MISSING, UNUSABLE, Note, listed
from harness.model.rubric import Rubric
from harness.reports import wording
from harness.support.text import one_line, plural

SAME, KEPT = "same code", "kept"

_TITLES = {
    NOT_GRADED_NOTE: "Not graded; the next run tries again",
    UNUSABLE: "Files that cannot be used",
    MISSING: "Missing files",
    AMBIGUOUS: "Ambiguous files; the file column of --adjust picks another",
    MISNAMED: "Misnamed files, graded all the same",
    OWN_HEADER_NOTE: "Needs a header of the student's own, and only one file is built",
    WRONG_SEED_NOTE: "Seeds its random numbers otherwise than the handout says",
    OTHER_SCORE: "A higher score under other terms",
    SAME: "The same code once comments and names are ignored",
    KEPT: "Not in this download, and kept from an earlier one",
}
_BANDS, _LONGEST_BAR = 10, 40
_MOST_FAULTS = 8
# A few have probably left the course. More mean a download of the late students alone.
_MOST_KEPT_BY_NAME = 10


def note_copies(marks: Sequence[Mark]) -> None:
    sharing = defaultdict(list)
    for mark in marks:
        for name, part in mark.parts.items():
            if part.shape:
                sharing[name, part.shape].append(mark)
    for (name, shape), group in sharing.items():
        bundled = bundled_shapes().get(shape)
        labels = [mark.label for mark in group]
        for position, mark in enumerate(group):
            if bundled:
                mark.notes.append(Note(SAME, f"{name} equals the bundled {bundled}", name))
            elif others := labels[:position] + labels[position + 1 :]:
                mark.notes.append(Note(SAME, f"{name} equals that of {listed(others)}", name))


def summary_text(marks: Sequence[Mark], rubric: Rubric, remarks: Sequence[str], strays: Sequence[str]) -> str:
    sections = [
        list(_distribution(marks)),
        list(_common_faults(marks)),
        list(_fastest(marks, rubric)),
        list(map(one_line, remarks)),
        list(_attention(marks, strays)),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def moved_lines(marks: Sequence[Mark], before: Mapping[str, float | None]) -> list[str]:
    def shown(total: float | None) -> str:
        return "not graded" if total is None else wording.points(total)

    moved = [
        f"  {mark.label}: {shown(before[mark.id])} -> {shown(mark.total)}"
        for mark in marks
        if mark.id in before and shown(before[mark.id]) != shown(mark.total)
    ]
    lines = [f"{plural(len(moved), 'total')} moved since the last run:", *moved] if moved else ["No total moved."]
    if new := [mark.label for mark in marks if mark.id not in before]:
        lines.append(f"New: {listed(new)}.")
    return lines


def _distribution(marks: Sequence[Mark]) -> Iterator[str]:
    totals = [mark.total for mark in marks if mark.total is not None]
    late = sum(bool(mark.late) for mark in marks)
    yield f"{plural(len(marks), 'student')}: {len(totals):,} graded, {len(marks) - len(totals):,} not, {late:,} late."
    most = max(mark.max_points for mark in marks)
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


def _common_faults(marks: Sequence[Mark]) -> Iterator[str]:
    counts = Counter((name, kind) for mark in marks for name, part in mark.parts.items() for kind in part.faults)
    if counts:
        yield "Common faults, by students:"
    for (name, kind), count in counts.most_common(_MOST_FAULTS):
        yield f"  {count:>5,}  {name} {kind}"


def _fastest(marks: Sequence[Mark], rubric: Rubric) -> Iterator[str]:
    kind, race = racing_kind(rubric), race_of(rubric)
    if not kind:
        return
    parts = [(mark.parts[kind.name].figures, mark) for mark in marks if kind.name in mark.parts]
    correct = [(part.figures, mark) for part, mark in parts if part.passed]
    names = list(dict.fromkeys([race.figure, *kind.baselines]))
    if correct:
        yield "Fastest of the programs that solved every trial:"
        yield "  " + "".join(f"{name:>10}" for name in names)
    for figures, mark in sorted(correct, key=lambda entry: entry[0][race.figure] or 0)[: race.fastest or 5]:
        yield "  " + "".join(f"{wording.figure(figures[name]):>10}" for name in names) + f"  {mark.label}"


def _attention(marks: Sequence[Mark], strays: Sequence[str]) -> Iterator[str]:
    titles = dict(_TITLES)
    if (kept := sum(note.kind == KEPT for mark in marks for note in mark.notes)) > _MOST_KEPT_BY_NAME:
        yield f"{titles.pop(KEPT)}: {plural(kept, 'student')}."
    count = sum(any(note.kind in titles for note in mark.notes) for mark in marks)
    if not count and not strays:
        yield "Nothing needs a person."
        return
    yield f"Needs a person ({plural(count, 'student')}):"
    for kind, title in titles.items():
        if found := [(mark, note) for mark in marks for note in mark.notes if note.kind == kind]:
            yield f"  {title}:"
            yield from (f"    {mark.label}: {one_line(note.message)}" for mark, note in found)
    if strays:
        yield "  Files that belong to no student, and were not read:"
        yield from (f"    {one_line(stray)}" for stray in strays)
