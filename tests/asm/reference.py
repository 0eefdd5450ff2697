"""A plain interpreter of MiSaSiM's machine, which shares nothing with the translator but the assembled program."""

import operator

HI, LO = 32, 33


def wrap(value):
    return (value + 2**31) % 2**32 - 2**31


def unsigned(value):
    return value % 2**32


COMPUTE = {
    name: function
    for names, function in {
        "add addu addi addiu": operator.add,
        "sub subu": operator.sub,
        "and andi": operator.and_,
        "or ori": operator.or_,
        "xor xori": operator.xor,
        "nor": lambda a, b: ~(a | b),
        "slt slti": lambda a, b: int(a < b),
        "sltu sltiu": lambda a, b: int(unsigned(a) < unsigned(b)),
        "sll sllv": lambda a, b: a << b % 32,
        "srl srlv": lambda a, b: unsigned(a) >> b % 32,
        "sra srav": lambda a, b: a >> b % 32,
    }.items()
    for name in names.split()
}

# MiSaSiM 2.31 has no unsigned numbers.
COMPUTE_ORIGINALLY = COMPUTE | dict.fromkeys(["sltu", "sltiu"], COMPUTE["slt"])


class Stop(Exception):
    """Its argument is the kind of fault, or "" for a proper return."""


class Reference:
    def __init__(self, program, interrupts, memory_bytes=1 << 20, original=False):
        self.original = original
        self.program = program
        self.interrupts = interrupts
        self.memory_bytes = memory_bytes
        self.registers = {0: 0, 29: 100000, 31: program.return_address}
        self.written = set()
        self.memory = dict(program.data)
        self.uncounted = set()
        self.protected = set()
        self.index = 0
        self.executions = [0] * len(program.instructions)

    def observe(self, instruction, operands, result):
        """For subclasses: each computed result, before it is wrapped to 32 bits."""

    def run(self, limit):
        """Returns the kind of fault, "" after a proper return, or None if the limit is reached first."""
        try:
            for _ in range(limit):
                self.step()
        except Stop as stop:
            return stop.args[0]
        return None

    def storage(self):
        stack = 0
        while 100000 - 4 * (stack + 1) in self.memory:
            stack += 1
        stack -= sum(100000 - 4 * stack <= address < 100000 for address in self.uncounted)
        return len(self.written - {31, HI, LO}), len(self.memory) - len(self.uncounted) - stack, stack

    @property
    def line(self):
        return self.program.instructions[self.index].line

    def register(self, number):
        return self.registers.get(number)

    def word(self, address):
        return self.memory.get(address - address % 4)

    def define(self, address, words, counted=True):
        for place, word in enumerate(words):
            self.memory[address + 4 * place] = wrap(word)
            (self.uncounted.discard if counted else self.uncounted.add)(address + 4 * place)

    def protect(self, address, count):
        self.protected.update(range(address, address + 4 * count))

    def read(self, number):
        if number not in self.registers:
            raise Stop("undefined-register")
        return self.registers[number]

    def write(self, number, value):
        if number == 0:
            raise Stop("write-to-zero")
        self.registers[number] = wrap(value)
        self.written.add(number)

    def step(self):
        instruction = self.program.instructions[self.index]
        name, values = instruction.name, [self.read(source) for source in instruction.sources]
        target = following = 1004 + 4 * self.index
        if name in COMPUTE or name == "lui":
            operands = [*values, instruction.value][:2]
            table = COMPUTE_ORIGINALLY if self.original else COMPUTE
            result = instruction.value << 16 if name == "lui" else table[name](*operands)
            self.observe(instruction, operands, result)
            self.write(instruction.destination, result)
        elif name in ("mult", "multu", "div", "divu"):
            is_unsigned = name[-1] == "u" and not self.original
            self.multiply_or_divide(instruction, *(map(unsigned, values) if is_unsigned else values))
        elif name in ("mfhi", "mflo"):
            self.write(instruction.destination, self.read(HI if name == "mfhi" else LO))
        elif name in ("lw", "lb", "lbu", "sw", "sb"):
            self.access(instruction, values)
        elif name == "swi":
            self.interrupt(instruction)
        elif name == "jr":
            target = values[0]
        elif name in ("j", "jal") or (values[0] == values[1]) == (name == "beq"):
            target = instruction.value
            if name == "jal":
                self.write(31, following)

        self.executions[self.index] += 1
        if name == "jr" and target == self.program.return_address:
            raise Stop("" if self.registers[29] == 100000 else "stack-not-restored")
        if target not in range(1000, 1000 + 4 * len(self.executions), 4):
            raise Stop("bad-jump")
        self.index = (target - 1000) // 4

    def multiply_or_divide(self, instruction, first, second):
        if instruction.name.startswith("mult"):
            low, high = first * second, 0 if self.original else first * second >> 32
        elif second == 0:
            raise Stop("divide-by-zero")
        else:
            low, high = divmod(first, second)
        self.observe(instruction, [first, second], low)
        self.write(LO, low)
        self.write(HI, high)

    def access(self, instruction, values):
        name, address = instruction.name, wrap(values[-1] + instruction.value)
        if name in ("lw", "sw") and address % 4:
            raise Stop("unaligned")
        if not 0 <= address < self.memory_bytes or (name in ("sw", "sb") and address in self.protected):
            raise Stop("bad-address")
        start, byte = address - address % 4, address % 4
        if name == "sw":
            self.memory[start] = values[0]
            return
        if start not in self.memory:
            raise Stop("undefined-memory")
        content = bytearray(self.memory[start].to_bytes(4, "little", signed=True))
        if name == "sb":
            content[byte] = values[0] % 256
            self.memory[start] = int.from_bytes(content, "little", signed=True)
        elif name == "lw":
            self.write(instruction.destination, self.memory[start])
        else:
            self.write(instruction.destination, int.from_bytes(content[byte : byte + 1], "little", signed=name == "lb"))

    def interrupt(self, instruction):
        if instruction.value not in self.interrupts:
            raise Stop("bad-interrupt")
        operands, results, serve, *_ = self.interrupts[instruction.value]
        values = [self.read(operand.register) for operand in operands]
        for operand, value in zip(operands, values, strict=True):
            if operand.allowed is not None and value not in operand.allowed:
                raise Stop(operand.fault)
        given = serve(*values)
        for result, value in zip(results, [given] if len(results) == 1 else given or [], strict=True):
            self.write(result, value)
