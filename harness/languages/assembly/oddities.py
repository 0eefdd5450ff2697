"""The traces that a mistake leaves in a program's flow: values that nobody reads or writes, and code out of reach."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress, repeat
from operator import neg, not_, or_

from asm.dialect import HI_LO, Control
from asm.flow.blocks import register_set
from asm.flow.control import always_jumps, solve, successors
from asm.flow.uses import register_uses
from asm.interrupts import Interrupt
from asm.program import Program


class Oddities:
    """Places are indexes of instructions. Any return may lead to the line after any call."""

    def __init__(self, program: Program, interrupts: Mapping[int, Interrupt], watched: Iterable[int]) -> None:
        """The `watched` registers are read once the program has returned."""
        self.program, code, dialect = program, program.instructions, program.dialect
        uses = register_uses(program, interrupts)
        self.reads = [{min(each, HI_LO) for each in use.reads if 0 < each <= HI_LO + 1} for use in uses]
        self.writes = [{min(each, HI_LO) for each in use.writes if 0 < each <= HI_LO + 1} for use in uses]
        returns = [
            index + 1
            for index, each in enumerate(code[:-1])
            if dialect.link in each.writes and each.control is not Control.NEXT
        ]
        following = [
            [*returns] if each.control is Control.INDIRECT else successors(program, index)
            for index, each in enumerate(code)
        ]
        # A set of writes has a bit for each instruction, and then one for each register that is still unwritten.
        size = len(code)
        writers = [1 << size + register for register in range(HI_LO + 1)]
        for index, written in enumerate(self.writes):
            for register in written:
                writers[register] |= 1 << index

        def onward(index: int, reaching: int) -> Iterable[tuple[int, int]]:
            for register in self.writes[index]:
                reaching &= ~writers[register]
            return zip(following[index], repeat(reaching | bool(self.writes[index]) << index))

        given = register_set([dialect.stack_pointer, dialect.link, *dict(program.first_registers)])
        self._reaching = solve({program.entry: ((2 << HI_LO) - 1 & ~given) << size}, onward, or_)
        self._writers = writers
        self.readers: defaultdict[int, set[int]] = defaultdict(set)
        # By instruction, the registers that it may read before they are written.
        self.unwritten: defaultdict[int, set[int]] = defaultdict(set)
        for index in self._reaching:
            for register in self.reads[index]:
                for writer in self.writers(index, register):
                    self.readers[writer].add(index)
                if self.may_lack(index, register):
                    self.unwritten[index].add(register)

        before: list[list[int]] = [[] for _ in code]
        for index, later in enumerate(following):
            for each in later:
                before[each].append(index)
        reads, writes = list(map(register_set, self.reads)), list(map(register_set, self.writes))
        kept = register_set([*watched, dialect.stack_pointer])
        # The registers whose values may yet be read, after each instruction and before it.
        self.live_after = solve(
            {index: kept * (each.control is Control.INDIRECT) for index, each in enumerate(code)},
            lambda index, live: zip(before[index], repeat(reads[index] | live & ~writes[index])),
            or_,
            rank=neg,
        )
        self.live_before = [reads[index] | self.live_after[index] & ~writes[index] for index in range(size)]
        self.unread = [
            index
            for index in sorted(self._reaching)
            if code[index].control is Control.NEXT and writes[index] and not writes[index] & self.live_after[index]
        ]
        zeroing = [each.operation.computes and not (each.value or any(each.sources)) for each in code]
        # Such a register may be a counter that nothing counts in.
        self.only_zeroed = set[int]().union(*compress(self.writes, zeroing)) - set[int]().union(
            *compress(self.writes, map(not_, zeroing))
        )
        # These lead to the same place whether they jump or not.
        self.idle_branches = {
            index
            for index, each in enumerate(code[:-1])
            if each.control is Control.BRANCH
            and each.value
            == (code[index + 1].value if always_jumps(code[index + 1]) else program.address_of(index + 1))
        }
        self.targets = {target for index in range(size) if (target := program.target_of(index)) is not None}
        self.labelled = sorted(
            {each for each in map(program.index_at, program.code_labels.values()) if each is not None}
        )
        self.unused_labels = set(self.labelled) - self.targets - {0, program.entry}
        self.out_of_reach = [
            each for each in range(1, size) if each not in self._reaching and each - 1 in self._reaching
        ]

    def writers(self, index: int, register: int) -> list[int]:
        """The instructions whose value the register may hold before this one."""
        found, bits = [], self._reaching.get(index, 0) & self._writers[register] & (1 << len(self.reads)) - 1
        while bits:
            found.append(bits.bit_length() - 1)
            bits ^= 1 << found[-1]
        return found

    def may_lack(self, index: int, register: int) -> bool:
        return bool(self._reaching.get(index, 0) >> len(self.reads) + register & 1)

    def unread_at(self, index: int) -> set[int]:
        """The registers that may hold a value which nobody reads, before this instruction."""
        reaching = self._reaching.get(index, 0)
        return {register for each in self.unread if reaching >> each & 1 for register in self.writes[each]}
