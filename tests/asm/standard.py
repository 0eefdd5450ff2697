"""Random programs in standard MIPS, and a plain interpreter of their source. None of it uses msweep's own meanings.

A program prints one line after each statement, so the first line that differs names the statement at fault.
"""

import math
import operator
import struct
from random import Random
from typing import NamedTuple

from tests.asm.mars import RELATIONS, toward_zero
from tests.asm.reference import unsigned, wrap

# A paired load or store takes a register and the next.
REGISTERS = ("$t0", "$t1", "$t2", "$t3")
DOUBLES = ("$f2", "$f4")
SINGLES = ("$f6", "$f7", "$f8")
DATA, DATA_BYTES = 0x10010000, 32
LEAST, MOST = -(2**31), 2**31 - 1
EDGES = (0, 1, -1, 2, 5, -7, 31, 32, 255, 32767, 32768, -32768, -32769, 65535, 65536, 0x12348000, MOST, LEAST)
REALS = (0.0, 1.0, -1.0, 0.1, 2.25, -2.75, 3.0, 1000.125, -123456.0, 0.001)


class Unfit(Exception):
    """The statement would trap, or has no one meaning."""


class Address(NamedTuple):
    text: str
    # From the label `data`.
    offset: int

    def __str__(self):
        return self.text


def fitting(value, least=LEAST, most=MOST):
    if not least <= value <= most:
        raise Unfit
    return value


def quotient(a, b):
    """spim skips the division that overflows, and the same bits when they are unsigned."""
    if b == 0 or (wrap(a), wrap(b)) == (LEAST, -1):
        raise Unfit
    return toward_zero(a, b)


def rotated(value, left):
    bits = f"{unsigned(value):032b}"
    return int(bits[left % 32 :] + bits[: left % 32], 2)


def by_name(meanings):
    return {name: meaning for names, meaning in meanings.items() for name in names.split()}


UNARY = by_name(
    {
        "move li": lambda a: a,
        "neg": lambda a: fitting(-a),
        "negu": operator.neg,
        "not": operator.invert,
        "abs": lambda a: fitting(abs(a)),
        "lui": lambda a: a << 16,
        "clz": lambda a: 32 - unsigned(a).bit_length(),
        "clo": lambda a: 32 - unsigned(~a).bit_length(),
    }
)
BINARY = by_name(
    {
        "add addi": lambda a, b: fitting(a + b),
        "sub subi": lambda a, b: fitting(a - b),
        "addu addiu": operator.add,
        "subu subiu": operator.sub,
        "and andi": operator.and_,
        "or ori": operator.or_,
        "xor xori": operator.xor,
        "nor": lambda a, b: ~(a | b),
        "mul mulu": operator.mul,
        "mulo": lambda a, b: fitting(a * b),
        "mulou": lambda a, b: fitting(unsigned(a) * unsigned(b), 0, 2**32 - 1),
        "div": quotient,
        "divu": lambda a, b: quotient(unsigned(a), unsigned(b)),
        "rem": lambda a, b: a - b * quotient(a, b),
        "remu": lambda a, b: a - b * quotient(unsigned(a), unsigned(b)),
        "sll sllv": lambda a, b: a << b % 32,
        "srl srlv": lambda a, b: unsigned(a) >> b % 32,
        "sra srav": lambda a, b: a >> b % 32,
        "rol": rotated,
        "ror": lambda a, b: rotated(a, -b),
        "slti": RELATIONS["lt"],
        "sltiu": RELATIONS["ltu"],
    }
    | {f"s{name}": holds for name, holds in RELATIONS.items()}
)
# From HI and LO as one number, and the operands, to HI and LO.
WIDE = {
    "mult": lambda _, a, b: a * b,
    "multu": lambda _, a, b: unsigned(a) * unsigned(b),
    "madd": lambda was, a, b: was + a * b,
    "maddu": lambda was, a, b: was + unsigned(a) * unsigned(b),
    "msub": lambda was, a, b: was - a * b,
    "msubu": lambda was, a, b: was - unsigned(a) * unsigned(b),
    "div": lambda _, a, b: BINARY["rem"](a, b) << 32 | unsigned(BINARY["div"](a, b)),
    "divu": lambda _, a, b: BINARY["remu"](a, b) << 32 | unsigned(BINARY["divu"](a, b)),
}
BRANCHES = (
    {f"b{name}": holds for name, holds in RELATIONS.items()}
    | {f"b{name}z": lambda a, name=name: RELATIONS[name](a, 0) for name in ("eq", "ne", "lt", "gt", "le", "ge")}
    | {"bgezal": lambda a: a >= 0, "bltzal": lambda a: a < 0}
    | by_name({"b j jal bal": lambda: True})
)
# The layout of what is moved, for `struct`.
LOADS = by_name({"lb": "b", "lbu": "B", "lh ulh": "h", "lhu ulhu": "H", "lw ulw ll l.s lwc1": "i", "ld l.d ldc1": "ii"})
STORES = by_name({"sb": "B", "sh ush": "H", "sw usw sc s.s swc1": "I", "sd s.d sdc1": "II"})
REAL = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "sqrt": math.sqrt,
    "abs": abs,
    "neg": operator.neg,
    "trunc": math.trunc,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": round,
} | by_name({"mov li cvt": lambda a: a})
COMPARISONS = by_name({"eq seq ngl": operator.eq, "lt olt nge": operator.lt, "le ole ngt": operator.le})
FORMATS = {"s": "<f", "d": "<d", "w": "<i"}

