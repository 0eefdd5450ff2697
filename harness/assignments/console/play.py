"""Whether a game's grids and outcome are right, and if not, the first thing that is wrong."""

import re
from collections import Counter
from typing import NamedTuple

from backend.console import LOSS, WIN
from backend.field import Field, neighbour_table
from harness.assignments.console.checks import ConsoleFault
from harness.assignments.console.course import Course, Step, after_start, course_of, wrong_cells
from harness.assignments.console.output import Grid, Output, grid_as_text
from harness.assignments.console.program import Program, Run
from harness.assignments.console.scripts import Script
from harness.languages.deaths import cause_of_death
from harness.sandbox.process import CLOCK, CPU, OUTPUT

Cell = tuple[int, int]


def cell_at_fault(course: Course, step: Step, before: Grid, grid: Grid) -> tuple[Cell, str]:
    """A wrong count comes before other cells, since a flood runs on past a false 0 and stops at a missed one."""

    def is_miscounted(cell: Cell) -> bool:
        return all(each[cell[0]][cell[1]].isdigit() for each in (step.grid, grid))

    chosen = step.command.row, step.command.column
    wrong = wrong_cells(step, grid, course)
    row, column = cell = min(wrong, key=lambda cell: (cell != chosen, not is_miscounted(cell)))
    was, ours, theirs = (each[row][column] for each in (before, step.grid, grid))
    if is_miscounted(cell):
        return cell, _tip_for_a_count(course.field, cell, floods=len(wrong) > 1 and theirs == "0")
    return cell, _tip(was, ours, theirs, cell == chosen, _around(course.field, cell), step.grid)


def _around(field: Field, cell: Cell) -> list[Cell]:
    squares = neighbour_table(field.width, field.height)[cell[0] * field.width + cell[1]]
    return [divmod(square, field.width) for square in sorted(squares)]


def _tip_for_a_count(field: Field, cell: Cell, floods: bool) -> str:
    mines = [str(near) for near in _around(field, cell) if field.is_mine(near[0] * field.width + near[1])]
    touches = f"the mine{'s' * (len(mines) > 1)} at {' and '.join(mines)}" if mines else "no mine"
    return (
        f"Its count is wrong{', and a false 0 reveals its neighbours too' * floods}. "
        f"With srand(2) it touches {touches}. "
        "Check where the mines are, and that a count covers all eight neighbours and nothing outside the grid."
    )


def _tip(was: str, ours: str, theirs: str, is_chosen: bool, around: list[Cell], right: Grid) -> str:
    if theirs == "F" and was.isdigit():
        return "Only a hidden cell can be flagged."
    if ours == "F":
        return "A flag shows as F, whether or not it is on a mine."
    if ours.isdigit() and was == theirs:
        if is_chosen:
            return "Checking a hidden cell reveals its count."
        return "A 0 reveals all eight of its neighbours, and each 0 among them does the same."
    if ours == "*" and theirs != "F" and any(right[row][column].isdigit() for row, column in around):
        return "Only a 0 reveals its neighbours, and only those inside the grid."
    if ours == "*" and theirs.isdigit():
        return "It touches no revealed cell: look for an index that runs off one edge of the grid onto another."
    return ""


_WON = re.compile(r"congrat|\byou(?:'ve| have)? w[io]n\b|\bwinner\b|\bvictory\b", re.IGNORECASE)
_LOST = re.compile(r"\bhit (?:an? |the )?(?:mine|bomb)|\byou(?:'ve| have)? (?:loo?se|lost)\b|\bboom\b", re.IGNORECASE)
_OVER = re.compile(r"\bgame ?over\b", re.IGNORECASE)
_ASKS = re.compile(r"enter|command|move|\brow\b|check", re.IGNORECASE)
_OFFERS_ANOTHER = re.compile(r"again|another game|new game", re.IGNORECASE)


class Difference(NamedTuple):
    kind: ConsoleFault
    # What was seen, and what to try if nothing else explains it.
    message: str
    tip: str = ""
    expected: str = ""
    printed: str = ""
    # Where the output stopped, as in "at move 3", if it was right until then. A crash or a hang would explain that.
    stops: str = ""
    # The move that got no answer there.
    unanswered: Step | None = None
    # Whether the tip is the cause, and not just the likeliest one.
    explained: bool = False


