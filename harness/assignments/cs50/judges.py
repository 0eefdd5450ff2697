"""Each judge takes the calls so far and the states before and after the last, and says what is wrong, if anything.

They ask only for what every right program does: it may prove more, and keep or drop sentences that say nothing new.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import combinations, permutations
from typing import NamedTuple

from harness.assignments.cs50.scripts import (
    ADD_KNOWLEDGE,
    MARK_MINE,
    MARK_SAFE,
    Cell,
    Cells,
    Script,
    State,
    Statement,
    set_text,
)


class Truth(NamedTuple):
    # The cells that some call has said something about, and each way to lay mines on them.
    touched: frozenset[Cell]
    layouts: tuple[frozenset[Cell], ...]

    def proves(self, statement: Statement) -> bool:
        cells, mines = statement
        return cells <= self.touched and all(len(cells & layout) == mines for layout in self.layouts)

    def unproved(self, cells: Cells, as_mines: bool) -> Cells:
        return frozenset(cell for cell in cells if not self.proves(Statement(frozenset([cell]), int(as_mines))))

    def given(self, cells: frozenset[Cell], mines: int) -> "Truth":
        new = cells - self.touched
        layouts = (
            layout.union(more)
            for layout in self.layouts
            if (missing := mines - len(layout & cells)) >= 0
            for more in combinations(new, missing)
        )
        return Truth(self.touched | cells, tuple(layouts))


@lru_cache(maxsize=1024)
def truth_of(script: Script) -> Truth:
    if len(script.calls) == 1:
        return Truth(frozenset(), (frozenset(),))
    truth, (name, arguments) = truth_of(script.first(-1)), script.calls[-1]
    if arguments:
        truth = truth.given(frozenset(arguments[:1]), int(name == MARK_MINE))
    return truth.given(script.around(arguments[0]), arguments[1]) if name == ADD_KNOWLEDGE else truth


_MOST_SHOWN = 4


class Mismatch(NamedTuple):
    message: str
    expected: str
    got: str
    # Only what the states show to be so.
    tip: str = ""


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
        expected, tip = set_text(script.mines | script.safes), ""
        if after.answer.text == "{}":
            tip = "{} is an empty dict; the empty set is set()."
        elif not after.answer.cells and not script.mines | script.safes:
            tip = "When no cell is known, the set is empty."
        yield Mismatch(f"{script.calls[-1].name} did not return a set.", expected, after.answer.text, tip)


def marked_sentence(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    cells, count = script.calls[0].arguments
    expected = Statement(
        frozenset(cells) - script.cells_given_to(MARK_MINE) - script.cells_given_to(MARK_SAFE),
        count - len(script.cells_given_to(MARK_MINE).intersection(cells)),
    )
    if after.knowledge != (expected,):
        got = "; ".join(map(str, after.knowledge))
        yield Mismatch(f"{script.calls[-1].name} left the wrong sentence.", str(expected), got)


def _lacking(name: str, wanted: Cells, held: Cells, tip: str = "") -> Iterator[Mismatch]:
    if missing := wanted - held:
        yield Mismatch(f"ai.{name} lacks {set_text(missing)}.", f"at least {set_text(wanted)}", set_text(held), tip)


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
    """Judges the sentence of a first move that settles nothing, which no program has a reason to drop or split."""
    cell, count = script.calls[-1].arguments
    mines = script.cells_given_to(MARK_MINE) & script.around(cell)
    expected = Statement(script.around(cell) - mines - script.cells_given_to(MARK_SAFE), count - len(mines))
    if expected in after.knowledge:
        return
    got, tip = _listed(after.knowledge), ""
    counts = {each.mines for each in after.knowledge if each.cells == expected.cells}
    for name, marked, implied in (("mines", after.mines, len(expected.cells)), ("safes", after.safes, 0)):
        if expected.cells <= marked:
            got, counts = f"{set_text(expected.cells)} marked as {name}", {implied}
    if not counts:
        message = f"No sentence has just the neighbours of {cell} that are in doubt."
        tip = _wrong_neighbours(script, expected.cells, after)
    elif mines and count in counts:
        message = "The count of the new sentence must be one lower for each known mine."
    else:
        message = "The new sentence has the wrong count, or was taken to settle its cells."
    yield Mismatch(message, str(expected), got, tip)


def _wrong_neighbours(script: Script, wanted: Cells, state: State) -> str:
    cell, held = script.calls[-1].arguments[0], frozenset().union(*(each.cells for each in state.knowledge))
    if outside := {each for each in held - script.board if not isinstance(each, str)}:
        return f"{set_text(outside)} is off the board: rows run from 0 to height - 1, and columns from 0 to width - 1."
    if cell in held:
        return "A cell is not one of its own neighbours."
    if known := held & (state.mines | state.safes):
        return f"{set_text(known)} is already marked, and so is not in doubt."
    if held and (missing := wanted - held):
        return f"{set_text(missing)} is left out."
    return ""


def _settling(state: State) -> Iterator[tuple[Statement, Statement, Cells]]:
    """A sentence within another, and the unmarked cells that the two settle. An empty one comes first."""
    held = [each for each in state.knowledge if each.cells and isinstance(each.mines, int)]
    for inner, outer in permutations([Statement(frozenset(), 0), *held], 2):
        rest = outer.cells - inner.cells
        settles = inner.cells < outer.cells and int(outer.mines) - int(inner.mines) in (0, len(rest))
        if settles and (unmarked := rest - state.mines - state.safes):
            yield inner, outer, unmarked


def _step_not_taken(state: State) -> str:
    """Where inference stopped short. Empty if what the AI holds does not show it."""
    settling = next(_settling(state), None)
    if settling and not settling[0].cells:
        reason = "as many mines as cells" if settling[1].mines else "a count of 0"
        return f"The sentence {settling[1]} has {reason}, but was not acted on."
    for each in state.knowledge:
        if known := each.cells & (state.mines | state.safes | state.moves_made):
            return f"The sentence {each} has not learnt of {set_text(known)}, which is no longer in doubt."
    return f"The subset rule settles more from {settling[0]} and {settling[1]}." if settling else ""


def _unproved_marks(script: Script, state: State) -> Iterator[Mismatch]:
    for name, cells in (("mines", state.mines), ("safes", state.safes)):
        if wrong := truth_of(script).unproved(cells, as_mines=name == "mines"):
            message = f"ai.{name} holds {set_text(wrong)}, which does not follow from the counts."
            yield Mismatch(message, f"none of {set_text(wrong)}", set_text(cells))


def conclusions(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    yield from _unproved_marks(script, after)
    if not (script.mines <= after.mines and script.safes <= after.safes):
        tip = _step_not_taken(after)
        yield from _lacking("mines", script.mines, after.mines, tip)
        yield from _lacking("safes", script.safes, after.safes, tip)


def conclusions_or_their_sentence(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    """A sentence that was derived and not yet acted on is the fault of another check."""
    derived = Statement(script.mines | script.safes, len(script.mines))
    yield from _unproved_marks(script, after)
    if derived not in after.knowledge and not (script.mines <= after.mines and script.safes <= after.safes):
        message = f"{derived} follows from two sentences, but it is not in ai.knowledge, nor are its cells marked."
        yield Mismatch(message, f"{derived}, or its cells marked", _listed(after.knowledge), _step_not_taken(after))


def true_and_complete(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    yield from _unproved_marks(script, after)
    held = [each for each in after.knowledge if each.cells]
    for each in held:
        if not truth_of(script).proves(each):
            yield Mismatch("A sentence does not follow from the counts.", "only true sentences", str(each))
            return
    for inner, outer, unmarked in _settling(after):
        message = f"Inference stopped while ai.knowledge still settled more cells: {_listed([inner, outer])}."
        yield Mismatch(message, f"{set_text(unmarked)} marked", f"only {set_text(after.mines | after.safes)} marked")


def _move(script: Script, after: State, choices: Cells, may_pass: bool, rule: str) -> Iterator[Mismatch]:
    if not (may_pass if after.answer.is_none else after.answer.cell in choices):
        options = [*([f"one of {set_text(choices)}"] if choices else []), *(["None"] if may_pass else [])]
        message = f"{script.calls[-1].name} must return a cell {rule}, or None if there is none."
        yield Mismatch(message, " or ".join(options), after.answer.text)


def safe_move(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    """Judges a safe move by the AI's own record, so that a fault in its inference is not counted again."""
    known = (before.safes | script.cells_given_to(MARK_SAFE)) - before.moves_made
    provable = script.board - truth_of(script).unproved(script.board, as_mines=False) - before.moves_made
    yield from _move(script, after, known | provable, not known, "that is known to be safe and has not been played")


def random_move(script: Script, before: State, after: State) -> Iterator[Mismatch]:
    choices = script.board - before.moves_made - before.mines
    # A random move is asked for only when there is no safe one, so it may leave the safe cells out.
    may_pass = choices <= before.safes
    yield from _move(script, after, choices, may_pass, "of the board that is neither played nor known to be a mine")
