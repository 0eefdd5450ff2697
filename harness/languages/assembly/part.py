"""What is measured of an assembly program."""

from dataclasses import dataclass
from typing import NamedTuple

from harness.trials.played import PlayedPart


class Profile(NamedTuple):
    """Sums over the solved trials, or over the first that ran if none was solved."""

    trials: int
    # By instruction, in the program's order.
    executions: list[int]
    # In how many of those trials each register, and each word by its address, counted as storage.
    registers: dict[int, int]
    words: dict[int, int]


@dataclass
class AssemblyPart(PlayedPart):
    static: int | None = None
    profile: Profile | None = None
    # Whether its rerun under the original rules solves more trials because MiSaSiM's arithmetic differs.
    fails_by_arithmetic: bool = False
