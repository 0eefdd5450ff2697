"""Whether a game's text is the handout's. Invisible differences, and what the handout does not show, are ignored."""

import re

from backend.console import INSTRUCTION, LOSS, QUESTION, SETUP, WIN
from harness.assignments.console.checks import ConsoleFault
from harness.assignments.console.output import rows_in
from harness.assignments.console.play import Difference
from harness.assignments.console.scripts import Script
from harness.parts.checked import compare

_QUESTION = QUESTION.rstrip()
_AFTER_QUESTION = re.compile(rf"(?<={re.escape(_QUESTION)})[ \t]*")
_QUOTES = re.compile('["`\u00b4\u2018-\u201f\u2032\u2033]')
_LONGEST_LINE = 120


def _lines(text: str) -> list[str]:
    lines = _AFTER_QUESTION.sub("\n", _QUOTES.sub("'", text)).split("\n")
    return [line.rstrip() for line in lines if line.strip()]


def _ending_as_ours(theirs: list[str], ours: list[str]) -> list[str]:
    """The handout shows neither the losing grid nor whether the last grid comes before the message."""
    *grid, message = ours
    if message == LOSS:
        words = [line for line in theirs if not rows_in(line)]
        return [*grid, *words] if (len(theirs) - len(words)) % SETUP.height == 0 else theirs
    return ours if theirs == [message, *grid] else theirs


def first_difference(script: Script, transcript: str, output: str) -> Difference | None:
    ours, theirs = _lines(transcript), _lines(output)
    ending = len(ours) - SETUP.height - 1
    if theirs[:ending] == ours[:ending]:
        theirs[ending:] = _ending_as_ours(theirs[ending:], ours[ending:])
    found = compare.first_difference("\n".join(ours), "\n".join(theirs))
    if found is None:
        return None
    if doubled := _doubled_prompt(theirs.count(_QUESTION), len(script.commands)):
        return doubled
    index = found.line - 1
    expected, printed = ("".join(lines[index : index + 1]) for lines in (ours, theirs))
    moves = ours[:index].count(_QUESTION)
    when = f"After move {moves} ({script.commands[moves - 1]})" if moves else "Before the first move"
    kind, what, tip = _cause(expected, printed)
    return Difference(kind, f"{when}, {what}.", tip, expected, printed[:_LONGEST_LINE])


def _doubled_prompt(prompts: int, moves: int) -> Difference | None:
    if abs(prompts - 2 * moves) > 1:
        return None
    tip = 'Most often scanf("%c") has taken the newline of the last move for a command: write " %c", with a space.'
    return Difference(
        ConsoleFault.DOUBLED_PROMPT, f"The prompt is doubled: it came {prompts} times for {moves} moves.", tip
    )


def _cause(expected: str, printed: str) -> tuple[ConsoleFault, str, str]:
    if not printed:
        return ConsoleFault.WRONG_TEXT, "the output ends too soon", ""
    if not expected:
        return ConsoleFault.WRONG_TEXT, "the output goes on past the last message", ""
    if "".join(expected.split()) == "".join(printed.split()):
        return (
            ConsoleFault.SPACING,
            "the spacing differs",
            "Two spaces separate the cells." if rows_in(expected) else "",
        )
    if rows_in(expected) and printed in (INSTRUCTION, WIN):
        return ConsoleFault.WRONG_TEXT, "the grid is missing", "Print it at the start and after every move."
    return ConsoleFault.WRONG_TEXT, "a line differs from the handout's", ""
