"""Runs cases in assembly. Each case is assembled afresh, since its input decides where the data lies."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from asm.diagnostics import NearMisses
from asm.dialect import WORD_MASK, Control, signed
from asm.dialects import dialect_named
from asm.interrupts import Refusal
from asm.machine.machine import Machine
from asm.program import DataLabels
from harness.languages.assembly.attempt import Attempt, diagnostic_of
from harness.languages.assembly.places import Register, Word
from harness.languages.assembly.run import Run
from harness.languages.assembly.staging import MEMORY, PSEUDO, Staging, Words
from harness.languages.assembly.stepper import Stepper
from harness.parts.checked.cases import Value
from harness.parts.checked.program import ENDED_EARLY, Input, Job, Outcome, Program, Tampering
from harness.parts.checked.tampering.assembly import first_change, first_label_used, first_register_used
from harness.parts.played.puzzle_source import PLAIN, PuzzleSource
from harness.support.text import decode
from harness.trials.faults import Fault, FaultKind

if TYPE_CHECKING:
    from asm.standard.services import System

# Finding a word's last store takes a search of the run.
_MOST_WORDS_TRACED = 16


def check_ban(name: str, dialect: str) -> None:
    known = dialect_named(dialect)
    names = [*known.operations, *known.pseudo_instructions, MEMORY, PSEUDO]
    if name.lower() not in names and known.syntax.register(name) is None:
        meant = NearMisses(names).meant_by(name)
        hint = f"; did you mean {meant}?" if meant else ""
        raise ValueError(f'{name[:40]} is no instruction or register of {dialect}, nor "{MEMORY}"{hint}')


def _words(value: Value) -> Words:
    """A string is its bytes and a zero."""
    if not isinstance(value, str):
        return tuple(value) if isinstance(value, list | tuple) else (value,)
    data = value.encode() + b"\0"
    return tuple(int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data), 4))


def staging_of(job: Job, given: Input) -> Staging:
    """A result has the room of the longest that any case reads, so that the layout does not tell its length."""
    inputs, labels = (given, *job.inputs), (*given.given, *given.read)
    return Staging(
        tuple((name, decode(data, name)) for name, data in job.staff_files.items()),
        job.ban,
        tuple((name, _words(value)) for name, value in given.given.items()),
        tuple((name, max(each.read.get(name) or 0 for each in inputs)) for name in given.read),
        given.call,
        tuple(each if isinstance(each, int) or each in labels else _words(each) for each in given.arguments),
        tuple(sorted({name for each in inputs for name in (*each.given, *each.read)})),
        dialect=job.dialect,
        conventions=job.conventions,
        stdin=given.stdin,
        files=tuple(given.files.items()),
    )


def outcome_of(machine: Machine, given: Input, system: "System | None") -> Outcome:
    """What a program that has ended leaves behind. A function that exits has no result."""
    values = _read(machine, given.read) if given.read or given.call else _changed(machine)
    outcome = Outcome(values=values | {name: _text_at(machine, name) for name in given.texts})
    outcome = outcome._replace(fault=_ran_off(machine, given, system))
    if _ended_early(machine, given, system):
        outcome = outcome._replace(interference=ENDED_EARLY)
    if given.call and not (system and system.has_exited):
        outcome = outcome._replace(result=machine.register(machine.program.dialect.result_register))
    if system is None:
        return outcome
    return outcome._replace(
        stdout=system.console.printed.decode(errors="replace"),
        stderr=system.console.errors.decode(errors="replace"),
        exit=system.exit_status,
        written={name: data for name in given.collect if (data := system.files.content(name)) is not None},
    )


def _is_own(machine: Machine, index: int) -> bool:
    program = machine.program
    line = program.instructions[min(index, len(program.instructions) - 1)].line
    return program.own_lines is None or line <= program.own_lines


def _ended_early(machine: Machine, given: Input, system: "System | None") -> bool:
    """A function of the student's that a case calls ends the run by returning. The staff's code ends it itself."""
    if _is_own(machine, machine.program.entry):
        return bool(given.call and system and system.has_exited)
    return _is_own(machine, machine.index)


def _ran_off(machine: Machine, given: Input, system: "System | None") -> Fault | None:
    """MARS lets a whole program end by running past its last instruction. Code that was called must return."""
    was_called = given.call or not _is_own(machine, machine.program.entry)
    if not (was_called and system and not system.has_exited and _is_own(machine, machine.index)):
        return None
    last = machine.program.instructions[machine.index]
    if last.control is Control.INDIRECT:
        return None
    tip = "End the function with jr $ra."
    return Fault(FaultKind.BAD_JUMP, "The program ran past its last instruction.", tip, last.line)


def _read(machine: Machine, counts: Mapping[str, int | None]) -> dict[str, Value]:
    labels, values = DataLabels(machine.program), {}
    for name, count in counts.items():
        start = machine.program.data_labels[name]
        extent = labels.at(start)
        end = start + 4 * count if count is not None else extent.end if extent else start
        words = [_word_at(machine, address) for address in range(start, end, 4)]
        while count is None and words and words[-1] is None:
            words.pop()
        values[name] = words
    return values


def _text_at(machine: Machine, label: str) -> str | None:
    try:
        return machine.read_string(machine.program.data_labels[label]).decode(errors="replace")
    except Refusal:
        return None


def _word_at(machine: Machine, address: int) -> int | None:
    """A label on bytes need not be aligned."""
    low, shift = machine.word(address), 8 * (address % 4)
    if low is None or not shift:
        return low
    return signed((low & WORD_MASK) >> shift | (machine.word(address + 4) or 0) << 32 - shift)


def _changed(machine: Machine) -> dict[str, Value]:
    program = machine.program
    blank = 0 if program.dialect.is_standard else None
    changed = (
        each.name
        for each in DataLabels(program).extents
        if any(
            machine.word(address) != program.data.get(address, blank) for address in range(each.start & ~3, each.end, 4)
        )
    )
    return _read(machine, dict.fromkeys(changed))


def unrestored_register(machine: Machine, given: Input, system: "System | None") -> tuple[int, Fault] | None:
    """The first saved register that a called function has returned with another value in."""
    if not given.call or (system and system.has_exited) or _ran_off(machine, given, system):
        return None
    dialect = machine.program.dialect
    first = dict((*dialect.first_registers, *machine.program.first_registers))
    if dialect.is_standard and machine.register(dialect.stack_pointer) != dialect.stack_top:
        message = f"The function returned with ${dialect.stack_pointer} changed."
        tip = "Add back what it subtracted, on every path to the return."
        return dialect.stack_pointer, Fault(FaultKind.REGISTER_NOT_RESTORED, message, tip)
    for number, value in first.items():
        if number in dialect.saved_registers and machine.register(number) != value:
            message = f"The function returned with ${number} changed, which its caller expects to find as it left it."
            tip = "Save it on the stack at the start, and load it again before the return."
            return number, Fault(FaultKind.REGISTER_NOT_RESTORED, message, tip)
    return None


class _Assembled(Program):
    def __init__(self, job: Job) -> None:
        self._job = job
        self._noted_lines: set[int] = set()
        self._system: System | None = None
        self._stepper: Stepper | None = None
        self._last_line = job.solver.source.count("\n") + 1
        self.diagnostics = list(map(diagnostic_of, self._attempt(Input()).assembly().remarks))

    def _attempt(self, given: Input) -> Attempt:
        job = self._job
        return Attempt(job.solver.source, PuzzleSource(PLAIN, staging=staging_of(job, given)), job.settings)

    def run(self, given: Input) -> Outcome:
        attempt = self._attempt(given)
        program, remarks = attempt.assembly()
        if program is None:
            error = next(each for each in remarks if each.kind == "error")
            return Outcome(fault=Fault(FaultKind.MISSING_LABEL, _sentence(error.message), _sentence(error.tip)))
        run = Run(attempt, rewindable=True)
        stepper, self._system = Stepper(run, 0, with_picture=False), run.system
        self._stepper = stepper
        self.diagnostics += (diagnostic_of(each) for each in run.notes if each.at.line not in self._noted_lines)
        self._noted_lines.update(each.at.line for each in run.notes)
        if stepper.trial.faults:
            fault = stepper.trial.faults[0]
            # A fault in a staff file has no line that the student could look at.
            return Outcome(fault=fault._replace(line=self._own(fault.line)))
        stepper.go_to(stepper.last_step)
        if unrestored := unrestored_register(stepper.machine, given, run.system):
            write = stepper.last_write(Register(unrestored[0]))
            fault = unrestored[1]
            message = program.dialect.syntax.with_names(fault.message, program.register_names())
            return Outcome(fault=fault._replace(message=message, line=self._own(write and write.line)))
        outcome = outcome_of(stepper.machine, given, run.system)
        lines = {
            name: self._writing_line(stepper, name, len(outcome.values[name]))
            for name in given.read
            if name not in given.texts
        }
        return outcome._replace(value_lines={name: line for name, line in lines.items() if line})

    def tampering(self, has_verdicts: bool, must_free_all: bool) -> Tampering | None:
        if not (has_verdicts and self._stepper):
            return None
        stepper, job = self._stepper, self._job
        return (
            first_change(stepper, job)
            or first_label_used(stepper.machine.program, job)
            or first_register_used(stepper, job)
        )

    def printing_line(self, given: Input, offset: int) -> int | None:
        """For the case that ran last."""
        if self._system is None:
            return None
        console = self._system.console
        before = len(console.printed.decode(errors="surrogateescape")[:offset].encode(errors="surrogateescape"))
        return self._own(next((line for end, line, _ in console.marks if end > before), None))

    def _writing_line(self, stepper: Stepper, label: str, count: int) -> int | None:
        """The line that last stored each of the label's words, if one line did."""
        if count > _MOST_WORDS_TRACED:
            return None
        start = stepper.machine.program.data_labels[label]
        writes = (stepper.last_write(Word(start + 4 * offset)) for offset in range(count))
        lines = {write and write.line for write in writes}
        return self._own(lines.pop()) if len(lines) == 1 else None

    def _own(self, line: int | None) -> int | None:
        return line if line and line <= self._last_line else None


def _sentence(text: str) -> str:
    return text and f"{text[0].upper()}{text[1:]}."


@contextmanager
def build(job: Job) -> Iterator[Program]:
    yield _Assembled(job)
