import re
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asm.interrupts import Interrupt, Operand
from asm.machine.machine import Machine
from asm.machine.monitors import Watching
from asm.misasim.assembler import assemble
from asm.misasim.dialect import OPERATIONS
from tests.asm.reference import Reference


def interrupts_on(host):
    """They act on `host.machine`, and list their calls in `host.calls`."""

    def mix(first, second):
        return first + second, first * second, (host.machine.register(7) or 0) ^ (host.machine.word(5004) or 0)

    def fill(value):
        address = [5000, 5008, 5024, 99984, 99992][value % 5]
        host.machine.define(address, [value, value << 20, host.machine.line], counted=bool(value & 2))

    def listed(serve):
        return lambda *values: host.calls.append((host.machine.line, values)) or serve(*values)

    small = Operand(2, range(64), "out-of-bounds", "small"), Operand(3, range(-1, 2), "bad-interrupt", "tiny")
    return {
        1: Interrupt((), (1,), listed(lambda: host.machine.line << 31), quick=True),
        2: Interrupt(small, (4,), listed(lambda first, second: first * second - host.machine.line), quick=True),
        4: Interrupt((Operand(2), Operand(31)), (5, 2, 30), listed(mix)),
        5: Interrupt((Operand(2),), (), listed(fill)),
        6: Interrupt(small, (), listed(lambda first, second: host.machine.protect(5000 + 4 * first, second + 1))),
    }


def served(make, program, **options):
    host = SimpleNamespace(calls=[])
    host.machine = make(program, interrupts_on(host), **options)
    host.machine.calls = host.calls
    return host.machine


INTERRUPTS = interrupts_on(None)
EDGES = [0, 1, -1, 2, 3, 31, 32, 63, 64, 255, -128, 32767, -32768, 65535, 65536, 2**31 - 1, -(2**31), 2**20, 2**20 - 4]
COMPUTING = [name for name, row in OPERATIONS.items() if set(row.operands) <= set("dsi") and name not in ("jr", "swi")]


def program_of(source, original=False):
    program, remarks = assemble(source, original)
    assert program, remarks
    return program


def random_source(rng):
    """Mostly valid, so that runs are long, with a chance of every kind of fault."""
    weakness = rng.choice(["", "", "", "register", "target", "divisor", "address", "swi", "start", "end"])
    pool = rng.sample([*range(1, 29), 30], rng.choice([3, 6, 29]))
    length = rng.choice([5, 15, 30, 30, 30, 60, 90, 300])

    def risky(where):
        return where == weakness and rng.random() < {"register": 0.02, "end": 0.5}.get(where, 0.25)

    def register():
        return f"${rng.choice([0, rng.randrange(32)]) if risky('register') else rng.choice(pool)}"

    def number():
        return rng.choice([rng.choice(EDGES), rng.randint(-9, 9), rng.randint(-(2**31), 2**31 - 1)])

    def place(here):
        near = min(length, max(0, here + rng.randint(-4, 8)))
        return rng.choice([rng.choice(EDGES), "Table"]) if risky("target") else f"L{near}"

    def statement(here):
        choice, base = rng.random(), register()
        if choice < 0.5:
            name = rng.choice(COMPUTING)
            operands = [register() if each != "i" else str(number()) for each in OPERATIONS[name].operands]
            divisor = f"{operands[-1]}, $0, 0" if risky("divisor") else f"{operands[-1]}, {operands[-1]}, 2"
            guard = [f"ori {divisor}"] if name.startswith("div") else []
            return [*guard, f"{name} {', '.join(operands)}"]
        if choice < 0.7:
            name = rng.choice(["lw", "lb", "lbu", "sw", "sw", "sb"])
            if risky("address"):
                return [f"{name} {register()}, {rng.choice(EDGES)}({rng.choice([base, '$0', '$29'])})"]
            if name == "sw" and rng.random() < 0.4:
                return [f"sw {register()}, {-4 * rng.randint(0, 4)}($29)"]
            mask = {"lw": 12, "sw": 60}.get(name, 15)
            return [f"andi {base}, {base}, {mask}", f"{name} {register()}, Table({base})"]
        if choice < 0.86:
            return [f"{rng.choice(['beq', 'bne'])} {register()}, {rng.choice([register(), '$0'])}, {place(here)}"]
        if choice < 0.9:
            return [f"{rng.choice(['j', 'jal'])} {place(here)}"]
        if choice < 0.95:
            return [f"addi {base}, $0, {place(here)}", f"addi {base}, {base}, {rng.choice([0, 0, 4])}", f"jr {base}"]
        square = f"andi $2, {register()}, {-1 if risky('swi') else 63}"
        setup = [square, f"addi $3, $0, {2 if risky('swi') else rng.randint(-1, 1)}"]
        return [*setup, f"swi {3 if risky('swi') else rng.choice([1, 2, 4, 5, 5, 6])}"]

    lines = [".data", f"Table: .word {', '.join(str(number()) for _ in range(4))}", ".alloc 12", ".text"]
    lines += [f"ori ${each}, $0, {number()}" for each in pool if not risky("start")]
    lines += [] if risky("start") else [f"mult ${pool[0]}, ${pool[1]}"]
    for here in range(length):
        first, *rest = statement(here)
        lines += [f"L{here}: {first}", *rest]
    lines.append(f"L{length}: addi $29, $29, {4 * risky('end')}")
    return "\n".join(lines + ([] if risky("end") else ["jr $31"]))


