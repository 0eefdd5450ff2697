"""The verdict on one case: what the program gave, against what is expected."""

import json
import math
import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from harness.model.parts import Check
from harness.parts.checked.cases import CASES, Case, CaseFault, Value, saved_text
from harness.parts.checked.checker import complaint
from harness.parts.checked.compare import Difference, first_difference
from harness.parts.checked.program import Outcome
from harness.parts.checked.terms import COMPARISONS, CaseTerms
from harness.support.text import plural
from harness.trials.faults import Fault, FaultKind

_MOST_LINES, _WIDEST = 8, 200


def verdict(kind: CaseTerms, case: Case, outcome: Outcome, printing_line: Callable[[int], int | None]) -> Check:
    check = Check(CASES, case.name, hidden=case.hidden, field=case.field)
    failed = next(_failures(check, kind, case, outcome, printing_line), None)
    return failed._replace(moves=input_lines(case)) if failed else check


def with_fault(check: Check, fault: Fault) -> Check:
    return check._replace(kind=str(fault.kind), message=fault.message, tip=fault.tip, line=fault.line)


def _failures(
    check: Check, kind: CaseTerms, case: Case, outcome: Outcome, printing_line: Callable[[int], int | None]
) -> Iterator[Check]:
    """The most telling first."""

    def failed(fault: CaseFault, message: str, **more: Value) -> Check:
        return check._replace(kind=str(fault), message=message, **more)

    def differing(fault: CaseFault, subject: str, found: Difference, line: int | None = None) -> Check:
        sides = {"expected": found.expected, "printed": found.printed, "column": found.column}
        return failed(fault, f"{subject} {found.words}.", tip=found.tip, line=line, **sides)

    nothing = "undefined" if kind.languages[0] == "mips" else "None"
    if outcome.fault:
        yield with_fault(check, outcome.fault)
    if outcome.interference and not (case.exit if case.may_exit is None else case.may_exit):
        yield with_fault(check, Fault(FaultKind.CRASH, f"The file's code {outcome.interference}."))
    if case.returns is not None and (found := _wrong_value(kind, "The result", case.returns, outcome.result)):
        yield failed(
            CaseFault.WRONG_RESULT, found, expected=shown(case.returns), printed=shown(outcome.result, nothing)
        )
    for name, value in case.expect.items():
        held = held_by(kind, name, case, outcome)
        if found := _wrong_value(kind, name, value, held):
            sides = {"expected": shown(value, nothing), "printed": shown(held, nothing)}
            yield failed(CaseFault.WRONG_VALUE, found, line=outcome.value_lines.get(name), **sides)
    has_checker = kind.compare not in COMPARISONS
    mode = "lines" if has_checker else kind.compare
    if has_checker:
        if sentence := complaint(kind.compare, kind.files[kind.compare], case, outcome.stdout, kind.confines_checker):
            yield failed(CaseFault.WRONG_OUTPUT, sentence, printed=_cut(outcome.stdout.removesuffix("\n")))
    elif case.stdout is not None and (where := first_difference(case.stdout, outcome.stdout, mode, kind.tolerance)):
        line = None if where.offset is None else printing_line(where.offset)
        wrong = differing(CaseFault.WRONG_OUTPUT, "The output", where, line)
        yield wrong._replace(tip=f"{wrong.tip} {_last_words(outcome) if where.offset is None else ''}".strip())
    for name, text in case.writes.items():
        if name not in outcome.written:
            yield failed(CaseFault.WRONG_FILE, f"The file {name} was not written.", tip=_last_words(outcome))
        elif where := first_difference(text or "", saved_text(outcome.written[name]), mode, kind.tolerance):
            yield differing(CaseFault.WRONG_FILE, f"The file {name}", where)
    if case.exit is not None and outcome.exit != case.exit:
        message = f"The exit status is {outcome.exit}, and should be {case.exit}."
        yield failed(CaseFault.WRONG_EXIT, message, tip=_last_words(outcome))


