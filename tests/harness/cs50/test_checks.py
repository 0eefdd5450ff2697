"""Right answers in many styles pass every check, and an answer with one bug fails the check that names it."""

import pytest

from harness.assignments.cs50.checks import REQUIREMENTS
from harness.assignments.cs50.judges import truth_of
from harness.assignments.registry import read_rubric
from harness.grading.results import measure
from harness.model.parts import Solver
from harness.model.plan import make_plan
from tests.support import FIXTURES

RIGHT = (FIXTURES / "cs50" / "minesweeper.py").read_text()
LOOP = "while self.conclude() | self.subtract():\n            pass"
SUBSET = "if small.cells < big.cells:"
MINES = "return set(self.cells) if len(self.cells) == self.count else set()"
SAFES = "return set(self.cells) if self.count == 0 else set()"
SAFE_MOVE = "return min(self.safes - self.moves_made, default=None)"
RANDOM_MOVE = "return random.choice(choices) if choices else None"
BOUNDS = "0 <= i < self.height and 0 <= j < self.width"
LOWER = "count -= 1\n                elif"
DROP_EMPTY = "self.knowledge = [sentence for sentence in self.knowledge if sentence.cells]"
NEXT = "\n        "
GAMES, MARKING, SUBSETS = "whole games", "marking repeats", "the subset rule repeats"


def edited(*pairs):
    source = RIGHT
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


def failed(source):
    part = measure(Solver("cs50", "minesweeper.py", "python", source), make_plan(read_rubric()))
    assert part.checks, (part.diagnostics, part.grader_failure)
    return {check.name.removesuffix(" until nothing changes"): check for check in part.checks if not check.passed}


def test_every_cs50_position_is_possible_and_proves_what_it_asks_for():
    for script in (script for each in REQUIREMENTS for script in (*each.scripts, *each.smaller)):
        if not script.is_for_a_sentence:
            truth = truth_of(script)
            assert truth.layouts, script
            assert not truth.unproved(script.mines, as_mines=True) | truth.unproved(script.safes, as_mines=False)


BY_TRYING_LAYOUTS = """
def settle(ai):
    layouts, seen = [set()], set()
    for sentence in ai.knowledge:
        new, seen = sentence.cells - seen, seen | sentence.cells
        layouts = [old | set(more) for old in layouts if sentence.count >= len(old & sentence.cells)
                   for more in itertools.combinations(new, sentence.count - len(old & sentence.cells))]
    for cell in seen:
        answers = {cell in layout for layout in layouts}
        if len(answers) == 1:
            (ai.mark_mine if True in answers else ai.mark_safe)(cell)
"""
VARIANTS = {
    "plain": RIGHT,
    "stronger, with no subset rule": edited(LOOP, "settle(self)") + BY_TRYING_LAYOUTS,
    "empty and duplicate sentences kept": edited(
        DROP_EMPTY, "pass", "self.knowledge.append(self.new)", "self.knowledge += [self.new, Sentence(cells, count)]"
    ),
    "larger sentence replaced": edited(
        "rest = Sentence(big.cells - small.cells, big.count - small.count)",
        "big.cells, big.count, changed = big.cells - small.cells, big.count - small.count, True; continue",
    ),
    "aliases and recursion": edited(
        *(MINES, MINES.replace("set(self.cells)", "self.cells")),
        *(SAFES, SAFES.replace("set(self.cells)", "self.cells").replace("set()", "frozenset()")),
        *(LOOP, f"again = lambda: (self.subtract() | self.conclude()) and again(){NEXT}again()"),
    ),
    "marks that conclude at once": edited("sentence.mark_mine(cell)", f"sentence.mark_mine(cell){NEXT}self.conclude()"),
    "random moves by rejection": edited(
        SAFE_MOVE,
        "return random.choice([*(self.safes - self.moves_made)] or [None])",
        RANDOM_MOVE,
        f"while choices:{NEXT}    cell = random.randrange(self.height), random.randrange(self.width)"
        f"{NEXT}    if cell in choices: return cell",
    ),
    "prints, pauses, a game class and a main block": edited(LOOP, f"print('x' * 99_999); time.sleep(1){NEXT}{LOOP}")
    + "import time\nclass Minesweeper:\n    pass\nif __name__ == '__main__':\n    solver = input()\n",
}


@pytest.mark.parametrize("style", VARIANTS)
def test_a_right_cs50_answer_passes_every_check(style):
    assert failed(VARIANTS[style]) == {}


