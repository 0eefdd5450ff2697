"""Disarming the directives by which a C source could switch off its warnings, or pass them off as another file's.

The text is not lexed, so no stray quote can hide a directive. A match inside a comment changes only that comment.
"""

import re
from itertools import count

# Macros can spell this operator in any way, so it is dropped whatever it says. A system header can do that quietly.
FILES = {"msweep_prelude": "#pragma GCC system_header\n#undef _Pragma\n#define _Pragma(text)\n"}
OPTIONS = ("-include", *FILES)

_SPLICE = r"\\[ \t\f\v\0]*(?:\r\n?|\n)"
_BLANKS = r"[ \t\f\v\0\ufeff]*"
_HARMLESS_AFTER_A_COMMENT = rf"/\*[^*]{{0,200}}\*/{_BLANKS}(?!line|pragma)[a-z]"
_PRAGMA = rf"pragma{_BLANKS}(?:/\*|clang|GCC{_BLANKS}(?:/\*|diagnostic|system_header|optimize))"
_DIRECTIVE = re.compile(
    rf"(?:\A|[\r\n]|\*/){_BLANKS}(?:#|%:)(?={_BLANKS}(?!{_HARMLESS_AFTER_A_COMMENT})(?:\d|line\b|/\*|{_PRAGMA}))"
)
# gcc 12 warns of these, which later compilers know. In capitals none does.
_LATER_PRAGMA = re.compile(r"(?m)^([ \t]*#[ \t]*pragma[ \t]+)(region|endregion|mark)\b")


def disarmed(source: str) -> str:
    """Turns each such directive into an unused #define, so every line keeps its number."""
    source = _LATER_PRAGMA.sub(lambda found: found[1] + found[2].upper(), source)
    # Text and splices by turns. The compiler joins the texts before it looks for directives.
    pieces = re.split(f"({_SPLICE})", source)
    ends = [found.end() for found in _DIRECTIVE.finditer("".join(pieces[::2]))][::-1]
    written, start, numbers = [], 0, count()
    for place, piece in enumerate(pieces):
        done = 0
        if place % 2 == 0:
            while ends and ends[-1] <= start + len(piece):
                end = ends.pop() - start
                written += [piece[done:end], f"define __msweep_ignored_{next(numbers)} _ "]
                done = end
            start += len(piece)
        written.append(piece[done:])
    return "".join(written)
