"""What an old class had measured, for as far as it still holds under the folder's rubric."""

import hashlib
import json
import sys
from collections.abc import Iterator
from math import isclose
from statistics import fmean

from backend.referee import RULES
from harness.classroom.decisions.settings import Baseline
from harness.classroom.grades.baseline import conditions_key, race_of, racing_kinds
from harness.classroom.grades.measuring import measurement_key, with_seed
from harness.classroom.migration.old_class import OldClass
from harness.classroom.store.database import Measurement
from harness.classroom.store.stored import stored_text
from harness.grading.results import score_part
from harness.model.parts import Solver
from harness.model.rubric import Rubric

# The limits that a measurement's digest covered, in their order there.
_LIMITS = (
    "source_instructions", "executed_instructions", "data_kib", "moves", "cpu_seconds", "clock_seconds", "memory_mib",
    "output_kib", "in_a_row", "compiler_seconds", "compiler_mib",
)  # fmt: skip
_VERSION_OF_FORMAT_1 = "0.1.1"


def measurements_of(old: OldClass) -> dict[str, str]:
    """The measurements that still hold, as stored text by their new keys. Other files are played again."""
    found = {}
    rubrics = [old.rubric._replace(rules=rules) for rules in RULES]
    for student in old.students:
        for each in (each for each in student.measurements if each.digest and not each.part.grader_failure):
            solver = each.part.solver
            for rubric in (rubric for rubric in rubrics if each.digest in _digests(solver, rubric)):
                measurement = Measurement(with_seed(each.part, None), each.tools)
                found[measurement_key(student.id, solver, rubric)] = stored_text(measurement)
    return found


def _digests(solver: Solver, rubric: Rubric) -> Iterator[str]:
    """The keys that a valid old measurement may have: format 2's, and format 1's unless that named the compiler."""

    def digest(*terms: object) -> str:
        return hashlib.sha256(json.dumps([solver.part, solver.language, solver.source, terms]).encode()).hexdigest()

    kind = next((each for each in rubric.kinds if each.name == solver.part), None)
    if kind is None:
        return
    limits = {name: float(getattr(rubric.limits, name)) for name in _LIMITS}
    fields = [rubric.rules, rubric.trials, rubric.seed] if kind.field_type else []
    yield digest(fields, limits, kind.depends_on(), kind.refuses(solver.language))
    seeded = [rubric.seed, getattr(kind.table, "mines", 0), getattr(kind.table, "densities", ())]
    python = f"Python {sys.version_info[0]}.{sys.version_info[1]}" if solver.language == "python" else ""
    if not kind.refuses(solver.language):
        yield digest(rubric.rules, rubric.trials, seeded, limits, python, _VERSION_OF_FORMAT_1)


def baseline_of(old: OldClass) -> list[Baseline]:
    """The old dynamic baseline, if any. The fastest programs are named only if it is still their mean."""
    rubric, mean = old.rubric, old.state.fastest_mean
    kind = next(iter(racing_kinds(rubric)), None)
    if not (kind and mean):
        return []
    race = race_of(kind)
    files = [(student.id, each) for student in old.students for each in student.measurements]
    files = [(key, each) for key, each in files if each.part.name == kind.name and each.part.ran]
    figures = sorted(
        (score_part(with_seed(each.part, rubric.seed), rubric).score.figures[race.figure] or 0, key, bool(each.late))
        for key, each in files
        if each.part.passed
    )
    tried = (figures[: race.fastest], [each for each in figures if not each[2]][: race.fastest])
    fastest = next((some for some in tried if some and isclose(fmean(each[0] for each in some), mean)), [])
    on_time = sum(not each.late for _, each in files)
    terms = conditions_key(kind, rubric)
    return [Baseline(mean=mean, fastest=tuple(each[1] for each in fastest), programs=on_time, terms=terms)]
