"""Random terms, played through the command line and held to term_model.py after every step.

MSWEEP_TERMS=200 plays more of them, and MSWEEP_TERMS=37:38 plays only term 37.
"""

import json
import os
import re
import shutil
import signal
import sys
import traceback
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import cache
from itertools import count, groupby
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness.support.errors import GraderError, InputError
from tests.classes import PDF, PYTHON_SOLVER, call, padded, read_tree, write_tree
from tests.downloads import Attempt, Person, write_download
from tests.harness.classroom.term_model import (
    CUTOFF_DAYS,
    DUE,
    PARTS,
    PERCENT_A_DAY,
    STAND_INS,
    Entry,
    File,
    Row,
    Rubric,
    Term,
)
from tests.rosters import grades_in, write_roster

TERMS = range(*map(int, os.environ.get("MSWEEP_TERMS", "6").split(":")))
STEPS = 24

OUT, UPLOAD = Path("out"), Path("out/upload/gradebook.csv")
CLASS = ("class", "--out", OUT, "--jobs", 1)
NAMES = {"101": "Ann Alpha", "102": "Bob Beta", "103": "Cy Gamma", "104": "Di Delta"}
UNTOUCHED = "0.77"
PROGRAMS = {
    **{"best": padded(2), "good": padded(20), "slow": padded(90), "broken": "not assembly\n"},
    **{"fixed": padded(5), "scratch": "addi $1, $0,\n", "pdf": PDF},
    **{"python": PYTHON_SOLVER, "broken python": "def solver(:\n"},
}
HANDED_IN = {
    "P1-2.asm": (0.75, ["best", "good", "slow", "slow", "broken"]),
    "P1-1.py": (0.35, ["python", "python", "python", "broken python"]),
}
STRAYS = [("scratch.asm", "scratch"), ("P1-2.pdf", "pdf")]
# From P1-2's due time. Each is half a day from any due time, with or without an extension.
DAYS = [-3.5, -2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 4.5]


def rubric_text(rubric):
    text = f"trials = 1\nseed = {rubric.seed}\ncap = {rubric.cap}\n"
    text += f"[p1-2]\nfastest = 0\ncorrect_points = {rubric.correct_points}\nstyle_points = {rubric.style_points}\n"
    if rubric.has_late_rule:
        text += f"[late]\ndue = {DUE.isoformat()}Z\npercent_a_day = {PERCENT_A_DAY}\ncutoff_days = {CUTOFF_DAYS}\n"
        text += f"[p1-1]\ndue = {rubric.due('P1-1').isoformat()}Z\n"
    return text


@cache
def graded_alone(name, program, rubric):
    with TemporaryDirectory() as folder:
        files = write_tree(Path(folder), {name: PROGRAMS[program], "r.toml": rubric_text(rubric)})
        printed = call("grade", files / name, "--rubric", files / "r.toml", "--format", "json", "--jobs", 1)
    return json.loads(printed[printed.index("{") :])["score"]


def score(part, program, rubric):
    return 0 if program == "pdf" else graded_alone(PARTS[part], program, Rubric(rubric.seed, rubric.correct_points))


def outputs():
    return {name: data for name, data in read_tree(OUT).items() if not re.match(r"record\.db|files/|\.", name)}


def assert_outputs_are(expected):
    found = outputs()
    for name in sorted(found.keys() | expected.keys()):
        assert found.get(name) == expected.get(name), name


def last_entry():
    return max(map(int, re.findall(r"^(\d+)\. ", call("log", OUT), re.MULTILINE)))


def is_killed(command, changes):
    """Runs the command in a child, which is killed as it is about to make one change more than `changes`."""
    if not (child := os.fork()):
        made = count()

        def audit(event, arguments):
            is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if (is_write or event in ("os.rename", "os.remove", "sqlite3.connect")) and next(made) == changes:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(audit)
            call(*command)
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return status != 0


class Step(NamedTuple):
    command: tuple
    entry: Entry
    # None where the manual allows a refusal and does not ask for one.
    is_accepted: bool | None = True
    edited_rubric: str = ""
    # What else the command gives.
    beside: tuple = ()


