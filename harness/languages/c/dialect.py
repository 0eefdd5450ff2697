"""The options that make C mean what it means to gcc 12 on Debian for x86-64, on any compiler.

They come after the options in CC, and so win. The last two undo what Ubuntu and Apple turn on.
"""

import re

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
