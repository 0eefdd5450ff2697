"""The system calls of MARS and SPIM."""

import math
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

from asm.dialect import WORD_MASK, Dialect
from asm.interrupts import Exit, Refusal
from asm.standard import java
from asm.standard.console import Console, Files, Mode, Outside

if TYPE_CHECKING:
    from asm.machine.machine import Machine

MOST_CALLS = 1_000_000
_V0, _A0, _A1, _A2 = 2, 4, 5, 6
_PRINTED_FLOAT, _READ_FLOAT = 12, 0
_MOST_OPEN_FILES = 32
_LONGEST_INT = len("-2147483648")
# A program may read the end of its input to learn of it. One that goes on reading is in an endless loop.
_MOST_READS_AT_THE_END = 100
_BAD_CALL, _BAD_INPUT = "bad-system-call", "bad-input"
_REFUSED = {31: "plays a sound", 33: "plays a sound", **dict.fromkeys(range(50, 60), "opens a dialog")}


class System:
    """Serves the system calls of one run.

    Unless `is_live`, the same input gives the same run: random numbers start from a fixed seed, and only a sleep
    moves the clock. `marks` keeps the place of each print in the console.
    """

    _services: ClassVar[dict[int, Callable[[Any, "Machine"], None]]]
    # How each byte is printed as a character.
    _characters: ClassVar[list[bytes]]

    def __init__(
        self,
        console: Console,
        files: Files,
        most_output: int,
        most_calls: int = MOST_CALLS,
        is_live: bool = False,
        marks: bool = False,
    ) -> None:
        self.console, self.files = console, files
        self.has_exited, self.exit_status = False, 0
        # By line: what a call was denied, which the program saw only as a failure.
        self.notes: dict[int, str] = {}
        # Called before the program sleeps.
        self.flush: Callable[[], None] = lambda: None
        self._most_output = self._room = most_output
        self._most_calls = self._calls_left = most_calls
        self._is_live, self._marks = is_live, marks
        self._open_files: dict[int, tuple[Any, Mode]] = {}
        self._streams: dict[int, java.Random] = {}
        self._reads_at_the_end = self._slept = 0

    def serve_in_batches(self, machine: "Machine") -> None:
        """As `serve`, but numbers and characters are printed only at the next other call, or at `catch_up`.

        None is put off that could pass a limit, so a fault still has its own line.
        """
        self.catch_up(machine)
        self.serve(machine)
        fitting = self._room // _LONGEST_INT
        machine.defer(fitting if fitting < self._calls_left else self._calls_left)

    def catch_up(self, machine: "Machine") -> None:
        if words := machine.deferred():
            each, characters = iter(words), self._characters
            texts = [b"%d" % value if next(each) == 1 else characters[value & 0xFF] for value in each]
            self._calls_left -= len(texts)
            self._print(machine, b"".join(texts))

    def serve(self, machine: "Machine") -> None:
        self._calls_left -= 1
        if self._calls_left < 0:
            made = f"The program went past the limit of {self._most_calls:,} system calls"
            if printed := self._most_output - self._room:
                made += f", with {printed:,} bytes of output"
            raise Refusal("step-limit", f"{made}.", "Look for an endless loop here.")
        self._services.get(machine.words[_V0], System._unknown)(self, machine)

    def close(self) -> None:
        while self._open_files:
            self._open_files.popitem()[1][0].close()

    def _unknown(self, machine: "Machine") -> NoReturn:
        number = machine.words[_V0]
        if number in _REFUSED:
            message = f"System call {number} {_REFUSED[number]}, and msweep has only a console."
            tip = "Leave it out." if number < 50 else "Print with system calls 1 to 4, and read with 5 to 8."
            raise Refusal(_BAD_CALL, message, tip)
        if number in _Mars._services:
            raise Refusal(_BAD_CALL, f"System call {number} is MARS's own, and SPIM lacks it.", "Use the dialect mars.")
        tip = "Put the call's number in $v0 just before the syscall. A read or a function may have overwritten it."
        raise Refusal(_BAD_CALL, f"There is no system call {number}, which is what $v0 holds.", tip)

    # Output

    def _print(self, machine: "Machine", data: bytes) -> None:
        self._room -= len(data)
        console = self.console
        console.printed += data if self._room >= 0 else data[: self._room]
        if self._marks:
            console.marks.append((len(console.printed), machine.line, getattr(machine, "step", 0)))
        if self._room < 0:
            self._too_much_output()

    def _too_much_output(self) -> NoReturn:
        message = f"The program went past the limit of {self._most_output // 1024:,} KiB of output."
        raise Refusal("output-limit", message, "Look for an endless loop here.")

    def _print_int(self, machine: "Machine") -> None:
        self._print(machine, b"%d" % machine.words[_A0])

    def _print_character(self, machine: "Machine") -> None:
        self._print(machine, self._characters[machine.words[_A0] & 0xFF])

    def _print_string(self, machine: "Machine") -> None:
        self._print(machine, machine.read_string(machine.words[_A0] & WORD_MASK))

    # Input

    def _note_the_end(self, wanted: str) -> None:
        self._reads_at_the_end += 1
        if self._reads_at_the_end > _MOST_READS_AT_THE_END:
            raise _end_of_input(f"keeps reading {wanted}")

    # Memory and the end

    def _sbrk(self, machine: "Machine") -> None:
        machine.set_register(_V0, machine.grow_heap(machine.words[_A0]))

    def _exit(self, machine: "Machine") -> None:
        self.has_exited = True
        raise Exit(0)

    def _exit_with_status(self, machine: "Machine") -> None:
        self.has_exited, self.exit_status = True, machine.words[_A0] & 0xFF
        raise Exit(self.exit_status)

    # Files

    def _mode(self, flags: int) -> Mode | None:
        raise NotImplementedError

    def _open(self, machine: "Machine") -> None:
        name = machine.read_string(machine.words[_A0] & WORD_MASK).decode(errors="surrogateescape")
        mode, number = self._mode(machine.words[_A1]), -1
        try:
            if mode and len(self._open_files) < _MOST_OPEN_FILES and (file := self.files.open(name, mode)):
                number = next(each for each in range(3, 3 + _MOST_OPEN_FILES) if each not in self._open_files)
                self._open_files[number] = file, mode
        except Outside:
            self.notes[machine.line] = f"{name[:80]!r} was not opened, since it is outside the program's folder"
        machine.set_register(_V0, number)

    def _read(self, machine: "Machine") -> None:
        number, address, count = machine.words[_A0], machine.words[_A1] & WORD_MASK, machine.words[_A2]
        file, mode = self._open_files.get(number, (self.console, Mode(reads=number == 0)))
        if count < 0 or not mode.reads:
            return machine.set_register(_V0, -1)
        if data := file.read(min(count, machine.program.dialect.data_bytes)):
            machine.write(address, data)
        elif count and number == 0:
            self._note_the_end("bytes")
        return machine.set_register(_V0, len(data))

    def _write(self, machine: "Machine") -> None:
        number, address, count = machine.words[_A0], machine.words[_A1] & WORD_MASK, machine.words[_A2]
        file, mode = self._open_files.get(number, (None, Mode(writes=number in (1, 2))))
        if count < 0 or not mode.writes:
            return machine.set_register(_V0, -1)
        data = machine.read(address, count) if count else b""
        if number == 1:
            self._print(machine, data)
        else:
            self._room -= count
            if self._room < 0:
                self._too_much_output()
            try:
                (file.write if file else self.console.errors.extend)(data)
            except OSError:
                count = -1
        return machine.set_register(_V0, count)

    def _close(self, machine: "Machine") -> None:
        if opened := self._open_files.pop(machine.words[_A0], None):
            opened[0].close()


