"""The dialects of MARS and SPIM: one language, with each tool's memory, start and end."""

from asm.dialect import Dialect, Syntax
from asm.misasim import syntax
from asm.standard.rows import LINK, OPERATIONS

_MIB = 1 << 20
_GLOBAL_POINTER = (28, 0x10008000)

MARS = Dialect(
    "mars",
    Syntax(
        syntax.parse, syntax.without_comment, syntax.number, syntax.register, syntax.register_names, syntax.with_names
    ),
    OPERATIONS,
    {},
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
    assembler_register=1,
    is_standard=True,
    data_bottom=0x10000000,
    heap_start=0x10040000,
    data_bytes=4 * _MIB,
    stack_bytes=4 * _MIB,
    first_registers=(_GLOBAL_POINTER,),
    may_run_off=True,
)

SPIM = MARS._replace(
    name="spim",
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
