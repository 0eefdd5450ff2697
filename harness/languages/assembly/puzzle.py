"""The interface by which a teacher sets a task for assembly. docs/puzzles.md lists its public names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from inspect import unwrap
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, NoReturn, TypeVar

from asm.interrupts import Operand, Refusal
from harness.model.settings import Settings
from harness.support.errors import OUT_OF_MEMORY, GraderError
from harness.trials.faults import Fault, FaultKind

if TYPE_CHECKING:
    from asm.machine.machine import Machine
    from asm.standard.services import System

PUZZLE_ERRORS = (Exception, SystemExit)
_SEEDS_CHECKED = 4

Method = TypeVar("Method", bound=Callable[..., Any])


class Call(NamedTuple):
    """What `interrupt` says of a method."""

    number: int
    takes: tuple[Operand, ...]
    gives: tuple[int, ...]
    is_quick: bool = False
    is_foreseen: bool = False

    def mark(self, method: Method) -> Method:
        vars(method)["call"] = self
        return method


def interrupt(number: int, takes: Sequence[int] = (), gives: Sequence[int] = ()) -> Callable[[Method], Method]:
    """Makes a method serve `swi number`. It gets the registers in `takes`, and returns a value for each in `gives`."""
    if type(number) is not int or not 0 <= number < 2**31:
        raise TypeError("write @interrupt(NUMBER), with the number that follows swi")
    for register in (*takes, *gives):
        if type(register) is not int or not 0 < register < 32:
            raise ValueError(f"a register is a number from 1 to 31, not {register!r}")
    return Call(number, tuple(map(Operand, takes)), tuple(gives)).mark


def quick_interrupt(number: int, *takes: Operand, gives: int, foreseen: bool = False) -> Callable[[Method], Method]:
    """Private. For a method with operands of a few bits that needs nothing of the machine but its line."""
    return Call(number, takes, (gives,), is_quick=True, is_foreseen=foreseen).mark


class GivenWords(NamedTuple):
    """A field from the user's file. Any other is the seed from which it is drawn, or its words joined by commas."""

    file: str
    words: tuple[int, ...]


class NoSuchLabel(Refusal):
    """The student's fault wherever the puzzle asked, unlike other refusals."""


class Grid(NamedTuple):
    """A picture of some words, for the pages."""

    title: str
    # Row by row.
    words: Sequence[int]
    columns: int
    # Of the first word. With it, the replay shows which cell the program reads.
    address: int | None = None
    # A CSS colour for each value. A word without one is shown as its number.
    colours: Mapping[int, str] = {}


class Puzzle:
    """Each trial starts from the class's own attributes, with `field` set."""

    # The name under which students hand their program in.
    file: ClassVar[str] = "P1-2.asm"
    starter: ClassVar[str] = ""
    # By "static", "dynamic" and "storage". A metric without one earns nothing.
    baselines: ClassVar[Mapping[str, float]] = {}
    # Private: the only registers that it looks at with `register`. None stands for any.
    _watched_registers: ClassVar[tuple[int, ...] | None] = None

    field: Any
    # The field as the trial names it.
    _field_key: object
    _machine: "Machine"
    # What serves the system calls, in a dialect that has them.
    _system: "System | None" = None
    _settings: Settings
    # The addresses given to `outline` so far.
    _outlined: list[int]
    # The registers that `register` was asked for.
    _asked: set[int]
    _calls_served = 0

    # What a puzzle defines.

    def draw(self, random: Random) -> Sequence[int]:
        """The words of a new field."""
        raise NotImplementedError

    def verdict(self) -> str | None:
        """Once the program has returned: what was wrong, or None if the trial is solved."""
        raise NotImplementedError

    def explain_failure(self) -> str | None:
        """More words after a verdict's message. Students' copies lack it, and all that only it uses."""
        return None

    def start(self) -> None:
        """Runs before each trial, to set up attributes."""

    def check(self, field: Sequence[int]) -> str | None:
        """Why words given with --field are no field of this puzzle, or None if they are one."""
        return None

    def dump(self, field: Sequence[int]) -> Sequence[int]:
        """The words of the field that C and Python are given."""
        return field

    def picture(self) -> Sequence[Grid]:
        """Runs after a trial that a page shows."""
        return ()

    # What it may call.

    def register(self, number: int) -> int | None:
        """The signed value, or None if the program has not written it."""
        self._asked.add(number)
        return self._machine.register(number)

    def word(self, address: int) -> int | None:
        """The signed word, or None if it is undefined."""
        return self._machine.word(address)

    def address_of(self, label: str) -> int:
        """The address of a label in the data. A program that lacks it fails the trial."""
        labels = self._machine.program.data_labels
        if label not in labels:
            tip = "Keep the labels of the starter, spelled as they are there."
            raise NoSuchLabel(FaultKind.MISSING_LABEL, f"The program has no label {label} in its data.", tip)
        return labels[label]

    @cached_property
    def random(self) -> Random:
        """For numbers that are drawn during a trial. The same field always gives the same ones."""
        return Random(f"more {self._field_key if isinstance(self._field_key, int) else self.field}")

    def fill(self, base: int, words: Sequence[int], protect: bool = False, storage: bool = True) -> None:
        """Defines words that the program has reserved. It is a fault to store to protected ones."""
        program = self._machine.program
        reserved = max(0, program.data_end - base) // 4 if base >= program.dialect.data_start else 0
        if base % 4:
            self.refuse(f"The base address {base} is not a multiple of 4.", "Pass the address of a label.")
        if reserved < len(words):
            reserving = f".space {4 * len(words)}" if program.dialect.is_standard else f".alloc {len(words)}"
            self.refuse(
                f"The call fills {len(words):,} words from address {base}, where the data holds {reserved:,}.",
                f"Reserve them with {reserving}, and pass the address of that label.",
            )
        self._machine.define(base, words, counted=storage)
        if protect:
            self._machine.protect(base, len(words))

    def outline(self, address: int) -> None:
        """From this step on, the replay outlines that word in the picture."""
        self._outlined.append(address)

    def refuse(self, message: str, tip: str = "") -> NoReturn:
        """In an interrupt: stops the program with the fault `bad-interrupt`."""
        raise Refusal(FaultKind.BAD_INTERRUPT, message, tip)

    def _count_call(self) -> None:
        """An interrupt takes as long as hundreds of instructions, so their limit would end a loop of them late."""
        self._calls_served += 1
        if self._calls_served > (most := self._settings.limits.moves):
            message = f"The program went past the limit of {most:,} interrupts."
            raise Refusal(FaultKind.STEP_LIMIT, message, "Look for an endless loop here.")

    # For a game of moves. These are private.

    _moves: Sequence[tuple[int, int, int]] = ()
    _move_lines: Sequence[int] = ()
    # Set when only the verdict is wanted.
    _stops_at_a_fault = False

    def _winning_move(self) -> int | None:
        """The number of the move that won the game."""
        return None

    def _content(self, field: Any) -> Any:
        return words_of(self, field)

    def _faults(self, stop: Fault | None) -> list[Fault]:
        """All the trial's faults in order, given the one that stopped the program, if any did."""
        if stop:
            return [stop]
        message = self.verdict()
        if message is not None and not (isinstance(message, str) and message):
            raise _BadReturn(self.verdict, f"None for a solved trial, or else a message, not {message!r}")
        if not message:
            return []
        more = self.explain_failure()
        if not isinstance(more, str | None):
            raise _BadReturn(self.explain_failure, f"None or a message, not {more!r}")
        return [Fault(FaultKind.WRONG_ANSWER, f"{message} {more}" if more else message)]


