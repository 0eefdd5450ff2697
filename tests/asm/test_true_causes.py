"""A fault's message names its cause, and the code that it offers mends it."""

import re

import pytest

from asm.flow.control import may_lose_return_address
from asm.machine.machine import Machine
from asm.machine.monitors import Watching
from harness.model.settings import Keep
from tests.asm.test_machine import program_of
from tests.harness.grading_support import part_of
from tests.support import FIXTURES, ROOT

CASES = FIXTURES / "cases" / "assembly"
SHORT = "[limits]\nexecuted_instructions = 200000"


def faults_of(source, **settings):
    return part_of("P1-2.asm", source.replace("; ", "\n"), SHORT, **settings).trials[0].faults


def lost(jal, jr, link="$31"):
    return f"the jal on line {jal} overwrote {link}, so the jr on line {jr} went back"


def mended(source, message):
    """Follows the tip to the letter."""
    lines = source.replace("; ", "\n").split("\n")
    jal, jr = (int(re.search(rf"the {name} on line (\d+)", message)[1]) - 1 for name in ("jal", "jr"))
    lines[jr] = re.sub(r"jr +\$\w+", re.search(r"with (jr \$\d+)\.$", message)[1], lines[jr])
    if found := re.search(r"Make (.*) the first instruction of the routine that starts on line (\d+)", message):
        label, colon, rest = lines[int(found[2]) - 1].rpartition(":")
        lines[int(found[2]) - 1] = f"{label}{colon} {found[1]}\n{rest}"
    elif found := re.search(r"put (.*) and (.*) before it, and (.*) and (.*) after it", message):
        lines[jal] = "\n".join([found[1], found[2], lines[jal], found[3], found[4]])
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("name", "jal", "jr", "kinds_when_mended"),
    [
        ("return-lost", 3, 4, ["unfinished"]),
        ("return-lost-nested", 6, 9, ["unfinished"]),
        ("return-lost-at-the-end", 71, 46, []),
    ],
)
def test_a_lost_return_address_names_the_jal_and_the_jr_and_its_tip_mends_it(name, jal, jr, kinds_when_mended):
    source = (CASES / f"{name}.asm").read_text()
    trials = part_of("P1-2.asm", source, SHORT, trials=3).trials
    fault = trials[0].faults[-1]
    assert (fault.kind, fault.line) == ("step-limit", jr)
    link = "$ra" if "$ra" in source else "$31"
    assert lost(jal, jr, link) in fault.text
    assert all(f"overwrote {link}" in trial.faults[-1].text for trial in trials)
    assert "Look for a loop" not in fault.text
    assert [each.kind for each in faults_of(mended(source, fault.text))] == kinds_when_mended


START = "add $20, $31, $0; swi 567; addi $5, $0, 2; jal F; jr $20; "
RETURN = "; G: jr $31"


@pytest.mark.parametrize("keep", [Keep.ALL_FAULTS, Keep.WHOLE_TRIALS])
@pytest.mark.parametrize(
    ("source", "kind", "jal", "jr"),
    [
        (START + "F: addi $6, $0, 0; jal G; div $1, $5; addi $5, $5, -1; jr $31" + RETURN, "divide-by-zero", 7, 10),
        (START + "F: addi $29, $29, -4; sw $5, 0($29); jal G; lw $5, 0($29); addi $29, $29, 4; jr $31" + RETURN,
         "undefined-memory", 8, 11),
        (START + "F: beq $5, $0, E; addi $5, $5, -1; jal F; E: jr $31", "step-limit", 8, 9),
        (START + "F: addi $6, $0, 0; jal G; add $21, $31, $0; jr $21" + RETURN, "step-limit", 7, 9),
    ],
    ids=["another fault", "popped twice", "recursive", "saved too late"],
)  # fmt: skip
def test_a_lost_return_address_is_named_whichever_fault_results(source, kind, jal, jr, keep):
    (fault,) = faults_of(source, keep=keep)
    assert fault.kind == kind
    assert lost(jal, jr) in fault.text
    assert [each.kind for each in faults_of(mended(source, fault.text))] == ["unfinished"]


def test_a_lost_return_address_is_named_when_it_only_repeats_a_move():
    move = "addi $2, $0, 0; addi $3, $0, 1; swi 568"
    faults = faults_of(START + f"F: jal G; {move}; addi $5, $5, -1; beq $5, $0, E; jr $31; E: jr $20" + RETURN)
    assert [fault.kind for fault in faults if lost(6, 12) in fault.text] == ["overwrite"]


@pytest.mark.parametrize(
    "body",
    [
        "F: beq $5, $0, E; addi $5, $5, -1; addi $29, $29, -4; sw $31, 0($29); jal F; lw $31, 0($29); "
        "addi $29, $29, 4; E: jr $31",
        "F: add $21, $31, $0; jal L; L: addi $5, $5, -1; beq $5, $0, E; jr $31; E: jr $21",
        "F: add $21, $31, $0; jal G; L: addi $6, $0, L; addi $5, $5, -1; beq $5, $0, E; jr $6; E: jr $21" + RETURN,
    ],
    ids=["recursion", "jal to learn an address", "jump to a label after a jal"],
)
def test_returns_that_are_meant_are_not_called_lost(body):
    machine = Machine(
        program_of((START + body).replace("swi 567; ", "").replace("; ", "\n")), {}, watching=Watching.RETURNS
    )
    assert (machine.advance(1000).kind, machine.stray_return()) == ("", None)


@pytest.mark.parametrize("name", ["baseline.asm", "tuned.asm"])
def test_the_trials_of_a_solver_that_keeps_its_return_addresses_are_not_watched(name):
    assert not may_lose_return_address(program_of((ROOT / "solvers" / name).read_text()))


def test_a_byte_past_the_data_is_blamed_on_the_index():
    (fault,) = part_of(CASES / "byte-past-the-data.asm").trials[0].faults
    assert "outside the data (5000 to 5007)" in fault.text
    assert fault.text.endswith("Check the index's range.")


@pytest.mark.parametrize(
    ("access", "statement", "tip"),
    [
        ("lbu $6, A($5)", "outside the data", "Check the index"),
        ("sb $0, A($6)", "outside A", "Check the index"),
        ("sb $0, 0($7)", "outside the data", "Check the index"),
        ("sb $0, B($0)", "never written", "define that word first"),
        ("sb $0, -1($29)", "never written", "define that word first"),
        ("lw $6, -4($29)", "never written", "from the stack"),
    ],
)
def test_an_undefined_word_is_explained_by_where_it_lies(access, statement, tip):
    setup = ".data; A: .word 0; B: .alloc 2; .text; addi $5, $0, -1; addi $6, $0, 4; addi $7, $0, 5012"
    halt = Machine(program_of(f"{setup}; {access}; jr $31".replace("; ", "\n")), {}).advance(10)
    assert statement in halt.message
    assert tip in halt.tip


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("addi $5, $5, 1; jr $31", "only this line writes it, and it reads the old value first"),
        ("addi $5, $5, 1; sll $5, $5, 1; jr $31", "every line that writes it reads the old value first"),
        ("addi $5, $5, 1; addi $5, $0, 1; jr $31", "line 2 writes it, but had not run yet"),
        ("jr $20", "no line writes it"),
    ],
)
def test_a_register_without_a_value_gets_its_cause_and_code_that_mends_it(source, why):
    source = source.replace("; ", "\n")
    halt = Machine(program_of(source), {}).advance(10)
    assert why in halt.message
    code = re.search(r"with (add.*)\.", halt.tip)[1]
    assert Machine(program_of(f"{code}\n{source}"), {}).advance(10).kind == ""
