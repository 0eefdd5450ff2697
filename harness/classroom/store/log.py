"""The log of a class. An entry is all that one command did, as a list of changes. Nothing is ever removed from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from functools import cached_property
from typing import ClassVar, TypeVar

from harness.support.text import one_line


@dataclass(frozen=True, kw_only=True)
class Change:
    """A subclass names its `kind`, under which it is stored. Two changes are equal if they say the same."""

    kind: ClassVar[str]
    # Whether it can move the totals of students whom it does not name.
    is_for_all: ClassVar[bool] = False

    # Empty if it is about no one student.
    student: str = ""
    comment: str = ""
    # The id of the review app's request that made it, by which that is known if it is sent again.
    request: str = field(default="", compare=False)
    # The log fills these in. `number` counts changes, and `entry` counts entries.
    number: int = field(default=0, compare=False)
    entry: int = field(default=0, compare=False)
    author: str = field(default="", compare=False)
    time: str = field(default="", compare=False)

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls.kind, KINDS[kind] = kind, cls

    def words(self) -> str:
        """What it does, without its student and its comment. Empty if the rest of its entry says that."""
        return ""


KINDS: dict[str, type[Change]] = {}
Some = TypeVar("Some", bound=Change)


@dataclass(frozen=True, kw_only=True)
class Undo(Change, kind="undo"):
    """Takes changes back. To undo an Undo puts them in force again, under their first author's name."""

    numbers: tuple[int, ...]


def last_of(changes: Sequence[Change], kind: type[Some]) -> Some | None:
    return next((each for each in reversed(changes) if isinstance(each, kind)), None)


def all_of(changes: Iterable[Change], kind: type[Some]) -> list[Some]:
    return [each for each in changes if isinstance(each, kind)]


class History:
    """The log as it stood at one moment."""

    def __init__(self, changes: Sequence[Change] = ()) -> None:
        # Oldest first, and numbered from 1 without a gap.
        self.changes = changes

    @property
    def last_entry(self) -> int:
        return self.changes[-1].entry if self.changes else 0

    def change(self, number: int) -> Change:
        return self.changes[number - 1]

    def with_entry(self, changes: Iterable[Change], author: str, entry: int = 0, time: str = "") -> "History":
        """The log with these changes added as a new entry, or to the last one if `entry` names it."""
        entry, author = entry or self.last_entry + 1, one_line(author)
        time = time or datetime.now(timezone.utc).isoformat(timespec="seconds")
        numbered = enumerate(changes, len(self.changes) + 1)
        added = (replace(each, number=number, entry=entry, author=author, time=time) for number, each in numbered)
        return History([*self.changes, *added])

    @cached_property
    def undone(self) -> dict[int, Undo]:
        """For the number of each change that is undone now, the Undo that took it back."""
        found: dict[int, Undo] = {}
        for undo in reversed(all_of(self.changes, Undo)):
            if undo.number not in found:
                found |= dict.fromkeys(undo.numbers, undo)
        return found

    @cached_property
    def standing(self) -> list[Change]:
        undone = self.undone
        return [each for each in self.changes if each.number not in undone and type(each) is not Undo]

    @cached_property
    def entries(self) -> dict[int, list[Change]]:
        found: dict[int, list[Change]] = {}
        for each in self.changes:
            found.setdefault(each.entry, []).append(each)
        return found

    def subjects(self, changes: Iterable[Change]) -> Iterator[Change]:
        """The changes themselves, with each Undo replaced by what it takes back or restores."""
        waiting = list(changes)[::-1]
        while waiting:
            if isinstance(each := waiting.pop(), Undo):
                waiting += map(self.change, reversed(each.numbers))
            else:
                yield each
