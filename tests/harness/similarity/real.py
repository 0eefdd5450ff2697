"""The Programming Homework Dataset for Plagiarism Detection (Vedran Ljubovic, 2020), and how a ranking does on it."""

from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from harness.similarity.links import Links


class Task(NamedTuple):
    name: str
    # By student. Of files with the same bytes, the first stands for all.
    files: dict[str, Path]
    copied: set[frozenset[str]]
    # Students who were labelled with no partner. Nobody knows which of their pairs are copies.
    alone: set[str]

    def judged(self, pairs):
        return [pair for pair in pairs if not pair & self.alone]

    def average_precision(self, scores):
        """Among equal scores the copies come last, and a copy with no score is never found."""
        ranked = sorted(self.judged(scores), key=lambda pair: (-scores[pair], pair in self.copied))
        places = [place for place, pair in enumerate(ranked, 1) if pair in self.copied]
        return sum(found / place for found, place in enumerate(places, 1)) / len(self.copied)


def tasks(folder):
    """Those that have both files and labelled pairs in the folder."""
    for section in Path(folder, "ground-truth-anon.txt").read_text().split("- ")[1:]:
        name, *lines = section.split()
        first, stands_for = {}, {}
        for path in sorted(Path(folder, "src", name).glob("*.c")):
            stands_for[path.stem] = first.setdefault(path.read_bytes(), path).stem
        labelled = [[stands_for[each] for each in line.split(",") if each in stands_for] for line in lines]
        groups = Links((members[0], each) for members in labelled for each in members).sets()
        alone = {stands_for[line] for line in lines if line in stands_for}
        copied = {
            frozenset(pair) for group in groups for pair in combinations(group, 2) if not alone.intersection(pair)
        }
        if copied:
            yield Task(name, {path.stem: path for path in first.values()}, copied, alone)
