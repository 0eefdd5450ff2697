"""A program with its puzzle and settings, and how it is built."""

from collections.abc import Callable, Collection, Hashable
from functools import lru_cache, wraps
from typing import Any, NamedTuple, Protocol

from asm.diagnostics import Remark
from asm.dialect import Dialect
from asm.dialects import dialect_named
from asm.flow.notes import notes_on_source
from asm.interrupts import Interrupt
from asm.misasim.tips.in_words import COMMENT_TIP
from asm.program import Assembly, Program
from backend.referee import ORIGINAL
from harness.languages.assembly.linking import staged
from harness.languages.assembly.puzzle import Call, Puzzle, blaming, calls_of
from harness.languages.assembly.staging import Staging
from harness.model.parts import Diagnostic, Topic
from harness.model.settings import Keep, Settings


class PuzzleLoader(Hashable, Protocol):
    """Names a puzzle and loads its class. It can be pickled, to reach a worker."""

    @property
    def name(self) -> str: ...

    @property
    def staging(self) -> Staging: ...

    def load(self) -> type[Puzzle]: ...

    def tip_for(self, number: int | None) -> str: ...


# Building, playing and each closer look all start from the same source.
_assembled = lru_cache(maxsize=1)(staged)


class Attempt(NamedTuple):
    """A program, and all that decides how it runs."""

    source: str
    puzzle: PuzzleLoader
    settings: Settings

    def keeping(self, keep: Keep) -> "Attempt":
        return self._replace(settings=self.settings._replace(keep=keep))

    @property
    def dialect(self) -> Dialect:
        return dialect_named(self.puzzle.staging.dialect)

    @property
    def memory_bytes(self) -> int:
        return self.settings.limits.data_kib << 10

    def assembly(self) -> Assembly:
        is_strict, most = self.settings.rules == ORIGINAL, self.settings.limits.source_instructions
        return _assembled(self.source, self.puzzle.staging, is_strict, most, self.memory_bytes)


def interrupts_of(puzzle: Puzzle) -> dict[int, Interrupt]:
    return {
        call.number: Interrupt(call.takes, call.gives, _server(puzzle, name, call), call.is_quick, call.is_foreseen)
        for name, call in sorted(calls_of(type(puzzle)).items(), key=lambda item: item[1].number)
    }


def _server(puzzle: Puzzle, name: str, call: Call) -> Callable[..., Any]:
    method: Callable[..., Any] = getattr(puzzle, name)

    @wraps(method)
    def counted(*values: int) -> Any:
        puzzle._count_call()
        return method(*values)

    # A game of moves counts them itself.
    return method if call.is_quick else counted


def puzzle_calls(program: Program) -> dict[int, int]:
    """The number of each swi, by its line. A system call's is negative."""
    return {
        each.line: each.value
        for each in program.instructions
        if each.interrupt is not None and not (program.dialect.is_standard and each.value < 0)
    }


def unserved_calls(program: Program, interrupts: Collection[int]) -> dict[int, int]:
    """The number of each swi that the puzzle lacks, by its line."""
    return {line: number for line, number in puzzle_calls(program).items() if number not in interrupts}


def diagnostic_of(remark: Remark) -> Diagnostic:
    at = remark.at
    has_a_fix = remark.fixes or remark.tip == COMMENT_TIP
    topic = Topic.MISASIM_REFUSES if remark.misasim_refuses else Topic.HAS_A_FIX if has_a_fix else None
    return Diagnostic(remark.kind, remark.message, at.line, at.column, len(at.text), remark.tip, topic)


def build(attempt: Attempt) -> tuple[Program | None, list[Diagnostic]]:
    """Assembles the program, and adds notes on what it will do when it runs."""
    puzzle = attempt.puzzle.load()
    program, remarks = attempt.assembly()
    # The notes know of no other start than the first instruction, with no register set.
    staging = attempt.puzzle.staging
    if program and not (staging.has_cases or staging.call or staging.staff_files):
        with blaming(attempt.puzzle.name):
            interrupts = interrupts_of(puzzle())
        unserved = unserved_calls(program, interrupts)
        notes = [
            note._replace(tip=attempt.puzzle.tip_for(unserved[note.at.line]) or note.tip)
            if note.at.line in unserved
            else note
            for note in notes_on_source(program, interrupts, attempt.memory_bytes)
        ]
        remarks = sorted([*remarks, *notes], key=lambda remark: remark.at.line)
    return program, list(map(diagnostic_of, remarks))
