"""Things that links join into sets (union-find)."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

Member = TypeVar("Member", bound=Hashable)


class Links(Generic[Member]):
    def __init__(self, links: Iterable[tuple[Member, Member]] = ()) -> None:
        self._leaders: dict[Member, Member] = {}
        for link in links:
            self.join(*link)

    def leader(self, member: Member) -> Member:
        """One member that stands for its whole set."""
        leaders = self._leaders
        while leaders.setdefault(member, member) != member:
            leaders[member] = leaders[leaders[member]]
            member = leaders[member]
        return member

    def join(self, first: Member, second: Member) -> bool:
        """Whether they were apart until now."""
        first, second = self.leader(first), self.leader(second)
        self._leaders[first] = second
        return first != second

    def sets(self) -> list[list[Member]]:
        sets = defaultdict(list)
        for member in self._leaders:
            sets[self.leader(member)].append(member)
        return list(sets.values())
