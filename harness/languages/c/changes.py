"""Small changes to a C source, each of which might undo a slip."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from harness.languages.c.outline import GAP, NUMBER, STATEMENT, VALUE, WHOLE, Context, Outline, Site

_NEIGHBOURS = {
    "<": "<= > !=", "<=": "< >= ==", ">": ">= < !=", ">=": "> <= ==", "==": "!= <= >=", "!=": "== < >",
    "+": "-", "-": "+", "/": "% *", "%": "/", "<<": ">>", ">>": "<<", "&&": "||", "||": "&&", "&": "| &&", "|": "&",
    "^": "& |", "++": "--", "--": "++", "+=": "-= =", "-=": "+= =", "|=": "&= =", "&=": "|= =", "^=": "|= &=",
    "=": "+= |= ==", "!": "+", "~": "+", "true": "false", "false": "true", "break": "continue",
    "open": "guess", "guess": "open",
}  # fmt: skip
_ONLY_BETWEEN_VALUES = {"*": "+ /", "&": _NEIGHBOURS.pop("&"), "=": _NEIGHBOURS.pop("=")}
_DEFINED_NUMBER = re.compile(r"#\s*define\s+(\w+)\s+\(?\s*-?\d\w*\s*\)?\s*(?:/[/*].*)?", re.DOTALL)
_MOST_TOKENS, _MOST_TOKENS_COPIED, _NEAREST_VARIABLES, _MOST_ADDED = 120, 40, 8, 200
# The likeliest slips have the lowest rank.
_TOKEN, _ORDER, _NAME, _EXTRA, MISSING = range(5)


class Change(NamedTuple):
    rank: int
    line: int
    # What stands at each site instead.
    texts: dict[Site, str]


def likely_changes(outline: Outline) -> Iterator[Change]:
    constants = _constants(outline)
    for site in outline.leaves:
        if site.stop - site.start <= _MOST_TOKENS:
            for rank, start, stop, text in _replacements(outline, site, constants):
                changed = f"{outline.text(site.start, start)} {text} {outline.text(stop, site.stop)}"
                yield Change(rank, outline.lines[start], {site: changed})
    for name, line in constants.items():
        places = (at for site in outline.leaves for at in range(site.start, site.stop) if outline.tokens[at] == name)
        if uses := [Site(at, VALUE, at + 1) for at in places]:
            for text in (f"{name} + 1", f"{name} - 1", f"-({name})"):
                yield Change(_TOKEN, line, dict.fromkeys(uses, text))
    for place, holder in outline.first_values.items():
        for action in ("++", "--", "*= -1"):
            yield Change(_TOKEN, outline.lines[place], {Site(0, GAP, 0): f"{holder} {action};"})
    yield from _moved_statements(outline)


def added_statements(outline: Outline) -> Iterator[Change]:
    """For a forgotten line. Each is named by the line that it would follow."""
    wanted: dict[range, list[str]] = {}
    for site, context in outline.sites.items():
        if site.kind == GAP and outline.tokens[site.start - 2] not in ("break", "continue"):
            if context.function not in wanted:
                wanted[context.function] = [*dict.fromkeys(_statements_for(outline, context.function))][:_MOST_ADDED]
            for text in wanted[context.function]:
                if _fits(outline, text, context):
                    yield Change(MISSING, outline.lines[site.start - 1], {site: text})


def _constants(outline: Outline) -> dict[str, int]:
    """The names that stand for numbers, with their lines."""
    found = {}
    for at, token in enumerate(outline.tokens):
        if defined := _DEFINED_NUMBER.fullmatch(token):
            found[defined[1]] = outline.lines[at]
        elif token == "{" and "enum" in outline.tokens[max(0, at - 2) : at]:
            items = outline.split(at + 1, outline.partner[at])
            found |= {outline.tokens[start]: outline.lines[start] for start, stop in items if start < stop}
    return found


def _replacements(outline: Outline, site: Site, constants: dict[str, int]) -> Iterator[tuple[int, int, int, str]]:
    """The rank, the tokens to replace, and their replacement."""
    tokens, context = outline.tokens, outline.sites[site]
    for at in range(site.start, site.stop):
        token, before = tokens[at], tokens[at - 1]
        others = _NEIGHBOURS.get(token, "").split()
        if re.search(r"[\w)\]]$", before) and before not in ("return", "sizeof") and tokens[at + 1] != ")":
            others += _ONLY_BETWEEN_VALUES.get(token, "").split()
        if token == "continue":
            others = ["break"]
        elif token == "break" and not context.in_loop:
            others = []
        elif token == "+" and context.variables.get(tokens[at + 1], WHOLE)[1] and tokens[at + 2] != "[":
            # No number can have an address taken from it.
            others = []
        elif token == "==" and at == site.start + 1 and before in context.variables:
            others.append("=")
        elif token == "=" and site.kind == STATEMENT:
            is_whole = not any(context.variables.get(each, WHOLE)[0] for each in tokens[site.start : at])
            others = others[:2] * is_whole
        elif number := NUMBER.fullmatch(token):
            others = [f"({int(number[1], 0) + step}{number[2]})" for step in (1, -1)]
        elif token in constants:
            others = [f"({token} + 1)", f"({token} - 1)"]
        yield from ((_TOKEN, at, at + 1, each) for each in others)
        if before not in (".", "->"):
            yield from ((_NAME, at, at + 1, each) for each in _other_names(outline, at, context, constants))
        if token == "(" and before.isidentifier():
            for one, other in combinations(outline.split(at + 1, outline.partner[at])[:4], 2):
                yield _swapped(outline, one, other)
        elif token == "[" and tokens[(end := outline.partner[at]) + 1] == "[":
            yield _swapped(outline, (at + 1, end), (end + 2, outline.partner[end + 1]))


def _swapped(outline: Outline, one: tuple[int, int], other: tuple[int, int]) -> tuple[int, int, int, str]:
    return _TOKEN, one[0], other[1], f"{outline.text(*other)} {outline.text(one[1], other[0])} {outline.text(*one)}"


def _other_names(outline: Outline, at: int, context: Context, constants: dict[str, int]) -> list[str]:
    token, variables = outline.tokens[at], context.variables
    if token in variables:
        alike = {name for name, shape in variables.items() if shape == variables[token]}
    elif token in constants:
        alike = set(constants)
    else:
        return []
    nearby = range(max(context.function.start, at - _MOST_TOKENS), min(context.function.stop, at + _MOST_TOKENS))
    places = sorted((each for each in nearby if outline.tokens[each] in alike), key=lambda each: abs(each - at))
    # A wrong name may have taken the only use of the right one.
    names = dict.fromkeys([*(outline.tokens[each] for each in places), *reversed(variables), *constants])
    return [name for name in names if name in alike and name != token][:_NEAREST_VARIABLES]


def _fits(outline: Outline, text: str, context: Context) -> bool:
    words = set(re.findall(r"(?<!\. )(?<!-> )\b\w+", text))
    jumps_well = context.in_loop or not words & {"break", "continue"} or bool(words & {"for", "while"})
    if any(outline.tokens.index(name) >= context.function.stop for name in words & outline.bodies.keys()):
        return False
    return jumps_well and words & outline.names <= context.variables.keys() and "#" not in text


def _moved_statements(outline: Outline) -> Iterator[Change]:
    """Each statement dropped, or moved past its neighbour or a brace."""
    gaps = sorted(site for site in outline.sites if site.kind == GAP)
    statements = [site for site in outline.sites if site.kind == STATEMENT]
    for site in statements:
        line, text = outline.lines[site.start], outline.text(site.start, site.stop)
        yield Change(_EXTRA, line, {site: ";"})
        if site.stop - site.start > _MOST_TOKENS_COPIED:
            continue
        places = {
            max((gap.start for gap in gaps if gap.start < site.start), default=0),
            min((gap.start for gap in gaps if gap.start > site.stop), default=0),
            *(other.start for other in statements if other.stop == site.start),
            *(other.stop for other in statements if other.start == site.stop),
        }
        for gap in (Site(place, GAP, place) for place in sorted(places)):
            context = outline.sites.get(gap)
            if context and site.start in context.function and _fits(outline, text, context):
                yield Change(_ORDER, line, {site: ";", gap: text})


def _statements_for(outline: Outline, function: range) -> Iterator[str]:
    """What a function may lack, made of what it has and what the file does elsewhere."""
    tokens = outline.tokens
    yield from ("break ;", "continue ;")
    for site, context in outline.sites.items():
        is_own = site.start in function
        if site.kind == STATEMENT and site.stop - site.start <= _MOST_TOKENS_COPIED:
            words = tokens[site.start : site.stop]
            is_simple = not {"for", "while", "goto", "case", "{"} & set(words)
            if is_simple and (is_own or "return" not in words):
                yield " ".join(words)
        if not is_own or site.kind == GAP:
            continue
        for at in range(site.start, min(site.stop, site.start + _MOST_TOKENS_COPIED)):
            name, shape = tokens[at], context.variables.get(tokens[at])
            if shape == WHOLE:
                yield from (f"{name} {action} ;" for action in ("= 0", "= 1", "++", "--"))
            elif shape and not shape[0] and tokens[at + 1] == "[":
                ends = [at + 1]
                while tokens[ends[-1]] == "[":
                    ends.append(outline.partner[ends[-1]] + 1)
                if len(ends) == shape[1] + 1 and tokens[at - 1] not in (".", "->"):
                    item = outline.text(at, ends[-1])
                    yield from (f"{item} = {value} ;" for value in _values_of(outline, name))
    yield "return ;" if "return ;" in outline.text(function.start, function.stop) else "return 1 ;"


def _values_of(outline: Outline, array: str) -> list[str]:
    """The single values that its items are set to or compared with."""
    item, value = rf"\b{re.escape(array)}(?: \[[^][]*\])+", r"((?:- )?\w+)"
    text = outline.text(0, len(outline.tokens))
    found = re.findall(rf"{item} [=!]?= {value} [;)&|]|{value} [=!]= {item}", text)
    return list(dict.fromkeys(["0", "1", *(one or other for one, other in found)]))
