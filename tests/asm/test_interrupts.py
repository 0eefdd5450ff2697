"""Interrupts that take any registers, give any number of results, and use memory."""

import gc
import json
import weakref
from contextlib import suppress

import pytest

from asm.flow.notes import notes_on_source
from asm.interrupts import Interrupt, Operand, Refusal
from asm.machine.faults import HaltKind
from asm.machine.machine import Machine
from asm.machine.monitors import Watching
from asm.misasim.assembler import MEMORY_BYTES
from tests.asm.test_machine import program_of
from tests.support import FIXTURES

PUZZLES = FIXTURES / "recordings" / "puzzles"
RECORDINGS = [json.loads(line) for file in sorted(PUZZLES.glob("*.jsonl")) for line in file.read_text().splitlines()]
both_ways = pytest.mark.parametrize("quick", [False, True])


def machine_of(source, interrupts, **options):
    return Machine(program_of(source.replace("; ", "\n")), interrupts, **options)


@pytest.mark.parametrize("number", range(10))
def test_a_recorded_puzzle_has_misasims_counts_and_no_notes(number):
    recorded = RECORDINGS[number]
    program = program_of((PUZZLES / recorded["program"]).read_text())
    fill = Interrupt((Operand(1),), (), lambda base: machine.define(base, recorded["puzzle"]))
    interrupts = {542: fill, 584: fill, 544: Interrupt((Operand(2),), (3,), lambda answer: recorded["answer"])}
    machine = Machine(program, interrupts)
    assert machine.advance(100_000).kind is HaltKind.RETURNED
    counts = len(program.instructions), machine.executed, *machine.storage(count_stack_pointer=True)
    assert counts == tuple(recorded[key] for key in ("static", "dynamic", "registers", "memory", "stack"))
    assert {str(n): value for n in range(32) if (value := machine.register(n)) is not None} == recorded[
        "final_registers"
    ]
    assert notes_on_source(program, interrupts, MEMORY_BYTES) == []


@both_ways
def test_a_refusal_is_a_fault_and_is_asked_for_once(quick):
    def refuse():
        lines.append(machine.line)
        raise Refusal("too-soon", "no", "stop")

    lines = []
    machine = machine_of("addi $2, $0, 1; swi 1; jr $31", {1: Interrupt((), (1,), refuse, quick)})
    assert machine.advance(10) == machine.advance(10) == ("too-soon", 2, "no", "stop")
    assert (machine.executed, machine.register(1), lines) == (1, None, [2])


@both_ways
@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_exception_in_serve_stops_the_run_and_keeps_its_traceback(quick, error):
    def broken():
        raise error

    machine = machine_of("L: swi 1; j L", {1: Interrupt((), (1,), broken, quick)})
    with pytest.raises(error) as caught:
        machine.advance(1000)
    assert (caught.traceback[-1].name, machine.executed) == ("broken", 0)


@both_ways
@pytest.mark.parametrize(
    ("results", "given", "said"),
    [
        ((1, 2), None, "2 values, not None"),
        ((1, 2), [1, "2"], "2 values, not [1, '2']"),
        ((1,), None, "1 value, not None"),
        ((1,), 1.5, "1 value, not 1.5"),
        ((), 0, "no value, not 0"),
    ],
)
def test_a_result_of_the_wrong_shape_is_a_type_error(quick, results, given, said):
    with pytest.raises(TypeError) as caught:
        machine_of("swi 600; jr $31", {600: Interrupt((), results, lambda: given, quick)}).advance(10)
    assert str(caught.value) == f"swi 600 must give {said}"


@both_ways
@pytest.mark.parametrize(("given", "held"), [(2**31, -(2**31)), (2**70 + 5, 5), (-(2**70) - 1, -1), (True, 1)])
def test_a_result_is_taken_modulo_the_word(quick, given, held):
    machine = machine_of("swi 1; jr $31", {1: Interrupt((), (1,), lambda: given, quick)})
    assert (machine.advance(10).kind, machine.register(1)) == ("", held)


@pytest.mark.parametrize("store", ["sw $0, 5000($0)", "sb $0, 5007($0)", "sw $0, 5008($0)"])
def test_protected_words_may_only_be_read_until_a_reset(store):
    def give():
        machine.define(5000, [7, 8], counted=False)
        if protecting:
            machine.protect(5000, 3)

    machine = machine_of(
        f".data; .word 1; .text; swi 1; lw $1, 5004($0); {store}; jr $31", {1: Interrupt((), (), give)}
    )
    protecting = True
    halt = machine.advance(10)
    assert (halt.kind, halt.line, machine.register(1), machine.stored_addresses()) == ("bad-address", 6, 8, [])
    assert "given by the swi on line 4 and may only be read" in halt.message
    machine.reset()
    assert (machine.word(5000), machine.word(5004), machine.stored_addresses()) == (1, None, [5000])
    protecting = False
    assert machine.advance(10).kind == ""


@pytest.mark.parametrize("address", [-4, 5002, MEMORY_BYTES - 4])
def test_defining_or_protecting_a_bad_address_is_a_value_error(address):
    machine = machine_of("jr $31", {})
    with pytest.raises(ValueError, match=f"address {address}"):
        machine.define(address, [1, 2])
    with pytest.raises(ValueError, match=f"address {address}"):
        machine.protect(address, 2)


@both_ways
def test_a_stray_return_counts_the_interrupts_before_it(quick):
    interrupts = {1: Interrupt((), (1,), lambda: 0, quick)}
    machine = machine_of("swi 1; jal F; swi 1; jr $31; F: jr $31", interrupts, watching=Watching.RETURNS)
    machine.advance(20)
    assert machine.stray_return().interrupts_before == 2


@pytest.mark.parametrize(
    "source",
    [
        ".data; A: .word 0; .text; swi 1; lw $4, A($0); div $4, $4; jr $31",
        "addi $2, $0, 0; addi $3, $0, 0; swi 1; div $3, $2; div $2, $3; jr $31",
        "swi 1; addi $5, $0, 1; beq $2, $0, Z; jr $3; Z: addi $5, $0, 0; div $2, $5; jr $31",
    ],
)
def test_what_an_interrupt_may_write_causes_no_note(source):
    interrupts = {1: Interrupt((), (2, 3), lambda: (1, 1))}
    assert notes_on_source(program_of(source.replace("; ", "\n")), interrupts, MEMORY_BYTES) == []


def test_a_swi_without_any_interrupts_says_so():
    halt = machine_of("swi 5; jr $31", {}).advance(10)
    assert f"{halt.kind}: {halt.message}" == "bad-interrupt: There is no swi 5."
    assert halt.tip == "This program is run without interrupts, so it cannot use swi."


@both_ways
@pytest.mark.parametrize("error", [Refusal, RuntimeError])
def test_a_machine_held_weakly_by_serve_is_freed_at_once(quick, error):
    def serve():
        raise error("kind", str(proxy.line))

    machine = machine_of("swi 1; jr $31", {1: Interrupt((), (1,), serve, quick)})
    proxy, unicorn = weakref.proxy(machine), weakref.ref(machine._emulator._unicorn)
    gc.disable()
    try:
        with suppress(RuntimeError):
            machine.advance(10)
        del machine
        assert unicorn() is None
    finally:
        gc.enable()
