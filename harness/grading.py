"""From solvers to a result: build, play, play again where that is telling, and score."""

from collections.abc import Sequence
from typing import NamedTuple

from backend.field import SquareSet
from backend.referee import HANDOUT, ORIGINAL
from harness.errors import OUT_OF_MEMORY, GraderError, InputError
from harness.fields import SeededFields, fresh_seed
from harness.result import (
    ASSEMBLY,
    CONSOLE,
    UNDER_ORIGINAL_RULES,
    UNOPTIMISED,
    USUAL_FILES,
    Part,
    Result,
    unusable_part,
)
from harness.rubric import Rubric
from harness.runners.base import Terms
from harness.runners.languages import build_solver
from harness.scoring import score_parts
from harness.solver import Solver, refuse_console_game
from harness.text import one_line
from harness.trials import Fields, play_trials
from harness.workers import available_cores

_FEWEST_FOR_ALL_CORES, _FEWEST_FOR_TWO_CORES = 2000, 50


class Plan(NamedTuple):
    """What to play and what to keep. Make one with `make_plan`."""

    rubric: Rubric
    # Given fields, instead of those of the rubric's seed.
    fields: tuple[SquareSet, ...] = ()
    # None lets each part choose.
    jobs: int | None = 1
    replay_all: bool = False
    # Keep messages only for the failures that a report shows, so that a long run stays small.
    brief: bool = False
    profile: bool = False
    require_sandbox: bool = False
    show_progress: bool = False

    @property
    def terms(self) -> Terms:
        return Terms(self.rubric.rules, self.rubric.limits, self.replay_all, self.brief, self.require_sandbox)

    def fields_for(self, part: str) -> Fields:
        if self.fields:
            return self.fields
        assert self.rubric.seed is not None
        if part == ASSEMBLY:
            return SeededFields(self.rubric.seed, mines=self.rubric.p1_2.mines)
        return SeededFields(self.rubric.seed, densities=self.rubric.p1_1.densities)


def make_plan(
    rubric: Rubric,
    rules: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    fields: tuple[SquareSet, ...] = (),
) -> Plan:
    """The arguments override the rubric. With no seed from either, and no fields, a seed is drawn."""
    rubric = rubric._replace(rules=rules or rubric.rules)
    if not fields:
        seed = rubric.seed if seed is None else seed
        return Plan(rubric._replace(trials=trials or rubric.trials, seed=fresh_seed() if seed is None else seed))
    if seed is not None:
        raise InputError("give a seed or fields, not both")
    if trials and trials > len(fields):
        raise InputError(f"{trials:,} trials need as many fields, and there are {len(fields):,}")
    return Plan(rubric._replace(trials=trials or len(fields), seed=None), fields)


def measure(solver: Solver, plan: Plan) -> Part:
    """Never raises for a failure of the grader: the part is then not graded."""
    try:
        if solver.part == CONSOLE:
            return _measure_console_game(solver, plan)
        part = _measure_once(solver, plan)
        kinds = part.failures_by_kind()
        rerun = plan._replace(brief=True, replay_all=False, profile=False)
        if "overwrite" in kinds and plan.rubric.rules == HANDOUT:
            lenient = rerun._replace(rubric=plan.rubric._replace(rules=ORIGINAL))
            part.reruns[UNDER_ORIGINAL_RULES] = _measure_once(solver, lenient)
        if "crash" in kinds and solver.language == "c":
            unoptimised = _measure_once(solver, rerun, optimised=False)
            if unoptimised.trials:
                part.reruns[UNOPTIMISED] = unoptimised
    except (GraderError, OSError, MemoryError) as error:
        failure = OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error)
        return Part(solver.part, solver.file, solver.language, solver.source, grader_failure=failure)
    return part


def _measure_console_game(solver: Solver, plan: Plan) -> Part:
    from harness.console.grader import measure_game

    if plan.replay_all:
        refuse_console_game(solver)
    return measure_game(solver, plan.rubric.limits, plan.require_sandbox)


def _jobs_for(solver: Solver, trials: int) -> int:
    if trials >= _FEWEST_FOR_ALL_CORES:
        return available_cores()
    # A confined game takes as long as fifty of assembly, so even a short run is worth sharing.
    is_confined = solver.language != "mips" and not solver.is_bundled_player
    return min(available_cores(), 2) if is_confined and trials >= _FEWEST_FOR_TWO_CORES else 1


def _measure_once(solver: Solver, plan: Plan, optimised: bool = True) -> Part:
    runner, diagnostics, static, confinement, notes_on = build_solver(solver, plan.terms, optimised)
    part = Part(solver.part, solver.file, solver.language, solver.source, "", diagnostics, static)
    part.confinement = confinement
    if runner is None:
        return part
    jobs = plan.jobs or _jobs_for(solver, plan.rubric.trials)
    label = one_line(solver.file) if plan.show_progress else ""
    fields = plan.fields_for(solver.part)
    part.trials, part.not_run = play_trials(runner, plan.terms, fields, plan.rubric.trials, jobs, label)
    if notes_on:
        shown = [trial for trial in part.trials if trial.replay]
        found = {(note.line, note.column): note for trial in reversed(shown) for note in notes_on(trial)}
        said = {(note.line, note.message) for note in part.diagnostics}
        part.diagnostics += [note for note in found.values() if (note.line, note.message) not in said]
    if plan.profile and solver.language == "mips":
        from harness.profiling import profile_of

        part.profile = profile_of(part, plan.terms, jobs, label)
    return part


def part_name(entry: Solver | Part) -> str:
    return entry.name if isinstance(entry, Part) else entry.part


def grade(entries: Sequence[Solver | Part], plan: Plan, expected: Sequence[str] = (), rubric_file: str = "") -> Result:
    """An entry that is already a Part, such as an unusable one, is only scored. A missing expected part scores zero."""
    by_part: dict[str, Solver | Part] = {}
    for entry in entries:
        name = part_name(entry)
        if name in by_part:
            raise InputError(f"{by_part[name].file} and {entry.file} are both {name}; grade one at a time")
        by_part[name] = entry
    for name in expected:
        by_part.setdefault(name, unusable_part(name, USUAL_FILES[name], f"no file was submitted for {name}"))
    in_order = [by_part[name] for name in USUAL_FILES if name in by_part]
    parts = [entry if isinstance(entry, Part) else measure(entry, plan) for entry in in_order]
    return score_parts(parts, plan.rubric, rubric_file)