class Staff:
    """Plays one term in the current folder."""

    def __init__(self, seed, tally):
        self.random, self.tally, self.serial = Random(seed), tally, count(1)
        self.layout = ("brightspace", "canvas")[seed % 2]
        self.attempts = [attempt for student in NAMES for attempt in self.history_of(student)]
        self.entries, self.story, self.days_apart = [], [], self.random.choice([0, 2, 2])

    def history_of(self, student):
        for days in sorted(self.random.sample(DAYS, self.random.randint(1, 4))):
            files = [
                (name, self.random.choice(programs))
                for name, (chance, programs) in HANDED_IN.items()
                if self.random.random() < chance
            ]
            yield [File(DUE + timedelta(days), student, *each) for each in files or [self.random.choice(STRAYS)]]

    @property
    def term(self):
        return Term(self.entries, self.layout != "canvas", score)

    def written(self, name, text):
        return write_tree(Path(f"given-{next(self.serial)}"), {name: text}) / name

    # The steps. Each gives None if the term has no use for it now.

    def download(self):
        paths, downloads = [], []
        for _ in range(self.random.choice([1, 1, 2])):
            some = sorted(self.random.sample(self.attempts, self.random.randint(1, 3)), key=lambda a: (a[0].student, a))
            if self.layout == "canvas":
                # Its download has only a student's last attempt.
                some = list({attempt[0].student: attempt for attempt in some}.values())
            people = [
                Person(NAMES[student], int(student), f"u{student}", tuple(map(self.as_handed_in, attempts)))
                for student, attempts in groupby(some, lambda attempt: attempt[0].student)
            ]
            paths.append(write_download(self.layout, f"download-{next(self.serial)}.zip", people))
            downloads.append(Entry("download", set().union(*some)))
        return Step((*CLASS, *paths), downloads[0], beside=downloads[1:])

    @staticmethod
    def as_handed_in(files):
        return Attempt({file.name: PROGRAMS[file.program] for file in files}, files[0].time, files[0].time > DUE)

    def roster(self):
        ids = sorted(self.random.sample(list(NAMES), self.random.choice([3, 4, 4])))
        people = [(key, *NAMES[key].split(), "A01", UNTOUCHED, "", key) for key in ids]
        path = write_roster("canvas", Path(f"roster-{next(self.serial)}.csv"), people)
        return Step((*CLASS, "--roster", path, "--assignment", "Project 1"), Entry("roster", ids))

    def random_rubric(self):
        values = [(5, 5, 6), (25, 20), (500, 500, 90), (0, 0, 0, 5), (True, True, False)]
        return Rubric(*map(self.random.choice, values), self.days_apart)

    def rubric(self):
        old, new = self.term.rubric, self.random_rubric()
        changed = {key: value for key, value in new._asdict().items() if value != getattr(old, key)}
        entry, text = Entry("rubric", changed), rubric_text(new)
        if self.random.random() < 0.5:
            return Step(CLASS, entry, edited_rubric=text)
        drops_keys = old.has_late_rule and not new.has_late_rule
        return Step((*CLASS, "--rubric", self.written("rubric.toml", text)), entry, None if drops_keys else True)

    def sheet(self):
        term, name, rows = self.term, self.random.choice(["a.csv", "b.csv"]), []
        others = [row for other, entry in term.sheets.items() if other != name for row in entry.value[1]]
        for student in self.random.sample(term.students, self.random.randint(1, 2)):
            size, part = next(self.serial) / 4, self.random.choice(["", "", *PARTS])
            rows.append(Row(student, part, *self.random.choice([(size, 0), (-size, 0), (0, -size)])))
        repeats = others[:1] if self.random.random() < 0.2 else []
        lines = [f"{row.student},{row.part},{row.points or ''},{row.percent or ''}\n" for row in rows + repeats]
        path = self.written(name, "id,part,points,percent\n" + "".join(lines))
        is_accepted = not repeats and not any(term.last(*STAND_INS, student=row.student) for row in rows)
        return Step((*CLASS, "--adjust", path), Entry("sheet", (name, rows)), is_accepted)

    def decision(self, kind, students, options, value=None, part=""):
        """One that a stand-in would override."""
        if not students:
            return None
        student = self.random.choice(students)
        command = ("decide", OUT, student, *options, *(("--part", part) if part else ()))
        return Step(command, Entry(kind, value, student, part), not self.term.last(*STAND_INS, student=student))

    def stand_in(self):
        kind, points = self.random.choice(STAND_INS), next(self.serial) % 60
        options = ("--score", points) if kind == "score" else (f"--{kind}",)
        step = self.decision(kind, self.term.students, options, points)
        standing = self.term.last(*STAND_INS, student=step.entry.student)
        return step._replace(is_accepted=None if standing and standing.kind == kind else True)

    def lateness(self):
        term = self.term
        if term.is_timed:
            days, part = self.random.randint(1, 3), self.random.choice(["", *PARTS])
            return self.decision("extend", term.students * term.rubric.has_late_rule, ("--extend", days), days, part)
        said = self.random.choice(["15%", "40%", *(["0", "2", "4"] * term.rubric.has_late_rule)])
        students = sorted({file.student for file in term.files if term.is_marked_late(file)})
        return self.decision("late", students, ("--late", said), said)

    def style(self):
        term, points = self.term, self.random.randint(0, 5)
        students = sorted({file.student for file in term.files if file.name == "P1-2.asm" and term.rubric.style_points})
        return self.decision("style", students, ("--style", points), points, "P1-2")

    def attempt(self):
        term = self.term
        if not (files := sorted(file for file in term.files if file.name == "P1-2.asm" and term.is_timed)):
            return None
        file = self.random.choice(files)
        number = len({each.time for each in term.files_of(file.student) if each.time <= file.time})
        return self.decision("attempt", [file.student], ("--attempt", number), file, "P1-2")

    def fix(self):
        step = self.decision("fix", self.term.students, (), "fixed", "P1-2")
        return step._replace(command=("regrade", OUT, step.entry.student, self.written("P1-2.asm", PROGRAMS["fixed"])))

    def keep(self):
        term = self.term
        held = [each for each in term.students if term.expected(each).holds & {"newer attempt", "other assignment"}]
        step = self.decision("keep", held, ("--keep",))
        return step and step._replace(is_accepted=True)

    def dismiss(self):
        return self.decision("dismiss", self.term.students, ("--dismiss",))._replace(is_accepted=None)

    def undo(self):
        """Any entry but the first, without which there is no rubric to hold the term to."""
        if not (numbers := sorted({entry.number for entry in self.term.live} - {1})):
            return None
        number = self.random.choice(numbers)
        return Step(("undo", OUT, number), Entry("undo", number))

    # Playing them.

    def play(self):
        rubric, first = self.random_rubric(), [self.download(), self.roster()]
        options = [word for step in first for word in step.command[len(CLASS) :]]
        parts = [word for part in PARTS for word in ("--part", part)]
        self.run((*CLASS, *options, *parts, "--rubric", self.written("rubric.toml", rubric_text(rubric))))
        self.entries = [
            Entry("rubric", rubric._asdict()),
            *(entry for step in first for entry in (step.entry, *step.beside)),
        ]
        for entry in self.entries:
            entry.number = 1
        self.story += self.entries
        self.check()
        weights = {self.download: 5, self.undo: 3, self.sheet: 2, self.rubric: 2, self.lateness: 3, self.style: 4}
        weights |= {self.roster: 1, self.stand_in: 2, self.attempt: 2, self.fix: 1, self.keep: 4, self.dismiss: 1}
        for _ in range(STEPS):
            while not (step := self.random.choices(list(weights), list(weights.values()))[0]()):
                pass
            self.take(step)
            if self.random.random() < 0.1:
                self.damage()

    def run(self, command):
        self.story.append("msweep " + " ".join(map(str, command)))
        return call(*command)

    def take(self, step):
        term, entry, before, last = self.term, step.entry, outputs(), self.entries[-1].number
        for each in (entry, *step.beside):
            each.number, each.seen = last + 1, term.files
        entry.counted = frozenset(second for _, second in term.picks(entry.student))
        self.story.append(f"{entry.number}. {entry.kind} {entry.student} {entry.part} {entry.value}")
        if step.edited_rubric:
            (OUT / "rubric.toml").write_text(step.edited_rubric)

        was_killed = False
        if step.is_accepted and self.random.random() < 0.2:
            was_killed = self.kill(step.command, before)
        else:
            try:
                self.run(step.command)
            except InputError as refusal:
                self.story.append(f"refused: {refusal}")
                assert not step.is_accepted
                assert_outputs_are(before)
                assert last_entry() == last
                self.tally["refused"] += 1
                return
            assert step.is_accepted is not False, "it was not refused"

        added = last_entry() - last
        assert added in (0, 1)
        if added or not was_killed:
            for each in (entry, *step.beside):
                # A download that the class already has adds nothing, even beside one that is new.
                if each.kind != "download" or all(
                    each.value != old.value for old in self.term.live if old.kind == "download"
                ):
                    self.entries.append(each)
        self.check()
        if not added:
            self.story.append("It made no entry.")
            self.entries = [each for each in self.entries if each.number != entry.number]
            self.check()
            return
        self.tally[entry.kind] += 1
        if self.random.random() < 0.3:
            self.undo_and_redo(before)

    def kill(self, command, before):
        changes = self.random.randrange(self.random.choice([8, 30]))
        self.story.append(f"killed after {changes} changes: msweep {' '.join(map(str, command))}")
        was_killed = is_killed(command, changes)
        left = UPLOAD.read_bytes() if UPLOAD.exists() else None
        self.run(CLASS)
        assert left in (None, before["upload/gradebook.csv"], UPLOAD.read_bytes())
        self.tally["killed"] += was_killed
        return was_killed

    def undo_and_redo(self, before):
        for expected in (before, outputs()):
            last = self.entries[-1].number
            self.run(("undo", OUT))
            self.entries.append(Entry("undo", last, number=last + 1))
            assert_outputs_are(expected)
        self.tally["restored"] += 1

    def damage(self):
        # A kill may leave a file that no entry names.
        log = (OUT / "record.db").read_bytes()
        kept = sorted(path for path in (OUT / "files").iterdir() if path.name.encode() in log)
        path = self.random.choice([OUT / "record.db", OUT / "rubric.toml", self.random.choice(kept)])
        data, upload = path.read_bytes(), UPLOAD.read_bytes()
        size = self.random.choice([None, 0, int(self.random.random() * (len(data) - 1))])
        self.story.append(f"{path} is deleted" if size is None else f"{path} is cut to {size} of {len(data)} bytes")
        path.unlink()
        if size is not None:
            path.write_bytes(data[:size])
        try:
            said = self.run(CLASS)
        except (InputError, GraderError) as refusal:
            said = str(refusal)
            with suppress(FileNotFoundError):
                path.unlink()
            path.write_bytes(data)
        assert path.name in said and UPLOAD.read_bytes() == upload
        assert last_entry() == self.entries[-1].number
        self.tally["damaged"] += 1

    def check(self):
        term, cells = self.term, grades_in("canvas", UPLOAD.read_bytes())
        assert cells.keys() <= set(term.roster)
        for student in term.roster:
            cell, expected = cells.get(student, UNTOUCHED), term.expected(student)
            complaint = f"{student} has {cell}, for {expected}"
            if cell == UNTOUCHED:
                assert expected.holds or expected.doubts, complaint
            else:
                numbers = [] if cell == "EX" else [each for each in expected.cells if each != "EX"]
                is_right = cell in expected.cells or any(abs(float(cell) - each) < 0.0051 for each in numbers)
                assert is_right and not expected.holds, complaint
            is_exact = not expected.doubts and len({round(each, 2) for each in expected.cells - {"EX"}}) <= 1
            self.tally["held" if expected.holds else "final" if is_exact else "either"] += 1


def test_every_uploaded_cell_is_the_models_grade_or_untouched(tmp_path, monkeypatch):
    tally = Counter()
    for seed in TERMS:
        folder = tmp_path / str(seed)
        folder.mkdir()
        monkeypatch.chdir(folder)
        staff = Staff(seed, tally)
        try:
            staff.play()
        except Exception:
            print(f"Term {seed}, in {folder}:", *staff.story, sep="\n")
            raise
        monkeypatch.chdir(tmp_path)
        shutil.rmtree(folder)
    print(dict(tally))
    if len(TERMS) >= 6:
        kinds = ["download", "roster", "sheet", "rubric", "undo", *STAND_INS, "extend", "late", "style", "attempt"]
        kinds += ["fix", "keep", "refused", "killed", "restored", "damaged", "held"]
        assert [kind for kind in kinds if not tally[kind]] == []
        assert tally["refused"] < len(TERMS) * STEPS / 4 and tally["final"] > 2 * tally["either"]
