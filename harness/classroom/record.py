"""The record of a class, and the one door into it.

    record = ClassRecord(Path("p1"))
    record.state().graded("1234").grade.total
    entry = record.commit([Extend(student="1234", days=2)], "ann")
    record.undo(entry.number, "ann")

One ClassRecord may serve many threads, beside other processes. Reading and deciding never wait for a run of `class`.
An entry is safe once its call returns, and shows in `state` at once. It reaches the outputs with `update.update`.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness.classroom.checks import admitted
from harness.classroom.decisions.kinds import Regrade
from harness.classroom.decisions.settings import PlayedAgain
from harness.classroom.grades.state import ClassState
from harness.classroom.migration.convert import convert, is_outdated
from harness.classroom.store import database, writing_to
from harness.classroom.store.database import Database
from harness.classroom.store.folder import DATABASE, FILES, OWN_NAMES, UPLOADS, ClassFolder, require_locks
from harness.classroom.store.log import Change, History, Undo
from harness.model.parts import Solver
from harness.support.errors import InputError

# Given the class as it is while nobody else can write.
Proposal = Callable[[ClassState], Sequence[Change]]


class Entry(NamedTuple):
    # It is 0 if all was in force already, and nothing was recorded.
    number: int
    changes: Sequence[Change]
    # The class just after it.
    state: ClassState


def holds_a_class(path: Path) -> bool:
    """Whether it is a results folder. Raises an error for part of one, so that nothing is overwritten."""
    if is_outdated(path) or (path / DATABASE).exists():
        return True
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, and not the folder of a class")
    if there := [name for name in OWN_NAMES if (path / name).exists()]:
        if FILES in there and there[1:]:
            raise database.damaged(path / DATABASE)
        raise InputError(f"{path} holds {there[0]} but no {DATABASE}; name another folder, so that it is kept")
    return False


@contextmanager
def scratch_copy(path: Path) -> Iterator[Path]:
    """Yields a temporary copy of a results folder, or a path that does not exist if there is no class yet."""
    with TemporaryDirectory(prefix="msweep-") as scratch:
        copy = Path(scratch, path.resolve().name)
        if holds_a_class(path):
            with ExitStack() as stack, writing_to(copy):
                if not is_outdated(path):
                    stack.enter_context(ClassFolder(path).reading())
                shutil.copytree(path, copy, symlinks=True, ignore=shutil.ignore_patterns(".*.partial"))
        yield copy


@contextmanager
def read_only_state(path: Path) -> Iterator[ClassState]:
    """Yields the class without changing its folder. One of an earlier format is converted in a copy."""
    with scratch_copy(path) if is_outdated(path) else nullcontext(path) as readable:
        yield ClassRecord(readable).state()


class ClassRecord:
    def __init__(self, path: Path, staging: Path | None = None) -> None:
        """Opens the class, converting an old format. New files wait in `staging` until their entry is accepted."""
        self.folder = ClassFolder(path, staging)
        # Sentences for staff, on what opening the folder did to it.
        self.remarks: list[str] = []
        self._state: ClassState | None = None
        if not holds_a_class(path):
            raise InputError(f"{path} holds no class. Make one with: msweep class DOWNLOAD --out {path}")
        require_locks(path)
        if is_outdated(path):
            with self.folder.lock():
                self.remarks += [convert(self.folder)] if is_outdated(path) else []

    def state(self) -> ClassState:
        with self.folder.reading() as opened:
            return self.state_in(opened)

    def state_in(self, opened: Database) -> ClassState:
        """The class as this transaction sees it. Only what is new since the last call is read."""
        known = self._state
        history = opened.history(known.history if known else History())
        if known is None or history is not known.history:
            known = self._state = ClassState(self.folder, history, known)
        return known

    def commit(self, changes: Sequence[Change] | Proposal, author: str, joining: int = 0) -> Entry:
        """Records the changes as a new entry, or in `joining` if that is the last one. Raises InputError."""
        with self.folder.writing() as opened:
            state = self.state_in(opened)
            accepted = admitted(changes(state) if callable(changes) else changes, state)
            self.folder.files.keep_staged()
            if not accepted:
                return Entry(0, [], state)
            history = state.history.with_entry(accepted, author, joining * (joining == state.history.last_entry))
            state, added = ClassState(self.folder, history, state), history.changes[-len(accepted) :]
            # An upload is absent rather than out of date.
            self.folder.drop(*UPLOADS)
            opened.append(added)
        self._state = state
        return Entry(history.last_entry, added, state)

    def undo(self, number: int | None, author: str, comment: str = "") -> Entry:
        """Takes back what is left of that entry, or with None of the last one."""
        return self.commit(lambda state: [undo_of_entry(number, state.history, comment)], author)

    def regrades(self, student_id: str, solvers: Sequence[Solver], comment: str = "") -> list[Regrade]:
        """Keeps these files, and gives the decisions that would make them count."""
        return [
            Regrade(
                student=student_id,
                part=each.part,
                file=each.file,
                language=each.language,
                digest=self.folder.files.keep([each.source.encode()]),
                comment=comment,
            )
            for each in solvers
        ]


def undo_of_entry(number: int | None, history: History, comment: str = "") -> Undo:
    if number is None:
        number = next((each.entry for each in reversed(history.changes) if not isinstance(each, PlayedAgain)), 0)
    if number not in history.entries:
        raise InputError(f"there is no entry {number}; the log has entries 1 to {history.last_entry}")
    numbers = [each.number for each in history.entries[number] if not isinstance(each, PlayedAgain)]
    if not numbers:
        raise InputError(f"entry {number} decided nothing, so there is nothing to undo")
    left = [each for each in numbers if each not in history.undone]
    return Undo(numbers=tuple(left or numbers), comment=comment)
