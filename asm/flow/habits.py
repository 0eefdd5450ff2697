"""Where a program's text has the shape of a common mistake. A right program may have it too."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from asm.dialect import HI_LO, Control
from asm.flow.control import callees, reached, successors
from asm.flow.uses import Uses, register_uses
from asm.interrupts import Interrupt
from asm.program import Program

REGISTER = re.compile(r"\$\w+")


class Overwrite(NamedTuple):
    """A routine writes a register that is read after these calls of it. The places are indexes of instructions."""

    register: int
    routine: int
    calls: list[int]
    writer: int
    reader: int


def body_of(program: Program, start: int) -> set[int]:
    """A routine's own instructions, without those of the routines that it calls."""
    return reached([start], lambda index: successors(program, index, over_calls=True))


def with_callees(program: Program, starts: set[int]) -> set[int]:
    return reached(starts, lambda index: {*successors(program, index), *successors(program, index, over_calls=True)})


def jumps_for_calls(program: Program) -> Iterator[int]:
    """Each jump to a routine that is followed by a line which only a return could reach."""
    instructions, link = program.instructions, program.dialect.link
    stranding: defaultdict[int, list[int]] = defaultdict(list)
    entered = {following for index in range(len(instructions)) for following in successors(program, index)}
    labelled = set(map(program.index_at, program.code_labels.values()))
    for index, each in enumerate(instructions[:-1]):
        target = program.target_of(index)
        if each.control is Control.JUMP and target is not None and not (index + 1 in entered or index + 1 in labelled):
            stranding[target].append(index)
    called = callees(program, range(len(instructions)))
    for target, jumps in stranding.items():
        body = body_of(program, target)
        returns = any(instructions[i].control is Control.INDIRECT and instructions[i].sources == (link,) for i in body)
        ways_in = {i for i in range(len(instructions)) if i not in body and target in successors(program, i, True)}
        if returns and (target in called or (len(body) > 1 and ways_in <= set(jumps))):
            yield from (jump for jump in jumps if jump not in body)


def second_names(program: Program) -> Iterator[tuple[str, str, int]]:
    """Each spelling of a register that has two, with the other spelling and the first line of its own."""
    syntax = program.dialect.syntax
    spellings: defaultdict[int | None, dict[str, int]] = defaultdict(dict)
    for line in dict.fromkeys(each.line for each in program.instructions):
        for word in REGISTER.findall(syntax.without_comment(program.lines[line - 1])):
            spellings[syntax.register(word)].setdefault(word.lower(), line)
    for number, lines in spellings.items():
        if number and len(lines) > 1:
            first, second, *_ = lines
            yield first, second, lines[first]
            yield second, first, lines[second]


def overwrites(program: Program, interrupts: Mapping[int, Interrupt]) -> Iterator[Overwrite]:
    """Leaves out a register that the routine only updates. One that holds its result cannot be told from the text."""
    uses, dialect = register_uses(program, interrupts), program.dialect
    calls: defaultdict[int, list[int]] = defaultdict(list)
    for index, each in enumerate(program.instructions[:-1]):
        if each.control is Control.CALL and (target := program.target_of(index)) is not None:
            calls[target].append(index)
    for routine, places in calls.items():
        inside = with_callees(program, {routine})
        writers: dict[int, int] = {}
        for index in sorted(inside, key=lambda each: (each < routine, each)):
            for register in sorted(set(uses[index].writes) - set(uses[index].reads)):
                writers.setdefault(register, index)
        for register, writer in writers.items():
            if 0 < register < HI_LO and register not in (dialect.link, dialect.stack_pointer):
                readers = {call: _first_reader(program, uses, call + 1, register) for call in places}
                if found := {call: reader for call, reader in readers.items() if reader is not None}:
                    yield Overwrite(register, routine, list(found), writer, next(iter(found.values())))


def _first_reader(program: Program, uses: list[Uses], start: int, register: int) -> int | None:
    ahead = reached([start], lambda index: () if register in uses[index].writes else successors(program, index, True))
    readers = (index for index in ahead if register in uses[index].reads)
    return min(readers, key=lambda index: (index < start, index), default=None)
