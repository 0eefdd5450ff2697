"""Finding copies: `scale` for time and memory, `record` for what it adds to a results folder's commands, `hostile` for
the worst files, and `tools` for the labelled sets.

From the root: `python -m tests.benchmarks.bench_similarity [scale [STUDENTS] | record [STUDENTS] | hostile | tools]`.
"""

import json
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
import venv
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from time import perf_counter, process_time

from harness.similarity.comparison import compare
from harness.similarity.page import evidence_page
from harness.similarity.report import comparison_json
from tests.classes import call, write_tree
from tests.harness.similarity.generated import generated_class
from tests.harness.similarity.hostile import HOSTILE
from tests.harness.similarity.labelled import SETS, STARTERS, figures, figures_of, labels, program

_MOST_SECONDS, _MOST_MEGABYTES, _MOST_GROWTH = 15, 300, 15
_MOST_HOSTILE_SECONDS, _MOST_REGRADE_SECONDS = 5, 2
_FILES = {"asm": "P1-2.asm", "c": "P1-1.c", "python": "P1-1.py", "console": "apsc143project.c"}
_TOOLS = ("compare50==1.2.15", "copydetect==0.5.0")
# Both tools pick their fingerprints with Python's `hash`, so their rankings vary from run to run. The best counts.
_HASH_SEEDS = "123"
_PARTS = {"development": ("asm", "c"), "further": ("python", "console"), "held-out": ("asm", "c", "python", "console")}

# Runs in the tools' own environment, with their default settings. The arguments are the starter, then the files.
_SCORE_WITH_TOOLS = """
import itertools, json, pathlib, sys
import compare50, copydetect
from compare50 import _api, _data, passes
from copydetect import defaults

starter, *files = map(pathlib.Path, sys.argv[1:])
_api.Executor = _api.FauxExecutor
preprocessor = _data.Preprocessor(passes.structure.preprocessors)
given, *submissions = (_data.Submission(p.parent, [p.name], preprocessor=preprocessor) for p in (starter, *files))
with _api.progress_bar("", disable=True):
    ranked = _api.rank(submissions, [], set(given.files), passes.structure, n=len(files) ** 2)
scores = {"compare50": [(str(s.sub_a.files[0].path), str(s.sub_b.files[0].path), float(s.score)) for s in ranked]}

noise = defaults.NOISE_THRESHOLD
boilerplate = copydetect.CodeFingerprint(str(starter), noise, 1).hashes
window = defaults.GUARANTEE_THRESHOLD - noise + 1
prints = {str(path): copydetect.CodeFingerprint(str(path), noise, window, list(boilerplate)) for path in files}
scores["copydetect"] = [
    (a, b, float(max(copydetect.compare_files(prints[a], prints[b])[1]))) for a, b in itertools.combinations(prints, 2)
]
print(json.dumps(scores))
"""


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _one_class(students: int) -> tuple[float, float]:
    """Each student hands in assembly and C. The memory is the whole process's."""
    classes = [generated_class(part, students, seed) for seed, part in enumerate(("asm", "c"))]
    start = process_time()
    comparison = compare([each for programs, _ in classes for each in programs], starters=STARTERS)
    comparison_json(comparison)
    evidence_page(comparison)
    seconds = process_time() - start
    print(f"{students:,} students: {seconds:.1f} s of CPU, {_peak_megabytes():.0f} MB")
    for programs, truth in classes:
        pairs = [pair for pair in comparison.pairs if pair.part == programs[0].part]
        print(f"  {programs[0].part}: {figures_of(comparison._replace(pairs=pairs), truth)}", flush=True)
    return seconds, _peak_megabytes()


def scale(students: str = "300") -> bool:
    measured = []
    for size in (int(students), 10 * int(students)):
        with ProcessPoolExecutor(1) as fresh_process:
            measured.append(fresh_process.submit(_one_class, size).result())
    (seconds, megabytes), (longer, _) = measured
    print(f"Ten times the students take {longer / seconds:.1f} times as long.")
    return seconds < _MOST_SECONDS and megabytes < _MOST_MEGABYTES and longer / seconds <= _MOST_GROWTH


def _timed(title: str, folder: str, *arguments: str) -> tuple[float, float]:
    """The seconds on the clock, and the megabytes of the largest process."""
    start = perf_counter()
    with subprocess.Popen([sys.executable, "-m", "harness", *arguments], cwd=folder, stdout=subprocess.DEVNULL) as run:
        _, status, usage = os.wait4(run.pid, 0)
    assert status == 0, title
    seconds, megabytes = perf_counter() - start, usage.ru_maxrss / 1024
    print(f"{title:40}{seconds:6.2f} s, {usage.ru_utime + usage.ru_stime:.2f} s of CPU, {megabytes:.0f} MB", flush=True)
    return seconds, megabytes


