"""Each disguise by itself leaves a program's fingerprints exactly as they were."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.similarity.analysis import analyse
from tests.harness.similarity.labelled import SETS, STARTERS, program

LOOP = "for (int i = 0; i < 8; i++)"
WRAPPERS = {
    "c": "int t[8], u[8], n;\n{}\nvoid solver(int k) {{ n = 0; {} guess(n, t[1]); }}",
    "python": "{}\ndef solver(k):\n n = 0\n t = load()\n {}\n guess(n, t)",
    "asm": "{}\n.text\nswi 567\naddi $2, $0, 0\naddi $3, $0, 1\nL: {}\nswi 568\nbne $4, $0, L\njr $31",
}


def keys(part, code):
    before, body = code if isinstance(code, tuple) else ("", code)
    analysis = analyse(program("a", part, WRAPPERS[part].format(before, body)), STARTERS)
    assert len(analysis.graph.keys)
    return analysis.graph.keys.tolist()


@pytest.mark.parametrize(
    ("part", "plain", "disguised"),
    [
        ("c", f"{LOOP} n += t[i];", "int j = 0; while (7 >= j) { n = t[j] + n; ++j; }"),
        ("c", f"{LOOP} n += t[i];", "int j = 0; top: if (j != 8) { n += *(t + j); j += 1; goto top; }"),
        ("c", f"{LOOP} if (t[i] && k) n++;", f"{LOOP} {{ if (t[i] == 0 || !k) continue; n += 1; }}"),
        ("c", f"{LOOP} if (t[i] == k) n++;", f"{LOOP} n += k == t[i];"),
        ("c", f"{LOOP} n += t[i];", f"int w = 0; {LOOP} {{ n += t[i]; if (w > 3) u[i] = w; w ^= i; }}"),
        ("c", "n = k / 8 + k * 4;", ("#define ROW(x) ((x) >> S)\nenum { Q = 2, S };", "n = (k << 2) + ROW(k);")),
        ("c", "n = k;", ("#define DEBUG 0\n#if DEBUG\n#define k 1\n#endif", "n = k; if (DEBUG) open(k, k);")),
        ("c", "if (k > 2 && k < 6) n = k;", ("int in(int x) { return 2 < x && x <= 5; }", "if (in(k)) n = k;")),
        ("c", "n = k;", ("void unused(int x) { flag(x, x); }", "n = k;")),
        ("c", "if (k == 1) n = 4; else n = 5;", "switch (k) { case 1: n = 4; break; default: n = 5; }"),
        ("python", "for i in range(8): n += t[i]", "j = 0\n while j <= 7:\n  n = t[j] + n\n  j += 1"),
        ("python", "t = [x + 1 for x in t if x]", "u = []\n for y in t:\n  if y != 0: u.append(1 + y)\n t = u"),
        ("python", "if t: n = k % 8", ("def low(x): return x & 7", "if len(t) > 0: n = low(k)")),
        ("python", "flag(k, n)", ("import minefield as m", "a, b = k, n\n m.flag(a, b)")),
        ("asm", "addi $2, $2, 2", "ori $9, $0, 2\naddu $2, $9, $2"),
        ("asm", "addi $2, $2, 2", "addi $3, $3, 5\naddi $2, $2, 2\naddi $3, $3, -5"),
        ("asm", "addi $2, $2, 2", "xor $2, $2, $1\nxor $2, $2, $1\naddi $2, $2, 2\nor $3, $3, $0"),
        ("asm", "addi $2, $2, 2", (".data\nJ: .word 4", "sw $2, J($0)\nbeq $1, $2, M\nM: addi $2, $2, 2")),
        ("asm", "addi $2, $2, 2", "jal F\nj M\nF: addi $2, $2, 2\njr $31\nM: add $9, $0, $0"),
        ("asm", "sll $2, $2, 2\nadd $2, $2, $1", "add $2, $2, $2\nadd $2, $2, $2\nor $2, $1, $2"),
        ("asm", "beq $1, $2, M\naddi $2, $2, 1\nM:", "bne $2, $1, N\nj M\nN: addi $2, $2, 1\nM:"),
    ],
)
def test_a_disguise_changes_no_fingerprint(part, plain, disguised):
    assert keys(part, plain) == keys(part, disguised)


@pytest.mark.parametrize(
    ("part", "one", "other"),
    [
        ("c", f"{LOOP} n += t[i];", f"{LOOP} n -= t[i];"),
        ("c", "if (k == 3) n = 1;", "if (k != 3) n = 1;"),
        ("python", "n = t[k]", "n = t[k + 1]"),
        ("asm", "beq $1, $2, M\naddi $2, $2, 1\nM:", "bne $1, $2, M\naddi $2, $2, 1\nM:"),
    ],
)
def test_a_change_of_meaning_changes_fingerprints(part, one, other):
    assert keys(part, one) != keys(part, other)


SOLVER = (SETS / "development/asm/s05.asm").read_text()
JUNK = ["addi $20, $20, 3", "xor $21, $20, $5", "or $6, $6, $0", "sll $7, $7, 0", "lw $22, Pad($0)"]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(18, 85), st.sampled_from(JUNK)), min_size=1, max_size=30))
def test_useless_instructions_anywhere_change_no_fingerprint_and_are_found(insertions):
    lines = SOLVER.split("\n")
    for position, junk in insertions:
        lines.insert(position, junk)
    plain, padded = (analyse(program("a", "asm", text)) for text in (SOLVER, "\n".join(lines)))
    assert padded.graph.keys.tolist() == plain.graph.keys.tolist()
    assert padded.needless_lines == {number for number, line in enumerate(lines, 1) if line in JUNK}


@pytest.mark.parametrize(
    ("part", "file"),
    [("asm", "asm/s11.asm"), ("asm", "asm/s14.asm"), ("c", "c/s04.c"), ("c", "c/s16.c"), ("console", "console/s05.c")],
)
def test_no_line_of_a_tidy_program_is_called_needless(part, file):
    assert analyse(program("a", part, (SETS / "held-out" / file).read_text()), STARTERS).needless_lines == set()


def test_the_same_member_of_two_objects_is_not_taken_for_one_value():
    source = "def solver(a, b):\n if a.cells < b.cells:\n" + "".join(f"  flag(a[{n}], b)\n" for n in range(9))
    analysis = analyse(program("a", "python", source), STARTERS)
    assert (analysis.why_as_text, analysis.needless_lines) == ("", set())
