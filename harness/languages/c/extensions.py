"""What gcc 12 builds and another compiler refuses under any option. Such an error earns no zero."""

import re

from harness.model.faults import Diagnostic
from harness.support.languages import c_code_of

_TYPE = r"(?:const|static|unsigned|signed|int|char|short|long|float|double|_Bool|bool|struct|enum|\w+_t)\b"
_AFTER_A_LABEL = "a declaration straight after a label"
# By the start of the other compiler's message.
_REFUSALS = {
    "function definition is not allowed here": "a function inside a function",
    "fields must have a constant size": "an array of variable length in a struct",
    "a parameter list without types": "a prototype with names and no types",
    "label at end of compound statement": "a label at the end of a block",
    "label at end of switch compound statement": "a label at the end of a block",
    "a label can only be part of a statement": _AFTER_A_LABEL,
}


def only_gcc_builds(source: str, diagnostics: list[Diagnostic]) -> str:
    """Says where and what, or is empty. Only the first error counts, since later ones may follow from it."""
    errors = [each for each in diagnostics if each.kind == "error"]
    # A missing brace looks like a function inside a function.
    if not errors or not (line := errors[0].line) or any(each.message == "expected '}'" for each in errors):
        return ""
    first, lines = errors[0], source.split("\n")
    text = "".join(lines[line - 1 : line])
    what = next((what for start, what in _REFUSALS.items() if first.message.startswith(start)), "")
    if first.message in ("expected expression", "expected statement"):
        column = (first.column or 1) - 1
        before = c_code_of("\n".join([*lines[: line - 1], text[:column]])).rstrip()
        if before.endswith(":") and re.match(_TYPE, text[column:]):
            what = _AFTER_A_LABEL
        elif before.endswith(":") and text[column:].startswith("}"):
            what = "a label at the end of a block"
    elif conflict := re.fullmatch(r"conflicting types for '(\w+)'", first.message):
        note = diagnostics[diagnostics.index(first) + 1 :][:1]
        was_implicit = any(each.message == "previous implicit declaration is here" for each in note)
        if was_implicit and re.match(rf"\s*void\s+{conflict[1]}\b", text):
            what = "a void function that is called before it is declared"
    return what and f"line {line} has {what}"
