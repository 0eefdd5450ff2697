"""The lines that may be why a program fails: those where a small change ends the failures, and a one-way branch."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import filterfalse, islice
from typing import NamedTuple, TypeVar

from asm.dialect import Control
from asm.program import Program
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.narrator import Narrator
from harness.languages.assembly.run import Run
from harness.languages.assembly.stepper import Stepper
from harness.languages.assembly.variants import (
    Change,
    Changes,
    Variants,
    likely_changes,
    spare_registers,
    unlikely_changes,
)
from harness.model.fields import Field
from harness.model.parts import MOST_SUSPECTS, Suspect
from harness.model.settings import Keep
from harness.support.errors import GraderError
from harness.trials.faults import LIMIT_FAULTS
from harness.trials.played import PlayedPart, Trial

_MOST_FAILED, _MOST_PASSED, _MOST_MISSES, _LINES_AT_ONCE = 8, 6, 2, 4
_FEWEST_STEPS, _MOST_STEPS, _MOST_MOVES = 200_000, 1_000_000, 200
# Effort is counted in short games. One more is charged for this many steps, or for translating this many instructions.
_STEPS_A_GAME, _TRANSLATED_A_GAME = 80_000, 7
_EFFORT_TO_FINISH, _LONGEST_PROGRAM = 400, 2000
_FEWEST_TURNS, _LAST_STEPS, _LAST_LINES, _MOST_VALUES = 6, 10_000, 4, 6

Each = TypeVar("Each")


class Test(NamedTuple):
    """A field or a case, and how the program did on it."""

    attempt: Attempt
    field: Field
    passed: bool


def suspects_of_trials(part: PlayedPart, attempt: Attempt, effort: int) -> list[Suspect]:
    ended = (each for each in part.trials if not any(fault.kind in LIMIT_FAULTS for fault in each.faults))
    attempt = hasty(attempt, 2 * max((each.dynamic for each in ended), default=0))
    sample = sampled(part.trials, lambda trial: trial.solved)
    found = changeable_lines([Test(attempt, each.field, each.solved) for each in sample], effort)
    branch = list(islice(_one_way_branches(attempt, sample[0]), 1))
    # Of two reasons for one line, the branch's says more.
    found = [next((other for other in branch if other.line == each.line), each) for each in found]
    return [*found, *branch]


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


def changeable_lines(tests: Sequence[Test], effort: int) -> list[Suspect]:
    """The student's lines where one small change passes the most tests. The first test must be a failed one."""
    if not effort:
        return []
    search = _Search(tests, effort)
    for changes in (likely_changes, unlikely_changes):
        if len(tests) not in search.passes.values():
            search.try_all(changes)
    best = sorted(search.passes.items(), key=lambda item: (-item[1], -search.ways[item[0]]))[:MOST_SUSPECTS]
    before = sum(test.passed for test in tests)
    return [Suspect(line, _reason(passes, before, len(tests))) for line, passes in best]


def _reason(passes: int, before: int, tests: int) -> str:
    return f"With a small change here, {passes} of {tests} runs pass, up from {before}."


