from hypothesis import given, settings
from hypothesis import strategies as st

from backend.explain import explain
from backend.position import FLAG, GUESS, OPEN
from backend.referee import HANDOUT, ORIGINAL, RULES, Referee


def around(square):
    return [n for n in range(64) if n != square and abs(n // 8 - square // 8) <= 1 and abs(n % 8 - square % 8) <= 1]


NEIGHBOURS = [around(square) for square in range(64)]


class PlainReferee:
    """The rules as they are written down, with a dictionary of what each square shows."""

    def __init__(self, mines, rules, runs_on):
        self.mines, self.rules, self.runs_on = mines, rules, runs_on
        self.shown, self.last_command, self.faults = {}, {}, []
        self.marks = 0
        self.over = not mines and rules == HANDOUT and not runs_on

    def can_infer(self):
        for square, count in self.shown.items():
            hidden = sum(n not in self.shown for n in NEIGHBOURS[square])
            marked = sum(self.shown.get(n) in (-1, 9) for n in NEIGHBOURS[square])
            if 0 <= count <= 8 and hidden and count in (marked, marked + hidden):
                return True
        return False

    def is_overwrite(self, command, square):
        if square not in self.shown or self.rules == HANDOUT:
            return square in self.shown
        if self.runs_on:
            return (self.last_command[square], command) not in ((OPEN, OPEN), (FLAG, FLAG))
        return command == FLAG or (command == GUESS and square in self.mines)

    def move(self, command, square):
        broken = {
            "unnecessary-guess": command == GUESS and self.can_infer(),
            "overwrite": self.is_overwrite(command, square),
            "opened-mine": command == OPEN and square in self.mines,
            "wrong-flag": command == FLAG and square not in self.mines,
        }
        kinds = [kind for kind, is_broken in broken.items() if is_broken]
        if not self.runs_on:
            kinds = kinds[:1]
            self.marks += command == FLAG or square in self.mines
            self.over = kinds not in ([], ["wrong-flag"]) or self.marks == len(self.mines) > 0
            if kinds == ["wrong-flag"] and self.faults:
                kinds = []
        self.faults += [(kind, square) for kind in kinds if (kind, square) not in self.faults]
        count = sum(n in self.mines for n in NEIGHBOURS[square])
        self.shown[square] = 9 if command == FLAG else -1 if square in self.mines else count
        self.last_command[square] = command
        return self.shown[square]


@settings(max_examples=500)
@given(st.randoms(use_true_random=True), st.sampled_from(RULES), st.booleans())
def test_the_referee_agrees_with_a_plain_one(rng, rules, runs_on):
    mines = set(rng.sample(range(64), rng.choice([0, 1, 6, 16, 32, 60])))
    plain, referee = PlainReferee(mines, rules, runs_on), Referee(sum(1 << n for n in mines), rules, runs_on)
    carelessness = rng.choice([0, 0.03, 0.3])
    for _ in range(rng.choice([20, 80])):
        hidden = [square for square in range(64) if square not in plain.shown]
        if plain.over or not hidden:
            break
        square = rng.choice(hidden)
        command = GUESS if not plain.can_infer() else FLAG if square in mines else OPEN
        if rng.random() < carelessness:
            command, square = rng.choice([GUESS, OPEN, FLAG]), rng.choice([square, rng.randrange(64)])
        assert referee.move(command, square) == plain.move(command, square)
        assert referee.over == plain.over
        assert (referee.board.inference() is not None) == plain.can_infer()
    assert [(each.kind, 8 * each.row + each.column) for each in referee.violations] == plain.faults
    assert all(f"Move {each.move} " in explain(each, numbered=runs_on).statement for each in referee.violations)

    referee.finish()
    unfinished = bool(mines - set(plain.shown)) if runs_on else not plain.over
    assert ("unfinished" in [each.kind for each in referee.violations]) == unfinished


def test_an_unnecessary_guess_names_the_count_and_the_move_that_it_allowed():
    referee = Referee(1 << 63)
    referee.move(GUESS, 0)
    referee.move(GUESS, 20)
    assert explain(referee.stopped_by, numbered=False).statement.startswith(
        "Move 2 guessed (2, 4), but the 0 at (0, 0) had no mine around it, so you could open (0, 1), (1, 0) and (1, 1)."
    )


def test_off_the_field_a_guess_is_first_checked_for_necessity():
    for first_move, kind in ((False, "out-of-bounds"), (True, "unnecessary-guess")):
        referee = Referee(1 << 63, ORIGINAL)
        if first_move:
            referee.move(GUESS, 0)
        referee.move_at(GUESS, 0, 8)
        assert referee.over
        assert referee.stopped_by.kind == kind