# Operands: r a register, i any number, h 16 bits with a sign, u 16 bits without, 5 a shift, l a label, s a single,
# d a double, x a real number, f a condition flag, a an address.
SHARED = {
    "move neg negu not abs clz clo": "rr",
    "li": "ri",
    "lui": "ru",
    "add addu sub subu and or xor nor mul mulo mulou div divu rem remu": "rrr rri",
    "seq sne sgt sgtu sge sgeu sle sleu slt sltu": "rrr rri",
    "add addu and or xor": "ri",
    "addi addiu slti sltiu": "rrh",
    "addi addiu": "rh",
    "andi ori xori": "rru ru",
    "sll srl sra rol ror": "rrr rr5",
    "sllv srlv srav movn movz": "rrr",
    "mult multu madd maddu msub msubu div divu": "rr",
    "beq bne blt bltu bgt bgtu ble bleu bge bgeu": "rrl ril",
    "beqz bnez bltz bgtz blez bgez bgezal bltzal": "rl",
    "b j jal bal": "l",
    "la lb lbu lh lhu lw ll ld ulh ulhu ulw lwl lwr sb sh sw sd ush usw swl swr": "ra",
    "l.s s.s lwc1 swc1": "sa",
    "l.d s.d ldc1 sdc1": "da",
    "mfc1 mtc1": "rs",
    "mfc1.d mtc1.d": "rd",
    "li.s": "sx",
    "li.d": "dx",
    "add.s sub.s mul.s div.s": "sss",
    "add.d sub.d mul.d div.d": "ddd",
    "sqrt.s abs.s neg.s mov.s cvt.s.w cvt.w.s trunc.w.s floor.w.s ceil.w.s c.eq.s c.lt.s c.le.s": "ss",
    "sqrt.d abs.d neg.d mov.d c.eq.d c.lt.d c.le.d": "dd",
    "cvt.d.s cvt.d.w": "ds",
    "cvt.s.d cvt.w.d trunc.w.d floor.w.d ceil.w.d": "sd",
    "movn.s movz.s": "ssr",
    "movn.d movz.d": "ddr",
    "bc1t bc1f": "l",
    "teq tne tge tgeu tlt tltu": "rr",
    "c.seq.s c.ngl.s c.olt.s c.nge.s c.ole.s c.ngt.s": "ss",
    "c.seq.d c.ngl.d c.olt.d c.nge.d c.ole.d c.ngt.d": "dd",
    "nop sync ssnop": "",
}
# spim refuses these, or gives them another meaning.
MARS_ONLY = {
    "addi addiu subi subiu": "rri",
    "andi ori xori": "rri ri",
    "mulu": "rrr rri",
    "sc": "ra",
    "teqi tnei tgei tgeiu tlti tltiu": "rh",
    "c.eq.s c.lt.s c.le.s": "fss",
    "c.eq.d c.lt.d c.le.d": "fdd",
    "bc1t bc1f": "fl",
    "movt movf": "rr rrf",
    "movt.s movf.s": "ss ssf",
    "movt.d movf.d": "dd ddf",
    "round.w.s": "ss",
    "round.w.d": "sd",
}


def _forms(table):
    return [(name, kinds) for names, each in table.items() for name in names.split() for kinds in each.split(" ")]


SPIM_FORMS = _forms(SHARED)
FORMS = SPIM_FORMS + _forms(MARS_ONLY)
SHOWN = (*REGISTERS, "$f2", "$f3", "$f4", "$f5", *SINGLES)


def following(register):
    return register[:-1] + str(int(register[-1]) + 1)


