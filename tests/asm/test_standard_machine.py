"""The machine in the dialects of MARS and SPIM: its memory, faults, floats, system calls and rewinding."""

import gc
import math
import weakref
from random import Random

import pytest

from asm.dialect import FLOATS, HI, LO
from asm.interrupts import Exit, Interrupt, Operand, Waiting
from asm.machine import layout
from asm.machine.machine import Machine
from asm.machine.monitors import Watching
from asm.machine.rewindable import Mark, RewindableMachine
from asm.standard.assembler import assemble
from asm.standard.dialect import MARS, SPIM

T0, T1, T2 = 8, 9, 10
DATA, LEAST, MOST = 0x10010000, -(2**31), 2**31 - 1


def built(source, dialect=MARS):
    program, remarks = assemble(source.replace("; ", "\n"), dialect)
    assert program, remarks
    return program


def run(source, dialect=MARS, system=None, **options):
    machine = Machine(built(source, dialect), {}, **options)
    machine.system = system or machine.system
    return machine, machine.advance(20_000_000)


def test_folding_is_one_to_one_and_keeps_only_data_and_stack():
    folding, random = layout.Folding(MARS), Random(1)
    edges = [edge + step for edge in range(0, 1 << 32, layout.STACK_HALF) for step in (0, layout.STACK_HALF - 1)]
    for address in edges + [random.getrandbits(32) for _ in range(1000)]:
        guest = folding.to_guest(address)
        assert folding.to_program(guest) == address
        assert (guest < layout.FOLDED_BYTES) == (0x10000000 <= address < 0x10400000 or address >> 22 == 0x1FF)


@pytest.mark.parametrize(
    ("dialect", "inside", "outside"),
    [
        (MARS, (0x10000000, 0x103FFFFC, 0x7FC00000, 0x7FFFFFFC), (0, 0xFFFFFFC, 0x10400000, 0x7FBFFFFC, 0x80000000)),
        (SPIM, (0x10000000, 0x1001FFFC, 0x7FFC0000, 0x7FFFFFFC), (0x400024, 0x10020000, 0x7FFBFFFC, 0xFFFF0000)),
    ],
    ids=["mars", "spim"],
)
def test_the_bounds_of_memory(dialect, inside, outside):
    for address in inside:
        machine, halt = run(f"main: li $t0, {address}; lw $t1, ($t0); sw $t0, ($t0); lw $t2, ($t0); jr $ra", dialect)
        assert (halt.kind, machine.register(T1), machine.register(T2)) == ("", 0, address)
        assert (machine.word(address), machine.defined_addresses()) == (address, [address])
    for address in outside:
        for name in ("lw", "sb", "l.s"):
            machine, halt = run(f"main: li $t0, {address:#x}; {name} ${'f0' if '.' in name else 9}, ($t0)", dialect)
            assert (halt.kind, halt.line, machine.word(address)) == ("bad-address", 2, None)


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        ("li $t0, 0x7fffffff; addi $t1, $t0, 1", "overflow", "addi overflowed ($t0 = 2147483647)"),
        ("li $t0, 0x7fffffff; add $zero, $t0, $t0", "overflow", "is 4294967294"),
        ("li $t0, 0x80000000; neg $t1, $t0", "overflow", "neg overflowed"),
        ("li $t0, 0x80000000; ble $t0, 5, main", "overflow", "ble overflowed"),
        ("li $t0, 7; rem $t1, $t0, $t2", "divide-by-zero", "rem stopped the program ($t2 = 0)"),
        ("li $t0, 0x10000; mulo $t1, $t0, $t0", "overflow", "does not fit"),
        ("li $t0, -1; tgeiu $t0, 5", "trap", "tgeiu"),
        ("nop; break", "trap", "break"),
        ("li $t0, 2; lw $t1, table($t0)", "unaligned", "lw ($t0 = 0x00000002) used address 0x10010002, or table+2"),
        ("li $t0, 1; sh $t1, table($t0)", "unaligned", "multiple of 2"),
        ("nop; l.d $f0, table+4", "unaligned", "multiple of 8"),
        ("nop; lw $zero, 0($zero)", "bad-address", "outside the data"),
        ("nop; lw $t0, main", "bad-address", "in the code"),
        ("li $t0, 8; jalr $t0", "bad-jump", "$t0 = 0x00000008"),
        ("addi $sp, $sp, -8; sw $ra, ($sp); jal main", "stack-overflow", "4,096 KiB"),
        ("nop; syscall", "bad-interrupt", "without system calls"),
    ],
)
def test_a_fault_names_the_line_as_it_was_written(source, kind, words):
    machine, halt = run(f"main: {source}; jr $ra; .data; table: .word 1, 2, 3")
    assert (halt.kind, halt.line, machine.register(T1)) == (kind, 2, 0)
    assert words in halt.message
    assert "$at" not in halt.message
    # A jump that goes astray has run.
    assert machine.fetched == machine.executed + (kind != "bad-jump")


