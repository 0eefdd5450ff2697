"""The lines that may be why a program fails: where a small change helps, and what is odd in its text or its runs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import filterfalse, islice
from typing import NamedTuple, TypeVar

from asm.dialect import HI, Control
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.narrator import Narrator
from harness.languages.assembly.run import Run
from harness.languages.assembly.search import Finding, Search, Test
from harness.languages.assembly.stepper import Stepper
from harness.model.parts import MOST_SUSPECTS, Suspect
from harness.model.settings import Keep
from harness.trials.faults import LIMIT_FAULTS
from harness.trials.played import PlayedPart, Trial

_MOST_FAILED, _MOST_PASSED, _LONGEST_PROGRAM = 8, 6, 2000
_FEWEST_STEPS, _MOST_STEPS, _MOST_MOVES = 200_000, 1_000_000, 200
_FEWEST_TURNS, _LAST_STEPS, _LAST_LINES, _MOST_VALUES = 6, 10_000, 4, 6
# A change that ends every failure weighs this many times as much as one that barely helps.
_A_MEND = 10_000

Each = TypeVar("Each")


class _Evidence(NamedTuple):
    weight: float
    # The reason for each line that it points to.
    reasons: dict[int, str]


def suspects_of_trials(part: PlayedPart, attempt: Attempt, effort: int) -> list[Suspect]:
    ended = (each for each in part.trials if not any(fault.kind in LIMIT_FAULTS for fault in each.faults))
    attempt = hasty(attempt, 2 * max((each.dynamic for each in ended), default=0))
    sample = sampled(part.trials, lambda trial: trial.solved)
    # One that fails only after the search's own limit is no evidence.
    most = attempt.settings.limits.executed_instructions
    tests = [
        Test(attempt, each.field, each.solved)
        for each in sample
        if each.dynamic <= most or each.solved or each.faults[-1].kind in LIMIT_FAULTS
    ]
    found = suspects_of(tests, effort) if tests and not tests[0].passed else []
    branch = list(islice(_one_way_branches(attempt, sample[0]), 1))
    # Of two reasons for one line, the branch's says more.
    found = [next((other for other in branch if other.line == each.line), each) for each in found]
    return [*found[: MOST_SUSPECTS - len(branch)], *branch, *found]


def sampled(runs: Sequence[Each], passed: Callable[[Each], bool]) -> list[Each]:
    """The first few that failed, and then the first few that passed."""
    return [*islice(filterfalse(passed, runs), _MOST_FAILED), *islice(filter(passed, runs), _MOST_PASSED)]


def hasty(attempt: Attempt, steps: int = 0) -> Attempt:
    """With limits under which a change that loops for ever costs little."""
    limits = attempt.settings.limits
    limits = limits._replace(
        executed_instructions=min(limits.executed_instructions, max(_FEWEST_STEPS, min(steps, _MOST_STEPS))),
        moves=min(limits.moves, _MOST_MOVES),
    )
    return attempt._replace(settings=attempt.settings._replace(limits=limits, keep=Keep.SHOWN_FAULTS))


def suspects_of(tests: Sequence[Test], effort: int) -> list[Suspect]:
    """The student's lines that the most evidence points to. The first test must be a failed one."""
    program = tests[0].attempt.assembly().program
    if not (effort and program) or len(program.instructions) > _LONGEST_PROGRAM:
        return []
    search = Search(tests, effort)
    findings = list(search.findings())
    findings = [each for each in findings if each.passes > search.passes] or findings
    left = [*(_of_a_change(search, each) for each in findings), *_of_oddities(search), *_of_runs(search)]
    own = {program.instructions[index].line for index in search.fit}
    found: list[Suspect] = []
    while len(found) < MOST_SUSPECTS:
        weights: defaultdict[int, float] = defaultdict(float)
        for each in left:
            for line in filter(own.__contains__, each.reasons):
                weights[line] += each.weight
        if not weights:
            break
        line = max(weights, key=weights.__getitem__)
        strongest = max((each for each in left if line in each.reasons), key=lambda each: each.weight)
        found.append(Suspect(line, strongest.reasons[line]))
        left = [each for each in left if line not in each.reasons]
    return found


