"""The notes on conventions: each breach is found on its line, and a right program gets none."""

import pytest

from asm.machine.machine import Machine
from asm.machine.monitors import Watching
from asm.machine.rewindable import RewindableMachine
from asm.standard.assembler import assemble
from asm.standard.breaches import notes_on_breaches
from asm.standard.console import Console, HeldFiles
from asm.standard.dialect import MARS, SPIM
from asm.standard.services import system_of

EXIT = "li $v0, 10; syscall"
FIBONACCI = f"""main: li $a0, 12; jal fib; move $a0, $v0; li $v0, 1; syscall; {EXIT}
fib: move $v0, $a0; blt $a0, 2, out
addi $sp, $sp, -12; sw $ra, 0($sp); sw $s0, 4($sp); sw $s1, 8($sp)
move $s0, $a0; addi $a0, $s0, -1; jal fib; move $s1, $v0; addi $a0, $s0, -2; jal fib; add $v0, $v0, $s1
lw $ra, 0($sp); lw $s0, 4($sp); lw $s1, 8($sp); addi $sp, $sp, 12
out: jr $ra"""


def notes(source, dialect=MARS, rewindable=False, slice_of=10**8):
    """A semicolon ends a line too."""
    program, remarks = assemble(source.replace(";", "\n"), dialect)
    assert program, remarks
    machine = (RewindableMachine if rewindable else Machine)(program, {}, 0, False, Watching.CONVENTIONS)
    found = []
    for _ in range(2):
        machine.reset()
        machine.system = system_of(dialect)(Console(b"7\nword\n"), HeldFiles(), 1 << 20).serve
        while not (halt := machine.advance(slice_of)):
            pass
        assert not halt.kind, halt
        found.append(notes_on_breaches(program, machine.breaches()))
    assert found[0] == found[1]
    return [(program.lines[each.at.line - 1].strip(), each.message) for each in found[0]]


RIGHT = {
    "recursion that saves unwritten registers": FIBONACCI,
    "space reads as zero": f".data; a: .space 40; .text; main: lw $t0, a+8; lb $t1, a; add $t0, $t0, $t1; {EXIT}",
    "clearing": f"main: xor $t0, $t0, $t0; and $t1, $t1, $0; andi $t2, $t2, 0; sub $t3, $t3, $t3; {EXIT}",
    "saved in a register": f"main: jal f; {EXIT}; f: move $t9, $s0; li $s0, 1; move $s0, $t9; jr $ra",
    "a frame pointer": f"""main: jal f; {EXIT}
        f: addi $sp, $sp, -8; sw $fp, 0($sp); move $fp, $sp; sw $t0, 4($fp)
        lw $fp, 0($sp); addi $sp, $sp, 8; jr $ra""",
    "the path that is never taken": f"main: li $t1, 1; beqz $t1, a; li $t0, 2; a: add $t2, $t0, $t0; {EXIT}",
    "a label after a call": f"main: li $t0, 1; bnez $t0, a; jal f; a: add $t1, $t0, $t0; {EXIT}; f: jr $ra",
    "a jump to after a call": f"main: li $t0, 1; la $t1, a; jr $t1; jal f; a: move $t1, $t0; {EXIT}; f: jr $ra",
    "input on the stack": f"""main: li $v0, 5; syscall; move $t0, $v0; addi $sp, $sp, -16; move $a0, $sp; li $a1, 16
        li $v0, 8; syscall; lb $t1, 4($sp); {EXIT}""",
    "results": f"main: jal f; add $t0, $v0, $v1; {EXIT}; f: li $v0, 1; li $v1, 2; jr $ra",
    "unaligned loads": f".data; a: .word 1, 2; .text; main: la $t1, a; ulw $t0, 1($t1); move $t2, $t0; {EXIT}",
    "main changes what it likes": "main: li $s0, 1; addi $sp, $sp, -4; jr $ra",
    "a jump out of a recursion": f"""main: li $a0, 3; jal f; done: {EXIT}
        f: beqz $a0, done; addi $sp, $sp, -4; addi $a0, $a0, -1; jal f; jr $ra""",
    "more calls than there are frames": f"""main: li $t0, 2200000; top: beqz $t0, done; addi $t0, $t0, -1; jal f
        done: {EXIT}; f: move $s0, $t0; j top""",
}
WRONG = {
    "a sum from nothing": (f"main: addi $t0, $t0, 1; {EXIT}", "main: addi $t0, $t0, 1", "reads $t0, which the"),
    "a system call's argument": (f"main: li $v0, 9; li $a0, 4; syscall; li $a0, 1; move $a0, $v0; li $v0, 15; "
                                 f"li $a1, 0; syscall; {EXIT}", "syscall", "reads $a2"),
    "a pseudo-instruction": (f"main: blt $s3, 5, a; a: {EXIT}", "main: blt $s3, 5, a", "reads $s3"),
    "the stack": (f"main: addi $sp, $sp, -8; sw $0, 0($sp); lw $t0, 4($sp); {EXIT}", "lw $t0, 4($sp)", "of the stack"),
    "a saved register": (f"main: li $s0, 4; jal f; {EXIT}; f: li $s0, 9; jr $ra", "jr $ra",
                         "$s0 changed from 4 to 9 since the call of f on line 2"),
    "the stack pointer": (f"main: jal f; {EXIT}; f: addi $sp, $sp, -8; jr $ra", "jr $ra", "$sp 8 bytes lower"),
    "through a register": (f"main: la $t0, f; jalr $t0; {EXIT}; f: li $s1, 1; jr $ra", "jr $ra", "$s1 changed"),
    "deep in a recursion": (FIBONACCI.replace("lw $s1, 8($sp);", ""), "out: jr $ra", "$s1 changed"),
    "a temporary": (f"main: li $t3, 1; jal f; move $s0, $t3; {EXIT}; f: jr $ra", "move $s0, $t3",
                    "relies on $t3 after the call of f on line 2"),
    "an argument": (f"main: li $a0, 1; jal f; li $v0, 1; syscall; {EXIT}; f: jr $ra", "syscall", "relies on $a0"),
}  # fmt: skip


@pytest.mark.parametrize("dialect", [MARS, SPIM], ids=lambda each: each.name)
@pytest.mark.parametrize("name", RIGHT)
def test_a_right_program_gets_no_note(name, dialect):
    assert notes(RIGHT[name], dialect) == []


@pytest.mark.parametrize("how", [{}, {"slice_of": 1}, {"rewindable": True}], ids=str)
@pytest.mark.parametrize("name", WRONG)
def test_a_breach_gets_one_note_on_its_line(name, how):
    source, line, words = WRONG[name]
    [(found, message)] = notes(source, **how)
    assert found == line and words in message


def test_a_breach_is_found_late_in_a_long_run():
    source = f"main: li $s0, 5000000; a: jal f; addi $s0, $s0, -1; bnez $s0, a; {EXIT}; "
    [(_, message)] = notes(source + "f: bne $s0, 1, b; li $s1, 3; b: jr $ra")
    assert "$s1 changed from 0 to 3" in message


def test_a_program_that_uses_every_register_is_checked():
    writes = "; ".join(f"li ${number}, {number}; add ${number}, ${number}, ${number}" for number in range(1, 29))
    [(_, message)] = notes(f"main: {writes}; jal f; {EXIT}; f: li $30, 1; jr $ra")
    assert "$fp changed from 0 to 1" in message