def assert_same_state(machine, reference):
    assert machine.executed == sum(reference.executions)
    assert machine.index == reference.index
    assert {n: value for n in range(34) if (value := machine.register(n)) is not None} == reference.registers
    assert {address: machine.word(address) for address in machine.defined_addresses()} == reference.memory
    assert machine.stored_addresses() == sorted(reference.memory.keys() - reference.uncounted)
    assert machine.storage(count_stack_pointer=True) == reference.storage()


@settings(max_examples=250)
@given(st.randoms(use_true_random=True), st.booleans(), st.sampled_from([Watching.NOTHING, ~Watching.NOTHING]))
def test_unicorn_agrees_with_the_reference(rng, counting, watching):
    program = program_of(random_source(rng))
    machine = served(Machine, program, counting=counting, watching=watching)
    # The second run shows that a reset forgets everything, and that pausing changes nothing.
    for slices in ([2500], [rng.choice([1, 1, 2, 7, 600]) for _ in range(12)]):
        machine.reset()
        machine.calls.clear()
        reference = served(Reference, program)
        for size in slices:
            halt = machine.advance(size)
            assert (halt and halt.kind) == reference.run(size)
            assert_same_state(machine, reference)
            assert machine.calls == reference.calls
            if counting:
                assert machine.executions() == reference.executions
            if halt:
                assert not halt.kind or halt.line == program.instructions[reference.index].line
                break


def in_misasims_language(source):
    """It has no sltiu, and no label as an immediate above its definition."""
    return re.sub(r"(addi \$\d+, \$0,) L\d+", r"\1 1016", source).replace("sltiu", "slti")


@pytest.mark.parametrize("seed", range(60))
def test_unicorn_agrees_with_the_reference_under_the_original_rules(seed):
    source = re.sub(r"\b(j|jal) -?\d+", r"\1 L0", in_misasims_language(random_source(Random(seed))))
    watching = ~Watching.NOTHING if seed % 2 else Watching.NOTHING
    machine = served(Machine, program_of(source, original=True), watching=watching)
    reference = served(Reference, program_of(source), original=True)
    halt = machine.advance(1500)
    assert (halt and halt.kind) == reference.run(1500)
    assert_same_state(machine, reference)


def test_random_programs_reach_every_ending():
    endings = {served(Reference, program_of(random_source(Random(seed)))).run(600) for seed in range(300)}
    faults = "undefined-register undefined-memory unaligned bad-address divide-by-zero write-to-zero bad-jump"
    assert endings == {None, "", *faults.split(), "stack-not-restored", "bad-interrupt", "out-of-bounds"}


@pytest.mark.parametrize("name", ["div", "divu", "mult", "multu"])
@pytest.mark.parametrize("original", [False, True])
def test_hi_and_lo_are_right_for_extreme_operands(name, original):
    lines = []
    for slot, (first, second) in enumerate((a, b) for a in EDGES for b in [*EDGES[1:], -7]):
        lines += [f"ori $1, $0, {first}", f"ori $2, $0, {second}", f"{name} $1, $2", "mfhi $3", "mflo $4"]
        lines += [f"sw $3, {8 * slot}($0)", f"sw $4, {8 * slot + 4}($0)"]
    program = program_of("\n".join([*lines, "jr $31"]), original)
    machine, reference = Machine(program, {}), Reference(program, {}, original=original)
    assert machine.advance(10_000).kind == reference.run(10_000) == ""
    assert_same_state(machine, reference)


