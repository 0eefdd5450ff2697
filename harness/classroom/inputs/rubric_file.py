"""The folder's rubric.toml, which staff may edit, and the rubric that a command gives."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.assignments.registry import parse_rubric, read_rubric
from harness.classroom.decisions.rubric_keys import (
    OF_A_PART,
    changes_to,
    file_changes,
    files_in,
    keys_in,
    keys_of_text,
    text_of,
)
from harness.classroom.decisions.settings import Setting
from harness.classroom.grades.baseline import race_of, racing_kinds
from harness.classroom.grades.state import ClassState
from harness.classroom.inputs.rubric_copies import check_room, copies_in, digests_of, write_copies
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
_INHERITED = ("seed", "rules", "trials", "fields")


class Overrides(NamedTuple):
    rubric_path: Path | None = None
    rules: str | None = None
    trials: int | None = None
    seed: int | None = None
    puzzle: str | None = None
    fields_path: Path | None = None
    dialect: str | None = None


class Edit(NamedTuple):
    changes: Sequence[Change] = ()
    # The names of files that are missing or cut short, and so are no edit.
    damaged: Sequence[str] = ()


class Written(NamedTuple):
    text: str
    puzzle_code: str
    files: Mapping[str, str] = {}


def note_as_written(opened: Database, *versions: Written) -> None:
    """Remembers the texts that msweep itself wrote, so that any other text is known for a person's edit."""
    opened.put_note(_WRITTEN, json.dumps([each if each.files else each[:2] for each in versions]))


def _as_written(folder: ClassFolder) -> list[Written]:
    with folder.reading() as opened:
        return [Written(*each) for each in json.loads(opened.note(_WRITTEN) or "[]")]


def _text_at(path: Path) -> str:
    return read_text(path) if path.exists() else ""


def edit_in(state: ClassState) -> Edit:
    """How rubric.toml and its files differ from what msweep last wrote. Raises InputError for an invalid rubric."""
    folder, written = state.folder, _as_written(state.folder)
    if not written:
        return Edit()
    path, (old_text, old_code, _) = folder.path / RUBRIC, written[-1]
    text, damaged = _text_at(path), []
    if any(text == each for each, _, _ in written):
        text = old_text
    elif not text.strip("\0 \n") or old_text.startswith(text):
        text, damaged = old_text, [RUBRIC]
    recorded = files_in(state.history, state.settings)
    copies = copies_in(folder, recorded, [each.files for each in written])
    if text == old_text and not old_code and not copies.edited:
        return Edit((), [*damaged, *copies.damaged])
    old = parse_rubric(old_text, str(path), None, folder.path, False, old_code, recorded)
    code = _text_at(folder.path / old.puzzle.file_name) if old_code else ""
    if old_code.startswith(code) and code != old_code:
        damaged.append(old.puzzle.file_name)
        folder.write(old.puzzle.file_name, old_code)
    is_the_old_code = old_code.startswith(code) or any(code == each.puzzle_code for each in written)
    if text == old_text and is_the_old_code and not copies.edited:
        return Edit((), damaged)
    files = {name: recorded[name] for name in old.files} | copies.edited
    new = parse_rubric(text, str(path), None, folder.path, must_load=False, files=files)
    check_room(folder, new, new.files)
    new = new._replace(seed=old.seed if new.seed is None else new.seed)
    keys = keys_in(state.history, state.settings)
    changes = changes_to(keys_of_text(old_text), old_code, new, {})
    changes = [each for each in changes if not isinstance(each, Setting) or each.value != keys.get(each.key, "")]
    damaged += [name for name in copies.damaged if name in new.files]
    return Edit([*changes, *file_changes(recorded, new)], damaged)


def write_rubric(state: ClassState, is_read: bool) -> None:
    """Writes rubric.toml from the log, but keeps a person's edit unless that `is_read`. Hold the folder's lock."""
    folder, rubric, written = state.folder, state.course.rubric, _as_written(state.folder)
    text, code, digests = now = Written(text_of(rubric), rubric.puzzle.text, digests_of(rubric.files))
    with suppress(InputError):
        is_same = written == [now] and _text_at(folder.path / RUBRIC) == text
        if is_same and not any(copies_in(folder, rubric.files, [digests])):
            return
    if not is_read and not _is_unedited(state):
        return
    with folder.writing() as opened:
        note_as_written(opened, *written, now)
    write_copies(folder, rubric.files)
    if rubric.puzzle.is_a_file and code:
        folder.write(rubric.puzzle.file_name, code)
    folder.write(RUBRIC, text, is_secret=True)
    with folder.writing() as opened:
        note_as_written(opened, now)