def _of_a_change(search: Search, finding: Finding) -> _Evidence:
    change, code = finding.change, search.program.instructions
    if finding.passes > search.passes:
        result = f"{finding.passes} of {search.runs} runs pass"
        changed = f"With a small change here, {result}, up from {search.passes}."
    else:
        result = f"{finding.further} of {len(search.failed)} failed runs get further, which is a weak sign"
        changed = f"With a small change here, {result}."
    reasons = {each.line: changed for each in code[change.place :][: change.replaces]}
    if (gap := change.gap) is not None:
        sides = {code[gap].line: "before", **({code[gap - 1].line: "after"} if gap else {})}
        reasons = {
            line: f"A line may be missing {side} it. With one, {result}." for line, side in reversed(sides.items())
        }
    return _Evidence(change.odds * _A_MEND**finding.gain * min(1, 4 * finding.gain), reasons)


def _of_oddities(search: Search) -> Iterator[_Evidence]:
    odd, code, names = search.oddities, search.program.instructions, search.program.register_names()

    def name(registers: set[int]) -> str:
        return names[min(registers)] if min(registers) < HI else "Hi and Lo"

    for index in odd.unread:
        reason = f"No line reads the value that this one puts in {name(odd.writes[index])}."
        yield _Evidence(10 * search.fit.get(index, 0) + 0.01, {code[index].line: reason})
    for index, registers in search.dry.items():
        if registers:
            yield _Evidence(5, {code[index].line: f"It can be reached before any line has written {name(registers)}."})
    for index in filter(search.fit.get, sorted(odd.idle_branches)):
        yield _Evidence(3, {code[index].line: "This branch leads to the same line whether it jumps or not."})
    for index in odd.out_of_reach:
        # A jump through a table may lead to any label.
        if search.fit.get(index - 1) and index not in odd.labelled and code[index].line != code[index - 1].line:
            yield _Evidence(3, {code[index - 1].line: f"Nothing leads to line {code[index].line}, which follows it."})


def _of_runs(search: Search) -> Iterator[_Evidence]:
    for index in search.only_in_failures():
        line = search.program.instructions[index].line
        yield _Evidence(0.5, {line: "Every failed run uses this line, and no passed run does."})


def _one_way_branches(attempt: Attempt, trial: Trial) -> Iterator[Suspect]:
    """Branches on a word just loaded that always went one way before the first wrong move, the busiest first."""
    if not trial.faults[0].move:
        return
    stepper = Stepper(Run(attempt, counting=True, rewindable=True), trial.field, with_picture=False)
    if not stepper.trial.faults or not (move := stepper.trial.faults[0].move):
        return
    end, program = stepper.step_of(stepper.trial.faults[0]), stepper.machine.program
    stepper.go_to(end)
    counts, code = [*stepper.machine.executions(), 0], program.instructions
    for index in sorted(range(len(code)), key=lambda index: -counts[index]):
        branch, target = code[index], program.target_of(index)
        if branch.control is not Control.BRANCH or target is None or counts[index] < _FEWEST_TURNS:
            continue
        writers = {each.destination: each for each in code[max(0, index - _LAST_LINES) : index]}
        loads = [writers[each] for each in branch.sources if each in writers and writers[each].operation.width]
        if not loads or (counts[index + 1] and counts[target]):
            continue
        seen: dict[str, set[int]] = {}
        turns = Narrator(stepper).among(range(max(1, end - _LAST_STEPS), end + 1), range(branch.line, branch.line + 1))
        for turn in turns:
            for value in turn.read:
                seen.setdefault(value.place, set()).add(value.value)
        if seen:
            held = " and ".join(f"{place} was {_listed(sorted(values))}" for place, values in seen.items())
            way = "never" if counts[index + 1] else "always"
            tests = f"It tests what line {loads[0].line} loads: {held}."
            yield Suspect(branch.line, f"This branch {way} jumped before move {move}, the first wrong one. {tests}")


def _listed(values: list[int]) -> str:
    half = _MOST_VALUES // 2
    shown = [*values[:half], "...", *values[-half:]] if values[_MOST_VALUES:] else values
    *others, last = map(str, shown)
    return f"{', '.join(others)} or {last}" if others else last