def test_overflow_is_exact():
    values = (LEAST, LEAST + 1, -1, 0, 1, MOST - 1, MOST)
    for name, sign in (("add", 1), ("sub", -1)):
        machine = Machine(built(f"{name} $t2, $t0, $t1; nop"), {})
        for first, second in ((first, second) for first in values for second in values):
            machine.reset()
            machine.words[T0], machine.words[T1], total = first, second, first + sign * second
            expected = ("", total) if LEAST <= total <= MOST else ("overflow", 0)
            assert (machine.advance(99).kind, machine.register(T2)) == expected


def test_how_a_run_ends():
    machine, halt = run("nop; nop")
    assert (halt.kind, machine.executed, machine.fetched) == ("", 2, 3)
    assert run("main: nop", SPIM)[1].kind == "bad-jump"
    machine, halt = run("break; main: addi $sp, $sp, -4; jr $ra")
    assert (halt.kind, machine.fetched) == ("", 2)


def test_calls_through_registers_and_branches():
    source = "main: la $t0, f; jalr $t0, $t0; bltzal $zero, g; bgezal $zero, g; j end; f: jr $t0; g: li $t1, 5; jr $ra"
    machine, halt = run(source + "; end: nop")
    assert (halt.kind, machine.register(T0), machine.register(T1)) == ("", 0x40000C, 5)
    assert (machine.register(31), machine.executed) == (0x400014, 10)


def test_division_by_zero_leaves_hi_and_lo():
    machine, halt = run("li $t0, -7; li $t1, 2; div $t0, $t1; div $t0, $zero")
    assert (halt.kind, machine.register(LO), machine.register(HI)) == ("", -3, -1)


def test_floats_do_not_disturb_a_program_that_uses_every_register():
    numbers = range(2, 32)
    sets = "; ".join(f"li ${number}, {number}; mtc1 ${number}, $f{number}" for number in numbers)
    converts = "; ".join(f"cvt.d.w $f{number}, $f{number}" for number in numbers[::2])
    machine, halt = run(f"{sets}; {converts}; div.d $f0, $f2, $f8; s.d $f0, 0x10010000; c.lt.d 3, $f0, $f2")
    assert halt.kind == ""
    assert [machine.register(number) for number in numbers] == [*numbers]
    assert [machine.double(number) for number in range(0, 32, 2)] == [0.25, *numbers[::2]]
    assert (machine.word(DATA + 4), machine.condition(3), machine.condition(0)) == (0x3FD00000, True, False)


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("cvt", (2, -2, 3, MOST, LEAST, 0)),
        ("round", (2, -3, 4, MOST, MOST, MOST)),
        ("ceil", (3, -2, 4, MOST, MOST, MOST)),
        ("floor", (2, -3, 3, MOST, MOST, MOST)),
    ],
)
def test_conversions_to_integers(name, results):
    machine = Machine(built(f"{name}.w.s $f0, $f1; {name}.w.d $f4, $f2"), {})
    for _ in range(2):
        for value, result in zip((2.5, -2.7, 3.5, 3e10, -3e10, math.nan), results, strict=True):
            machine.reset()
            machine.set_single(1, value)
            machine.set_double(2, value)
            machine.advance(9)
            assert (machine.float_word(0), machine.float_word(4)) == (result, result)


