"""Who has which student on their screen. It is the one thing that is not in the record."""

import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

# A browser slows a tab in the background, and one that has fallen silent for this long has left.
_SECONDS_OF_SILENCE = 30


class Visit(NamedTuple):
    tab: str
    # How many claims the tab has made. A poll from before a claim may arrive after it.
    turn: int
    grader: str
    # The handle of a student, or empty.
    at: str = ""


class Presence:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._by_tab: dict[str, tuple[float, Visit]] = {}

    def note(self, visit: Visit) -> list[Visit]:
        """Gives the other graders' places."""
        now = time.monotonic()
        with self._lock:
            self._by_tab = {tab: each for tab, each in self._by_tab.items() if now - each[0] < _SECONDS_OF_SILENCE}
            if visit.tab not in self._by_tab or self._by_tab[visit.tab][1].turn <= visit.turn:
                self._by_tab[visit.tab] = now, visit
            return [each for _, each in self._by_tab.values() if each.grader != visit.grader]

    def claim(self, visit: Visit, candidates: Sequence[str]) -> str:
        """Moves the tab to the first student whom no other grader has open. Empty if there is none."""
        with self._lock:
            taken = {each.at for each in self.note(visit)}
            free = next((each for each in candidates if each not in taken), "")
            self.note(visit._replace(at=free))
            return free
