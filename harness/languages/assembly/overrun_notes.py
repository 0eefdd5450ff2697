"""A note on a store that runs past its array in a program that solves every trial."""

from itertools import islice

from asm.program import DataLabels, Program
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.run import translated
from harness.model.fields import Field
from harness.model.parts import Diagnostic
from harness.support.text import plural

_MOST_NOTES, _BYTES_PAST_THE_DATA = 2, 4096


def notes_on_overruns(attempt: Attempt, field: Field) -> list[Diagnostic]:
    """Stepping needs a second translation, so it waits for a store that only an overrun is likely to make."""
    program = attempt.assembly().program
    if not program or program.dialect.is_standard or not (ends := _unclaimed_ends(program)):
        return []
    run = translated(attempt)
    run.play(field)
    if all(run.machine.word(each) == program.data.get(each) for each in ends):
        return []
    from harness.languages.assembly.clues import overruns
    from harness.languages.assembly.narrator import Narrator
    from harness.languages.assembly.stepper import Stepper

    stepper = Stepper(translated(attempt, rewindable=True), field, with_picture=False)
    found = overruns(stepper, Narrator(stepper), stepper.last_step, DataLabels(program, _BYTES_PAST_THE_DATA))
    return [
        Diagnostic(
            "note",
            f"this stores past the end of {label}: it wrote {label}+{offset}, and {label} has {plural(size, 'byte')}",
            store.line,
            tip=f"no trial failed by it, but check the index's range, or give {label} more room",
        )
        for store, label, size, offset, _ in islice(found, _MOST_NOTES)
        if offset >= size > 4
    ]


def _unclaimed_ends(program: Program) -> set[int]:
    """The address after each array that may be stored to, unless the program may store there by another label."""
    named = {each.value for each in program.instructions if each.operation.group != "load"}
    # A label on one word may be a field of a record, and so rightly reach past the labels after it.
    arrays = (each for each in DataLabels(program).extents if each.end - each.start > 4)
    return {each.end for each in arrays if each.start in named and each.end not in named}
