"""The rubric that `--case` leaves."""

from collections.abc import Sequence

from harness.model.rubric import Rubric
from harness.parts.checked.kind import Checked
from harness.support.errors import InputError


def parts_with_cases(rubric: Rubric, names: Sequence[str], parts: Sequence[str] = ()) -> list[Checked]:
    """Those of `parts`, or else of all, that have any of these cases, each with no others. Raises InputError."""
    kinds = [kind for kind in rubric.parts_named(parts) if isinstance(kind, Checked)]
    kinds = [kind for kind in kinds if kind.cases or kind.hidden_cases]
    if not kinds:
        raise InputError(f"--case needs a rubric with [[part.case]] tables{f' for {parts[0]}' if parts else ''}")
    known = {case.name: kind for kind in kinds for case in kind.cases}
    if unknown := [name for name in names if name not in known]:
        from difflib import get_close_matches

        nearest = get_close_matches(unknown[0], known, 1)
        (known[nearest[0]] if nearest else kinds[0]).case_named(unknown[0])
    own = ((kind, [case.name for case in kind.cases if case.name in names]) for kind in kinds)
    return [kind.only(cases) for kind, cases in own if cases]
