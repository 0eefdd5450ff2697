"""Notes on what a program that assembles will do: from its source, and from one run of it."""

from collections import Counter
from collections.abc import Iterable, Mapping

from asm.diagnostics import Remark, Token
from asm.flow.certain_faults import CertainFaults
from asm.flow.constants import known_before_each
from asm.interrupts import Interrupt
from asm.machine.monitors import Sighting
from asm.misasim.departures import Departure, departure_at, departure_in_source
from asm.misasim.parser import parse
from asm.misasim.register_names import register_names, with_names
from asm.program import Program

_MOST_CERTAIN_FAULTS = 100
# A program that packs bits may wrap on most of its lines, and a few of them make the point.
_MOST_DEPARTURES_OF_A_KIND = 5


def notes_on_source(program: Program, interrupts: Mapping[int, Interrupt], memory_bytes: int) -> list[Remark]:
    certain_faults = CertainFaults(program, interrupts, memory_bytes)
    notes: list[Remark] = []
    departures = []
    for index, known in enumerate(known_before_each(program, interrupts)):
        if len(notes) < _MOST_CERTAIN_FAULTS and (fault := certain_faults.at(index, known)):
            notes.append(_note(program, index, *fault))
        if departure := departure_in_source(program, index, known):
            departures.append((index, departure))
    return _with_own_names(program, notes + _few_of_each_kind(program, departures))


def notes_on_run(program: Program, sightings: Iterable[Sighting]) -> list[Remark]:
    """Where the source shows a departure too, the note is the same."""
    found = ((each.reader, departure_at(program, each)) for each in sightings)
    departures = [(index, departure) for index, departure in found if departure]
    return _with_own_names(program, _few_of_each_kind(program, departures))


def _with_own_names(program: Program, notes: list[Remark]) -> list[Remark]:
    names = register_names(program.lines) if notes else []
    return [each._replace(message=with_names(each.message, names), tip=with_names(each.tip, names)) for each in notes]


def _few_of_each_kind(program: Program, departures: Iterable[tuple[int, Departure]]) -> list[Remark]:
    notes = []
    seen: Counter[str] = Counter()
    for index, (kind, message, tip) in departures:
        seen[kind] += 1
        if seen[kind] <= _MOST_DEPARTURES_OF_A_KIND:
            notes.append(_note(program, index, message, tip))
    return notes


def _note(program: Program, index: int, message: str, tip: str) -> Remark:
    line = program.instructions[index].line
    opcode = next(parse([program.lines[line - 1]])).opcode
    assert opcode is not None
    return Remark("note", Token(opcode.text, line, opcode.column), message, tip)
