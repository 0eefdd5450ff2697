"""The assignments that msweep ships, and reading the rubric that chooses one and sets it up."""

import os
from collections.abc import Mapping
from pathlib import Path

from harness.assignments.console.checks import FILE as CONSOLE_FILE
from harness.assignments.console.kind import Console
from harness.assignments.cs50.kind import Cs50
from harness.assignments.minesweeper.kinds import HighLevel, MinesweeperAssembly
from harness.assignments.vouched import is_vouched_for
from harness.model.kind import Assignment
from harness.model.rubric import PuzzleChoice, Rubric, general_keys, make_rubric, names_a_file, reader_of
from harness.model.tables import Toml, keys_of, parse_toml, toml_tip
from harness.parts.played.kind import PuzzleAssembly
from harness.parts.played.puzzle_source import METRICS, PLAIN, PuzzleSource, find_puzzle
from harness.support.errors import GraderError, InputError
from harness.support.text import read_text

MINESWEEPER_PUZZLE = PuzzleSource("minesweeper")
_ASSEMBLY = MinesweeperAssembly(name="P1-2", puzzle=MINESWEEPER_PUZZLE)
MINESWEEPER = Assignment(
    "Minesweeper",
    (
        HighLevel(name="P1-1", file="P1-1.c", languages=("c", "python")),
        _ASSEMBLY,
        Console(name="console", file=CONSOLE_FILE, languages=("c",), is_usual=False),
        Cs50(name="cs50", file="minesweeper.py", languages=("python",), is_usual=False),
    ),
)


def read_rubric(
    path: Path | None = None,
    puzzle: str | None = None,
    is_trusted: bool = True,
    must_load: bool = True,
    dialect: str | None = None,
    confines_checker: bool = False,
) -> Rubric:
    """Reads a rubric's file, or gives the default rubric. `puzzle` and `dialect` override the file's.

    Only a trusted file may name code that runs as the grader, unless the course's wheel vouches for that code.
    With `confines_checker`, another file may name a checker, which then runs in the sandbox.
    Without `must_load`, a puzzle that does not load is no error here, and leaves its part not graded.
    """
    text = read_text(path) if path else ""
    folder = path.parent if path else None
    return parse_rubric(text, str(path), puzzle, folder, must_load, "", None, is_trusted, dialect, confines_checker)


def parse_rubric(
    text: str,
    name: str = "the rubric",
    puzzle: str | None = None,
    folder: Path | None = None,
    must_load: bool = True,
    puzzle_code: str = "",
    files: Mapping[str, bytes] | None = None,
    is_trusted: bool = True,
    dialect: str | None = None,
    confines_checker: bool = False,
) -> Rubric:
    """Reads a rubric's text. The files that it names come from `files`, or else from `folder`."""
    try:
        document = _in_dialect(parse_toml(text), dialect)
        own_puzzle = "" if "part" in document else general_keys(document)["puzzle"]
    except ValueError as error:
        raise InputError(f"{name}: {error}{toml_tip(error, text, name)}") from None
    if "part" in document:
        rubric = _with_own_parts(document, text, name, puzzle, folder, must_load, files, is_trusted, confines_checker)
        return rubric._replace(dialect=dialect)
    is_found = not (is_trusted or puzzle) and names_a_file(own_puzzle)
    puzzle = puzzle or _located(own_puzzle, name, folder)
    source = PuzzleSource(puzzle, puzzle_code) if puzzle_code else find_puzzle(puzzle)
    if is_found and not is_vouched_for(source.text):
        raise _refusal(own_puzzle, name)
    if must_load:
        source.load()
    is_minesweeper = source.name == MINESWEEPER_PUZZLE.name
    assembly = _ASSEMBLY if is_minesweeper else PuzzleAssembly(name=_ASSEMBLY.name, puzzle=source)
    # The tables of Minesweeper's other parts are checked under any puzzle, so that one file can serve several.
    parts = tuple(assembly if kind is _ASSEMBLY else kind for kind in MINESWEEPER.parts)
    overrides = Path(source.name).name != Path(own_puzzle).name
    try:
        if overrides and isinstance(table := document.get(assembly.table_name), dict):
            document[assembly.table_name] = _for_another_puzzle(table, "puzzle" in document)
        rubric = make_rubric(document, MINESWEEPER._replace(parts=parts), reader_of(folder, files))
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    if not is_minesweeper:
        rubric = rubric._replace(
            assignment=Assignment(f"Puzzle {Path(source.name).stem}", (rubric.kind(assembly.name),))
        )
    rubric = rubric._replace(puzzle=PuzzleChoice(source.name, source.text, overrides))
    if overrides and "puzzle" in document:
        rubric = rubric._replace(fields=())
    return _with_fields_read(rubric, text, name, folder)


