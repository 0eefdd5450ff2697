"""Style: the items for which a person takes points, the findings that suggest them, and the marks that staff write."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

from harness.model.tables import Allowed, Points, Toml, as_toml, checked, keys_of, unknown_key

HEADER, COMMENTS, FUNCTION_COMMENTS = "header", "comments", "function-comments"
INDENTATION, LONG_LINES, LONG_FUNCTIONS, DEAD_CODE = "indentation", "long-lines", "long-functions", "dead-code"

# By key: the title, and the share of the part's style points that the item takes.
StyleShares = Mapping[str, tuple[str, float]]

USUAL_SHARES: StyleShares = {
    HEADER: ("No header comment, or one that is not filled in", 0.1),
    COMMENTS: ("Too few comments", 0.3),
    FUNCTION_COMMENTS: ("Functions are not explained", 0.1),
    INDENTATION: ("Uneven indentation", 0.15),
    LONG_LINES: ("Very long lines", 0.05),
    LONG_FUNCTIONS: ("Very long functions", 0.1),
    DEAD_CODE: ("Dead or commented-out code", 0.1),
    "names": ("Unclear names or unexplained numbers", 0.1),
}

_KEY = Allowed(
    'up to 40 letters, digits and hyphens in quotes, such as "long-lines"',
    lambda value: type(value) is str and len(value) <= 40 and value.replace("-", "").replace("_", "").isalnum(),
)
_TITLE = Allowed(
    "one line of up to 200 characters in quotes",
    lambda value: type(value) is str and len(value) <= 200 and value.isprintable() and bool(value.strip()),
)
STYLE_TABLES = Allowed(
    "a list of items, each under a heading in double brackets (the points for style are style_points)",
    lambda value: type(value) is tuple and all(type(each) is dict for each in value),
)


class StyleItem(NamedTuple):
    key: Annotated[str, _KEY]
    title: Annotated[str, _TITLE]
    # What it takes from the part's style points.
    points: Points


class Finding(NamedTuple):
    """Something counted in a source. It changes no score."""

    # The key of the item that it suggests.
    item: str
    first_line: int
    last_line: int
    message: str

    @property
    def place(self) -> str:
        first, last = self.first_line, self.last_line
        return f"line {first}" if first == last else f"lines {first}-{last}"


def read_style_items(tables: Sequence[Toml], table_name: str, style_points: float) -> tuple[StyleItem, ...]:
    """Reads the items under a part's key `style`. Raises ValueError."""
    name = f"{table_name}.style"
    items: dict[str, StyleItem] = {}
    for number, table in enumerate(tables, 1):
        try:
            item = _item(table, style_points)
            if items.setdefault(item.key, item) is not item:
                raise ValueError(f'an earlier item has the key "{item.key}" too')
        except ValueError as error:
            raise ValueError(f"item {number} of {name}: {error}") from None
    return tuple(items.values())


def _item(table: Toml, style_points: float) -> StyleItem:
    if unknown := [key for key in table if key not in keys_of(StyleItem)]:
        error = unknown_key(unknown[0], "", StyleItem._fields)
        raise ValueError(f"{error} (an item has key, title and points; the part's own keys go above its items)")
    if missing := [key for key in StyleItem._fields if key not in table]:
        raise ValueError(f"it has no {' and no '.join(missing)}")
    if isinstance(table["points"], int | float) and table["points"] < 0:
        raise ValueError("points is what the item takes away, so write it without the minus sign")
    item = StyleItem(**checked(StyleItem, table))
    if item.points > style_points:
        raise ValueError(f"it takes {item.points:g}, but the part's style_points is {style_points:g}")
    return item


def style_items_text(items: tuple[StyleItem, ...] | None, table_name: str) -> str:
    """The end of a part's table in the rubric."""
    if items is None:
        example = '[{ key = "comments", title = "Too few comments", points = 2 }]'
        return f"# What a person may take from style_points. These replace the usual items.\n# style = {example}\n"
    tables = ["".join(f"{key} = {as_toml(value)}\n" for key, value in item._asdict().items()) for item in items]
    return "".join(f"\n[[{table_name}.style]]\n{table}" for table in tables) or "style = []\n"


class Mark(NamedTuple):
    """A style item, a comment, or both."""

    # That of its decision.
    number: int
    # The key and the words of its item. Both are empty for a plain comment.
    item: str
    title: str
    # What it takes. An item costs once, so only its first mark has any.
    points: float
    comment: str
    # Both are 0 for the whole file.
    first_line: int = 0
    last_line: int = 0
    # Set in their place if the lines are no longer in the file: the first of them, as it was.
    lost_line: str = ""

    def answers(self, finding: Finding) -> bool:
        """Whether it says the same of the same lines, or of the whole file."""
        overlaps = not self.first_line or (
            self.first_line <= finding.last_line and finding.first_line <= self.last_line
        )
        return overlaps and (self.item == finding.item or self.comment == finding.message)
