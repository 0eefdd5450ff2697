"""`msweep asm --fix`: the rewritten program, and what each change costs under the rubric."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from asm.fixing.draft import Change
from asm.fixing.fix import Fixed, fix_source
from backend.referee import ORIGINAL
from harness.assignments.puzzles.advice import unit_prices
from harness.assignments.puzzles.kind import PuzzleAssembly
from harness.assignments.puzzles.surroundings import surroundings_of
from harness.mips.building import Attempt
from harness.mips.part import AssemblyPart
from harness.model.faults import FaultKind
from harness.model.parts import Solver
from harness.model.plan import Plan, make_plan
from harness.model.rubric import Rubric

TRIALS = 20
_SEED = 1


class Priced(NamedTuple):
    change: Change
    # The means of a trial. `dynamic` is None if no trial is solved.
    dynamic: float | None
    storage: float
    # The change in performance, so a cost is negative.
    points: float


class Outcome(NamedTuple):
    fixed: Fixed
    changes: list[Priced]
    # Of the rewritten program. None if it was not played.
    solved: int | None = None


def fix_and_price(solver: Solver, kind: PuzzleAssembly, rubric: Rubric) -> Outcome:
    limits = rubric.limits
    fix = partial(
        fix_source,
        solver.source,
        surroundings_of(kind.puzzle),
        rubric.rules == ORIGINAL,
        limits.source_instructions,
        limits.data_kib << 10,
    )
    fixed = fix()
    if not fixed.changes:
        return Outcome(fixed, [])
    plan = make_plan(rubric, trials=TRIALS, seed=_SEED if rubric.seed is None else rubric.seed)

    def played(version: Fixed) -> AssemblyPart:
        return kind.measure(solver._replace(source=version.source), plan)

    part, zero_space = played(fixed), False
    if undefined := _undefined_reads(part):
        zeroed = fix(zero_space=True)
        if zeroed.builds and zeroed.rows != fixed.rows and _undefined_reads(again := played(zeroed)) < undefined:
            fixed, part, zero_space = zeroed, again, True
    counted, solved = fixed, part.solved
    if solved and any(each.instructions < 0 for each in fixed.changes):
        counted = fix(zero_space=zero_space, keep_places=True)
        part = played(counted)
    return Outcome(fixed, _priced(fixed.changes, counted, part, kind, plan), solved)


def _undefined_reads(part: AssemblyPart) -> int:
    return sum(any(fault.kind is FaultKind.UNDEFINED_MEMORY for fault in trial.faults) for trial in part.trials)


def _priced(
    changes: list[Change], counted: Fixed, part: AssemblyPart, kind: PuzzleAssembly, plan: Plan
) -> list[Priced]:
    """No replacement branches before its last instruction, so all of its instructions run equally often."""
    if part.solved:
        kind.add_profile(part, plan)
    profile, program = part.profile, Attempt(part.source, kind.puzzle, plan.settings).assembly().program
    runs: defaultdict[int, float] = defaultdict(float)
    if profile and program:
        for instruction, executions in zip(program.instructions, profile.executions, strict=True):
            runs[counted.rows[instruction.line - 1].origin] = executions / profile.trials
    prices, priced = unit_prices(kind.table), []
    for each in changes:
        dynamic = each.instructions * runs[each.line] if profile or not each.instructions else None
        shares = (profile.registers.get(number, 0) / profile.trials if profile else 1 for number in each.new_registers)
        storage = each.new_words + sum(shares)
        priced.append(Priced(each, dynamic, storage, 0 - prices.added(each.instructions, dynamic or 0, storage)))
    return priced
