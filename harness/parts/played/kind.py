"""Assembly as a kind of part, whatever its puzzle."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePath
from typing import Any, ClassVar

from backend.referee import HANDOUT, ORIGINAL
from harness.languages.assembly.part import AssemblyPart
from harness.languages.assembly.puzzle import Puzzle, calls_of
from harness.model.fields import FieldType
from harness.model.kind import Kind, Race
from harness.model.parts import Solver
from harness.model.scores import Rerun, Score
from harness.model.settings import Limits, PartPlan, Settings
from harness.model.tables import Toml
from harness.parts.played.puzzle_source import METRICS, PuzzleSource
from harness.parts.played.score import AssemblyTable, points_at, score_assembly
from harness.support.errors import GraderError
from harness.trials.faults import FaultKind

# On a slow machine, such as a platform's.
_INSTRUCTIONS_A_SECOND = 20_000_000


def under_original_rules(difference: str) -> Rerun:
    """`difference` follows "which", as in "allows some repeated moves"."""
    opening = f"Under --rules original, which {difference}, it"
    return Rerun(ORIGINAL, "under the original rules", f"{opening} scores {{}}.", f"{opening} is solved.")


@dataclass(frozen=True, kw_only=True)
class PuzzleAssembly(Kind):
    puzzle: PuzzleSource
    # Empty for the name that the puzzle gives.
    file: str = ""
    languages: tuple[str, ...] = ("mips",)

    title = "assembly"
    part_type = AssemblyPart
    table_type: ClassVar[type] = AssemblyTable
    columns = ("solved", *METRICS)
    means = ("dynamic", "storage")
    trials_to_compare = 2000
    reruns: ClassVar[tuple[Rerun, ...]] = (under_original_rules("computes as MiSaSiM does"),)

    def __post_init__(self) -> None:
        if (staging := self.puzzle.staging).dialect != self.dialect:
            object.__setattr__(self, "puzzle", self.puzzle._replace(staging=staging._replace(dialect=self.dialect)))

    @property
    def _facts(self) -> type[Puzzle]:
        """The puzzle's class, or the base class if it does not load, so that the part still has a file and a table."""
        try:
            return self.puzzle.load()
        except GraderError:
            return Puzzle

    @property
    def usual_file(self) -> str:
        return self.file or self._facts.file

    def recognises(self, source: str) -> bool:
        return True

    def could_score(self, source: str) -> bool:
        numbers = [call.number for call in calls_of(self._facts).values()]
        return not numbers or any(f"{number}" in source or f"{number:x}" in source.lower() for number in numbers)

    @property
    def _puzzles_starter(self) -> str:
        """Those of the bundled puzzles are in the default dialect."""
        return self._facts.starter if self.puzzle.text or self.dialect == Kind.dialect else ""

    def starter_files(self) -> dict[str, str]:
        return {self._shell: self._puzzles_starter} if self._puzzles_starter else {}

    @property
    def _shell(self) -> str:
        return f"{PurePath(self.usual_file).stem}-shell.asm"

    def first_step(self, options: str) -> str:
        start = f"Rename {self._shell} to" if self._puzzles_starter else "Write"
        return f"{start} {self.usual_file}, and play a trial with: msweep run {self.usual_file}{options}"

    def table_text(self) -> str:
        return _table_text()

    def defaults(self) -> Toml:
        baselines = self._facts.baselines
        return {
            **super().defaults(),
            **{f"{metric}_baseline": value for metric, value in baselines.items()},
            **{f"{metric}_points": 0 for metric in METRICS if metric not in baselines},
        }

    @property
    def field_type(self) -> FieldType:
        from harness.parts.played.fields import WordFields

        return WordFields(self.puzzle)

    def measure(self, solver: Solver, plan: PartPlan) -> AssemblyPart:
        part = self.played(solver, plan)
        if part.ran and not part.passed and plan.settings.rules == HANDOUT:
            self._rerun_under_original_rules(part, plan)
        if part.ran and not part.passed and plan.explains:
            self._add_suspects(part, plan)
        elif part.passed and plan.explains:
            self._note_overruns(part, plan)
        return part

    def _note_overruns(self, part: AssemblyPart, plan: PartPlan) -> None:
        from harness.languages.assembly.attempt import Attempt
        from harness.languages.assembly.overrun_notes import notes_on_overruns

        attempt = Attempt(part.source, self.puzzle, plan.settings)
        # They may be bugs, and a terminal shows only the first few notes.
        part.diagnostics[:0] = notes_on_overruns(attempt, part.trials[0].field)

    def _add_suspects(self, part: AssemblyPart, plan: PartPlan) -> None:
        from harness.languages.assembly.attempt import Attempt
        from harness.languages.assembly.habits import habits_in
        from harness.languages.assembly.suspects import suspects_of_trials

        attempt = Attempt(part.source, self.puzzle, plan.settings)
        found = [*habits_in(attempt, part.trials), *suspects_of_trials(part, attempt, plan.effort)]
        if found or plan.effort:
            part.suspect(found)

    def _rerun_under_original_rules(self, part: AssemblyPart, plan: PartPlan) -> None:
        from asm.misasim.departures import may_compute_otherwise
        from harness.languages.assembly.attempt import Attempt
        from harness.languages.assembly.runner import MipsRunner

        attempt = Attempt(part.source, self.puzzle, plan.settings)
        program = attempt.assembly().program
        may_differ = program is not None and not program.dialect.is_standard and may_compute_otherwise(program)
        overwrites = FaultKind.OVERWRITE in part.failures_by_kind()
        if not (may_differ or overwrites):
            return
        rerun = self.played(part.solver, plan.for_a_rerun(ORIGINAL))
        if may_differ and rerun.solved > part.solved:
            pairs = zip(part.trials, rerun.trials, strict=False)
            mended = (here.field for here, there in pairs if there.solved and not here.solved)
            # Besides the arithmetic, only the rule on overwrites can change a verdict.
            part.fails_by_arithmetic = not overwrites or any(map(MipsRunner(attempt).computes_otherwise, mended))
        if overwrites or part.fails_by_arithmetic:
            part.reruns[ORIGINAL] = rerun

    def played(self, solver: Solver, plan: PartPlan) -> AssemblyPart:
        """Builds the solver and plays its trials, with no rerun."""
        from harness.grading.trials import play_trials
        from harness.languages.assembly.attempt import Attempt, build
        from harness.languages.assembly.runner import MipsRunner

        attempt = Attempt(solver.source, self.puzzle, plan.settings)
        program, diagnostics = build(attempt)
        part = AssemblyPart(*solver, diagnostics=diagnostics)
        if program:
            part.static, runner = len(program.instructions), MipsRunner(attempt)
            play_trials(part, runner, self.field_type, plan)
            said = {(note.line, note.message) for note in diagnostics}
            notes = runner.notes_on([trial for trial in part.trials if trial.replay])
            part.diagnostics += [note for note in notes if (note.line, note.message) not in said]
        return part

    def add_profile(self, part: AssemblyPart, plan: PartPlan) -> None:
        from harness.grading.trials import jobs_for
        from harness.languages.assembly.attempt import Attempt
        from harness.languages.assembly.costs import profile_of

        if part.ran:
            attempt = Attempt(part.source, self.puzzle, plan.settings)
            part.profile = profile_of(part, attempt, jobs_for(plan, part), plan.show_progress)

    def costs_by_label(self, part: AssemblyPart, plan: PartPlan) -> dict[str, tuple[int, float]]:
        from harness.languages.assembly.attempt import Attempt
        from harness.languages.assembly.costs import costs_of, profile_of

        attempt = Attempt(part.source, self.puzzle, plan.settings)
        program = attempt.assembly().program
        assert program is not None
        costs = costs_of(program, profile_of(part, attempt, jobs=1, show_progress=False))
        return {label.name: (label.static, label.executions / costs.trials) for label in costs.labels}

    def interrupt_registers(self) -> dict[int, tuple[tuple[int, ...], tuple[int, ...]]]:
        calls = calls_of(self._facts).values()
        return {call.number: (tuple(each.register for each in call.takes), call.gives) for call in calls}

    def depends_on(self) -> list[object]:
        return [self.puzzle.text or self.puzzle.name, *self._other_dialect]

    @property
    def _other_dialect(self) -> list[str]:
        """Empty for the default, so that what was measured in it stays valid."""
        return [self.dialect] * (self.dialect != Kind.dialect)

    def seconds_needed(self, limits: Limits, trials: int) -> float:
        return trials * limits.executed_instructions / _INSTRUCTIONS_A_SECOND

    def score(self, part: AssemblyPart) -> Score:
        return score_assembly(part, self.table)

    def points_at(self, part: AssemblyPart, share_solved: float, means: Mapping[str, float]) -> float:
        return points_at(share_solved, {"static": part.static, **means}, self.table)

    @property
    def baselines(self) -> dict[str, float]:
        return {metric: baseline for metric in METRICS if (baseline := self.table.baseline(metric))}

    @property
    def race(self) -> Race | None:
        baseline = self.table.dynamic_baseline
        return Race("dynamic", baseline, self.table.fastest) if baseline else None

    def with_race_baseline(self, baseline: float) -> Kind:
        return replace(self, table=replace(self.table, dynamic_baseline=baseline))

    def details(self, part: AssemblyPart, score: Score, settings: Settings, steps: int) -> Any:
        from harness.languages.assembly.attempt import Attempt
        from harness.languages.assembly.details import details_of

        return details_of(part, score, Attempt(part.source, self.puzzle, settings), steps) if part.ran else None

    def walk(self, part: AssemblyPart, settings: Settings) -> Any:
        from harness.languages.assembly.attempt import Attempt
        from harness.languages.assembly.narrator import AssemblyWalk

        return AssemblyWalk(part.trials[0], Attempt(part.source, self.puzzle, settings))

    def view_type(self) -> Any:
        from harness.parts.played.view import PuzzleView

        return PuzzleView


@cache
def _table_text() -> str:
    return Path(__file__).with_name("table.toml").read_text(encoding="utf-8")
