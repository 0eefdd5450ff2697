"""The outline of assembly. It is read from statements, so the program need not build."""

from functools import partial

from asm.dialect import Control, Dialect
from asm.misasim.dialect import MISASIM
from harness.style.outline import Function, Line, Outline, fewest_misaligned, split_lines
from harness.support.syntax import pieces_of

_LEAST_SHARE, _LONGEST_STRETCH, _LONGEST_ROUTINE = 0.1, 25, 150
_SECTIONS = (".data", ".text")

# A line, its labels, and the words after them.
_Statement = tuple[Line, list[str], list[str]]


def lines_of(source: str) -> list[Line]:
    return split_lines(source, pieces_of(source, "mips"))


def outline_of(lines: list[Line], dialect: Dialect = MISASIM) -> Outline:
    outline = Outline(lines, _LEAST_SHARE, _LONGEST_STRETCH, _LONGEST_ROUTINE)
    outline.end_preamble(lambda code: code.lower() in _SECTIONS)
    outline.mark_disabled(partial(_is_instruction, dialect), lines)
    statements = []
    for line in lines:
        if line.code:
            labels, words = _parsed(dialect, line.code)
            if words and not words[0][0].isalpha():
                outline.data.add(line.number)
            else:
                statements.append((line, labels, words))
    outline.functions = _routines(dialect, statements)
    if dialect.is_standard:
        outline.unreachable = _unlabelled_after_jumps(dialect, lines)
    else:
        outline.unreachable = _unreachable(dialect, statements, [lines[number - 1] for number in outline.data])
    outline.misaligned = fewest_misaligned(lambda tab: _misaligned(statements, tab), lines)
    return outline


def _parsed(dialect: Dialect, code: str) -> tuple[list[str], list[str]]:
    """The labels of a line, and its opcode and operands."""
    labels, opcode, operands = next(dialect.syntax.parse([code]), ([], None, []))
    return [label.text for label in labels], [word.text for word in (opcode, *operands) if word]


def _control(dialect: Dialect, words: list[str]) -> Control | None:
    """None if the words are no instruction."""
    name = words[0].lower() if words else ""
    row = dialect.operations.get(name)
    return row.control if row else Control.NEXT if name in dialect.pseudo_instructions else None


def _is_instruction(dialect: Dialect, comment: str) -> bool:
    words = _parsed(dialect, comment)[1]
    if not (2 <= len(words) <= 4 and (control := _control(dialect, words))):
        return False
    if len(words) == 2:
        return control in (Control.JUMP, Control.CALL) or words[1][0] == "$" or words[1].isdigit()
    # Prose such as "add $3 to $4" has a word where only a register can stand.
    return all(word[0] == "$" for word in words[1:-1])


def _routines(dialect: Dialect, statements: list[_Statement]) -> list[Function]:
    """Each routine runs from a label that is called to the last return before the next such label."""
    called = {words[-1] for _, _, words in statements if _control(dialect, words) is Control.CALL}
    routines: list[Function] = []
    for line, labels, words in statements:
        if labels and (names := called.intersection(labels)):
            routines.append(Function(min(names), line.number, line.number, line.number))
        if routines and _control(dialect, words) is Control.INDIRECT:
            routines[-1].last = line.number
    return routines


def _unreachable(dialect: Dialect, statements: list[_Statement], data: list[Line]) -> list[int]:
    """Instructions after a jump, up to a label that is used. None is certain if the program computes a jump."""
    code_labels = {label for _, labels, _ in statements for label in labels}
    in_data = {word for line in data for word in _parsed(dialect, line.code)[1]}
    used = {word.lower() for _, _, words in statements for word in words[1:]}
    numbers, has_jumped = [], False
    for line, labels, words in statements:
        has_jumped = has_jumped and used.isdisjoint(map(str.lower, labels))
        if words:
            opcode, row = words[0].lower(), dialect.operations.get(words[0].lower())
            # Other assemblers have more branches, whose names start alike.
            if (words[-1] in code_labels) != ("l" in row.operands if row else opcode[0] == "b"):
                return []
            if row and row.computes and [*map(dialect.syntax.register, words[1:3])] == [dialect.link] * 2:
                return []
            if has_jumped and opcode != dialect.idioms["nothing"]:
                numbers.append(line.number)
            has_jumped = has_jumped or _control(dialect, words) in (Control.JUMP, Control.INDIRECT)
    return [] if code_labels & in_data else numbers


def _unlabelled_after_jumps(dialect: Dialect, lines: list[Line]) -> list[int]:
    """Instructions between a jump and the next label or directive. Another file may use any label."""
    numbers, has_jumped = [], False
    for line in lines:
        labels, words = _parsed(dialect, line.code)
        control = _control(dialect, words)
        has_jumped = has_jumped and not labels and (control is not None or not words)
        if control is None:
            continue
        row = dialect.operations.get(words[0].lower())
        is_jump = control is Control.JUMP or bool(row and control is Control.INDIRECT and "d" not in row.operands)
        # A table of jumps is entered by a sum, and other tools want a delay slot filled.
        is_filler = words[0].lower() == dialect.idioms["nothing"] or [*map(dialect.syntax.register, words[1:2])] == [0]
        if has_jumped and not (is_jump or is_filler):
            numbers.append(line.number)
        has_jumped = has_jumped or is_jump
    return numbers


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
