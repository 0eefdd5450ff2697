"""Playing a C solver's trial again in other builds, which know its lines and find its undefined behaviour."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from harness.assignments.minesweeper.c_build import FILE, compile_solver, unset_read
from harness.assignments.minesweeper.c_suspects import first_signs, first_unjustified
from harness.assignments.minesweeper.confined import SHORT_REPLAY, play_confined, replayed_loop
from harness.assignments.minesweeper.game import LOOP_FAULTS, USUAL_RAND, Game, RandState, noted_as_erratic
from harness.languages import channel
from harness.languages.c import sanitizer, source_lines, unset_values
from harness.languages.deaths import cut_short, game_task
from harness.model.parts import Diagnostic, Suspect, Topic
from harness.model.settings import Settings
from harness.sandbox.box import PROGRAM, Sandbox
from harness.sandbox.protocol import Task
from harness.support.errors import GraderError
from harness.support.languages import c_code_of
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import Replay, Trial

# Of a build without optimisation, against the graded one.
_SLOWDOWN = 3
_GAMES_CHECKED = 2
_COMPUTED_INDEX = re.compile(r"\[[^]A-Za-z_[]*[A-Za-z_]")
_CAUSES_OF_OTHER_MOVES = "an uninitialised variable, an overrun, or rand() seeded from the clock"


def _moves_in_common(replay: Replay, game: Game) -> int:
    pairs = zip(replay.moves, game.referee.moves, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _repeats(game: Game, trial: Trial, replay: Replay) -> bool:
    if trial.faults and trial.faults[-1].move is None:
        return game.ends_as(trial.faults[-1])
    return game.referee.moves == replay.moves and bool(game.referee.violations) == bool(trial.faults)


def _finding_in(game: Game) -> sanitizer.Finding | None:
    return sanitizer.first_finding("".join(each.text for each in game.printed if each.to_stderr), FILE)


def _with_first_unjustified(trial: Trial) -> Trial:
    first, *later = trial.faults
    if not (first.move and (replay := trial.replay)):
        return trial
    number = first_unjustified(trial.field, replay.moves[: first.move - 1])
    if not number or number > len(replay.lines):
        return trial
    remark = f"Move {number}, at line {replay.lines[number - 1]}, was the first that no single count justified."
    return trial._replace(faults=(first.with_remark(remark), *later))


class Replays:
    """Plays a C solver's trials again in other builds, each made when it is first needed."""

    def __init__(self, source: str, settings: Settings) -> None:
        self._source = source
        self._settings = settings
        self._task = game_task(settings.limits)._replace(command=(PROGRAM,))
        self._builds: dict[tuple[str, ...], bytes] = {}
        # In order, and each once.
        self.notes: dict[Diagnostic, None] = {}
        self._findings: list[sanitizer.Finding] = []

    def explained(self, trial: Trial, rand: RandState) -> Trial:
        """The trial with what its replays found. If a build or a replay fails, the verdict stands without that."""
        called_exit = is_erratic = False
        with suppress(GraderError):
            if (replay := trial.replay) and (games := self._games_with_lines(trial, replay, rand)):
                trial, called_exit = self._with_lines(trial, replay, games), games[-1].called_exit
                is_erratic = _moves_in_common(replay, games[0]) < min(len(replay.moves), len(games[0].referee.moves))
        if trial.solved:
            return trial
        trial = _with_first_unjustified(trial)
        with suppress(GraderError):
            if (finding := self._finding(trial, rand)) and not (finding.is_minor and called_exit):
                trial, is_erratic = self._with_finding(trial, finding, called_exit), is_erratic and finding.is_minor
        return trial._replace(faults=noted_as_erratic(trial.faults, _CAUSES_OF_OTHER_MOVES)) if is_erratic else trial

    def note_silent_faults(self, trials: Sequence[Trial]) -> None:
        """For a solver that won every game. A sound one costs at most one quick build and two games."""
        if not _COMPUTED_INDEX.search(c_code_of(self._source)):
            return
        with suppress(GraderError):
            checked, traps = trials[:_GAMES_CHECKED], sanitizer.INDEX_TRAPS
            games = self._quick_games(checked, *traps, unset_values.AS_GARBAGE) or self._quick_games(checked, *traps)
            lost = [trial for trial, game in zip(checked, games, strict=False) if game.death or game.referee.violations]
            if not lost:
                return
            if (read := unset_read(self._source, self._settings)) and self._depends_on_unset(lost[:1]):
                message = f"{read.variable} is read here before it has a value, so the games were won by luck"
                tip = "a local variable or array does not start at 0"
                self.notes[Diagnostic("note", message, read.line, read.column, tip=tip)] = None
            elif finding := next(filter(None, map(_finding_in, self._quick_games(lost, sanitizer.INDEXES))), None):
                message = f"every game was won, but the sanitizers found: {finding.cause}"
                tip = "this costs no points here, but another field or compiler may make it fail"
                self.notes[Diagnostic("note", message, finding.line, finding.column, tip=tip)] = None

    def suspects(self, trials: Sequence[Trial], changeable: Sequence[Suspect]) -> list[Suspect]:
        """The likeliest first, for trials of which the shown failures have been explained."""
        shown = [trial for trial in trials if trial.faults and trial.replay]
        found = list(changeable)
        for each in self._findings:
            if each.line and not each.is_minor:
                found.append(Suspect(each.line, f"The sanitizers found: {each.cause}."))
        with suppress(GraderError):
            if not changeable and (read := unset_read(self._source, self._settings)):
                if self._depends_on_unset(shown[:1]):
                    found.insert(0, Suspect(read.line, f"It reads {read.variable} before that has a value."))
                elif not found:
                    found.append(Suspect(read.line, f"It may read {read.variable} before that has a value."))
        signs = first_signs(shown)
        # Of two reasons for one line, what happened there says more.
        reasons = {each.line: each for each in signs}
        return [reasons.get(each.line, each) if each in changeable else each for each in found] or signs

    def _depends_on_unset(self, trials: Sequence[Trial]) -> bool:
        one, other = (self._quick_games(trials, each) for each in (unset_values.AS_GARBAGE, unset_values.AS_ZERO))
        return [game.referee.moves for game in one] != [game.referee.moves for game in other]

    def _quick_games(self, trials: Sequence[Trial], *options: str) -> list[Game]:
        """Without optimisation, up to the first game that dies. There are none if the compiler lacks an option."""
        games: list[Game] = []
        if program := self._build("-O0", *options):
            reports = sanitizer.INDEXES in options and sanitizer.INDEX_TRAPS[-1] not in options
            task = cut_short(self._sanitized_task if reports else self._task, _SLOWDOWN * SHORT_REPLAY)
            with Sandbox(self._settings.require_sandbox, program) as sandbox:
                for trial in trials:
                    games.append(play_confined(sandbox, task, trial.field, self._settings, USUAL_RAND))
                    if games[-1].death:
                        break
        return games

    @property
    def _sanitized_task(self) -> Task:
        return self._task._replace(command=(PROGRAM, "sanitized"), environment=sanitizer.ENVIRONMENT, sanitized=True)

    def _build(self, *options: str, with_lines: bool = False) -> bytes:
        if options not in self._builds:
            compiled = compile_solver(self._source, self._settings, "-w", *options, with_lines=with_lines)
            self._builds[options] = compiled.program
        return self._builds[options]

    def _games_with_lines(self, trial: Trial, replay: Replay, rand: RandState) -> list[Game]:
        """-O0 keeps every call. Undefined behaviour may take another course there, and then -O3 is tried too."""
        games = []
        loops = bool(trial.faults) and trial.faults[-1].kind in LOOP_FAULTS
        for options in (("-O0", *source_lines.LOOP_OPTIONS) if loops else ("-O0",), ("-O3",)):
            if not (program := self._build(*options, with_lines=True)):
                continue
            with Sandbox(self._settings.require_sandbox, program) as sandbox:
                if loops:
                    task = self._task._replace(command=(PROGRAM, "seek the loop"))
                    games.append(replayed_loop(sandbox, task, trial, self._settings, rand))
                else:
                    games.append(play_confined(sandbox, self._task, trial.field, self._settings, rand))
            if _repeats(games[-1], trial, replay):
                break
        return games

    def _with_lines(self, trial: Trial, replay: Replay, games: list[Game]) -> Trial:
        game = max(games, key=lambda each: (_repeats(each, trial, replay), _moves_in_common(replay, each)))
        agreed = _moves_in_common(replay, game)
        # A move off the field has a line, but is not among the moves.
        last_move = agreed + (replay.moves == game.referee.moves)

        def placed(fault: Fault) -> Fault:
            is_known = fault.move <= last_move if fault.move else game.ends_as(fault)
            fault = game.placed(fault) if is_known else fault
            if fault.line and not fault.move and game.loop_sign == channel.AT_LOOP_START:
                return fault._replace(line=source_lines.head_of_loop(self._source, fault.line))
            return fault

        if agreed == len(replay.moves):
            trial = trial._replace(replay=game.with_places(replay, self._settings.keep))
        return trial._replace(faults=tuple(map(placed, trial.faults)))

    def _finding(self, trial: Trial, rand: RandState) -> sanitizer.Finding | None:
        if not (program := self._build(*sanitizer.OPTIONS)):
            # A solver that builds at -O0 is not the reason.
            if self._build("-O0", with_lines=True):
                self.notes[Diagnostic("note", sanitizer.MISSING, topic=Topic.NO_SANITIZERS)] = None
            return None
        task = self._sanitized_task
        if trial.faults[-1].kind in LOOP_FAULTS:
            task = cut_short(task, _SLOWDOWN * SHORT_REPLAY)
        else:
            task = task._replace(cpu_seconds=_SLOWDOWN * task.cpu_seconds)
        with Sandbox(self._settings.require_sandbox, program) as sandbox:
            game = play_confined(sandbox, task, trial.field, self._settings, rand)
        return _finding_in(game)

    def _with_finding(self, trial: Trial, finding: sanitizer.Finding, called_exit: bool) -> Trial:
        """The note puts it under the file's name, which a stored fault may outlive."""
        self._findings.append(finding)
        message = f"the sanitizers found: {finding.cause}"
        self.notes[Diagnostic("note", message, finding.line, finding.column, topic=Topic.SANITIZERS)] = None
        where = f", at line {finding.line}" if finding.line else ""
        remark = f"From a rerun under the sanitizers{where}: {finding.cause}."
        first, *later = faults = list(trial.faults)
        if faults[-1].kind is not FaultKind.CRASH or called_exit:
            return trial._replace(faults=(first.with_remark(remark), *later))
        crash = faults.pop().with_remark(remark)
        if finding.line and not (finding.is_minor and crash.line):
            crash = crash._replace(line=finding.line, callers=finding.callers)
        return trial._replace(faults=(*faults, crash))
