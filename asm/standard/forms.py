"""Every way to write an instruction, and the real instructions that it stands for: as many as in MARS."""

from collections.abc import Iterator
from typing import NamedTuple

from asm.standard.report import MARS_ONLY, SPIM_ONLY
from asm.standard.rows import OPERATIONS


class Form(NamedTuple):
    """`operands` are words, which `steps` use. Of a mnemonic's forms, the first that fits is the one.

    d, s and t are registers; D, S and U floating-point ones; E, T and V pairs of those; C is a flag; L a label in the
    code; A any address; M an address as one instruction holds it; X a real number. A number is B (0 to 31),
    I (16 bits, signed), P (16 bits, unsigned) or N (any word, or a label).

    Steps are real instructions, or those of `expansion.py`. In them `d+` is the register after d, `N+` is N + 1,
    `-B` is 32 - B, and `over` is the instruction after the next.
    """

    operands: str
    steps: str
    # The only tool that takes it, if the other does not.
    only: str = ""


_Entry = tuple[str, Form]
_WITH_NUMBER = {
    "add": "addi",
    "addu": "addiu",
    "slt": "slti",
    "sltu": "sltiu",
    "and": "andi",
    "or": "ori",
    "xor": "xori",
}
_ALTERNATIVES = {"s": "st", "S": "SU", "T": "TV"}


def _real() -> Iterator[_Entry]:
    for name, row in OPERATIONS.items():
        number = "B" if row.group == "shift" else "P" if row.group in ("logic", "transfer", "jump") else "I"
        letters = {"i": number, "m": "M", "l": "L", "F": "C"}
        words: list[str] = []
        for letter in row.operands:
            words.append(_ALTERNATIVES[letter][1] if letter in words else letters.get(letter, letter))
        operands = " ".join(words)
        yield name, Form(operands, f"{name} {operands}")
        if "C" in words:
            without, only = " ".join(each for each in words if each != "C"), MARS_ONLY if row.merges else ""
            yield name, Form(without, f"{name} {operands.replace('C', 'flag')}", only)
    yield "jalr", Form("s", "jalr $ra s")
    yield "break", Form("", "break 0")


def _arithmetic() -> Iterator[_Entry]:
    yield "add", Form("d s I", "addi d s I")
    for name in ("add", "addu"):
        for written in (name, _WITH_NUMBER[name]):
            yield written, Form("d s N", f"wide N; {name} d s $at")
            yield written, Form("d I", f"{_WITH_NUMBER[name]} d d I", SPIM_ONLY)
            yield written, Form("d N", f"wide N; {name} d d $at", SPIM_ONLY)
    for name, written, load in (("sub", "subi", "load"), ("subu", "subiu", "wide")):
        yield name, Form("d s N", f"{load} N; {name} d s $at")
        yield name, Form("d N", f"{load} N; {name} d d $at", SPIM_ONLY)
        yield written, Form("d s N", f"{load} N; {name} d s $at", MARS_ONLY)
    for name in ("and", "or", "xor", "slt", "sltu"):
        immediate, is_logic = _WITH_NUMBER[name], name in ("and", "or", "xor")
        fits, only = ("P", "") if is_logic else ("I", SPIM_ONLY)
        for source, operands in (("s", "d s"), ("d", "d")):
            for written in (name, immediate):
                yield written, Form(f"{operands} {fits}", f"{immediate} d {source} {fits}", only)
                yield (
                    written,
                    Form(
                        f"{operands} N", f"wide N; {name} d {source} $at", only if written == immediate else SPIM_ONLY
                    ),
                )
    yield "nor", Form("d s N", "load N; nor d s $at", SPIM_ONLY)
    yield "nor", Form("d N", "load N; nor d d $at", SPIM_ONLY)
    yield "mul", Form("d s N", "load N; mul d s $at")
    for name, steps in (
        ("mulu", "multu s t; mflo d"),
        ("mulo", "mult s t; mfhi $at; mflo d; sra d d 31; beq $at d over; break 0; mflo d"),
        ("mulou", "multu s t; mfhi $at; beq $at $0 over; break 0; mflo d"),
    ):
        yield from _with_register_or_number(name, "d s t", steps, MARS_ONLY if name == "mulu" else "")
    for u in ("", "u"):
        for name, move in (("div", "mflo"), ("rem", "mfhi")):
            yield name + u, Form("d s t", f"bne t $0 over; break 0; div{u} s t; {move} d")
            yield name + u, Form("d s N", f"load N; div{u} s $at; {move} d")
    yield "move", Form("d s", "addu d $0 s")
    yield "not", Form("d s", "nor d s $0")
    yield "neg", Form("d s", "sub d $0 s")
    yield "negu", Form("d s", "subu d $0 s")
    yield "abs", Form("d s", "sra $at s 31; xor d $at s; subu d d $at")