def flag_of(operands):
    return next((each for each in operands if isinstance(each, int)), 0)


class Interpreter:
    """`$s0` says whether a branch was taken or a comparison held."""

    def __init__(self, data):
        self.words = dict.fromkeys((*SHOWN, "$s0", "$zero"), 0)
        self.data = bytearray(data)
        self.flags = [False] * 8

    def line(self):
        checksum = 0
        for (word,) in struct.iter_unpack("<i", self.data):
            checksum = wrap(checksum * 31 + word)
        return "".join(f"{value} " for value in (*(self.words[name] for name in (*SHOWN, "$s0")), checksum))

    def put(self, register, *values):
        for value in values:
            self.words[register] = wrap(int(value))
            register = following(register)

    def pair(self, register, count):
        return [unsigned(self.words[name]) for name in (register, following(register))[:count]]

    def real(self, operand, letter):
        if isinstance(operand, float):
            return operand
        words = self.pair(operand, 2 if letter == "d" else 1)
        (value,) = struct.unpack(FORMATS[letter], struct.pack(f"<{len(words)}I", *words))
        return fitting(value, -2e9, 2e9)

    def run(self, name, operands):
        values = [self.words.get(each, each) for each in operands]
        if operands and isinstance(operands[-1], Address):
            self.access(name, operands[0], operands[1].offset)
        elif name in BRANCHES:
            # Both tools compare with the number plus one, and MARS may take one from the register.
            adds_one = name in ("bgt", "ble", "bgtu", "bleu") and isinstance(operands[1], int)
            if adds_one and (values[0] == LEAST or operands[1] == (-1 if name.endswith("u") else MOST)):
                raise Unfit
            self.put("$s0", BRANCHES[name](*values[:-1]))
        elif name.startswith(("mfc1", "mtc1")):
            to, source = operands if name[1] == "f" else operands[::-1]
            self.put(to, *self.pair(source, 2 if name.endswith(".d") else 1))
        elif name.startswith("bc1"):
            self.put("$s0", self.flags[flag_of(operands)] == (name == "bc1t"))
        elif name[:4] in ("movn", "movz", "movt", "movf"):
            condition = values[2] != 0 if name[3] in "nz" else self.flags[flag_of(operands)]
            if condition == (name[3] in "nt"):
                self.put(operands[0], *self.pair(operands[1], 2 if name.endswith(".d") else 1))
        elif "." in name:
            self.compute_real(name, operands)
        elif name in WIDE and len(operands) == 2:
            both = WIDE[name](self.words["$t1"] << 32 | unsigned(self.words["$t0"]), *values)
            self.put("$t0", both, both >> 32)
        elif name.startswith("t"):
            if RELATIONS[name[1:].replace("i", "")](*values):
                raise Unfit
        elif name in UNARY:
            self.put(operands[0], UNARY[name](values[1]))
        elif operands:
            self.put(operands[0], BINARY[name](*values[-2:]))

    def compute_real(self, name, operands):
        verb, *letters = name.split(".")
        if verb == "c":
            holds = COMPARISONS[letters[0]](*(self.real(each, letters[1]) for each in operands[-2:]))
            self.flags[flag_of(operands)] = holds
            self.put("$s0", holds)
            return
        try:
            value = REAL[verb](*(self.real(each, letters[-1]) for each in operands[1:]))
            packed = struct.pack(FORMATS[letters[0]], int(value) if letters[0] == "w" else value)
        except (ArithmeticError, ValueError) as error:
            raise Unfit from error
        self.put(operands[0], *(word for (word,) in struct.iter_unpack("<i", packed)))

    def access(self, name, register, at):
        if name == "la":
            self.put(register, DATA + at)
        elif name in LOADS:
            self.put(register, *struct.unpack_from(f"<{LOADS[name]}", self.data, at))
        elif name in STORES:
            layout = f"<{STORES[name]}"
            size = struct.calcsize(layout)
            self.data[at : at + size] = struct.pack("<2I", *(self.pair(register, len(layout) - 1) * 2)[:2])[:size]
            if name == "sc":
                self.put(register, 1)
        else:
            held, within = bytearray(struct.pack("<i", self.words[register])), at % 4
            left = slice(3 - within, 4), slice(at - within, at + 1)
            right = slice(0, 4 - within), slice(at, at - within + 4)
            of_register, of_memory = left if name.endswith("l") else right
            if name.startswith("l"):
                held[of_register] = self.data[of_memory]
                self.put(register, int.from_bytes(held, "little"))
            else:
                self.data[of_memory] = held[of_register]


