"""A rubric as the log holds it: a Setting for each key, and the code of a puzzle."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.assignments.registry import parse_rubric
from harness.classroom.decisions.settings import PuzzleCode, Setting
from harness.classroom.store.folder import RUBRIC
from harness.classroom.store.log import Change, History, all_of, last_of
from harness.model.rubric import Rubric, rubric_text
from harness.model.tables import as_toml, parse_toml
from harness.parts.played.puzzle_source import PuzzleSource
from harness.support.errors import GraderError


def rubric_in(history: History, standing: Sequence[Change], folder: Path) -> Rubric:
    """The rubric that the `standing` changes make. Raises InputError if its keys do not fit together."""
    code = last_of(standing, PuzzleCode)
    return rubric_of(keys_in(history, standing), code.text if code else "", folder)


def keys_in(history: History, standing: Sequence[Change]) -> dict[str, str]:
    keys = {each.key: each.value for each in all_of(standing, Setting)}
    if not keys.get("seed"):
        # A class keeps its first seed even if the entry that drew it is undone.
        keys["seed"] = next((each.value for each in all_of(history.changes, Setting) if each.key == "seed"), "")
    return {key: value for key, value in keys.items() if value}


def rubric_of(keys: Mapping[str, str], puzzle_code: str, folder: Path) -> Rubric:
    text = "".join(f"{key} = {value}\n" for key, value in keys.items())
    return parse_rubric(text, str(folder / RUBRIC), folder=folder, must_load=False, puzzle_code=puzzle_code)


def changes_to(keys: Mapping[str, str], puzzle_code: str, new: Rubric, defaults: Mapping[str, str]) -> list[Change]:
    """The changes that turn the rubric with these `keys` into `new`. Values in `defaults` are not marked as chosen."""
    wanted = keys_of_text(text_of(new))
    changes: list[Change] = [
        Setting(key=key, value=value, before=keys.get(key, ""), is_chosen=key in keys or value != defaults.get(key))
        for key in {**wanted, **keys}
        if (value := wanted.get(key, "")) != keys.get(key, "")
    ]
    return changes + [PuzzleCode(text=new.puzzle.text)] * (new.puzzle.text != puzzle_code)


def keys_of_text(text: str) -> dict[str, str]:
    """Flattens a rubric's TOML to {"table.key": the value as TOML on one line}."""
    keys: dict[str, str] = {}
    for name, value in parse_toml(text).items():
        table = {f"{name}.{key}": each for key, each in value.items()} if isinstance(value, dict) else {name: value}
        keys |= {key: _inline(each) for key, each in table.items()}
    return keys


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_inline(each)}' for key, each in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return as_toml(int(value) if isinstance(value, float) and value.is_integer() else value)


def text_of(rubric: Rubric) -> str:
    """The rubric as the text of the folder's rubric.toml."""
    text = rubric_text(rubric.with_puzzle_beside())
    if rubric.puzzle.is_a_file and not _loads(rubric):
        # Its figures earn nothing only because their baselines are unknown. That must not outlast its mending.
        for key in {key for kind in rubric.kinds for key, value in kind.defaults().items() if value == 0}:
            text = re.sub(rf"^({key} =) 0(\.0)?$", r"# \1", text, flags=re.MULTILINE)
    return text


def _loads(rubric: Rubric) -> bool:
    try:
        return bool(rubric.puzzle.text and PuzzleSource(rubric.puzzle.name, rubric.puzzle.text).load())
    except GraderError:
        return False
