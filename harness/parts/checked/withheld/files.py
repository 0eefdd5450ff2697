"""Which pieces are withheld: those that the hidden cases' calls reach, and nothing else does."""

from collections.abc import Iterable, Mapping, Sequence

from asm.dialects import dialect_named
from harness.parts.checked.cases import Case
from harness.parts.checked.withheld import assembly, c, python
from harness.parts.checked.withheld.piece import MAIN, Piece, Withheld
from harness.support.languages import language_of
from harness.support.text import decode


def withheld_from(
    files: Mapping[str, bytes], cases: Sequence[Case], language: str, dialect: str, solutions: Iterable[str]
) -> Withheld:
    """A file that defines no hidden case's function may be meant for students, and stays whole."""
    calls = {case.call for case in cases if case.call}
    shown = {name for case in cases if not case.hidden for name in (case.call or MAIN, *case.given, *case.expect)}
    hidden_calls = calls - shown

    def pieces_of(name: str) -> Iterable[Piece]:
        text = decode(files[name], name)
        if language == "mips":
            return assembly.pieces(text, dialect_named(dialect), calls)
        return python.pieces(text, name) if language == "python" else c.pieces(text, name)

    sources = (name for name in files if (language_of(name) or (name.endswith(".h") and "c")) == language)
    by_file = {name: list(pieces_of(name)) for name in sources if files[name].strip()}
    pieces = [each for own in by_file.values() for each in own]
    hidden = _reached(hidden_calls, pieces)
    # To list a test, as a header or a table does, is not to run it.
    live = {name for each in pieces if each.is_live and not each.defines & hidden for name in each.uses}
    needed_by = {"c": c.needed_by, "python": python.needed_by, "mips": assembly.needed_by}[language]
    public = _reached(shown | (live.union(*map(needed_by, solutions)) - hidden_calls - {MAIN}), pieces)
    names, changed = set[str](), {}
    for name, own in by_file.items():
        stubs = {
            at: each for at, each in enumerate(own) if each.stub and each.defines & hidden and not each.defines & public
        }
        if any(each.defines & hidden_calls for each in stubs.values()):
            names.update(*(each.defines for each in stubs.values()))
            changed[name] = "".join(each.stub if at in stubs else each.text for at, each in enumerate(own)).encode()
    return Withheld(names, changed)


def _reached(names: set[str], pieces: Sequence[Piece]) -> set[str]:
    by_name: dict[str, list[Piece]] = {}
    for each in pieces:
        for name in each.defines:
            by_name.setdefault(name, []).append(each)
    reached, waiting = set(names), list(names)
    while waiting:
        new = {name for each in by_name.get(waiting.pop(), ()) for name in each.uses} - reached
        reached |= new
        waiting += new
    return reached
