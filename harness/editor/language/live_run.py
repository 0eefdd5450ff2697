"""The live run: one version of a program on fixed fields. It is called in the worker."""

from typing import NamedTuple

from harness.editor.workspace import fixed_seed
from harness.grading.results import measure, score_part
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.costs import costs_of
from harness.languages.assembly.part import AssemblyPart
from harness.model.parts import Check, Diagnostic, Solver, Suspect
from harness.model.plan import BRIEF_EFFORT, Plan, make_plan
from harness.model.rubric import Rubric
from harness.model.scores import Score
from harness.model.settings import Keep
from harness.parts.checked.cases import CasesPart
from harness.parts.checked.opened import with_case_opened
from harness.parts.played.advice import unit_prices
from harness.parts.played.kind import PuzzleAssembly
from harness.support.errors import GraderError
from harness.trials.failures import worth_showing
from harness.trials.faults import Fault, FaultKind

_MOST_TRIALS = 100
_HASTY_INSTRUCTIONS, _HASTY_MOVES = 250_000, 500


class LineCost(NamedTuple):
    line: int
    # The mean of a trial.
    executions: float
    percent: float
    # What its place in the program and its executions take from performance.
    points: float


class FirstFailure(NamedTuple):
    fault: Fault
    # As --field takes it.
    field: str
    # How many trials show this kind of fault. None while they are still being played.
    trials: int | None = None
    is_case: bool = False


class Played(NamedTuple):
    score: Score
    solved: int
    trials: int
    costs: list[LineCost]
    failure: FirstFailure | None
    # Those of the source, and those that only a run shows.
    diagnostics: list[Diagnostic]
    # In the first trial that passed a limit, if one did.
    runaway: FirstFailure | None
    suspects: tuple[Suspect, ...] = ()


def in_haste(rubric: Rubric) -> Rubric:
    """The rubric with limits so low that an endless loop ends in a moment. A run within them is unchanged."""
    limits = rubric.limits
    instructions, moves = min(limits.executed_instructions, _HASTY_INSTRUCTIONS), min(limits.moves, _HASTY_MOVES)
    return rubric._replace(limits=limits._replace(executed_instructions=instructions, moves=moves, in_a_row=1))


def play(source: str, rubric: Rubric) -> Played:
    """Plays and scores a program that builds. Raises GraderError."""
    seed = fixed_seed(rubric)
    plan = make_plan(rubric, trials=min(rubric.trials, _MOST_TRIALS), seed=seed)
    plan = plan._replace(keep=Keep.SHOWN_FAULTS, effort=BRIEF_EFFORT)
    part = measure(Solver(plan.rubric.kind_in("mips").name, "", "mips", source), plan, with_profile=True)
    if part.grader_failure:
        raise GraderError(part.grader_failure)
    kind, score = rubric.kind(part.name), score_part(part, plan.rubric).score
    if isinstance(part, CasesPart):
        return _played_cases(part, score, plan)
    assert isinstance(kind, PuzzleAssembly) and isinstance(part, AssemblyPart)
    costs = _line_costs(part, kind, Attempt(source, kind.puzzle, plan.settings))
    failure, runaway = _first_failure(part, score, kind), _runaway(part, kind)
    suspects = tuple(part.suspects or ())
    return Played(score, part.solved, part.trial_count, costs, failure, part.diagnostics, runaway, suspects)


def _played_cases(part: CasesPart, score: Score, plan: Plan) -> Played:
    failed = [check for check in part.checks if not check.passed]
    visible = [check for check in failed if not check.hidden]
    endless = [check for check in visible if check.kind == FaultKind.STEP_LIMIT]
    failure = _failure_of_case(part, visible[0], plan)._replace(trials=len(failed)) if visible else None
    runaway = None
    if endless:
        fault = Fault(FaultKind.STEP_LIMIT, "The program is still running here.", endless[0].tip, endless[0].line)
        runaway = FirstFailure(fault, endless[0].name, is_case=True)
    elif any(check.kind == FaultKind.STEP_LIMIT for check in part.staff_checks):
        # The limit may be a lowered one, under which a right program fails.
        runaway = FirstFailure(Fault(FaultKind.STEP_LIMIT, "A hidden case is still running."), "", is_case=True)
    passed, suspects = len(part.checks) - len(failed), tuple(part.suspects or ())
    return Played(score, passed, len(part.checks), [], failure, part.diagnostics, runaway, suspects)


def _failure_of_case(part: CasesPart, check: Check, plan: Plan) -> FirstFailure:
    """The fault with its clues, unless the case cannot even start. It names only the student's own lines."""
    opened = measure(part.solver, with_case_opened(plan, part.solver, check.name))
    faults = opened.trials[0].faults if isinstance(opened, AssemblyPart) and opened.ran else ()
    fault = faults[0] if faults else Fault(FaultKind.MISSING_LABEL, check.message, check.tip)
    if plan.rubric.kind(part.name).for_building().puzzle.staging.staff_files:
        fault = fault._replace(line=None, callers=(), clues=None)
    return FirstFailure(fault._replace(line=check.line or fault.line), check.name, is_case=True)


def _line_costs(part: AssemblyPart, kind: PuzzleAssembly, attempt: Attempt) -> list[LineCost]:
    program = attempt.assembly().program
    if not (program and part.profile and part.profile.trials):
        return []
    costs, prices = costs_of(program, part.profile), unit_prices(kind.table)
    return [
        LineCost(line, total / costs.trials, costs.share(total), prices.added(1, total / costs.trials))
        for line, _, total in costs.lines
        if total is not None
    ]


def _first_failure(part: AssemblyPart, score: Score, kind: PuzzleAssembly) -> FirstFailure | None:
    """The failure that leads the report of `msweep grade`."""
    failures = worth_showing(part, score)
    if not failures:
        return None
    number, faults, _ = failures[0]
    fault = next((each for each in faults if each.kind == score.zeroed_by), faults[0])
    field = kind.field_type.argument(part.trials[number].field)
    return FirstFailure(fault, field, len(part.failures_by_kind()[fault.kind]))


def _runaway(part: AssemblyPart, kind: PuzzleAssembly) -> FirstFailure | None:
    """The first fault of the first trial that ran too long. The limit may be a lowered one, so it is not quoted."""
    numbers = part.failures_by_kind().get(FaultKind.STEP_LIMIT)
    if not numbers:
        return None
    trial = part.trials[numbers[0]]
    fault = trial.faults[0]
    if fault.kind is FaultKind.STEP_LIMIT:
        fault = fault._replace(message=f"After {trial.dynamic:,} instructions the program is still running here.")
    return FirstFailure(fault, kind.field_type.argument(trial.field))
