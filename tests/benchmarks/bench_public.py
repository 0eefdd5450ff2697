"""How many of other people's programs print the same under `msweep sim --dialect spim` as under spim.

FOLDER has a folder for each repository. Every third of them, by name, is set aside: mend faults with `--only open`, so
that the others show how msweep does on programs that it has not seen.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from tests.spim import sim, spim

TARGET, LEAST_PROGRAMS, LEAST_REPOSITORIES = 0.97, 150, 10
# A program gets the first of these on which spim runs it cleanly.
INPUTS = (b"5\n3\n8\n2\n7\n4\n1\n6\n9\n0\n" * 8, b"2\n1\n0\n-1\n" * 8)
SPIM_SECONDS = 1
OPENS_A_FILE = re.compile(rb"\$(v0|2)\b[^#\n]*\b(13|0x0*d)\b", re.IGNORECASE)
# spim reports these on stdout, and goes on.
COMPLAINT = re.compile(rb"Exception \d+ |symbols are undefined")


def programs(repository):
    """Each distinct source, with its path."""
    paths = sorted(path for path in repository.rglob("*") if path.suffix.lower() in (".s", ".asm") and path.is_file())
    return {path.read_bytes(): path for path in paths}.items()


def clean_run(source):
    """An input and spim's run on it, if there is one that prints something and ends with no complaint."""
    if OPENS_A_FILE.search(source):
        return None
    for stdin in INPUTS:
        ran = spim(source, stdin, SPIM_SECONDS)
        ended = ran.status is not None and ran.status >= 0
        if ended and ran.stdout and not ran.stderr and not COMPLAINT.search(ran.stdout):
            return stdin, ran
    return None


def difference(theirs, ours):
    """The cause and its evidence, or None if both print the same and end alike."""
    if (ours.status, ours.stdout) == (theirs.status, theirs.stdout):
        return None
    causes = {None: "does not end", 1: "does not build", 107: "faults"}
    if ours.status != theirs.status:
        return causes.get(ours.status, "ends with another status"), ours.stderr[-400:]
    pairs = zip(theirs.stdout, ours.stdout, strict=False)
    at = next((at for at, (a, b) in enumerate(pairs) if a != b), min(len(theirs.stdout), len(ours.stdout)))
    around = slice(max(at - 20, 0), at + 30)
    return "prints something else", f"spim {theirs.stdout[around]!r}, msweep {ours.stdout[around]!r}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", metavar="FOLDER")
    parser.add_argument("--only", choices=("open", "aside"))
    given = parser.parse_args()
    if given.folder is None:
        print("no folder of programs was given, so nothing is measured")
        return 0
    tried, same, repositories, causes = Counter(), Counter(), set(), defaultdict(list)
    for number, repository in enumerate(sorted(path for path in given.folder.iterdir() if path.is_dir())):
        group = "aside" if number % 3 == 2 else "open"
        if given.only not in (None, group):
            continue
        for source, path in programs(repository):
            if run := clean_run(source):
                stdin, theirs = run
                tried[group] += 1
                repositories.add(repository)
                if found := difference(theirs, sim(source, stdin)):
                    causes[found[0]].append(f"{str(path.relative_to(given.folder))!r}: {found[1]!r}")
                else:
                    same[group] += 1
    for cause, cases in causes.items():
        print(f"{cause}: {len(cases)}", *cases, sep="\n  ")
    for group in tried:
        print(f"{group}: {same[group]} of {tried[group]} print the same ({same[group] / tried[group]:.1%})")
    enough = given.only or (tried.total() >= LEAST_PROGRAMS and len(repositories) >= LEAST_REPOSITORIES)
    met = enough and same.total() >= TARGET * tried.total() > 0
    print(f"{same.total()} of {tried.total()} from {len(repositories)} repositories{'' if met else '   TARGET MISSED'}")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
