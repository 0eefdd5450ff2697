"""The assembler of standard MIPS: forms, data, macros, files, and what it says of bad input."""

import pickle
import struct
from random import Random

import pytest

from asm.dialect import FLAGS, FLOATS
from asm.dialects import dialect_named, told_once
from asm.misasim.assembler import assemble as assemble_for_misasim
from asm.program import place_of
from asm.standard.assembler import assemble
from asm.standard.dialect import MARS, SPIM
from asm.standard.forms import FORMS
from tests.support import msweep

DATA = 0x10010000
AROUND = ".data\n.space 0x9000\nv: .word 1\n.text\nmain: {}\n"


def built(source, dialect=MARS, **options):
    program, remarks = assemble(source, dialect, **options)
    assert program, remarks
    return program


def errors(source, dialect=MARS, **options):
    program, remarks = assemble(source, dialect, **options)
    assert program is None
    return [each for each in remarks if each.kind == "error"]


def notes(source, dialect):
    program, remarks = assemble(source, dialect)
    assert program, remarks
    return [each.message for each in remarks]


def data_of(lines, dialect=MARS, **options):
    program = built(f".data\n{lines}\n.text\nmain: nop", dialect, **options)
    image = b"".join(struct.pack("<i", program.data.get(at, 0)) for at in range(DATA, program.data_end, 4))
    return image[: program.data_end - DATA], {name: at - DATA for name, at in program.data_labels.items()}


# What MARS 4.5 makes of each.
EXPANSIONS = {
    "li $t0, -5": "addiu",
    "li $t0, 0xffffffff": "addiu",
    "li $t0, 40000": "ori",
    "li $t0, 0x10000": "lui ori",
    "la $t0, v": "lui ori",
    "la $t0, ($t1)": "addi",
    "la $t0, 8($t1)": "ori add",
    "la $t0, -8($t1)": "lui ori add",
    "la $t0, v+4($t1)": "lui ori add",
    "lw $t0, ($t1)": "lw",
    "lw $t0, 8": "lw",
    "lw $t0, v": "lui lw",
    "lw $t0, v+8($t1)": "lui addu lw",
    "l.s $f0, 4($sp)": "lui addu lwc1",
    "lwc1 $f0, 4($sp)": "lwc1",
    "ld $t0, 8($t2)": "lw lui addu lw",
    "ulw $t0, 1($t1)": "lui addu lwl lwr",
    "ulhu $t0, ($t1)": "lbu lbu sll or",
    "add $t0, $t1, 5": "addi",
    "addu $t0, $t1, 5": "lui ori addu",
    "sub $t0, $t1, 5": "addi sub",
    "andi $t0, $t1, -4": "lui ori and",
    "mul $t0, $t1, 5": "addi mul",
    "div $t0, $t1, $t2": "bne break div mflo",
    "remu $t0, $t1, 5": "addi divu mfhi",
    "mulo $t0, $t1, $t2": "mult mfhi mflo sra beq break mflo",
    "seq $t0, $t1, 100000": "lui ori subu ori sltu",
    "blt $t0, 5, main": "slti bne",
    "bgt $t0, 5, main": "addi slt bne",
    "ble $t0, 5, main": "addi slti bne",
    "ble $t0, 100000, main": "lui ori slt bne",
    "rol $t0, $t1, 3": "srl sll or",
    "b main": "bgez",
}


@pytest.mark.parametrize(("line", "names"), EXPANSIONS.items())
def test_a_line_expands_as_in_mars(line, names):
    source = AROUND.format(line)
    assert [each.name for each in built(source).instructions] == names.split()
    assert len(built(source, SPIM).instructions) == len(names.split())
    assert not notes(source, MARS)


def test_every_form_builds_and_keeps_the_next_label_in_place():
    written = {"C": "2", "L": "end", "X": "1.5", "M": "4($t3)", "A": "v+4($t3)", "B": "5", "I": "-5", "P": "40000"}
    written |= {"N": "v", "d": "$t0", "s": "$t1", "t": "$t2"} | dict.fromkeys("DSUETV", "$f2")
    for name, forms in FORMS.items():
        for form in forms:
            line = f"{name} {', '.join(written[word] for word in form.operands.split())}"
            program = built(AROUND.format(f"{line}\nend: nop"))
            assert program.index_at(program.code_labels["end"]) == len(program.instructions) - 1, line


