"""Assembly: the machine's two library routines, served by the referee."""

from collections.abc import Generator, Iterable
from functools import lru_cache
from typing import NamedTuple

from asm.assembler import Assembly, assemble
from asm.calls import may_lose_return_address, stray_return_cause, stray_return_tip
from asm.diagnostics import Remark
from asm.faults import Halt, out_of_steps
from asm.interrupts import Interrupt, Operand, Refusal
from asm.isa import LINK
from asm.machine import Machine
from asm.notes import notes_on_run, notes_on_source
from asm.watch import StrayReturn, Watching
from backend.field import SQUARES, SquareSet
from backend.position import FLAG, GUESS
from backend.referee import HANDOUT, ORIGINAL, Referee
from harness.result import MISASIM_REFUSES, Diagnostic, Fault, Replay, Trial
from harness.runners.base import Build, RandState, Terms, rule_faults, stopping_fault

_BURY, _MOVE = 567, 568
_SQUARE = Operand(2, range(SQUARES), "out-of-bounds", "a square from 0 to 63", "Check neighbours at the field's edges.")
_COMMAND = Operand(3, range(GUESS, FLAG + 1), "bad-interrupt", "-1 to guess, 0 to open or 1 to flag")


class _Routines:
    """The game as the program's two `swi` see it. The machine keeps it alive, so it must not refer to the machine."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self.start(0)

    def start(self, mines: SquareSet) -> None:
        self.referee = Referee(mines, self._terms.rules, runs_on=True)
        self.lines: list[int] = []
        self.buried_on_line = 0
        self._moves_allowed = 0

    def interrupts(self) -> dict[int, Interrupt]:
        return {_BURY: Interrupt((), 1, self._bury), _MOVE: Interrupt((_SQUARE, _COMMAND), 4, self._move)}

    def _bury(self, line: int) -> int:
        if self.buried_on_line:
            message = f"swi {_BURY} ran again, after line {self.buried_on_line} had buried the mines."
            raise Refusal("bad-interrupt", message, "Call it once.")
        self.buried_on_line = line
        self._moves_allowed = self._terms.limits.moves
        return self.referee.mines.bit_count()

    def _move(self, line: int, square: int, command: int) -> int:
        if len(self.lines) >= self._moves_allowed:
            if not self.buried_on_line:
                raise Refusal("bad-interrupt", f"swi {_MOVE} ran before there was a field.", f"Call swi {_BURY} first.")
            message = f"The program went past the limit of {self._moves_allowed:,} moves."
            raise Refusal("step-limit", message, "Look for an endless loop here.")
        self.lines.append(line)
        return self.referee.move(command, square)


# Building, playing and each closer look all start from the same source.
_assembled = lru_cache(maxsize=1)(assemble)


def _assembly_of(source: str, terms: Terms) -> Assembly:
    return _assembled(source, terms.rules == ORIGINAL, terms.limits.source_instructions, terms.limits.data_kib << 10)


def assemble_under(source: str, terms: Terms) -> Assembly:
    """With notes on what the program will do when it runs."""
    assembly = _assembly_of(source, terms)
    if assembly.program is None:
        return assembly
    notes = notes_on_source(assembly.program, _Routines(terms).interrupts(), terms.limits.data_kib << 10)
    return assembly._replace(remarks=sorted([*assembly.remarks, *notes], key=lambda remark: remark.at.line))


def _diagnostic(remark: Remark) -> Diagnostic:
    at, topic = remark.at, MISASIM_REFUSES if remark.misasim_refuses else ""
    return Diagnostic(remark.kind, remark.message, at.line, at.column, len(at.text), remark.tip, topic)


def diagnostics_of(assembly: Assembly) -> list[Diagnostic]:
    return list(map(_diagnostic, assembly.remarks))


def build(source: str, terms: Terms) -> Build:
    assembly = assemble_under(source, terms)
    if assembly.program is None:
        return Build(None, diagnostics_of(assembly))
    runner = MipsRunner(source, terms)
    return Build(runner, diagnostics_of(assembly), len(assembly.program.instructions), notes_on=runner.notes_on)


class MipsGame:
    """A program that builds, ready to play one field after another. To trace it, `start` and step the machine.

    Terms that keep every replay are those of a game that someone will read, so such a game is watched closely.
    """

    def __init__(self, source: str, terms: Terms, counting: bool = False) -> None:
        program = _assembly_of(source, terms).program
        assert program is not None
        self._terms = terms
        self._routines = _Routines(terms)
        watching = Watching.RETURNS if may_lose_return_address(program) else Watching.NOTHING
        if terms.replay_all:
            watching = Watching.RETURNS | Watching.VALUES
        self.machine = Machine(program, self._routines.interrupts(), terms.limits.data_kib << 10, counting, watching)
        self._stray_tips: dict[int, str] = {}

    @property
    def lines(self) -> list[int]:
        """The source line of each move so far."""
        return self._routines.lines

    def start(self, mines: SquareSet) -> None:
        self._routines.start(mines)
        self.machine.reset()

    def play(self, mines: SquareSet) -> Trial:
        self.start(mines)
        machine, terms = self.machine, self._terms
        limit = terms.limits.executed_instructions
        faults = self._faults(machine.advance(limit) or out_of_steps(machine, limit))
        registers, memory, stack = machine.storage(count_stack_pointer=terms.rules == HANDOUT)
        replay = self._replay() if faults or terms.replay_all else None
        return Trial(mines, faults, machine.executed, registers, memory, stack, replay)

    def _faults(self, halt: Halt) -> tuple[Fault, ...]:
        referee, instructions = self._routines.referee, self.machine.program.instructions
        if not halt.kind:
            referee.finish()
            if self._routines.buried_on_line and not referee.violations:
                return ()
        last_line, stray = instructions[self.machine.index].line, self.machine.stray_return()
        if not halt.kind and not self._routines.buried_on_line:
            tip = f"It must start the game with swi {_BURY}."
            return (self._stop(Halt("unfinished", last_line, "The program returned without playing.", tip), stray),)
        faults = rule_faults(referee, self.lines, self._terms.brief)
        if halt.kind:
            return (*faults, self._stop(halt, stray))
        if stray:
            # The first swi buried the mines, and each later one was a move.
            moves = stray.interrupts_before - 1
            if later := [place for place, fault in enumerate(faults) if fault.moves_before >= moves]:
                first = faults[later[0]]
                faults[later[0]] = first._replace(message=f"{first.message} {self._explain(stray)}")
        return tuple(fault if fault.line else fault._replace(line=last_line) for fault in faults)

    def _stop(self, halt: Halt, stray: StrayReturn | None) -> Fault:
        if stray:
            # Where an endless run happened to be stopped says nothing.
            line = self.machine.program.instructions[stray.jr].line if halt.kind == "step-limit" else halt.line
            halt = halt._replace(line=line, tip=self._explain(stray))
        return stopping_fault(self._routines.referee, halt.kind, f"{halt.message} {halt.tip}".rstrip(), halt.line)

    def _explain(self, stray: StrayReturn) -> str:
        program = self.machine.program
        if stray.jr not in self._stray_tips:
            self._stray_tips[stray.jr] = stray_return_tip(program, self.machine.interrupts, stray)
        return f"{stray_return_cause(program, stray)} {self._stray_tips[stray.jr]}"

    def _replay(self) -> Replay:
        values = {number: self.machine.register(number) for number in range(LINK + 1)}
        defined = {number: value for number, value in values.items() if value is not None}
        return Replay(self._routines.referee.moves, self.lines, [], defined)


# A worker gets the same runner with each batch of fields, and should translate it once, and once for a closer look.
translated = lru_cache(maxsize=2)(MipsGame)


class _Watched(NamedTuple):
    trial: Trial
    notes: list[Diagnostic]


@lru_cache(maxsize=16)
def _watched(source: str, terms: Terms, mines: SquareSet) -> _Watched:
    """One game under watch serves both the closer look at a trial and the notes on it."""
    game = translated(source, terms._replace(replay_all=True))
    trial = game.play(mines)
    return _Watched(trial, list(map(_diagnostic, notes_on_run(game.machine.program, game.machine.sightings()))))


class MipsRunner(NamedTuple):
    source: str
    terms: Terms

    def play(self, fields: Iterable[SquareSet]) -> Generator[Trial, None, None]:
        if self.terms.replay_all:
            yield from (_watched(self.source, self.terms, mines).trial for mines in fields)
        else:
            yield from map(translated(self.source, self.terms).play, fields)

    def look_closer(self, trial: Trial, rand: RandState) -> Trial:
        return trial._replace(faults=_watched(self.source, self.terms, trial.mines).trial.faults)

    def notes_on(self, trial: Trial) -> list[Diagnostic]:
        return _watched(self.source, self.terms, trial.mines).notes
