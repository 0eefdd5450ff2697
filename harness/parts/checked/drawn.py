"""A puzzle's fields as cases for C and Python: each is a dump, named by the program's first argument."""

from asm.misasim.dialect import MISASIM
from harness.languages.assembly.puzzle import blaming, dumped_words
from harness.model.settings import PartPlan
from harness.parts.checked.cases import Case
from harness.parts.played.fields import WordFields, dump_of
from harness.parts.played.puzzle_source import PuzzleSource

FILE = "field.txt"


def drawn_cases(puzzle: PuzzleSource, plan: PartPlan) -> list[Case]:
    """One for each trial, on the field that assembly gets in that trial. The reference supplies the answers."""
    fields, loaded, cases = WordFields(puzzle), puzzle.load(), []
    for number, field in enumerate(plan.fields.between(fields, 0, plan.trials)):
        with blaming(puzzle.name):
            words = dumped_words(loaded(), field)
        dump = dump_of({MISASIM.data_start + 4 * offset: word for offset, word in enumerate(words)})
        cases.append(Case(f"trial {number}", args=(FILE,), files={FILE: dump.encode()}, field=fields.argument(field)))
    return cases
