"""All the savings of a program."""

from asm.flow.blocks import register_set
from asm.flow.graph import computed_jump
from asm.flow.savings.constants import repeated_constants
from asm.flow.savings.jumps import needless_jumps
from asm.flow.savings.registers import shared_registers, unused_results
from asm.flow.savings.saving import Measured, Saving


def savings_in(measured: Measured) -> list[Saving]:
    """Every saving that can be proved, which is none if the program computes where to jump."""
    graph = measured.graph
    if computed_jump(graph):
        return []
    results = list(unused_results(measured))
    constants = list(repeated_constants(measured, {index for each in results for index in each.deleted}))
    # The flow of the registers in those changes would no longer be the one that is proved here.
    left_alone = register_set(each.holder for each in constants)
    for index in (index for each in results + constants for index in each.deleted):
        left_alone |= graph.writes[index]
    return [*results, *constants, *needless_jumps(measured), *shared_registers(measured, left_alone)]
