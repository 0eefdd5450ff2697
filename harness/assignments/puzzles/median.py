"""The median of 100 numbers."""

from collections.abc import Sequence
from random import Random

from harness.languages.assembly.puzzle import Grid, Puzzle, interrupt

_COUNT, _LARGEST = 100, 999


class Median(Puzzle):
    file = "HW2-2.asm"
    _watched_registers = (2,)
    starter = """\
# The median of 100 numbers. Rename this file to HW2-2.asm.
#
# Name:
#
# swi 542   fills 100 words with numbers from -999 to 999.   In: $1 = the address of the first
#
# Return with the median in $2: the mean of the two middle numbers, rounded down. You may change the array.

.data
Numbers: .alloc 100

.text
Median: addi  $1, $0, Numbers
        swi   542

        # Replace this with your program.
        addi  $2, $0, 0

        jr    $31
"""

    base: int | None = None

    def draw(self, random: Random) -> list[int]:
        # Python promises that only random() gives the same numbers in every version.
        return [int(random.random() * (2 * _LARGEST + 1)) - _LARGEST for _ in range(_COUNT)]

    @interrupt(542, takes=[1])
    def give_numbers(self, base: int) -> None:
        """Fills the 100 words at the address in $1 with numbers from -999 to 999. Call it once."""
        if self.base is not None:
            self.refuse("swi 542 ran a second time.", "Call it once.")
        self.fill(base, self.field)
        self.base = base

    def verdict(self) -> str | None:
        if self.base is None:
            return "The program returned without asking for the numbers with swi 542."
        low, high = sorted(self.field)[_COUNT // 2 - 1 : _COUNT // 2 + 1]
        median, answer = (low + high) // 2, self.register(2)
        if answer == median:
            return None
        return (
            f"The program returned with {'no value in $2' if answer is None else f'$2 = {answer}'}, but the median is "
            f"{median}: the mean of {low} and {high}, rounded down."
        )

    def picture(self) -> Sequence[Grid]:
        return [Grid("The numbers as given", self.field, 10, self.base)]
