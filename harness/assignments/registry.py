"""The parts that msweep knows, and the rubric that sets them up."""

from pathlib import Path

from harness.assignments.console.kind import Console
from harness.assignments.cs50.kind import Cs50
from harness.assignments.minesweeper.kinds import HighLevel, MinesweeperAssembly
from harness.model.kind import Kind
from harness.model.rubric import PuzzleChoice, Rubric, general_keys, make_rubric, names_a_file
from harness.model.tables import Toml, keys_of, parse_toml
from harness.parts.played.kind import PuzzleAssembly
from harness.parts.played.loading import METRICS, PuzzleSource, find_puzzle
from harness.support.errors import InputError
from harness.support.text import read_text

# In the order of reports. A file whose name says nothing goes to the first that recognises it.
KINDS: tuple[Kind, ...] = (HighLevel(), MinesweeperAssembly(), Console(), Cs50())
PART_NAMES = tuple(kind.name for kind in KINDS)


def read_rubric(
    path: Path | None = None, puzzle: str | None = None, is_trusted: bool = True, must_load: bool = True
) -> Rubric:
    """`puzzle` overrides the file's. A file that was only found, and not named, is not trusted to name code.

    Without `must_load`, a puzzle that does not load is no error here, and leaves its part not graded.
    """
    text = read_text(path) if path else ""
    return parse_rubric(text, str(path), puzzle, path.parent if path and is_trusted else None, must_load)


def parse_rubric(
    text: str,
    name: str = "the rubric",
    puzzle: str | None = None,
    folder: Path | None = None,
    must_load: bool = True,
    puzzle_code: str = "",
) -> Rubric:
    """A puzzle file that the text names is read from `folder`, or given as `puzzle_code`. It needs a folder."""
    try:
        document = parse_toml(text)
        own_puzzle = general_keys(document)["puzzle"]
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    puzzle = puzzle or _located(own_puzzle, name, folder)
    source = PuzzleSource(puzzle, puzzle_code) if puzzle_code else find_puzzle(puzzle)
    if must_load:
        source.load()
    is_minesweeper = source.name == MinesweeperAssembly.puzzle.name
    assembly = MinesweeperAssembly() if is_minesweeper else PuzzleAssembly(puzzle=source)
    overrides = Path(source.name).name != Path(own_puzzle).name
    try:
        if overrides and isinstance(table := document.get(assembly.table_name), dict):
            document[assembly.table_name] = _for_another_puzzle(table, "puzzle" in document)
        rubric = make_rubric(document, [assembly if kind.name == assembly.name else kind for kind in KINDS])
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    kinds = rubric.kinds if is_minesweeper else (rubric.kind(assembly.name),)
    return rubric._replace(kinds=kinds, puzzle=PuzzleChoice(source.name, source.text, overrides))


def _located(puzzle: str, rubric_name: str, folder: Path | None) -> str:
    if not names_a_file(puzzle):
        return puzzle
    if folder is None:
        raise InputError(
            f"{rubric_name} names the puzzle file {puzzle}, which would run as the grader. "
            f"If you trust it, give --rubric {rubric_name}"
        )
    return str(folder / puzzle)


def _for_another_puzzle(table: Toml, names_its_puzzle: bool) -> Toml:
    """A table that was written for one puzzle must not lend its baselines to another."""
    only_minesweepers = keys_of(MinesweeperAssembly.table_type).keys() - keys_of(PuzzleAssembly.table_type).keys()
    if not names_its_puzzle and only_minesweepers.isdisjoint(table):
        return table
    bound = {*only_minesweepers, *(f"{metric}_{key}" for metric in METRICS for key in ("points", "baseline"))}
    return {key: value for key, value in table.items() if key not in bound}
