"""Cuts a C driver into functions, variables and macros, so that those of hidden tests can become stubs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from harness.parts.checked.c_source import DIRECTIVE, code_of, outer_names, outermost, without_directives
from harness.parts.checked.withheld.piece import REMARK, Piece

_NAME = re.compile(r"(?<![\w.])(?<!->)[A-Za-z_]\w*")
_MACRO = re.compile(r"\s*#\s*define\s+(\w+)")
_CONDITIONAL = re.compile(r"(?m)^[ \t]*#[ \t]*(if|el|endif)")
# As in TEST(push) { ... }.
_MADE_TEST = re.compile(r"\b[A-Z_]*TEST[A-Z_]*\s*\(\s*(\w+)\s*\)\s*\{")
_LAST_COMMENT = re.compile(r"[ \t]*(?://.*|/\*.*?\*/)")
_BODY = f"{{ __builtin_trap(); /* {REMARK} */ }}"


def needed_by(source: str) -> set[str]:
    """What a solution may take from the staff's files."""
    code = code_of(source)
    return outer_names(code) | set(re.findall(r"(\w+)\s*\(", code))


def tests_made_by_macros(text: str) -> list[str]:
    return [name if "test" in name else f"test_{name}" for name in _MADE_TEST.findall(text)]


def pieces(text: str, name: str) -> Iterator[Piece]:
    whole, is_a_header = code_of(text), not name.endswith(".c")
    for directive in DIRECTIVE.findall(whole):
        if macro := _MACRO.match(directive):
            yield Piece("", {macro[1]}, set(_NAME.findall(directive)), is_live=is_a_header)
    code, done = without_directives(_with_one_branch(whole)), 0
    for defined, head, body, end, stub in _definitions(code):
        # Its comments begin on the line after the code before it.
        before = done + len(whole[done:head].rstrip())
        start = min(head, whole.find("\n", before) % (len(whole) + 1)) if before else 0
        # A comment that ends a function's last line is its own too.
        if stub == _BODY and (remark := _LAST_COMMENT.match(text, end)):
            end = remark.end()
        yield Piece(text[done:start], uses=outer_names(code[done:start]), is_live=is_a_header)
        gap = "\n\n" if "\n" in text[start:head] and start else " " * (head > start > 0)
        words = [found[1][:2] for found in _CONDITIONAL.finditer(whole, body, end)]
        stub = gap + text[head:body] + stub if words.count("if") == words.count("en") else ""
        yield Piece(text[start:end], {defined}, set(_NAME.findall(whole[body:end])), stub)
        done = end
    yield Piece(text[done:], uses=outer_names(code[done:]), is_live=is_a_header)


def _with_one_branch(code: str) -> str:
    """Where each branch of an #if opens or closes the same brace, only the first is left."""
    for this, following in pairwise(_CONDITIONAL.finditer(code)):
        branch = code[this.start() : following.start()]
        if this[1] == "el" and branch.count("{") != branch.count("}"):
            code = code[: this.start()] + re.sub(r"[^\n]", " ", branch) + code[following.start() :]
    return code


def _definitions(code: str) -> Iterator[tuple[str, int, int, int, str]]:
    """The name of each, where its head and its body or value begin, where it ends, and a stub for that body."""
    name = last = stub = ""
    head, body = None, 0
    for place, token in outermost(code):
        head = place if head is None else head
        if stub and token in ("}" if stub == _BODY else ",;"):
            yield name, head, body, place + (token == "}"), stub
            head, stub = None, ""
        elif stub:
            continue
        elif token == "=":
            body, stub = place + 1, " {0}"
        elif (last, token) == (")", "{"):
            body, stub = place, _BODY
            name = next(iter(tests_made_by_macros(code[head : place + 1])), name)
        elif token == ";":
            head = None
        elif _NAME.match(token) and token != "__attribute__":
            name = token
        last = token
