"""The one way from names to a result, for the commands and the Python API alike."""

import os
from collections.abc import Iterable, Sequence
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path

from harness.grading.results import measure, score_parts
from harness.intake import holds_files
from harness.intake.solvers import find_solver
from harness.model.fields import Field
from harness.model.parts import Part, Solver, part_name
from harness.model.plan import FULL_EFFORT, Plan
from harness.model.practice import PractisedResult, practice_plan
from harness.model.result import Result
from harness.model.rubric import Rubric
from harness.model.settings import Keep
from harness.style.findings import with_findings
from harness.support.errors import InputError


def read_fields(rubric: Rubric, arguments: Iterable[str] = (), path: Path | None = None) -> tuple[Field, ...]:
    """The values of --field and the file of --fields. All parts of an assignment take the same form of field."""
    if not (arguments or path):
        return ()
    field_type = rubric.field_type
    return (*map(field_type.read, arguments), *(field_type.read_list(path) if path else ()))


def grade_files(
    names: Sequence[str],
    plan: Plan,
    rubric_file: str = "",
    expected: Sequence[str] = (),
    for_platform: bool = False,
    with_profile: bool = False,
    with_practice: bool = False,
) -> Result:
    """One student's files, folders and archives. An expected part that is missing scores zero.

    `with_practice` is for a platform that must keep the plan's fields secret.
    """
    rubric = plan.rubric
    if not (for_platform or expected or rubric.has_own_parts or any(map(holds_files, names))):
        # Nothing has to be searched for, so the readers of archives, which are slow to load, stay out.
        return with_findings(_graded([find_solver(name, rubric) for name in names], plan, rubric_file, with_profile))

    from harness.intake.named_files import gather
    from harness.intake.submission import add_notes

    entries, notes = gather(names, rubric, expected, for_platform)
    # Practice comes first, so that a program has seen no secret field when it does what its author will be shown.
    first_plan = practice_plan(plan) if with_practice else plan
    result = _graded(entries, first_plan, rubric_file, with_profile and not with_practice)
    add_notes([each.part for each in result.parts], notes)
    result = with_findings(result)
    return _on_secret_fields(result, plan, with_profile) if with_practice and result.has_fields else result


def _on_secret_fields(practice: Result, plan: Plan, with_profile: bool) -> PractisedResult:
    entries = [
        each.part.solver if each.kind.field_type and each.part.has_program else each.part for each in practice.parts
    ]
    # A puzzle may print its field, and Autolab shows students stderr.
    with open(os.devnull, "w", encoding="utf-8") as nowhere, redirect_stderr(nowhere):
        result = _graded(entries, plan._replace(effort=0), practice.rubric_file, with_profile)
    return PractisedResult(result.rubric, result.parts, result.rubric_file, practice=practice)


def narrowed_to_cases(
    plan: Plan, cases: Sequence[str], names: Sequence[str], parts: Sequence[str] = ()
) -> tuple[Plan, tuple[str, ...]]:
    """The plan for only these cases of these files, and the parts that have them."""
    from harness.intake.submission import is_named_for_a_part
    from harness.parts.checked.choice import parts_with_cases

    rubric = plan.rubric
    if not parts and all(is_named_for_a_part(Path(name).name, rubric.kinds) for name in names):
        parts = [find_solver(name, rubric).part for name in names]
    kinds = parts_with_cases(rubric, cases, parts)
    for kind in kinds:
        rubric = rubric.with_kind(kind)
    return plan._replace(rubric=rubric), tuple(kind.name for kind in kinds)


def run_cases(solver: Solver, plan: Plan, rubric_file: str, on_a_field: bool) -> Result:
    """The cases of a teacher's own part: those that the rubric writes out, or else only the plan's first field."""
    from harness.parts.checked.kind import Checked

    kind = plan.rubric.kind(solver.part)
    assert isinstance(kind, Checked)
    if on_a_field and not kind.puzzle:
        raise InputError(f"{kind.name} is not played on fields; name a case with --case")
    kind = replace(kind, cases=()) if on_a_field else replace(kind, puzzle=None) if kind.cases else kind
    return _graded([solver], plan._replace(rubric=plan.rubric.with_kind(kind), keep=Keep.WHOLE_TRIALS), rubric_file)


def play_file(solver: Solver, plan: Plan, rubric_file: str = "") -> Result:
    """The plan's first trial, in full."""
    kind = plan.rubric.kind(solver.part)
    kind.require_fields(solver)
    # One trial is no grade, so it is played in any language.
    plan = plan._replace(rubric=plan.rubric.with_kind(replace(kind, only_languages=None)))
    return _graded([solver], plan._replace(keep=Keep.WHOLE_TRIALS), rubric_file)


def play_with_suspects(solver: Solver, plan: Plan, rubric_file: str, grading: Plan | None) -> Result:
    """Failed assembly gets the suspects that `grading` names. Without one, the trial itself is the only evidence."""
    result = play_file(solver, plan._replace(effort=0 if grading else FULL_EFFORT), rubric_file)
    part = result.parts[0].part
    if grading and part.language == "mips" and part.ran and not part.passed:
        graded = measure(part.solver, grading._replace(keep=Keep.SHOWN_FAULTS, effort=FULL_EFFORT))
        part.suspects = part.suspects if graded.suspects is None else graded.suspects
    return result


def _graded(entries: Sequence[Solver | Part], plan: Plan, rubric_file: str, with_profile: bool = False) -> Result:
    """An entry that is already a Part, such as an unusable one, is only scored."""
    by_part: dict[str, Solver | Part] = {}
    for entry in entries:
        name = part_name(entry)
        refuses = plan.rubric.kind(name).refuses
        if name in by_part and refuses(entry.language) != refuses(by_part[name].language):
            entry = by_part[name] if refuses(entry.language) else entry
        elif name in by_part:
            raise InputError(f"{by_part[name].file} and {entry.file} are both {name}; grade one at a time")
        by_part[name] = entry
    in_order = [by_part[kind.name] for kind in plan.rubric.kinds if kind.name in by_part]
    parts = [entry if isinstance(entry, Part) else _measured(entry, plan, with_profile) for entry in in_order]
    return score_parts(parts, plan.rubric, rubric_file)


def _measured(solver: Solver, plan: Plan, with_profile: bool) -> Part:
    kind = plan.rubric.kind(solver.part)
    return kind.new_part(solver) if kind.refuses(solver.language) else measure(solver, plan, with_profile)
