"""Made-up submissions and downloads."""

import csv
import io
import tarfile
import zipfile

from click.testing import CliRunner

from harness.cli import _group
from tests.support import ROOT

BASELINE = (ROOT / "solvers" / "baseline.asm").read_text()
ONE_SQUARE = (ROOT / "solvers" / "one-square.c").read_text()
BASELINE_STATIC = 75

ENDLESS_ASM = "swi 567\nLoop: j Loop\n"
ENDLESS_C = '#include "minefield.h"\nvoid solver(int total) { (void)total; for (;;) {} }\n'
OPENS_A_MINE = "swi 567\naddi $3, $0, 0\naddi $2, $0, 64\nNext: addi $2, $2, -1\nswi 568\nbne $2, $0, Next\njr $31\n"
OPENS_TWICE = BASELINE.replace("        swi   568\n", "swi 568\nbne $3, $0, Once\nswi 568\nOnce:")
CRASHES_WHEN_OPTIMISED = ONE_SQUARE.replace(
    "(void)total_mine_num;", "(void)total_mine_num;\n#ifdef __OPTIMIZE__\n*(volatile int *)0 = 0;\n#endif"
)
PYTHON_SOLVER = """from minefield import flag, guess, open


def solver(total_mine_num):
    known = {}
    squares = [(row, column) for row in range(8) for column in range(8)]
    around = {(r, c): [(y, x) for y, x in squares if max(abs(y - r), abs(x - c)) == 1] for r, c in squares}
    while True:
        for square, count in list(known.items()):
            hidden = [near for near in around[square] if near not in known]
            missing = count - sum(known.get(near) == -1 for near in around[square])
            if count >= 0 and hidden and missing in (0, len(hidden)):
                for near in hidden:
                    if missing:
                        flag(*near)
                    known[near] = -1 if missing else open(*near)
                break
        else:
            square = next(square for square in squares if square not in known)
            known[square] = guess(*square)
"""
PDF = b"%PDF-1.7\n\xe2\xe3\xcf\xd3\n"
EXECUTABLE = b"\x7fELF\x02\x01\x01" + bytes(57)


def padded(extra, mark=1):
    """A correct program with `extra` more instructions than the baseline, each run once. `mark` makes it unique."""
    return BASELINE.replace("        swi   567", f"addi $8, $0, {mark}\n" * extra + "        swi   567")


def marked_c(mark):
    return ONE_SQUARE.replace("(void)total_mine_num;", f"(void)(total_mine_num + {mark});")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return data.getvalue()


def tarred(files, mode="w:gz", **options):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode, **options) as archive:
        for name, content in files.items():
            content = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def write_tree(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read_tree(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def outputs(folder):
    """The files of a results folder, without the log, which holds times."""
    return {name: data for name, data in read_tree(folder).items() if name != "record.db"}


def call(*arguments):
    """Runs a command in this process, which is quicker than starting one. Gives what it printed, or raises."""
    done = CliRunner().invoke(_group, list(map(str, arguments)), catch_exceptions=False, standalone_mode=False)
    return done.output


def cases_besides_copies(out):
    """Each id and kind. Every padded program is rightly flagged as a copy of the baseline."""
    found = [(row["id"], row["kind"]) for row in read_csv(out / "cases.csv")]
    return [case for case in found if case[1] not in ("same code", "fastest")]


def grades(out):
    return {row["id"]: row for row in read_csv(out / "grades.csv")}