class _Verdict(NamedTuple):
    outcome: str
    # The index of its line in `Output.words`, and how many grids came before it.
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


def prompts_after(output: Output, grids: int) -> int:
    """How many times the program asked for a move between that many grids and the next."""
    asked = Counter(line for before, line in output.words if before == grids and _ASKS.search(line))
    return max(asked.values(), default=0)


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
                # Even a doubled prompt comes only twice a move, so more of them show that the game went on.
                if prompts_after(output._replace(words=output.words[: verdict.place]), index) > 2 * len(step.idle) + 2:
                    return _missing_grid(course, step, whole)._replace(stops="", unanswered=None)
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
    tip = (
        "The game is won when all 90 safe cells are revealed, each counted once; flags do not count."
        if verdict.outcome == WIN
        else "Only checking a mine loses: check must return 1 for any other cell, a revealed one too."
    )
    name = "win" if verdict.outcome == WIN else "loss"
    message = f"The program declared a {name} {when}, when the game was not over."
    return Difference(ConsoleFault.WRONG_OUTCOME, message, tip, printed=verdict.line)


def _missing_grid(course: Course, step: Step, whole: Output) -> Difference:
    if not whole.grids:
        message = "The output holds no grid of 10 rows with 10 cells each."
        return Difference(
            ConsoleFault.MISSING_GRID, message, "", grid_as_text(course.start), "", "before its first grid", step
        )
    tip = (
        "A flag shows as F: print the updated grid after a flag too."
        if step.command.letter == "f"
        else "Print the updated grid after every move."
    )
    message = f"No new grid came after {step}."
    return Difference(ConsoleFault.MISSING_GRID, message, tip, grid_as_text(step.grid), "", f"at {step}", step)


def _wrong_grid(course: Course, index: int, grid: Grid, whole: Output) -> Difference:
    step = course.steps[index]
    cells = [cell for row in grid for cell in row]
    beside_start = grid_as_text(course.start), grid_as_text(grid)
    if len(grid) != len(step.grid):
        return Difference(
            ConsoleFault.WRONG_GRID, f"A grid has {len(grid)} rows, not {len(step.grid)}.", "", *beside_start
        )
    if grid is whole.grids[0] and len(set(cells)) == 1:
        return Difference(
            ConsoleFault.WRONG_GRID, f"The first grid shows hidden cells as {cells[0]}, not *.", "", *beside_start
        )
    if not index and sum(map(str.isdigit, cells)) >= len(cells) - course.field.total:
        tip = "Print only the player's grid, where every cell starts as *."
        return Difference(ConsoleFault.MINES_SHOWN, "The whole field is shown at the start.", tip, *beside_start)
    if any(grid == later.grid for later in (*course.steps[index + 1 :], course.last)):
        return _missing_grid(course, step, whole)._replace(stops="", unanswered=None)
    before = course.steps[index - 1].grid if index else course.start
    for idle in step.idle:
        _, row, column = idle.command
        if grid[row][column] != before[row][column]:
            step = idle
    (row, column), tip = cell_at_fault(course, step, before, grid)
    ours, theirs = step.grid[row][column], grid[row][column]
    message = f"After {step}, row {row}, column {column} should show {ours}, but it shows {theirs}."
    return Difference(ConsoleFault.WRONG_GRID, message, tip, grid_as_text(step.grid), grid_as_text(grid))


def _wrong_ending(course: Course, output: Output, verdicts: list[_Verdict], prompts: set[str]) -> Difference | None:
    event = (
        f"{str(course.last).capitalize()} {'reveals the last safe cell' if course.outcome == WIN else 'hits a mine'}"
    )
    if not verdicts:
        tip = "A mine may be hidden or flagged when the game is won." if course.outcome == WIN else ""
        message = f"{event}, but the program did not say that the game had ended."
        return Difference(ConsoleFault.NO_OUTCOME, message, tip, course.outcome, "", f"at {course.last}", course.last)
    after = [line for _, line in output.words[verdicts[0].place + 1 :]]
    asked = next((index for index, line in enumerate(after) if line in prompts), len(after))
    last_word = verdicts[0].place + asked
    if wrong := [each for each in verdicts if each.outcome != course.outcome and each.place <= last_word]:
        return _opposite_ending(course, event)._replace(expected=course.outcome, printed=wrong[0].line)
    if asked < len(after) and not any(map(_OFFERS_ANOTHER.search, after[:asked])):
        message = f"{event} and the program says so, but it then asks for another move."
        return Difference(ConsoleFault.DOES_NOT_STOP, message, "Leave the loop there.", printed=after[asked])
    return None


