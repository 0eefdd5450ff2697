"""The outline of C, read from its braces and semicolons, so that a file need not compile."""

import re
from collections import Counter

from harness.style.outline import LONGEST_MATCHED, Function, Line, Outline, fewest_misaligned, split_lines
from harness.support.syntax import pieces_of

_LEAST_SHARE, _LONGEST_STRETCH, _LONGEST_FUNCTION = 0.05, 40, 80

_TOKEN = re.compile(r"\w+|\S")
_STATEMENT = re.compile(
    r"(?:\} ?)?(?:else )?(?:if|for|while|switch) ?\(.*[){;]|(?:\} ?)?else ?\{?|#?include ?[<\"].*"
    r"|(?:return(?: \S+| .*[-+*=(<>].*)?|break|continue);"
    r"|(?:(?:static|const|unsigned|int|char|long|void|bool|double|float) )+\**\w+ ?(?:[=(\[,].*[;{]|;)"
    r"|[*(]*\w[\w.>-]*(?:\[.*\])? ?(?:\(.*\)|[-+*/|&]?=.*|\+\+|--) ?;"
)
_LABEL = re.compile(r"(?:case|default)\b|\w+\s*:")
_JUMP = re.compile(r"(?:return\b[^;{}]*|break\s*|continue\s*);")


class _Block:
    def __init__(self, opener: Line | None, brace: Line | None) -> None:
        # The first line of the statement that opens it, that of its brace, and those of its own statements.
        self.opener, self.brace = opener, brace
        self.statements: list[Line] = []

    @property
    def aligned(self) -> list[Line]:
        """A label, or a statement behind a comment, may stand anywhere."""
        return [line for line in self.statements if not (_LABEL.match(line.code) or line.text.lstrip()[0] in "/*")]


def lines_of(source: str) -> list[Line]:
    return split_lines(source, pieces_of(source, "c"))


def outline_of(lines: list[Line]) -> Outline:
    outline = Outline(lines, _LEAST_SHARE, _LONGEST_STRETCH, _LONGEST_FUNCTION)
    outline.end_preamble(lambda code: code.startswith("#"))
    outline.mark_disabled(_is_statement, lines)
    code = _without_directives(lines)
    outline.functions = _functions(code)
    uses = Counter(token for line in lines for token in _TOKEN.findall(line.code))
    outline.unused = [
        each
        for each in outline.functions
        if uses[each.name] == 1 + (each.declared != each.first) and each.name != "main"
    ]
    outline.data = {line.number for line in code if line.code.endswith(",")}
    blocks = _blocks(code)
    outline.misaligned = fewest_misaligned(lambda tab: _misaligned(blocks, tab), lines)
    outline.unreachable = sorted(number for block in blocks for number in _unreachable(block, lines))
    return outline


def _is_statement(comment: str) -> bool:
    return bool(_STATEMENT.fullmatch(" ".join(comment.partition("//")[0].split())))


def _without_directives(lines: list[Line]) -> list[Line]:
    """The lines of code. Those under #if 0 are marked as disabled instead."""
    code, is_continued, depth_disabled = [], False, 0
    for line in lines:
        if is_continued or line.code.startswith("#"):
            directive, is_continued = "".join(line.code.split()), line.code.endswith("\\")
            if directive.startswith("#if") and (depth_disabled or directive == "#if0"):
                depth_disabled += 1
            elif depth_disabled and directive.startswith(("#endif", "#el") if depth_disabled == 1 else "#endif"):
                depth_disabled -= 1
        elif line.code and depth_disabled:
            line.comment, line.code, line.is_disabled = line.text, "", True
        elif line.code:
            code.append(line)
    return code


def _functions(code: list[Line]) -> list[Function]:
    functions, prototypes = [], {}
    depth = parentheses = first = 0
    name = previous = ""
    opened: Function | None = None
    for line in code:
        for token in _TOKEN.findall(line.code):
            if depth:
                depth += (token == "{") - (token == "}")
                if opened and not depth:
                    opened.last = line.number
                    functions.append(opened)
            elif token in ("{", ";"):
                is_function = previous == ")" and name.isidentifier()
                if token == "{":
                    depth, opened = 1, Function(name, first, line.number, line.number) if is_function else None
                elif is_function:
                    prototypes[name] = first
                name, first, parentheses = "", 0, 0
            else:
                first = first or line.number
                name = previous if token == "(" and not parentheses else name
                parentheses += (token == "(") - (token == ")")
            previous = token
    for function in functions:
        function.declared = prototypes.get(function.name, function.first)
    return functions


def _blocks(code: list[Line]) -> list[_Block]:
    """Empty if the braces do not match, since the depth of a line is then unknown."""
    stack, closed = [_Block(None, None)], []
    parentheses, last, start = 0, ";", None
    for line in code:
        if last in ";{}" and not parentheses and not re.match(r"[{},;]|else\b", line.code):
            start = line
            stack[-1].statements.append(line)
        for character in re.findall(r"[(){}]", line.code):
            parentheses = max(0, parentheses + (character == "(") - (character == ")"))
            if character == "{":
                stack.append(_Block(start, line))
            elif character == "}":
                if len(stack) == 1:
                    return []
                closed.append(stack.pop())
                start = closed[-1].opener
        last = line.code[-1]
    return closed if len(stack) == 1 else []


def _misaligned(blocks: list[_Block], tab: int) -> list[int]:
    """A block's statements should line up, further in than the one that opens it."""
    numbers, measured = [], dict[int, int]()

    def indent(line: Line) -> int:
        if line.number not in measured:
            measured[line.number] = line.indent(tab)
        return measured[line.number]

    # Outer blocks come first, so that a block is held to where its opener belongs, and not to where that strayed.
    nested = [(block, block.opener, lines) for block in reversed(blocks) if block.opener and (lines := block.aligned)]
    steps = Counter(
        step for _, opener, lines in nested for line in lines if (step := indent(line) - indent(opener)) > 0
    )
    step, belongs = max(steps, key=steps.__getitem__, default=0), dict[int, int]()
    for block, opener, lines in nested:
        counts, outer = Counter(map(indent, lines)), belongs.get(opener.number, indent(opener))
        # A case, or a loop without braces around this one, may rightly add a step.
        is_plain = len(lines) == len(block.statements) and indent(block.brace or opener) == indent(opener)
        usual = max(counts, key=lambda each: (each > outer, is_plain and each == outer + step, counts[each]))
        # The body of a stray opener that keeps in step with it is no second fault.
        is_flat = usual <= min(outer, indent(opener))
        numbers += [line.number for line in lines if is_flat or indent(line) != usual]
        belongs.update((line.number, usual) for line in lines)
    return numbers


def _unreachable(block: _Block, lines: list[Line]) -> list[int]:
    numbers, has_jumped, before = [], False, 0
    for line in block.statements:
        if has_jumped and (_LABEL.match(line.code) or _has_code(lines, before + 1, line.number)):
            has_jumped = False
        # A break after a return is a common habit in a switch.
        if has_jumped and line.code != "break;":
            numbers.append(line.number)
        has_jumped = has_jumped or (len(line.code) <= LONGEST_MATCHED and bool(_JUMP.fullmatch(line.code)))
        before = line.number
    return numbers


def _has_code(lines: list[Line], first: int, end: int) -> bool:
    """Any code between two statements, such as an #else, leaves doubt."""
    return any(lines[number - 1].code for number in range(first, end))
