"""The folder's rubric.toml, which staff may edit, and the rubric that a command gives."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.assignments.registry import parse_rubric, read_rubric
from harness.classroom.decisions.rubric_keys import changes_to, keys_in, keys_of_text, text_of
from harness.classroom.decisions.settings import Setting
from harness.classroom.grades.baseline import race_of, with_race_baseline
from harness.classroom.grades.state import ClassState
from harness.classroom.store.database import Database
from harness.classroom.store.folder import RUBRIC, ClassFolder
from harness.classroom.store.log import Change, all_of
from harness.intake.submission import listed
from harness.model.plan import make_plan
from harness.model.rubric import PuzzleChoice, Rubric, default_puzzle
from harness.support.errors import InputError
from harness.support.text import read_text

_WRITTEN = "rubric as written"
# What is played. A rubric that is given takes these from the folder's, unless it states them.
_INHERITED = ("seed", "rules", "trials")


class Overrides(NamedTuple):
    rubric_path: Path | None = None
    rules: str | None = None
    trials: int | None = None
    seed: int | None = None
    puzzle: str | None = None


class Edit(NamedTuple):
    changes: Sequence[Change] = ()
    # The names of files that are missing or cut short, and so are no edit.
    damaged: Sequence[str] = ()


def note_as_written(opened: Database, text: str, puzzle_code: str, earlier: Sequence[Sequence[str]] = ()) -> None:
    """Remembers the texts that msweep itself wrote, so that any other text is known for a person's edit."""
    opened.put_note(_WRITTEN, json.dumps([*earlier, [text, puzzle_code]]))


def _as_written(folder: ClassFolder) -> list[list[str]]:
    with folder.reading() as opened:
        return list(json.loads(opened.note(_WRITTEN) or "[]"))


def _text_at(path: Path) -> str:
    return read_text(path) if path.exists() else ""


def edit_in(state: ClassState) -> Edit:
    """How rubric.toml differs from what msweep last wrote there. Raises InputError if it is not a valid rubric."""
    folder, written = state.folder, _as_written(state.folder)
    if not written:
        return Edit()
    path, (old_text, old_code) = folder.path / RUBRIC, written[-1]
    text, damaged = _text_at(path), []
    if any(text == each for each, _ in written):
        text = old_text
    elif not text.strip("\0 \n") or old_text.startswith(text):
        text, damaged = old_text, [RUBRIC]
    if text == old_text and not old_code:
        return Edit((), damaged)
    old = parse_rubric(old_text, str(path), None, folder.path, False, old_code)
    code = _text_at(folder.path / old.puzzle.file_name) if old_code else ""
    if old_code.startswith(code) and code != old_code:
        damaged.append(old.puzzle.file_name)
        folder.write(old.puzzle.file_name, old_code)
    if text == old_text and (old_code.startswith(code) or any(code == each for _, each in written)):
        return Edit((), damaged)
    new = parse_rubric(text, str(path), None, folder.path, must_load=False)
    new = new._replace(seed=old.seed if new.seed is None else new.seed)
    keys = keys_in(state.history, state.settings)
    changes = changes_to(keys_of_text(old_text), old_code, new, {})
    return Edit(
        [each for each in changes if not isinstance(each, Setting) or each.value != keys.get(each.key, "")], damaged
    )


def write_rubric(state: ClassState, is_read: bool) -> None:
    """Writes rubric.toml from the log, but keeps a person's edit unless that `is_read`. Hold the folder's lock."""
    folder, rubric, written = state.folder, state.course.rubric, _as_written(state.folder)
    text, code = text_of(rubric), rubric.puzzle.text
    with suppress(InputError):
        if written == [[text, code]] and _text_at(folder.path / RUBRIC) == text:
            return
    if not is_read and not _is_unedited(state):
        return
    with folder.writing() as opened:
        note_as_written(opened, text, code, written)
    if rubric.puzzle.is_a_file and code:
        folder.write(rubric.puzzle.file_name, code)
    folder.write(RUBRIC, text, is_secret=True)
    with folder.writing() as opened:
        note_as_written(opened, text, code)


def _is_unedited(state: ClassState) -> bool:
    with suppress(InputError):
        return not edit_in(state).changes
    return False


def rubric_given(given: Overrides, state: ClassState | None) -> tuple[Rubric, set[str]]:
    """The command's rubric, and the keys that its file states. Options win, then that file, then the folder's."""
    own, stated = state.plain_rubric if state else None, set[str]()
    if path := given.rubric_path:
        text = read_text(path)
        rubric = parse_rubric(text, str(path), given.puzzle, path.parent, must_load=False)
        stated = set(keys_of_text(text))
        if own and not given.puzzle and "puzzle" not in stated and own.puzzle.name != default_puzzle():
            rubric = parse_rubric(text, str(path), own.puzzle.name, path.parent, False, own.puzzle.text)
        if state and own:
            rubric = rubric._replace(**{key: getattr(own, key) for key in _INHERITED if key not in stated})
            # A copy of the folder's rubric shows the baseline as the fastest programs have raised it.
            if race_of(rubric).fastest and race_of(rubric).baseline == race_of(state.course.rubric).baseline:
                rubric = with_race_baseline(rubric, race_of(own).baseline)
    elif state and own and given.puzzle:
        rubric = parse_rubric(text_of(own), RUBRIC, given.puzzle, state.folder.path, must_load=False)
    else:
        rubric = own or read_rubric(None, given.puzzle, must_load=False)
    rubric = make_plan(rubric, given.rules, given.trials, given.seed).rubric
    return rubric._replace(puzzle=PuzzleChoice(rubric.puzzle.name, rubric.puzzle.text)), stated


def rubric_changes(rubric: Rubric, state: ClassState | None) -> list[Change]:
    if state and rubric == state.plain_rubric:
        return []
    defaults = keys_of_text(text_of(read_rubric(None, must_load=False)))
    if not state:
        return changes_to({}, "", rubric, defaults)
    # Keys that the log lacks have their defaults, which is no change.
    return changes_to(keys_of_text(text_of(state.plain_rubric)), state.plain_rubric.puzzle.text, rubric, defaults)


def check_omissions(path: Path, stated: set[str], changes: Sequence[Change], state: ClassState) -> None:
    """Refuses a rubric that would move a total by leaving a key out. `changes` are the command's, without sheets."""
    omitted = [each for each in all_of(changes, Setting) if each.before and each.key not in {*stated, *_INHERITED}]
    if not omitted or any(each.key == "puzzle" for each in all_of(changes, Setting)):
        return
    dropped = state.after(changes)
    with suppress(InputError):
        kept = state.after([each for each in changes if each not in omitted])
        pairs = ((dropped.graded(key).grade, kept.graded(key).grade) for key in state.roll.students)
        if all(
            one.so_far is not None and one.shown_total == other.shown_total
            for one, other in pairs
            if other.status not in ("excused", "excluded")
        ):
            return
    keys = listed([f"{each.key} = {each.before[:40]}" for each in omitted])
    raise InputError(
        f"{path} leaves out {keys}, and that could move totals. Add what should stay, "
        f"or delete what should go from {state.folder.path / RUBRIC}"
    )
