"""The lines of a failing C solver where one small change wins the games that it lost."""

import re
import struct
from pathlib import Path

from backend.position import FLAG, GUESS, OPEN
from backend.referee import HANDOUT, Referee
from harness.assignments.minesweeper.c_build import FILE
from harness.languages.c.changes import Change
from harness.languages.c.compiler import compile_c
from harness.languages.c.dialect import NO_WARNINGS
from harness.languages.c.outline import Outline
from harness.languages.c.prebuilt import prebuilt
from harness.languages.c.suspects import changeable_lines
from harness.languages.c.variants import MOST_BUILDS, changes_at, with_changes
from harness.languages.deaths import game_task
from harness.model.fields import FieldType
from harness.model.parts import Suspect
from harness.model.plan import FULL_EFFORT
from harness.model.settings import Settings
from harness.sandbox.box import PROGRAM, Files, Sandbox
from harness.sandbox.process import Process

_C_FILES = Path(__file__).parent / "c_files"
# The search's process knows its fields, so they are never those that are graded. search.c has the same count.
_PUBLIC_SEED, _FIELDS = 0x5EA2C4, 64
_COMMANDS = (GUESS, OPEN, FLAG)
# The turns of loops that full effort buys in each round. They run out long before the seconds.
_MOST_TURNS, _MOST_SECONDS, _MOST_BYTES = 50_000_000, 4, 4 << 20
_CONTROLS = "extern __thread unsigned msweep_chosen; extern __thread long msweep_turns; void msweep_stop(void);"
# Without lazy binding, nothing that the loader needs can be overwritten.
_OPTIONS = (*NO_WARNINGS, "-O0", "-pipe", "-fno-asynchronous-unwind-tables", "-Wl,-z,relro,-z,now", "-I.")
_RECORD = re.compile(rb"^(\d{1,9})((?: \d\d?:(?:[0-9ab][0-9a-f])*)+)$", re.MULTILINE)


def suspects_of_games(source: str, settings: Settings, field_type: FieldType, effort: int) -> list[Suspect]:
    return changeable_lines(source, _Search(settings, field_type, effort).judge, effort)


class _Search:
    def __init__(self, settings: Settings, field_type: FieldType, effort: int) -> None:
        self._settings, self._turns = settings, _MOST_TURNS * effort // FULL_EFFORT
        # A field with no mine is won before it is played.
        self._fields = [each or 1 for each in field_type.drawn(_PUBLIC_SEED, 0, _FIELDS)]

    def judge(self, outline: Outline, changes: dict[int, Change]) -> tuple[int, dict[int, int]]:
        program = self._built(outline, changes)
        played = self._played(program, len(changes)) if program else {}
        return len(played.get(0, ())), {number: self._wins(games) for number, games in played.items()}

    def _wins(self, games: list[bytes]) -> int:
        won = 0
        for game in games:
            field, _, moves = game.partition(b":")
            referee = Referee(self._fields[int(field) % _FIELDS], self._settings.rules)
            for move in bytes.fromhex(moves.decode()):
                referee.move(_COMMANDS[move >> 6], move & 63)
            won += referee.over and not referee.violations
        return won

    def _built(self, outline: Outline, changes: dict[int, Change]) -> bytes:
        """Without the changes that do not compile."""
        if not (driver := prebuilt(_C_FILES / "search.c", "-O0", "-w", "-fno-builtin", "-c")):
            return b""
        header, settings = (_C_FILES / "minefield.h").read_bytes(), self._settings
        for _ in range(MOST_BUILDS):
            copy = with_changes(outline, changes, _CONTROLS)
            files: Files = {FILE: copy, "minefield.h": header, "search.o": driver}
            compiled = compile_c(files, [*_OPTIONS, FILE, "search.o", "-lm"], settings.limits, settings.require_sandbox)
            if compiled.program or not (bad := changes_at(copy, (each.line for each in compiled.diagnostics))):
                break
            changes = {number: change for number, change in changes.items() if number not in bad}
        return compiled.program

    def _played(self, program: bytes, changes: int) -> dict[int, list[bytes]]:
        """The games of the solver as it is, and of each change that seemed to win."""
        settings = self._settings
        orders = struct.pack(f"=3q{_FIELDS}Q", changes, self._turns, settings.rules != HANDOUT, *self._fields)
        task = game_task(settings.limits)._replace(
            command=(PROGRAM,), cpu_seconds=_MOST_SECONDS, clock_seconds=_MOST_SECONDS
        )
        with Sandbox(settings.require_sandbox, program) as sandbox, sandbox.start(task, {"orders": orders}) as process:
            heard = _all_that_is_told(process)
        return {int(number): games.split() for number, games in _RECORD.findall(heard)}


def _all_that_is_told(process: Process) -> bytes:
    """Nothing if a limit on time stopped it, since that would not happen at the same change again."""
    heard = bytearray()
    while len(heard) < _MOST_BYTES and (more := process.receive()):
        heard += more
    return b"" if process.finish().limit else bytes(heard[:_MOST_BYTES])
