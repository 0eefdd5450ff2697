"""What `grade` says of a starter kit in which nothing has been written yet."""

from harness.model.scores import Result
from harness.reports import wording
from harness.support.text import one_line


def fresh_kit_text(result: Result) -> str:
    # A rubric that is only found may not name code to run.
    needs_rubric = result.rubric.puzzle.is_a_file and result.rubric_file
    options = f" --rubric {wording.as_argument(result.rubric_file)}" if needs_rubric else ""
    lines = [
        f"This folder holds only the starter shells, unchanged: {wording.out_of(result.points, result.max_points)}",
        *(f"  {each.kind.name}: {one_line(each.kind.first_step(options))}" for each in result.parts),
    ]
    return "\n".join(lines) + "\n"
