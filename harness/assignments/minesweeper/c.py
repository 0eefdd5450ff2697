"""A C solver, built once and started afresh for each game."""

from collections.abc import Generator, Iterable

from backend.field import SquareSet
from harness.assignments.minesweeper.c_build import compile_solver, with_tip
from harness.assignments.minesweeper.c_replays import Replays
from harness.assignments.minesweeper.confined import ANSWERS, play_confined, play_each
from harness.assignments.minesweeper.game import USUAL_RAND, Build, Game, RandState
from harness.languages.c.prebuilt import built_spawner
from harness.languages.c.source_lines import may_be_proved_endless
from harness.languages.deaths import game_task
from harness.model.fields import FieldType
from harness.model.parts import Diagnostic
from harness.model.plan import FULL_EFFORT
from harness.model.settings import Settings
from harness.sandbox.box import PROGRAM, Sandbox
from harness.sandbox.protocol import Task
from harness.support.errors import GraderError
from harness.trials.played import PlayedPart, Trial

_EMPTY_SOLVER = "void solver(int total_mine_num) {}\n"


def build(source: str, settings: Settings, optimised: bool) -> Build:
    level = "-O3" if optimised else "-O0"
    program, diagnostics, confinement = compile_solver(source, settings, level, with_warnings=True)
    explained = [with_tip(each, source) if each.kind == "error" else each for each in diagnostics]
    return Build(CRunner(source, program, settings) if program else None, explained, confinement=confinement)


class CRunner:
    def __init__(self, source: str, program: bytes, settings: Settings) -> None:
        self.program = program
        self._settings = settings
        self._spawner = built_spawner(ANSWERS)
        self._task = game_task(settings.limits)._replace(command=(PROGRAM,), provable=may_be_proved_endless(source))
        self._empty_solver_starts = False
        self._replays = Replays(source, settings)

    @property
    def notes(self) -> list[Diagnostic]:
        return list(self._replays.notes)

    def play(self, fields: Iterable[SquareSet]) -> Generator[Trial, None, None]:
        with Sandbox(self._settings.require_sandbox, self.program, spawner=self._spawner) as sandbox:
            for played in play_each(sandbox, self._task, fields, self._settings):
                if isinstance(played, Game):
                    yield self._checked_for_host_failure(played).trial(self._settings)
                else:
                    yield played

    def play_one(self, mines: SquareSet, rand: RandState) -> Game:
        return self._checked_for_host_failure(self._play(self.program, self._task, mines, rand))

    def look_closer(self, trial: Trial, rand: RandState = USUAL_RAND) -> Trial:
        return self._replays.explained(trial, rand)

    def look_at_the_whole(self, part: PlayedPart, field_type: FieldType, effort: int) -> None:
        if not part.passed:
            from harness.assignments.minesweeper.c_search import suspects_of_games

            changeable = suspects_of_games(part.source, self._settings, field_type, effort)
            part.suspect(self._replays.suspects(part.trials, changeable))
        elif effort >= FULL_EFFORT:
            self._replays.note_silent_faults(part.trials)

    def _checked_for_host_failure(self, game: Game) -> Game:
        """A death before main is the solver's fault, as with a huge array, only if an empty solver does start."""
        if game.started or self._empty_solver_starts:
            return game
        if program := compile_solver(_EMPTY_SOLVER, self._settings).program:
            probe = self._play(program, self._task, game.referee.mines, USUAL_RAND)
            if not probe.started:
                complaint = " ".join("".join(printed.text for printed in probe.printed).split())[:200]
                reason = "even an empty solver cannot start here: check CC and the rubric's limits"
                raise GraderError(f"{reason}. It said: {complaint}" if complaint else reason)
        self._empty_solver_starts = True
        return game

    def _play(self, program: bytes, task: Task, mines: SquareSet, rand: RandState) -> Game:
        with Sandbox(self._settings.require_sandbox, program) as sandbox:
            return play_confined(sandbox, task, mines, self._settings, rand)
