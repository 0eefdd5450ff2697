"""Programs that are the same once comments, layout and names are ignored."""

import hashlib
import keyword
import re
from collections.abc import Iterable, Iterator
from functools import cache

from asm.isa import REGISTER_NAMES
from asm.parser import parse
from harness.support.languages import language_of
from harness.support.text import read_text
from solvers import catalog

_QUOTED = r""""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
_NAME = r"(?P<name>[^\W\d]\w*)"
_TOKENS = {
    "c": re.compile(rf"(?P<comment>/\*.*?(?:\*/|\Z)|//[^\n]*)|{_QUOTED}|{_NAME}|\w+|\S", re.DOTALL),
    "python": re.compile(
        rf"""(?P<comment>#[^\n]*|(?P<quotes>"{{3}}|'{{3}}).*?(?:(?P=quotes)|\Z))|{_QUOTED}|{_NAME}|\w+|\S""", re.DOTALL
    ),
}
_OPERAND_TOKENS = re.compile(r"\$?\w+|\S")
_FIXED_NAMES = {
    *keyword.kwlist,
    "case", "char", "const", "default", "do", "double", "enum", "float", "goto", "int", "long", "short", "signed",
    "sizeof", "static", "struct", "switch", "typedef", "union", "unsigned", "void",
    "open", "flag", "guess",
}  # fmt: skip

# The text of a token, and whether its author was free to choose it.
_Token = tuple[str, bool]


def shape_of(source: str, language: str) -> str:
    tokens = _assembly_tokens(source) if language == "mips" else _tokens(source, language)
    numbers: dict[str, int] = {}
    digest = hashlib.sha256(language.encode())
    for text, is_name in tokens:
        word = f"\0{numbers.setdefault(text, len(numbers))}" if is_name else text
        digest.update(f"{word}\n".encode(errors="backslashreplace"))
    return digest.hexdigest()[:24]


@cache
def bundled_shapes() -> dict[str, str]:
    """The names of the bundled solvers, by shape."""
    paths = catalog.source_paths()
    return {shape_of(read_text(path), language_of(name) or ""): name for name, path in paths.items()}


def _tokens(source: str, language: str) -> Iterable[_Token]:
    return (
        (found[0], bool(found["name"]) and found[0] not in _FIXED_NAMES)
        for found in _TOKENS[language].finditer(source)
        if not found["comment"]
    )


def _assembly_tokens(source: str) -> Iterator[_Token]:
    statements = [
        (labels, opcode, [word for operand in operands for word in _OPERAND_TOKENS.findall(operand.text)])
        for labels, opcode, operands in parse(source.split("\n"))
    ]
    used = {word for _, _, words in statements for word in words}
    for labels, opcode, words in statements:
        yield from ((label.text, True) for label in labels if label.text in used)
        if opcode:
            yield opcode.text.lower(), False
        yield from map(_operand_token, words)


def _operand_token(word: str) -> _Token:
    if word.startswith("$"):
        name = word[1:].lower()
        number = (str(REGISTER_NAMES.index(name)) if name in REGISTER_NAMES else name).lstrip("0")
        return f"${number}", bool(number)
    if re.fullmatch("[0-9]{1,12}|0[xX][0-9a-fA-F]{1,12}", word):
        return str(int(word, 16 if "x" in word.lower() else 10)), False
    return word, word.isidentifier()
