"""The outline of assembly. It is read from statements, so the program need not build."""

from asm.dialect import Control
from asm.misasim.dialect import MISASIM
from harness.style.outline import Function, Line, Outline, fewest_misaligned, split_lines
from harness.support.syntax import pieces_of

_LEAST_SHARE, _LONGEST_STRETCH, _LONGEST_ROUTINE = 0.1, 25, 150
_SECTIONS = {name for name, (form, _) in MISASIM.directives.items() if form == name}

# A line, its labels, and the words after them.
_Statement = tuple[Line, list[str], list[str]]


def lines_of(source: str) -> list[Line]:
    return split_lines(source, pieces_of(source, "mips"))


def outline_of(lines: list[Line]) -> Outline:
    outline = Outline(lines, _LEAST_SHARE, _LONGEST_STRETCH, _LONGEST_ROUTINE)
    outline.end_preamble(lambda code: code.lower() in _SECTIONS)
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
    """The labels of a line, and its opcode and operands."""
    labels, opcode, operands = next(MISASIM.syntax.parse([code]), ([], None, []))
    return [label.text for label in labels], [word.text for word in (opcode, *operands) if word]


def _control(words: list[str]) -> Control | None:
    """None if the words are no instruction."""
    row = MISASIM.operations.get(words[0].lower()) if words else None
    return row.control if row else None


def _is_instruction(comment: str) -> bool:
    words = _parsed(comment)[1]
    if not (2 <= len(words) <= 4 and (control := _control(words))):
        return False
    if len(words) == 2:
        return control in (Control.JUMP, Control.CALL) or words[1][0] == "$" or words[1].isdigit()
    # Prose such as "add $3 to $4" has a word where only a register can stand.
    return all(word[0] == "$" for word in words[1:-1])


def _routines(statements: list[_Statement]) -> list[Function]:
    """Each routine runs from a label that is called to the last return before the next such label."""
    called = {words[-1] for _, _, words in statements if _control(words) is Control.CALL}
    routines: list[Function] = []
    for line, labels, words in statements:
        if labels and (names := called.intersection(labels)):
            routines.append(Function(min(names), line.number, line.number, line.number))
        if routines and _control(words) is Control.INDIRECT:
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
            opcode, row = words[0].lower(), MISASIM.operations.get(words[0].lower())
            # Other assemblers have more branches, whose names start alike.
            if (words[-1] in code_labels) != ("l" in row.operands if row else opcode[0] == "b"):
                return []
            if row and row.computes and [*map(MISASIM.syntax.register, words[1:3])] == [MISASIM.link] * 2:
                return []
            if has_jumped and opcode != MISASIM.idioms["nothing"]:
                numbers.append(line.number)
            has_jumped = has_jumped or _control(words) in (Control.JUMP, Control.INDIRECT)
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
