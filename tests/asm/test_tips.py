"""Each tip is applied, built under MiSaSiM's rules and run, and compared with what its statement means."""

import operator
from itertools import product
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from asm.machine.machine import Machine
from asm.misasim.assembler import assemble
from asm.misasim.dialect import OPERATIONS
from asm.misasim.syntax import REGISTER_NAMES
from asm.misasim.tips.meanings import MEANINGS
from tests.asm.fixing import fixed
from tests.asm.mars import DIVIDING
from tests.asm.reference import COMPUTE, Reference, unsigned, wrap

ROOT = Path(__file__).parents[2]
EDGES = [0, 1, -1, 2, -2, 3, 7, -7, 8, -8, 9, 10, 31, 32, 65, 32767, 32768, -32768, -32769, 40000, 65535, 65536, 100000]
EDGES += [2**31 - 1, 2**31 - 2, -(2**31), 1 - 2**31]
WORDS = st.sampled_from(EDGES) | st.integers(-(2**31), 2**31 - 1)
TABLE = 5000
RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "gt", "le", "ge")}
RELATIONS |= {
    f"{name}u": lambda a, b, name=name: RELATIONS[name](unsigned(a), unsigned(b)) for name in ("lt", "gt", "le", "ge")
}
BINARY = COMPUTE | {f"s{name}": holds for name, holds in RELATIONS.items()}
BINARY |= dict.fromkeys(["mul", "mulu", "muli", "mult", "multu"], operator.mul)
BINARY |= {"subi": operator.sub, "subiu": operator.sub, "nori": COMPUTE["nor"]}
DIVISIONS = dict.fromkeys(["div", "divi"], DIVIDING["div"]) | dict.fromkeys(["rem", "mod"], DIVIDING["rem"])
DIVISIONS |= {"divu": lambda a, b: unsigned(a) // unsigned(b), "remu": lambda a, b: unsigned(a) % unsigned(b)}
BINARY |= DIVISIONS
UNARY = dict.fromkeys(["li", "la", "move", "mov"], operator.pos) | dict.fromkeys(["neg", "negu"], operator.neg)
UNARY |= {"not": operator.invert, "abs": abs, "lui": lambda a: a << 16}


def character(value):
    return r"'\''" if chr(value) == "'" else repr(chr(value))


def spellings(value):
    """Of a constant, with the value. Four hex digits are left out: in addi they stand for a negative number."""
    texts = [str(value), f"0x{unsigned(value):08X}", *([character(value)] if 32 <= value < 127 else [])]
    return st.sampled_from(texts).map(lambda text: (text, lambda registers: value))


def register_operand(number):
    texts = st.sampled_from([f"${number}", f"${REGISTER_NAMES[number]}"])
    return texts.map(lambda text: (text, lambda registers: registers[number]))


OPERAND = st.one_of(
    st.sampled_from([8, 9, 24, 0]).flatmap(register_operand),
    st.sampled_from([8, 9]).flatmap(register_operand),
    WORDS.flatmap(spellings),
    st.sampled_from([*EDGES, *b"#,: ;'("]).flatmap(spellings),
    st.just(("Table", lambda registers: TABLE)),
)
STATES = st.lists(st.fixed_dictionaries({0: st.just(0), 8: WORDS, 9: WORDS, 24: WORDS}), min_size=1, max_size=2)


def around(statement):
    return f".data\nTable: .word 11, 22, 33, 44\n.text\n{statement}\njr $31\nThere: jr $31\nadd $8, $9, $24\n"


def offered(statement):
    """The lines of code in the tip, which are also those of its fix."""
    [remark] = assemble(around(statement)).remarks
    [fix] = remark.fixes
    assert fix.code.replace("\n", "  then  ") in remark.tip
    return fix.code.splitlines()


def mended(statement):
    """None if no tip rewrites the statement."""
    source = around(statement)
    strict = not statement.startswith(("divu", "remu"))
    remarks = assemble(source, strict).remarks
    if not any(fix.at.column == 1 for remark in remarks for fix in remark.fixes):
        return None
    program, left = assemble(fixed(source, remarks), strict)
    assert program and not left
    return program


def run(program, registers):
    machine = Reference(
        program, {}, original=all(each.operation.native not in ("sltu", "divu") for each in program.instructions)
    )
    machine.registers |= registers
    assert machine.run(20) == ""
    return machine


def needs_a_tip(statement):
    return any(each.kind == "error" and "register name" not in each.message for each in remarks_of(statement))


def remarks_of(statement):
    return assemble(around(statement), strict=True).remarks


def states_near(states, *operands):
    """Comparisons go wrong next to their constant."""
    constants = {value(states[0]) for _, value in operands}
    return states + [states[0] | dict.fromkeys([8, 9], wrap(each + step)) for each in constants for step in (-1, 0, 1)]


def names_a_register_without_its_dollar(name, first):
    return first[0] in ("8", "9", "24", "31") and (name.endswith(("i", "iu")) or name in ("sll", "srl", "sra"))


@settings(max_examples=500)
@given(st.sampled_from(sorted(BINARY | UNARY)), OPERAND, OPERAND, STATES)
def test_a_tip_computes_what_its_statement_means_and_changes_nothing_else(name, first, second, states):
    operands = [first] if name in UNARY else [first, second]
    statement = f"{name} $8, {', '.join(text for text, _ in operands)}"
    assume(needs_a_tip(statement) and not names_a_register_without_its_dollar(name, first))
    assume(name not in DIVISIONS or second[1](states[0]))
    program = mended(statement)
    if not program:
        # Real instructions whose only fault is in how one operand is spelt.
        assert (name, first[0]) == ("lui", "Table") or (name == "sltiu" and "0x" in second[0])
        return
    for state in states_near(states, *operands):
        values = [value(state) for _, value in operands]
        if name not in DIVISIONS or values[1]:
            after = run(program, state).registers
            assert {number: after[number] for number in state} == state | {8: wrap((BINARY | UNARY)[name](*values))}


@settings(max_examples=250)
@given(st.sampled_from(sorted(RELATIONS)), OPERAND, OPERAND, st.booleans(), STATES)
def test_a_tip_branches_when_its_statement_would(relation, first, second, with_zero, states):
    statement = f"b{relation} {first[0]}, {second[0]}, There"
    if with_zero and not relation.endswith("u"):
        statement, second = f"b{relation}z {first[0]}, There", ("0", lambda registers: 0)
    assume(needs_a_tip(statement))
    program = mended(statement)
    for state in states_near(states, first, second):
        machine = run(program, state)
        assert machine.executions[-2] == RELATIONS[relation](first[1](state), second[1](state))
        assert state.items() <= machine.registers.items()


@pytest.mark.parametrize(
    "address",
    ["Table+8", "5008", "$9+5004", "$9(Table+4)", "8(Table)", "Table+4($9)", "$9($24)", "4[$24]", "4(t8)", "$24, 4"],
)
def test_a_tip_reaches_the_address_that_was_meant(address):
    state = {8: 77, 9: 4, 24: TABLE + 4}
    assert run(mended(f"lw $8, {address}"), state).registers[8] == 33
    assert run(mended(f"lb $9, {address}"), state).registers[9] == 33
    assert run(mended(f"la $9, {address}"), state).registers[9] == TABLE + 8
    for stored, value in (("$8", 77), ("-5", -5), ("0", 0), ("'A'", 65)):
        machine = run(mended(f"sw {stored}, {address}"), state)
        assert list(machine.memory.values()) == [11, 22, value, 44]
        assert state.items() <= machine.registers.items()


@pytest.mark.parametrize("name", ["mul", "div", "divu", "rem", "remu"])
def test_each_shortcut_for_a_product_or_a_quotient_gives_the_long_ways_result(name):
    for constant, order, register in product([1, -1, -2, 3, -3, 7, 8, -8, -(2**31)], (1, -1), (8, 9)):
        program = mended(f"{name} $8, {', '.join([f'${register}', str(constant)][::order])}")
        for value in filter(None, EDGES):
            assert run(program, {register: value}).registers[8] == wrap(BINARY[name](*[value, constant][::order]))


def single_instructions(constant):
    immediates = {wrap(each) for each in (constant, constant + 1, constant - 1, -constant, ~constant, *range(-1, 32))}
    for name, compute in COMPUTE.items():
        if OPERATIONS[name].operands == "dss":
            yield from (lambda x, f=compute, a=a, b=b: f(a * x, b * x) for a, b in product((0, 1), repeat=2))
        elif name != "sltiu":
            held = [each for each in immediates if name not in ("addi", "slti") or -32768 <= each < 32768]
            yield from (lambda x, f=compute, a=a, b=b: f(a * x, b) for a, b in product((0, 1), held))


@pytest.mark.parametrize("name", ["sub", "nor", "mul", "div", "remu", "srlv", *(f"s{each}" for each in RELATIONS)])
def test_a_tip_of_several_instructions_is_never_one_that_a_single_instruction_could_replace(name):
    inputs = sorted({wrap(edge + step) for edge in EDGES for step in (-1, 0, 1)} - {0} | {0x5A5A5A5A}, key=hash)
    inputs += [] if name in DIVISIONS else [0]
    for constant, order in product([1, -1, 2, 8, 40000, 2**31 - 1, -(2**31)], (1, -1)):
        statement = f"{name} $8, {', '.join(['$9', str(constant)][::order])}"
        if len(offered(statement)) > 1:
            wanted = [(x, wrap(BINARY[name](*[x, constant][::order]))) for x in inputs]
            assert not any(all(wrap(one(x)) == y for x, y in wanted) for one in single_instructions(constant)), (
                statement
            )


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("li $8, 40000", "ori $8, $0, 40000"),
        ("li $8, -100000", "addiu $8, $0, -100000"),
        ("li $8, 0xFFFFFFFF", "addi $8, $0, -1"),
        ("li 5, $8", "addi $8, $0, 5"),
        ("add $8, $8, 40000", "addiu $8, $8, 40000"),
        ("and $8, $8, 0xFFFFFFF0", "andi $8, $8, -16"),
        ("addi $8, $0, '#'", "addi $8, $0, 35"),
        ("addi $8, $0, '\\n'", "addi $8, $0, 10"),
        ("ori $8, $8, 0b101", "ori $8, $8, 5"),
        ("addi t1, t1, 0xFFFF", "addi $9, $9, -1"),
        ("addi 8, 8, 1", "addi $8, $8, 1"),
        ("addi $8, 9, 1", "addi $8, $9, 1"),
        ("add r8, $r9, R24", "add $8, $9, $24"),
        ("addi $8, 1", "addi $8, $8, 1"),
        ("neg $8", "sub $8, $0, $8"),
        ("sll $8, $8, $9", "sllv $8, $8, $9"),
        ("mul $8, $9, 7", "sll $8, $9, 3; sub $8, $8, $9"),
        ("mul $8, $9, 11", "addi $8, $0, 11; mult $9, $8; mflo $8"),
        ("mult $9, 8", "addi $23, $0, 8; mult $9, $23"),
        ("sub $8, 5, $8", "sub $8, $0, $8; addi $8, $8, 5"),
        ("seq $8, $9, 0", "slt $23, $9, $0; slti $8, $9, 1; xor $8, $8, $23"),
        ("sltiu $8, $9, 8", "srl $8, $9, 3; slti $8, $8, 1"),
        ("movn $8, $9, $24", "beq $24, $0, 1; add $8, $9, $0"),
        ("bltu $8, 64, There", "srl $23, $8, 6; beq $23, $0, There"),
        ("bgtu $8, 0, There", "bne $8, $0, There"),
        ("beq $8, 0, There", "beq $8, $0, There"),
        ("bne There, $8, $9", "bne $8, $9, There"),
        ("blt $8, $9, -3", "slt $23, $8, $9; bne $23, $0, -4"),
        ("lw t0, ($9)", "lw $8, 0($9)"),
        ("lw Table($9), $8", "lw $8, Table($9)"),
        ("jr There", "j There"),
        ("jr 31", "jr $31"),
        ("j ra", "jr $31"),
        ("j $9", "jr $9"),
        ("ret", "jr $31"),
        ("b There", "j There"),
        ("jmp There", "j There"),
        ("call There", "jal There"),
        ("bal There", "jal There"),
        ("jalr There", "jal There"),
        ("clear $8", "addi $8, $0, 0"),
        ("inc $8", "addi $8, $8, 1"),
        ("dec $8", "addi $8, $8, -1"),
        ("mflo t0", "mflo $8"),
        ("mfhi t0", "mfhi $8"),
        ("move $8, $8", ""),
        (".space 10", ".alloc 3"),
    ],
)
def test_a_tip_offers_the_shortest_code(statement, code):
    assert "; ".join(offered(statement)) == code
    assert mended(statement)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("li $0, 5", "$0 cannot be written"),
        ("li $8, 99999999999", "does not fit"),
        ("li $8", "li takes a register for the result, then a number"),
        ("rem $8, $9, 0", "divides by zero"),
        ("divu $8, $9, 3", "no unsigned division"),
        ("blt $8, $9, Ther", "did you mean 'There'"),
        ("blt $8, $9, $24", "goes to a label"),
        ("add $8, $9, #5", "# starts a comment"),
        ("addi $8, $9", "then a number"),
        ("addi $8, $0, a1", "label 'a1' is not defined"),
        ("lw $8, a1($9)", "label 'a1' is not defined"),
        ("j s1", "label 's1' is not defined"),
        ("lw $8, Table(4)", "offset($register)"),
        ("jalr $8", "only a label can be called"),
        ("la $8, There", "There defined above this line"),
        ("Here: move $8, $8", "move its label"),
        ("abs add $8, $8, $8", "needs a colon"),
    ],
)
def test_a_tip_offers_no_code_where_none_would_be_right(statement, words):
    [remark] = remarks_of(statement)
    assert not remark.fixes and words in f"{remark.message}; {remark.tip}"


