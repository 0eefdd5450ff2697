"""The control-flow graph of a whole program, and what it proves about registers and about the targets of jumps."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from asm.dialect import HI_LO, Statement
from asm.flow.blocks import RegisterSet, register_copied, register_set, registers_read, registers_written
from asm.interrupts import Interrupt
from asm.misasim.dialect import LINK, STACK_POINTER
from asm.misasim.syntax import parse
from asm.misasim.tips.source import SPARE_REGISTERS
from asm.program import Program

_EVERY_REGISTER = (1 << HI_LO) - 1


class Surroundings(NamedTuple):
    """What a program runs in."""

    interrupts: Mapping[int, Interrupt]
    # The registers that are looked at when it returns, or in an interrupt that is not quick. None stands for all.
    watched: tuple[int, ...] | None = None


@dataclass(eq=False)
class Web:
    """The instructions that share one register's values: each reader gets its value from one of these writers."""

    writers: list[int] = field(default_factory=list)
    readers: list[int] = field(default_factory=list)
    # A reader may also get what the register held at the start.
    from_start: bool = False


def members(registers: RegisterSet) -> Iterator[int]:
    """Without Hi and Lo."""
    return (number for number in range(1, HI_LO) if registers >> number & 1)


class Graph:
    """The nodes are the instructions by index, and one more that every jr leads to.

    That node leads to the end of the program, to the line after each jal and to each label whose address is taken.
    So the graph holds only for a program without computed jumps. `jr $0` leads to the end alone.
    """

    def __init__(self, program: Program, surroundings: Surroundings) -> None:
        self.program = program
        instructions, interrupts = program.instructions, surroundings.interrupts
        self.after_jr = len(instructions)
        self.statements: list[Statement] = list(parse(program.lines[each.line - 1] for each in instructions))
        self.writes = [register_set(registers_written(each, interrupts)) for each in instructions] + [0]
        self.reads = [register_set(registers_read(each, interrupts)) for each in instructions] + [0]
        self.written = 0
        for writes in self.writes:
            self.written |= writes
        watched = members(self.written) if surroundings.watched is None else surroundings.watched
        self.watched = register_set([*watched, STACK_POINTER])
        self.reads[self.after_jr] = self.watched
        # These cannot be renamed, since something outside the program knows them by number.
        self.reserved = self.watched | register_set([LINK])
        for interrupt in interrupts.values():
            self.reserved |= register_set([*interrupt.results, *(each.register for each in interrupt.operands)])
        for index, each in enumerate(instructions):
            is_quick = each.value in interrupts and interrupts[each.value].quick
            if (each.name == "swi" and not is_quick) or (each.name == "jr" and not each.sources[0]):
                self.reads[index] |= self.watched
        self.successors = [*map(self._following, range(self.after_jr)), self._jr_targets()]
        self.predecessors: list[list[int]] = [[] for _ in self.successors]
        for node, successors in enumerate(self.successors):
            for successor in successors:
                self.predecessors[successor].append(node)
        self._webs: dict[int, dict[int, Web]] = {}

    def label_named(self, index: int) -> str | None:
        """The label that is its immediate, offset or target."""
        name = self.statements[index].operands[-1].text.partition("(")[0].strip(" \t,")
        return name if name in self.program.code_labels or name in self.program.data_labels else None

    def _following(self, index: int) -> list[int]:
        instruction = self.program.instructions[index]
        if instruction.name == "jr":
            return [self.after_jr] if instruction.sources[0] else []
        always_jumps = instruction.name in ("j", "jal") or (
            instruction.name == "beq" and instruction.sources[0] == instruction.sources[1]
        )
        following = None if always_jumps or index + 1 == self.after_jr else index + 1
        return [each for each in dict.fromkeys((self.program.target_of(index), following)) if each is not None]

    @cached_property
    def labels_in_data(self) -> set[str]:
        """The labels of code that a `.word` holds."""
        statements = parse(line for line in self.program.lines if ".word" in line.lower())
        words = (each.operands for each in statements if each.opcode and each.opcode.text.lower() == ".word")
        return {token.text for operands in words for token in operands} & self.program.code_labels.keys()

    @cached_property
    def labels_above_code(self) -> set[str]:
        above = parse(self.program.lines[: self.program.instructions[0].line - 1])
        return {label.text for each in above for label in each.labels} & self.program.data_labels.keys()

    @cached_property
    def writers(self) -> list[list[int]]:
        """For each register, the instructions that write it."""
        found: list[list[int]] = [[] for _ in range(HI_LO)]
        for index, writes in enumerate(self.writes):
            for register in members(writes):
                found[register].append(index)
        return found

    def _jr_targets(self) -> list[int]:
        program = self.program
        taken: set[str | None] = set(self.labels_in_data)
        targets: set[int | None] = set()
        for index, each in enumerate(program.instructions):
            if each.name == "jal" and index + 1 < self.after_jr:
                targets.add(index + 1)
            elif "l" not in each.operation.operands:
                taken.add(self.label_named(index))
        targets |= {program.index_at(address) for label, address in program.code_labels.items() if label in taken}
        return sorted(each for each in targets if each is not None)

    @cached_property
    def unused_registers(self) -> list[int]:
        """Those that neither the program nor its surroundings know, the most suitable first."""
        known = self.reserved | self.written
        for reads in self.reads:
            known |= reads
        return [number for number in SPARE_REGISTERS if not known >> number & 1]

    @cached_property
    def live_after(self) -> list[RegisterSet]:
        """The registers whose values may yet be read. A node is visited again only when its set grows."""
        live = [0] * len(self.successors)
        waiting = list(range(len(live)))
        while waiting:
            node = waiting.pop()
            before = self.reads[node] | live[node] & ~self.writes[node]
            for earlier in self.predecessors[node]:
                if before & ~live[earlier]:
                    live[earlier] |= before
                    waiting.append(earlier)
        return live

    def live_before(self, node: int) -> RegisterSet:
        return self.reads[node] | self.live_after[node] & ~self.writes[node]

    @cached_property
    def surely_written(self) -> list[RegisterSet]:
        """Before each node, on every way to it."""
        found = [0] + [_EVERY_REGISTER] * self.after_jr
        waiting = [0]
        while waiting:
            node = waiting.pop()
            after = found[node] | self.writes[node]
            for later in self.successors[node]:
                if found[later] & ~after:
                    found[later] &= after
                    waiting.append(later)
        return found

    @cached_property
    def maybe_written(self) -> list[RegisterSet]:
        """Before each node, on some way to it."""
        found = [0] * len(self.successors)
        waiting = list(reversed(range(len(found))))
        while waiting:
            node = waiting.pop()
            after = found[node] | self.writes[node]
            for later in self.successors[node]:
                if after & ~found[later]:
                    found[later] |= after
                    waiting.append(later)
        return found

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
    """The line of a jr whose address may be a number or a sum, and so would not move with the code.

    An address moves if it is a link or a label, copied through registers, or saved and loaded again.
    """
    origins = _Origins(graph)
    for index, each in enumerate(graph.program.instructions):
        if each.name == "jr" and not origins.are_links_or_labels(index, each.sources[0]):
            return each.line
    return None


class _Origins:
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
            if web.from_start and register == STACK_POINTER:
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
        if each.name == "jal":
            return []
        if each.operation.native in ("addu", "or") and each.sources == (0,):
            return [] if graph.label_named(index) in program.code_labels else None
        if copied := register_copied(each):
            return [(index, copied)]
        if each.name != "lw":
            return None
        # Routines use one stack offset for different things, so a load is paired with the saves of its own register.
        slot = (each.sources[0], each.value, each.destination)
        if slot not in self._stores or (each.destination != LINK and each.sources[0] != STACK_POINTER):
            slot = (each.sources[0], each.value, None)
        if slot in self._seen_slots:
            return []
        self._seen_slots.add(slot)
        stores = [(store, program.instructions[store]) for store in self._stores.get(slot, ())]
        if not stores or any(store.name != "sw" for _, store in stores) or program.data.get(each.value):
            return None
        return [(place, store.sources[0]) for place, store in stores]
