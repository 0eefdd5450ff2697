"""The labelled sets in fixtures/similarity, and how well a ranking does on one."""

import csv
from functools import cache
from typing import NamedTuple

from harness.similarity.analysis import analyse
from harness.similarity.programs import InterruptUse, Program, Starter
from tests.support import FIXTURES

SETS = FIXTURES / "similarity"
LANGUAGES = {"asm": "mips", "c": "c", "console": "c", "python": "python"}
INTERRUPTS = {567: InterruptUse((), (1,)), 568: InterruptUse((2, 3), (4,))}
STARTERS = [Starter(part, LANGUAGES[part], (SETS / "starters" / f"{part}.txt").read_text()) for part in LANGUAGES]


class Label(NamedTuple):
    family: str
    level: int


class Figures(NamedTuple):
    copies: int
    # Copies whose pair with their original scores more than every unrelated pair.
    above_unrelated: int
    flagged: int
    unrelated_flagged: int


def program(name, part, source, **evidence):
    return Program(name, name, part, LANGUAGES[part], name, source, **{"interrupts": INTERRUPTS} | evidence)


def labels(set_name, part):
    with open(SETS / set_name / "truth.csv", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith(f"{part}/")]
    return {row["file"]: Label(row["family"], int(row["level"])) for row in rows}


def programs(set_name, part):
    return [program(file, part, (SETS / set_name / file).read_text("utf-8")) for file in labels(set_name, part)]


@cache
def analyses(set_name, part):
    return [analyse(each, STARTERS) for each in programs(set_name, part)]


def figures(truth, scores, flagged=()):
    """`scores` is by the frozenset of two files, and `flagged` holds such sets."""
    originals = {label.family: file for file, label in truth.items() if label.level == 0}
    copies = [frozenset((file, originals[label.family])) for file, label in truth.items() if label.level]
    unrelated = [pair for pair in scores if len({truth[file].family for file in pair}) == 2]
    highest = max((scores[pair] for pair in unrelated), default=0)
    return Figures(
        len(copies),
        sum(scores.get(pair, 0) > highest for pair in copies),
        sum(pair in flagged for pair in copies),
        sum(pair in flagged for pair in unrelated),
    )


def figures_of(comparison, truth):
    scores = {frozenset((pair.a.id, pair.b.id)): pair.score for pair in comparison.pairs}
    return figures(truth, scores, {frozenset((pair.a.id, pair.b.id)) for pair in comparison.pairs if pair.flagged})
