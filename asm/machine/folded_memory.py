"""The memory of standard MIPS as Python sees it. It takes the program's addresses, and unwritten words are zero."""

from array import array
from collections.abc import Sequence

from asm.dialect import WORD_MASK
from asm.interrupts import Refusal
from asm.machine import layout
from asm.machine.emulator import Emulator
from asm.machine.faults import HaltKind
from asm.machine.layout import FOLDED_BYTES, STACK_END, STACK_HALF, Folding
from asm.machine.memory import CLOSED, Memory
from asm.program import Program


class FoldedMemory(Memory):
    def __init__(self, emulator: Emulator, report: memoryview, program: Program) -> None:
        self._dialect = dialect = program.dialect
        self._folding = Folding(dialect)
        self.guest_address = to_guest = self._folding.to_guest  # type: ignore[method-assign]
        self._heap_start = max(dialect.heap_start, -(-program.data_end // 8) * 8)
        data = {to_guest(address): word for address, word in program.data.items()}
        usable = program.usable and tuple(
            range(to_guest(each.start), to_guest(each.start) + len(each)) for each in program.usable
        )
        super().__init__(emulator, report, FOLDED_BYTES, program._replace(data=data, usable=usable))
        self._words = memoryview(self._data).cast("I")

    def reset(self) -> None:
        words = self._words
        for slot in self._logged():
            words[slot - 1] = 0
        for slots in self._given:
            self._data[4 * slots.start - 4 : 4 * slots.stop - 4] = bytes(4 * len(slots))
        super().reset()
        self._end_heap_at(self._heap_start)

    def _logged(self) -> memoryview:
        return self._log[: self._report[layout.LOG_SIZE] // 4]

    def _end_heap_at(self, address: int) -> None:
        dialect = self._dialect
        self._report[layout.HEAP_END] = address
        self._report[layout.DATA_LIMIT] = address - dialect.data_bottom if dialect.guards_heap else dialect.data_bytes

    def grow_heap(self, count: int) -> int:
        end = self._report[layout.HEAP_END]
        left = self._dialect.data_bottom + self._dialect.data_bytes - end
        if not 0 <= count <= left:
            why = "it cannot shrink" if count < 0 else f"only {max(left, 0):,} are left"
            message = f"The program asked the heap for {count:,} bytes, but {why}."
            raise Refusal(HaltKind.BAD_ADDRESS, message, "Check the size, and that it is not asked for without end.")
        self._end_heap_at(end + -(-count // 4) * 4)
        return end

    def regions(self) -> list[range]:
        """The data with the heap, and the stack."""
        bottom = self._dialect.data_bottom
        data = range(bottom, bottom + self._report[layout.DATA_LIMIT])
        return [data, range(STACK_END - self._dialect.stack_bytes, STACK_END)]

    def _room_at(self, address: int) -> int:
        """How many bytes there are from this one to the end of its region."""
        if address >= STACK_END - self._dialect.stack_bytes:
            return max(0, STACK_END - address)
        offset = address - self._dialect.data_bottom
        return max(0, self._report[layout.DATA_LIMIT] - offset) if offset >= 0 else 0

    def holds(self, address: int) -> bool:
        return self._room_at(address) > 0

    def is_written(self, address: int) -> bool:
        return self.holds(address) and super().word(self.guest_address(address)) is not None

    def word(self, address: int) -> int | None:
        return super().word(self.guest_address(address)) or 0 if self.holds(address) else None

    def _start_of(self, address: int, count: int) -> int:
        """The guest's address of bytes that a system call uses."""
        if (room := self._room_at(address)) < count:
            what = f"{count:,} bytes at address" if room else "address"
            where = "which run past the end of the memory" if room else "which is outside the memory"
            tip = f"Check that it gets an address, as from {self._dialect.idioms['load address']}, and not a value."
            message = f"The system call used {what} {address & WORD_MASK:#010x}, {where}."
            raise Refusal(HaltKind.BAD_ADDRESS, message, "Check the length." if room else tip)
        return self.guest_address(address)

    def read(self, address: int, count: int) -> bytes:
        start = self._start_of(address, count)
        return self._data[start : start + count] if count > 0 else b""

    def read_string(self, address: int) -> bytes:
        start, room = self.guest_address(address), self._room_at(address)
        if not room or (end := self._data.find(b"\0", start, start + room)) < 0:
            return self.read(address, room + 1)
        return self._data[start:end]

    def write(self, address: int, content: bytes) -> None:
        if not content:
            return
        start, shadow = self._start_of(address, len(content)), self._shadow
        slots = range(start // 4 + 1, (start + len(content) + 3) // 4 + 1)
        guards = self._guard[slots.start : slots.stop]
        for slot, guard in zip(slots, guards, strict=True):
            if guard and not (guard == CLOSED and shadow[slot]):
                at = max(address, self._folding.to_program(4 * slot - 4))
                message = f"The system call wrote to address {at:#010x}, which this assignment does not allow."
                raise Refusal(HaltKind.BAD_ADDRESS, message, "Check the address and the length.")
        self._data[start : start + len(content)] = content
        new, logged = array("I", (slot for slot in slots if not shadow[slot])), len(self._logged())
        for slot in new:
            shadow[slot] = 1
        self._log[logged : logged + len(new)] = new
        self._report[layout.LOG_SIZE] += 4 * len(new)

    def define(self, address: int, words: Sequence[int], counted: bool) -> None:
        super().define(self._words_at(address, len(words)), words, counted)

    def protect(self, address: int, count: int, line: int) -> None:
        super().protect(self._words_at(address, count), count, line)

    def _words_at(self, address: int, count: int) -> int:
        if address % 4:
            raise ValueError(f"address {address:#010x} is not a multiple of 4")
        if self._room_at(address) < max(4 * count, 1):
            raise ValueError(f"{count} words at address {address & WORD_MASK:#010x} do not fit in the memory")
        return self.guest_address(address)

    def protecting_line(self, address: int) -> int | None:
        return super().protecting_line(self.guest_address(address))

    def storage(self) -> tuple[int, int]:
        """A frame may have gaps, so the stack is every counted word in its region."""
        slots = {*self._logged()}.union(*self._given)
        stack = sum(self._is_counted(slot) for slot in slots if slot > STACK_HALF // 4)
        return len(self._declared) + len(self._logged()) + self._counted_by_define - stack, stack

    def defined_addresses(self) -> list[int]:
        return [*map(self._folding.to_program, super().defined_addresses())]
