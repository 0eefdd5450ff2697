import re
from random import Random

import pytest

from asm.flow.graph import Surroundings
from asm.misasim.assembler import assemble
from asm.misasim.fix.fix import fix_source
from tests.asm.mars import CELLS, MarsProgram
from tests.asm.reference import Reference
from tests.asm.test_machine import program_of, random_source, served
from tests.support import FIXTURES

NOTHING_WATCHED = Surroundings({}, ())


def fix(source, surroundings=NOTHING_WATCHED):
    return fix_source(source, surroundings)


def run(source, original=False):
    program, remarks = assemble(source, strict=True)
    assert remarks == []
    machine = Reference(program, {}, original=original)
    assert machine.run(100_000) == ""
    return machine


@pytest.mark.parametrize("seed", range(60))
def test_a_fixed_random_program_behaves_as_in_mars_and_builds_in_misasim_with_no_note(seed):
    original = seed % 2 == 1
    mars = MarsProgram(seed, without=("sltu", "divu", "remu") if original else ())
    source = mars.text()
    fixed = fix_source(source, NOTHING_WATCHED, strict=original)
    assert fixed.builds
    # These programs overflow and compare unsigned numbers on purpose, which no rewriting makes 2.31 compute alike.
    assert [each for each in fixed.left if "here, but" not in each.message] == []
    machine = run(fixed.source, original)
    assert [machine.word(5000 + 4 * place) for place in range(CELLS)] == mars.final_cells()
    assert re.findall("# note.*", fixed.source) == re.findall("# note.*", source)
    statements = sum(each[0] != ":" for each in mars.code)
    assert statements + sum(each.instructions for each in fixed.changes) == len(machine.program.instructions)
    assert fix(fixed.source).changes == []


def test_a_program_that_builds_does_the_same_after_it_is_fixed():
    changed = 0
    for seed in range(120):
        # A value that is a code address moves with the code, so these programs take none.
        source = re.sub(r"(addi \$\d+, \$0,) L\d+", r"\1 7", random_source(Random(seed)))
        source = source.replace("jal ", "j ").replace("\njr $", "\nadd $30, $0, $") + "\nL: jr $31"
        source = re.sub(r"\$(8|9)\b", lambda found: f"$t{int(found[1]) - 8}", source).replace("$0, $31", "$0, $0")
        before = served(Reference, program_of(source))
        # A register that is saved before it has a value is given one on purpose.
        if len(source) > 4000 or "swi" in source or (ending := before.run(2000)) in (None, "undefined-register"):
            continue
        fixed = fix(source, Surroundings({}))
        changed += bool(fixed.changes)
        after = served(Reference, program_of(fixed.source))
        assert (after.run(8000), after.memory) == (ending, before.memory)
        assert before.registers.items() <= after.registers.items()
    assert changed > 10


@pytest.mark.parametrize(
    ("name", "register", "value"), [("main-below", 17, 20), ("saved-register", 13, 36), ("movn", 3, 8)]
)
def test_a_fixed_program_ends_as_its_comment_says(name, register, value):
    source = (FIXTURES / "cases" / "assembly" / f"fix-{name}.asm").read_text()
    assert run(fix(source, Surroundings({})).source).register(register) == value


@pytest.mark.parametrize(
    "source",
    [
        "one: li $v0, 1\njr $ra\nmain: addi $s0, $s0, 4\nbeq $s0, 8, end\nj main\nend: jr $ra\n",
        "die: li $v0, 10\nsyscall\nmain: li $s0, 8\nj die\n",
        "one: jr $ra\nmain: addi $s0, $zero, 8\njr $ra\n",
        "li $s0, 7\nj main\none: jr $ra\nmain: addi $s0, $s0, 1\njr $ra\n",
        "sw $s0, -4($sp)\naddi $s0, $zero, 8\njr $ra\n",
        "mflo $t0\nadd $s0, $t0, 8\njr $ra\n",
        "li $s0, 8\nli $t0, 1\nbeq $0, $0, 1\nmovn $s0, $t0, $t0\nmovz $s0, $t0, $t0\njr $ra\n",
    ],
    ids=["loops to main", "exit above", "only names", "set-up above", "saves first", "Lo", "numeric branch"],
)
def test_a_fixed_program_starts_as_in_spim(source):
    fixed = fix(source, Surroundings({}))
    assert (run(fixed.source).register(16), fixed.left) == (8, [])


def test_a_register_that_a_call_writes_is_not_cleared_for_another_callers_sake():
    source = "move $s7, $ra\njal f\nli $s0, 1\njal f\nadd $s1, $s0, $v0\njr $s7\nf: li $v0, 2\njr $ra\n"
    assert sum(each.instructions for each in fix(source).changes) == 0


def test_under_the_original_rules_an_unsigned_instruction_is_pointed_out():
    [left] = fix_source("li $t0, -1\nsltu $t1, $zero, $t0\njr $ra\n", NOTHING_WATCHED, strict=True).left
    assert (left.line, "signed in MiSaSiM" in left.message) == (2, True)


def test_a_program_in_misasims_own_language_is_not_touched():
    assert fix("sw $16, -4($29)\njr $31\nmain: jr $31\n").changes == []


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
        ("li $8, 1008\njr $8\njr $31\nmain: jr $31\n", 2, "move main to the top"),
        (".data\nA: .byte 1, 2\nB: .byte 3\n.text\njr $31\n", 3, "put .align 2 above it"),
        (".data\nA: .byte 1, 2\nEnd:\n.text\njr $31\n", 3, "put .align 2 above it"),
        (".data\nA: .space 3\nB: .space 4\n.text\njr $31\n", 3, "put .align 2 above it"),
        (".data\n.align 4\nA: .word 1\n.text\njr $31\n", 2, "aligned to words only"),
    ],
    ids=[
        "no scratch",
        "print",
        "Hi and Lo",
        "delay slots",
        "computed jump",
        "half word",
        "huge repeat",
        "main and a computed jump",
        "bytes",
        "end of bytes",
        "odd space",
        "wide alignment",
    ],
)
def test_what_cannot_be_fixed_safely_is_left_with_its_reason_and_nothing_changes(source, line, reason):
    fixed = fix(source)
    assert (fixed.builds, fixed.source, fixed.changes) == (False, source, [])
    assert [(each.line, reason in each.reason) for each in fixed.left] == [(line, True)]


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("addi $t0, $zero, 100000", "MARS takes it whole"),
        ("li $t0, 2\nlw $t1, 0($t0)", "multiple of 4"),
        ("li $t0, -7\ndiv $t0, $t0", "toward zero in MARS"),
        ("li $t0, 1\nmain: li $t1, 2", "SPIM starts at main"),
    ],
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
