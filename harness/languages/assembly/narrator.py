"""The moves and instructions of a trial with their values, for listings and clues."""

import re
from collections.abc import Iterator
from functools import cache

from asm.dialect import FLOATS, HI
from asm.machine.rewindable import Mark
from asm.program import DataLabels, Program
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.details import effects_of
from harness.languages.assembly.places import Byte, Place, Register, Word
from harness.languages.assembly.run import Run
from harness.languages.assembly.stepper import Stepper
from harness.trials.faults import Executed, Value
from harness.trials.played import Trial
from harness.trials.traces import Walk

_LONGEST_TEXT = 80
_SHOW = re.compile(r"#\s*show\s(.*)")


class Narrator:
    def __init__(self, stepper: Stepper) -> None:
        self._stepper, self._machine = stepper, stepper.machine
        program = self._machine.program
        self.labels = DataLabels(program)
        self.effects = effects_of(program, self._machine.interrupts)
        self._names = [*program.register_names()[:HI], "Hi", "Lo"]
        self._text = cache(lambda line: _instruction_text(program, line))

    def values(self, *places: Place) -> tuple[Value, ...]:
        """The values of these places at the current step. Undefined ones are left out."""
        return tuple(
            Value(self._names[place.number], value)
            if isinstance(place, Register)
            else Value(self.labels.name_of(place.address) or f"memory[{place.address}]", value, place.address)
            for place in places
            if (value := place.value(self._machine)) is not None
        )

    def registers_read(self) -> list[Register]:
        """The registers that the next instruction reads, other than zero."""
        return [Register(number) for number in dict.fromkeys(self.effects[self._machine.index].reads) if number]

    def memory_used(self) -> Word | None:
        """The word or byte that the next instruction loads or stores."""
        if (address := self._stepper.next_byte()) is None:
            return None
        return Byte(address) if self.effects[self._machine.index].is_byte else Word(address)

    def run_one(self) -> Executed:
        """Runs the next instruction, which must be within the run. The machine keeps its marks."""
        machine = self._machine
        index, step, effect = machine.index, machine.executed + 1, self.effects[machine.index]
        instruction, text = machine.program.instructions[index], self._text(effect.line)
        # A float would be shown as an integer.
        is_float = any(each in FLOATS for each in (*instruction.reads, *instruction.writes))
        memory = [] if is_float else list(filter(None, [self.memory_used()]))
        read = self.values(*self.registers_read(), *(memory if effect.access == "load" else ()))
        machine.run_to_mark(step)
        wrote = self.values(*(memory if effect.access == "store" else map(Register, effect.writes)))
        filled = sum(len(each.words) for each in machine.definitions.get(step, ()))
        if instruction.pseudo and (instruction.part or not machine.program.ends_statement(index)):
            text += f" (its {instruction.name})"
        return Executed(step, effect.line, machine.program.address_of(index), text, read, wrote, filled)

    def at(self, step: int) -> Executed:
        self._stepper.go_to(step - 1)
        return self.run_one()

    def among(self, steps: range, lines: range) -> Iterator[Executed]:
        """The instructions on these lines that run within these steps. Other lines run at full speed."""
        stepper, machine = self._stepper, self._machine
        end = min(steps.stop - 1, stepper.last_step)
        stepper.go_to(steps.start - 1)
        machine.mark(Mark(index) for index, effect in enumerate(self.effects) if effect.line in lines)
        while stepper.step < end:
            if stepper.line in lines:
                asked = self.values(*_asked_for(machine.program, stepper.line))
                executed = self.run_one()
                yield executed._replace(read=tuple(dict.fromkeys((*executed.read, *asked))))
            else:
                machine.run_to_mark(end)


def _asked_for(program: Program, line: int) -> list[Register]:
    """The registers in a comment such as `# show $9 $t0`."""
    found = _SHOW.search(program.lines[line - 1])
    numbers = map(program.dialect.syntax.register, found[1].replace(",", " ").split()) if found else ()
    return [Register(number) for number in numbers if number is not None and number < HI]


def _instruction_text(program: Program, line: int) -> str:
    text = program.lines[line - 1]
    _, opcode, operands = next(program.dialect.syntax.parse([text]), ([], None, []))
    if opcode is None:
        return text.strip()[:_LONGEST_TEXT]
    last = (operands or [opcode])[-1]
    return " ".join(text[opcode.column - 1 : last.column - 1 + len(last.text)].split())[:_LONGEST_TEXT]


class AssemblyWalk(Walk):
    def __init__(self, trial: Trial, attempt: Attempt) -> None:
        super().__init__(trial)
        self._stepper = Stepper(Run(attempt, rewindable=True), trial.field, with_picture=False)

    def _place_of_move(self, number: int) -> tuple[int, tuple[int, ...]]:
        return self._stepper.move_steps[number - 1], self._stepper.move_callers[number - 1]

    def instructions(self, steps: range, lines: range) -> Iterator[Executed]:
        return Narrator(self._stepper).among(steps, lines)