def held_by(kind: CaseTerms, name: str, case: Case, outcome: Outcome) -> Value:
    """The value of one of the case's `expect` names. In memory, a list of one is a number if a number is expected."""
    held, is_one = outcome.values.get(name), kind.languages[0] != "python" and not isinstance(case.expect[name], list)
    return held[0] if is_one and isinstance(held, list) and len(held) == 1 else held


def _last_words(outcome: Outcome) -> str:
    line = outcome.stderr.strip().rpartition("\n")[2]
    return f"Its last line on stderr, which is not compared, is: {_cut(line)}" if line else ""


def _wrong_value(kind: CaseTerms, name: str, ours: Value, theirs: Value) -> str:
    """A sentence on the first difference, or nothing."""
    language = kind.languages[0]
    if language != "python" and isinstance(ours, list) != isinstance(theirs, list):
        # In memory, one number and a list of one are the same.
        ours, theirs = (each[0] if isinstance(each, list) and len(each) == 1 else each for each in (ours, theirs))
    pairs: list[tuple[Value, Value, Value]] = []
    if isinstance(ours, list) and isinstance(theirs, list | tuple):
        if len(ours) != len(theirs):
            return f"{name} has {plural(len(theirs), 'item')}, and should have {len(ours):,}."
        if len(ours) == 1 and language != "python":
            return _wrong_value(kind, name, ours[0], theirs[0])
        pairs = list(zip(range(len(ours)), ours, theirs, strict=True))
    elif isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        pairs = [(key, ours[key], theirs[key]) for key in ours]
    elif not _are_alike(ours, theirs, kind):
        was = "was never given a value" if theirs is None and language == "mips" else f"is {shown(theirs)}"
        return f"{name} {was}, and should be {shown(ours)}."
    return next(filter(None, (_wrong_value(kind, f"{name}[{shown(key)}]", *sides) for key, *sides in pairs)), "")


def _are_alike(ours: Value, theirs: Value, kind: CaseTerms) -> bool:
    if kind.languages[0] == "mips" and not isinstance(ours, str):
        # A word that the reference left undefined may hold anything.
        return ours is None or (isinstance(ours, int) and isinstance(theirs, int) and (ours - theirs) % 2**32 == 0)
    if float in (type(ours), type(theirs)) and all(isinstance(each, int | float) for each in (ours, theirs)):
        try:
            return math.isclose(ours, theirs, abs_tol=kind.tolerance) or (math.isnan(ours) and math.isnan(theirs))
        except OverflowError:
            return False
    return bool(ours == theirs)


def shown(value: Value, nothing: str = "None") -> str:
    try:
        text = _cut(json.dumps(value, ensure_ascii=False, default=repr))
        return re.sub(r'("(?:\\.|[^"\\])*"?)|null', lambda found: found[1] or nothing, text)
    except (ValueError, TypeError, RecursionError):
        return "a value that cannot be shown"


def _cut(text: str) -> str:
    return text if len(text) <= _WIDEST else f"{text[:_WIDEST]}…"


def input_lines(case: Case) -> tuple[str, ...]:
    """The case's input as a report shows it."""
    lines = [f"args: {_cut(shlex.join(case.args))}"] if case.args else []
    lines += [f"{name} = {shown(value)}" for name, value in case.given.items()]
    if case.call:
        lines.append(f"call: {case.call}({', '.join(map(shown, case.arguments))})")
    texts = [("stdin", case.stdin)] if case.stdin else []
    texts += [(PurePosixPath(path).name, saved_text(data)) for path, data in case.files.items()]
    for name, text in texts:
        rows = ["(binary)"] if "\0" in text else text.removesuffix("\n").split("\n") if text else ["(empty)"]
        lines += (
            [f"{name}:", *(f"  {_cut(row)}" for row in rows[:_MOST_LINES])]
            if rows[1:]
            else [f"{name}: {_cut(rows[0])}"]
        )
        if rows[_MOST_LINES:]:
            lines.append(f"  ... and {plural(len(rows) - _MOST_LINES, 'more line')}")
    return tuple(lines)
