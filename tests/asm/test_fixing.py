import re

import pytest

from asm.assembler import assemble
from asm.fixing.fix import fix_source
from asm.graph import Surroundings
from tests.asm.mars import CELLS, MarsProgram
from tests.asm.reference import Reference

NOTHING_WATCHED = Surroundings({}, ())


def fix(source, surroundings=NOTHING_WATCHED):
    return fix_source(source, surroundings)


def run(source):
    program, remarks = assemble(source, strict=True)
    assert remarks == []
    machine = Reference(program, {})
    assert machine.run(100_000) == ""
    return machine


@pytest.mark.parametrize("seed", range(30))
def test_a_fixed_random_program_behaves_as_in_mars_and_builds_in_misasim_with_no_note(seed):
    mars = MarsProgram(seed)
    source = mars.text()
    fixed = fix(source)
    assert fixed.builds
    # These programs overflow and compare unsigned numbers on purpose, which no rewriting makes 2.31 compute alike.
    assert [each for each in fixed.left if "here, but" not in each.message] == []
    machine = run(fixed.source)
    assert [machine.word(5000 + 4 * place) for place in range(CELLS)] == mars.final_cells()
    assert re.findall("# note.*", fixed.source) == re.findall("# note.*", source)
    statements = sum(each[0] != ":" for each in mars.code)
    assert statements + sum(each.instructions for each in fixed.changes) == len(machine.program.instructions)
    assert fix(fixed.source).changes == []


def test_fixing_keeps_comments_in_their_column_and_blank_lines():
    source = "# Top\n\nmain:\n      li   $t0, 'A'   # a letter\n\n      add  $v0, $t0, $zero  # copy\n      jr $ra\n"
    assert fix(source).source == (
        "# Top\n\nmain: addi $8, $0, 65 # a letter\n\n      add  $2, $8, $0       # copy\n      jr $31\n"
    )


def with_every_register_set(middle, read_again):
    numbers = [each for each in range(1, 31) if each != 29]
    sets = [f"addi ${each}, $0, {each}" for each in numbers]
    stores = [f"sw ${each}, {4 * each}($0)" for each in numbers if read_again(each)]
    return "\n".join([*sets, middle, "addi $5, $5, 1", "On: sw $5, 0($0)", *stores, "jr $31\n"])


def test_the_scratch_register_is_the_one_that_is_proved_dead():
    fixed = fix(with_every_register_set("blt $5, $6, On", lambda number: number != 17))
    assert "slt $17, $5, $6\nbne $17, $0, On\n" in fixed.source


def test_a_register_that_is_read_only_when_the_branch_is_not_taken_is_no_scratch():
    source = "li $5, 7\nli $6, -1\nli $2, 0\nbgez $6, End\nmove $2, $5\nEnd: jr $31\n"
    assert run(fix(source, Surroundings({}, (2,))).source).register(2) == 7


def test_a_register_that_the_puzzle_looks_at_is_no_scratch():
    source = with_every_register_set("blt $5, $6, On", lambda number: number != 2)
    assert fix(source).builds
    assert not fix(source, Surroundings({}, (2,))).builds


@pytest.mark.parametrize(
    ("source", "line", "reason"),
    [
        (with_every_register_set("blt $5, $6, On", bool), 30, "every register may hold something"),
        ("li $v0, 1\nsyscall\njr $ra\n", 2, "only the exit"),
        ("li $8, 3\nmul $9, $8, 4\nmflo $10\njr $31\n", 2, "a later mfhi or mflo"),
        (".set noreorder\njr $ra\nnop\n", 1, "no delay slots"),
        ("li $8, 1012\nmul $9, $8, $8\njr $8\njr $31\n", 2, "the jr on line 3"),
        ("li $8, 3\nlh $9, 0($8)\njr $31\n", 2, "no half words"),
        (".data\nA: .word 0:999999\n.text\njr $31\n", 2, "too many values"),
    ],
    ids=["no scratch", "print", "Hi and Lo", "delay slots", "computed jump", "half word", "huge repeat"],
)
def test_what_cannot_be_fixed_safely_is_left_with_its_reason_and_nothing_changes(source, line, reason):
    fixed = fix(source)
    assert (fixed.builds, fixed.source, fixed.changes) == (False, source, [])
    assert [(each.line, reason in each.reason) for each in fixed.left] == [(line, True)]


@pytest.mark.parametrize(
    ("statement", "words"),
    [("addi $t0, $zero, 100000", "MARS takes it whole"), ("li $t0, 2\nlw $t1, 0($t0)", "multiple of 4")],
)
def test_what_builds_but_would_not_do_as_in_mars_is_pointed_out(statement, words):
    fixed = fix(f"{statement}\njr $ra\n")
    assert (fixed.builds, [words in each.message + each.reason for each in fixed.left]) == (True, [True])


def test_every_spelling_of_nop_is_deleted():
    assert fix("nop\nsll $0, $0, 0\nadd $zero, $zero, $zero\njr $31\n").source == "jr $31\n"


def test_a_branch_by_number_still_reaches_its_statement():
    source = "li $8, 5\nli $2, 0\nbeq $0, $0, 2\nabs $8, $8\nli $2, 9\nmul $2, $8, $8\njr $31\n"
    assert run(fix(source).source).register(2) == 25


def test_a_global_main_below_a_routine_is_where_the_program_starts():
    source = ".globl main\ntwice: add $v0, $a0, $a0\njr $ra\n"
    source += "main: li $a0, 4\njal twice\nmove $s0, $v0\nli $v0, 10\nsyscall\n"
    assert run(fix(source).source).register(16) == 8


def test_strings_and_halves_are_packed_as_they_lie_in_memory():
    machine = run(fix('.data\nS: .asciiz "a#, b\\n"\nH: .half 1, -2\n.text\njr $ra\n').source)
    packed = b"".join(word.to_bytes(4, "little", signed=True) for word in machine.memory.values())
    assert packed == b"a#, b\n\0\0\1\0\xfe\xff"
