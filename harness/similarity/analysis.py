"""All that can be worked out from one program alone, and its form as bytes for the cache."""

import json
import zlib
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from harness.similarity.fingerprints import NO_FINGERPRINTS, Fingerprints, graph_fingerprints, text_fingerprints
from harness.similarity.programs import Program, Starter
from harness.similarity.readers.c import read_c
from harness.similarity.readers.graph import Graph, dependence_graph
from harness.similarity.readers.mips import assembled, mips_steps
from harness.similarity.readers.python import read_python
from harness.similarity.readers.steps import TooLarge
from harness.similarity.readers.tokens import Tokens, tokenize
from harness.similarity.readers.tree import Module
from harness.similarity.readers.tree_steps import tree_steps

# A graph with fewer vertices than this says too little, as when the work is in a function that is never called.
_FEWEST_VERTICES = 15

_CHECKSUM_BYTES = 4


class Analysis(NamedTuple):
    program: Program
    graph: Fingerprints
    text: Fingerprints
    # Why the graph cannot be relied on alone, as the end of a sentence about the file. Empty if it can.
    why_as_text: str
    # Lines that can never run, or whose result nothing uses.
    needless_lines: frozenset[int]


class _Reading(NamedTuple):
    graph: Graph
    # The lines that hold instructions or statements.
    lines: set[int]
    why_as_text: str = ""


def analyse(program: Program, starters: Iterable[Starter] = ()) -> Analysis:
    """The functions that the part's starters define are taken to be the ones that get called from outside."""
    entries = {
        name
        for starter in starters
        if (starter.part, starter.language) == (program.part, program.language)
        for name in _function_names(starter.source, starter.language)
    }
    tokens = tokenize(program.source, program.language)
    try:
        graph, lines, why_as_text = _read(program, tokens, entries)
    except (TooLarge, RecursionError):
        graph, lines, why_as_text = _unread("is too large or too deeply nested to follow")
    fingerprints = graph_fingerprints(graph.vertices) if graph.vertices else NO_FINGERPRINTS
    # A program that only prints constants has vertices, but nothing that joins them.
    if not why_as_text and (len(graph.vertices) < _FEWEST_VERTICES or not len(fingerprints.keys)):
        why_as_text = "does very little when it runs"
    needless = frozenset(() if why_as_text else lines - graph.useful_lines - {0})
    return Analysis(program, fingerprints, text_fingerprints(tokens.code), why_as_text, needless)


def without_lines(analysis: Analysis, given: list[int]) -> Analysis:
    """Drops the fingerprints that stand on these lines, wherever else they stand."""

    def rest(each: Fingerprints) -> Fingerprints:
        is_kept = np.ones(len(each.keys), bool)
        is_kept[each.positions[np.isin(each.lines, given)]] = False
        places, moved = is_kept[each.positions], np.cumsum(is_kept, dtype=np.int32) - 1
        return Fingerprints(
            each.keys[is_kept], each.weights[is_kept], moved[each.positions[places]], each.lines[places]
        )

    return analysis._replace(graph=rest(analysis.graph), text=rest(analysis.text)) if given else analysis


def _unread(why: str) -> _Reading:
    return _Reading(Graph({}, set()), set(), why)


def _module(source: str, language: str, tokens: Tokens) -> Module | None:
    return read_c(tokens.code) if language == "c" else read_python(source) if language == "python" else None


@lru_cache(maxsize=32)
def _function_names(source: str, language: str) -> Collection[str]:
    try:
        module = _module(source, language, tokenize(source, language))
    except (TooLarge, RecursionError):
        return ()
    return tuple(module.functions) if module else ()


def _read(program: Program, tokens: Tokens, entries: Collection[str]) -> _Reading:
    if not tokens.whole:
        raise TooLarge
    if program.language == "mips":
        built, was_mended = assembled(program.source)
        if built is None:
            return _unread("does not build")
        graph = dependence_graph(mips_steps(built, program.interrupts))
        return _Reading(
            graph, {instruction.line for instruction in built.instructions}, "does not build" if was_mended else ""
        )
    module = _module(program.source, program.language, tokens)
    if module is None:
        return _unread("cannot be parsed")
    steps = tree_steps(module, entries)
    # An array of structs is used through its members, so its declaration only seems needless.
    lines = {step.line for step in steps} - {step.line for step in steps if step.operation.startswith("array")}
    graph = dependence_graph(steps)
    code_lines = {token.line for token in tokens.code}
    for functions in module.functions.values():
        for function in functions:
            if function.lines[0] not in graph.useful_lines:
                lines.update(code_lines.intersection(function.lines))
    return _Reading(graph, lines, "has syntax errors" if module.has_errors else "")


def packed(analysis: Analysis) -> bytes:
    """A checksum, a line of JSON, and the arrays. Of the program it keeps only the source."""
    arrays = list(map(np.asarray, (*analysis.graph, *analysis.text)))
    heading = [
        analysis.program.source,
        analysis.why_as_text,
        sorted(analysis.needless_lines),
        [(each.dtype.str, len(each)) for each in arrays],
    ]
    body = b"".join([json.dumps(heading).encode(), b"\n", *(each.tobytes() for each in arrays)])
    return _checksum(body) + body


def unpacked(data: bytes, program: Program) -> Analysis:
    """The analysis that `packed` wrote. Raises ValueError if the data is damaged."""
    if len(data) <= _CHECKSUM_BYTES or data[:_CHECKSUM_BYTES] != _checksum(data[_CHECKSUM_BYTES:]):
        raise ValueError("the analysis is damaged")
    start = data.index(b"\n", _CHECKSUM_BYTES) + 1
    source, why_as_text, needless, shapes = json.loads(data[_CHECKSUM_BYTES:start])
    arrays = []
    for dtype, count in shapes:
        # The copy is aligned, which numpy needs to be quick.
        arrays.append(np.frombuffer(data, dtype, count, start).copy())
        start += arrays[-1].nbytes
    each_has = len(Fingerprints._fields)
    return Analysis(
        replace(program, source=source),
        Fingerprints(*arrays[:each_has]),
        Fingerprints(*arrays[each_has:]),
        why_as_text,
        frozenset(needless),
    )


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "big")