# The edit, the check that names the bug, and the others that it cannot but fail. None stands for many.
MUTANTS = {
    "None for no mines": ((MINES, MINES.replace("else set()", "else None")), "known cells come as a set", []),
    "a list of safes": ((SAFES, SAFES.replace("set(self", "list(self")), "known cells come as a set", []),
    "any count means mines": (("len(self.cells) == self.count", "self.count"), "Sentence.known_mines", None),
    "never a safe": ((SAFES, "return set()"), "Sentence.known_safes", None),
    "count kept": (("self.count -= 1", "pass"), "Sentence.mark_mine", None),
    "count always lowered": (("    self.count -= 1", "self.count -= 1"), "Sentence.mark_mine", None),
    "remove for discard": (("cells.discard", "cells.remove"), "Sentence.mark_safe", None),
    "mine not passed on": (("sentence.mark_mine(cell)", "pass"), "MinesweeperAI.mark_mine", None),
    "move not recorded": (("self.moves_made.add(cell)", "pass"), "a move is recorded", []),
    "played cell not passed on": (
        (f"self.mark_safe(cell){NEXT}cells", f"self.safes.add(cell){NEXT}cells"),
        "a move settles an earlier sentence",
        ["the subset rule", SUBSETS, GAMES],
    ),
    "no diagonals": (("(i, j) != cell", "(i == cell[0]) != (j == cell[1])"), "a move adds a sentence", None),
    "sides swapped": ((BOUNDS, "0 <= i < self.width and 0 <= j < self.height"), "edges and corners", None),
    "one row too many": (("i < self.height", "i <= self.height"), "edges and corners", None),
    "count not lowered": (
        (LOWER, LOWER.replace("count -= 1", "pass")),
        "known mines are taken out of a new sentence",
        [GAMES],
    ),
    "safes left in": (
        ("elif (i, j) not in self.safes", "else"),
        "known safes are taken out of a new sentence",
        None,
    ),
    "no subset rule": ((SUBSET, "if False:"), "the subset rule", [SUBSETS, GAMES]),
    "new only as the subset": ((SUBSET, f"{SUBSET[:-1]} and small is self.new:"), "the subset rule", [SUBSETS, GAMES]),
    "new only as the superset": ((SUBSET, f"{SUBSET[:-1]} and big is self.new:"), "the subset rule", [SUBSETS, GAMES]),
    "old pairs skipped": ((SUBSET, f"{SUBSET[:-1]} and (big is self.new or small is self.new):"), SUBSETS, [GAMES]),
    "one pass": ((LOOP, "self.conclude(); self.subtract()"), MARKING, [SUBSETS, GAMES]),
    "five passes": ((LOOP, "for _ in range(5): self.conclude(); self.subtract()"), MARKING, []),
    "loops one after another": (
        (LOOP, NEXT.join(f"while self.{step}(): pass" for step in ("conclude", "subtract", "conclude"))),
        SUBSETS,
        [GAMES],
    ),
    "safe move played before": ((SAFE_MOVE, "return min(self.safes, default=None)"), "make_safe_move", []),
    "False for no safe move": (("default=None", "default=False"), "make_safe_move", []),
    "safe move recorded": (
        (SAFE_MOVE, "for cell in self.safes - self.moves_made: self.moves_made.add(cell); return cell"),
        "make_safe_move changes nothing",
        [],
    ),
    "random move on a mine": ((" - self.mines)", ")"), "make_random_move", ["no random move is left"]),
    "random move played before": (("board - self.moves_made", "board"), "make_random_move", ["no random move is left"]),
    "random move on 8x8": (
        ("range(self.height), range(self.width)", "range(8), range(8)"),
        "make_random_move",
        ["no random move is left"],
    ),
    "random move recorded": (
        (RANDOM_MOVE, "for cell in choices: self.moves_made.add(cell); return cell"),
        "make_random_move changes nothing",
        [],
    ),
}


@pytest.mark.parametrize("bug", MUTANTS)
def test_a_cs50_answer_with_one_bug_fails_the_check_that_names_it(bug):
    edit, check, others = MUTANTS[bug]
    names = list(failed(edited(*edit)))
    assert names[0] == check
    if others is not None:
        assert set(names) <= {check, *others}


@pytest.mark.parametrize(
    ("statement", "kind", "words"),
    [
        ("while True: pass", "timeout", "used up the limit of 1 s"),
        ("exit(3)", "crash", "called exit(3)"),
        ("random.choice(choices)", "crash", "raised IndexError"),
        ("import os; os.abort()", "crash", "SIGABRT"),
        ("bytearray(1 << 30)", "memory-limit", "more memory"),
        ("import os; os.write(3, b'noise')", "crash", "wrote to the grader's channel"),
    ],
)
def test_a_cs50_method_that_does_not_return_fails_its_check_alone(statement, kind, words):
    source = edited(RANDOM_MOVE, f"if choices: return choices[0]{NEXT}{statement}")
    ((name, check),) = failed(source).items()
    assert (name, check.kind, check.moves[-1]) == ("no random move is left", kind, "ai.make_random_move()")
    assert words in check.message
    assert check.line == (None if "import os" in statement else source.count("\n"))


def test_a_failing_cs50_game_is_shrunk_to_the_calls_that_matter():
    check = failed(edited(LOOP, f"assert cell != (3, 3){NEXT}{LOOP}"))[GAMES]
    assert [call.partition(", 3)")[0] for call in check.moves[1:]] == ["ai.add_knowledge((3"]


def test_a_cs50_file_without_the_ai_keeps_the_checks_of_sentence():
    checks = failed(RIGHT.partition("class MinesweeperAI")[0]).values()
    assert {check.group for check in checks} == {"knowledge", "inference", "moves"}
    assert all("The file has no MinesweeperAI" in check.message for check in checks)
