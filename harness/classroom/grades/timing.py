"""How late a file is, and which of a part's files compete because they are late by different amounts."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.classroom.decisions.kinds import Adjust, Decision, Extend, Late, latest
from harness.classroom.grades.course import Course
from harness.classroom.grades.file_selection import Candidate, newest
from harness.classroom.store.log import all_of
from harness.model.late import Lateness, LateRule, lateness, lateness_of_days


class Timing(NamedTuple):
    lateness: Lateness = Lateness()
    # None if nothing tells.
    is_late: bool | None = None
    # Whether it may be late, and nobody has said by how much. It is then reckoned as on time.
    is_unknown: bool = False
    # The numbers of the adjustments that staff gave in place of saying that.
    charged_by: tuple[int, ...] = ()
    # The key of the attempt that this is the timing of.
    attempt: str = ""


class Contender(NamedTuple):
    file: Candidate
    timing: Timing = Timing()
    # Other files that may be as new.
    rivals: Sequence[Candidate] = ()


class Clock:
    """Works out how late each of one student's files for one part is."""

    def __init__(self, part: str, candidates: Sequence[Candidate], course: Course, decisions: Sequence[Decision]):
        self._course, self._candidates, self._rule = course, candidates, course.rubric.late_rule(part)
        self._decisions = [each for each in decisions if each.part in ("", part)]
        extension = latest(decisions, Extend, part)
        self._extension = extension.days if extension else 0

    def contenders(self, candidates: Sequence[Candidate]) -> list[Contender]:
        """The newest file for each amount of lateness, oldest first, without later files of a worse rank."""
        by_amount: dict[tuple[object, ...], list[Candidate]] = {}
        for each in candidates:
            timing = self.of_its_attempt(each)
            untold = (timing.is_unknown, timing.charged_by) if self._rule.due else (False, ())
            by_amount.setdefault((untold, timing.lateness.percent, timing.lateness.days), []).append(each)
        found: list[Contender] = []
        for file, *rivals in sorted(map(newest, by_amount.values()), key=lambda files: files[0].number):
            if all(file.rank <= each.file.rank for each in found):
                found.append(Contender(file, self.timing(file), rivals))
        return found

    def timing(self, file: Candidate) -> Timing:
        """How late the file is. One that was handed in twice is as late as the first time."""
        same = [each for each in self._candidates if each.part.source == file.part.source and each.number < file.number]
        timings = list(map(self.of_its_attempt, [*same, file] if file.part.source else [file]))
        # A later download may bring an extension with it.
        return min(timings, key=lambda each: each.lateness.percent) if file.time else timings[0]

    def of_its_attempt(self, file: Candidate) -> Timing:
        rule, timing = self._rule, Timing(is_late=file.late, attempt=file.attempt)
        if file.time:
            found = lateness(self._with_own_due_time(file), file.time, self._extension)
            return timing._replace(lateness=found, is_late=found.days > 0) if rule.due else timing
        for each in reversed(all_of(self._decisions, Late)):
            # The system's word that a file is on time stands, unless staff name its part.
            if file.attempt in each.attempts and (each.part or file.late is not False):
                found = lateness_of_days(rule, each.days, self._extension)
                if each.percent:
                    found = Lateness(0, each.percent, f"It was handed in late, which costs {each.percent:g}%.")
                return timing._replace(lateness=found, is_late=bool(found.days or found.percent))
        if not (file.late or (rule.due and file.late is None)):
            return timing
        percents = [each for each in all_of(self._decisions, Adjust) if each.percent is not None and each.percent <= 0]
        charged_by = tuple(each.number for each in percents if file.attempt in each.seen)
        return timing._replace(is_unknown=not charged_by, charged_by=charged_by)

    def _with_own_due_time(self, file: Candidate) -> LateRule:
        """The late rule with the due time that the download gives this student, if this part is the last one due."""
        rule, rubric = self._rule, self._course.rubric
        if not (rule.due and file.due):
            return rule
        due_times = [rule.local(due) for name in self._course.parts if (due := rubric.late_rule(name).due)]
        is_last = all(each <= rule.local(rule.due) for each in due_times)
        return rule._replace(due=max(rule.local(rule.due), rule.local(file.due))) if is_last else rule
