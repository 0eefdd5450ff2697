"""A source as the style checks see it: lines and functions. These are plain classes, since dataclasses load slowly."""

from collections.abc import Callable, Iterable

from harness.support.syntax import CODE, COMMENT

# A line that is longer is not matched against patterns, which keeps the time linear.
LONGEST_MATCHED = 300


class Line:
    __slots__ = ("code", "comment", "is_disabled", "number", "text")

    def __init__(self, number: int, text: str, code: str, comment: str) -> None:
        self.number, self.text = number, text
        # Stripped, with every string made empty.
        self.code = code.strip()
        # Without its marks. It is empty if it has no letter or digit, like a row of dashes.
        self.comment = comment.strip(" \t#/*\"'") if comment and any(map(str.isalnum, comment)) else ""
        # Whether it is code that was commented out.
        self.is_disabled = False

    def indent(self, tab: int) -> int:
        return len(self.text[: len(self.text) - len(self.text.lstrip())].expandtabs(tab))


class Function:
    def __init__(self, name: str, first: int, body: int, last: int) -> None:
        # The numbers of its first line, of the line that ends its header, and of its last line.
        self.name, self.first, self.body, self.last = name, first, body, last
        # The line of its prototype, where its comment may stand instead.
        self.declared = first


class Outline:
    def __init__(self, lines: list[Line], least_share: float, longest_stretch: int, longest_function: int) -> None:
        self.lines = lines
        # The language's thresholds: comment lines for each line of code, and two counts of lines of code.
        self.least_share, self.longest_stretch, self.longest_function = least_share, longest_stretch, longest_function
        # How many lines come before the first code that is no import or the like.
        self.preamble = len(lines)
        self.functions: list[Function] = []
        self.unused: list[Function] = []
        # Numbers of lines, in order.
        self.misaligned: list[int] = []
        self.unreachable: list[int] = []
        # The lines of tables of data, which one comment explains however long they are.
        self.data: set[int] = set()

    def end_preamble(self, may_precede_header: Callable[[str], object]) -> None:
        code = (line.number - 1 for line in self.lines if line.code and not may_precede_header(line.code))
        self.preamble = next(code, len(self.lines))

    def mark_disabled(self, is_code: Callable[[str], object], lines: Iterable[Line]) -> None:
        for line in lines:
            if line.comment and not line.code and len(line.comment) <= LONGEST_MATCHED and is_code(line.comment):
                line.is_disabled = True


def fewest_misaligned(misaligned_with: Callable[[int], list[int]], lines: list[Line]) -> list[int]:
    """The misaligned lines under the kindest width of tab, since nobody knows the author's."""
    widths = (8, 4, 2, 3) if any("\t" in line.text for line in lines) else (8,)
    fewest = min(map(misaligned_with, widths), key=len)
    return sorted(fewest)


def split_lines(source: str, pieces: Iterable[tuple[str, str]]) -> list[Line]:
    texts, lines = source.split("\n"), list[Line]()
    code: list[str] = []
    comment: list[str] = []
    for kind, piece in (*pieces, (CODE, "\n")):
        for index, text in enumerate(piece.split("\n")):
            if index:
                lines.append(Line(len(lines) + 1, texts[len(lines)], "".join(code), " ".join(comment)))
                code, comment = [], []
            if kind == COMMENT:
                comment.append(text)
                code.append(" ")
            else:
                code.append(text if kind == CODE else "" if index else '""')
    return lines
