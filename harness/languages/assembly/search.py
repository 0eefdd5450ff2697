"""Plays changed copies of a failing program, the likeliest first, until its effort is spent."""

from collections.abc import Iterator, Sequence
from math import log
from typing import NamedTuple

from asm.machine.faults import HaltKind
from asm.program import Program
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.changes import Change, Changes
from harness.languages.assembly.oddities import Oddities
from harness.languages.assembly.run import Run
from harness.languages.assembly.variants import Variants, places_of, spare_registers
from harness.model.fields import Field
from harness.support.errors import GraderError

# Effort is a sum of counts, each weighed by about the milliseconds that it takes.
_A_GAME, _A_CALL, _A_STEP, _A_MACHINE, _A_TRANSLATED, _A_CHANGE = 0.09, 0.004, 1e-5, 2, 0.09, 0.012
_A_CHARACTER, _A_WORD, _A_STORED = 0.002, 0.002, 1e-4
_TO_SURVEY, _AFTER_A_MEND, _TO_FINISH = 150, 120, 100
_MOST_MISSES, _MOST_PLACES, _MOST_CHANGES, _MOST_LINES, _LIKE_ODDS, _LEAST_ODDS = 2, 10, 200, 200, 0.15, 0.008
_MOVES_OF_A_GAME = 50


class Test(NamedTuple):
    """A field or a case, and how the program did on it."""

    attempt: Attempt
    field: Field
    passed: bool


class Finding(NamedTuple):
    """A change under which the program does better."""

    change: Change
    passes: int
    # How many failed runs still fail, but after more moves.
    further: int
    # The share of the failures that it ends. Getting further counts for a little.
    gain: float


class _Played(NamedTuple):
    test: Test
    # Up to the first fault.
    steps: int
    moves: int
    counts: list[int]
    # The index of the instruction at which the machine stopped it, and why.
    stop: int
    kind: str | None


