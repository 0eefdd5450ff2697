"""The outline of assembly. It compiles no pattern, so that `grade` starts no slower for it."""

from asm.misasim.dialect import OPERATIONS
from harness.style.outline import Function, Line, Outline, fewest_misaligned

_LEAST_SHARE, _LONGEST_STRETCH, _LONGEST_ROUTINE = 0.1, 25, 150

# A line, its labels, and the words after them.
_Statement = tuple[Line, list[str], list[str]]


def lines_of(source: str) -> list[Line]:
    return [Line(number, text, *text.partition("#")[::2]) for number, text in enumerate(source.split("\n"), 1)]


def outline_of(lines: list[Line]) -> Outline:
    outline = Outline(lines, _LEAST_SHARE, _LONGEST_STRETCH, _LONGEST_ROUTINE)
    outline.end_preamble(lambda code: code.lower() in (".data", ".text"))
    outline.mark_disabled(_is_instruction, lines)
    statements = []
    for line in lines:
        if line.code:
            labels, words = _parsed(line.code)
            if words and not words[0][0].isalpha():
                outline.data.add(line.number)
            else:
                statements.append((line, labels, words))
    outline.functions = _routines(statements)
    outline.unreachable = _unreachable(statements, [lines[number - 1] for number in outline.data])
    outline.misaligned = fewest_misaligned(lambda tab: _misaligned(statements, tab), lines)
    return outline


def _parsed(code: str) -> tuple[list[str], list[str]]:
    *labels, rest = code.split(":")
    return [label.strip() for label in labels], rest.replace(",", " ").split()


def _is_instruction(comment: str) -> bool:
    words = _parsed(comment.partition("#")[0])[1]
    if (
        not 2 <= len(words) <= 4
        or (opcode := words[0].lower()) not in OPERATIONS
        or "$" not in comment + "$" * (len(words) == 2)
    ):
        return False
    if len(words) == 2:
        return opcode in ("j", "jal") or words[1][0] == "$" or words[1].isdigit()
    # Prose such as "add $3 to $4" has a word where only a register can stand.
    return all(word[0] == "$" for word in words[1:-1])


def _routines(statements: list[_Statement]) -> list[Function]:
    """Each runs from a label that jal names to the last jr before the next such label."""
    called = {words[-1] for _, _, words in statements if words and words[0].lower() == "jal"}
    routines: list[Function] = []
    for line, labels, words in statements:
        if labels and (names := called.intersection(labels)):
            routines.append(Function(min(names), line.number, line.number, line.number))
        if routines and words and words[0].lower() == "jr":
            routines[-1].last = line.number
    return routines


def _unreachable(statements: list[_Statement], data: list[Line]) -> list[int]:
    """Instructions after a jump, up to a label that is used. None is certain if the program computes a jump."""
    code_labels = {label for _, labels, _ in statements for label in labels}
    in_data = {word for line in data for word in _parsed(line.code)[1]}
    used = {word.lower() for _, _, words in statements for word in words[1:]}
    numbers, has_jumped = [], False
    for line, labels, words in statements:
        has_jumped = has_jumped and used.isdisjoint(map(str.lower, labels))
        if words:
            opcode, names_code = words[0].lower(), words[-1] in code_labels
            if names_code != (opcode[0] == "b" or opcode in ("j", "jal")):
                return []
            if opcode[0] == "a" and words[1:3] in (["$31", "$31"], ["$ra", "$ra"]):
                return []
            if has_jumped and opcode != "nop":
                numbers.append(line.number)
            has_jumped = has_jumped or opcode in ("j", "jr")
    return [] if code_labels & in_data else numbers


def _misaligned(statements: list[_Statement], tab: int) -> list[int]:
    """An instruction that lines up with neither neighbour. Indenting a whole loop is a choice."""
    columns = [
        (line.number, None if labels else line.indent(tab)) for line, labels, words in statements if words or labels
    ]
    return [
        number
        for (_, before), (number, column), (_, after) in zip(columns, columns[1:], columns[2:], strict=False)
        if None not in (before, column, after) and column not in (before, after)
    ]