def _opposite_ending(course: Course, event: str) -> Difference:
    if course.outcome == WIN:
        tip = "Print the losing message only when check returns 0, and not whenever the loop ends."
        return Difference(ConsoleFault.WRONG_OUTCOME, f"{event}, but the program declared a loss.", tip)
    message = f"{event}, but the program declared a win."
    cells = [cell for row in course.last.grid for cell in row]
    safe = len(cells) - course.field.total
    if sum(map(str.isdigit, cells)) == safe - 1:
        tip = (
            f"{safe - 1} safe cells were revealed, and the revealed mine was counted as the {safe}th cell. "
            "Test for a loss before calling checkWin, or count only safe cells."
        )
        return Difference(ConsoleFault.WRONG_OUTCOME, message, tip, explained=True)
    tip = "Print the winning message only when checkWin returns 1, and not whenever the loop ends."
    return Difference(ConsoleFault.WRONG_OUTCOME, message, tip)


_TIP_BY_LIMIT = {
    CPU: "Look for an endless loop: in placing the mines, in a flood, or in reading input that has ended.",
    CLOCK: "Look for a sleep.",
    OUTPUT: "Look for an endless loop that prints.",
}
_TIP_ON_A_CRASH = "Look for an index outside the grid, or a flood that returns to revealed cells."
_TIP_ON_AN_EXIT = "Look for a return, an exit, a break or a loop's condition that ends it before a win or a loss."


def how_it_died(program: Program, run: Run) -> tuple[ConsoleFault, str]:
    """The kind of fault, and what the program did."""
    kind, action, _ = cause_of_death(run.ending, None, program.task)
    return ConsoleFault(kind.value), action


def misplay(program: Program, field: Field, script: Script, run: Run, output: Output) -> Difference | None:
    course = course_of(field, script.commands)
    difference = first_difference(course, output)
    if difference is None:
        return None
    # A last prompt that reads nothing, as when printGrid prints it, is only a matter of text.
    if difference.kind is ConsoleFault.DOES_NOT_STOP and not run.died:
        return None if program.run([*script.lines, script.lines[0]]).text == run.text else difference
    # A program that misses the end of the game loops at end of input, so that loop is only a symptom.
    if difference.stops and run.died and not (run.ending.limit == OUTPUT and output.grids):
        kind, action = how_it_died(program, run)
        tip = _TIP_BY_LIMIT.get(run.ending.limit, _TIP_ON_A_CRASH)
        return Difference(kind, f"The program {action} {difference.stops}.", tip)
    if not run.died and (when := _when_it_exited(program, course, script, run, output, difference)):
        message = f"The program exited {when}, before the game was over."
        return difference._replace(message=message, tip=_TIP_ON_AN_EXIT, explained=True)
    if not run.died and difference.kind is ConsoleFault.MISSING_GRID and difference.unanswered is course.last:
        message = f"The program ended at {course.last}, which wins, with neither the grid nor the message."
        return difference._replace(message=message, tip=f"Print the grid, then: {WIN}")
    return difference


def _when_it_exited(
    program: Program, course: Course, script: Script, run: Run, whole: Output, difference: Difference
) -> str:
    """Empty if it may have read every move."""
    if not (step := difference.unanswered):
        return ""
    output = after_start(whole, course.start)
    answered = [each for each in course.steps if each.number < step.number]
    if len(output.grids) > len(answered):
        return ""
    has_asked = prompts_after(output, len(answered))
    if not has_asked and answered and prompts_after(output, 0):
        return f"after {answered[-1]}"
    # A program that reads on prints something for the later moves, if only a prompt.
    if step is course.last or program.run(script.lines[: step.number]).text != run.text:
        return ""
    if not has_asked and not answered:
        return "without asking for a move" if whole.grids else "without printing a grid"
    return f"between {step.idle[0]} and {step}" if step.idle else f"at {step}"