def _with_register_or_number(name: str, operands: str, steps: str, only: str = "") -> Iterator[_Entry]:
    """A number in place of t is put in $at first."""
    yield name, Form(operands, steps, only)
    yield name, Form(operands.replace("t", "N"), "load N; " + steps.replace(" t", " $at"), only)


def _shifts() -> Iterator[_Entry]:
    for name in ("sll", "srl", "sra"):
        yield name, Form("d s t", f"{name}v d s t", SPIM_ONLY)
        yield f"{name}v", Form("d s B", f"{name} d s B", SPIM_ONLY)
        yield f"{name}v", Form("d B", f"{name} d d B", SPIM_ONLY)
    for name, ahead, back in (("rol", "sll", "srl"), ("ror", "srl", "sll")):
        yield name, Form("d s t", f"subu $at $0 t; {back}v $at s $at; {ahead}v d s t; or d d $at")
        yield name, Form("d s B", f"{back} $at s -B; {ahead} d s B; or d d $at")


def _comparisons() -> Iterator[_Entry]:
    yield from _with_register_or_number("seq", "d s t", "subu d s t; ori $at $0 1; sltu d d $at")
    yield from _with_register_or_number("sne", "d s t", "subu d s t; sltu d $0 d")
    invert = "ori $at $0 1; subu d $at d"
    for u in ("", "u"):
        yield from _with_register_or_number(f"sgt{u}", "d s t", f"slt{u} d t s")
        yield from _with_register_or_number(f"sge{u}", "d s t", f"slt{u} d s t; {invert}")
        yield from _with_register_or_number(f"sle{u}", "d s t", f"slt{u} d t s; {invert}")
    for kind, pair in (("s", "S U"), ("d", "T V")):
        for name, meant in (("seq", "eq"), ("ngl", "eq"), ("olt", "lt"), ("nge", "lt"), ("ole", "le"), ("ngt", "le")):
            yield f"c.{name}.{kind}", Form(pair, f"c.{meant}.{kind} flag {pair}", SPIM_ONLY)
            yield f"c.{name}.{kind}", Form(f"C {pair}", f"c.{meant}.{kind} C {pair}", SPIM_ONLY)


def _jumps() -> Iterator[_Entry]:
    yield "b", Form("L", "bgez $0 L")
    yield "bal", Form("L", "jal L", SPIM_ONLY)
    for name in ("beq", "bne"):
        yield f"{name}z", Form("s L", f"{name} s $0 L")
        yield name, Form("s N L", f"load N; {name} $at s L")
    yield "bgt", Form("s I L", "load I; slt $at $at s; bne $at $0 L")
    yield "bgt", Form("s N L", "wide N+; slt $at s $at; beq $at $0 L")
    yield "ble", Form("s I L", "at_most s I L")
    yield "ble", Form("s N L", "wide N+; slt $at s $at; bne $at $0 L")
    for u in ("", "u"):
        for name, branch in (("blt", "bne"), ("bge", "beq")):
            yield name + u, Form("s I L", f"slti{u} $at s I; {branch} $at $0 L")
            yield from _with_register_or_number(name + u, "s t L", f"slt{u} $at s t; {branch} $at $0 L")
        for name, branch in (("bgt", "bne"), ("ble", "beq")):
            yield from _with_register_or_number(name + u, "s t L", f"slt{u} $at t s; {branch} $at $0 L")
    yield "j", Form("s", "jr s", SPIM_ONLY)
    yield "jr", Form("L", "j L", SPIM_ONLY)
    yield "jal", Form("s", "jalr $ra s", SPIM_ONLY)
    yield "jal", Form("d s", "jalr d s", SPIM_ONLY)
    yield "jalr", Form("L", "jal L", SPIM_ONLY)


