"""The four functions that the handout requires: that they are there, and, as a matter of style, their headers."""

import re
from collections.abc import Iterator

from harness.assignments.console.checks import FUNCTIONS, REQUIRED_HEADERS, ConsoleFault
from harness.model.parts import Check, Diagnostic
from harness.model.style import Finding
from harness.support.languages import c_code_of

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
    """Finds the function's definition. The match's one group is its parameters."""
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


def header_findings(source: str) -> Iterator[Finding]:
    code = c_code_of(source)
    for name, header in HEADERS.items():
        found = find_definition(name, code)
        if not found:
            yield Finding(REQUIRED_HEADERS, 1, 1, f"The required function {header} is missing.")
            continue
        result = code[max(0, found.start() - 200) : found.start()].split()[-1:]
        parameters = "".join(found[1].split()).removeprefix("void")
        # The handout names no type for the two functions that return 0 or 1.
        has_right_result = (result == ["void"]) == header.startswith("void")
        if not has_right_result or not header.replace(" ", "").endswith(f"({parameters})"):
            first, last = (code.count("\n", 0, at) + 1 for at in (found.start(), found.end(1)))
            yield Finding(REQUIRED_HEADERS, first, last, f"The handout fixes this header as {header}.")
