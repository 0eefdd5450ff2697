"""Real code that runs once, and tells the guest's processor that only the translation can be executed.

Unicorn checks each store to a page that the processor could execute, in case it changes code, and that makes a store
ten times as slow. Every address still stands for itself.
"""

from asm.machine import layout
from asm.machine.encoder import ZERO, Code
from asm.machine.layout import A, B, C

# Registers of the system coprocessor, each as its number and selector.
_INDEX, _EVEN_PAGE, _ODD_PAGE, _PAGE_MASK, _PAGE_GRAIN, _ADDRESS, _STATUS = (
    (0, 0), (2, 0), (3, 0), (5, 0), (5, 1), (10, 0), (12, 0),
)  # fmt: skip
# An entry of the TLB maps two pages of 64 MiB, and sixteen cover the addresses below 2 GiB.
_ENTRY_BITS, _ENTRIES, _MASK_OF_64_MIB = 27, 16, 0x07FF_E000
# A page's word holds its address shifted right by this, and these flags: global, valid, writable and uncached.
_PAGE_SHIFT, _USABLE = 6, 0b010_111
# In a page's word it forbids execution, and in the page grain it lets that be said.
_NO_EXECUTION = 1 << 30
# Without the error level, in which the processor starts and ignores the TLB.
_ONLY_FLOATS_ENABLED = 1 << 29


def paging_code(origin: int) -> bytes:
    code = Code(origin)
    for register, value in ((_PAGE_GRAIN, _NO_EXECUTION), (_PAGE_MASK, _MASK_OF_64_MIB)):
        code.constant(B, value)
        code.to_system(register, B)
    code.constant(A, _ENTRIES)
    code.label("entry")
    code.immediate("addiu", A, A, -1)
    code.to_system(_INDEX, A)
    code.shift("sll", B, A, _ENTRY_BITS)
    code.to_system(_ADDRESS, B)
    code.shift("srl", B, B, _PAGE_SHIFT)
    code.immediate("ori", B, B, _USABLE)
    code.constant(C, layout.CODE >> _ENTRY_BITS)
    with code.unless("beq", A, C):
        code.compute_with("or", B, B, _NO_EXECUTION, C)
    code.to_system(_EVEN_PAGE, B)
    code.compute_with("or", B, B, 1 << _ENTRY_BITS - 1 - _PAGE_SHIFT, C)
    code.to_system(_ODD_PAGE, B)
    code.write_tlb_entry()
    code.branch("bne", A, ZERO, "entry")
    code.constant(B, _ONLY_FLOATS_ENABLED)
    code.to_system(_STATUS, B)
    code.halt()
    return code.to_bytes()