def _in_dialect(document: Toml, dialect: str | None) -> Toml:
    if not dialect:
        return document
    parts = document.get("part")
    for table in parts if isinstance(parts, list | tuple) else ():
        if isinstance(table, dict):
            table.pop("dialect", None)
    return document | {"dialect": dialect}


def _with_fields_read(rubric: Rubric, text: str, name: str, folder: Path | None) -> Rubric:
    """Puts the fields that the rubric names by file into the rubric itself."""
    if not rubric.fields:
        return rubric
    from harness.model.places import line_of

    try:
        field_type = rubric.field_type
        located = (str(folder / each) if folder and os.path.isfile(folder / each) else each for each in rubric.fields)
        return rubric._replace(fields=tuple(field_type.written(field_type.read(each)) for each in located))
    except InputError as error:
        line = line_of(("fields",), f"{text}\n")
        raise InputError(f"{name}, line {line}: {error}") from None
    except GraderError:
        # A puzzle that does not load leaves its part not graded, and its fields are read once it is mended.
        return rubric


def _with_own_parts(
    document: Toml,
    text: str,
    name: str,
    puzzle: str | None,
    folder: Path | None,
    must_load: bool,
    files: Mapping[str, bytes] | None,
    is_trusted: bool,
    confines_checker: bool,
) -> Rubric:
    from harness.assignments.minesweeper.own_part import OwnMinesweeper
    from harness.model.places import Mistake, line_of
    from harness.parts.checked.reading import Distrust, own_rubric

    if puzzle and puzzle != PLAIN:
        raise InputError(f"--puzzle does not go with {name}, whose parts name their own puzzles")
    distrust = (
        None if is_trusted else Distrust(f"If you trust it, give --rubric {name}", is_vouched_for, confines_checker)
    )
    try:
        rubric = own_rubric(document, reader_of(folder, files), distrust, {MINESWEEPER_PUZZLE.name: OwnMinesweeper})
    except Mistake as mistake:
        line = line_of(mistake.path, f"{text}\n")
        raise InputError(f"{name}{f', line {line}' if line else ''}: {mistake}") from None
    for kind in rubric.kinds if must_load else ():
        if source := getattr(kind, "puzzle", None):
            source.load()
    return _with_fields_read(rubric, text, name, folder)


def _located(puzzle: str, rubric_name: str, folder: Path | None) -> str:
    if not names_a_file(puzzle):
        return puzzle
    if folder is None:
        raise _refusal(puzzle, rubric_name)
    return str(folder / puzzle)


def _refusal(puzzle: str, rubric_name: str) -> InputError:
    return InputError(
        f"{rubric_name} names the puzzle file {puzzle}, which would run as the grader. "
        f"If you trust it, give --rubric {rubric_name}"
    )


def _for_another_puzzle(table: Toml, names_its_puzzle: bool) -> Toml:
    """The table without its baselines and their points, if those were written for another puzzle than this."""
    only_minesweepers = keys_of(MinesweeperAssembly.table_type).keys() - keys_of(PuzzleAssembly.table_type).keys()
    if not names_its_puzzle and only_minesweepers.isdisjoint(table):
        return table
    bound = {*only_minesweepers, *(f"{metric}_{key}" for metric in METRICS for key in ("points", "baseline"))}
    return {key: value for key, value in table.items() if key not in bound}
