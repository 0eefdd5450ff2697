"""The style checks, which turn an outline in any language into findings. docs/style.md lists the thresholds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from itertools import accumulate, islice

from asm.dialects import dialect_named
from harness.model import style
from harness.model.kind import Kind
from harness.model.parts import Part
from harness.model.result import Result, ScoredPart
from harness.model.style import HEADER, Finding
from harness.style.outline import Function, Line, Outline
from harness.support.headers import apart
from harness.support.text import one_line, plural

_WIDEST_LINE, _TAB = 120, 4
_FEWEST_LINES_FOR_A_SHARE, _SHORTEST_EXPLAINED_FUNCTION = 20, 8
_FEWEST_MISALIGNED, _FEWEST_DISABLED = 3, 3
_MOST_OF_A_CHECK = 10
_MOST_OF_A_FILE = 0.75
_NO_HEADER = "The file has no header comment."
_NAME_LABELS = ("name", "your name", "student name", "full name", "author")


def with_findings(result: Result) -> Result:
    return replace(result, parts=[each._replace(style=_unanswered(each)) for each in result.parts])


def _unanswered(scored: ScoredPart) -> tuple[Finding, ...]:
    """The findings that staff have not turned into marks."""
    found = part_findings(scored.kind, scored.part)
    return tuple(each for each in found if not any(mark.answers(each) for mark in scored.marks))


def part_findings(kind: Kind, part: Part) -> tuple[Finding, ...]:
    """The general findings and the kind's own, in the order of their lines."""
    if not part.source.strip():
        return ()
    starters = kind.given_texts(part.language)
    source = apart(part.source)[0]
    found = [*source_findings(source, part.language, starters, kind.dialect), *kind.style_findings(source)]
    found = list(_not_the_starters(found, part, kind)) if kind.starter_in(part.language) else found
    return _in_order(each for each in found if each.item != HEADER or kind.expects_header(part.source))


def _not_the_starters(findings: Iterable[Finding], part: Part, kind: Kind) -> Iterator[Finding]:
    """Leaves out a fault that a teacher's starter has too, where most of the lines are the starter's."""
    faults = _findings_of_starter(kind.starter, part.language, kind.dialect)
    given, lines = {line.strip() for line in kind.starter.split("\n")}, part.source.split("\n")
    for each in findings:
        if each.item == HEADER:
            # A blank for the name is the student's to fill in.
            is_given = each.message == _NO_HEADER and each in faults
        else:
            are_given = [line.strip() in given for line in lines[each.first_line - 1 : each.last_line] if line.strip()]
            is_given = any(each.item == fault.item for fault in faults) and 2 * sum(are_given) > len(are_given)
        if not is_given:
            yield each


@lru_cache
def _findings_of_starter(starter: str, language: str, dialect: str) -> tuple[Finding, ...]:
    return source_findings(starter, language, dialect=dialect)


def source_findings(
    source: str, language: str, starters: Iterable[str] = (), dialect: str = "misasim"
) -> tuple[Finding, ...]:
    """The findings on one source, which has LF line ends and need not build."""
    reader = import_module(f"harness.style.{language}")
    lines = reader.lines_of(source)
    outline: Outline = (
        reader.outline_of(lines, dialect_named(dialect)) if language == "mips" else reader.outline_of(lines)
    )
    return _in_order(all_findings(outline, [line for text in starters for line in reader.lines_of(text)]))


def _in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.first_line))


def all_findings(outline: Outline, starter: list[Line]) -> Iterator[Finding]:
    source = _Source(outline, starter)
    checks = (_header, _few_comments, _stretches, _function_comments, _indentation, _long_lines, _long_functions)
    for check in (*checks, _disabled, _unreachable, _unused) if source.code else ():
        yield from islice(check(source), _MOST_OF_A_CHECK)


class _Source:
    def __init__(self, outline: Outline, starter: list[Line]) -> None:
        self.outline, self.lines, self.starter = outline, outline.lines, starter
        self.given_comments = {line.comment for line in starter}
        # A line that holds only brackets says nothing that a comment could explain.
        counts = [bool(line.code.strip("{}()[];, ")) for line in self.lines]
        self.code = [line for line, is_code in zip(self.lines, counts, strict=True) if is_code]
        self._code_before = [0, *accumulate(counts)]
        self.own_comments = {
            line.number for line in self.lines if line.comment not in self.given_comments and _explains(line)
        }

    def length(self, function: Function) -> int:
        return self._code_before[function.last] - self._code_before[function.first - 1]

    def runs(self, numbers: Iterable[int]) -> list[list[int]]:
        """Lines are in one run if no other code stands between them."""
        runs: list[list[int]] = []
        for number in numbers:
            if runs and self._code_before[number - 1] == self._code_before[runs[-1][-1]]:
                runs[-1].append(number)
            else:
                runs.append([number])
        return runs


def _explains(line: Line) -> bool:
    return bool(line.comment) and not line.is_disabled


def _name(function: Function) -> str:
    return one_line(function.name[:40])


def _are(count: int) -> str:
    return f"{plural(count, 'line')} {'is' if count == 1 else 'are'}"


