"""The four functions that the handout requires."""

import re

from harness.assignments.console.faults import ConsoleFault
from harness.assignments.console.kind import FUNCTIONS
from harness.model.faults import Diagnostic
from harness.model.parts import Check

HEADERS = {
    "printGrid": "void printGrid()",
    "check": "int check(int row, int col)",
    "flag": "void flag(int row, int col)",
    "checkWin": "int checkWin()",
}
# As gcc and clang mark a function. gcc numbers one that is nested in another.
_DEFINED = re.compile(r"^\s*\.type\s+(\w+)(?:\.\d+)?,\s*[@%]function|[#;] -- Begin function (\w+)", re.MULTILINE)


def function_checks(assembly: str) -> list[Check]:
    """The compiler's output tells a definition from a comment, a prototype, a variable and code under #if 0."""
    defined = {gcc or clang for gcc, clang in _DEFINED.findall(assembly)}
    by_letters = {name.lower().replace("_", ""): name for name in sorted(defined)}
    checks = []
    for name, header in HEADERS.items():
        check = Check(FUNCTIONS, name)
        if name not in defined:
            close = by_letters.get(name.lower())
            tip = f"Rename {close}: the spelling must match." if close else ""
            check = check._replace(
                kind=ConsoleFault.MISSING_FUNCTION, message=f"The program does not define {header}.", tip=tip
            )
        checks.append(check)
    return checks


def find_definition(name: str, code: str) -> re.Match[str] | None:
    """Its one group is the parameters."""
    return re.search(rf"\b{name}\s*\(([^(){{}};]{{0,400}})\)\s*{{", code)


def altered_headers(code: str) -> list[Diagnostic]:
    notes = []
    for name, header in HEADERS.items():
        if found := find_definition(name, code):
            parameters = [each for each in found[1].split(",") if each.strip() not in ("", "void")]
            if len(parameters) != header.count("int row") + header.count("int col"):
                line = code.count("\n", 0, found.start()) + 1
                notes.append(Diagnostic("note", f"the handout fixes this header as {header}", line))
    return notes
