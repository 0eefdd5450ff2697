import pytest

from harness.classroom.likeness import shape_of

ASSEMBLY = "Top: addi $8, $0, 16\nlw $9, Board($8) # load\nbne $8, $9, Top"
C = 'int solver(int n) { /* go */ int a = n; open(a, n); puts("// x"); }'
PYTHON = 'def solver(n):\n    """Plays."""\n    a = n  # copy\n    flag(a, n)'


@pytest.mark.parametrize(
    ("language", "source", "other", "is_same"),
    [
        ("mips", ASSEMBLY, "Again:\n ADDI $t4 $zero 0x10\nUnused: lw $07, Grid( $12 )\n\nbne $12,$7,Again", True),
        ("mips", ASSEMBLY, ASSEMBLY.replace("16", "17"), False),
        ("mips", ASSEMBLY, ASSEMBLY.replace("bne $8, $9", "bne $8, $8"), False),
        ("c", C, '// mine\nint solver(int count)\n{\n int b=count;\n open(b,count); puts("// x");\n}', True),
        ("c", C, C.replace("open(a, n)", "open(n, a)"), False),
        ("c", C, C.replace("open", "guess"), False),
        ("c", C, C.replace("// x", "// y"), False),
        ("python", PYTHON, "def solver(total):\n\trow = total\n\tflag(row, total)\n", True),
        ("python", PYTHON, PYTHON.replace("a = n", "a = n // 2"), False),
    ],
)
def test_comments_layout_and_names_are_ignored_and_nothing_else(language, source, other, is_same):
    assert (shape_of(source, language) == shape_of(other, language)) == is_same
