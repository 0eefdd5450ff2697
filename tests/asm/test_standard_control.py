import pytest

from asm.flow.control import successors
from asm.standard.assembler import assemble


@pytest.mark.parametrize(
    ("branch", "ways"),
    [("b", [2]), ("bgez $zero,", [2]), ("beq $t0, $t0,", [2])]
    + [(branch, [2, 1]) for branch in ("bgez $t0,", "blez $t0,", "bltz $t0,", "bc1t", "bc1f")],
)
def test_a_branch_has_two_ways_unless_its_operands_decide_it(branch, ways):
    program, _ = assemble(f"{branch} last\nnop\nlast: jr $ra\n")
    assert successors(program, 0) == ways
