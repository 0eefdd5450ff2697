"""A case, as the rubric gives it, and what was measured of a part that is checked by cases."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from harness.model.parts import Check, CheckedPart, Word

# A number, a string, a boolean, or a list of these.
Value = Any
# The groups of checks: a case's verdict, and whether it ran clean under the sanitizers.
CASES, MEMORY = "cases", "memory"


class Case(NamedTuple):
    """What is None is left to the reference."""

    name: str
    weight: float = 1
    hidden: bool = False

    args: tuple[str, ...] = ()
    stdin: str = ""
    # By path from the rubric's folder. The program finds each under its last name.
    files: Mapping[str, bytes] = {}
    given: Mapping[str, Value] = {}
    call: str = ""
    arguments: tuple[Value, ...] = ()

    stdout: str | None = None
    exit: int | None = None
    expect: Mapping[str, Value | None] = {}
    returns: Value | None = None
    # The text of the files that the program must write, by name.
    writes: Mapping[str, str | None] = {}

    # Whether the student's code may end a run that the staff's began. If nobody says, only with a status other than 0.
    may_exit: bool | None = None

    # Whether the reference was seen to have freed every block when a driver ended the run.
    frees_all: bool = False

    # For a case that a puzzle drew: the value of --field that gives it again.
    field: str = ""

    @property
    def expects_something(self) -> bool:
        return bool(self.expect or self.writes) or (self.stdout, self.exit, self.returns) != (None, None, None)


def saved_text(data: bytes) -> str:
    """A file's text, with LF line ends and no byte order mark. Every other character stays, as it may be the point."""
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    return data.decode(encoding, errors="replace").replace("\r\n", "\n")


class CaseFault(Word):
    """Why a case failed, if the program ran to its end. Otherwise the kind is a `FaultKind`."""

    WRONG_OUTPUT = "wrong-output"
    WRONG_EXIT = "wrong-exit"
    WRONG_VALUE = "wrong-value"
    WRONG_RESULT = "wrong-result"
    WRONG_FILE = "wrong-file"
    MEMORY_ERROR = "memory-error"
    # All that a student is told of a hidden case.
    FAILED = "failed"


@dataclass
class CasesPart(CheckedPart):
    """Of a hidden case, `checks` holds only the name and the verdict, so no report can give more away."""

    # The failed checks of hidden cases in full, which only staff may see.
    staff_checks: list[Check] = field(default_factory=list)
    # Whether it was built, or for a part that is only handed in, whether there is work in it.
    is_accepted: bool = False

    @property
    def ran(self) -> bool:
        return self.is_accepted

    @property
    def passed(self) -> bool:
        return self.is_accepted and all(check.passed for check in self.checks)

    @property
    def solved(self) -> int:
        return sum(check.passed for check in self.checks if check.group == CASES)

    def kinds_of_fault(self) -> list[str]:
        """A written case goes by its name, which says more than how it failed."""
        faults = (
            CaseFault.MEMORY_ERROR if each.group == MEMORY else each.kind if each.field else f"fails case '{each.name}'"
            for each in self.checks
            if not each.passed
        )
        return list(dict.fromkeys(map(str, faults)))

    @property
    def checks_for_staff(self) -> list[Check]:
        in_full = {(check.group, check.name): check for check in self.staff_checks}
        return [in_full.get((check.group, check.name), check) for check in self.checks]