def _end_of_input(doing: str) -> Refusal:
    tip = "Give it more input, or look at the test that should end its reading."
    return Refusal("end-of-input", f"The program {doing} after the end of its input.", tip)


_SHARED: dict[int, Callable[[Any, "Machine"], None]] = {
    1: System._print_int,
    4: System._print_string,
    9: System._sbrk,
    10: System._exit,
    11: System._print_character,
    13: System._open,
    14: System._read,
    15: System._write,
    16: System._close,
    17: System._exit_with_status,
}


class _Spim(System):
    """It prints and reads as C does."""

    _characters: ClassVar = [bytes([byte]) for byte in range(256)]

    def _print_real(self, machine: "Machine", form: bytes, value: float) -> None:
        is_negative_nan = math.isnan(value) and math.copysign(1, value) < 0
        self._print(machine, b"-nan" if is_negative_nan else form % value)

    def _print_float(self, machine: "Machine") -> None:
        self._print_real(machine, b"%.8f", machine.single(_PRINTED_FLOAT))

    def _print_double(self, machine: "Machine") -> None:
        self._print_real(machine, b"%.18g", machine.double(_PRINTED_FLOAT))

    def _line(self, wanted: str, most: int = 255) -> bytes:
        if not (line := self.console.line(most)):
            self._note_the_end(wanted)
        return line

    def _read_int(self, machine: "Machine") -> None:
        found = re.match(rb"\s*[-+]?\d+", self._line("an integer"))
        machine.set_register(_V0, max(-(2**63), min(int(found[0]), 2**63 - 1)) if found else 0)

    def _real(self) -> float:
        found = re.match(rb"(?i)\s*[-+]?(inf|nan|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)", self._line("a number"))
        return float(found[0]) if found else 0.0

    def _read_float(self, machine: "Machine") -> None:
        machine.set_single(_READ_FLOAT, self._real())

    def _read_double(self, machine: "Machine") -> None:
        machine.set_double(_READ_FLOAT, self._real())

    def _read_string(self, machine: "Machine") -> None:
        if (size := machine.words[_A1]) > 0:
            line = self._line("a string", min(size - 1, machine.program.dialect.data_bytes)) if size > 1 else b""
            machine.write(machine.words[_A0] & WORD_MASK, line + b"\0")

    def _read_character(self, machine: "Machine") -> None:
        byte = self._line("a character", 1).strip(b"\0") or b"\n"
        machine.set_register(_V0, int.from_bytes(byte, "little", signed=True))

    def _mode(self, flags: int) -> Mode | None:
        """SPIM hands the flags to its host. These are Linux's."""
        access = flags & 3
        return Mode(access in (0, 2), access in (1, 2), *(bool(flags & bit) for bit in (0x40, 0x200, 0x400)))

    def _close_with_result(self, machine: "Machine") -> None:
        is_open = machine.words[_A0] in (0, 1, 2, *self._open_files)
        self._close(machine)
        machine.set_register(_V0, 0 if is_open else -1)

    _services: ClassVar = _SHARED | {
        2: _print_float,
        3: _print_double,
        5: _read_int,
        6: _read_float,
        7: _read_double,
        8: _read_string,
        12: _read_character,
        16: _close_with_result,
    }


