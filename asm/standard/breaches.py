"""The words for each breach of the conventions."""

from collections.abc import Iterable

from asm.diagnostics import Remark, Token
from asm.machine.conventions import Breach, Rule
from asm.program import Program, place_of

_MOST_NOTES = 10


def notes_on_breaches(program: Program, breaches: Iterable[Breach], last_line: int | None = None) -> list[Remark]:
    """In the order of their lines, with one for each cause. Those after `last_line` are in staff's files."""
    notes: dict[object, Remark] = {}
    for each in sorted(breaches, key=lambda each: (program.instructions[each.instruction].line, each.register)):
        line = program.instructions[each.instruction].line
        own_place = {Rule.UNWRITTEN_REGISTER: 0, Rule.TEMPORARY: each.call}.get(each.rule, each.instruction)
        cause = each.rule, each.register, own_place
        # If staff's call spoilt a register, the student's code could not know.
        lines = (line, program.instructions[each.call].line) if each.rule is Rule.TEMPORARY else (line,)
        if (last_line is None or max(lines) <= last_line) and cause not in notes and len(notes) < _MOST_NOTES:
            notes[cause] = Remark("note", _opcode_on(program, line), *_words(program, each))
    return list(notes.values())


def _opcode_on(program: Program, line: int) -> Token:
    opcode = next((each.opcode for each in program.dialect.syntax.parse([program.lines[line - 1]])), None)
    return opcode._replace(line=line) if opcode else Token("", line, 1)


def _words(program: Program, breach: Breach) -> tuple[str, str]:
    """The message and the tip."""
    name = f"${program.dialect.registers[breach.register]}"
    if breach.rule is Rule.UNWRITTEN_REGISTER:
        return f"this reads {name}, which the program never wrote", "give it a value first, even if that is 0"
    if breach.rule is Rule.UNWRITTEN_STACK:
        return "this reads a word of the stack that the program never wrote", "check the offset against the store's"
    call = _call(program, breach)
    if breach.rule is Rule.TEMPORARY:
        tip = "keep the value in a saved register or on the stack, and take a result from $v0"
        return f"this relies on {name} after {call}, which is free to change it", tip
    if breach.register == program.dialect.stack_pointer:
        change = f"{abs(breach.after - breach.before)} bytes {'lower' if breach.after < breach.before else 'higher'}"
        return f"this returns with {name} {change} than at {call}", f"add back to {name} just what was taken from it"
    message = f"this returns with {name} changed from {breach.before} to {breach.after} since {call}"
    return message, f"store {name} on the stack before its first change, and load it again before the return"


def _call(program: Program, breach: Breach) -> str:
    call = program.instructions[breach.call]
    routine = program.labels_of_code().get(call.value) if "l" in call.operation.operands else None
    file, line = place_of(call.line, program.files)
    is_elsewhere = file != place_of(program.instructions[breach.instruction].line, program.files)[0]
    return f"the call{f' of {routine}' if routine else ''} on line {line}{f' of {file}' * is_elsewhere}"