@settings(max_examples=300)
@given(
    st.sampled_from(sorted(MEANINGS)),
    st.lists(st.sampled_from(["$8", "t1", "$0", "8", "-4", "'A'", "Table", "There", "4($9)", "X", "+"]), max_size=4),
)
def test_whatever_the_operands_the_code_in_a_tip_assembles(name, operands):
    statement = f"{name} {', '.join(operands)}"
    if mended(statement) is None:
        assert not any("write: " in remark.tip for remark in remarks_of(statement))


@pytest.mark.parametrize("name", ["div", "rem"])
@pytest.mark.parametrize("operands", ["$9, $24", "$8, $9", "$9, $8"])
def test_a_tip_for_a_division_of_registers_rounds_toward_zero(name, operands):
    program = mended(f"{name} $8, {operands}")
    for values in product(EDGES, filter(None, EDGES)):
        state = dict(zip((int(each[1:]) for each in operands.split(", ")), values, strict=True))
        assert run(program, state).registers[8] == wrap(BINARY[name](*values))


def test_a_longer_unsigned_branch_back_by_a_number_still_reaches_its_statement():
    source = "addi $8, $0, 0\naddi $9, $0, -2\naddi $8, $8, -1\nbgeu $8, $9, -2\njr $31\n"
    program = assemble(fixed(source, assemble(source, strict=True).remarks), strict=True).program
    assert run(program, {}).registers[8] == -3