def _is_unedited(state: ClassState) -> bool:
    with suppress(InputError):
        return not edit_in(state).changes
    return False


def rubric_given(given: Overrides, state: ClassState | None) -> tuple[Rubric, set[str]]:
    """The command's rubric, and the keys that its file states. Options win, then that file, then the folder's."""
    own, stated = state.plain_rubric if state else None, set[str]()
    if path := given.rubric_path:
        text = read_text(path)
        rubric = parse_rubric(text, str(path), given.puzzle, path.parent, must_load=False, dialect=given.dialect)
        rubric.require_whole(str(path))
        stated = set(keys_of_text(text))
        dialect = rubric.dialect or (own.dialect if own and not rubric.has_own_parts else None)
        if dialect != rubric.dialect:
            rubric = parse_rubric(text, str(path), given.puzzle, path.parent, must_load=False, dialect=dialect)
        names_its_task = given.puzzle or "puzzle" in stated or rubric.has_own_parts
        if own and not (names_its_task or own.has_own_parts) and own.puzzle.name != default_puzzle():
            rubric = parse_rubric(
                text, str(path), own.puzzle.name, path.parent, False, own.puzzle.text, dialect=dialect
            )
        if state and own:
            rubric = rubric._replace(**{key: getattr(own, key) for key in _INHERITED if key not in stated})
            # A copy of the folder's rubric shows the baseline as the fastest programs have raised it.
            in_force = {kind.name: race_of(kind).baseline for kind in racing_kinds(state.course.rubric)}
            for kind in racing_kinds(rubric):
                if race_of(kind).fastest and race_of(kind).baseline == in_force.get(kind.name):
                    rubric = rubric.with_kind(kind.with_race_baseline(race_of(own.kind(kind.name)).baseline))
    elif state and own and (given.puzzle or given.dialect):
        puzzle, code = (given.puzzle, "") if given.puzzle else (own.puzzle.name, own.puzzle.text)
        rubric = parse_rubric(
            text_of(own), RUBRIC, puzzle, state.folder.path, False, code, own.files, dialect=given.dialect
        )
    else:
        rubric = own or read_rubric(None, given.puzzle, must_load=False, dialect=given.dialect)
    rubric = make_plan(rubric.with_fields_of(given.fields_path), given.rules, given.trials, given.seed).rubric
    # A teacher's own parts each keep their dialect.
    rubric = rubric._replace(dialect=None) if rubric.has_own_parts else rubric
    return rubric._replace(puzzle=PuzzleChoice(rubric.puzzle.name, rubric.puzzle.text)), stated


def rubric_changes(rubric: Rubric, state: ClassState | None) -> list[Change]:
    if state and rubric == state.plain_rubric:
        return []
    defaults = keys_of_text(text_of(read_rubric(None, must_load=False)))
    recorded = files_in(state.history, state.settings) if state else {}
    if not state:
        # The first entry names the parts, and does not recite them.
        defaults |= {key: value for key, value in keys_of_text(text_of(rubric)).items() if key.startswith(OF_A_PART)}
        defaults |= {"seed": str(rubric.seed)} if rubric.has_only_cases else {}
    # Keys that the log lacks have their defaults, which is no change.
    keys, code = (keys_of_text(text_of(state.plain_rubric)), state.plain_rubric.puzzle.text) if state else ({}, "")
    return [*changes_to(keys, code, rubric, defaults), *file_changes(recorded, rubric)]


def _goes_on_purpose(key: str, stated: set[str]) -> bool:
    """What a part is checked by is given whole. Only its due time and its style could be left out by oversight."""
    part, _, last = key.rpartition(".")
    return key.startswith(OF_A_PART) and not (last in ("due", "style", "style_points") and f"{part}.name" in stated)


def check_omissions(path: Path, stated: set[str], changes: Sequence[Change], state: ClassState) -> None:
    """Refuses a rubric that would move a total by leaving a key out. `changes` are the command's, without sheets."""
    omitted = [each for each in all_of(changes, Setting) if each.before and each.key not in {*stated, *_INHERITED}]
    omitted = [each for each in omitted if not _goes_on_purpose(each.key, stated)]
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
