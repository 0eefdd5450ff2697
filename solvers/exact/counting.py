"""Counts the layouts that fit a list of clues. This is the hot loop, so it keeps to the Python that numba compiles.

Squares that lie in the same clues form a box. The boxes are filled one after another, and two partial layouts that
leave the same needs in the unfinished clues are one node of a graph. A pass forward and a pass backward through that
graph then weigh every box at once. Between independent frontiers the graph narrows to one node.

Weights are floats, but each is zero or at least one and nothing is subtracted, so a zero is never due to rounding.
"""

from math import comb, exp, lgamma, log

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
# The status, the work done, the logarithm of the number of layouts, the box of each square, the chance of a mine on a
# square of each box, and the edges. Squares in no clue have the box NONE, whose chance is the last.
Counted = tuple[int, int, float, Ints, Floats, Ints]

COUNTED, CLUES_CONFLICT, TOTAL_CONFLICTS, TOO_LARGE = range(4)
NONE = -1
ALMOST_ONE = 1 - 2.0**-53
# An edge is four numbers in a row: it leads from a node to a node by putting so many mines in a box.
SOURCE, TARGET, BOX, MINES, EDGE = range(5)

# A square lies in eight counts at most, and in a few suppositions.
_CLUES_A_SQUARE = 12
# A node is two words, with four bits for the need of each unfinished clue.
_SLOTS_A_WORD = 15
_WORK_AN_EDGE = 8
_PRIME = 1_000_003
_HUGE = 1e300
_CHOOSE = np.array([[comb(squares, mines) for mines in range(9)] for squares in range(9)], dtype=np.float64)


