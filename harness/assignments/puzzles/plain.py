"""The puzzle `none`: a program with no interrupts, which passes if it returns without a fault."""

from random import Random

from harness.languages.assembly.puzzle import Puzzle


class Plain(Puzzle):
    starter = """\
# A plain program. Rename this file to P1-2.asm.
#
# Name:

.data
Result: .alloc 1

.text
Main:   addi  $2, $0, 0         # replace this with your program
        sw    $2, Result($0)
        jr    $31
"""

    def draw(self, random: Random) -> list[int]:
        return []

    def verdict(self) -> None:
        return None
