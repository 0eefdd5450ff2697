"""Which instruction can run after which, and the solver that carries facts along those edges."""

from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from itertools import count
from typing import TypeVar

from asm.dialect import Control
from asm.program import Instruction, Program

Node = TypeVar("Node")
Fact = TypeVar("Fact")


def always_jumps(instruction: Instruction) -> bool:
    """Whether it is a jump to a label, or a branch that a register's being equal to itself decides."""
    if instruction.control is Control.BRANCH:
        # A branch with one register compares it with $0.
        first, second = (*instruction.sources, 0)[:2]
        return first == second and bool(instruction.operation.result(0, 0))
    return instruction.control is Control.JUMP


def successors(program: Program, index: int, over_calls: bool = False) -> list[int]:
    """The instructions that can run next, the label's first. A jump through a register has none that is known.

    A call leads to its routine, or with `over_calls` to the instruction that the routine returns to.
    """
    instruction = program.instructions[index]
    steps_over = over_calls and instruction.control is Control.CALL
    target = None if steps_over else program.target_of(index)
    found = [] if target is None else [target]
    goes_on = steps_over or (instruction.operation.falls_through and not always_jumps(instruction))
    if goes_on and target != index + 1 < len(program.instructions):
        found.append(index + 1)
    return found


def callees(program: Program, indexes: Iterable[int]) -> set[int]:
    """The first instruction of each routine that these instructions call."""
    targets = (program.target_of(index) for index in indexes if program.instructions[index].control is Control.CALL)
    return {target for target in targets if target is not None}


def may_lose_return_address(program: Program) -> bool:
    """Whether some path leads from a call, once it is over, to a return without restoring the link register."""
    instructions, link = program.instructions, program.dialect.link
    after_calls = reached(
        (index for index, each in enumerate(instructions) if each.control is Control.CALL),
        lambda index: () if instructions[index].destination == link else successors(program, index, over_calls=True),
    )
    found = (instructions[index] for index in after_calls)
    return any(each.control is Control.INDIRECT and each.sources == (link,) for each in found)


def reached(starts: Iterable[Node], onward: Callable[[Node], Iterable[Node]]) -> set[Node]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        for node in onward(waiting.pop()):
            if node not in found:
                found.add(node)
                waiting.append(node)
    return found


def solve(
    facts: dict[int, Fact],
    onward: Callable[[int, Fact], Iterable[tuple[int, Fact]]],
    join: Callable[[Fact, Fact], Fact],
    rank: Callable[[int], int] = int,
    most_passes: int | None = None,
) -> dict[int, Fact]:
    """Solves a dataflow problem: it spreads the starting `facts` in place until none changes, and returns them.

    `onward` gives what a node with a fact passes to each neighbour, and `join` merges two facts that meet.
    Each pass visits the nodes whose facts changed, in the order of `rank`.
    """
    changed = set(facts)
    for _ in count() if most_passes is None else range(most_passes):
        if not changed:
            break
        waiting = sorted((rank(node), node) for node in changed)
        while waiting:
            place, node = heappop(waiting)
            changed.remove(node)
            for neighbour, fact in onward(node, facts[node]):
                if neighbour in facts and (fact := join(facts[neighbour], fact)) == facts[neighbour]:
                    continue
                facts[neighbour] = fact
                if neighbour not in changed and rank(neighbour) > place:
                    heappush(waiting, (rank(neighbour), neighbour))
                changed.add(neighbour)
    return facts
