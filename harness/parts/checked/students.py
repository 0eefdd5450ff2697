"""The students' copy of a rubric, which can be published."""

from pathlib import PurePosixPath

from harness.model.kind import Kind
from harness.model.plan import Plan
from harness.model.practice import practice_rubric
from harness.model.rubric import Rubric, reader_of
from harness.model.tables import Toml
from harness.parts.checked.cases import Case
from harness.parts.checked.keys import is_value
from harness.parts.checked.kind import Checked
from harness.parts.checked.reading import own_part
from harness.parts.checked.reference import answered_cases
from harness.support.errors import GraderError, InputError
from harness.support.headers import apart

# How many of a puzzle's practice fields are written out as cases.
_DRAWN_CASES = 5
# Longer output goes into a file, which keeps the rubric readable.
_LONGEST_INLINE = 2000


def students_copy(rubric: Rubric) -> Rubric:
    """Without the seed, the fields, the references and the hidden cases. Raises GraderError if a reference fails."""
    if rubric.has_own_parts:
        plan = Plan(practice_rubric(rubric)._replace(trials=min(rubric.trials, _DRAWN_CASES)))
        rubric = rubric.with_kinds(_for_students(kind, plan, rubric.trials) for kind in rubric.kinds)
    return rubric._replace(seed=None, fields=())


def _for_students(kind: Kind, plan: Plan, trials: int) -> Kind:
    keys = {key: value for key, value in (kind.keys or {}).items() if key not in ("reference", "due")}
    files = kind.students_files if isinstance(kind, Checked) else dict(kind.files)
    reference = getattr(kind, "reference", None)
    if reference:
        source, headers = apart(reference.source)
        if source.split() == kind.starter.split():
            raise InputError(f"the starter of {kind.name} is its reference, which students must not get")
        for name in headers:
            files.pop(str(PurePosixPath(reference.file).parent / name), None)
    if isinstance(kind, Checked) and not kind.is_only_handed_in:
        written = keys.get("case", ())
        keys["case"] = [
            _case_table(kind, case, place, written[place] if place < len(written) else None, files)
            for place, case in enumerate(answered_cases(kind, plan.for_a_part))
            if not case.hidden
        ]
        drawn = 0 if keys.pop("puzzle", None) is None else trials
        if hidden := kind.hidden_cases + sum(case.hidden for case in kind.cases) + drawn:
            keys["hidden_cases"] = hidden
    # Reading it again keeps only the files that it still names.
    return own_part(keys | ({"due": kind.due} if kind.due else {}), reader_of(None, files), kind)


def _case_table(kind: Checked, case: Case, place: int, written: Toml | None, files: dict[str, bytes]) -> Toml:
    """Adds the new files that it names to `files`."""
    folder = f"cases/{kind.name}/{place + 1}"
    if written is None:
        drawn = {f"{folder}/{PurePosixPath(path).name}": data for path, data in case.files.items()}
        files |= drawn
        written = {"args": list(case.args), "files": list(drawn)} | ({"stdin": case.stdin} if case.stdin else {})
    table = {"name": case.name, **written}
    if not kind.reference:
        return table
    answers = {"exit": case.exit, "returns": case.returns, "expect": case.expect or None, "writes": case.writes or None}
    if case.may_exit:
        table["may_exit"] = True
    if "stdout_file" not in table:
        table.pop("stdout", None)
        if case.stdout and (len(case.stdout) > _LONGEST_INLINE or "\0" in case.stdout):
            table["stdout_file"] = f"{folder}/expected-stdout.txt"
            files[table["stdout_file"]] = case.stdout.encode()
        else:
            table["stdout"] = case.stdout
    if kind.languages == ("mips",):
        table = {key: value for key, value in table.items() if (key, value) != ("stdout", "")}
        answers["exit"] = case.exit or None
    for key, value in answers.items():
        if value is not None and not is_value(value):
            raise GraderError(f'a rubric cannot hold what the reference gives as {key} in the case "{case.name}"')
    return table | {key: value for key, value in answers.items() if value is not None}
