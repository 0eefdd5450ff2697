"""Notes on instructions that must fault, and on values that MiSaSiM 2.31 computes otherwise."""

from random import Random

import pytest

import harness
from asm.flow.blocks import is_defined
from asm.flow.constants import known_before_each
from asm.flow.notes import CertainFaults
from asm.machine.machine import Machine
from asm.machine.monitors import Watching
from asm.misasim.assembler import MEMORY_BYTES
from asm.misasim.departures import departure_at
from harness.model.settings import Keep
from tests.asm.reference import Reference
from tests.asm.test_machine import EDGES, INTERRUPTS, program_of, random_source, served
from tests.harness.grading_support import part_of
from tests.support import FIXTURES, ROOT, msweep

CASES = FIXTURES / "cases"


def notes_of(document, words):
    return {note["line"]: note["message"] for note in document["diagnostics"] if words in note["message"]}


@pytest.fixture
def saved(tmp_path):
    def save(source):
        (tmp_path / "P1-2.asm").write_text(source.replace("; ", "\n") + "\n")
        return tmp_path / "P1-2.asm"

    return save


def test_asm_and_grade_note_each_instruction_that_must_fault():
    file = CASES / "assembly" / "certain-faults.asm"
    done = msweep("asm", file)
    assert (done.returncode, done.stdout.count("note: this faults whenever it runs")) == (0, 4)
    assert list(notes_of(harness.grade(file, trials=1)["parts"][0], "faults whenever it runs")) == [6, 7, 8, 9]


@pytest.mark.parametrize(
    ("source", "line", "reason"),
    [
        ("sll $0, $0, 0; jr $31", 1, "writes to $0"),
        ("swi 567; div $1, $0; jr $31", 2, "divides by $0"),
        ("addi $5, $0, 6; L: swi 567; sw $1, 0($5); j L", 3, "address 6 is not a multiple of 4"),
        ("sw $0, -2($29); jr $31", 1, "address 99998"),
        ("sw $0, -4($0); jr $31", 1, "outside the memory"),
        (".data; A: .alloc 16; .text; swi 567; sb $0, A($1); jr $31", 5, "sb reads the word"),
        ("swi 567; addi $2, $0, 63; addi $2, $2, 1; addi $3, $0, 0; swi 568; jr $31", 5, "$2 is 64"),
        ("swi 567; addi $2, $0, 0; swi 568; jr $31", 3, "reads $3"),
        ("swi 586; add $5, $4, $0; jr $31", 1, "no swi 586"),
        ("L: addi $5, $5, 1; j L", 1, "reads $5"),
        ("mflo $5; mult $0, $0; jr $31", 1, "no mult or div"),
        ("addi $5, $0, 7; jr $5", 2, "$5 is 7"),
        ("swi 567; beq $1, $0, 40; jr $31", 2, "whenever it branches"),
        ("swi 567; addi $5, $0, 1", 2, "past its last instruction"),
    ],
)
def test_relatives_of_a_certain_fault_get_one_note(saved, source, line, reason):
    notes = notes_of(harness.assemble(saved(source)), "faults whenever")
    assert list(notes) == [line]
    assert reason in notes[line]


def test_an_instruction_that_a_computed_jump_reaches_with_other_values_gets_no_note(saved):
    source = "addi $5, $0, 4; addi $6, $0, 1016; jr $6; addi $5, $0, 1; sw $0, 0($5); jr $31"
    assert harness.assemble(saved(source))["diagnostics"] == []


def test_no_working_program_is_said_to_fault():
    files = [*(ROOT / "solvers").glob("*.asm"), *(FIXTURES / "recordings" / "mips").glob("*.asm")]
    working = [file for file in files if not file.name.startswith("fault-")]
    assert len(working) > 20
    assert [file.name for file in working if notes_of(harness.assemble(file), "faults whenever")] == []


def test_what_the_source_shows_holds_in_every_run():
    faults_met = 0
    for seed in range(250):
        source = random_source(Random(seed))
        # With a computed jump little is known, so most programs go without.
        program = program_of(source.replace("\njr $", "\nadd $30, $0, $") + "\njr $31" if seed % 4 else source)
        certain = CertainFaults(program, INTERRUPTS, MEMORY_BYTES)
        known, reference, ending = list(known_before_each(program, INTERRUPTS)), served(Reference, program), None
        while ending is None and sum(reference.executions) < 200:
            here, registers = known[reference.index], reference.registers
            assert all(registers.get(number, value) == value for number, value in here.constants.items())
            assert all(is_defined(min(number, 32), here.maybe_written, program.dialect) for number in registers)
            note = certain.at(reference.index, here)
            ending = reference.run(1)
            if note and "whenever it runs" in note[0]:
                assert ending
                faults_met += 1
    assert faults_met > 30