class _Mars(System):
    """It prints and reads as Java does, and every read takes a whole line."""

    _characters: ClassVar = [chr(byte).encode() for byte in range(256)]
    _MODES: ClassVar = {
        0: Mode(reads=True),
        1: Mode(writes=True, creates=True, empties=True),
        9: Mode(writes=True, creates=True, appends=True),
    }

    def _print_float(self, machine: "Machine") -> None:
        self._print(machine, java.float_text(machine.single(_PRINTED_FLOAT), is_single=True).encode())

    def _print_double(self, machine: "Machine") -> None:
        self._print(machine, java.float_text(machine.double(_PRINTED_FLOAT), is_single=False).encode())

    def _print_hex(self, machine: "Machine") -> None:
        self._print(machine, b"0x%08x" % (machine.words[_A0] & WORD_MASK))

    def _print_binary(self, machine: "Machine") -> None:
        self._print(machine, f"{machine.words[_A0] & WORD_MASK:032b}".encode())

    def _print_unsigned(self, machine: "Machine") -> None:
        self._print(machine, b"%d" % (machine.words[_A0] & WORD_MASK))

    def _line(self, wanted: str) -> bytes:
        if not (line := self.console.line()):
            raise _end_of_input(f"reads {wanted}")
        return line.removesuffix(b"\n").removesuffix(b"\r")

    def _value(self, wanted: str, value_in: Callable[[bytes], Any]) -> Any:
        if (value := value_in(line := self._line(wanted))) is None:
            found = repr(line[:40].decode(errors="replace")) if line else "empty"
            tip = "In MARS each read takes a whole line, which must hold one value."
            raise Refusal(_BAD_INPUT, f"The program reads {wanted}, and the line of input is {found}.", tip)
        return value

    def _read_int(self, machine: "Machine") -> None:
        machine.set_register(_V0, self._value("an integer of 32 bits", java.int_in))

    def _read_float(self, machine: "Machine") -> None:
        machine.set_single(_READ_FLOAT, self._value("a number", java.float_in))

    def _read_double(self, machine: "Machine") -> None:
        machine.set_double(_READ_FLOAT, self._value("a number", java.float_in))

    def _read_string(self, machine: "Machine") -> None:
        line = self._line("a string")
        if (size := machine.words[_A1]) > 0:
            machine.write(machine.words[_A0] & WORD_MASK, (line + b"\n")[: size - 1] + b"\0")

    def _read_character(self, machine: "Machine") -> None:
        first = self._value("a character", lambda line: line[:4].decode(errors="replace")[:1] or None)
        machine.set_register(_V0, ord(first))

    def _mode(self, flags: int) -> Mode | None:
        return self._MODES.get(flags)

    def _time(self, machine: "Machine") -> None:
        milliseconds = time.time_ns() // 1_000_000 if self._is_live else self._slept
        machine.set_register(_A0, milliseconds & WORD_MASK)
        machine.set_register(_A1, milliseconds >> 32)

    def _sleep(self, machine: "Machine") -> None:
        milliseconds = max(0, machine.words[_A0])
        self._slept += milliseconds
        if self._is_live:
            self.flush()
            time.sleep(milliseconds / 1000)

    def _stream(self, machine: "Machine") -> java.Random:
        if (number := machine.words[_A0]) not in self._streams:
            self._streams[number] = java.Random(time.time_ns() if self._is_live else number)
        return self._streams[number]

    def _seed(self, machine: "Machine") -> None:
        self._streams[machine.words[_A0]] = java.Random(machine.words[_A1])

    def _random_int(self, machine: "Machine") -> None:
        machine.set_register(_A0, self._stream(machine).bits(32))

    def _random_below(self, machine: "Machine") -> None:
        if (bound := machine.words[_A1]) <= 0:
            message = f"System call 42 draws a number below $a1, which is {bound}."
            raise Refusal(_BAD_CALL, message, "Put a bound of at least 1 in $a1.")
        machine.set_register(_A0, self._stream(machine).below(bound))

    def _random_float(self, machine: "Machine") -> None:
        machine.set_single(_READ_FLOAT, self._stream(machine).single())

    def _random_double(self, machine: "Machine") -> None:
        machine.set_double(_READ_FLOAT, self._stream(machine).double())

    _services: ClassVar = _SHARED | {
        2: _print_float,
        3: _print_double,
        5: _read_int,
        6: _read_float,
        7: _read_double,
        8: _read_string,
        12: _read_character,
        30: _time,
        32: _sleep,
        34: _print_hex,
        35: _print_binary,
        36: _print_unsigned,
        40: _seed,
        41: _random_int,
        42: _random_below,
        43: _random_float,
        44: _random_double,
    }


def system_of(dialect: Dialect) -> type[System]:
    return {"mars": _Mars, "spim": _Spim}[dialect.name]
