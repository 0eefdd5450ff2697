"""What a word means: an instruction, a directive, an interrupt, a register, a label or a number."""

import inspect
import re
from typing import NamedTuple

from lsprotocol import types

from asm.diagnostics import Token
from asm.dialect import FLOATS, WORD_MASK, Dialect
from asm.program import DataLabels
from asm.standard.conventions import FRAME_POINTER, TEMPORARIES
from harness.editor.language.checked_file import Checked
from harness.editor.language.document import touches
from harness.editor.language.labels import definitions, word_at
from harness.languages.assembly.puzzle import calls_of
from harness.support.text import plural, printable

# Only where Markdown would act on it, since some editors show the backslash.
_MARKUP = re.compile(r"[\\`\[#&~]|[*_<](?=\S)")


class Help(NamedTuple):
    code: str
    paragraphs: list[str]

    def markup(self) -> types.MarkupContent:
        """As Markdown, escaped so that a puzzle's words stay text."""
        paragraphs = (_MARKUP.sub(r"\\\g<0>", printable(each)) for each in self.paragraphs if each)
        return types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join([f"`{self.code}`", *paragraphs]))


def opcode_help(dialect: Dialect, name: str) -> Help | None:
    if pseudo := dialect.pseudo_instructions.get(name) if name not in dialect.operations else None:
        return Help(pseudo[0], [pseudo[1], "It is a pseudo-instruction."])
    if operation := dialect.operations.get(name):
        return Help(operation.form, [operation.help, "MiSaSiM does not accept it." if operation.is_extension else ""])
    return Help(found[0], [found[1]]) if (found := dialect.directives.get(name)) else None


def _standard_register_help(dialect: Dialect, number: int) -> Help:
    if number in FLOATS:
        return Help(f"$f{number - FLOATS[0]}", ["A floating-point register. A double takes an even one and the next."])
    roles: dict[int | None, str] = {
        **dict.fromkeys(TEMPORARIES, "A temporary. A call is free to change it."),
        **dict.fromkeys((*dialect.saved_registers, FRAME_POINTER), "A routine must leave it as it found it."),
        **dict.fromkeys(dialect.argument_registers, "An argument. A call is free to change it."),
        0: "Always 0. A write to it does nothing.",
        dialect.assembler_register: "Pseudo-instructions overwrite it.",
        dialect.result_register: "A routine's result, and the number of a system call's service.",
        dialect.stack_pointer: "The stack pointer. A routine must leave it as it found it.",
        dialect.link: f"The address to return to. {dialect.idioms['call']} overwrites it.",
    }
    return Help(f"${dialect.registers[number]}", [roles.get(number, ""), f"It is register {number}."])


def register_help(dialect: Dialect, number: int) -> Help:
    if dialect.is_standard:
        return _standard_register_help(dialect, number)
    stack, top, call = dialect.stack_pointer, dialect.stack_top, dialect.idioms["call"]
    roles = {
        0: "Always 0. Writing to it is a fault.",
        stack: f"The stack pointer. It starts at {top}, and must be that again when the program returns.",
        dialect.link: f"It starts as the address to which the program must return. {call} overwrites it.",
    }
    role = roles.get(number, "It has no value until it is written, and then counts as one word of storage.")
    return Help(f"${number}", [role, f"Other assemblers call it ${dialect.registers[number]}."])


def interrupt_helps(checked: Checked) -> dict[int, Help]:
    """The help for each interrupt of the file's puzzle, by its number."""
    if not checked.attempt:
        return {}
    puzzle, helps = checked.attempt.puzzle.load(), {}
    for name, call in sorted(calls_of(puzzle).items(), key=lambda item: item[1].number):
        takes = [f"${each.register}" + (f" ({each.meaning})" if each.meaning else "") for each in call.takes]
        helps[call.number] = Help(
            f"{checked.document.dialect.idioms['interrupt']} {call.number}",
            [
                inspect.getdoc(getattr(puzzle, name)) or "",
                f"Takes {', '.join(takes) or 'no register'}.",
                f"Gives {', '.join(f'${register}' for register in call.gives) or 'no register'}.",
            ],
        )
    return helps


def _label_help(checked: Checked, label: Token) -> Help:
    program, name = checked.assembly.program, label.text
    if not program:
        return Help(f"{name}:", [f"Defined on line {label.line}. It has an address once the file builds."])
    if name in program.code_labels:
        what, address = "Code", program.code_labels[name]
    elif name in program.data_labels:
        address = program.data_labels[name]
        size = extent.end - address if (extent := DataLabels(program).at(address)) else 0
        what = f"{plural(size, 'byte') if program.dialect.is_standard else plural(size // 4, 'word')} of data"
    else:
        return Help(f"{name}:", [f"Defined on line {label.line}, in a macro."])
    return Help(f"{name}:", [f"{what} at address {address} (0x{address:X}), defined on line {label.line}."])


def _instruction_help(checked: Checked, opcode: Token) -> Help | None:
    found, program = opcode_help(checked.document.dialect, opcode.text.lower()), checked.assembly.program
    here = {
        index: each for index, each in enumerate(program.instructions if program else ()) if each.line == opcode.line
    }
    if found and here:
        found.paragraphs.append(f"This one is at address {checked.document.dialect.address_of(min(here))}.")
        if any(each.pseudo for each in here.values()):
            found.paragraphs.append(f"It is built as {', '.join(each.name for each in here.values())}.")
    return found


def _operand_help(checked: Checked, word: Token) -> Help | None:
    dialect = checked.document.dialect
    if (register := dialect.syntax.register(word.text)) is not None:
        return register_help(dialect, register)
    if label := definitions(checked.document).get(word.text):
        return _label_help(checked, label)
    return None


def _number_help(dialect: Dialect, operand: Token) -> Help | None:
    value = dialect.syntax.number(operand.text)
    if value is None or not -(2**31) <= value <= WORD_MASK:
        return None
    return Help(operand.text, [f"Decimal {value}, hex 0x{value & WORD_MASK:X}, binary {value & WORD_MASK:b}."])


def _help_at(checked: Checked, line: int, column: int) -> tuple[Token, Help | None] | None:
    if line not in checked.document.statements:
        return None
    _, opcode, operands = checked.document.statements[line]
    dialect = checked.document.dialect
    if opcode and opcode.text.lower() == dialect.idioms["interrupt"] and operands:
        number = dialect.syntax.number(operands[0].text)
        interrupt = None if number is None else interrupt_helps(checked).get(number)
        for token in (opcode, operands[0]):
            if interrupt and touches(token, line, column):
                return token, interrupt
    if opcode and touches(opcode, line, column):
        return opcode, _instruction_help(checked, opcode)
    for operand in operands:
        if touches(operand, line, column) and (number_help := _number_help(dialect, operand)):
            return operand, number_help
    word = word_at(checked.document, line, column)
    return (word, _operand_help(checked, word)) if word else None


def hover(checked: Checked, params: types.HoverParams) -> types.Hover | None:
    found = _help_at(checked, *checked.document.place(params.position))
    return types.Hover(found[1].markup(), checked.document.range_of(found[0])) if found and found[1] else None
