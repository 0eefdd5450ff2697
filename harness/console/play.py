"""Whether a game's grids and outcome are right, and if not, the first thing that is wrong."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from backend.classic import Game
from backend.console import LOSS, WIN, Command, apply_command, grid_text
from backend.field import Field
from harness.console.reading import Grid, Output, grid_as_text, grid_of

WRONG_GRID, MISSING_GRID, MINES_SHOWN = "wrong-grid", "missing-grid", "mines-shown"
WRONG_OUTCOME, NO_OUTCOME, DOES_NOT_STOP = "wrong-outcome", "no-outcome", "does-not-stop"

_WON = re.compile(r"congrat|\byou(?:'ve| have)? w[io]n\b|\bwinner\b|\bvictory\b", re.IGNORECASE)
_LOST = re.compile(r"\bhit (?:an? |the )?(?:mine|bomb)|\byou(?:'ve| have)? (?:loo?se|lost)\b|\bboom\b", re.IGNORECASE)
_OVER = re.compile(r"\bgame ?over\b", re.IGNORECASE)
_ASKS = re.compile(r"enter|command|move|\brow\b|check", re.IGNORECASE)
_OFFERS_ANOTHER = re.compile(r"again|another game|new game", re.IGNORECASE)


class Difference(NamedTuple):
    kind: str
    # What was seen, and what to try if nothing else explains it.
    message: str
    advice: str = ""
    expected: str = ""
    printed: str = ""
    # Where the output stopped, if it was right until then. A crash or a hang would explain that.
    stops: str = ""


class Step(NamedTuple):
    """A move, and the grid after it."""

    number: int
    command: Command
    grid: Grid
    # The moves just before it that change nothing.
    idle: tuple["Step", ...] = ()

    def __str__(self) -> str:
        return f"move {self.number} ({self.command})"


class Course(NamedTuple):
    """How a script goes on a field."""

    field: Field
    start: Grid
    # Those that change the grid, without the losing move, whose grid the handout does not show.
    steps: list[Step]
    last: Step
    # WIN or LOSS. Empty if the script leaves the game open.
    outcome: str


def course_of(field: Field, commands: Iterable[Command]) -> Course:
    game = Game.on_field(field)
    start = before = grid_of(grid_text(game.position))
    steps = []
    idle: tuple[Step, ...] = ()
    for number, command in enumerate(commands, 1):
        apply_command(game, command)
        step = Step(number, command, grid_of(grid_text(game.position)), idle)
        idle = (*idle, step) if step.grid == before else ()
        if not idle and not game.lost:
            steps.append(step)
        before = step.grid
        if game.over:
            break
    return Course(field, start, steps, step, WIN if game.won else LOSS if game.lost else "")


def after_start(output: Output, start: Grid) -> Output:
    """The grid before the first move tells nothing of the game, so only the exact text needs it."""
    if output.grids[:1] != [start]:
        return output
    return Output(output.grids[1:], [(max(0, grids - 1), line) for grids, line in output.words])


def wrong_cells(step: Step, grid: Grid, course: Course) -> list[tuple[int, int]]:
    """A winning grid may show the mines in any way."""
    return [
        (row, column)
        for row, (ours, theirs) in enumerate(zip(step.grid, grid, strict=False))
        for column in range(len(ours))
        if ours[column] != theirs[column]
        and not (course.outcome == WIN and step is course.last and course.field.is_mine(row * len(ours) + column))
    ]


class _Verdict(NamedTuple):
    outcome: str
    # Its place among the words, and the grids before it.
    place: int
    grids: int
    line: str


def _verdicts(output: Output) -> list[_Verdict]:
    """Words that came before the first move's grid are the rules or the prompt, whatever they say."""
    routine = {line for grids, line in output.words if not grids and output.grids and line not in (WIN, LOSS)}
    said = [(index, grids, line) for index, (grids, line) in enumerate(output.words) if line not in routine]
    found = [
        _Verdict(outcome, *each)
        for each in said
        for outcome, pattern in ((WIN, _WON), (LOSS, _LOST))
        if pattern.search(each[2])
    ]
    return found or [_Verdict(LOSS, *each) for each in said if _OVER.search(each[2])]


def first_difference(course: Course, whole: Output) -> Difference | None:
    output = after_start(whole, course.start)
    verdicts = _verdicts(output)
    verdict = verdicts[0] if verdicts else None
    prompts = {line for grids, line in output.words if not grids and _ASKS.search(line)}
    for index, step in enumerate(course.steps if course.outcome == WIN else [*course.steps, course.last]):
        if verdict and verdict.grids <= index:
            # Only a prompt tells an ending without its grid from one that came a move early.
            asked = {grids for grids, line in output.words[: verdict.place] if _ASKS.search(line)}
            was_asked = index in asked or (index > 1 and index - 1 not in asked)
            if not (step is course.last and was_asked):
                return _early_end(step if was_asked or not index else course.steps[index - 1], was_asked, verdict)
            if index == len(output.grids):
                break
        if index == len(course.steps):
            break
        if index == len(output.grids):
            return _missing_grid(course, step, whole)
        grid = output.grids[index]
        if len(grid) != len(step.grid) or wrong_cells(step, grid, course):
            return _wrong_grid(course, index, grid, whole)
    return _wrong_ending(course, output, verdicts, prompts)


