"""What pages and the profile show of an assembly program, beyond its measurements."""

from dataclasses import dataclass

from asm.program import DataLabels, Program
from harness.languages.assembly.building import Attempt, interrupts_of
from harness.languages.assembly.costs import Costs, costs_of
from harness.languages.assembly.part import AssemblyPart
from harness.languages.assembly.run import Run
from harness.languages.assembly.tracing import effects_of, trace_instructions
from harness.model.failures import trials_to_replay
from harness.model.scores import Score
from harness.model.traces import Code, Details


@dataclass
class AssemblyDetails(Details):
    program: Program
    # None if nothing was counted.
    costs: Costs | None


def details_of(part: AssemblyPart, score: Score, attempt: Attempt, steps: int) -> AssemblyDetails:
    program, traces = attempt.assembly().program, {}
    assert program is not None
    if numbers := trials_to_replay(part, score) if steps else []:
        run = Run(attempt, counting=True, rewindable=True, notes=False)
        traces = {each: trace_instructions(run, part.trials[each].field, steps // len(numbers)) for each in numbers}
    effects = effects_of(program, interrupts_of(attempt.puzzle.load()()))
    labels = [(each.start, each.name) for each in DataLabels(program).extents]
    code = Code(effects, labels, program.data_end, program.register_names())
    costs = costs_of(program, part.profile) if part.profile and part.profile.trials else None
    return AssemblyDetails(traces, code, program, costs)
