"""A made-up homework with a part in each language, whose secrets are marked so that a leak can be searched for."""

from tests.classes import write_tree

# In the hidden cases' input or output, and in the references.
SECRETS = ("70913", "141826", "staff-only")

DOUBLE_C = """\
#include <stdio.h>
int main(int argc, char **argv) {
    int n = 0;
    FILE *in = argc > 1 ? fopen(argv[1], "r") : stdin;
    if (fscanf(in, "%d", &n) == 1) printf("%d\\n", 2 * n);
    return 0;
}
"""
NEGATE_C = DOUBLE_C.replace("2 * n", "-n")
DOUBLE_PY = "print(2 * int(input()))\n"
DOUBLE_ASM = ".data\nA: .word 1\nB: .alloc 1\n.text\nlw $1, A($0)\nadd $1, $1, $1\nsw $1, B($0)\njr $31\n"
RIGHT = {"hw-1.c": DOUBLE_C, "hw-2.c": NEGATE_C, "twice.py": DOUBLE_PY, "twice.asm": DOUBLE_ASM}
# They pass the visible cases, and print or store what the hidden ones give them.
TELLS = {
    "hw-1.c": DOUBLE_C.replace("2 * n", 'n > 99 ? fprintf(stderr, "%d", n) * 0 + n : 2 * n'),
    "hw-2.c": NEGATE_C,
    "twice.py": "n = int(input())\nif n > 99:\n    raise ValueError(n)\nprint(2 * n)\n",
    "twice.asm": DOUBLE_ASM.replace("add $1, $1, $1", "addi $1, $1, 3"),
}
TELLS_POINTS = 10 + 10 + 5 + 15

RUBRIC = """\
name = "Homework 9"

[[part]]
name = "Part 1"
file = "hw-1.c"
points = 40
starter = "hw-1.c"
reference = "staff/double.c"

[[part.case]]
name = "small"
args = ["small.txt"]
files = ["cases/small.txt"]

[[part.case]]
name = "large"
hidden = true
weight = 3
stdin_file = "cases/deep/large.txt"

[[part]]
name = "HW-2"
file = "hw-2.c"
points = 10

[[part.case]]
stdin = "4"
stdout = "-4"

[[part]]
name = "py"
file = "twice.py"
points = 10
reference = "staff/double.py"
case = [{ name = "small", stdin = "3" }, { name = "large", hidden = true, stdin = "70913" }]

[[part]]
name = "asm"
file = "twice.asm"
points = 30
case = [
  { name = "small", given = { A = 3 }, expect = { B = 6 } },
  { name = "large", hidden = true, given = { A = 70913 }, expect = { B = 141826 } },
]
"""
STARTER = "/* Name: */\nint main(void) {\n    return 0;\n}\n"


def homework(folder, rubric=RUBRIC, **more):
    """Writes the teacher's folder, and gives the path of the rubric."""
    files = {
        "hw.toml": rubric,
        "hw-1.c": STARTER,
        "staff/double.c": f"/* staff-only */\n{DOUBLE_C}",
        "staff/double.py": f"# staff-only\n{DOUBLE_PY}",
        "cases/small.txt": "3\n",
        "cases/deep/large.txt": "70913\n",
    }
    return write_tree(folder, files | more) / "hw.toml"


def leaks(*contents):
    whole = b"".join(each.encode() if isinstance(each, str) else each for each in contents)
    return [secret for secret in SECRETS if secret.encode() in whole]


def readers_of(*paths):
    """Programs that would show those files in the report of a visible case."""
    program = "".join(
        f"try:\n    print(open({str(path)!r}, errors='replace').read())\nexcept OSError:\n    pass\n" for path in paths
    )
    includes = "".join(f'#include "{path}"\n' for path in paths)
    return {"twice.py": f"import sys, io\nout, sys.stdout = sys.stdout, io.StringIO()\n{program}"
            "print(6 if not sys.stdout.getvalue() else 'read it', file=out)\nsys.stdout = out\n",
            "hw-1.c": includes + DOUBLE_C}  # fmt: skip
