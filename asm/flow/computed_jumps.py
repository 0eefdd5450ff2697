"""Whether instructions can be added or removed without sending a jr astray."""

from collections import defaultdict

from asm.flow.blocks import register_copied
from asm.flow.graph import Graph
from asm.program import LINK, STACK_POINTER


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
