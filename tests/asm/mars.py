"""Random programs as they are written for MARS, and what they mean there. None of it uses msweep's own meanings."""

import operator
from fractions import Fraction
from random import Random

from tests.asm.reference import unsigned, wrap

REGISTERS = ("$t0", "$t1", "$t2", "$s0", "$s1", "$a1", "$v1")
# For loops, one inside the other. No random statement touches them.
COUNTERS = ("$s5", "$s6")
NUMBERS = (0, 1, -1, 2, 3, 7, 8, 10, 64, 65, -100, 32767, 32768, 40000, -40000, 0x12345678, 2**31 - 1, -(2**31))
CELLS = 6

RELATIONS = {"eq": operator.eq, "ne": operator.ne}
for _name in ("lt", "gt", "le", "ge"):
    RELATIONS[_name] = getattr(operator, _name)
    RELATIONS[f"{_name}u"] = lambda a, b, holds=RELATIONS[_name]: holds(unsigned(a), unsigned(b))


def toward_zero(a, b):
    return int(Fraction(a, b))


UNARY = {"move": lambda a: a, "neg": operator.neg, "not": operator.invert, "abs": abs}
BINARY = {
    "addu": operator.add,
    "subu": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "rol": lambda a, b: unsigned(a) * (2**32 + 1) >> 32 - b % 32,
    "ror": lambda a, b: unsigned(a) * (2**32 + 1) >> b % 32,
    "nor": lambda a, b: ~(a | b),
} | {f"s{name}": holds for name, holds in RELATIONS.items()}
# These take a positive constant.
DIVIDING = {"divu": lambda a, b: unsigned(a) // b, "remu": lambda a, b: unsigned(a) % b, "sltiu": RELATIONS["ltu"]}
DIVIDING |= {"div": toward_zero, "rem": lambda a, b: a - b * toward_zero(a, b)}


class MarsProgram:
    """It always ends, and leaves its results in the words of `cells`."""

    def __init__(self, seed, statements=14, without=()):
        self._binary, self._dividing = ([name for name in each if name not in without] for each in (BINARY, DIVIDING))
        self._random = Random(seed)
        self._labels = 0
        self._routines = []
        self.cells = [self._random.choice(NUMBERS) for _ in range(CELLS)]
        self.bytes = [self._random.randrange(128) for _ in range(self._random.randint(1, 6))]
        self._named = {f"LIMIT_{place}": self._random.choice(NUMBERS) for place in range(2)}
        # The other registers start at zero.
        given = self._random.sample(REGISTERS, self._random.choice((4, len(REGISTERS))))
        self.code = [(":", "main"), *(("li", each, self._random.choice(NUMBERS)) for each in given)]
        self.code += self._block(statements, COUNTERS, may_call=True)
        # The others are dead at the end, so that they can serve as scratch.
        self.code += [("sw", each, place) for place, each in enumerate(self._random.sample(REGISTERS, 3))]
        self.code += [("li", "$v0", 10), ("syscall",)]
        self.code = self._random.choice((self.code + self._routines, self._routines + self.code))

    def _label(self):
        self._labels += 1
        return self._random.choice(("L{}", "end_if_{}", "_{}x")).format(self._labels)

    def _register(self):
        return self._random.choice(REGISTERS)

    def _operand(self):
        return self._random.choice((self._register(), "$zero", *self._random.sample(NUMBERS, 2), *self._named.values()))

    def _block(self, count, counters, may_call):
        return [each for _ in range(count) for each in self._statement(count // 3, counters, may_call)]

    def _statement(self, inner, counters, may_call):
        choice, register = self._random.choice, self._register
        kind = choice(("plain", "plain", "memory", "if", "if", "loop", "call") if inner else ("plain", "memory"))
        if kind == "if":
            other, end = self._label(), self._label()
            relation = choice(list(RELATIONS))
            test = (f"b{relation}", register(), self._operand(), other)
            test = choice((test, test, (f"b{relation[:2]}z", register(), other)))
            then, otherwise = (self._block(choice((0, inner, inner)), counters, may_call) for _ in range(2))
            return [test, *then, (choice(("b", "j")), end), (":", other), *otherwise, (":", end)]
        if kind == "loop" and counters:
            top, counter = self._label(), counters[0]
            body = self._block(inner + 2, counters[1:], may_call)
            step = [("subu", counter, counter, 1), ("bgtz", counter, top)]
            return [("li", counter, choice((1, 3, 9))), (":", top), *body, *step]
        if kind == "call" and may_call:
            name = self._label()
            self._routines += [(":", name), *self._block(inner, [], False), ("jr", "$ra")]
            return [("jal", name)]
        if kind == "memory":
            name = choice(("lw", "sw", "sw", "lb"))
            return [(name, register(), self._random.randrange(len(self.bytes) if name == "lb" else CELLS))]
        binary = (choice(self._binary), register(), register(), self._operand())
        dividing = (choice(self._dividing), register(), register(), choice((1, 3, 8, 10)))
        unary = (choice(list(UNARY)), register(), register())
        move = (choice(("movn", "movz")), register(), *self._random.sample(REGISTERS, 2))
        constant = ("li", register(), choice(NUMBERS))
        return [choice((binary, binary, binary, dividing, dividing, unary, move, constant, ("nop",)))]

    def _spelt(self, value):
        if isinstance(value, str):
            return value
        spellings = [str(value), *(name for name, each in self._named.items() if each == value)]
        return self._random.choice([*spellings, f"'{chr(value)}'"] if value in (64, 65) else spellings)

    def text(self):
        """Each instruction has a comment that holds its number."""
        data = [
            ".data",
            "the_cells:",
            f"\t.word {', '.join(map(str, self.cells))}",
            "unused:\t.space 10",
            "\t.align 2",
            f"text:\t.byte {', '.join(map(str, self.bytes))}",
        ]
        code = [".text", *self._random.choice(([], ["\t.globl main"]))]
        for number, (name, *operands) in enumerate(self.code):
            if name in ("lw", "sw", "lb"):
                label, offset = ("text", operands[1]) if name == "lb" else ("the_cells", 4 * operands[1])
                operands[1] = f"{label}+{offset}" if offset else label
            written = f"\t{name}\t{', '.join(map(self._spelt, operands))}\t# note {number}"
            code.append(f"{operands[0]}:" if name == ":" else written)
        named = [f".eqv {name} {value}" for name, value in self._named.items()]
        return "\n".join([*named, *self._random.choice((data + code, code + data))]) + "\n"

    def final_cells(self):
        cells, registers = list(self.cells), dict.fromkeys(("$zero", *REGISTERS), 0)
        places = {each[1]: place for place, each in enumerate(self.code) if each[0] == ":"}
        place = places["main"]
        while self.code[place] != ("syscall",):
            name, *operands = self.code[place]
            values = [registers.get(each, each) for each in operands]
            place += 1
            if name in ("b", "j", "jal"):
                registers |= {"$ra": place} if name == "jal" else {}
                place = places[operands[0]]
            elif name == "jr":
                place = values[0]
            elif name[0] == "b":
                first, second = [*values[:-1], 0][:2]
                place = places[operands[-1]] if RELATIONS[name[1:].removesuffix("z")](first, second) else place
            elif name in ("movn", "movz"):
                registers[operands[0]] = values[bool(values[2]) == (name == "movn")]
            elif name == "sw":
                cells[values[1]] = values[0]
            elif name in ("lw", "lb"):
                registers[operands[0]] = (cells if name == "lw" else self.bytes)[values[1]]
            elif name not in (":", "nop"):
                function = (UNARY | BINARY | DIVIDING | {"li": UNARY["move"]})[name]
                registers[operands[0]] = wrap(int(function(*values[1:])))
        return cells
