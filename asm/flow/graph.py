"""The control-flow graph of a whole program, and what it proves about registers and about the targets of jumps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import repeat
from operator import add, and_, neg, or_
from typing import NamedTuple

from asm.dialect import HI_LO, Control, Statement
from asm.flow.blocks import RegisterSet, register_copied, register_set, registers_read, registers_written
from asm.flow.control import solve, successors
from asm.interrupts import Interrupt
from asm.program import Program

_EVERY_REGISTER = (1 << HI_LO) - 1


class Surroundings(NamedTuple):
    """What a program runs in."""

    interrupts: Mapping[int, Interrupt]
    # The registers that are looked at when it returns, or in an interrupt that is not quick. None stands for all.
    watched: tuple[int, ...] | None = None


class Web:
    """The instructions that share one register's values: each reader gets its value from one of these writers."""

    def __init__(self) -> None:
        self.writers: list[int] = []
        self.readers: list[int] = []
        # A reader may also get what the register held at the start.
        self.from_start = False


def members(registers: RegisterSet) -> Iterator[int]:
    """The numbers of the registers in a set, leaving out Hi and Lo."""
    return (number for number in range(1, HI_LO) if registers >> number & 1)


class Graph:
    """The nodes are the instructions by index, and `after_indirect`, which every jump through a register leads to.

    That node leads to the end of the program, to the line after each call and to each label whose address is taken.
    So the graph holds only if `computed_jump` finds nothing. A jump through the zero register ends the program.
    """

    def __init__(self, program: Program, surroundings: Surroundings) -> None:
        self.program = program
        instructions, interrupts = program.instructions, surroundings.interrupts
        self.after_indirect = len(instructions)
        self._statements: dict[int, Statement] = {}
        self.writes = [register_set(registers_written(each, interrupts)) for each in instructions] + [0]
        self.reads = [register_set(registers_read(each, interrupts)) for each in instructions] + [0]
        self.written = 0
        for writes in self.writes:
            self.written |= writes
        watched = members(self.written) if surroundings.watched is None else surroundings.watched
        self.watched = register_set([*watched, program.dialect.stack_pointer])
        self.reads[self.after_indirect] = self.watched
        # These cannot be renamed, since something outside the program knows them by number.
        self.reserved = self.watched | register_set([program.dialect.link])
        for interrupt in interrupts.values():
            self.reserved |= register_set([*interrupt.results, *(each.register for each in interrupt.operands)])
        for index, each in enumerate(instructions):
            is_quick = each.value in interrupts and interrupts[each.value].quick
            if (each.control is Control.INTERRUPT and not is_quick) or (
                each.control is Control.INDIRECT and not each.sources[0]
            ):
                self.reads[index] |= self.watched
        self.successors = [*map(self._following, range(self.after_indirect)), self._indirect_targets()]
        self.predecessors: list[list[int]] = [[] for _ in self.successors]
        for node, following in enumerate(self.successors):
            for successor in following:
                self.predecessors[successor].append(node)
        self._webs: dict[int, dict[int, Web]] = {}

    def statement(self, index: int) -> Statement:
        """The source of an instruction."""
        if index not in self._statements:
            line = self.program.lines[self.program.instructions[index].line - 1]
            self._statements[index] = next(self.program.dialect.syntax.parse([line]))
        return self._statements[index]

    def label_named(self, index: int) -> str | None:
        """The label that is its immediate, offset or target."""
        name = self.statement(index).operands[-1].text.partition("(")[0].strip(" \t,")
        return name if name in self.program.code_labels or name in self.program.data_labels else None

    def _following(self, index: int) -> list[int]:
        instruction = self.program.instructions[index]
        if instruction.control is Control.INDIRECT:
            return [self.after_indirect] if instruction.sources[0] else []
        return successors(self.program, index)

    @cached_property
    def labels_in_data(self) -> set[str]:
        """The labels of code whose addresses are in the data."""
        dialect = self.program.dialect
        define = dialect.idioms["define"]
        statements = dialect.syntax.parse(line for line in self.program.lines if define in line.lower())
        words = (each.operands for each in statements if each.opcode and each.opcode.text.lower() == define)
        return {token.text for operands in words for token in operands} & self.program.code_labels.keys()

    @cached_property
    def labels_above_code(self) -> set[str]:
        above = self.program.dialect.syntax.parse(self.program.lines[: self.program.instructions[0].line - 1])
        return {label.text for each in above for label in each.labels} & self.program.data_labels.keys()

    @cached_property
    def writers(self) -> list[list[int]]:
        """For each register, the instructions that write it."""
        found: list[list[int]] = [[] for _ in range(HI_LO)]
        for index, writes in enumerate(self.writes):
            for register in members(writes):
                found[register].append(index)
        return found

    def _indirect_targets(self) -> list[int]:
        program = self.program
        taken: set[str | None] = set(self.labels_in_data)
        targets: set[int | None] = set()
        for index, each in enumerate(program.instructions):
            if each.control is Control.CALL and index + 1 < self.after_indirect:
                targets.add(index + 1)
            elif "l" not in each.operation.operands and program.index_at(each.value) is not None:
                taken.add(self.label_named(index))
        targets |= {program.index_at(address) for label, address in program.code_labels.items() if label in taken}
        return sorted(each for each in targets if each is not None)

    @cached_property
    def unused_registers(self) -> list[int]:
        """The registers that neither the program nor its surroundings know, the most suitable first."""
        known = self.reserved | self.written
        for reads in self.reads:
            known |= reads
        return [number for number in self.program.dialect.spare_registers if not known >> number & 1]

    @cached_property
    def live_after(self) -> list[RegisterSet]:
        """After each node, the registers whose values may yet be read."""

        def back(node: int, live: RegisterSet) -> Iterable[tuple[int, RegisterSet]]:
            return zip(self.predecessors[node], repeat(self.reads[node] | live & ~self.writes[node]))

        return list(solve(dict.fromkeys(range(self.after_indirect + 1), 0), back, or_, rank=neg).values())

    def live_before(self, node: int) -> RegisterSet:
        return self.reads[node] | self.live_after[node] & ~self.writes[node]

    @cached_property
    def surely_written(self) -> list[RegisterSet]:
        """Before each node, the registers that are written on every way to it."""
        found = solve({0: 0}, self._written_onward, and_)
        return [found.get(node, _EVERY_REGISTER) for node in range(self.after_indirect + 1)]

    @cached_property
    def maybe_written(self) -> list[RegisterSet]:
        """Before each node, the registers that are written on some way to it."""
        return list(solve(dict.fromkeys(range(self.after_indirect + 1), 0), self._written_onward, or_).values())

    def _written_onward(self, node: int, written: RegisterSet) -> Iterable[tuple[int, RegisterSet]]:
        return zip(self.successors[node], repeat(written | self.writes[node]))

    def webs(self, register: int) -> dict[int, Web]:
        """The web of the value that each node reads from the register, or has to keep in it."""
        if register not in self._webs:
            self._webs[register] = self._find_webs(1 << register)
        return self._webs[register]

    def _find_webs(self, bit: RegisterSet) -> dict[int, Web]:
        live = {node for node in range(len(self.successors)) if self.live_before(node) & bit}
        webs: dict[int, Web] = {}
        for first in sorted(live):
            web, waiting = Web(), [first]
            while waiting:
                if (node := waiting.pop()) in webs:
                    continue
                webs[node] = web
                web.from_start |= node == 0
                if self.reads[node] & bit:
                    web.readers.append(node)
                if not self.writes[node] & bit:
                    waiting += [later for later in self.successors[node] if later in live]
                for earlier in self.predecessors[node]:
                    if self.writes[earlier] & bit:
                        web.writers.append(earlier)
                    else:
                        waiting.append(earlier)
        return webs


