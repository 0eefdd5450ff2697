"""The rules of docs/class.md for a term with two parts. It imports nothing of the product.

A term is a list of entries, and `Term.expected` says what a student's cell may hold. Where the manual leaves a choice,
the model allows each reading of it.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import product
from math import ceil
from typing import NamedTuple

PARTS = {"P1-1": "P1-1.py", "P1-2": "P1-2.asm"}
RANKS = {"P1-1.py": ("P1-1", 2), "P1-2.asm": ("P1-2", 2), "scratch.asm": ("P1-2", 1), "P1-2.pdf": ("P1-2", 0)}
STAND_INS = ("score", "excuse", "exclude")
DUE = datetime(2026, 10, 12, 23, 59)
PERCENT_A_DAY, CUTOFF_DAYS = 10, 3


class Rubric(NamedTuple):
    seed: int = 5
    correct_points: int = 25
    cap: int = 500
    # Of P1-2.
    style_points: int = 0
    has_late_rule: bool = False
    # How many days before P1-2 the other part is due.
    days_apart: int = 0

    def due(self, part):
        return DUE - timedelta(self.days_apart if part == "P1-1" else 0)


class File(NamedTuple):
    time: datetime
    student: str
    name: str
    program: str

    @property
    def part(self):
        return RANKS[self.name][0]

    @property
    def rank(self):
        return RANKS[self.name][1]


class Row(NamedTuple):
    student: str
    part: str
    points: float
    percent: float


@dataclass
class Entry:
    kind: str
    value: object = None
    student: str = ""
    part: str = ""
    # The files that had been handed in, and those that may have counted for P1-2, when the entry was made.
    seen: frozenset = frozenset()
    counted: frozenset = frozenset()
    # The entries of one command share a number.
    number: int = 0


@dataclass
class Expected:
    # What the cell may hold if it is filled.
    cells: set = field(default_factory=set)
    # The questions that must hold the student, and those that may.
    holds: set = field(default_factory=set)
    doubts: set = field(default_factory=set)


class Pick(NamedTuple):
    """A program that may count for a part, and the file that says how late it is."""

    program: str | None
    file: File | None


class Term:
    def __init__(self, entries, is_timed, score):
        """`score(part, program, rubric)` is what a program earns by itself. Canvas's files are not timed."""
        self.entries, self.is_timed, self.score = entries, is_timed, score
        self.undone = set()
        for entry in reversed(entries):
            if entry.kind == "undo" and entry.number not in self.undone:
                self.undone.add(entry.value)
        self.live = [entry for entry in entries if entry.number not in self.undone]
        # An entry of the rubric holds only the keys that it changed.
        self.rubric = Rubric(
            **{key: each.value[key] for each in self.live if each.kind == "rubric" for key in each.value}
        )
        self.roster = self.last("roster").value
        self.files = frozenset(file for entry in self.live if entry.kind == "download" for file in entry.value)
        self.sheets = {entry.value[0]: entry for entry in self.live if entry.kind == "sheet"}
        self.students = sorted({*self.roster, *(file.student for file in self.files)})

    def last(self, *kinds, student="", part=""):
        fitting = (each for each in self.live if each.kind in kinds and each.student == student)
        return next((each for each in reversed(list(fitting)) if not part or each.part in ("", part)), None)

    def files_of(self, student, part=None):
        return sorted(file for file in self.files if file.student == student and part in (None, file.part))

    def rows(self, student):
        return [(entry, row) for entry in self.sheets.values() for row in entry.value[1] if row.student == student]

    def earns(self, part, program):
        return self.score(part, program, self.rubric) if program else 0

    def is_marked_late(self, file):
        return not self.is_timed and file.time > DUE

    def first_time(self, file):
        return min(each for each in [file, *self.files_of(file.student, file.part)] if each.program == file.program)

    def days_late(self, file):
        if not self.is_timed:
            said = self.last("late", student=file.student)
            return int(self.is_marked_late(file) and not (said and said.value == "0" and file in said.seen))
        if not self.rubric.has_late_rule:
            return 0
        extension = self.last("extend", student=file.student, part=file.part)
        due = self.rubric.due(file.part) + timedelta(extension.value if extension else 0)
        return max(0, ceil((file.time - due) / timedelta(1)))

    def share_kept(self, file):
        days = self.days_late(self.first_time(file)) if file else 0
        if days and not self.is_timed:
            said = self.last("late", student=file.student)
            if said and said.value.endswith("%"):
                return 1 - float(said.value[:-1]) / 100
            days = int(said.value) if said and self.rubric.has_late_rule else 0
        return 0 if days > CUTOFF_DAYS else 1 - days * PERCENT_A_DAY / 100

    def contenders(self, student, part):
        """Of the files with the best name, the newest for each degree of lateness."""
        files = self.files_of(student, part)
        best = [file for file in files if file.rank == max(each.rank for each in files)]
        is_charged = self.rubric.has_late_rule or self.last("late", student=student)
        newest = {self.days_late(file) if is_charged else 0: file for file in best}
        return [Pick(file.program, file) for file in sorted(newest.values())] or [Pick(None, None)]

    def total(self, student, picks, style, is_adjusted=True):
        rows = [row for _, row in self.rows(student)] if is_adjusted else []

        def adjusted(points, part):
            own = [row for row in rows if row.part == part]
            points = max(0, points + sum(row.points for row in own))
            return max(0, points * (1 + sum(row.percent for row in own) / 100))

        parts = [
            adjusted(self.earns(part, pick.program) + (style if part == "P1-2" else 0), part)
            for part, pick in zip(PARTS, picks, strict=True)
        ]
        capped, room = 0, self.rubric.cap
        for share, points in sorted(zip((self.share_kept(pick.file) for pick in picks), parts, strict=True))[::-1]:
            capped, room = capped + share * min(points, room), max(0, room - points)
        return min(self.rubric.cap, adjusted(capped, ""))

    def natural_picks(self, student):
        """The best pairs of files, with and without the sheets' rows. Ties are all allowed."""
        pairs, best = list(product(*(self.contenders(student, part) for part in PARTS))), set()
        for is_adjusted in (True, False):
            worth = {pair: self.total(student, pair, self.rubric.style_points, is_adjusted) for pair in pairs}
            best |= {pair for pair in pairs if worth[pair] > max(worth.values()) - 1e-6}
        if not self.is_timed and not self.rubric.has_late_rule:
            best.add(pairs[-1])
        return best

    def picks(self, student):
        natural, chosen = self.natural_picks(student), self.last("attempt", "fix", student=student)
        if not chosen or (chosen.kind == "attempt" and chosen.value not in self.files):
            return natural
        if chosen.kind == "attempt":
            seconds = {Pick(chosen.value.program, chosen.value)}
        else:
            replaced = {pick.file for pick in chosen.counted} | {second.file for _, second in natural}
            seconds = {Pick(chosen.value, file) for file in replaced}
        return {(first, second) for first, _ in natural for second in seconds}

    def ask_about_new_work(self, expected, decision, student, part=None, is_sure=True):
        kept = self.last("keep", student=student)
        since = kept if kept and kept.number > decision.number else decision
        earlier = [each for each in self.entries if each.kind == "download" and each.number < since.number]
        ever = {file for each in earlier for file in each.value if file.student == student}
        still = {file for each in earlier if each.number not in self.undone for file in each.value}
        for file in self.files_of(student):
            if file not in still & since.seen:
                is_new = all(each.time < file.time and each.program != file.program for each in ever)
                is_new = is_new and file.rank == 2 and part in (None, file.part) and self.share_kept(file) == 1
                (expected.holds if is_new and is_sure else expected.doubts).add("newer attempt")

    def ask_about_files(self, expected, student, part, picks):
        files, chosen = self.files_of(student, part), self.last("attempt", "fix", student=student)
        if chosen and part == "P1-2":
            is_gone = chosen.kind == "attempt" and chosen.value not in self.files
            self.ask_about_new_work(expected, chosen, student, part, is_sure=not is_gone)
            if is_gone:
                expected.doubts.add("the chosen attempt was undone")
            return
        named = [file for file in files if file.rank == 2]
        zeros = [pick for pick in self.contenders(student, part) if not self.earns(part, pick.program)]
        for zero in zeros:
            scored = [file for file in named if file.time < zero.file.time and self.earns(part, file.program)]
            if scored:
                is_sure = picks == {zero} and any(map(self.share_kept, scored))
                (expected.holds if is_sure else expected.doubts).add("which attempt")

    def ask_about_lateness(self, expected, student, pairs):
        late = [file for file in self.files_of(student) if self.is_marked_late(file)]
        said = self.last("late", student=student)
        if said and not said.seen >= set(late):
            expected.doubts.add("late")
        if not late or not self.rubric.has_late_rule:
            return
        answers = [entry for entry, row in self.rows(student) if row.percent < 0]
        if said and said.seen >= set(late):
            return

        def is_costly(part, pick):
            return pick.file and self.is_marked_late(self.first_time(pick.file)) and self.earns(part, pick.program)

        is_sure = not said and not answers and all(any(map(is_costly, PARTS, pair)) for pair in pairs)
        (expected.holds if is_sure else expected.doubts).add("late")

    def styles(self, expected, student, seconds):
        """The points for style that may count."""
        if not self.rubric.style_points:
            return {0}
        award, programs = self.last("style", student=student), {pick.program for pick in seconds}
        if programs == {None}:
            return {0, award.value} if award else {0}
        is_sure = all(pick.program not in (None, "pdf") and self.share_kept(pick.file) for pick in seconds)
        # The cap may leave style nothing to change.
        is_sure = is_sure and self.rubric.cap > 100
        if not award:
            (expected.holds if is_sure else expected.doubts).add("style")
            return {0}
        reviewed = {pick.program for pick in award.counted}
        if len(reviewed | programs) > 1:
            (expected.holds if is_sure and not reviewed & programs else expected.doubts).add("review again")
        return {award.value} if is_sure else {0, award.value}

    def ask_about_owners(self, expected, student):
        for other in {entry.student for entry in self.live if entry.kind == "fix"} - set(self.roster):
            expected.doubts.add(f"the fix for {other} matches nobody")
        for other in set(self.students) - set(self.roster):
            standing = self.last(*STAND_INS, student=other)
            if standing and standing.kind == "exclude":
                self.ask_about_new_work(expected, standing, other, is_sure=False)
            else:
                (expected.doubts if self.last("fix", student=student) else expected.holds).add("held")

    def downloads_of(self, file):
        return [entry.value for entry in self.live if entry.kind == "download" and file in entry.value]

    def is_strange(self, download):
        return all(file.rank < 2 for file in download)

    def expected(self, student):
        expected, files = Expected(), self.files_of(student)
        if standing := self.last(*STAND_INS, student=student):
            if standing.kind == "exclude":
                return Expected(holds={"excluded"})
            expected.cells.add("EX" if standing.kind == "excuse" else standing.value)
            self.ask_about_new_work(expected, standing, student)
            return expected

        pairs = self.picks(student)
        styles = self.styles(expected, student, {second for _, second in pairs})
        expected.cells = {self.total(student, pair, style) for pair in pairs for style in styles}
        for place, part in enumerate(PARTS):
            self.ask_about_files(expected, student, part, {pair[place] for pair in pairs})
        self.ask_about_lateness(expected, student, pairs)
        for entry, row in self.rows(student):
            if row.part and row.points:
                self.ask_about_new_work(expected, entry, student, is_sure=False)
                if self.last("fix", "attempt", student=student):
                    expected.doubts.add("points for another file")
        if not files:
            self.ask_about_owners(expected, student)
        strange = [file for file in files if all(map(self.is_strange, self.downloads_of(file)))]
        counts = [any(pick.file in strange for pick in pair) for pair in pairs]
        if any(counts) or (strange and strange == list(files)):
            is_sure = all(counts) and not self.last("keep", student=student)
            (expected.holds if is_sure else expected.doubts).add("other assignment")
        return expected
