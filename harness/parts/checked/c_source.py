"""What a case needs of a C source's text: its bans, the probes that follow it, and a global declared anew."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from harness.model.parts import Diagnostic
from harness.parts.checked.cases import Value
from harness.parts.checked.program import Input
from harness.support.languages import C_COMMENT_OR_LITERAL

C_FILES = Path(__file__).parent / "c_files"

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|[^\n])*", re.MULTILINE)
_INCLUDE = re.compile(r"^[ \t]*(?:#|%:)[ \t]*(?:include(?:_next)?|import)\b[ \t]*(.*)", re.MULTILINE)
_TYPE = r"\b(?:void|char|short|int|long|float|double|signed|unsigned|bool|_Bool|\w+_t|struct\s+\w+)[\s*]+"
_FURTHER_HEADERS = "#include"
_WHOLE, _REAL, _ARRAY = "whole", "real", "array"


def _blanked(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])


def code_of(source: str) -> str:
    """Without comments and literals, and with every other character where it was."""
    return C_COMMENT_OR_LITERAL.sub(_blanked, source)


def without_directives(code: str) -> str:
    return DIRECTIVE.sub(_blanked, code)


def spliced(source: str) -> str:
    """Joins continued lines. Those after them keep their numbers."""
    lines, joined, owed = [], "", 0
    for line in source.split("\n"):
        if line.endswith("\\"):
            joined, owed = joined + line[:-1], owed + 1
        else:
            lines += [joined + line, *[""] * owed]
            joined, owed = "", 0
    return "\n".join([*lines, joined])


def banned_uses(source: str, ban: Sequence[str], starter: str = "") -> list[Diagnostic]:
    """The first use of each. A function or a variable of the program's own may have a banned name."""
    if not ban:
        return []
    text = C_COMMENT_OR_LITERAL.sub(lambda found: _blanked(found) if found["comment"] else found[0], spliced(source))
    code = _INCLUDE.sub(_blanked, code_of(text))
    errors = []
    if _FURTHER_HEADERS in ban:
        allowed = {_header(found[1]) for found in _INCLUDE.finditer(starter)} - {""}
        further = next((found for found in _INCLUDE.finditer(text) if _header(found[1]) not in allowed), None)
        if further:
            line = text.count("\n", 0, further.start()) + 1
            errors.append(Diagnostic("error", "no #include but the starter's is allowed in this part", line))
    for name in (name for name in ban if name != _FURTHER_HEADERS):
        if header := name.strip('<>"') if name.strip('<>"').endswith(".h") else "":
            uses = (found.start() for found in _INCLUDE.finditer(text) if _may_include(found[1], header))
            where, start = text, next(uses, None)
        else:
            where, start = code, _first_use(code, re.escape(name))
        if start is not None:
            line = where.count("\n", 0, start) + 1
            errors.append(Diagnostic("error", f"{header or name} is not allowed in this part", line))
    return sorted(errors, key=lambda error: error.line or 0)


def _header(operand: str) -> str:
    found = re.match(r'[<"]([^>"]*)', operand)
    return str(PurePosixPath(found[1])) if found else ""


def _may_include(operand: str, header: str) -> bool:
    """A macro could name any header."""
    return not _header(operand) or f"/{_header(operand)}".endswith(f"/{header}")


def _first_use(code: str, name: str) -> int | None:
    if re.search(rf"{_TYPE}{name}\s*\([^(){{}};]*\)\s*\{{", code):
        return None
    is_variable = re.search(rf"(?:{_TYPE}(?:[^;(){{}}]{{0,200}},[\s*]*)?){name}\s*[=;,\[)]", code)
    call = r"\s*\(" if is_variable else ""
    found = re.search(rf"(?<![\w.])(?<!->)(?:__builtin_)?{name}\b{call}", code)
    return found.start() if found else None


class Call(NamedTuple):
    function: str
    # _WHOLE, _REAL or _ARRAY for each argument.
    shapes: tuple[str, ...]


def call_of(given: Input) -> Call:
    shapes = (
        _ARRAY if isinstance(each, str | list) else _REAL if isinstance(each, float) else _WHOLE
        for each in given.arguments
    )
    return Call(given.call, tuple(shapes))


class Probes(NamedTuple):
    """The globals and the calls that a build can reach, which the runner knows by their places here."""

    globals: tuple[str, ...] = ()
    calls: tuple[Call, ...] = ()

    def text(self, sources: Iterable[str], linked: Iterable[str]) -> str:
        """What follows the student's file. A function that one of the `linked` files defines is called from there."""
        code, elsewhere = (code_of("\n".join(texts)) if self.calls else "" for texts in (sources, linked))
        names = [f"msweep_call_{place}" for place in range(len(self.calls))]
        rows = [f"MSWEEP_GLOBAL({_checked(name)})" for name in self.globals]
        return "\n".join(
            [
                _probes_header(),
                f"struct msweep_global msweep_globals[] = {{{', '.join([*rows, '{0}'])}}};",
                *(f"void {name}(void);" for name in names),
                *self._callers(code, lambda call: not head_of(call.function, elsewhere)),
                f"void (*msweep_calls[])(void) = {{{', '.join([*names, '0'])}}};\n",
            ]
        )

    def after(self, linked: str) -> str:
        """What follows a staff's file that is linked with the student's."""
        code = code_of(linked) if self.calls else ""
        callers = self._callers(code, lambda call: bool(head_of(call.function, code)))
        return "\n".join(["\n", _probes_header(), *callers, ""]) if callers else ""

    def _callers(self, code: str, is_wanted: Callable[[Call], bool]) -> list[str]:
        return [
            f"void msweep_call_{place}(void) MSWEEP_CALL({_as_c(call, code)})"
            for place, call in enumerate(self.calls)
            if is_wanted(call)
        ]