def computed_jump(graph: Graph) -> int | None:
    """The line of a jump whose address may be a number or a sum, and so would not move with the code.

    An address moves if it is a link or a label, copied through registers, or saved and loaded again.
    """
    origins = _Origins(graph)
    for index, each in enumerate(graph.program.instructions):
        if each.control is Control.INDIRECT and not origins.are_links_or_labels(index, each.sources[0]):
            return each.line
    return None


class _Origins:
    """Follows a value back through copies, stores and loads to the instructions that made it."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._seen_webs: set[int] = set()
        self._seen_slots: set[tuple[int, int, int | None]] = set()
        # By base and offset, and also by those and the register that is stored.
        self._stores: defaultdict[tuple[int, int, int | None], list[int]] = defaultdict(list)
        for index, each in enumerate(graph.program.instructions):
            if each.operation.group == "store":
                for stored in (None, each.sources[0]):
                    self._stores[each.sources[1], each.value, stored].append(index)

    def are_links_or_labels(self, reader: int, register: int) -> bool:
        graph = self._graph
        waiting = [(reader, register)] if register else []
        while waiting:
            reader, register = waiting.pop()
            if not register:
                return False
            web = graph.webs(register)[reader]
            if id(web) in self._seen_webs:
                continue
            self._seen_webs.add(id(web))
            if web.from_start and register == graph.program.dialect.stack_pointer:
                return False
            for writer in web.writers:
                if (sources := self._copied_by(writer)) is None:
                    return False
                waiting += sources
        return True

    def _copied_by(self, index: int) -> list[tuple[int, int]] | None:
        """Each reader and register whose value it passes on. None if it may make a value of its own."""
        graph, program = self._graph, self._graph.program
        each = program.instructions[index]
        if each.control is Control.CALL:
            return []
        if each.operation.compute in (add, or_) and each.sources == (0,):
            return [] if graph.label_named(index) in program.code_labels else None
        if copied := register_copied(each):
            return [(index, copied)]
        if each.operation.group != "load" or each.operation.width != 4:
            return None
        # Routines use one stack offset for different things, so a load is paired with the saves of its own register.
        slot = (each.sources[0], each.value, each.destination)
        is_saved = each.destination == program.dialect.link or each.sources[0] == program.dialect.stack_pointer
        if slot not in self._stores or not is_saved:
            slot = (each.sources[0], each.value, None)
        if slot in self._seen_slots:
            return []
        self._seen_slots.add(slot)
        stores = [(store, program.instructions[store]) for store in self._stores.get(slot, ())]
        if not stores or any(store.operation.width != 4 for _, store in stores) or program.data.get(each.value):
            return None
        return [(place, store.sources[0]) for place, store in stores]