def serve(machine):
    """Service 1 allocates a string, 2 halves $f12, and any other exits."""
    if machine.words[2] == 1:
        address = machine.grow_heap(5)
        machine.write(address + 1, b"abcd")
        machine.set_register(2, address)
    elif machine.words[2] == 2:
        machine.set_double(12, machine.double(12) / 2 + 1)
    else:
        raise Exit(machine.words[4])


LOOP = """main: li $s0, 300; again: li $v0, 1; syscall; lw $t0, ($v0); sb $s0, 7($v0); jal f; li $v0, 2; syscall
addi $s0, $s0, -1; bgtz $s0, again; li $v0, 9; li $a0, 3; syscall; break
f: addi $sp, $sp, -8; sw $s0, ($sp); add.d $f2, $f2, $f12; addi $sp, $sp, 8; jr $ra"""


def state(machine):
    words = [(each, machine.word(each)) for each in machine.defined_addresses()]
    registers = [machine.register(each) for each in range(FLOATS.stop)]
    return machine.executed, registers, words, machine.regions(), machine.storage(True), machine.executions()


@pytest.mark.parametrize("dialect", [MARS, SPIM], ids=["mars", "spim"])
def test_system_calls_counts_and_reset(dialect):
    machine = Machine(built(LOOP, dialect), {}, counting=True)
    machine.system, first = serve, state(machine)
    assert (machine.advance(10**6).kind, machine.exit_status, machine.fetched) == ("", 3, 1 + 300 * 14 + 3)
    assert sum(machine.executions()) == machine.executed
    assert (machine.read_string(dialect.heap_start + 9), machine.register(T0)) == (b"abcd", 0x63626100)
    assert machine.storage(False) == (4, 600, 1)
    last = state(machine)
    machine.reset()
    assert state(machine) == first
    assert machine.read(machine.grow_heap(16), 16) == bytes(16)
    machine.reset()
    while not machine.advance(1):
        pass
    assert state(machine) == last


@pytest.mark.parametrize(
    "service",
    [
        lambda machine: machine.read_string(0),
        lambda machine: machine.read(0x1001FFFF, 2),
        lambda machine: machine.write(0x7FFFFFFF, b"ab"),
        lambda machine: (machine.write(0x7FFFFFFF, b"a"), machine.read_string(0x7FFFFFFF)),
        lambda machine: (machine.protect(DATA, 1), machine.write(DATA - 1, b"ab")),
        lambda machine: machine.grow_heap(-4),
        lambda machine: machine.grow_heap(1 << 20),
    ],
)
def test_a_system_call_cannot_leave_the_memory(service):
    machine, halt = run("main: nop; syscall; jr $ra", SPIM, service)
    assert (halt.kind, halt.line, machine.executed) == ("bad-address", 2, 1)


def test_a_puzzle_is_reached_and_its_words_are_protected():
    def give(address):
        machine.define(address, [41], counted=False)
        machine.protect(address, 1)

    interrupts = {
        1: Interrupt((Operand(4),), (), give),
        2: Interrupt((Operand(4, range(64)),), (2,), lambda value: value + 1, quick=True),
    }
    machine = Machine(built("move $a0, $gp; swi 1; lw $a0, ($gp); swi 2; sb $v0, 1($gp); nop"), interrupts)
    halt = machine.advance(99)
    assert (halt.kind, halt.line, machine.register(2), machine.stored_addresses()) == ("bad-address", 5, 42, [])
    assert "on line 2" in halt.message