def _probes_header() -> str:
    return (C_FILES / "probes.h").read_text(encoding="utf-8")


def probes_for(inputs: Sequence[Input]) -> Probes:
    names = sorted({name for each in inputs for name in (*each.given, *each.read)})
    return Probes(tuple(names), tuple(sorted({call_of(each) for each in inputs if each.call})))


def _checked(name: str) -> str:
    return name if _NAME.fullmatch(name) else "msweep_not_a_name"


def head_of(function: str, code: str) -> re.Match[str] | None:
    """Where the function is defined. The group holds its parameters."""
    return re.search(rf"\w[\s*]+{_checked(function)}\s*\(([^(){{}};]*)\)\s*\{{", code)


def _as_c(call: Call, code: str) -> str:
    name, head = _checked(call.function), head_of(call.function, code)
    parameters = head[1].split(",") if head else []
    arguments = []
    for place, shape in enumerate(call.shapes):
        parameter = parameters[place] if place < len(parameters) else "int *items"
        if shape == _ARRAY and re.search(r"[*\[]", parameter):
            item = " ".join(_NAME.findall(re.split(r"[*\[]", parameter)[0])[: None if "*" in parameter else -1])
            arguments.append(f"msweep_array({place}, MSWEEP_KIND(*({'int' if 'void' in item else item} *)0))")
        else:
            # A string of one letter is also a char.
            arguments.append(f"({'double' if shape == _REAL else '__int128'})msweep_number({place})")
    return f"({name})({', '.join(arguments)})"


def numbers_of(value: Value) -> list[int | float]:
    """A list of lists is laid out row by row, and a string ends with a zero."""
    if isinstance(value, str):
        return [*value.encode(), 0]
    if isinstance(value, list):
        return [number for item in value for number in numbers_of(item)]
    return [value if isinstance(value, float) else int(value)]


class Declaration(NamedTuple):
    """Where a global is defined: from the end of its name to the end of its initialiser."""

    start: int
    end: int
    # What stands in each pair of brackets.
    sizes: list[str]
    # Its first brackets are empty.
    is_unsized: bool
    # How many its initialiser lists.
    items: int

    def rewritten(self, source: str, rows: int | None, value: Value | None) -> str:
        """With `rows` as its first size, and `value` or else zero as its value. Every line keeps its number."""
        sizes = self.sizes if rows is None else [str(rows), *self.sizes[1:]]
        numbers = ", ".join(map(json.dumps, numbers_of(0 if value is None else value)))
        text = f"{''.join(f'[{size}]' for size in sizes)} = {{{numbers}}}".replace("\n", " ")
        return source[: self.start] + text + "\n" * source.count("\n", self.start, self.end) + source[self.end :]


def outermost(code: str, start: int = 0) -> Iterator[tuple[int, str]]:
    """The names and punctuation that no bracket encloses, with their places."""
    depth = 0
    for found in re.compile(r"\w+|[][(){},;=]").finditer(code, start):
        depth -= found[0] in ")]}"
        if depth <= 0:
            yield found.start(), found[0]
        depth += found[0] in "([{"


def outer_names(code: str) -> set[str]:
    """What it declares outside every function, among the keywords and types of those declarations."""
    return {token for _, token in outermost(without_directives(code))}


def declaration_of(source: str, name: str) -> Declaration | None:
    code = without_directives(code_of(source))
    head = re.compile(r"((?:\s*\[[^][]*\])*)\s*([=,;])")
    is_extern = is_initialiser = False
    tentative = None
    for place, token in outermost(code):
        is_extern = token == "extern" or (is_extern and token not in ";}")
        is_initialiser = token == "=" or (is_initialiser and token not in ",;")
        if token != name or is_initialiser or not (found := head.match(code, place + len(name))):
            continue
        sizes = re.findall(r"\[([^][]*)\]", found[1])
        is_unsized = bool(sizes) and not sizes[0].strip()
        if found[2] == "=":
            end = next((at for at, each in outermost(code, found.end()) if each in ",;"), len(code))
            listed = code[found.end() : end].strip()[1:-1].strip().removesuffix(",")
            items = 1 + sum(each == "," for _, each in outermost(listed))
            return Declaration(found.start(), end, sizes, is_unsized, items)
        if not is_extern:
            tentative = Declaration(found.start(), found.end(1), sizes, is_unsized, 0)
    return tentative
