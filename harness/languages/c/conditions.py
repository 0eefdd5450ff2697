"""The tests that decide whether a line of C runs."""

import re

from harness.support.languages import c_code_of

_TOKEN = re.compile(r"\b(?:if|else|continue|break|return)\b|[{}();\n]")


def deciding_lines(source: str, line: int) -> list[int]:
    """The `if`s that hold the line, or that can leave its block before it, nearest first."""
    # For each open block: the `if` that it belongs to, and those inside it that can leave it.
    blocks: list[tuple[int, list[int]]] = [(0, [])]
    now, depth, test, last_test = 1, 0, 0, 0
    for token in _TOKEN.findall(c_code_of(source)):
        if now >= line:
            break
        if token == "\n":
            now += 1
        elif token in "()":
            depth += 1 if token == "(" else -1
        elif token == "if":
            test = now
        elif token == "else":
            test = last_test
        elif token == "{":
            blocks.append((test, []))
            test = 0
        elif token == "}" and blocks[1:]:
            last_test = blocks.pop()[0]
        elif token == ";" and not depth:
            test, last_test = 0, test
        elif token in ("continue", "break", "return"):
            if test:
                blocks[-1][1].append(test)
            elif blocks[-1][0]:
                blocks[-2][1].append(blocks[-1][0])
    lines = {test, *(each for own, leaving in blocks for each in (own, *leaving))}
    return sorted(lines - {0}, reverse=True)
