"""Which cell of a wrong grid explains the others, and what to try."""

from backend.field import Field, neighbour_table
from harness.assignments.console.course import Course, Step, wrong_cells
from harness.assignments.console.reading import Grid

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
