"""Finding real students' copies, beside compare50 and copydetect.

From the root: `python -m tests.benchmarks.bench_real_copies FOLDER [--set-aside] [--alone] [--small]`.
FOLDER has `ground-truth-anon.txt` and `src/`, as the Programming Homework Dataset for Plagiarism Detection does.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from random import Random
from statistics import mean

from harness.similarity.analysis import analyse
from harness.similarity.comparison import compare
from harness.similarity.programs import Program
from tests.benchmarks.bench_similarity import python_with_tools
from tests.classes import call, write_tree
from tests.harness.similarity.real import tasks

_SMALL_SIZES, _CLASSES_A_TASK, _SHORTEST_FILE = (2, 5, 12, 30), 15, 200

# Runs in the tools' own environment. The arguments are the files.
_SCORE_WITH_TOOLS = """
import itertools, json, pathlib, sys
import copydetect
from compare50 import _api, _data, passes

files, scores = list(map(pathlib.Path, sys.argv[1:])), {}
_api.Executor = _api.FauxExecutor
for way in (passes.structure, passes.text, passes.exact, passes.nocomments):
    preprocessor = _data.Preprocessor(way.preprocessors)
    submissions = [_data.Submission(p.parent, [p.name], preprocessor=preprocessor) for p in files]
    with _api.progress_bar("", disable=True):
        ranked = _api.rank(submissions, [], set(), way, n=20_000)
    scores[f"compare50 {way.__name__}"] = [
        (s.sub_a.files[0].path.stem, s.sub_b.files[0].path.stem, float(s.score)) for s in ranked
    ]
for noise in (25, 50, 100):
    prints = {path.stem: copydetect.CodeFingerprint(str(path), noise, 1) for path in files}
    pairs = itertools.combinations((name for name in prints if len(prints[name].hashes)), 2)
    shares = [(a, b, copydetect.compare_files(prints[a], prints[b])[1]) for a, b in pairs]
    for way in (min, max):
        scores[f"copydetect {noise} {way.__name__}"] = [(a, b, float(way(both))) for a, b, both in shares]
print(json.dumps(scores))
"""


def _by_the_tools(python, files):
    command = [python, "-c", _SCORE_WITH_TOOLS, *files]
    printed = subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "1"}, check=True, stdout=subprocess.PIPE)
    return {
        name: {frozenset((a, b)): score for a, b, score in rows} for name, rows in json.loads(printed.stdout).items()
    }


def _ranking(task, python):
    """Each ranking's average precision, and msweep's flags."""
    with tempfile.TemporaryDirectory() as folder:
        sources = {f"{name}.c": path.read_bytes() for name, path in task.files.items()}
        pairs = json.loads(call("similar", write_tree(Path(folder), sources), "--all", "--format", "json"))["pairs"]
        # One of the tools stops at a file that is not UTF-8.
        write_tree(Path(folder), {name: data.decode(errors="replace") for name, data in sources.items()})
        scores = _by_the_tools(python, sorted(Path(folder).iterdir())) if python else {}
    ours = {frozenset(Path(pair[side]).stem for side in "ab"): pair for pair in pairs if not pair["known"]}
    scores["msweep"] = {key: pair["score"] for key, pair in ours.items()}
    flagged = task.judged(key for key, pair in ours.items() if pair["flagged"])
    return {name: task.average_precision(each) for name, each in scores.items()}, flagged


def _small_classes(chosen):
    """Classes drawn from the students with no label, and the same with two of them replaced by a labelled pair."""
    random, alarms, found = Random(1), defaultdict(list), defaultdict(list)
    for task in chosen:
        sources = {name: path.read_text(errors="replace") for name, path in task.files.items()}
        analyses = {name: analyse(Program(name, name, "c", "c", name, text)) for name, text in sources.items()}
        labelled = task.alone.union(*task.copied)
        others = [analyses[name] for name in sources if name not in labelled and len(sources[name]) > _SHORTEST_FILE]
        for size in _SMALL_SIZES * _CLASSES_A_TASK:
            members, copy = (
                random.sample(others, min(size, len(others))),
                random.choice(sorted(map(sorted, task.copied))),
            )
            alarms[size].append(bool(compare(members).groups))
            pairs = compare([*map(analyses.get, copy), *members[2:]]).pairs
            found[size].append(any(pair.flagged and [pair.a.id, pair.b.id] == copy for pair in pairs))
    for size in _SMALL_SIZES:
        print(
            f"{size} students: {mean(alarms[size]):.0%} have an unlabelled flag; {mean(found[size]):.0%} flag the copy"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set-aside", action="store_true", help="only the even tasks, which had no part in tuning")
    parser.add_argument("--alone", action="store_true", help="without the other tools, which take long")
    parser.add_argument("--small", action="store_true", help="small classes that are drawn from each task")
    options = parser.parse_args()
    chosen = [task for task in tasks(options.folder) if not options.set_aside or int(task.name[-1]) % 2 == 0]
    if options.small:
        return _small_classes(chosen)
    precisions, flags, found = defaultdict(list), 0, 0
    with nullcontext() if options.alone else python_with_tools() as python:
        for task in chosen:
            figures, flagged = _ranking(task, python)
            for name, figure in figures.items():
                precisions[name].append(figure)
            right = len(task.copied.intersection(flagged))
            flags, found = flags + len(flagged), found + right
            print(
                f"{task.name}: {figures['msweep']:.2f}; {len(flagged)} flags find {right} of {len(task.copied)}",
                flush=True,
            )
    for name, figures in precisions.items():
        print(f"{name:24}{mean(figures):.3f}  ", *(f"{each:.2f}" for each in figures))
    labelled = sum(len(task.copied) for task in chosen)
    print(
        f"{flags} flags find {found} of {labelled} pairs: recall {found / labelled:.0%}, precision {found / flags:.0%}"
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        main()
    else:
        print(f"Skipped, since it needs the data.\n{__doc__}")
