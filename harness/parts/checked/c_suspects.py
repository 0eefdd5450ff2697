"""Finds the lines of a C file where one small change passes the visible cases that it fails.

Each try of a change starts a process, so only the likeliest changes are tried.
"""

from collections.abc import Callable, Sequence

from harness.languages.c.changes import Change
from harness.languages.c.outline import Outline
from harness.languages.c.suspects import changeable_lines
from harness.languages.c.variants import MOST_BUILDS, changes_at, with_changes
from harness.model.parts import Suspect
from harness.model.plan import FULL_EFFORT
from harness.parts.checked.cases import Case
from harness.parts.checked.program import Job, Outcome, Program, built, input_of
from harness.support.headers import carried
from harness.trials.faults import LIMIT_FAULTS

_MOST_OF_A_KIND, _MOST_MISSES, _MOST_RUNS = 4, 1, 400
_CHOSEN = "msweep_chosen"
# The turns start at 0, so the first of them prepares the run.
_CONTROLS = """unsigned msweep_chosen;
static long msweep_turns, msweep_stops;
void msweep_prepare(void);
static void msweep_stop(void) { if (msweep_stops++) __builtin_trap(); msweep_turns = 1000000; msweep_prepare(); }
"""


def suspects_of_cases(
    job: Job, failed: Sequence[Case], passed: Sequence[Case], passes: Callable[[Case, Outcome], bool]
) -> list[Suspect]:
    if carried(job.solver.source):
        return []
    cases = [*failed[:_MOST_OF_A_KIND], *passed[:_MOST_OF_A_KIND]]
    runs_left = _MOST_RUNS
    inputs = [each._replace(given={**each.given, _CHOSEN: 0}) for each in map(input_of, cases)]

    def results(program: Program, number: int) -> list[bool]:
        """Up to the run that rules the change out."""
        nonlocal runs_left
        found: list[bool] = []
        for case, given in zip(cases, inputs, strict=True):
            outcome = program.run(given._replace(given={**given.given, _CHOSEN: number}))
            # A limit that the count of turns did not catch costs too much to meet again.
            runs_left = 0 if outcome.fault and outcome.fault.kind in LIMIT_FAULTS else runs_left - 1
            found.append(passes(case, outcome))
            if number and (not found[0] or found.count(False) > _MOST_MISSES):
                break
        return found

    def judge(outline: Outline, changes: dict[int, Change]) -> tuple[int, dict[int, int]]:
        changes = dict(list(changes.items())[: max(0, runs_left)])
        for _ in range(MOST_BUILDS if changes else 0):
            copy = job.solver._replace(source=with_changes(outline, changes, _CONTROLS))
            with built(job._replace(solver=copy, inputs=tuple(inputs), ban=(), sanitize=False)) as program:
                if not (errors := [each.line for each in program.diagnostics if each.kind == "error"]):
                    if results(program, 0) != [case in passed for case in cases]:
                        break
                    tried = {number: sum(results(program, number)) for number in changes if runs_left > 0}
                    return len(cases), {0: len(passed[:_MOST_OF_A_KIND]), **tried}
            bad = changes_at(copy.source, errors)
            changes = {number: change for number, change in changes.items() if number not in bad}
        return 0, {}

    return changeable_lines(job.solver.source, judge, FULL_EFFORT)