class Search:
    def __init__(self, tests: Sequence[Test], effort: float) -> None:
        """The first test must be a failed one."""
        self._effort = effort
        self._programs: dict[Attempt, Program] = {}
        played = list(self._survey(tests))
        self._played = sorted(played, key=lambda each: (each.test.passed, each.steps))
        self.failed = [each for each in self._played if not each.test.passed]
        self.runs, self.passes = len(played), len(played) - len(self.failed)
        self.program = program = self._programs[tests[0].attempt]
        watched = self._puzzle._watched_registers
        watched = (2, 3, *self._puzzle._asked) if watched is None else watched
        self.oddities = Oddities(program, self._interrupts, watched)
        calls = self._interrupts.values()
        taken = {number for call in calls for number in (*call.results, *(each.register for each in call.operands))}
        self._spare = spare_registers(program, {*taken, *watched})[:_MOST_PLACES]
        own_lines = tests[0].attempt.source.count("\n") + 1
        # How well each of the student's instructions would explain which runs fail, and when.
        self.fit = {
            index: self._fit(index) for index, each in enumerate(program.instructions) if each.line <= own_lines
        }
        # By instruction, the registers that a failed run read there before it had written them.
        stops = {each.stop for each in self.failed if each.kind == HaltKind.UNDEFINED_REGISTER}
        self.dry = {
            index: {each for each in registers if index in stops or not self.oddities.writers(index, each)}
            for index, registers in self.oddities.unwritten.items()
            if self.fit.get(index) and (index in stops or self._only_uses(index))
        }

    def _only_uses(self, index: int) -> bool:
        """A right routine saves registers that it has not written."""
        return self.program.instructions[index].operation.group != "store"

    def _survey(self, tests: Sequence[Test]) -> Iterator[_Played]:
        runs: dict[Attempt, Run] = {}
        reserve = self._effort - _TO_SURVEY
        for test in tests:
            if runs and self._effort < reserve:
                return
            if test.attempt not in runs:
                self._effort -= _A_CHARACTER * len(test.attempt.source)
                if not (program := test.attempt.assembly().program):
                    continue
                self._programs[test.attempt] = program
                runs[test.attempt] = self._translated(test.attempt, program, counting=True)
            run = runs[test.attempt]
            is_solved = self._solves(run, test, {}, None)
            self._puzzle, self._interrupts, machine = run.puzzle, run.machine.interrupts, run.machine
            counts = machine.executions()
            # An instruction that faults is not counted.
            counts[machine.index] += 1
            # The search has lower limits and watches no conventions. A run that this turns round is no evidence.
            if is_solved == test.passed:
                moves = len(run.puzzle._moves)
                yield _Played(test, machine.executed, moves, counts, machine.index, run.stopped_by)

    def _fit(self, index: int) -> float:
        """A wrong line has run before every failure, and seldom runs often without one."""
        counts = [sum(each.counts[index : index + 1]) for each in self._played]
        failed, passed = counts[: len(self.failed)], counts[len(self.failed) :]
        if not any(failed):
            return 0
        harmless = [*passed, *(count for count, run in zip(failed, self.failed, strict=True) if not self._loops(run))]
        turns = sum(harmless) / len(harmless) if harmless else 1
        return float(
            0.3 ** failed.count(0) * (0.5 if any(passed) else 1) * (1.5 if passed else 1) / (1 + log(1 + turns) / 4)
        )

    def only_in_failures(self) -> list[int]:
        """The instructions that every failed run uses and no passed one, if there are runs of both kinds."""
        used = [not each.test.passed for each in self._played]
        ran = {index: [any(each.counts[index : index + 1]) for each in self._played] for index in self.fit}
        return [index for index in ran if ran[index] == used and self.passes and self.failed]

    @staticmethod
    def _loops(played: _Played) -> bool:
        return played.kind == HaltKind.STEP_LIMIT

    def findings(self) -> Iterator[Finding]:
        """A search with less effort tries the first of the same changes."""
        for changes in self._batches() if self._spare and self.failed else ():
            for finding in self._tried(changes):
                if finding.passes == self.runs:
                    self._effort = min(self._effort, _AFTER_A_MEND)
                yield finding
            if self._effort <= 0:
                return

    def _batches(self) -> Iterator[list[Change]]:
        """Each has the likeliest changes that are left, at as many places as there are spare registers."""
        changes = Changes(self.oddities, set().union(*self.dry.values()))
        places = sorted(filter(self.fit.__getitem__, self.fit), key=lambda index: -self.fit[index])[:_MOST_LINES]
        left = [
            Change(change.odds * self.fit[index], *change[1:])
            for index in places
            for change in (*changes.in_place(index), *changes.additions(index, _LEAST_ODDS / self.fit[index]))
            if change.replaces <= len(self._spare) and change.odds * self.fit[index] >= _LEAST_ODDS
        ]
        self._effort -= _A_CHANGE * len(left)
        left.sort(key=lambda change: -change.odds)
        while left:
            batch: list[Change] = []
            later: list[Change] = []
            taken: set[int] = set()
            for change in left:
                if change.odds < _LIKE_ODDS * left[0].odds or len(batch) == _MOST_CHANGES:
                    break
                if len(wider := taken.union(places_of(change))) <= len(self._spare):
                    taken = wider
                    batch.append(change)
                else:
                    later.append(change)
            left[: len(batch) + len(later)] = later
            yield batch

    def _tried(self, changes: list[Change]) -> Iterator[Finding]:
        """A change is dropped if it does not help the shortest failed run, or fails to help a few others."""
        gains: dict[Change, list[float]] = {change: [] for change in changes}
        runs: dict[Attempt, tuple[Variants, Run]] = {}
        for number, played in enumerate(self._played):
            attempt = played.test.attempt
            if gains and attempt not in runs:
                variants = Variants(self._programs[attempt], self.program, list(gains), self._spare)
                runs[attempt] = variants, self._translated(attempt, variants.program)
            for change, so_far in list(gains.items()):
                if self._effort <= (-_TO_FINISH if number else 0):
                    del gains[change]
                    continue
                variants, run = runs[attempt]
                if self._solves(run, played.test, variants.choices[change], 0 if self._loops(played) else played.steps):
                    so_far.append(1)
                else:
                    more = 0 if played.test.passed else len(run.puzzle._moves) - played.moves
                    so_far.append(min(max(0, more) / _MOVES_OF_A_GAME, 0.5))
                if so_far.count(0) > (_MOST_MISSES if number else 0):
                    del gains[change]
        for change, each in gains.items():
            if (gain := (sum(each) - self.passes) / len(self.failed)) > 0 and each.count(1) >= self.passes:
                yield Finding(change, each.count(1), sum(0 < one < 1 for one in each), gain)

    def _translated(self, attempt: Attempt, program: Program, counting: bool = False) -> Run:
        self._effort -= _A_MACHINE + _A_TRANSLATED * len(program.instructions) + _A_WORD * len(program.data)
        return Run(attempt, counting, variant=program)

    def _solves(self, run: Run, test: Test, registers: dict[int, int], patience: int | None) -> bool:
        try:
            return run.solves(test.field, registers, patience)
        except GraderError:
            # A change may do what the puzzle never expected, which must not cost the student a grade.
            return False
        finally:
            calls = len(run.puzzle._moves) + run.puzzle._calls_served
            calls += run.system_calls + len(run.system.console.printed) // 100 if run.system else 0
            field = getattr(run.puzzle, "field", None)
            self._effort -= _A_WORD * len(field) if isinstance(field, list) else 0
            if isinstance(test.field, str) and not (test.attempt.puzzle.staging.call or run.stopped_by):
                # The verdict on a case of a whole program may read all its data.
                self._effort -= _A_WORD * max(0, run.machine.program.data_end - test.attempt.dialect.data_start) / 4
            self._effort -= _A_STORED * sum(run.machine.storage(count_stack_pointer=False))
            self._effort -= _A_GAME + _A_CALL * calls + _A_STEP * run.machine.executed