def _transfers() -> Iterator[_Entry]:
    yield "li", Form("d I", "addiu d $0 I")
    yield "li", Form("d P", "ori d $0 P")
    yield "li", Form("d N", "long d N")
    yield "la", Form("d I", "addiu d $0 I")
    yield "la", Form("d P", "ori d $0 P")
    yield "la", Form("d A", "address d A")
    yield "li.s", Form("D X", "single D X", SPIM_ONLY)
    yield "li.d", Form("E X", "double E X", SPIM_ONLY)
    yield "mfc1.d", Form("d T", "mfc1 d T; mfc1 d+ T+")
    yield "mtc1.d", Form("s E", "mtc1 s E; mtc1 s+ E+")
    for name in ("sync", "ssnop"):
        yield name, Form("", "nop", SPIM_ONLY)
    others = {"lwc1": "l.s", "ldc1": "l.d", "swc1": "s.s", "sdc1": "s.d"}
    for name, row in OPERATIONS.items():
        for written in (name, others.get(name)) if row.width else ():
            if written:
                yield written, Form(f"{row.operands[0]} A", f"far {name} {row.operands[0]} A 0")
    # `near` is one instruction if the offset fits in it, and `far` only if there is no offset or no register.
    yield "ld", Form("d A", "near lw d A 0; far lw d+ A 4")
    yield "sd", Form("s A", "near sw s A 0; far sw s+ A 4")
    yield "ulw", Form("d A", "far lwl d A 3; near lwr d A 0")
    yield "usw", Form("s A", "far swl s A 3; near swr s A 0")
    for name, load in (("ulh", "lb"), ("ulhu", "lbu")):
        yield name, Form("d A", f"far {load} d A 1; near lbu $at A 0; sll d d 8; or d d $at")
    down, up = "sll $at s 24; srl s s 8; or s s $at", "srl $at s 24; sll s s 8; or s s $at"
    yield "ush", Form("s A", f"near sb s A 0; {down}; far sb s A 1; {up}")


def _table() -> dict[str, list[Form]]:
    table: dict[str, list[Form]] = {}
    for entries in (_real(), _arithmetic(), _shifts(), _comparisons(), _jumps(), _transfers()):
        for name, form in entries:
            table.setdefault(name, []).append(form)
    return table


FORMS = _table()

_SHOWN = {"d": "$d", "s": "$s", "t": "$t", "C": "Flag", "L": "Label", "A": "Address", "M": "N($t)", "X": "1.5"}
_SHOWN |= (
    dict.fromkeys("DE", "$fd") | dict.fromkeys("ST", "$fs") | dict.fromkeys("UV", "$ft") | dict.fromkeys("BIPN", "N")
)


def shown(name: str, form: Form) -> str:
    return f"{name} {', '.join(_SHOWN[word] for word in form.operands.split())}".rstrip()


def _help() -> dict[str, str]:
    help = {
        "li": "$d = N.",
        "la": "$d = the address itself, not what is stored there.",
        "move": "$d = $s.",
        "not": "$d = $s with every bit inverted.",
        "neg": "$d = -$s. An overflow stops the program.",
        "negu": "$d = -$s. It wraps on overflow.",
        "abs": "$d = the size of $s.",
        "subi": "$d = $s - N. An overflow stops the program.",
        "subiu": "$d = $s - N. It wraps on overflow.",
        "mulu": "$d = the lower word of $s * $t, unsigned.",
        "mulo": "$d = $s * $t. An overflow stops the program.",
        "mulou": "$d = $s * $t, unsigned. An overflow stops the program.",
        "rem": "$d = the remainder of $s / $t, with the sign of $s.",
        "remu": "$d = the remainder of $s / $t, unsigned.",
        "rol": "$d = $s rotated left by $t bits.",
        "ror": "$d = $s rotated right by $t bits.",
        "seq": "$d = 1 if $s = $t, else 0.",
        "sne": "$d = 1 if $s is not $t, else 0.",
        "b": "Goes to Label.",
        "bal": "The same as jal.",
        "beqz": "Goes to Label if $s = 0.",
        "bnez": "Goes to Label if $s is not 0.",
        "li.s": "$fd = the number, in single precision.",
        "li.d": "$fd = the number, in double precision.",
        "l.s": "$fd = the float at the address.",
        "l.d": "$fd = the double at the address.",
        "s.s": "Stores the float in $fs at the address.",
        "s.d": "Stores the double in $fs at the address.",
        "mfc1.d": "$d and the next register = the bits of the double in $fs.",
        "mtc1.d": "The double in $fd = the bits of $s and the next register.",
        "ld": "$d and the next register = the two words at the address.",
        "sd": "Stores $s and the next register in the two words at the address.",
        "ulw": "$d = the word at the address, which need not be aligned.",
        "ulh": "$d = the half word at the address, which need not be aligned, sign-extended.",
        "ulhu": "$d = the half word at the address, which need not be aligned, from 0 to 65535.",
        "usw": "Stores $s at the address, which need not be aligned.",
        "ush": "Stores the lower half of $s at the address, which need not be aligned.",
    }
    for name, sign in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")):
        for u, kind in (("", "signed"), ("u", "unsigned")):
            help[f"b{name}{u}"] = f"Goes to Label if $s {sign} $t as {kind} numbers."
            help[f"s{name}{u}"] = f"$d = 1 if $s {sign} $t as {kind} numbers, else 0."
    return help


_HELP = _help()
PSEUDO_INSTRUCTIONS = {
    name: (shown(name, forms[-1 if name == "la" else 0]), _HELP.get(name, f"The same as {forms[0].steps.split()[0]}."))
    for name, forms in FORMS.items()
    if name not in OPERATIONS
}
