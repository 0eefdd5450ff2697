"""Which pieces are withheld: those that hidden cases reach, and nothing else does."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from asm.dialects import dialect_named
from asm.flow.control import reached
from harness.parts.checked.cases import Case
from harness.parts.checked.withheld import assembly, c, python
from harness.parts.checked.withheld.piece import MAIN, Piece, Withheld
from harness.support.languages import language_of
from harness.support.text import decode

# In C and assembly. Its line goes once nothing is left that names it.
_CONSTANT = re.compile(r"(?m)^[ \t]*(?:#define|\.eqv)[ \t]+(\w+)(?:\\\n|.)*\n")
# A solution in Python needs nothing of a driver's, which imports it.
_NEEDED_BY = {"c": c.needed_by, "mips": assembly.needed_by}


def withheld_from(
    files: Mapping[str, bytes], cases: Sequence[Case], language: str, dialect: str, solutions: Iterable[str]
) -> Withheld:
    """A file that defines no test that a hidden case picks may be meant for students, and stays whole."""
    picked = {name for case in cases for name in tests_of(case)}
    visible = (case for case in cases if not case.hidden)
    shown = {name for case in visible for name in (case.call or MAIN, *tests_of(case), *case.given, *case.expect)}
    if not (tests := picked - shown):
        return Withheld()

    def pieces_of(name: str) -> Iterable[Piece]:
        text = decode(files[name], name)
        if language == "mips":
            return assembly.pieces(text, dialect_named(dialect), picked)
        return python.pieces(text, name, picked, tests) if language == "python" else c.pieces(text, name)

    sources = (name for name in files if ("c" if name.endswith(".h") else language_of(name)) == language)
    by_file = {name: list(pieces_of(name)) for name in sources if files[name].strip()}
    pieces = [each for own in by_file.values() for each in own]
    hidden = _reached(tests, pieces)
    live = {name for each in pieces if each.is_live and not each.defines & hidden for name in each.uses}
    needed = {name for source in solutions if language in _NEEDED_BY for name in _NEEDED_BY[language](source)}
    # To list a test, as a header or a table does, is not to run it.
    public = _reached(shown | ((live | needed) - tests - {MAIN}), pieces)

    def is_secret(piece: Piece) -> bool:
        return bool(piece.stub and piece.defines & hidden and not piece.defines & public)

    drivers = [name for name, own in by_file.items() if any(is_secret(each) and each.defines & tests for each in own)]
    texts = {
        name: "".join(each.stub if name in drivers and is_secret(each) else each.text for each in own)
        for name, own in by_file.items()
    }
    mentions = Counter(re.findall(r"\w+", "\n".join(texts.values())))
    spare = {name for name in hidden - needed if mentions[name] == 1}
    kept = {
        name: _CONSTANT.sub(lambda found: found[0] * (found[1] not in spare), texts[name]).encode() for name in drivers
    }
    of_hidden_cases = {name for each in pieces if each.stub for name in each.defines & hidden} - {MAIN}
    gone = {name for file in drivers for each in filter(is_secret, by_file[file]) for name in each.defines}
    return Withheld(of_hidden_cases & gone, of_hidden_cases - gone, kept)


def _reached(names: set[str], pieces: Sequence[Piece]) -> set[str]:
    by_name: dict[str, list[Piece]] = {}
    for each in pieces:
        for name in each.defines:
            by_name.setdefault(name, []).append(each)
    return reached(
        names, lambda name: (used for each in by_name.get(name, ()) for used in {*each.uses, *each.defines} - {MAIN})
    )


def tests_of(case: Case) -> set[str]:
    """The function that it calls, and the words of its input that have "test" in them, as Queue.test_push has."""
    texts = [*case.args, *(each for each in case.arguments if isinstance(each, str)), case.stdin]
    words = (each for each in re.findall(r"[\w.]+", " ".join(texts)) if "test" in each.lower())
    return {case.call, *(name for each in words for name in each.split("."))} - {""}
