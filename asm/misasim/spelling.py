"""How numbers, labels, registers and addresses are written."""

import re

from asm.program import REGISTER_NAMES

NUMBER = re.compile(r"(?P<sign>[-+]?)(?:0[xX](?P<hex>[0-9a-fA-F]{1,100})|[0-9]{1,100})")
NAME = re.compile(r"[A-Za-z0-9_]+")
ADDRESS = re.compile(r"(?P<offset>[^\s,()]*)[\s,]*\(\s*(?P<base>[^\s()]+)\s*\)")
CHARACTER = re.compile(r"'(?:[^\\']|\\.)'")

_NUMBERED_REGISTER = re.compile(r"\$0*([0-9]{1,2})")
_NAMED_REGISTERS = {f"${name}": number for number, name in enumerate(REGISTER_NAMES)} | {"$s8": 30}
_BINARY = re.compile(r"[-+]?0[bB][01]{1,32}")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\\": "\\", "'": "'", '"': '"'}


def number(text: str) -> int | None:
    found = NUMBER.fullmatch(text)
    return int(text, 16 if found["hex"] else 10) if found else None


def is_hex(text: str) -> bool:
    return text.lstrip("+-")[:2] in ("0x", "0X")


def is_signed_hex(text: str) -> bool:
    return text[0] in "+-" and is_hex(text)


def foreign_number(text: str) -> int | None:
    """The value of a character or of binary, which other assemblers take and this language does not."""
    if _BINARY.fullmatch(text):
        return int(text, 2)
    if not CHARACTER.fullmatch(text) or not text.isascii():
        return None
    character = _ESCAPES.get(text[2]) if text[1] == "\\" else text[1]
    return ord(character) if character else None


def numbered_register(text: str) -> int | None:
    found = _NUMBERED_REGISTER.fullmatch(text)
    return int(found[1]) if found and int(found[1]) < len(REGISTER_NAMES) else None


def named_register(text: str) -> int | None:
    return _NAMED_REGISTERS.get(text.lower())


def register_meant(text: str) -> int | None:
    """Takes `t0`, `r8` and `$r8` too, but not a bare number."""
    name = text.lower().removeprefix("$")
    if name.isdigit():
        return numbered_register(text)
    return numbered_register(f"${name[1:]}") if name[:1] == "r" and name != "ra" else named_register(f"${name}")
