"""The questions about a student's files that could change their total. Each lasts until a decision answers it."""

from collections.abc import Iterator, Sequence

from harness.classroom.decisions.kinds import Adjust, Decision, Keep, Late
from harness.classroom.grades import cases
from harness.classroom.grades.cases import Case
from harness.classroom.grades.file_selection import Candidate, Rank
from harness.classroom.grades.timing import Contender
from harness.classroom.grades.work import Work
from harness.classroom.store.log import all_of
from harness.intake.submission import listed
from harness.reports.wording import points


def holds_on(work: Work) -> Iterator[Case]:
    for kind, part, message in _questions(work):
        yield Case(work.student.who.id, kind, message, part, holds=kind != cases.MARKED_LATE)


def _questions(work: Work) -> Iterator[tuple[str, str, str]]:
    student = work.student
    if verdict := student.verdict:
        yield from _new_work_under(verdict, list(work.counting), work)
        return
    doubted = set(student.doubted) - {key for each in all_of(student.decisions, Keep) for key in each.seen}
    attempts = {each.file.attempt for each in work.counting.values() if each.file.attempt}
    # Files that lose to the student's other work cannot change the total.
    if doubted & attempts or (doubted and not attempts):
        paths = [path for each in student.attempts if each.key in doubted for path in each.paths]
        yield cases.OTHER_ASSIGNMENT, "", f"the names in the download do not fit this assignment: {listed(paths)}"
    for name, counting in work.counting.items():
        if counting.timing.is_unknown and counting.file.part.has_program:
            yield _unknown_lateness(name, counting, work)
        note = work.rubric.kind(name).has_cases and work.scored(counting.file).part.tampering
        if note and not _was_kept(counting.file, work, is_read=True):
            place = f"{name}, line {note.line}" if note.line else name
            yield cases.TAMPERING, name, f"{place}: {work.scored(counting.file).part.means_of_tampering}"
        if choice := work.choices.get(name):
            yield from _new_work_under(choice, [name], work)
        elif doubt := next((each for one in work.contenders[name] for each in _doubts_of(one, work)), ""):
            yield cases.WHICH_ATTEMPT, name, f"{name}: {doubt}"
    for each in all_of(work.decisions_for(work.counting), Adjust):
        names = [name for name in work.counting if each.part in ("", name)]
        new = [work.counting[name].file for name in names if not _was_seen(work.counting[name].file, each, work)]
        if (each.points > 0 or each.is_cut_short) and any(map(work.earned, new)):
            yield from _about_an_adjustment(each, names, work)


def _unknown_lateness(name: str, counting: Contender, work: Work) -> tuple[str, str, str]:
    number = [each.key for each in work.handed_in.attempts].index(counting.timing.attempt) + 1
    told = "is marked late, but not by how much" if counting.timing.is_late else "has no time in its download"
    is_charged = any(each.percent for each in all_of(work.student.decisions, Late))
    kind = cases.LATE if work.rubric.late_rule(name).due or is_charged else cases.MARKED_LATE
    return kind, name, f"{name} of attempt {number} {told}"


def _doubts_of(contender: Contender, work: Work) -> Iterator[str]:
    """Why another attempt may be the one that the student meant."""
    file, name = contender.file, contender.file.part.name
    if doubt := work.handed_in.doubts.get((file.number, name)):
        yield doubt
    others = [each for each in work.candidates[name] if each.part.source not in ("", file.part.source)]
    others = [each for each in others[::-1] if work.clocks[name].timing(each).lateness.percent < 100]
    if not others or contender.timing.lateness.percent == 100:
        return
    earned, best = work.earned(file), work.earned(work.counting[name].file)

    def against(other: Candidate) -> str:
        scores = f"attempt {file.number} scores {points(earned)}"
        return f"{scores}, and {other.path} of attempt {other.number} scores {points(work.earned(other))}"

    for other in others:
        if other in contender.rivals:
            if work.earned(other) != earned:
                yield f"the dates do not tell which is newer: {against(other)}"
        elif other.rank == Rank.OTHER_SOURCE and other.rank > file.rank and not other.is_older_than(file):
            if work.earned(other) > max(earned, best):
                yield against(other)
        elif not earned and other.is_older_than(file) and other.rank < Rank.SHELL and work.earned(other) > best:
            yield against(other)


def _was_kept(file: Candidate, work: Work, is_read: bool = False) -> bool:
    keeps = (each for each in all_of(work.student.decisions, Keep) if each.part in ("", file.part.name))
    keeps = (each for each in keeps if each.is_read == is_read)
    return work.handed_in.is_among({key for each in keeps for key in each.seen}, file)


def _was_seen(file: Candidate, decision: Decision, work: Work) -> bool:
    return work.handed_in.is_among(decision.seen, file) or _was_kept(file, work)


def _new_work_under(decision: Decision, names: Sequence[str], work: Work) -> Iterator[tuple[str, str, str]]:
    """Raises a question if work has arrived since a decision that set the total or chose the file."""
    for name in names:
        chosen = work.counting[name].file.part.source if work.choices.get(name) is decision else None
        for file in (each for one in work.contenders[name] for each in (one.file, *one.rivals)):
            if file.rank < Rank.SHELL and file.part.source != chosen and not _was_seen(file, decision, work):
                yield cases.NEWER, decision.part, f"{file.path} is new since entry {decision.entry}: {decision.words()}"
                return


def _about_an_adjustment(adjust: Adjust, names: Sequence[str], work: Work) -> Iterator[tuple[str, str, str]]:
    """Raises a question if an adjustment made up for work that earned nothing. Call it once newer work scores."""
    if adjust.is_cut_short:
        yield cases.CUT_PENALTY, adjust.part, f"a row of entry {adjust.entry} may have taken all the points there were"
        return
    then = []
    for name in names:
        seen = [each for each in work.candidates[name] if each.attempt in adjust.seen]
        choice = work.choices.get(name)
        then += [work.counting[name].file] if choice and choice.number < adjust.number else []
        then += (each.file for each in work.clocks[name].contenders(seen))
    if not any(map(work.earned, then)):
        what = f"{adjust.words()} for {adjust.part or 'work'} that had earned none"
        yield cases.NEWER, adjust.part, f"work that scores has arrived since entry {adjust.entry}: {what}"