def count(members: Ints, needs: Ints, squares: int, hidden: int, mines: int, limit: int) -> Counted:
    """Clue i says that `needs[i]` mines lie on the squares in row i of `members`, which is padded with NONE.

    Squares are numbers below `squares`. In all, `hidden` of them hold `mines`. Work stops when it passes `limit`.
    """
    clues_of, degree = _clues_by_square(members, squares)
    box_of, sample, sizes, boxes = _order_boxes(members, clues_of, degree)
    status, edges, nodes = _build_graph(members, needs, clues_of, degree, sample, sizes, boxes, limit)
    work = _WORK_AN_EDGE * (len(edges) // EDGE + len(needs))
    chances = np.zeros(boxes + 1)
    log_layouts = 0.0
    if status == COUNTED:
        fewest, start = _mine_ranges(edges, nodes)
        for edge in range(0, len(edges), EDGE):
            work += start[edges[edge + SOURCE] + 1] - start[edges[edge + SOURCE]]
        sizes[boxes] = hidden
        for box in range(boxes):
            sizes[boxes] -= sizes[box]
        if work > limit:
            status = TOO_LARGE
        else:
            status, log_layouts = _weigh(edges, fewest, start, sizes, mines, chances)
    return status, work, log_layouts, box_of, chances, edges


def _ints(length: int, value: int) -> Ints:
    array = np.empty(length, np.int64)
    array.fill(value)
    return array


def _doubled(array: Ints) -> Ints:
    longer = np.empty(2 * len(array), np.int64)
    for index in range(len(array)):
        longer[index] = array[index]
    return longer


def _clues_by_square(members: Ints, squares: int) -> tuple[Ints, Ints]:
    clues_of = np.empty(squares * _CLUES_A_SQUARE, np.int64)
    degree = _ints(squares, 0)
    for clue in range(len(members)):
        for place in range(8):
            square = members[clue, place]
            if square != NONE:
                clues_of[square * _CLUES_A_SQUARE + degree[square]] = clue
                degree[square] += 1
    return clues_of, degree


def _clue_sizes(members: Ints) -> Ints:
    sizes = _ints(len(members), 0)
    for clue in range(len(members)):
        for place in range(8):
            if members[clue, place] != NONE:
                sizes[clue] += 1
    return sizes


def _in_same_clues(one: int, other: int, clues_of: Ints, degree: Ints) -> bool:
    if degree[one] != degree[other]:
        return False
    for index in range(degree[one]):
        if clues_of[one * _CLUES_A_SQUARE + index] != clues_of[other * _CLUES_A_SQUARE + index]:
            return False
    return True


def _order_boxes(members: Ints, clues_of: Ints, degree: Ints) -> tuple[Ints, Ints, Ints, int]:
    """The box of each square, a square and the size of each box, and their number.

    The next clue to be boxed is always the one nearest to its end, which keeps the graph narrow.
    """
    box_of = _ints(len(degree), NONE)
    sample, sizes = _ints(8 * len(members) + 1, 0), _ints(8 * len(members) + 1, 0)
    whole, unboxed = _clue_sizes(members), _clue_sizes(members)
    begun = _ints(len(members) + 1, 0)
    boxes = 0
    for first in range(len(members)):
        clue, waiting = first, 0
        while clue != NONE:
            first_box = boxes
            for place in range(8):
                square = members[clue, place]
                if square == NONE or box_of[square] != NONE:
                    continue
                box = first_box
                while box < boxes and not _in_same_clues(square, sample[box], clues_of, degree):
                    box += 1
                boxes = max(boxes, box + 1)
                box_of[square], sample[box] = box, square
                sizes[box] += 1
                for index in range(degree[square]):
                    other = clues_of[square * _CLUES_A_SQUARE + index]
                    if unboxed[other] == whole[other]:
                        begun[waiting] = other
                        waiting += 1
                    unboxed[other] -= 1
            clue, kept = NONE, 0
            for index in range(waiting):
                other = begun[index]
                if unboxed[other]:
                    begun[kept] = other
                    kept += 1
                    if clue == NONE or unboxed[other] < unboxed[clue]:
                        clue = other
            waiting = kept
            if waiting > 4 * _SLOTS_A_WORD:
                # Far more than a node can hold, so the order no longer matters.
                clue = NONE
    return box_of, sample, sizes, boxes


def _build_graph(
    members: Ints, needs: Ints, clues_of: Ints, degree: Ints, sample: Ints, sizes: Ints, boxes: int, limit: int
) -> tuple[int, Ints, int]:
    """The status, the edges in order, and the number of nodes. Every layout is a path from the first to the last."""
    room = _clue_sizes(members)
    edges, states, table = _ints(256 * EDGE, 0), _ints(512, 0), _ints(64, NONE)
    for clue in range(len(needs)):
        if not 0 <= needs[clue] <= room[clue]:
            return CLUES_CONFLICT, edges[:0], 0
    slot_of, taken = _ints(len(needs), NONE), 0
    ones, fresh = _ints(2, 0), _ints(2, 0)
    used, layer, nodes = 0, 0, 1
    for box in range(boxes):
        first_clue = sample[box] * _CLUES_A_SQUARE
        last_clue = first_clue + degree[sample[box]]
        ones[0] = ones[1] = fresh[0] = fresh[1] = 0
        for index in range(first_clue, last_clue):
            clue = clues_of[index]
            is_new = slot_of[clue] == NONE
            if is_new:
                slot_of[clue] = 0
                while taken >> slot_of[clue] & 1:
                    slot_of[clue] += 1
                if slot_of[clue] >= 2 * _SLOTS_A_WORD:
                    return TOO_LARGE, edges[:used], 0
                taken |= 1 << slot_of[clue]
            word, one = slot_of[clue] // _SLOTS_A_WORD, 1 << 4 * (slot_of[clue] % _SLOTS_A_WORD)
            ones[word] += one
            if is_new:
                fresh[word] += one * needs[clue]
            room[clue] -= sizes[box]

        next_layer = nodes
        most_new = (next_layer - layer) * (sizes[box] + 1)
        while len(edges) < used + EDGE * most_new:
            edges = _doubled(edges)
        while len(states) < 2 * (nodes + most_new):
            states = _doubled(states)
        while len(table) < 2 * most_new:
            table = _ints(2 * len(table), NONE)
        for node in range(layer, next_layer):
            low, high = states[2 * node] + fresh[0], states[2 * node + 1] + fresh[1]
            fewest, most = 0, sizes[box]
            for index in range(first_clue, last_clue):
                clue = clues_of[index]
                slot = slot_of[clue]
                need = (low >> 4 * slot if slot < _SLOTS_A_WORD else high >> 4 * (slot - _SLOTS_A_WORD)) & 15
                fewest, most = max(fewest, need - room[clue]), min(most, need)
            for mines in range(fewest, most + 1):
                target = _node(low - mines * ones[0], high - mines * ones[1], states, table, next_layer, nodes)
                nodes = max(nodes, target + 1)
                edges[used + SOURCE], edges[used + TARGET] = node, target
                edges[used + BOX], edges[used + MINES] = box, mines
                used += EDGE
            if _WORK_AN_EDGE * (used // EDGE) > limit:
                return TOO_LARGE, edges[:used], 0
        if nodes == next_layer:
            return CLUES_CONFLICT, edges[:used], 0
        layer = next_layer
        for index in range(first_clue, last_clue):
            if not room[clues_of[index]]:
                taken ^= 1 << slot_of[clues_of[index]]
    return COUNTED, edges[:used], nodes


def _node(low: int, high: int, states: Ints, table: Ints, layer: int, nodes: int) -> int:
    """Finds or adds a node in the layer that starts at `layer`. Entries from older layers count as free."""
    place = ((low % _PRIME + 31 * (high % _PRIME)) * 2654435761 >> 16) & (len(table) - 1)
    while table[place] >= layer:
        node: int = table[place]
        if states[2 * node] == low and states[2 * node + 1] == high:
            return node
        place = (place + 1) & (len(table) - 1)
    table[place] = nodes
    states[2 * nodes], states[2 * nodes + 1] = low, high
    return nodes


def _mine_ranges(edges: Ints, nodes: int) -> tuple[Ints, Ints]:
    """The fewest mines on a path to each node, and where its weights start: one for each number of mines."""
    fewest, most = _ints(nodes, 1 << 30), _ints(nodes, 0)
    fewest[0] = 0
    for edge in range(0, len(edges), EDGE):
        source, target, mines = edges[edge + SOURCE], edges[edge + TARGET], edges[edge + MINES]
        fewest[target] = min(fewest[target], fewest[source] + mines)
        most[target] = max(most[target], most[source] + mines)
    start = _ints(nodes + 1, 0)
    for node in range(nodes):
        start[node + 1] = start[node] + most[node] - fewest[node] + 1
    return fewest, start


def _log_choose(squares: int, mines: int) -> float:
    return lgamma(squares + 1.0) - lgamma(mines + 1.0) - lgamma(squares - mines + 1.0)


def _weigh(edges: Ints, fewest: Ints, start: Ints, sizes: Ints, mines: int, chances: Floats) -> tuple[int, float]:
    """Fills in `chances`, and returns the status and the logarithm of the number of layouts."""
    last, interior = len(fewest) - 1, len(chances) - 1
    before, after = np.zeros(start[last + 1]), np.zeros(start[last + 1])
    before[0] = 1.0
    for edge in range(0, len(edges), EDGE):
        source, target, placed = edges[edge + SOURCE], edges[edge + TARGET], edges[edge + MINES]
        shift = start[target] - fewest[target] + placed + fewest[source] - start[source]
        ways = _CHOOSE[sizes[edges[edge + BOX]], placed]
        for index in range(start[source], start[source + 1]):
            before[index + shift] += ways * before[index]

    # The mines that a path leaves over lie in the interior: `top - index` of them for the weight at `index`.
    top = mines - fewest[last] + start[last]
    first, final = max(start[last], top - sizes[interior]), min(start[last + 1] - 1, top)
    if first > final:
        return TOTAL_CONFLICTS, 0.0
    # Binomials rise and then fall, so the smallest is at an end.
    scale = min(_log_choose(sizes[interior], top - first), _log_choose(sizes[interior], top - final))
    mined, clear = np.zeros(len(chances)), np.zeros(len(chances))
    layouts = 0.0
    for index in range(first, final + 1):
        log_ways = _log_choose(sizes[interior], top - index) - scale
        if log_ways > log(_HUGE):
            return TOO_LARGE, 0.0
        after[index] = exp(log_ways)
        weight = before[index] * after[index]
        layouts += weight
        mined[interior] += weight * (top - index)
        clear[interior] += weight * (sizes[interior] - top + index)
    if layouts == 0:
        return TOTAL_CONFLICTS, 0.0

    for edge in range(len(edges) - EDGE, -1, -EDGE):
        source, target, placed = edges[edge + SOURCE], edges[edge + TARGET], edges[edge + MINES]
        box = edges[edge + BOX]
        shift = start[target] - fewest[target] + placed + fewest[source] - start[source]
        ways, weight = _CHOOSE[sizes[box], placed], 0.0
        for index in range(start[source], start[source + 1]):
            after[index] += ways * after[index + shift]
            weight += before[index] * after[index + shift]
        mined[box] += ways * weight * placed
        clear[box] += ways * weight * (sizes[box] - placed)

    for box in range(len(chances)):
        if not mined[box] + clear[box] < _HUGE:
            return TOO_LARGE, 0.0
        chances[box] = min(mined[box] / (mined[box] + clear[box]), ALMOST_ONE) if clear[box] else 1.0
    return COUNTED, log(layouts) + scale
