"""What every request works with."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from harness.classroom.grades.state import ClassState
from harness.classroom.record import ClassRecord
from harness.review.dossier import Dossier, dossier_of
from harness.review.live import LiveClass
from harness.review.names import HiddenNames, Names, handle_of
from harness.review.presence import Presence
from harness.review.refreshing import Refresher
from harness.support.errors import InputError

Json = dict[str, Any]


class Unknown(InputError):
    """The address names nothing that is in the class."""


class Desk:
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

    desk: Desk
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
