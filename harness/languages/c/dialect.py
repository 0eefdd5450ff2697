"""Making any compiler treat C as gcc 12 on Debian for x86-64 does, and naming what only that gcc builds.

These options come after those in CC, and so win. The last two of LANGUAGE undo what Ubuntu and Apple turn on.
"""

import re

from harness.model.parts import Diagnostic
from harness.support.languages import c_code_of

LANGUAGE = (
    "-std=gnu17",
    "-fsigned-char",
    "-ffp-contract=off",
    "-fno-common",
    "-fno-stack-protector",
    "-U_FORTIFY_SOURCE",
)

# These are dropped from CC, since a warning costs points and an error costs all.
ABOUT_WARNINGS = re.compile(r"-w|--no-warnings|--?pedantic.*|-W(?![alp],).*")

# Later compilers refuse some things that gcc 12 warns of. These options make them warnings again.
GCC_LENIENT, CLANG_LENIENT = "-fpermissive", "-Wno-everything"
FIRST_STRICT_GCC = 14
# Each compiler passes over the other's option without a word.
NO_WARNINGS = ("-w", GCC_LENIENT, CLANG_LENIENT)

# Less the one that Ubuntu adds.
GCC_WARNINGS = ("-Wall", "-Wno-format-security")
# To turn off, each from the version that brought it.
LATER_WARNINGS = {"enum-int-mismatch": 13, "xor-used-as-pow": 13, "header-guard": 15}

# Only those that gcc 12 has in -Wall. A name after "no-" is in an earlier group, and gcc does not warn of it.
_OF_CLANG = """
    implicit int-conversion incompatible-pointer-types pointer-sign pointer-to-int-cast int-to-pointer-cast
    incompatible-library-redeclaration compare-distinct-pointer-types pointer-integer-compare
    conditional-type-mismatch pointer-type-mismatch return-type return-mismatch return-stack-address main
    main-return-type unused-variable unused-but-set-variable unused-function unused-label unused-value
    unused-local-typedef uninitialized array-bounds char-subscripts parentheses misleading-indentation
    unsequenced switch switch-bool format nonnull infinite-recursion division-by-zero shift-count-overflow
    shift-count-negative integer-overflow constant-conversion excess-initializers missing-braces
    sizeof-array-argument sizeof-pointer-memaccess sizeof-pointer-div sizeof-array-div memset-transposed-args
    string-compare pointer-bool-conversion tautological-pointer-compare bool-operation int-in-bool-context
    free-nonheap-object array-parameter enum-compare comment multichar trigraphs unknown-pragmas
    unknown-escape-sequence macro-redefined extra-tokens duplicate-decl-specifier deprecated-declarations
    tautological-constant-out-of-range-compare pragma-once-outside-header #warnings
    no-parentheses-equality no-bitwise-conditional-parentheses no-format-security no-static-self-init
    no-bitwise-instead-of-logical no-unneeded-internal-declaration no-uninitialized-const-reference
"""
CLANG_WARNINGS = (CLANG_LENIENT, *(f"-W{name}" for name in _OF_CLANG.split()))
# No option parts these from their groups, and gcc does not warn of them.
ONLY_OF_CLANG = re.compile(
    r"operator '\?:' has lower precedence"
    r"|implicit conversion from 'int' to '(?:signed )?char' changes value from (?:12[89]|1[3-9]\d|2[0-4]\d|25[0-5]) "
    r"|(?:result of )?comparison of constant .* with expression of type"
)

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
    """Names the gcc extension behind the first error, with its line, or is empty if there is none."""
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