def test_a_machine_is_freed_without_the_collector():
    gc.disable()
    try:
        reference = weakref.ref(run(LOOP, system=serve)[0])
        assert reference() is None
    finally:
        gc.enable()


def test_rewinding_replays_system_calls_without_making_them():
    program, steps, random = built(LOOP, SPIM), [], Random(2)
    machine = RewindableMachine(program, {}, 0, True, Watching.NOTHING)
    machine.system = lambda machine: (steps.append(machine.step), serve(machine))
    assert machine.advance(30_000).kind == ""
    end, plain = machine.executed, Machine(program, {}, counting=True)
    plain.system = serve
    for step in [0, end, end - 1, end, *(random.randrange(end) for _ in range(20))]:
        machine.go_to(step)
        plain.reset()
        plain.advance(step)
        assert state(machine) == state(plain)
    assert (len(steps), steps[0], steps[-1]) == (601, 3, end)

    machine.go_to(0)
    machine.mark([Mark(program.index_at(program.code_labels["f"]) + 2, low=7, high=7, address=SPIM.stack_top - 8)])
    machine.run_to_mark(end)
    assert (machine.register(16), machine.depth) == (7, 1)


def test_a_run_waits_for_input_and_goes_on():
    typed = []

    def read(machine):
        if not typed:
            raise Waiting
        machine.set_register(2, typed.pop())

    machine = RewindableMachine(built("nop; syscall; move $t0, $v0; syscall; nop"), {}, 0, True, Watching.NOTHING)
    machine.system = read
    for step, value in ((1, 5), (3, 6)):
        assert (machine.advance(99), machine.is_waiting, machine.executed) == (None, True, step)
        machine.go_to(0)
        machine.go_to(step)
        typed.append(value)
    assert (machine.advance(99).kind, machine.register(T0), machine.register(2)) == ("", 5, 6)
    machine.go_to(3)
    assert (machine.register(T0), machine.register(2)) == (5, 5)


ACCESSES = ("lw", "sw", "lb", "sb", "lhu", "sh", "lwl", "swr", "sc")


def random_line(random):
    register, other = random.choices(["$t0", "$t1", "$s0", "$zero"], k=2)
    base, offset = random.choice(["$sp", "$a0"]), 4 * random.randrange(-2, 3) + (random.random() < 0.01)
    return random.choice(
        [f"{random.choice(ACCESSES)} {register}, {offset}({base})"] * 4
        + [f"{random.choice(['l.d', 's.d'])} $f2, {2 * offset}($gp)", f"addiu {base}, {base}, {offset}"]
        + [f"add {register}, {other}, $t0", f"li {register}, {random.getrandbits(random.choice([8, 30]))}"]
    )


@pytest.mark.parametrize("seed", range(30))
def test_the_fast_copy_does_what_the_careful_one_does(seed):
    random = Random(seed)
    outer, inner = ("; ".join(random_line(random) for _ in range(8)) for _ in range(2))
    source = f"main: li $a0, 0x1001ffe0; li $t9, 9; again: {outer}; jal f; addi $t9, $t9, -1; bgtz $t9, again; break"
    machine = Machine(built(f"{source}; f: {inner}; jr $ra", SPIM), {}, counting=True, watching=Watching.CONVENTIONS)
    whole = machine.advance(10**6), state(machine), machine.breaches()
    machine.reset()
    while not (halt := machine.advance(1)):
        pass
    assert (halt, state(machine), machine.breaches()) == whole


@pytest.mark.parametrize("line", ["add $t1, $t1, $t0", "sdc1 $f0, 8($gp)", "swl $t0, 1($sp)", "floor.w.d $f0, $f2"])
def test_a_long_run_without_a_branch(line):
    machine, halt = run(f"li $t0, 2; again: {'; '.join([line] * 600)}; addi $t0, $t0, -1; bgtz $t0, again")
    assert (halt.kind, machine.executed) == ("", 1 + 2 * 602)
