"""Assembly to steps. Each call gets its own copy of the routine, so that extracting or inlining one changes nothing."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping

from asm.dialect import HI, HI_LO, LO, Control, signed
from asm.dialects import wrong_dialect
from asm.flow.blocks import register_copied
from asm.flow.control import always_jumps, successors
from asm.misasim.assembler import assemble
from asm.misasim.dialect import MISASIM
from asm.program import Instruction, Program
from asm.standard import assembler as standard
from asm.standard.conventions import SystemCalls
from asm.standard.dialect import MARS
from harness.similarity.programs import InterruptUse
from harness.similarity.readers.steps import END, MOST_STEPS, START, Operand, Step, TooLarge, array_of, first_steps

# By the machine's operation that a row computes with.
_OPERATIONS = {
    "addu": "+", "subu": "-", "slt": "<", "sltu": "<", "and": "&", "or": "|", "xor": "^", "nor": "nor",
    "sllv": "<<", "srlv": ">>", "srav": ">>",
}  # fmt: skip
_MOST_TRIES = 4
_INTERRUPT_REGISTERS = (1, 2, 3, 4)
_HI, _LO = f"${HI}", f"${LO}"

# An instruction's index, and the indexes of the calls that led to it.
_Place = tuple[int, tuple[int, ...]]


def assembled(source: str) -> tuple[Program | None, bool]:
    """The program, and whether wrong lines had to be dropped to build it. Their labels are kept.

    A file that plainly is standard MIPS is read as that, whatever its course uses.
    """
    if program := assemble(source).program:
        return program, False
    lines = source.split("\n")
    dialect = MARS if standard.assemble(source).program or wrong_dialect(source, MISASIM) else MISASIM
    for attempt in range(_MOST_TRIES):
        built = (standard.assemble if dialect.is_standard else assemble)("\n".join(lines))
        program, remarks = built.program, built.remarks
        if program:
            return _with_whole_addresses(program), attempt > 0
        for line in {remark.at.line for remark in remarks if remark.kind == "error"}:
            statements = () if attempt else dialect.syntax.parse(lines[line - 1 : line])
            lines[line - 1 : line] = [" ".join(f"{label.text}:" for each in statements for label in each.labels)]
    return None, True


def _with_whole_addresses(program: Program) -> Program:
    """A pseudo-instruction builds an address in halves. Here its last part has all of it, which shows the label."""
    instructions, spare, high = list(program.instructions), program.dialect.assembler_register, 0
    for index, each in enumerate(program.instructions):
        high = high if each.part else 0
        if each.pseudo and each.operation.native == "lui" and each.destination == spare:
            upper, high = index, signed(each.value << 16)
        elif high and each.sources[-1:] == (spare,) and (each.operation.width or each.operation.operands == "dsi"):
            sources = each.sources if each.operation.width else (0,)
            instructions[upper] = instructions[upper]._replace(value=0)
            instructions[index], high = each._replace(sources=sources, value=high + each.value), 0
    return program._replace(instructions=tuple(instructions))


def mips_steps(program: Program, interrupts: Mapping[int, InterruptUse]) -> list[Step]:
    try:
        return _Translation(program, interrupts, deepest_call=4).steps()
    except TooLarge:
        return _Translation(program, interrupts, deepest_call=0).steps()


def _register(number: int) -> Operand:
    return f"${number}" if number else 0


def _is_unconditional(branch: Instruction) -> bool:
    return branch.sources == (0,) and always_jumps(branch)


class _Translation:
    def __init__(self, program: Program, interrupts: Mapping[int, InterruptUse], deepest_call: int) -> None:
        self._program = program
        self._link = program.dialect.link
        self._interrupts = interrupts
        self._deepest_call = deepest_call
        self._arrays = sorted(set(program.data_labels.values()))
        self._arrays_used: set[int] = set()
        self._steps = first_steps()
        self._system_calls = SystemCalls(program)
        self._exit_registers = self._registers_that_keep_the_exit()

    def _registers_that_keep_the_exit(self) -> set[int | None]:
        kept = set()
        for instruction in self._program.instructions:
            if instruction.control is Control.CALL:
                break
            if register_copied(instruction) == self._link and instruction.destination != self._link:
                kept.add(instruction.destination)
        return kept

    def steps(self) -> list[Step]:
        steps = self._steps
        first: dict[_Place | None, int] = {None: END}
        links: list[tuple[Step, list[_Place | None]]] = []
        waiting: list[_Place | None] = [(self._program.entry, ())]
        while waiting:
            place = waiting.pop()
            if place is None or place in first:
                continue
            if len(steps) > MOST_STEPS:
                raise TooLarge
            first[place] = len(steps)
            for step in self._translate(place[0]):
                step.successors = [len(steps) + 1]
                steps.append(step)
            links.append((steps[-1], self._onward(*place)))
            waiting += links[-1][1]
        for step, places in links:
            step.successors = [first[place] for place in places]
        self._declare_arrays(then=first[self._program.entry, ()])
        return steps

    def _declare_arrays(self, then: int) -> None:
        words = defaultdict(list)
        for address, word in self._program.data.items():
            words[bisect_right(self._arrays, address) - 1].append(word)
        label_lines = {
            label.text: label.line
            for each in self._program.dialect.syntax.parse(line if ":" in line else "" for line in self._program.lines)
            for label in each.labels
        }
        lines = {address: label_lines.get(label, 0) for label, address in self._program.data_labels.items()}
        for number in sorted(self._arrays_used):
            line = lines[self._arrays[number]]
            self._steps.append(Step(array_of(words[number]), line, f"array{number}", successors=[then]))
            then = len(self._steps) - 1
        self._steps[START].successors = [then]

    def _onward(self, index: int, calls: tuple[int, ...]) -> list[_Place | None]:
        program = self._program
        instruction = program.instructions[index]

        def place(at: int | None, within: tuple[int, ...] = calls) -> _Place | None:
            return None if at is None or at >= len(program.instructions) else (at, within)

        target = program.index_at(instruction.value)
        if self._system_calls.exits(index):
            return [None]
        if instruction.control is Control.INDIRECT and instruction.destination:
            return [place(index + 1)]
        if instruction.control is Control.INDIRECT:
            leaves = not calls or instruction.sources[0] in self._exit_registers
            return [None if leaves else place(calls[-1] + 1, calls[:-1])]
        if instruction.control is Control.CALL:
            for depth, call in enumerate(calls):
                if program.instructions[call].value == instruction.value:
                    return [place(target, calls[: depth + 1]), place(index + 1)]
            if len(calls) < self._deepest_call:
                return [place(target, (*calls, index))]
            return [place(target), place(index + 1)]
        if instruction.destination == self._link and register_copied(instruction) in self._exit_registers:
            return [place(index + 1, ())]
        if instruction.control is Control.BRANCH and not _is_unconditional(instruction):
            # The way for equal operands comes first.
            ways = [place(target), place(index + 1)]
            return ways if instruction.operation.compute and instruction.operation.result(0, 0) else ways[::-1]
        return [place(following) for following in successors(program, index)] or [None]

    def _array_at(self, address: int) -> tuple[Operand, int]:
        """The labelled data that holds this address, and the offset in it. Unused data then shifts nothing."""
        number = bisect_right(self._arrays, address) - 1
        if number < 0 or not self._program.dialect.data_start <= address < self._program.data_end:
            return 0, address
        self._arrays_used.add(number)
        return f"array{number}", address - self._arrays[number]

    def _translate(self, index: int) -> list[Step]:
        instruction = self._program.instructions[index]
        line, operation = instruction.line, instruction.operation
        target = f"${instruction.destination}" if instruction.destination else None
        operands = tuple(map(_register, instruction.sources))
        if instruction.control is Control.INTERRUPT:
            return self._interrupt(index, instruction)
        if instruction.control is Control.BRANCH and _is_unconditional(instruction):
            return [Step("jump", line)]
        if operation.group == "jump" or (
            operation.width == 4 and self._link in (instruction.destination, *instruction.sources)
        ):
            # Keeping a return address and the stack is needed, yet says nothing about the author.
            return [Step("jump", line, None, (*operands, _register(self._program.dialect.stack_pointer)))]
        if operation.group == "branch":
            is_equality = len(operands) == 2
            return [
                Step("==" if is_equality else operation.native, line, "test", operands),
                Step("branch", line, None, ("test",)),
            ]
        if "m" in operation.operands:
            array, offset = self._array_at(instruction.value)
            address = Step("+", line, "address", (array, offset, operands[-1]))
            if operation.group == "load":
                return [address, Step("load" if operation.width == 4 else "load byte", line, target, ("address",))]
            return [address, Step("store", line, None, (array, "address", operands[0]))]
        if operation.operands == "di":
            return [Step("copy", line, target, (instruction.value << 16,))]
        if operation.moves:
            return [Step("copy", line, target, (f"${operation.moves}",))]
        if operation.divides:
            return [Step("/", line, _LO, operands), Step("%", line, _HI, operands)]
        if operation.also_writes == HI_LO:
            operands += (_HI, _LO) * operation.merges
            halves = [Step("*", line, _LO, operands), Step("high word", line, _HI, operands)]
            return halves + [Step("copy", line, target, (_LO,))] * bool(target)
        if "i" in operation.operands:
            array, offset = self._array_at(instruction.value)
            if array and (operation.native == "addu" or operands == (0,)):
                return [Step("+", line, target, (*operands, array, offset))]
            operands += (instruction.value,)
        sign = _OPERATIONS.get(operation.native, operation.native)
        return [Step(sign, line, target, operands, has_effect=operation.traps, may_keep=operation.merges)]

    def _interrupt(self, index: int, instruction: Instruction) -> list[Step]:
        number: int | None = instruction.value
        listed = self._interrupts.get(instruction.value)
        if index in self._system_calls.services:
            number = self._system_calls.services[index]
            listed = InterruptUse(*self._system_calls.uses(index)) if number else None
        reads, writes = listed or (_INTERRUPT_REGISTERS, _INTERRUPT_REGISTERS)
        line = instruction.line
        return [
            Step(f"{instruction.name} {number}", line, "answer", tuple(map(_register, reads)), has_effect=True),
            *(Step("copy", line, f"${number}", ("answer",), may_keep=listed is None) for number in writes),
        ]
