"""Where MiSaSiM 2.31 computes another value than this 32-bit machine, in a student's words."""

from typing import NamedTuple

from asm.dialect import HI
from asm.flow.constants import Known
from asm.machine.monitors import Sighting
from asm.misasim.dialect import ORIGINAL
from asm.program import Program

_SIGNS = {"addu": "+", "subu": "-", "sllv": "<<", "mul": "*", "mult": "*", "multu": "*", "div": "/", "divu": "/"}
_SIGNED_TIP = "if they are meant as signed, write {}, which is the same on both"
_WRAP_TIP = "to get the same on both, keep values from -2147483648 to 2147483647"


class Departure(NamedTuple):
    # Those of one kind differ for the same reason.
    kind: str
    message: str
    tip: str

    @property
    def is_lifted_by_original_rules(self) -> bool:
        """A value that does not fit 32 bits wraps under any rules."""
        return self.kind != "wrap"


def may_compute_otherwise(program: Program) -> bool:
    """Whether it has an instruction that can give another value under the original rules."""
    natives = {each.operation.native for each in program.instructions}
    return bool(natives & {"sltu", "divu"} or ("mfhi" in natives and natives & {"mult", "multu"}))


def departure_in_source(program: Program, index: int, known: Known) -> Departure | None:
    instruction = program.instructions[index]
    if instruction.operation.moves:
        return departure_at(program, Sighting(index, *known.last_product)) if known.last_product else None
    operands = known.operands(instruction) if instruction.operation.computes and instruction.sources else None
    return departure_at(program, Sighting(index, index, *operands)) if operands else None


def departure_at(program: Program, sighting: Sighting) -> Departure | None:
    """How the value differs in MiSaSiM, or None if these operands give the same value on both."""
    reader, source = program.instructions[sighting.reader], program.instructions[sighting.source]
    native, first, second = source.operation.native, sighting.first, sighting.second
    if reader is not source and not second:
        return None
    half, original = reader.operation.moves, ORIGINAL.operations[source.name]
    unbounded = original.compute_hi if half == HI else original.compute
    assert unbounded is not None
    ours, theirs = source.operation.result(first, second, half), int(unbounded(first, second))
    if ours == theirs:
        return None
    gives = f"gives {ours} here, but {theirs} in MiSaSiM 2.31, which"
    if native == "sltu":
        message = f"{reader.name} of {first} and {second} {gives} compares them as signed numbers"
        return Departure("compare", message, _SIGNED_TIP.format(reader.name.removesuffix("u")))
    did = f"{first} {_SIGNS[native]} {second % 32 if native == 'sllv' else second}"
    did = (
        f"{reader.name} ({did})"
        if reader is source
        else f"{reader.name} after {source.name} on line {source.line} ({did})"
    )
    if reader.name == "mfhi" and native != "divu":
        return Departure("hi", f"{did} {gives} leaves Hi 0", "to get the same on both, read a product only with mflo")
    if native == "divu":
        return Departure("unsigned", f"{did} {gives} takes the operands as signed", _SIGNED_TIP.format("div"))
    return Departure("wrap", f"{did} {gives} does not wrap at 32 bits", _WRAP_TIP)
