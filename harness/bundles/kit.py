"""The starter kit that `msweep init` writes."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.model.kind import Kind
from harness.model.rubric import FILE_NAME, Rubric, rubric_text
from harness.support.errors import InputError


def kit_files(rubric: Rubric, kinds: Sequence[Kind]) -> dict[str, str]:
    files = {name: text for kind in kinds for name, text in kind.starter_files().items()}
    if rubric.puzzle.is_a_file:
        files[rubric.puzzle.file_name] = rubric.puzzle.text
    return {**files, FILE_NAME: rubric_text(rubric.with_puzzle_beside()._replace(seed=None, fields=()))}


def _is_in_the_way(folder: Path) -> bool:
    return os.path.lexists(folder) and not folder.is_dir()


def write_kit(folder: Path, files: Mapping[str, str]) -> dict[str, bool]:
    """Each file's name, and whether it was written: one that exists is left alone."""
    written = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            written[name] = not os.path.lexists(folder / name) and not _is_in_the_way((folder / name).parent)
            if written[name]:
                (folder / name).parent.mkdir(exist_ok=True)
                with open(folder / name, "x", encoding="utf-8", newline="\n") as file:
                    file.write(text)
    except OSError as error:
        reason = "it is a file, not a folder" if folder.is_file() else error.strerror
        raise InputError(f"cannot write the kit in {folder}: {reason}") from None
    return written
