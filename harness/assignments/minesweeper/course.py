"""`msweep P S V`: stdout and the exit status are minefield.o's, and whatever we add goes to stderr."""

import shlex
import sys
from typing import NamedTuple

from backend import transcript
from backend.field import SQUARES, Field, SquareSet
from backend.rand import GENERATORS, minefield_field
from harness.assignments.minesweeper.game import USUAL_RAND, Game, RandState, notes_on_discarded_files
from harness.assignments.minesweeper.runners import build_solver
from harness.model.fields import fresh_seed
from harness.model.parts import Part, Solver
from harness.model.settings import Settings
from harness.reports.excerpts import diagnostic_lines, quoted_line
from harness.support.errors import InputError
from harness.support.text import one_line, printable

_DOES_NOT_BUILD = 1


class Deal(NamedTuple):
    """One game's mines, and where the solver's rand() starts."""

    mines: SquareSet
    rand: RandState
    # The arguments that give the same game, verbosely.
    arguments: tuple[str, ...]
    # Empty unless the seed was drawn.
    seed_line: str = ""


def deal_of_seed(density: float, seed: int | None, library: str) -> Deal:
    rand = RandState(library, fresh_seed() % 2**31 if seed is None else seed, drawn=SQUARES)
    mines = minefield_field(density, GENERATORS[library](rand.seed)).mines
    seed_line = f"msweep: the seed was {rand.seed}\n" if seed is None else ""
    return Deal(mines, rand, (str(density), str(rand.seed), "1"), seed_line)


def deal_of_field(mines: SquareSet) -> Deal:
    """The game as it is graded."""
    return Deal(mines, USUAL_RAND, ("--field", Field(mines).hex()))


def _tell(*lines: str) -> None:
    sys.stdout.flush()
    for line in lines:
        print(line, file=sys.stderr)


def _print_moves(game: Game, verbose: bool) -> None:
    moves = transcript.move_texts(game.referee) if verbose else []
    done = 0
    for moves_before, text, to_stderr in game.printed:
        sys.stdout.write("".join(moves[done:moves_before]))
        done = moves_before
        if to_stderr:
            sys.stdout.flush()
        print(printable(text), end="", file=sys.stderr if to_stderr else sys.stdout, flush=to_stderr)
    sys.stdout.write("".join(moves[done:]))


def play_course_game(solver: Solver, settings: Settings, deal: Deal, verbose: bool) -> int:
    if solver.language == "mips":
        raise InputError(f"P S V is for C and Python; play assembly with: msweep run {solver.file}")
    part = Part(*solver)
    mines, rand = deal.mines, deal.rand
    build = build_solver(solver, settings)
    for diagnostic in build.diagnostics:
        _tell(*diagnostic_lines(part, diagnostic))
    if build.confinement and build.confinement.missing:
        _tell(f"msweep: {build.confinement.sentence}")
    if build.runner is None:
        return _DOES_NOT_BUILD
    runner = build.runner
    game = runner.play_one(mines, rand)
    trial = game.trial(settings)
    explains = bool(trial.faults) and (game.death is not None or sys.stderr.isatty())
    if explains:
        trial = runner.look_closer(trial, rand)

    _print_moves(game, verbose)
    text, status = ("-1\n", transcript.DIED_STATUS) if game.death else transcript.ending(game.referee, verbose)
    sys.stdout.write(text)
    for note in (*runner.notes, *notes_on_discarded_files([trial])):
        _tell(*diagnostic_lines(part, note))
    if explains:
        for fault in trial.faults:
            _tell(f"msweep: {fault.kind}: {printable(fault.text)}", *quoted_line(part, fault.line))
        # `msweep run` would lay the same mines, but start the solver's rand() elsewhere.
        options = ["--solver", solver.file, "--rand", rand.library, "--rules", settings.rules]
        _tell(f"Replay: {one_line(shlex.join(['msweep', *deal.arguments, *options]))}")
    if trial.faults or sys.stderr.isatty():
        _tell(*deal.seed_line.splitlines())
    return status