def _early_end(step: Step, was_asked: bool, verdict: _Verdict) -> Difference:
    when = f"between {step.idle[0]} and {step}" if was_asked and step.idle else f"at {step}"
    advice = (
        "The game is won when all 90 safe cells are revealed, each counted once; flags do not count."
        if verdict.outcome == WIN
        else "Only checking a mine loses: check must return 1 for any other cell, a revealed one too."
    )
    name = "win" if verdict.outcome == WIN else "loss"
    message = f"The program declared a {name} {when}, when the game was not over."
    return Difference(WRONG_OUTCOME, message, advice, printed=verdict.line)


def _missing_grid(course: Course, step: Step, whole: Output) -> Difference:
    if not whole.grids:
        message = "The output holds no grid of 10 rows with 10 cells each."
        return Difference(MISSING_GRID, message, expected=grid_as_text(course.start), stops="before its first grid")
    advice = "Print the updated grid after every move."
    return Difference(
        MISSING_GRID, f"No new grid came after {step}.", advice, grid_as_text(step.grid), "", f"at {step}"
    )


def _wrong_grid(course: Course, index: int, grid: Grid, whole: Output) -> Difference:
    step = course.steps[index]
    cells = [cell for row in grid for cell in row]
    beside_start = grid_as_text(course.start), grid_as_text(grid)
    if len(grid) != len(step.grid):
        return Difference(WRONG_GRID, f"A grid has {len(grid)} rows, not {len(step.grid)}.", "", *beside_start)
    if grid is whole.grids[0] and len(set(cells)) == 1:
        return Difference(WRONG_GRID, f"The first grid shows hidden cells as {cells[0]}, not *.", "", *beside_start)
    if not index and sum(map(str.isdigit, cells)) >= len(cells) - course.field.total:
        advice = "Print only the player's grid, where every cell starts as *."
        return Difference(MINES_SHOWN, "The whole field is shown at the start.", advice, *beside_start)
    before = course.steps[index - 1].grid if index else course.start
    for idle in step.idle:
        _, row, column = idle.command
        if grid[row][column] != before[row][column]:
            step = idle
    row, column = wrong_cells(step, grid, course)[0]
    was, ours, theirs = (each[row][column] for each in (before, step.grid, grid))
    message = f"After {step}, row {row}, column {column} should show {ours}, but it shows {theirs}."
    advice = _advice(step, (row, column), was, ours, theirs)
    return Difference(WRONG_GRID, message, advice, grid_as_text(step.grid), grid_as_text(grid))


def _advice(step: Step, cell: tuple[int, int], was: str, ours: str, theirs: str) -> str:
    if theirs == "F" and was.isdigit():
        return "Only a hidden cell can be flagged."
    if ours == "F":
        return "A flag shows as F, whether or not it is on a mine."
    if ours.isdigit() and theirs.isdigit():
        return "Check that the mines come from srand(2), and that a count covers all eight neighbours."
    if ours.isdigit() and was == theirs and cell != step.command[1:]:
        return "A 0 reveals all eight of its neighbours, and each 0 among them does the same."
    if ours == "*" and theirs.isdigit():
        return "Only a 0 reveals its neighbours, and only those inside the grid."
    return ""


def _wrong_ending(course: Course, output: Output, verdicts: list[_Verdict], prompts: set[str]) -> Difference | None:
    event = (
        f"{str(course.last).capitalize()} {'reveals the last safe cell' if course.outcome == WIN else 'hits a mine'}"
    )
    if not verdicts:
        advice = "A mine may be hidden or flagged when the game is won." if course.outcome == WIN else ""
        message = f"{event}, but the program did not say that the game had ended."
        return Difference(NO_OUTCOME, message, advice, course.outcome, stops=f"at {course.last}")
    after = [line for _, line in output.words[verdicts[0].place + 1 :]]
    asked = next((index for index, line in enumerate(after) if line in prompts), len(after))
    last_word = verdicts[0].place + asked
    if wrong := [each for each in verdicts if each.outcome != course.outcome and each.place <= last_word]:
        return Difference(WRONG_OUTCOME, f"{event}, but the program says otherwise.", "", course.outcome, wrong[0].line)
    if asked < len(after) and not any(map(_OFFERS_ANOTHER.search, after[:asked])):
        message = f"{event} and the program says so, but it then asks for another move."
        return Difference(DOES_NOT_STOP, message, "Leave the loop there.", printed=after[asked])
    return None
