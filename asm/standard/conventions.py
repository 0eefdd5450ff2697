"""The calling convention of standard MIPS, and the registers that each system call uses."""

from asm.dialect import FLOATS, Control
from asm.program import Program
from asm.standard.rows import SYSTEM_CALL

_V0, _A0, _A1, _A2 = 2, 4, 5, 6
_F0, _F12 = FLOATS[0], FLOATS[12]
FRAME_POINTER = 30
# A call may change these, and gives no result in them.
TEMPORARIES = (*range(4, 16), 24, 25)

# By the number of the service: what it reads besides that number, and what it writes.
_Uses = tuple[tuple[int, ...], tuple[int, ...]]
_USES: dict[int, _Uses] = {
    **dict.fromkeys((1, 4, 11, 16, 17, 32, 34, 35, 36), ((_A0,), ())),
    2: ((_F12,), ()),
    3: ((_F12, _F12 + 1), ()),
    **dict.fromkeys((5, 12), ((), (_V0,))),
    6: ((), (_F0,)),
    7: ((), (_F0, _F0 + 1)),
    8: ((_A0, _A1), ()),
    9: ((_A0,), (_V0,)),
    10: ((), ()),
    13: ((_A0, _A1), (_V0,)),
    **dict.fromkeys((14, 15), ((_A0, _A1, _A2), (_V0,))),
    30: ((), (_A0, _A1)),
    # Any number names a stream of random numbers, so programs rightly leave $a0 as it is.
    40: ((_A1,), ()),
    41: ((), (_A0,)),
    42: ((_A1,), (_A0,)),
    43: ((), (_F0,)),
    44: ((), (_F0, _F0 + 1)),
}
_ANY_SERVICE: _Uses = ((), (_V0, _A0, _A1))
_EXITS = (10, 17)


class SystemCalls:
    """Knows the service of each `syscall` whose number is set above it, with no label or jump in between."""

    def __init__(self, program: Program) -> None:
        # By the instruction's index. None if it is not known.
        self.services: dict[int, int | None] = {}
        labelled, number = set(map(program.index_at, program.code_labels.values())), None
        for index, each in enumerate(program.instructions):
            number = None if index in labelled else number
            if each.interrupt == SYSTEM_CALL:
                self.services[index] = number
                number = None if _V0 in self.uses(index)[1] else number
            elif each.control is not Control.NEXT:
                number = None
            elif _V0 in each.writes:
                is_constant = each.operation.computes and each.sources == (0,) and each.operation.operands == "dsi"
                number = each.operation.result(0, each.value) if is_constant else None

    def uses(self, index: int) -> _Uses:
        """The registers that it surely reads, and those that it may write."""
        reads, writes = _USES.get(self.services[index] or 0, _ANY_SERVICE)
        return (_V0, *reads), writes

    def exits(self, index: int) -> bool:
        return self.services.get(index) in _EXITS