def record(students: str = "300") -> bool:
    """A run with the kept search deleted does all of it again, and nothing else that is slow."""
    with tempfile.TemporaryDirectory() as folder:
        for seed, part in enumerate(("asm", "c")):
            programs = generated_class(part, int(students) + 1, seed)[0]
            files = {f"in/{each.id}/{_FILES[part]}": each.source for each in programs[1:]}
            write_tree(Path(folder), files | {_FILES[part]: programs[0].source})
        Path(folder, "msweep.toml").write_text("trials = 2\n[limits]\nexecuted_instructions = 100000\n")
        _timed("class", folder, "class", "in", "--out", "out", "--rubric", "msweep.toml", "--seed", "1")
        plain = _timed("decide", folder, "decide", "out", "s0001", "--comment", "a")
        regrades = [
            _timed(f"regrade of {_FILES[part]}", folder, "regrade", "out", "s0002", _FILES[part])[0]
            for part in ("asm", "c")
        ]
        _timed("class, searching the new files", folder, "class", "--out", "out")
        idle = _timed("class, with nothing new", folder, "class", "--out", "out")
        with closing(sqlite3.connect(Path(folder, "out/record.db"))) as database, database:
            of_the_search = "FROM cache WHERE shelf NOT IN ('grades', 'shares')"
            [kept] = database.execute(f"SELECT sum(length(value)) {of_the_search}").fetchone()
            database.execute(f"DELETE {of_the_search}")
        whole = _timed("class, with the whole search", folder, "class", "--out", "out")
        _timed("similar out", folder, "similar", "out")
    seconds, megabytes = (more - less for more, less in zip(whole, idle, strict=True))
    print(f"The search adds {seconds:.1f} s and {megabytes:.0f} MB, and keeps {kept / 1e6:.0f} MB on disk.")
    is_quick = max(plain[0], *regrades) < _MOST_REGRADE_SECONDS
    return is_quick and seconds < _MOST_SECONDS and megabytes < _MOST_MEGABYTES


def _by_the_command(set_name: str, part: str, truth: dict) -> tuple:
    """With a folder for each student, and so with msweep's own starters and bundled solvers."""
    files = {Path(file).stem: file for file in truth}
    with tempfile.TemporaryDirectory() as folder:
        sources = {f"{key}/{_FILES[part]}": (SETS / set_name / file).read_bytes() for key, file in files.items()}
        pairs = json.loads(call("similar", write_tree(Path(folder), sources), "--all", "--format", "json"))["pairs"]
    by_files = {frozenset((files[pair["a"]], files[pair["b"]])): pair for pair in pairs if not pair["known"]}
    flagged = {key for key, pair in by_files.items() if pair["flagged"]}
    found = figures(truth, {key: pair["score"] for key, pair in by_files.items()}, flagged)
    with_bundled = sum(pair["flagged"] and pair["known"] for pair in pairs)
    return found._replace(unrelated_flagged=found.unrelated_flagged + with_bundled)


def hostile() -> bool:
    """Two students hand in each file. The smaller sizes fit under the limits that the largest is cut off by."""
    worst = 0.0
    for part, shapes in HOSTILE.items():
        for name, source in shapes.items():
            times = []
            for size in (1 << 14, 1 << 16, 1 << 20):
                twins = [program(each, part, source(size)) for each in "ab"]
                start = process_time()
                evidence_page(compare(twins, starters=STARTERS))
                times.append((process_time() - start) / 2)
            print(f"{part:7}{name:28}{times[0]:6.2f} s at 16 KiB{times[1]:6.2f} s at 64 KiB{times[2]:6.2f} s at 1 MiB")
            worst = max(worst, *times)
    return worst < _MOST_HOSTILE_SECONDS


def _ranked_by_tools(command: list, set_name: str, truth: dict, hash_seed: str) -> list[int]:
    environment = os.environ | {"PYTHONHASHSEED": hash_seed}
    printed = subprocess.run(command, cwd=SETS / set_name, env=environment, check=True, stdout=subprocess.PIPE).stdout
    return [
        figures(truth, {frozenset((a, b)): score for a, b, score in scores}).above_unrelated
        for scores in json.loads(printed).values()
    ]


@contextmanager
def python_with_tools():
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = Path(folder, "bin", "python")
        subprocess.run([python, "-m", "pip", "install", "--quiet", *_TOOLS], check=True)
        yield python


def tools() -> bool:
    met = True
    with python_with_tools() as python:
        print("| set | programs | copies | compare50 | copydetect | msweep | msweep flags | unrelated pairs flagged |")
        for set_name, parts in _PARTS.items():
            for part in parts:
                truth = labels(set_name, part)
                starter = python.with_name("starter").with_suffix(Path(min(truth)).suffix)
                starter.write_text(next(each.source for each in STARTERS if each.part == part))
                command = [python, "-c", _SCORE_WITH_TOOLS, starter, *truth]
                runs = [_ranked_by_tools(command, set_name, truth, seed) for seed in _HASH_SEEDS]
                theirs = map(max, zip(*runs, strict=True))
                ours = _by_the_command(set_name, part, truth)
                print("|", " | ".join(map(str, (set_name, part, ours.copies, *theirs, *ours[1:]))), "|", flush=True)
                met &= ours.above_unrelated >= 7 / 8 * ours.copies and not ours.unrelated_flagged
    return met


if __name__ == "__main__":
    jobs = {"scale": scale, "record": record, "hostile": hostile, "tools": tools}
    results = [jobs[name](*sys.argv[2:]) for name in sys.argv[1:2] or jobs]
    sys.exit(0 if all(results) else "A target was missed.")