def _header(source: _Source) -> Iterator[Finding]:
    top = source.lines[: source.outline.preamble]
    if not any(_explains(line) and not line.code for line in top):
        yield Finding(style.HEADER, 1, 1, _NO_HEADER)
    for line in top:
        label, colon, name = line.comment.partition(":")
        if colon and label.strip().lower() in _NAME_LABELS and not name.strip(" \t_."):
            below = top[line.number : line.number + 1]
            if not any(each.number in source.own_comments and ":" not in each.comment for each in below):
                yield Finding(style.HEADER, line.number, line.number, f'"{label.strip()}:" is blank in the header.')
            return


def _few_comments(source: _Source) -> Iterator[Finding]:
    given = {line.code for line in source.starter}
    code, comments = sum(line.code not in given for line in source.code), len(source.own_comments)
    if code >= _FEWEST_LINES_FOR_A_SHARE and comments < source.outline.least_share * code:
        message = f"{code:,} lines of your code have {plural(comments, 'line')} of comment ({100 * comments // code}%)."
        yield Finding(style.COMMENTS, source.code[0].number, source.code[-1].number, message)


def _stretches(source: _Source) -> Iterator[Finding]:
    stretches: list[list[int]] = [[]]
    code = {line.number for line in source.code} - source.outline.data
    for line in source.lines:
        if _explains(line):
            if stretches[-1]:
                stretches.append([])
        elif line.number in code:
            stretches[-1].append(line.number)
    # One that is most of the file would only repeat the finding on the share of comments.
    most = _MOST_OF_A_FILE * len(code) if any(_few_comments(source)) else len(code)
    for stretch in stretches:
        if source.outline.longest_stretch < len(stretch) <= most:
            message = f"{len(stretch):,} lines of code in a row have no comment."
            yield Finding(style.COMMENTS, stretch[0], stretch[-1], message)


def _comments_on(function: Function, lines: list[Line]) -> list[Line]:
    """The comments just above a function or its prototype, beside its header, and at the start of its body."""
    near = lines[function.first - 1 : function.body + 1] + lines[function.declared - 1 : function.declared]
    for first in {function.first, function.declared}:
        for line in reversed(lines[max(0, first - 6) : first - 1]):
            if line.code:
                break
            near.append(line)
    for line in lines[function.body : min(function.body + 3, function.last)]:
        if line.code:
            break
        near.append(line)
    return [line for line in near if _explains(line)]


def _function_comments(source: _Source) -> Iterator[Finding]:
    bare, count = [], 0
    for function in source.outline.functions:
        if source.length(function) >= _SHORTEST_EXPLAINED_FUNCTION and function.name not in ("main", "__init__"):
            comments = _comments_on(function, source.lines)
            if not comments:
                bare.append(function)
            # One that only the starter explains counts neither for the student nor against.
            count += not comments or any(line.number in source.own_comments for line in comments)
    for function in bare if len(bare) > max(1, count / 2) else ():
        message = f"{_name(function)} has no comment, like {plural(len(bare) - 1, 'other function')}."
        yield Finding(style.FUNCTION_COMMENTS, function.first, function.body, message)


def _indentation(source: _Source) -> Iterator[Finding]:
    numbers = source.outline.misaligned
    for run in source.runs(numbers) if len(numbers) >= _FEWEST_MISALIGNED else ():
        message = f"The indentation is uneven here; {_are(len(numbers))} out of line in all."
        yield Finding(style.INDENTATION, run[0], run[-1], message)


def _long_lines(source: _Source) -> Iterator[Finding]:
    given = {line.text for line in source.starter}
    numbers = [
        line.number
        for line in source.lines
        if len(line.text.rstrip().expandtabs(_TAB)) > _WIDEST_LINE and line.text not in given
    ]
    for run in source.runs(numbers):
        yield Finding(style.LONG_LINES, run[0], run[-1], f"{_are(len(run))} over {_WIDEST_LINE} columns wide.")


def _long_functions(source: _Source) -> Iterator[Finding]:
    for function in source.outline.functions:
        if (length := source.length(function)) > source.outline.longest_function:
            message = f"{_name(function)} has {length:,} lines of code."
            yield Finding(style.LONG_FUNCTIONS, function.first, function.last, message)


def _disabled(source: _Source) -> Iterator[Finding]:
    numbers = [line.number for line in source.lines if line.is_disabled and line.comment not in source.given_comments]
    for run in source.runs(numbers) if len(numbers) >= _FEWEST_DISABLED else ():
        yield Finding(style.DEAD_CODE, run[0], run[-1], f"{_are(len(run))} commented-out code.")


def _unreachable(source: _Source) -> Iterator[Finding]:
    given = {line.text for line in source.starter}
    for run in source.runs(each for each in source.outline.unreachable if source.lines[each - 1].text not in given):
        yield Finding(style.DEAD_CODE, run[0], run[-1], f"{plural(len(run), 'line')} of code can never run.")


def _unused(source: _Source) -> Iterator[Finding]:
    given = "\n".join(line.code for line in source.starter)
    for function in source.outline.unused:
        # The grader calls what the starter defines.
        if f"{function.name}(" not in given:
            yield Finding(style.DEAD_CODE, function.first, function.last, f"{_name(function)} is never used.")
