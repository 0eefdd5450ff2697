"""What every request works with: the class, the grader who asks, and who has which student on their screen."""

import threading
import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from harness.classroom.grades.state import ClassState
from harness.classroom.record import ClassRecord
from harness.review.dossier import Dossier, dossier_of
from harness.review.live_class import LiveClass
from harness.review.names import HiddenNames, Names, handle_of
from harness.review.refresher import Refresher
from harness.support.errors import InputError

# A browser slows a tab in the background, and one that has fallen silent for this long has left.
_SECONDS_OF_SILENCE = 30

Json = dict[str, Any]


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


class Unknown(InputError):
    """The address names nothing that is in the class."""


class AppState:
    def __init__(self, record: ClassRecord) -> None:
        self.record = record
        self.live = LiveClass(record)
        self.presence = Presence()
        self.outputs = Refresher(record)

    def dossier(self, handle: str, state: ClassState | None = None) -> Dossier:
        """Without a state, it is read afresh from the record."""
        state = state or self.live.state()
        students = state.roll.students
        key = self.live.last.ids.get(handle) or next((each for each in students if handle_of(each) == handle), None)
        if key is None or key not in students:
            raise Unknown("there is no such student in this class")
        return dossier_of(key, state)


class Grader(NamedTuple):
    """Who is asking."""

    desk: AppState
    name: str
    hides_names: bool
    # For a save: its id, and the token of the question that they have said yes to.
    request: str = ""
    confirmed: str = ""

    def names(self, ids: Iterable[str] = ()) -> Names:
        """How they see a text that may name these students."""
        if not self.hides_names:
            return Names()
        known = self.desk.live.last.state.roll.by_any_id
        return HiddenNames(known[each] for each in ids if each in known)
