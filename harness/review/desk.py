"""What every request works with."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from harness.classroom.record import ClassRecord, Student
from harness.review.live import LiveClass
from harness.review.names import HiddenNames, Names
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
        self.outputs = Refresher(record.folder.path, self.live.stamp)

    def student(self, handle: str) -> Student:
        """Read afresh from the record."""
        who = self.live.last.students.get(handle) or self.live.current().students.get(handle)
        if who is None:
            raise Unknown("there is no such student in this class")
        return self.record.student(who.id)


class Grader(NamedTuple):
    """Who is asking."""

    desk: Desk
    name: str
    hides_names: bool

    def names(self, ids: Iterable[str] = ()) -> Names:
        """How they see a text that may name these students."""
        if not self.hides_names:
            return Names()
        known = self.desk.live.last.by_any_id
        return HiddenNames(known[each] for each in ids if each in known)
