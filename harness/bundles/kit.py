"""The starter kit that `msweep init` writes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from harness.bundles.makefile import makefile
from harness.model.kind import Kind
from harness.model.rubric import FILE_NAME, PuzzleChoice, Rubric, names_a_file, rubric_text
from harness.model.tables import parse_toml
from harness.parts.checked.kind import Checked
from harness.parts.checked.students import students_copy
from harness.parts.played.handout import handout_of
from harness.parts.played.puzzle_source import BUNDLED
from harness.support.errors import InputError
from harness.support.text import decode, one_line, read_text

_HERE = Path(__file__).parent


def handed_out(rubric: Rubric) -> tuple[Rubric, list[str]]:
    """The students' copy of a teacher's own parts, and sentences on what is in it. Raises GraderError."""
    kinds, sentences = [], list[str]()
    for whole, kind in zip(rubric.kinds, students_copy(rubric).kinds, strict=True):
        keys, files = dict(kind.keys or {}), dict(kind.files)
        if names_a_file(name := keys.get("puzzle", "")):
            path = PurePosixPath(name).as_posix()
            text, told = handout_of(PuzzleChoice(name, decode(files[path], name)))
            files[path], sentences = text.encode(), [*sentences, *told]
        elif name and name not in BUNDLED:
            sentences.append(f"Students need the package of the puzzle {name}, and can read it whole.")
        if "starter" in keys:
            # It must stay as it is, so it cannot be the file that the student edits.
            starter = PurePosixPath(keys["starter"])
            paths = {name: starter.parent / name for name in kind.starter_files()} | {kind.file: starter}
            moved = {f"starter/{name}": files.pop(str(each)) for name, each in paths.items()}
            keys["starter"] = f"starter/{kind.file}"
            files |= moved
        if shown := [*keys.get("with", ()), *filter(names_a_file, [keys.get("compare", "")])]:
            sentences.append(f"Students can read {', '.join(shown)}, which {kind.name} needs.")
        if isinstance(whole, Checked) and (names := sorted(whole.withheld.names)):
            sentences.append(f"They do not get what is in {', '.join(names)}, which only hidden cases use.")
        kinds.append(replace(kind, keys=keys, files=files))
    return rubric.with_kinds(kinds)._replace(seed=None, fields=()), list(dict.fromkeys(map(one_line, sentences)))


def options_in_kit(rubric: Rubric) -> str:
    return f" --rubric {FILE_NAME}" if rubric.names_code else ""


def code_in_kit(folder: Path) -> dict[str, str]:
    """The puzzle files and checkers of the kit in this folder, if there is one, by path. It runs none of them."""
    if not (folder / FILE_NAME).is_file():
        return {}
    try:
        document = parse_toml(read_text(folder / FILE_NAME))
        names = [table.get(key, "") for table in (document, *document.get("part", ())) for key in ("puzzle", "compare")]
        return {name: read_text(folder / name) for name in names if names_a_file(name)}
    except (ValueError, TypeError, AttributeError):
        raise InputError(f"{folder / FILE_NAME} is not a kit's rubric") from None


def kit_files(rubric: Rubric, kinds: Sequence[Kind]) -> dict[str, bytes]:
    files = {name: text for kind in kinds for name, text in kind.starter_files().items()}
    starters = (each for kind in kinds for each in kind.starter_files().items())
    if rubric.has_own_parts and (twice := [name for name, text in starters if files[name] != text]):
        raise InputError(f"two starters have different headers called {twice[0]}, and a kit has room for one")
    if rubric.has_own_parts:
        files["Makefile"] = makefile(kinds, options_in_kit(rubric))
    else:
        # A second starter in the kit could be taken for the student's work.
        rubric = rubric.with_kinds(replace(kind, starter="", files={}) for kind in rubric.kinds)
    if rubric.puzzle.is_a_file:
        files[rubric.puzzle.file_name] = rubric.puzzle.text
    files[FILE_NAME] = rubric_text(rubric.with_puzzle_beside()._replace(seed=None, fields=()), rubric.has_own_parts)
    if both := sorted(rubric.files.keys() & {*files, *(kind.file for kind in rubric.kinds)}):
        raise InputError(
            f"the rubric names {both[0]}, and a kit has a file of that name already; move yours to a folder"
        )
    taken = {name.lower() for name in (*rubric.files, *(kind.file for kind in rubric.kinds))}
    files |= {name: text for name, text in _guides(kinds, options_in_kit(rubric)).items() if name.lower() not in taken}
    return {name: text.encode() for name, text in files.items()} | rubric.files


def _guides(kinds: Sequence[Kind], options: str) -> dict[str, str]:
    """A teacher's own files of these names take their place."""
    steps = [f"| You begin {kind.name} | {kind.first_step(options)} |" for kind in kinds]
    readme = (_HERE / "README.md.in").read_text(encoding="utf-8")
    return {
        "README.md": readme.format(first_steps="\n".join(steps), options=options),
        ".devcontainer/devcontainer.json": (_HERE / "devcontainer.json.in").read_text(encoding="utf-8"),
    }


def _is_in_the_way(folder: Path) -> bool:
    return os.path.lexists(folder) and not folder.is_dir()


def write_kit(folder: Path, files: Mapping[str, bytes]) -> dict[str, bool]:
    """Each file's name, and whether it was written: one that exists is left alone."""
    written = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            written[name] = not os.path.lexists(folder / name) and not _is_in_the_way((folder / name).parent)
            if written[name]:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with open(folder / name, "xb") as file:
                    file.write(data)
    except OSError as error:
        reason = "it is a file, not a folder" if folder.is_file() else error.strerror
        raise InputError(f"cannot write the kit in {folder}: {reason}") from None
    return written