def calls_of(puzzle: type[Puzzle]) -> dict[str, Call]:
    """The puzzle's interrupts, by the name of the method that serves each."""
    found = {name: getattr(getattr(puzzle, name), "call", None) for name in dir(puzzle)}
    return {name: call for name, call in found.items() if isinstance(call, Call)}


def words_of(puzzle: Puzzle, field: int | str | GivenWords) -> list[int]:
    if isinstance(field, GivenWords):
        return list(field.words)
    if isinstance(field, str):
        return list(map(int, field.split(",")))
    return _returned_by(puzzle.draw, puzzle.draw(Random(field)))


def dumped_words(puzzle: Puzzle, field: int | str | GivenWords) -> list[int]:
    return _returned_by(puzzle.dump, puzzle.dump(words_of(puzzle, field)))


def _returned_by(method: Callable[..., Any], words: object) -> list[int]:
    if not isinstance(words, list | tuple) or not all(type(each) is int and -(2**31) <= each < 2**31 for each in words):
        raise _BadReturn(method, f"a list of signed 32-bit numbers, not {str(words)[:60]}")
    return list(words)


def check_draw(puzzle: type[Puzzle]) -> None:
    """Checks that a seed always gives the same field, so that students play the same ones and failures replay."""
    if any(words_of(puzzle(), seed) != words_of(puzzle(), seed) for seed in range(_SEEDS_CHECKED)):
        raise _BadReturn(puzzle.draw, "the same words for the same seed: take every random number from its argument")


def first_line_of(method: Callable[..., Any]) -> int | None:
    code = getattr(unwrap(method), "__code__", None)
    return code.co_firstlineno if code else None


class _BadReturn(TypeError):
    def __init__(self, method: Callable[..., Any], wanted: str) -> None:
        super().__init__(f"{method.__name__} must return {wanted}")
        self.lineno = first_line_of(method)


def puzzle_failure(file: str, error: BaseException, line: int | None = None) -> GraderError:
    """Names the last line of the puzzle's file that was running, or else `line`."""
    if isinstance(error, GraderError | MemoryError):
        return GraderError(str(error) or OUT_OF_MEMORY)
    line, entry = error.lineno if isinstance(error, SyntaxError | _BadReturn) else line, error.__traceback__
    while entry:
        line = entry.tb_lineno if entry.tb_frame.f_code.co_filename == file else line
        entry = entry.tb_next
    name = "" if isinstance(error, _BadReturn) else f"{type(error).__name__}: "
    detail = " ".join(str(error.msg if isinstance(error, SyntaxError) else error)[:300].split())
    if isinstance(error, Refusal):
        name, detail = "", "only an interrupt can refuse a program; verdict returns its message instead"
    return GraderError(f"the puzzle {file}{f', line {line}' if line else ''}: {name}{detail}".removesuffix(": "))


@contextmanager
def blaming(file: str) -> Iterator[None]:
    """What a puzzle's code raises is never the student's fault."""
    try:
        yield
    except PUZZLE_ERRORS as error:
        raise puzzle_failure(file, error) from error
