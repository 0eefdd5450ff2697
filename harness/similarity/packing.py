"""An analysis as bytes, to be kept between runs. Unlike a pickle, it can hold nothing that runs."""

import json
import zlib

import numpy as np

from harness.similarity.analysis import Analysis
from harness.similarity.fingerprints import Fingerprints
from harness.similarity.oddities import Kind, Oddity
from harness.similarity.programs import Program

_CHECKSUM_BYTES = 4


def packed(analysis: Analysis) -> bytes:
    """A checksum, a line of JSON, and the arrays. Of the program it keeps only the source."""
    arrays = list(map(np.asarray, (*analysis.graph, *analysis.text)))
    heading = [
        analysis.program.source,
        analysis.why_as_text,
        sorted(analysis.needless_lines),
        [(key, each.kind.name, each.line, each.text) for key, each in analysis.oddities.items()],
        [(each.dtype.str, len(each)) for each in arrays],
    ]
    body = b"".join([json.dumps(heading).encode(), b"\n", *(each.tobytes() for each in arrays)])
    return _checksum(body) + body


def unpacked(data: bytes, id: str, label: str, part: str, language: str, file: str) -> Analysis:
    """Raises ValueError if the data is damaged."""
    if len(data) <= _CHECKSUM_BYTES or data[:_CHECKSUM_BYTES] != _checksum(data[_CHECKSUM_BYTES:]):
        raise ValueError("the analysis is damaged")
    start = data.index(b"\n", _CHECKSUM_BYTES) + 1
    source, why_as_text, needless, oddities, shapes = json.loads(data[_CHECKSUM_BYTES:start])
    arrays = []
    for dtype, count in shapes:
        # The copy is aligned, which numpy needs to be quick.
        arrays.append(np.frombuffer(data, dtype, count, start).copy())
        start += arrays[-1].nbytes
    each_has = len(Fingerprints._fields)
    return Analysis(
        Program(id, label, part, language, file, source),
        Fingerprints(*arrays[:each_has]),
        Fingerprints(*arrays[each_has:]),
        why_as_text,
        frozenset(needless),
        {key: Oddity(Kind[kind], line, text) for key, kind, line, text in oddities},
    )


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "big")
