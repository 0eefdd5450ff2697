"""Makes the students' copy of a driver, in which the code that only hidden cases reach is replaced by stubs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set

from asm.dialects import dialect_named
from asm.flow.control import reached
from harness.parts.checked.cases import Case
from harness.parts.checked.withheld import assembly, c, python
from harness.parts.checked.withheld.piece import MAIN, Piece, Withheld
from harness.support.languages import language_of
from harness.support.text import decode

_TEST = re.compile(r"\b(?:(?:\w*_)?test|\w*Test)\w*")
# In C and assembly. Its line goes once nothing is left that names it.
_CONSTANT = re.compile(r"(?m)^[ \t]*(?:#define|\.eqv)[ \t]+(\w+)(?:\\\n|.)*\n")


def withheld_from(
    files: Mapping[str, bytes], cases: Sequence[Case], language: str, dialect: str, solutions: Iterable[str]
) -> Withheld:
    """A file that defines no test that a hidden case picks may be meant for students, and stays whole."""
    whole = b"\n".join(files.values()).decode(errors="replace")
    known = {*_TEST.findall(whole), *c.tests_made_by_macros(whole)}
    visible = [case for case in cases if not case.hidden]
    # Otherwise a visible case may run every test.
    is_chosen = all(_tests_of(case, known) for case in visible)
    picks = {case.name: _tests_of(case, known if is_chosen else set()) for case in cases}
    picked = set[str]().union(*picks.values())
    shown = {name for case in visible for name in (*picks[case.name], *case.given, *case.expect)}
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
    needed = {name for source in solutions for name in _needed_by(source, language, dialect)}
    started = {MAIN for case in visible if not case.call}
    # To list a test, as a header, a table or a main that chooses does, is not to run it.
    public = _reached(shown | (set() if is_chosen else started), pieces)
    public |= _reached((((live | needed) - {MAIN}) | started) - tests, pieces, tests)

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
    covered = {name for name, own in picks.items() if own & gone}
    return Withheld(of_hidden_cases & gone, of_hidden_cases - gone, covered, kept)


def _needed_by(solution: str, language: str, dialect: str) -> set[str]:
    """A solution in Python needs nothing of a driver's, which imports it."""
    if language == "mips":
        return assembly.needed_by(solution, dialect_named(dialect))
    return c.needed_by(solution) if language == "c" else set()


def _reached(names: Set[str], pieces: Sequence[Piece], avoided: Set[str] = frozenset()) -> set[str]:
    onward: dict[str, set[str]] = defaultdict(set)
    for each in pieces:
        for name in each.defines:
            onward[name] |= {*each.uses, *each.defines} - {MAIN, *avoided}
    return reached(names, onward.__getitem__)


def _tests_of(case: Case, known: Set[str]) -> set[str]:
    """The function that it calls, and the tests that its input names, as `push` or `Queue.test_push` name test_push."""
    texts = [*case.args, *(each for each in case.arguments if isinstance(each, str)), case.stdin]
    names = {case.call}
    for word in set(re.findall(r"[\w.]+", " ".join(texts))):
        parts = word.split(".")
        names.update(known & {f"test_{word}", f"test{word}"}, () if known.isdisjoint(parts) else parts)
    return names - {""}
