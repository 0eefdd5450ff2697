from pathlib import Path

import pytest

from asm.misasim.assembler import assemble
from tests.asm.fixing import fixed

CASES = Path(__file__).parents[2] / "fixtures" / "cases"


def case(name):
    return (CASES / f"{name}.asm").read_text()


def with_data(lines):
    return f".data\nA: .word 7\nB: {lines}\nC: .word 9\n.text\njr $31\n"


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("alloc-zero", 2),
        ("forward-label-offset", 2),
        ("label-on-text-directive", 2),
        ("label-starts-with-digit", 2),
        ("numeric-jump", 1),
        ("space-before-paren", 1),
        ("space-inside-paren", 1),
        ("swi-label", 5),
    ],
)
def test_a_file_that_misasim_refuses_is_an_error_under_its_rules_and_otherwise_a_note(name, line):
    source = case(f"dialect/refused-{name}")
    program, [note] = assemble(source)
    assert program and (note.kind, note.at.line, note.misasim_refuses) == ("note", line, True)
    program, [error] = assemble(source, strict=True)
    assert not program and (error.kind, error.at.line) == ("error", line)


@pytest.mark.parametrize(
    ("name", "words", "labels"),
    [
        ("text-operand", [], {}),
        ("word-empty", [4], {"A": 5000, "B": 5000}),
        ("word-negative-hex", [1], {"A": 5000}),
        ("word-trailing-text", [1, 2], {"A": 5000}),
    ],
)
def test_a_file_that_misasim_builds_by_dropping_text_builds_alike_under_its_rules(name, words, labels):
    program, [note] = assemble(case(f"dialect/accepted-{name}"), strict=True)
    assert (list(program.data.values()), program.data_labels) == (words, labels)
    assert (note.kind, note.misasim_refuses) == ("note", False)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (".word 0:99", []),
        (".word 1, two, 3", [1]),
        (".word 1 (one), 2", [1]),
        (".word 1, 2; 3", [1]),
        (".word 1, 'A', 3", [1]),
        (".word 1 // 2", [1]),
        (".alloc 1 ; one", []),
    ],
)
def test_odd_text_in_data_ends_its_line_under_misasims_rules_and_is_otherwise_one_error(line, words):
    program, [note] = assemble(with_data(line), strict=True)
    assert (list(program.data.values()), note.at.line) == ([7, *words, 9], 3)
    program, [error] = assemble(with_data(line))
    assert (program, error.at.line) == (None, 3)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("line", "words", "said"),
    [
        (".word A, 3", [5000, 3], "drops 'A' and the rest"),
        (".word 3, C", [3, 5012], "drops 'C' and the rest"),
        (".word 0x12345", [0x12345], "giving 9029"),
        (".word 4294967295", [-1], "stays positive"),
        (".alloc 0x10001", [], "giving 1"),
    ],
)
def test_data_that_misasim_reads_otherwise_keeps_its_value_and_gets_a_note(line, words, said, strict):
    source = with_data(line)
    program, [note] = assemble(source, strict)
    assert list(program.data.values()) == [7, *words, 9]
    assert (note.at.line, note.misasim_refuses) == (3, False) and said in note.message
    assert assemble(fixed(source, [note]), strict).program.data == program.data


def test_a_word_that_holds_a_label_is_noted_with_its_line():
    [note] = assemble(case("dialect/differs-word-of-label")).remarks
    assert note.at == ("A", 3, 10)


def test_data_that_misasim_reads_alike_gets_no_note():
    assert not assemble(with_data(".word 0xFFFF, 0x0000FFFF, -2147483648, 2147483647, +1"), strict=True).remarks


def test_each_kind_of_note_is_given_once_with_the_count_and_lines_of_the_others():
    source = case("assembly/named-registers")
    _, names, _ = assemble(source).remarks
    assert "$t9 (and 153 more like it, on lines 6, 8, 9," in names.message
    assert len(names.fixes) == 154
    cuts, shifts = assemble("addi $1, $0, 40000\nsll $1, $1, 40\naddi $1, $0, 50000\n").remarks
    assert cuts.message.endswith("(and 1 more like it, on line 3)") and "more" not in shifts.message


def test_a_rare_kind_of_note_is_not_crowded_out_by_a_common_one():
    remarks = assemble("jr $ra\n" * 2000 + "j 1000\n").remarks
    assert [each.at.line for each in remarks] == [1, 2001]


def test_the_fixes_of_notes_leave_the_same_program_in_misasims_language():
    source = ".word -0x4, 0xFFFFFFFE\nlw $t0, ( $sp )\nsw $t0, -0x4 ($sp)\naddi $t1, $zero, -0x12345\njr $ra\n"
    before = assemble(source)
    after = assemble(fixed(source, before.remarks), strict=True)
    assert (after.program[:2], after.remarks) == (before.program[:2], [])
