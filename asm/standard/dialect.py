"""The dialects of MARS and SPIM: one language, with each tool's memory, start and end."""

from asm.dialect import Dialect, Syntax
from asm.standard import syntax
from asm.standard.forms import PSEUDO_INSTRUCTIONS
from asm.standard.rows import LINK, OPERATIONS
from asm.standard.tips import DEVICES

_MIB = 1 << 20
_GLOBAL_POINTER = (28, 0x10008000)

# The form and the help of each.
DIRECTIVES = {
    ".data": (".data", "What follows is data, from address 0x10010000 unless an address is given."),
    ".text": (".text", "What follows is code. The program starts at main, or else at its first instruction."),
    ".word": (".word N, ...", "Defines an aligned word for each number or label. N:Count repeats a value."),
    ".half": (".half N, ...", "Defines an aligned half word for each number."),
    ".byte": (".byte N, ...", "Defines a byte for each number or character."),
    ".float": (".float X, ...", "Defines an aligned number in single precision for each value."),
    ".double": (".double X, ...", "Defines an aligned number in double precision for each value."),
    ".ascii": ('.ascii "text"', "Defines the bytes of a string, with nothing to end it."),
    ".asciiz": ('.asciiz "text"', "Defines the bytes of a string, and a 0 to end it."),
    ".space": (".space N", "Reserves N bytes, which start as 0. It does not align them."),
    ".align": (".align N", "Moves to the next multiple of 2 to the N. With 0, data is unaligned until the next .data."),
    ".globl": (".globl Label", "Lets the program's other files use the label."),
    ".extern": (".extern Label N", "Reserves N bytes that all the program's files share."),
    ".eqv": (".eqv NAME text", "From here on, NAME stands for the text."),
    ".macro": (".macro name (%a, ...)", "Starts a macro. Each call gets a copy of its lines, with labels of its own."),
    ".end_macro": (".end_macro", "Ends a macro."),
    ".include": ('.include "file"', "Puts the lines of a file from the program's own folder here."),
}

MARS = Dialect(
    "mars",
    Syntax(
        syntax.parse, syntax.without_comment, syntax.number, syntax.register, syntax.register_names, syntax.with_names
    ),
    OPERATIONS,
    DIRECTIVES,
    syntax.REGISTER_NAMES,
    stack_pointer=29,
    link=LINK,
    text_start=0x00400000,
    data_start=0x10010000,
    stack_top=0x7FFFEFFC,
    return_address=0x0FFFFFFC,
    spare_registers=(*range(8, 16), 24, 25),
    argument_registers=(4, 5, 6, 7),
    result_register=2,
    saved_registers=(*range(16, 24), 30),
    idioms={
        "nothing": "nop",
        "call": "jal",
        "return": "jr",
        "interrupt": "swi",
        "store word": "sw",
        "shift left": "sll",
        "write Hi and Lo": "mult or div",
        "define": ".word",
        "code": ".text",
        "reserve": ".space",
        "load address": "la",
        "exit": "li $v0, 10 and syscall",
        "copy": "move ${}, ${}",
        "clear": "li ${}, 0",
        **{f"break in {name}": "division by zero" for name in ("div", "divu", "rem", "remu")},
        **{f"break in {name}": "the product does not fit in 32 bits" for name in ("mulo", "mulou")},
    },
    pseudo_instructions=PSEUDO_INSTRUCTIONS,
    assembler_register=1,
    is_standard=True,
    data_bottom=0x10000000,
    heap_start=0x10040000,
    data_bytes=4 * _MIB,
    stack_bytes=4 * _MIB,
    first_registers=(_GLOBAL_POINTER,),
    deferrable_calls=(1, 11),
    devices=DEVICES,
    may_run_off=True,
)

SPIM = MARS._replace(
    name="spim",
    syntax=MARS.syntax._replace(number=syntax.spim_number),
    text_start=0x00400024,
    heap_start=0x10020000,
    data_bytes=_MIB,
    stack_bytes=_MIB // 4,
    # Its start-up code leaves argc, argv, envp and 4 in these.
    first_registers=(_GLOBAL_POINTER, (4, 1), (5, 0x7FFFF000), (6, 0x7FFFF008), (2, 4)),
    may_run_off=False,
    guards_heap=True,
    double_alignment=4,
)
