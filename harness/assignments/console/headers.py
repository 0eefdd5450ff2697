"""Whether the required functions have the handout's headers, as a matter of style."""

from collections.abc import Iterator

from harness.assignments.console.functions import HEADERS, find_definition
from harness.assignments.console.kind import REQUIRED_HEADERS
from harness.model.style import Finding
from harness.support.languages import c_code_of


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