@pytest.mark.parametrize(
    ("name", "line", "values"),
    [
        ("sltu-negative", 2, "gives 0 here, but 1"),
        ("mult-hi-negative", 4, "gives -1 here, but 0"),
        ("wrap-add", 2, "gives -2147483648 here, but 2147483648"),
    ],
)
def test_a_value_that_misasim_computes_otherwise_is_noted_from_the_source_and_only_once(name, line, values):
    file = CASES / "dialect" / f"differs-{name}.asm"
    assembled = harness.assemble(file)
    assert values in notes_of(assembled, "MiSaSiM 2.31")[line]
    assert harness.play(file)["parts"][0]["diagnostics"] == assembled["diagnostics"]


def test_lui_wraps_in_misasim_too_and_gets_no_note(saved):
    assert harness.assemble(saved("lui $9, 0x8001; lui $10, 65535; jr $31"))["diagnostics"] == []


SORT = """.data
A:    .word 5, -3, 9, -7
.text
Pass: addi $5, $0, 0
      addi $9, $0, 0
Next: lw   $6, A($5)
      addi $5, $5, 4
      lw   $7, A($5)
      sltu $8, $7, $6
      beq  $8, $0, Kept
      sw   $6, A($5)
      sw   $7, 4996($5)
      addi $9, $0, 1
Kept: slti $8, $5, 12
      bne  $8, $0, Next
      bne  $9, $0, Pass
      jr   $31"""


def test_sorting_negative_numbers_with_sltu_is_noted_from_the_trial_that_is_shown(saved):
    assert harness.assemble(saved(SORT))["diagnostics"] == []
    for document in (harness.play(saved(SORT)), harness.grade(saved(SORT), trials=3)):
        assert "sltu of -3 and 5 gives 0 here, but 1" in notes_of(document["parts"][0], "MiSaSiM 2.31")[9]
    assert harness.play(saved(SORT.replace("-", "")))["parts"][0]["diagnostics"] == []


@pytest.mark.parametrize("name", ["baseline.asm", "tuned.asm"])
def test_the_bundled_solvers_get_no_note_from_a_run(name):
    assert part_of(ROOT / "solvers" / name, trials=5, keep=Keep.WHOLE_TRIALS).diagnostics == []


def in_misasim(name, a, b):
    results = {"add": a + b, "sub": a - b, "sllv": a << b % 32, "sltu": int(a < b)}
    return [results[name]] if name in results else [a * b, 0] if "mult" in name else list(divmod(a, b))


@pytest.mark.parametrize("name", ["add", "sub", "sllv", "sltu", "mult", "multu", "div", "divu"])
@pytest.mark.parametrize("original", [False, True])
def test_a_run_notes_exactly_the_values_that_differ(name, original):
    rng = Random(name)
    pairs = [[rng.choice([rng.choice(EDGES), rng.randint(-(2**31), 2**31 - 1)]) for _ in "ab"] for _ in range(50)]
    # With every register in use, some operands live in floating-point registers.
    lines = [f"or ${number}, $0, $0" for number in range(1, 29)]
    pairs = [
        (a, b or 1) for a, b in [*pairs, (-(2**31), -1), (-1, -(2**31)), (2**31 - 1, 1), (-(2**31), 1), (-3, 4), (2, 3)]
    ]
    expected = {}
    for place, (a, b) in enumerate(pairs):
        x, y = (f"${1 + (2 * place + each) % 28}" for each in range(2))
        lines += [f"ori {x}, $0, {a}", f"ori {y}, $0, {b}"]
        readers = [f"{name} $30, {x}, {y}"]
        if name.startswith(("mult", "div")):
            lines.append(f"{name} {x}, {y}")
            readers = ["mflo $30", "mfhi $30"]
        for reader, theirs in zip(readers, in_misasim(name, a, b), strict=True):
            expected[len(lines)] = theirs
            lines += [reader, f"sw $30, {4 * len(lines)}($0)"]
    program = program_of("\n".join([*lines, "jr $31"]), original)
    machine, reference = Machine(program, {}, watching=Watching.VALUES), Reference(program, {}, original=original)
    assert machine.advance(10_000).kind == reference.run(10_000) == ""
    noted = {each.reader: found.message for each in machine.sightings() if (found := departure_at(program, each))}
    differing = {index for index, theirs in expected.items() if theirs != reference.memory[4 * index]}
    assert set(noted) == differing
    assert bool(differing) != (original and name == "sltu")
    assert not original or all(not -(2**31) <= expected[index] < 2**31 for index in differing)
    assert all(f"gives {machine.word(4 * at)} here, but {expected[at]} " in noted[at] for at in noted)