@pytest.mark.parametrize(("limit", "finishes"), [(2001, False), (2002, True)])
def test_the_step_limit_is_exact(limit, finishes):
    machine = Machine(program_of("addi $1, $0, 1000\nL: addi $1, $1, -1\nbne $1, $0, L\njr $31"), {})
    assert (machine.advance(limit) is not None) == finishes
    assert machine.executed == limit


def test_the_longest_program_branches_from_end_to_end():
    body = ["sw $1, 0($0)"] * 19_995
    lines = ["addi $1, $0, 3", "Top: addi $1, $1, -1", "beq $1, $0, End", *body, "bne $1, $0, Top", "End: jr $31"]
    machine = Machine(program_of("\n".join(lines)), {})
    assert machine.advance(100_000).kind == ""
    assert machine.executed == 1 + 2 * 19_998 + 3


@pytest.mark.parametrize("counting", [False, True])
@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("names", [["addi"], ["ori", "sllv", "mflo"], [n for n in COMPUTING if "div" not in n]])
def test_long_runs_without_a_branch(names, labelled, counting):
    rng = Random(1)
    lines = [*(f"addi ${number}, $0, {number}" for number in range(1, 29)), "mult $3, $4"]
    for here in range(700):
        name = rng.choice(names)
        operands = (
            str(rng.choice(EDGES)) if each == "i" else f"${rng.randint(1, 28)}" for each in OPERATIONS[name].operands
        )
        lines.append(f"{f'L{here}: ' * labelled}{name} {', '.join(operands)}")
    program = program_of("\n".join([*lines, "jr $31"]))
    machine, reference = Machine(program, {}, counting=counting), Reference(program, {})
    assert machine.advance(10_000).kind == reference.run(10_000) == ""
    assert_same_state(machine, reference)


def assert_agrees_twice(source):
    """The second run meets the code as the first one's traps have left it."""
    program = program_of(source)
    machine = Machine(program, {})
    for _ in range(2):
        machine.reset()
        reference, halt = Reference(program, {}), machine.advance(5000)
        assert (halt and halt.kind) == reference.run(5000)
        assert_same_state(machine, reference)


@pytest.mark.parametrize("seed", range(40))
def test_arithmetic_that_a_branch_skips_leaves_no_trace(seed):
    rng = Random(seed)
    # With all of them some live in floating-point registers. $28 is left undefined.
    pool = [f"${number}" for number in range(2, rng.choice([5, 28, 28]))]
    lines = [f"ori {each}, $0, {rng.choice([0, 1, -1])}" for each in (*pool, "$30")] + ["addi $1, $0, 9", "Top:"]
    for here in range(20):
        lines.append(f"{rng.choice(['beq', 'bne'])} {rng.choice(pool)}, {rng.choice([*pool, '$0'])}, L{here}")
        for name in rng.choices([each for each in COMPUTING if "d" in OPERATIONS[each].operands], k=rng.randint(1, 5)):
            registers = rng.choices([*pool, "$28", "$0"], [200 / len(pool)] * len(pool) + [1, 1], k=3)
            operands = zip(OPERATIONS[name].operands, registers, strict=False)
            words = (str(rng.choice(EDGES)) if kind == "i" else each for kind, each in operands)
            lines.append(f"{name} {', '.join(words)}")
        lines.append(f"L{here}:")
    assert_agrees_twice("\n".join(["mult $0, $0", *lines, "addi $1, $1, -1", "bne $1, $0, Top", "jr $31"]))


@pytest.mark.parametrize("end", [8, 16, 20])
def test_a_load_that_leaves_its_table_is_checked_from_then_on(end):
    lines = [".data", "Table: .word 1, 2", ".alloc 3", ".text", "addi $1, $0, Table", "sw $1, 8($1)", "sw $29, 12($1)"]
    lines += ["addi $2, $0, 0", f"addi $4, $0, {end}", "Next: lw $3, Table($2)", "add $1, $1, $3", "addi $2, $2, 4"]
    assert_agrees_twice("\n".join([*lines, "bne $2, $4, Next", "jr $31"]))


def test_the_last_word_of_memory_is_usable_and_the_next_is_not():
    machine = Machine(program_of("sw $0, 1048572($0)\nlb $1, 1048575($0)\nsw $0, 1048576($0)\njr $31"), {})
    assert machine.advance(10)[:2] == ("bad-address", 3)
