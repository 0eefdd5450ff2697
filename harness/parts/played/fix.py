"""`msweep asm --fix`: the rewritten program, and what each change costs under the rubric."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from asm.misasim.fix.draft import Change
from asm.misasim.fix.fix import Fixed, fix_source
from backend.referee import ORIGINAL
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.part import AssemblyPart
from harness.model.parts import Solver
from harness.model.plan import make_plan
from harness.model.rubric import Rubric
from harness.model.settings import PartPlan
from harness.parts.played.advice import unit_prices
from harness.parts.played.kind import PuzzleAssembly
from harness.parts.played.puzzle_source import PLAIN
from harness.parts.played.surroundings import surroundings_of
from harness.trials.faults import FaultKind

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
    # False without a puzzle, where a trial passes whatever it computes.
    is_judged: bool = False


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
    plan = make_plan(rubric, trials=TRIALS, seed=_SEED if rubric.seed is None else rubric.seed).for_a_part

    def played(version: Fixed) -> AssemblyPart:
        return kind.played(solver._replace(source=version.source), plan)

    part, zero_space, zeros_paid = played(fixed), False, 1.0
    if _may_need_zeros(part, kind, plan) and (zeroed := fix(zero_space=True)).rows != fixed.rows:
        if not zeroed.builds:
            return Outcome(zeroed, [])
        fixed, undefined, part, zero_space = zeroed, part, played(zeroed), True
        zeros_paid = _share_of_zeros_paid(fixed, undefined, part)
    counted, solved = fixed, part.solved
    if solved and any(each.instructions < 0 for each in fixed.changes):
        counted = fix(zero_space=zero_space, keep_places=True)
        part = played(counted)
    priced = _priced(fixed.changes, counted, part, kind, plan, zeros_paid)
    return Outcome(fixed, priced, solved, is_judged=kind.puzzle.name != PLAIN)


def _may_need_zeros(part: AssemblyPart, kind: PuzzleAssembly, plan: PartPlan) -> bool:
    """Trials show that `.space` can stay undefined only for a program without input, which always runs alike."""
    program = Attempt(part.source, kind.puzzle, plan.settings).assembly().program
    instructions = program.instructions if program else ()
    reads_memory = any(each.operation.group == "load" or each.operation.width == 1 for each in instructions)
    has_input = any(each.interrupt is not None for each in instructions)
    return (reads_memory and has_input) or FaultKind.UNDEFINED_MEMORY in part.failures_by_kind()


def _share_of_zeros_paid(fixed: Fixed, undefined: AssemblyPart, zeroed: AssemblyPart) -> float:
    """A word that the program stores anyway costs nothing more."""
    if not (undefined.passed and zeroed.passed):
        return 1
    added = sum(new.storage - old.storage for old, new in zip(undefined.trials, zeroed.trials, strict=True))
    return added / TRIALS / sum(each.new_words for each in fixed.changes)


def _priced(
    changes: list[Change], counted: Fixed, part: AssemblyPart, kind: PuzzleAssembly, plan: PartPlan, zeros_paid: float
) -> list[Priced]:
    """The instructions that a replacement adds run as often as its last one."""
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
        storage = each.new_words * zeros_paid + sum(shares)
        priced.append(Priced(each, dynamic, storage, 0 - prices.added(each.instructions, dynamic or 0, storage)))
    return priced
