"""The history of an old class as entries of the log, one for each step."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any

from harness.classroom.decisions import kinds
from harness.classroom.decisions.anchors import Anchor
from harness.classroom.decisions.kinds import Decision
from harness.classroom.decisions.settings import Sheet
from harness.classroom.grades.cases import NEWER
from harness.classroom.migration.old_class import OldClass
from harness.classroom.migration.old_records import HISTORY, SEARCH, UNDO, OldDecision, not_whole
from harness.classroom.store.folder import SIMILAR
from harness.classroom.store.log import KINDS, Change, Undo
from harness.classroom.store.stored import from_stored
from harness.support.errors import InputError

EARLIER_SHEETS = "earlier sheets"
_PAGE = re.compile(rf".* ({SIMILAR}/([^/\\]+)\.html)")


class LogWriter:
    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.entry, self._author, self._time = 0, "", ""

    def begin(self, author: str, time: str) -> None:
        self.entry, self._author, self._time = self.entry + 1, author, time

    def add(self, change: Change) -> int:
        """Adds a change to the new log, and returns its number."""
        number = len(self.changes) + 1
        self.changes.append(replace(change, number=number, entry=self.entry, author=self._author, time=self._time))
        return number


class HistoryConverter:
    """Converts an old history step by step. A change of the sheets becomes a new version of one sheet with all rows."""

    def __init__(self, old: OldClass, attempts: Mapping[str, Mapping[str, str]], log: LogWriter) -> None:
        """`attempts` are by id, oldest first: each old key with its new one."""
        self._old, self._attempts, self._log = old, attempts, log
        # By the old number: the numbers of its changes now, its first number, that of its Undo, and the rows in force.
        self._numbers: dict[int, list[int]] = {}
        self._turns: dict[int, int] = {}
        self._undos: dict[int, int] = {}
        self._rows: dict[int, Decision] = {}
        # By id, the digests of the files that were regraded so far.
        self._regraded: dict[str, list[str]] = {}

    def convert(self) -> None:
        for _, step in groupby(self._old.history, lambda each: each.step):
            try:
                self._step(list(step))
            except (LookupError, TypeError, ValueError):
                raise not_whole(self._old.folder.path / HISTORY) from None

    def _step(self, step: Sequence[OldDecision]) -> None:
        log = self._log
        log.begin(step[0].author, step[0].time)
        for each in step:
            if each.kind == UNDO:
                self._rows.pop(each.values["number"], None)
                if not each.from_sheet:
                    numbers = tuple(self._numbers[each.values["number"]])
                    self._undos[each.values["number"]] = log.add(
                        Undo(student=each.student, comment=each.comment, numbers=numbers)
                    )
                elif (undo := self._undos.get(each.values["number"])) and self._is_restored(each, step):
                    log.add(Undo(student=each.student, numbers=(undo,)))
            elif each.from_sheet:
                self._rows[each.number] = replace(next(self._decisions(each)), sheet=EARLIER_SHEETS)
            else:
                self._numbers[each.number] = list(map(log.add, self._decisions(each)))
                self._turns[each.number] = self._numbers[each.number][0]
        if any(each.from_sheet for each in step):
            remarks = tuple(self._old.state.sheet_remarks)
            log.add(Sheet(name=EARLIER_SHEETS, rows=len(self._rows), remarks=remarks, is_unnamed=True))
            for old_number, row in self._rows.items():
                number = log.add(replace(row, origin=self._turns.get(old_number, 0), place=EARLIER_SHEETS))
                self._numbers[old_number] = [number]
                self._turns.setdefault(old_number, number)

    def _is_restored(self, undo: OldDecision, step: Sequence[OldDecision]) -> bool:
        """Whether the row was given again in place of one that staff had undone."""
        row = self._old.history[undo.values["number"] - 1]
        return any(each.content == row.content for each in step)

    def _decisions(self, old: OldDecision) -> Iterator[Decision]:
        kind = KINDS.get(old.kind)
        if not (kind and issubclass(kind, Decision)):
            raise InputError(f"{self._old.folder.path / HISTORY} holds a {old.kind!r}, which msweep does not know")
        common = {"student": old.student, "part": old.part, "comment": old.comment, "seen": self._seen(old)}
        decision = from_stored("{}", kind, **common, **self._fields(old))
        yield decision
        if isinstance(decision, kinds.Regrade):
            self._regraded.setdefault(old.student, []).append(decision.digest)
        # To dismiss that case was the way to say that a decision stands for newer work too.
        for key in decision.cases if type(decision) is kinds.Dismiss else ():
            if key.startswith(NEWER):
                yield kinds.Keep(student=old.student, part=key.removeprefix(NEWER).strip(), seen=decision.seen)

    def _seen(self, old: OldDecision) -> list[str]:
        attempts = self._attempts.get(old.student, {})
        count = list(attempts).index(old.attempt) + 1 if old.attempt in attempts else 0
        return [*list(attempts.values())[:count], *self._regraded.get(old.student, ())]

    def _fields(self, old: OldDecision) -> dict[str, Any]:
        """The fields of the new decision. Most have kept their names."""
        values = dict(old.values)
        match old.kind:
            case "adjust":
                values["percent"] = values.get("percent") or None
            case "pick":
                key = values.get("attempt", "")
                values["attempt"] = self._attempts.get(old.student, {}).get(key, key)
                values["attempt_number"] = values.pop("number", 0)
            case "reviewed" if "keeps" in values:
                values["keeps"] = self._turns[values["keeps"]]
            case "mark":
                anchor = {name: values[name] for name in Anchor._fields if name in values}
                values["anchor"] = anchor | dict(zip(("first", "last"), values.get("lines", (0, 0)), strict=True))
            case "refer":
                values["evidence"] = [each._asdict() for key in values["cases"] for each in self._evidence(key)]
        return values

    def _evidence(self, case: str) -> Iterator[kinds.Evidence]:
        """The referred page, if it is still there: msweep 0.2 deleted it once any of its programs changed."""
        if found := _PAGE.fullmatch(case):
            page, pairs = (self._keep(name) for name in (found[1], f"{SEARCH}/{found[2]}.json"))
            if page:
                yield kinds.Evidence(found[1], page, pairs)

    def _keep(self, name: str) -> str:
        with suppress(FileNotFoundError):
            return self._old.folder.files.keep([(self._old.folder.path / name).read_bytes()])
        return ""
