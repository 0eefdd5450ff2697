"""What is asked of the project. Each requirement's positions come smallest first; `position` explains the pictures."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

from harness.assignments.cs50 import INFERENCE, KNOWLEDGE, MOVES, SENTENCE, judges
from harness.assignments.cs50.scripts import MARK_MINE, MARK_SAFE, Script, position, sentence

_KNOWN_MINES, _KNOWN_SAFES = "known_mines", "known_safes"
_SAFE_MOVE, _RANDOM_MOVE = "make_safe_move", "make_random_move"
# A move may be chosen at random, so it is asked for many times.
_DRAWS = 12
_SENTENCES = [sentence(cells, count) for cells in (1, 2, 3, 8) for count in range(cells + 1)]


class Requirement(NamedTuple):
    group: str
    name: str
    judge: judges.Judge
    scripts: Sequence[Script]
    # These only show a failure more simply. They cannot decide it, since another fault would fail them too.
    smaller: Sequence[Script] = ()
    # Whether every call is judged, and a failure is shrunk by leaving calls out.
    plays_games: bool = False


def _positions(*pictures: str) -> list[Script]:
    scripts = map(position, " ".join(pictures).split())
    return sorted(scripts, key=lambda script: (len(script.board), len(script.calls)))


def _asked(method: str) -> Iterator[Script]:
    for script in _SENTENCES:
        cells, count = script.calls[0].arguments
        if method == _KNOWN_MINES and count == len(cells):
            script = script._replace(mines=script.board)
        if method == _KNOWN_SAFES and not count:
            script = script._replace(safes=script.board)
        yield script.then(method)


def _marked(method: str) -> Iterator[Script]:
    for script in _SENTENCES:
        cells, count = script.calls[0].arguments
        if count != (0 if method == MARK_MINE else len(cells)):
            yield script.then(method, cells[-1], times=2)
        yield script.then(method, (1, 0))


def _marked_in_the_ai(method: str) -> list[Script]:
    places = {".": (0, 0), "a./*.": (0, 1), "a*b/...": (0, 1), ".a./..*/.b.": (1, 0)}
    return [position(picture).then(method, cell) for picture, cell in places.items()]


def _on_the_rim() -> Iterator[Script]:
    yield from _positions("*a. */a/.")
    for height, width in ((2, 2), (2, 3), (3, 2), (3, 3), (3, 4), (4, 3)):
        for row, column in product(range(height), range(width)):
            if row in (0, height - 1) or column in (0, width - 1):
                symbols = {(row, column): "a", (row - 1 if row else 1, column): "*"}
                rows = ("".join(symbols.get((down, across), ".") for across in range(width)) for down in range(height))
                yield position("/".join(rows))


def _chains() -> Iterator[str]:
    """Rows in which the last move settles one cell, that cell the next, and so on to the far end."""
    for links in (1, 2, 3, 6, 11):
        for letters, ends in product((ascii_lowercase[:links], ascii_lowercase[:links][::-1]), ("+!", "!+")):
            yield "z" + ends[0] + "".join(letter + ends[(place + 1) % 2] for place, letter in enumerate(letters))


def _games() -> Iterator[Script]:
    rng = Random(50)
    for height, width, mines in (
        (1, 4, 1),
        (2, 3, 2),
        (3, 3, 2),
        (3, 3, 3),
        (3, 4, 3),
        (4, 3, 4),
        (4, 4, 3),
        (4, 4, 5),
    ):
        for _ in range(2 if height * width > 6 else 4):
            symbols = [*"*" * mines, *ascii_lowercase[: height * width - mines]]
            # Only random() is promised to give the same numbers in every version of Python.
            symbols.sort(key=lambda _: rng.random())
            yield position("/".join("".join(symbols[row * width :][:width]) for row in range(height)))


def _moves(method: str, pictures: str, times: int = _DRAWS) -> list[Script]:
    return [script.then(method, times=times) for script in _positions(pictures)]


_WITH_AND_WITHOUT_MOVES = "S. a. aS/*. Sa*/..S SMS/.a./*.."

REQUIREMENTS = (
    Requirement(SENTENCE, "Sentence.known_mines", judges.known_cells, [*_asked(_KNOWN_MINES)]),
    Requirement(SENTENCE, "Sentence.known_safes", judges.known_cells, [*_asked(_KNOWN_SAFES)]),
    Requirement(
        SENTENCE,
        "known cells come as a set",
        judges.returns_a_set,
        [sentence(2, 1).then(_KNOWN_MINES), sentence(2, 1).then(_KNOWN_SAFES)]
        + [script for method in (_KNOWN_MINES, _KNOWN_SAFES) for script in [*_asked(method)][:2]],
    ),
    Requirement(SENTENCE, "Sentence.mark_mine", judges.marked_sentence, [*_marked(MARK_MINE)]),
    Requirement(SENTENCE, "Sentence.mark_safe", judges.marked_sentence, [*_marked(MARK_SAFE)]),
    Requirement(KNOWLEDGE, "MinesweeperAI.mark_mine", judges.marked_everywhere, _marked_in_the_ai(MARK_MINE)),
    Requirement(KNOWLEDGE, "MinesweeperAI.mark_safe", judges.marked_everywhere, _marked_in_the_ai(MARK_SAFE)),
    Requirement(KNOWLEDGE, "a move is recorded", judges.recorded_move, _positions("a a. a* a*b *../.a./... a.b/.*.")),
    Requirement(
        KNOWLEDGE,
        "a move adds a sentence",
        judges.new_sentence,
        _positions("*../.a./... ***/.a./... ***/*a*/**. ...../.*.../..a../...*./....."),
        smaller=_positions("*a. a*/.."),
    ),
    Requirement(
        KNOWLEDGE,
        "edges and corners",
        judges.new_sentence,
        [*_on_the_rim()],
    ),
    Requirement(
        KNOWLEDGE,
        "known mines are taken out of a new sentence",
        judges.new_sentence,
        _positions("M*./.a./... M*./.a./*.M M..../.*.../..a../...M./....."),
        smaller=_positions("aM/*."),
    ),
    Requirement(
        KNOWLEDGE,
        "known safes are taken out of a new sentence",
        judges.new_sentence,
        _positions("S*./.a./... S*./.a./*.S"),
        smaller=_positions("aS/*."),
    ),
    Requirement(
        INFERENCE,
        "a count of zero makes cells safe",
        judges.conclusions,
        _positions("+++/+a+/+++"),
        smaller=_positions("a+"),
    ),
    Requirement(
        INFERENCE,
        "a full count makes cells mines",
        judges.conclusions,
        _positions("!!!/!a!/!!!"),
        smaller=_positions("a!"),
    ),
    Requirement(
        INFERENCE,
        "a move settles an earlier sentence",
        judges.conclusions,
        _positions("!ab ba! !ab+ !!!/!a!/!!b"),
    ),
    Requirement(
        INFERENCE,
        "the subset rule",
        judges.conclusions_or_their_sentence,
        _positions("*.+/ab+ *.+/ba+ *.!/ab! *.!/ba! *a/.b/++ *b/.a/++ !!/*a/.b !!/*b/.a"),
    ),
    Requirement(
        INFERENCE,
        "marking repeats until nothing changes",
        judges.conclusions,
        _positions(*_chains()),
    ),
    Requirement(
        INFERENCE,
        "the subset rule repeats until nothing changes",
        judges.conclusions,
        _positions(
            "*.+/ab+ !+!/abc !+!/bac !+!/acb !!*!/ca.b !*.*/b.ac *.*b/ac.+ +..*/c*ba ab*c/.*.!",
            "*../c.+/b*a *cb/..*/.!a .c++/a*d./++b. a+++./.*e.c/d+b*. c!e*./.*a.d/b+++.",
        ),
    ),
    Requirement(INFERENCE, "whole games", judges.true_and_complete, [*_games()], plays_games=True),
    Requirement(MOVES, _SAFE_MOVE, judges.safe_move, _moves(_SAFE_MOVE, ". S a .S a. a* aS/*. abc/de. a.b/*cS SMS")),
    Requirement(
        MOVES,
        _RANDOM_MOVE,
        judges.random_move,
        _moves(_RANDOM_MOVE, ". .M M. M/. MM. M/M/. a*. .a* a*/.. .MM/MMM MM./MMM MMM/.MM MM/MM/M. MMMMMMMMM."),
    ),
    Requirement(MOVES, "no random move is left", judges.random_move, _moves(_RANDOM_MOVE, "a M aM ab aMM/MMb", 1)),
    Requirement(
        MOVES, f"{_SAFE_MOVE} changes nothing", judges.changes_nothing, _moves(_SAFE_MOVE, _WITH_AND_WITHOUT_MOVES, 2)
    ),
    Requirement(
        MOVES,
        f"{_RANDOM_MOVE} changes nothing",
        judges.changes_nothing,
        _moves(_RANDOM_MOVE, ". S. aS/*. Sa*/..S SMS/.a./*..", 2),
    ),
)
