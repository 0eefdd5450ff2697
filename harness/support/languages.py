"""The languages that students write in."""

import re
from pathlib import PurePath

LANGUAGES = {".asm": "mips", ".s": "mips", ".c": "c", ".py": "python"}
LANGUAGE_NAMES = {"mips": "assembly", "c": "C", "python": "Python"}

# The C tokens that may hold any text. One that is never closed runs to the end of its line, or a comment to the file's.
# Both patterns need re.DOTALL.
C_COMMENT = r"/\*.*?(?:\*/|\Z)|//[^\r\n]*"
C_LITERAL = r""""(?:\\.|[^"\\\r\n])*"?|'(?:\\.|[^'\\\r\n])*'?"""
C_COMMENT_OR_LITERAL = re.compile(f"(?P<comment>{C_COMMENT})|{C_LITERAL}", re.DOTALL)


def language_of(name: str) -> str | None:
    """A file's language, by its extension in any letter case. A .txt that an editor added is ignored."""
    return LANGUAGES.get(PurePath(name.lower().removesuffix(".txt")).suffix)


def c_code_of(source: str) -> str:
    """A C source without its comments and strings, and with each line where it was."""
    return C_COMMENT_OR_LITERAL.sub(lambda found: " " + "\n" * found[0].count("\n"), source)
