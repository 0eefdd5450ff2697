"""A position as `msweep play` prints it, with whatever else was copied from the terminal."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from backend.console import INSTRUCTION, LOSS, QUESTION, SETUP, SYMBOLS, WIN
from backend.position import FLAGGED, HIDDEN, MINE
from harness.ordinary.hints.board import COUNTS, FLAG, SHOWN_MINE, UNMARKED, Board, check_size, joined_rows
from harness.ordinary.hints.phrases import place
from harness.support.errors import InputError
from harness.support.text import one_line, plural

_MEANINGS = {SYMBOLS[HIDDEN]: UNMARKED, SYMBOLS[FLAGGED]: FLAG, SYMBOLS[MINE]: SHOWN_MINE} | {n: n for n in COUNTS}
_QUESTION = QUESTION.rstrip()
_WORDS_OF_PLAY = (INSTRUCTION.rpartition("'")[2], _QUESTION, LOSS, WIN)

# Copying often loses the escape character of a colour, or spells it out.
_ESCAPE_CODE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]|(?:\^\[|[\u241b\ufffd]|\\e|\\033|\\x1b)?\[[0-9;]{0,40}m")
_OF_MINESWEEPR = set(f"xX.*{COUNTS} ")
_QUOTING = "> \t`"
_MOVE = re.compile(r"[cCf] \d \d")
_TOTAL = re.compile(r"\bplay\b.{0,200}?--mines[ =](\d{1,9})\b")
_PLAY_COMMAND = re.compile(r"\b(?:msweep|harness) play\b")


class _Block(NamedTuple):
    rows: list[str]
    # Whether only blank lines part it from the block before.
    follows_closely: bool


def is_from_play(text: str) -> bool:
    """Without play's words, the sign is spaced cells with none of minesweepr's x and . among them."""
    lines = list(_lines(text))
    if _has_words_of_play(lines):
        return True
    rows = [row for line in lines if (row := _row(line))]
    is_packed = any(line and not _row(line) and set(line) <= _OF_MINESWEEPR for line in lines)
    return bool(rows) and not is_packed and not set("".join(rows)) & set("xX.")


def read_played(text: str, mines: int | None) -> Board:
    """The last grid is the position."""
    lines = list(_lines(text))
    grids = _grids(lines)
    if not grids:
        raise InputError("the text has the words of msweep play but no grid: copy the grid above the prompt too")
    rows = grids[-1]
    width = len(rows[0])
    check_size(width, len(rows))
    symbols = joined_rows(rows, width, "row 0 has")
    if stray := re.search(f"[^{re.escape(''.join(_MEANINGS))}]", symbols):
        raise InputError(
            f"'{one_line(stray[0])}' at {place(stray.start(), width)} is not one of the * F M and 0 to 8 that "
            "msweep play prints (a .mine file starts with a header such as 30x16x99)"
        )
    notes = []
    if len(grids) > 1:
        before = grids[-2]
        if len(before[0]) == width and len(before) > len(rows) and _can_follow(before, rows):
            raise InputError(f"the last grid has {plural(len(rows), 'row')} of {len(before)}: copy all of it")
        notes.append(f"The text holds {len(grids)} grids. This is the last.")
    if mines is None:
        mines, note = _total(lines, width, len(rows))
        notes.append(note)
    return Board(width, mines, "".join(map(_MEANINGS.__getitem__, symbols)), notes=tuple(notes))


def _total(lines: list[str], width: int, height: int) -> tuple[int, str]:
    command = next(filter(_PLAY_COMMAND.search, reversed(lines)), "")
    if found := _TOTAL.search(command):
        return int(found[1]), f"The total of {plural(int(found[1]), 'mine')} is from the command in the text."
    if (width, height) != (SETUP.width, SETUP.height):
        raise InputError("the grid that msweep play prints does not give the total of mines: add --mines N")
    return SETUP.mines, f"The total of {SETUP.mines} mines is the usual one in msweep play. For another, give --mines."


def _lines(text: str) -> Iterator[str]:
    for line in _ESCAPE_CODE.sub("", text).splitlines():
        asked, question, rest = line.partition(_QUESTION)
        yield " ".join((asked + question).strip(_QUOTING).split())
        # What was typed follows the question. Where nothing was echoed, a student's game has its first row there.
        if len(rest.split()) > 3:
            yield " ".join(rest.split())


def _has_words_of_play(lines: list[str]) -> bool:
    return any(words in line for line in lines for words in _WORDS_OF_PLAY)


def _row(line: str) -> str:
    """Empty unless the line is spaced cells. Any character counts, so that a damaged row is not passed over."""
    cells = line.split()
    known = sum(cell in _MEANINGS for cell in cells)
    is_spaced = len(cells) > 1 and (max(map(len, cells)) == 1 or (len(cells) > 4 and known >= len(cells) - 1))
    return "".join(cells) if is_spaced and not _MOVE.fullmatch(line) else ""


def _grids(lines: list[str]) -> list[list[str]]:
    rows = list(map(_row, lines))
    if not any(rows):
        rows = [line if line in _MEANINGS else "" for line in lines]
    blocks: list[_Block] = []
    after_row = after_words = False
    for line, row in zip(lines, rows, strict=True):
        if row and after_row:
            blocks[-1].rows.append(row)
        elif row:
            blocks.append(_Block([row], bool(blocks) and not after_words))
        after_row, after_words = bool(row), not row and (after_words or bool(line))
    grids: list[list[str]] = []
    for block in blocks:
        # A blank line parts two grids if the second can be the first at a later move. Otherwise it is only spacing.
        is_next_grid = bool(grids) and 1 < len(block.rows) == len(grids[-1]) and _can_follow(grids[-1], block.rows)
        if block.follows_closely and not is_next_grid:
            grids[-1] += block.rows
        else:
            grids.append(block.rows)
    return grids


def _can_follow(before: list[str], after: list[str]) -> bool:
    cells = zip("".join(before), "".join(after), strict=False)
    return all(old == new for old, new in cells if old in COUNTS)