class _Search:
    def __init__(self, tests: Sequence[Test], effort: int) -> None:
        self._tests, self._effort = tests, effort
        self._programs = {each: each.assembly().program for each in dict.fromkeys(test.attempt for test in tests)}
        self._runs: dict[Attempt, tuple[Variants, Run]] = {}
        # By line: the most tests that a change there passes, and how many changes do so.
        self.passes: dict[int, int] = {}
        self.ways: dict[int, int] = {}
        self._indexes: list[int] = []
        self._spare: list[int] = []
        if all(each and len(each.instructions) <= _LONGEST_PROGRAM for each in self._programs.values()):
            self._survey(self._program(tests[0].attempt))

    def _program(self, attempt: Attempt) -> Program:
        program = self._programs[attempt]
        assert program is not None
        return program

    def _survey(self, program: Program) -> None:
        """Orders the instructions of the first failure: those that most failed runs and fewest others use lead."""
        runs = {attempt: Run(attempt, counting=True) for attempt in self._programs}
        weights = [0] * len(program.instructions)
        first: list[int] = []
        for test in self._tests:
            run = runs[test.attempt]
            run.play(test.field)
            counts = run.machine.executions()
            # An instruction that faults is not counted.
            counts[run.machine.index] += 1
            first = first or counts
            for index, count in enumerate(counts[: len(weights)]):
                weights[index] += bool(count) * (-1 if test.passed else 2)
        own_lines = self._tests[0].attempt.source.count("\n") + 1
        used = (index for index, each in enumerate(program.instructions) if first[index] and each.line <= own_lines)
        self._indexes = sorted(used, key=lambda index: -weights[index])
        calls = run.machine.interrupts.values()
        taken = {number for call in calls for number in (*call.results, *(each.register for each in call.operands))}
        self._spare = spare_registers(program, taken)[:_LINES_AT_ONCE]

    def try_all(self, changes: Callable[[Program, int], Changes]) -> None:
        if not self._spare:
            return
        first = self._program(self._tests[0].attempt)
        for start in range(0, len(self._indexes), len(self._spare)):
            indexes = self._indexes[start : start + len(self._spare)]
            # The misses of each change that is still in the running.
            alive = {(index, key): 0 for index in indexes for key, _ in changes(first, index)}
            self._runs.clear()
            for number, test in enumerate(self._tests):
                if self._effort <= (-_EFFORT_TO_FINISH if number else 0):
                    return
                if alive and test.attempt not in self._runs:
                    self._translate(test.attempt, changes, indexes, alive)
                for each in list(alive):
                    alive[each] += not self._passes(test, *each)
                    if alive[each] > (_MOST_MISSES if number else 0):
                        del alive[each]
            for (index, _), misses in alive.items():
                self._note(first.instructions[index].line, misses)

    def _note(self, line: int, misses: int) -> None:
        passes = len(self._tests) - misses
        if 2 * misses >= sum(not test.passed for test in self._tests) or passes < self.passes.get(line, 0):
            return
        self.ways[line] = self.ways[line] + 1 if passes == self.passes.get(line) else 1
        self.passes[line] = passes

    def _translate(
        self,
        attempt: Attempt,
        changes: Callable[[Program, int], Changes],
        indexes: list[int],
        wanted: dict[tuple[int, Hashable], int],
    ) -> None:
        program = self._program(attempt)
        chosen: dict[int, dict[Hashable, Change]] = {
            index: {key: change for key, change in changes(program, index) if (index, key) in wanted}
            for index in indexes
            if index < len(program.instructions)
        }
        variants = Variants(program, chosen, self._spare)
        self._runs[attempt] = variants, Run(attempt, variant=variants.program)
        self._effort -= len(variants.program.instructions) // _TRANSLATED_A_GAME

    def _passes(self, test: Test, index: int, key: Hashable) -> bool:
        variants, run = self._runs[test.attempt]
        if not (choice := variants.choosing(index, key)):
            return False
        try:
            return run.solves(test.field, *choice)
        except GraderError:
            # A change may do what the puzzle never expected, which must not cost the student a grade.
            return False
        finally:
            self._effort -= 1 + run.machine.executed // _STEPS_A_GAME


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
            held = "; ".join(f"{place} held {_listed(sorted(values))}" for place, values in seen.items())
            way = "never" if counts[index + 1] else "always"
            where = f"Up to wrong move {move}, this branch on the value loaded at line {loads[0].line}"
            yield Suspect(branch.line, f"{where} {way} jumped: {held}.")


def _listed(values: list[int]) -> str:
    half = _MOST_VALUES // 2
    shown = [*values[:half], "...", *values[-half:]] if values[_MOST_VALUES:] else values
    return ", ".join(map(str, shown))
