"""Each judge takes the calls so far and the states before and after the last, and says what is wrong, if anything.

They ask only for what every right program does: it may prove more, and keep or drop sentences that say nothing new.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from harness.assignments.cs50.scripts import ADD_KNOWLEDGE, MARK_MINE, MARK_SAFE, Script, set_text
from harness.assignments.cs50.states import Cells, State, Statement
from harness.assignments.cs50.truth import truth_of

_MOST_SHOWN = 4


class Mismatch(NamedTuple):
    message: str
    expected: str
    got: str


Judge = Callable[[Script, State, State], Iterator[Mismatch]]


def _listed(knowledge: Iterable[Statement]) -> str:
    texts = [str(each) for each in knowledge if each.cells]
    more = f"; and {len(texts) - _MOST_SHOWN} more" if texts[_MOST_SHOWN:] else ""
    return "; ".join(texts[:_MOST_SHOWN]) + more or "no sentence"


def changes_nothing(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    method = script.calls[-1].name
    for name in ("moves_made", "mines", "safes"):
        if (old := getattr(before, name)) != (new := getattr(after, name)):
            yield Mismatch(f"{method} changed ai.{name}.", set_text(old), set_text(new))
    if {each for each in before.knowledge if each.cells} != {each for each in after.knowledge if each.cells}:
        what = "the sentence" if script.is_for_a_sentence else "ai.knowledge"
        yield Mismatch(f"{method} changed {what}.", _listed(before.knowledge), _listed(after.knowledge))


def known_cells(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    if (expected := script.mines | script.safes) != after.answer.cells:
        got = set_text(after.answer.cells) if after.answer.is_set else after.answer.text
        yield Mismatch(f"{script.calls[-1].name} returned the wrong cells.", set_text(expected), got)
    yield from changes_nothing(script, before, after)


def returns_a_set(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    if not after.answer.is_set:
        expected = set_text(script.mines | script.safes)
        yield Mismatch(f"{script.calls[-1].name} did not return a set.", expected, after.answer.text)


def marked_sentence(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    cells, count = script.calls[0].arguments
    expected = Statement(
        frozenset(cells) - script.cells_given_to(MARK_MINE) - script.cells_given_to(MARK_SAFE),
        count - len(script.cells_given_to(MARK_MINE).intersection(cells)),
    )
    if after.knowledge != (expected,):
        got = "; ".join(map(str, after.knowledge))
        yield Mismatch(f"{script.calls[-1].name} left the wrong sentence.", str(expected), got)


def _lacking(name: str, wanted: Cells, held: Cells) -> Iterator[Mismatch]:
    if missing := wanted - held:
        yield Mismatch(f"ai.{name} lacks {set_text(missing)}.", f"at least {set_text(wanted)}", set_text(held))


def marked_everywhere(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    method, (cell,) = script.calls[-1]
    name = "mines" if method == MARK_MINE else "safes"
    yield from _lacking(name, frozenset([cell]), getattr(after, name))
    if stale := [each for each in after.knowledge if cell in each.cells]:
        yield Mismatch(f"{method} left {cell} in a sentence.", f"no sentence with {cell}", _listed(stale))


def recorded_move(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    if (played := script.cells_given_to(ADD_KNOWLEDGE)) != after.moves_made:
        yield Mismatch("ai.moves_made is not the cells that were played.", set_text(played), set_text(after.moves_made))
    yield from _lacking("safes", played, after.safes)


def new_sentence(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    """For a first move that settles nothing, so that no program has a reason to drop or split its sentence."""
    cell, count = script.calls[-1].arguments
    mines = script.cells_given_to(MARK_MINE) & script.around(cell)
    expected = Statement(script.around(cell) - mines - script.cells_given_to(MARK_SAFE), count - len(mines))
    if expected in after.knowledge:
        return
    got, has_the_cells = _listed(after.knowledge), any(each.cells == expected.cells for each in after.knowledge)
    for name, marked in (("mines", after.mines), ("safes", after.safes)):
        if expected.cells <= marked:
            got, has_the_cells = f"{set_text(expected.cells)} marked as {name}", True
    if not has_the_cells:
        message = f"No sentence has just the neighbours of {cell} that are in doubt."
    elif mines:
        message = "The count of the new sentence must be one lower for each known mine."
    else:
        message = "The new sentence has the wrong count, or was taken to settle its cells."
    yield Mismatch(message, str(expected), got)


def _unproved_marks(script: Script, state: State) -> Iterator[Mismatch]:
    for name, cells in (("mines", state.mines), ("safes", state.safes)):
        if wrong := truth_of(script).unproved(cells, as_mines=name == "mines"):
            message = f"ai.{name} holds {set_text(wrong)}, which does not follow from the counts."
            yield Mismatch(message, f"none of {set_text(wrong)}", set_text(cells))


def conclusions(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    yield from _unproved_marks(script, after)
    yield from _lacking("mines", script.mines, after.mines)
    yield from _lacking("safes", script.safes, after.safes)


def conclusions_or_their_sentence(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    """A sentence that was derived and not yet acted on is the fault of another check."""
    derived = Statement(script.mines | script.safes, len(script.mines))
    yield from _unproved_marks(script, after)
    if derived not in after.knowledge and not (script.mines <= after.mines and script.safes <= after.safes):
        message = f"{derived} follows from two sentences, but it is not in ai.knowledge, nor are its cells marked."
        yield Mismatch(message, f"{derived}, or its cells marked", _listed(after.knowledge))


def true_and_complete(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    yield from _unproved_marks(script, after)
    held = [each for each in after.knowledge if each.cells]
    for each in held:
        if not truth_of(script).proves(each):
            yield Mismatch("A sentence does not follow from the counts.", "only true sentences", str(each))
            return
    marked = after.mines | after.safes
    nothing = Statement(frozenset(), 0)
    for inner, outer in permutations([nothing, *held], 2):
        rest = outer.cells - inner.cells
        if inner.cells < outer.cells and int(outer.mines) - int(inner.mines) in (0, len(rest)) and rest - marked:
            source = _listed([inner, outer])
            message = f"Inference stopped while ai.knowledge still settled more cells: {source}."
            yield Mismatch(message, f"{set_text(rest - marked)} marked", f"only {set_text(marked)} marked")


def _move(script: Script, after: State, choices: Cells, may_pass: bool, rule: str) -> Iterator[Mismatch]:
    if not (may_pass if after.answer.is_none else after.answer.cell in choices):
        options = [*([f"one of {set_text(choices)}"] if choices else []), *(["None"] if may_pass else [])]
        message = f"{script.calls[-1].name} must return a cell {rule}, or None if there is none."
        yield Mismatch(message, " or ".join(options), after.answer.text)


def safe_move(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    """By the AI's own record, so that a fault in its inference is not counted again."""
    known = (before.safes | script.cells_given_to(MARK_SAFE)) - before.moves_made
    provable = script.board - truth_of(script).unproved(script.board, as_mines=False) - before.moves_made
    yield from _move(script, after, known | provable, not known, "that is known to be safe and has not been played")


def random_move(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    choices = script.board - before.moves_made - before.mines
    # A random move is asked for only when there is no safe one, so it may leave the safe cells out.
    may_pass = choices <= before.safes
    yield from _move(script, after, choices, may_pass, "of the board that is neither played nor known to be a mine")
