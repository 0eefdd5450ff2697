"""A program as a set of small hashed pieces, each with its weight and the lines where it stands."""

import keyword
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asm.misasim.dialect import MISASIM
from harness.similarity.readers.graph import Vertex
from harness.similarity.readers.steps import digest
from harness.similarity.readers.tokens import Token

# A vertex weighs 1, which is spread over the paths of 1, 2 and 3 edges that end in it and the expressions below it.
_PATH_WEIGHTS = (0.25, 0.3, 0.25)
_TREE_WEIGHTS = (0.12, 0.08)
_MOST_PATHS = 24
_RUN_OF_SHAPES, _RUN_AS_TYPED, _WEIGHT_AS_TYPED = 8, 4, 0.5
_KEYWORDS = {
    *MISASIM.operations, "$0", f"${MISASIM.registers[0]}", *keyword.kwlist, "range",
    "case", "char", "const", "default", "do", "double", "float", "goto", "int", "long", "printf", "scanf", "sizeof",
    "static", "struct", "switch", "unsigned", "void",
}  # fmt: skip


class Fingerprints(NamedTuple):
    # Sorted, and each once.
    keys: NDArray[np.int32]
    weights: NDArray[np.float32]
    # One entry for each place where a key stands: its position in `keys`, and the line.
    positions: NDArray[np.integer]
    lines: NDArray[np.integer]


def _gathered(keys: list[int], weights: list[float], lines: list[int]) -> Fingerprints:
    """A piece that is repeated counts once, so that neither unrolling nor inlining adds weight."""
    unique, positions = np.unique(np.array(keys, np.int64).astype(np.int32), return_inverse=True)
    heaviest = np.zeros(len(unique), np.float32)
    np.maximum.at(heaviest, positions, np.array(weights, np.float32))
    places = np.sort(positions.astype(np.int64) << 32 | np.array(lines, np.int64))
    places = places[np.diff(places, prepend=-1) > 0]
    return Fingerprints(unique, heaviest, _narrowed(places >> 32), _narrowed(places & 0xFFFFFFFF))


def _narrowed(numbers: NDArray[np.int64]) -> NDArray[np.integer]:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


NO_FINGERPRINTS = _gathered([], [], [])


def graph_fingerprints(vertices: dict[int, Vertex]) -> Fingerprints:
    # The hash of a tuple of integers is the same in every process.
    labels = {index: digest(vertex.label) for index, vertex in vertices.items()}
    inputs = {index: {(digest(role), other) for role, other in vertex.inputs} for index, vertex in vertices.items()}
    edges = {
        index: inputs[index] | {(digest(way), other) for way, other in vertex.deciders}
        for index, vertex in vertices.items()
    }
    keys: list[int] = []
    weights: list[float] = []
    lines: list[int] = []

    def add(index: int, pieces: list[int], weight: float) -> None:
        keys.extend(pieces)
        weights.extend([weight / (len(pieces) or 1)] * len(pieces))
        lines.extend([vertices[index].line] * len(pieces))

    paths = {index: [label] for index, label in labels.items()}
    for weight in _PATH_WEIGHTS:
        paths = {
            index: sorted({hash((label, role, path)) for role, other in edges[index] for path in paths[other]})[
                :_MOST_PATHS
            ]
            for index, label in labels.items()
        }
        for index, pieces in paths.items():
            add(index, pieces, weight)
    trees = labels
    for depth, weight in enumerate(_TREE_WEIGHTS):
        trees = {
            index: hash((depth, label, *sorted({(role, trees[other]) for role, other in inputs[index]})))
            for index, label in labels.items()
        }
        for index, tree in trees.items():
            if inputs[index] or vertices[index].operation.startswith("array"):
                add(index, [tree], weight)
    return _gathered(keys, weights, lines)


def text_fingerprints(tokens: Sequence[Token]) -> Fingerprints:
    """Long runs of tokens that renaming does not change, and short runs as they were typed, with names and spacing."""
    shapes, typed, last_seen = [], [], dict[str, int]()
    for place, token in enumerate(tokens):
        text = token.text.lower()
        if token.kind == "name" and text not in _KEYWORDS:
            # A name is known by how far back it last stood.
            shapes.append(min(place - last_seen.get(text, -_RUN_OF_SHAPES), _RUN_OF_SHAPES))
            last_seen[text] = place
        else:
            shapes.append(digest("text" if token.kind == "string" else text))
        typed.append(3 * digest(token.text) + (2 if token.line != tokens[place - 1].line else token.touches))
    keys: list[int] = []
    weights: list[float] = []
    lines: list[int] = []
    for codes, length, weight in ((shapes, _RUN_OF_SHAPES, 1), (typed, _RUN_AS_TYPED, _WEIGHT_AS_TYPED)):
        runs = list(map(hash, zip(*(codes[start:] for start in range(length)), strict=False)))
        keys += runs
        weights += [weight] * len(runs)
        lines += [token.line for token in tokens[length // 2 :][: len(runs)]]
    return _gathered(keys, weights, lines)