def number(random):
    return random.choice((random.choice(EDGES), random.randint(-9, 9), wrap(random.getrandbits(32))))


def address(random, name):
    """`$s1` holds the address of `data`, `$s2` holds 8, and `$s3` is 100,000 below `data`."""
    layout = (LOADS | STORES).get(name, "B")
    at = random.randrange(0, DATA_BYTES - 15, 1 if name.startswith("u") else struct.calcsize(layout))
    return random.choice(
        (
            Address("($s1)", 0),
            Address(f"{at}($s1)", at),
            Address(f"{at + 100_000}($s3)", at),
            Address("data", 0),
            Address(f"data+{at}", at),
            Address("data($s2)", 8),
            Address(f"data+{at}($s2)", at + 8),
            Address(str(DATA + at), at),
        )
    )


def operand(random, name, kind, label):
    paired = name in ("ld", "sd", "mfc1.d", "mtc1.d")
    return {
        "r": lambda: random.choice(REGISTERS[:-1] if paired else REGISTERS),
        "i": lambda: number(random),
        "h": lambda: (number(random) + 32768) % 65536 - 32768,
        "u": lambda: number(random) % 65536,
        "5": lambda: number(random) % 32,
        "f": lambda: random.choice((0, 1, 7)),
        "l": lambda: label,
        "s": lambda: random.choice(SINGLES),
        "d": lambda: random.choice(DOUBLES),
        "x": lambda: random.choice(REALS),
        "a": lambda: address(random, name),
    }[kind]()


def written(name, operands, label):
    """The statement, with what brings its result into the registers that are printed."""
    text = f"{name} {', '.join(map(str, operands))}"
    if name in BRANCHES or name.startswith("bc1"):
        return ["li $s0, 1", text, "li $s0, 0", f"{label}:"]
    if name.startswith("c."):
        return [text, *written("bc1t", [*operands[:-2], label], label)]
    if name in WIDE and len(operands) == 2:
        return ["mtlo $t0", "mthi $t1", text, "mflo $t0", "mfhi $t1"]
    return [text]


def _show():
    lines = ["show:"]
    for name in (*SHOWN, "$s0"):
        lines += [f"mfc1 $a0, {name}" if name[1] == "f" else f"move $a0, {name}"]
        lines += ["li $v0, 1", "syscall", "li $a0, 32", "li $v0, 11", "syscall"]
    lines += ["li $a0, 0"]
    for at in range(0, DATA_BYTES, 4):
        lines += ["sll $v0, $a0, 5", "subu $a0, $v0, $a0", f"lw $v0, {at}($s1)", "addu $a0, $a0, $v0"]
    lines += ["li $v0, 1", "syscall", "li $v0, 11", "li $a0, 32", "syscall", "li $a0, 10", "syscall"]
    return [*lines, "jr $ra"]


class Program(NamedTuple):
    source: str
    # The statements before each line that is printed, and that line.
    steps: list[str]
    lines: list[str]


def program(seed, forms, together=1):
    """Each of the forms once, in a random order, and each after some fresh values. `together` of them share a line."""
    random = Random(seed)
    data = random.randbytes(DATA_BYTES)
    plain, step, steps, lines = Interpreter(data), [], [], []
    for count, (name, kinds) in enumerate(random.sample(forms, len(forms))):
        label = f"after{count}"
        while True:
            fresh = [("li", (random.choice(REGISTERS), number(random)))]
            if set(kinds) & set("sd"):
                fresh += [("li.s", (random.choice(SINGLES), random.choice(REALS)))]
                fresh += [("li.d", (random.choice(DOUBLES), random.choice(REALS)))]
            if name in ("tne", "tnei"):
                fresh += [("li", (each, random.randint(0, 1))) for each in REGISTERS]
            operands = [operand(random, name, kind, label) for kind in kinds]
            try:
                for statement in (*fresh, (name, operands)):
                    plain.run(*statement)
                    step += written(*statement, label)
            except Unfit:
                continue
            break
        if (len(forms) - 1 - count) % together == 0:
            steps.append("\n".join(step))
            lines.append(plain.line())
            step = []
    start = [".data", f"data: .byte {', '.join(map(str, data))}", ".text", ".globl main", "main:"]
    start += ["la $s1, data", "li $s2, 8", f"li $s3, {DATA - 100_000}"]
    source = [*start, *(f"{step}\njal show" for step in steps), "li $v0, 10", "syscall", *_show(), ""]
    return Program("\n".join(source), steps, lines)