def test_instructions_know_their_operands_and_where_they_come_from():
    program = built(AROUND.format("lw $t0, v\nc.lt.d $f2, $f4\nmtc1 $t1, $f3\njalr $t2\nsc $t3, ($t4)"))
    upper, load, compare, move, call, store = program.instructions
    assert (upper.value << 16) + load.value == program.data_labels["v"] and load.value < 0
    assert [(each.line, each.pseudo, each.part) for each in (upper, load, compare)] == [
        (5, "lw", 0),
        (5, "lw", 1),
        (6, "", 0),
    ]
    assert (compare.writes, sorted(compare.reads)) == ((FLAGS[0],), list(FLOATS[2:6]))
    assert [(each.destination, each.sources) for each in (move, call, store)] == [
        (FLOATS[3], (9,)),
        (31, (10,)),
        (11, (11, 12)),
    ]
    assert pickle.loads(pickle.dumps(program)) == program


@pytest.mark.parametrize(
    ("lines", "image", "labels"),
    [
        ("a: .byte 1\nb:\nc: .word -2", b"\1\0\0\0\xfe\xff\xff\xff", {"a": 0, "b": 4, "c": 4}),
        (".byte 1\n.align 0\na: .half 0x0302", b"\1\2\3", {"a": 1}),
        (".byte 1\na: .align 2\n.space 2\nb: .byte '#', ','", b"\1\0\0\0\0\0#,", {"a": 4, "b": 6}),
        ("a: .byte 7:3, 1 -2\n4:2", b"\7\7\7\1\xfe\4\4", {"a": 0}),
        ('.ascii "a#;", "b"\n.asciiz "\\n\\"" # "', b'a#;b\n"\0', {}),
        ("a: .word b\nb: .half 1", struct.pack("<ih", DATA + 4, 1), {"a": 0, "b": 4}),
        (".float -1.5e-1\n.double 5000000000", struct.pack("<f4xd", -0.15, 5e9), {}),
        (".float 1e50", struct.pack("<f", float("inf")), {}),
        (".byte N, M\nN = 3\nM = 1 + N * 4 - 6 / 2\n.space 1+1", b"\3\x0a\0\0", {}),
    ],
)
def test_data_is_laid_out(lines, image, labels):
    assert data_of(lines) == (image, labels)


def test_the_tools_read_numbers_and_escapes_differently():
    lines = '.byte 010\n.ascii "\\\\n\\r"'
    assert data_of(lines, MARS)[0] == b"\x08\\n\r"
    assert data_of(lines, SPIM)[0] == b"\x0a\\\n\\r"


def test_given_words_replace_values_and_keep_reserved_room():
    lines = "a: .word 1, 2, 3\nb: .space 12\nc: .word 0:2\nd: .word 4\ne: .word 5"
    image, labels = data_of(lines, given={"a": [9], "b": [8], "c": [7]}, room={"d": 2})
    assert struct.unpack("<9i", image) == (9, 8, 0, 0, 7, 0, 4, 0, 5)
    assert labels == {"a": 0, "b": 4, "c": 16, "d": 24, "e": 32}


def test_reserved_space_holds_no_words():
    assert built(".data\n.space 4000000\n.word 7\n.text\nnop").data == {DATA + 4000000: 7}


MACROS = """.eqv COUNTER $t0
.macro say (%text)
.data
text: .asciiz %text
.text
la $a0, text
li $v0, 4
syscall
.end_macro
.macro say %text %times
li COUNTER, %times
again: say (%text)
addi COUNTER, COUNTER, -1
bnez COUNTER, again
.end_macro
"""


