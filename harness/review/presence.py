"""Who has which student on their screen. It is the one thing that is not in the record."""

import threading
import time
from typing import NamedTuple

# A browser slows a tab in the background, and one that has fallen silent for this long has left.
_SECONDS_OF_SILENCE = 30


class Visit(NamedTuple):
    grader: str
    # The handle of a student, or empty.
    at: str
    time: float


class Presence:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_tab: dict[str, Visit] = {}

    def others(self, tab: str, grader: str, at: str) -> list[Visit]:
        """Notes where this tab is, and gives the other graders' places."""
        now = time.monotonic()
        with self._lock:
            self._by_tab = {key: each for key, each in self._by_tab.items() if now - each.time < _SECONDS_OF_SILENCE}
            self._by_tab[tab] = Visit(grader, at, now)
            return [each for each in self._by_tab.values() if each.grader != grader]

    def claim(self, tab: str, grader: str, candidates: list[str]) -> str:
        """Moves this tab to the first student whom no other grader has open. Empty if there is none."""
        now = time.monotonic()
        with self._lock:
            visits = self._by_tab.values()
            taken = {each.at for each in visits if each.grader != grader and now - each.time < _SECONDS_OF_SILENCE}
            if free := next((each for each in candidates if each not in taken), ""):
                self._by_tab[tab] = Visit(grader, free, now)
            return free
