"""A rubric as the log holds it: a Setting for each key, the code of a puzzle, and the files that it names."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.assignments.registry import parse_rubric
from harness.classroom.decisions.part_keys import as_listed, by_name
from harness.classroom.decisions.settings import PuzzleCode, RubricFile, Setting
from harness.classroom.store.folder import RUBRIC
from harness.classroom.store.log import Change, History, all_of, last_of
from harness.model.rubric import Rubric, rubric_text
from harness.model.tables import as_toml, parse_toml
from harness.parts.played.puzzle_source import PuzzleSource
from harness.support.errors import GraderError

# How the keys of a teacher's own parts begin, as in part.HW1.points and part.HW1.case."no input".stdout.
OF_A_PART = "part."


def rubric_in(history: History, standing: Sequence[Change], folder: Path) -> Rubric:
    """The rubric that the `standing` changes make. Raises InputError if its keys do not fit together."""
    code = last_of(standing, PuzzleCode)
    keys, name = keys_in(history, standing), str(folder / RUBRIC)
    lines = (f"{key} = {value}\n" for key, value in keys.items() if "parts" in keys or not key.startswith(OF_A_PART))
    text, files = "".join(lines), files_in(history, standing)
    if "parts" not in keys:
        return parse_rubric(
            text, name, folder=folder, must_load=False, puzzle_code=code.text if code else "", files=files
        )
    text = "".join(f"{key} = {as_toml(value)}\n" for key, value in as_listed(parse_toml(text), "part").items())
    return parse_rubric(text, name, must_load=False, files=files)


def files_in(history: History, standing: Sequence[Change]) -> dict[str, bytes]:
    """Every file that the rubric has ever named. One whose versions are all undone is as it first came."""
    versions = (*reversed(all_of(history.changes, RubricFile)), *all_of(standing, RubricFile))
    return {name: each.content.encode("latin-1") for name, each in {each.name: each for each in versions}.items()}


def file_changes(files: Mapping[str, bytes], new: Rubric) -> list[Change]:
    return [
        RubricFile(name=name, content=data.decode("latin-1"), replaces=name in files)
        for name, data in new.files.items()
        if data != files.get(name)
    ]


def keys_in(history: History, standing: Sequence[Change]) -> dict[str, str]:
    first = all_of(history.entries.get(1, ()), Setting)
    # A class that began with its own parts keeps them even if that entry is undone, or it would become Minesweeper.
    kept = first if any(each.key == "parts" for each in first) else []
    keys = {each.key: each.value for each in (*kept, *all_of(standing, Setting))}
    if not keys.get("seed"):
        # A class keeps its first seed even if the entry that drew it is undone.
        keys["seed"] = next((each.value for each in all_of(history.changes, Setting) if each.key == "seed"), "")
    return {key: value for key, value in keys.items() if value}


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
    document = by_name(parse_toml(text), "part")
    parts = document.pop("part", {})
    for name, value in document.items():
        table = {f"{name}.{key}": each for key, each in value.items()} if isinstance(value, dict) else {name: value}
        keys |= {key: _inline(each) for key, each in table.items()}
    for name, part in parts.items():
        path, cases = f"{OF_A_PART}{_step(name)}", part.pop("case", {})
        keys |= {f"{path}.{key}": _inline(each) for key, each in part.items()}
        for title, case in cases.items():
            # To a program, 2.0 is not 2.
            keys |= {f"{path}.case.{_step(title)}.{key}": as_toml(each) for key, each in case.items()}
    return keys


def _step(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else as_toml(name)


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