def test_macros_have_their_own_labels_and_the_line_of_their_call(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/all.asm").write_text('.include "say.asm"')
    (tmp_path / "lib/say.asm").write_text(MACROS)
    source = '.include "lib/all.asm"\nmain: say("a, b", 2)\nsay "c" 3\n'
    (tmp_path / "main.s").write_text(source)
    assert {each.line for each in built(source, folder=tmp_path).instructions} == {2, 3}
    assert msweep("sim", "main.s", cwd=tmp_path).stdout == "a, ba, bccc"


def test_an_error_in_a_macro_is_said_once_with_its_file_and_call():
    includes = {"m.asm": "\n.macro go\nj nowhere\n.end_macro"}
    assembly = assemble([("main.s", '.include "m.asm"\nmain: go\ngo')], includes=includes)
    (error,) = assembly.remarks
    assert place_of(error.at.line, assembly.files) == ("m.asm", 3)
    assert error.message == "in the macro called on line 2 of main.s: label 'nowhere' is not defined"


def test_a_label_belongs_to_its_file_unless_it_is_shared():
    program = built(
        [("a.s", ".globl f\nmain: nop\nf: j loop\nloop: nop"), ("b.s", ".globl main\nmain: jal f\nloop: j loop")]
    )
    assert [program.target_of(index) for index in (1, 3, 4)] == [2, 1, 4]
    assert program.entry == 3
    (error,) = errors([("a.s", ".globl f\nf: nop"), ("b.s", ".globl f\nf: nop")])
    assert error.message == "label 'f' is already defined on line 2 of a.s"


def test_a_file_that_is_given_and_included_is_built_once():
    assert len(built([("lib.s", ".globl f\nf: nop"), ("a.s", 'main: jal f\n.include "lib.s"')]).instructions) == 2


@pytest.mark.parametrize("name", ["../secret.s", "{}/secret.s", "link.s", "up/secret.s", "..\\secret.s", ".", "a\0"])
def test_include_reads_nothing_outside_the_folder(tmp_path, name):
    own = tmp_path / "own"
    own.mkdir()
    (tmp_path / "secret.s").write_text("main: nop")
    (own / "link.s").symlink_to(tmp_path / "secret.s")
    (own / "up").symlink_to(tmp_path)
    assembly = assemble(f'.include "{name.format(tmp_path)}"', folder=own)
    assert ["in the program's own folder" in each.message for each in assembly.remarks] == [True]
    assert "main: nop" not in assembly.lines


def doubling(first, step):
    return "\n".join([first, *(step.format(n + 1, n) for n in range(40))])


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        (".macro m\nm\n.end_macro\nm", 2, "the macro 'm' calls itself"),
        (".macro m\nn\n.end_macro\n.macro n\nm\n.end_macro\nm", 5, "the macro 'm' calls itself"),
        ('nop\n.include "self.s"', 2, "self.s includes itself"),
        (doubling(".macro m0\n.end_macro", ".macro m{0}\nm{1}\nm{1}\n.end_macro") + "\nm40", 163, "limit of 300,000"),
        (doubling(".eqv a0 1", ".eqv a{0} a{1} a{1}"), 19, "limit of 300,000"),
        (".eqv A A+1\nnop", 1, "cannot stand for itself"),
        (".macro m\nnop", 1, "never ends"),
        (".data\n.space 2000000000", 2, "limit of 4,194,304 bytes"),
        (".data\n.space 0xffffffff", 2, "limit of 4,194,304 bytes"),
        (".data\n.word 1:2000000000", 2, "limit of 4,194,304 bytes"),
        (".data 0x10000000\n.byte 1:3000000\n" * 2, 4, "limit of 4,194,304 bytes"),
        ("nop\n.ktext 0x80000180\nmfc0 $k0, $13\neret", 2, "exception handlers"),
        ("mtc0 $t0, $12", 1, "coprocessor 0"),
        ("lw $t0, 0xffff0004", 1, "memory-mapped devices"),
        (".data 0xffff0000", 1, "memory-mapped devices"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_stops_with_its_line_and_cause(source, line, words):
    (error,) = errors([("self.s", source)])
    assert (error.at.line, words in error.message) == (line, True), error


def test_a_device_that_is_reached_through_a_register_is_refused_too(tmp_path):
    (tmp_path / "a.s").write_text("main: lui $t0, 0xffff\nlw $t1, 4($t0)")
    ran = msweep("sim", "a.s", cwd=tmp_path)
    assert (ran.returncode, "a.s:2" in ran.stderr, "memory-mapped devices" in ran.stderr) == (107, True, True)


def test_too_many_instructions_are_refused():
    (error,) = errors("abs $t0, $t0\n" * 9, max_instructions=10)
    assert (error.at.line, error.message) == (4, "the program has more than the limit of 10 instructions")


@pytest.mark.parametrize(
    ("line", "at", "words", "tip"),
    [
        ("addd $t0, $t1, $t2", "addd", "unknown instruction", "'add'"),
        ("mov $t0, $t1", "mov", "unknown instruction", "write move"),
        ("add $t0, t1, $t2", "t1", "needs a register", "$t1?"),
        ("add $t0, $t1, $to", "$to", "not a register", "$t0?"),
        ("add $t0, $t1, $t2, $t3", "$t3", "takes 3 operands, not 4", "add $d, $s, $t"),
        ("sll $t0, $t1, 32", "32", "from 0 to 31", "sll $d, $s, N"),
        ("add.d $f1, $f2, $f4", "$f1", "even floating-point", "add.d"),
        ("sw $t0, $sp", "$sp", "needs an address", "($sp)"),
        ("li $t0, $t1", "$t1", "whole number", "move"),
        ("li $t0, 0x100000000", "0x100000000", "32 bits", ""),
        ("la $t0, v*2", "v*2", "only a number", ".eqv"),
        ('la $a0, "hi"', '"hi"', "a string", ".asciiz"),
        ("j mian", "mian", "not defined", "'main'"),
        ("j v", "v", "in the data", ".text"),
        ("ld $ra, v", "$ra", "next register", ""),
        ('.asciiz "hi"', ".asciiz", "cannot be in the code", ".data"),
        ('.data\nhi .asciiz "hi"\n.text\nla $a0, hi', "hi", "no colon", "hi:"),
        ('.data\n.asciiz "hi', '"hi', "never closed", "same line"),
        (".data\nnop\nnop", "nop", "cannot be in the data", ".text"),
    ],
)
def test_an_error_points_at_its_cause_with_a_tip(line, at, words, tip):
    source = AROUND.format(line)
    (error,) = errors(source)
    assert source.split("\n")[error.at.line - 1][error.at.column - 1 :].startswith(at)
    assert (error.at.text, words in error.message, tip in error.tip) == (at, True, True), error


@pytest.mark.parametrize(
    ("line", "refuser"),
    [
        *((line, SPIM) for line in ("subi $t0, $t0, 1", "LI $t0, 1", "li $t0, '\\n'", "b: nop", ".eqv A 1\nnop")),
        *((line, MARS) for line in ("addi $t0, 4", "and $t0, $t0, -4", "li.s $f0, 1.0", "j $ra", "move $s8, $0")),
        *((line, MARS) for line in ("lw $t0, v - 4", "N = 4\nnop", "nop; nop", "nop\nw: .word 1", "li $t0, v")),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_only_the_tool_that_refuses_a_form_gets_a_note(line, refuser):
    source = AROUND.format(line)
    (note,) = notes(source, refuser)
    assert note.startswith(f"{refuser.name.upper()} itself refuses")
    assert not notes(source, SPIM if refuser is MARS else MARS)


def test_a_file_in_the_wrong_dialect_is_told_so_once(tmp_path):
    standard = '.data\nhi: .asciiz "hi"\n.text\nmain: la $a0, hi\nli $v0, 4\nsyscall\nli $v0, 10\nsyscall\n'
    for source, name, meant in (
        (standard, "misasim", "mars"),
        (".data\nA: .alloc 2\nB: .alloc 2\n", "spim", "misasim"),
    ):
        (tmp_path / "a.asm").write_text(source)
        for command in ("sim", "asm"):
            ran = msweep(command, "a.asm", "--dialect", name, cwd=tmp_path)
            said = ran.stdout + ran.stderr
            assert (ran.returncode, said.count("error:"), f"--dialect {meant}" in said) == (1, 1, True), said


@pytest.mark.parametrize("source", ["addi $2, $0, 10\nsyscall", "li $2, 1\n" * 5 + "swi 567\nsyscall"])
def test_slips_in_a_file_for_misasim_keep_their_own_tips(source):
    _, remarks = assemble_for_misasim(source)
    assert remarks and told_once(remarks, source, dialect_named("misasim")) == remarks


def test_any_text_gives_a_program_or_an_error():
    pieces = "lw la li add j l.d li.s m N v main v: $t0 $f2 %a 1 -1 1.5 010 'a' \"s\" \" '"
    words = [*MARS.directives, *pieces.split(), *"(),:;=+-*/", *"\n" * 12]
    random = Random(27)
    for _ in range(1500):
        source = random.choice(("", ".data\n", "lw $t0, ", ".data\n.word ")) + " ".join(
            random.choices(words, k=random.randint(1, 9))
        )
        program, remarks = assemble(source)
        assert (program is None) == any(each.kind == "error" for each in remarks), source
        list(MARS.syntax.parse(source.split("\n")))