def test_space_becomes_alloc_by_a_quick_fix_only_where_nothing_could_read_its_zeros():
    [remark] = assemble(".data\nA: .space 8\n.text\nlw $8, A($0)\njr $31\n").remarks
    assert not remark.fixes and "stored before it is read" in remark.tip


def test_a_spare_register_is_one_that_the_program_never_names():
    def tip(unused):
        uses = "".join(f"jr ${REGISTER_NAMES[number]}\n" for number in range(5, 32) if number not in unused)
        return assemble(f"L: blt $1, $2, L  # $13\n{uses}").remarks[0].tip

    assert "slt $13, $1, $2" in tip([13])
    assert "leaves none unused" in tip([])


def test_a_file_of_common_mistakes_builds_once_every_tip_is_applied():
    source = (ROOT / "fixtures/cases/assembly/tips.asm").read_text()
    remarks = assemble(source).remarks
    assert [each.at.line for each in remarks] == list(range(1, 20))
    program, left = assemble(fixed(source, remarks), strict=True)
    assert (len(program.instructions), left) == (37, [])


def test_mended_code_runs_on_the_real_machine():
    source = "li $8, -100000\nabs $8, $8\nli $9, 0\nL: inc $9\nsub $8, $8, 40000\nbgt $8, 7, L\nmul $9, $9, 11\nret"
    machine = Machine(assemble(fixed(source, assemble(source).remarks), strict=True).program, {})
    assert not machine.advance(100).kind
    assert (machine.register(8), machine.register(9)) == (-20000, 33)
