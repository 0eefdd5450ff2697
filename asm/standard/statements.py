"""Chooses the form that an instruction's operands fit, or says why none does."""

from asm.diagnostics import Mistake, Token, quoted
from asm.dialect import FLOATS, WORD_MASK
from asm.standard import tips
from asm.standard.forms import FORMS, Form, shown
from asm.standard.operands import RANGES, Operand
from asm.standard.report import MARS_ONLY, NEITHER, SPIM_ONLY, Report

_WANTED = {
    **dict.fromkeys("dst", "a register"),
    **dict.fromkeys("DSU", "a floating-point register"),
    **dict.fromkeys("ETV", "an even floating-point register"),
    **{word: f"a number from {each[0]} to {each[-1]}" for word, each in RANGES.items()},
    **dict.fromkeys("AM", "an address"),
    "N": "a whole number",
    "L": "a label",
    "X": "a number",
}


def form_of(opcode: Token, operands: list[Operand], report: Report) -> Form:
    name = opcode.text.lower()
    if name != opcode.text:
        report.taken_by(MARS_ONLY, opcode, "an instruction in capitals", "write it in lower case")
    for form in FORMS[name]:
        words = form.operands.split()
        if len(words) == len(operands) and all(map(Operand.fits, operands, words)):
            _check(opcode, name, form, dict(zip(words, operands, strict=True)), report)
            return form
    raise _misfit(opcode, name, operands)


def _check(opcode: Token, name: str, form: Form, operands: dict[str, Operand], report: Report) -> None:
    if form.only:
        written = shown(name, form)
        has_smaller = any(not each.only and shown(name, each) == written for each in FORMS[name])
        report.taken_by(form.only, opcode, written + " unless N is from 0 to 65535" * has_smaller)
    number, address = operands.get("N"), operands.get("A")
    if number and number.label:
        report.taken_by(SPIM_ONLY, number.at, "a label as a number", "load its address with la")
    elif number and number.number == 0 and name in ("div", "divu", "rem", "remu"):
        report.note(number.at, "this divides by zero, which gives no result", "SPIM refuses it, and MARS goes on")
    elif number and name in ("addi", "addiu", "slti", "sltiu", "andi", "ori", "xori"):
        tool = NEITHER if form.only else MARS_ONLY
        report.taken_by(tool, number.at, f"a number beyond the 16 bits of {name}", "put it in a register with li")
    is_device = address and not address.label and not address.base and (address.number or 0) & WORD_MASK in tips.DEVICES
    if address and is_device and name != "la":
        raise Mistake(address.at, tips.NO_DEVICES, tips.DEVICE_TIP)
    for word in "ds":
        if f"{word}+" in form.steps and operands[word].register == 31:
            raise Mistake(operands[word].at, f"{name} uses the next register too, and $ra is the last")


def _fitting(form: Form, operands: list[Operand]) -> int:
    """How many of the first operands fit."""
    return [*map(Operand.fits, operands, form.operands.split()), False].index(False)


def _misfit(opcode: Token, name: str, operands: list[Operand]) -> Mistake:
    usual = [form for form in FORMS[name] if not form.only] or FORMS[name]
    tip = tips.listed([shown(name, form) for form in usual if "M" not in form.operands])
    forms = [form for form in usual if len(form.operands.split()) == len(operands)]
    if not forms:
        counts = sorted({len(form.operands.split()) for form in usual})
        at = operands[counts[-1]].at if len(operands) > counts[-1] else opcode
        takes = " or ".join(map(str, counts)) + f" operand{'s' * (counts != [1])}"
        return Mistake(at, f"{name} takes {takes}, not {len(operands)}", tips.stray(at) or tip)
    index = max(_fitting(form, operands) for form in forms)
    words = {form.operands.split()[index]: None for form in forms if _fitting(form, operands) == index}
    wanted = dict.fromkeys(_WANTED[word] for word in words if word not in "BIP" or not words.keys() & {"N", "A"})
    operand = operands[index]
    if operand.label and operand.base is None and words.keys() & set("dstDSUETV"):
        meant = tips.register(operand.at)
        if operand.at.text[0] == "$":
            return Mistake(operand.at, f"{quoted(operand.at)} is not a register", meant)
        tip = meant if meant.endswith("?") else tip
    elif operand.register is not None and "A" in words and operand.register not in FLOATS:
        tip = f"for the address in a register, write ({operand.at.text})"
    elif name == "li" and operand.register is not None:
        tip = "to copy a register, write move" if index else "define the number with .float, and load it with l.s"
    elif name == "move" and operand.fits("N") and index:
        tip = "for an address, write la" if operand.label else "for a number, write li"
    return Mistake(operand.at, f"{name} needs {' or '.join(wanted)} here, not {quoted(operand.at)}", tip)
