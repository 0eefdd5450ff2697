import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asm.misasim.assembler import assemble
from asm.misasim.dialect import OPERATIONS


def said(remark):
    return f"{remark.message}; {remark.tip}"


@pytest.mark.parametrize(
    ("line", "column", "words"),
    [
        ("adid $1, $0, 1", 1, "did you mean 'addi'"),
        ("  j Lop", 5, "did you mean 'Loop'"),
        ("j loop", 3, "did you mean 'Loop'"),
        ("li $5, 7", 1, "addi $5, $0, 7"),
        ("li $5, 0x12345678", 1, "ori $5, $0, 305419896"),
        ("la $5, Loop", 1, "addi $5, $0, Loop"),
        ("move $1, $2", 1, "add $1, $2, $0"),
        ("blt $1, $2, Loop", 1, "slt $24, $1, $2  then  bne $24, $0, Loop"),
        ("subi $1, $1, 4", 1, "addi $1, $1, -4"),
        ("nop", 1, "no delay slots"),
        (".word 0:99", 7, ".alloc"),
        (".space 8", 1, ".alloc"),
        (".alloc -1", 1, "one number"),
        (".alloc 99999999999", 1, "limit"),
        ("add $1, $2, 3", 13, "addi $1, $2, 3"),
        ("addi $1, $2, $3", 14, "add $1, $2, $3"),
        ("add $1, $2", 1, "3 operands, not 2"),
        ("add $1, $2, $32", 13, "no register"),
        ("add $1, $2, $3 ; sum", 16, "comments start with #"),
        ("addi $1, $2, \u20131", 14, "word processor"),
        ("addi $1, $2, \u0663", 14, "not a number"),
        ("lw $1, Loop", 8, "Loop($0)"),
        ("lw $1, 4($99)", 10, "no register"),
        ("Loop: jr $31", 1, "already defined on line 1"),
        ("Next add $1, $2, $3", 1, "needs a colon"),
        ("12: jr $31", 1, "cannot be a label"),
        ("addi $1, $0, " + "9" * 5000, 14, "not a number"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_error_points_at_its_cause(line, column, words):
    program, remarks = assemble(f"Loop: jr $31\n{line}\n")
    assert program is None
    assert [(each.kind, each.at.line, each.at.column) for each in remarks] == [("error", 2, column)]
    assert words in said(remarks[0])


def test_all_errors_are_reported_at_once_in_order():
    _, remarks = assemble("j Nowhere\nfoo\nadd $40, $41, $1\n.word X\njr $31")
    assert [each.at[1:] for each in remarks] == [(1, 3), (2, 1), (3, 5), (3, 10), (4, 7)]


@pytest.mark.parametrize(
    ("lax", "plain"),
    [
        ("add $t0, $ZERO, $sp", "add $8, $0, $29"),
        ("A:\n\nj A", "A: j A"),
        ("my_loop: j my_loop", "A: j A"),
        ("A:j A", "A: j A"),
        ("addi $1, $0, A\nA: jr $31", "addi $1, $0, 1004\njr $31"),
        ("lw $1, ($5)", "lw $1, 0($5)"),
        ("addi $1, $0, -0x10", "addi $1, $0, -16"),
        ("A: lui $1, A", "lui $1, 1000"),
        ("sltiu $1, $2, 5", None),
        ("A: jal 1000", "A: jal A"),
        ("A: .data\n.word 1\n.text\nlw $1, A($0)", "lw $1, 5000($0)"),
        ("sb $1, A($0)\nA: jr $31", "sb $1, 1004($0)\njr $31"),
        ("lw $1, 4,($5)", "lw $1, 4($5)"),
        ("lw $1, 4(\t$5)", "lw $1, 4($5)"),
        (".alloc +0x4\njr $31", "jr $31"),
    ],
)
def test_what_misasim_rejects_is_a_note_and_under_its_rules_an_error(lax, plain):
    def meaning(source):
        return [each._replace(line=0) for each in assemble(source).program.instructions]

    assert {(each.kind, each.misasim_refuses) for each in assemble(lax).remarks} == {("note", True)}
    assert assemble(lax, strict=True).program is None
    if plain:
        assert meaning(lax) == meaning(plain)
        assert not assemble(plain, strict=True).remarks


@pytest.mark.parametrize(
    ("line", "value", "noted"),
    [
        ("addi $1, $0, 40000", -25536, True),
        ("addi $1, $0, -32768", -32768, False),
        ("ori $1, $0, 0x12345", 0x2345, True),
        ("ori $1, $0, 100000", 100000, False),
        ("andi $1, $2, -4", -4, False),
        ("addi $1, $0, 010", 10, False),
        ("sll $1, $1, 33", 1, True),
        ("beq $0, $0, -1", 1000, False),
        (".data\n.alloc 9000\nFar: .word 0\n.text\naddi $1, $0, Far", 41000, False),
    ],
)
def test_immediates_are_cut_as_misasim_cuts_them(line, value, noted):
    program, remarks = assemble(line, strict=True)
    assert (program.instructions[0].value, bool(remarks)) == (value, noted)


def test_words_keep_all_their_bits_and_may_be_labels():
    program, remarks = assemble(".data\nA: .word 0xDEADBEEF, B\n.alloc 2\nB: .word -1, Go\n.text\nGo: jr $31")
    assert program.data == {5000: 0xDEADBEEF - 2**32, 5004: 5016, 5016: -1, 5020: 1000}
    assert {each.kind for each in remarks} == {"note"}


def test_the_return_address_lies_past_a_long_program():
    assert assemble("jr $31\n" * 500).program.return_address == 3000
    assert assemble("jr $31\n" * 501).program.return_address == 3004


def test_a_program_past_a_size_limit_is_refused():
    assert "limit of 3 instructions" in said(assemble("jr $31\n" * 4, max_instructions=3).remarks[0])
    assert "no instructions" in said(assemble("# nothing\n.data\n.word 1").remarks[0])
    assert "gave up" in said(assemble("x\n" * 100_000).remarks[-1])


PIECES = [
    *OPERATIONS,
    ".data",
    ".word",
    ".alloc",
    "li",
    "A",
    "A:",
    "$1",
    "$x",
    "4($2)",
    "(",
    ")",
    ":",
    ",",
    "-",
    "0x",
    "7",
    "'#'",
    "'",
    "t1",
    "+",
    "blt",
    "la",
    ".text",
]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*PIECES, " ", " ", " ", "\n", "#"]) | st.text(max_size=2), max_size=25).map("".join),
    st.booleans(),
)
def test_any_text_gives_a_program_or_errors_that_point_into_it(source, strict):
    program, remarks = assemble(source, strict)
    assert (program is None) == any(each.kind == "error" for each in remarks)
    for text, line, column in (each.at for each in remarks):
        assert source.split("\n")[line - 1][column - 1 :].startswith(text)
