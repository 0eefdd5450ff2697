"""The copy of a teacher's puzzle in a kit and in GitHub's bundle."""

import pytest

from tests.classes import write_tree
from tests.support import msweep

PUZZLE = '''\
from harness import Puzzle, interrupt

SIZE = 4
SOLUTION = """
# secret: my own program
"""


# secret: try each place in turn
def search(words):
    return next(place for place in range(SIZE) if is_zero(words[place]))  # secret


def is_zero(word):
    return word == 0
    # secret


class Zero(Puzzle):
    starter = """
        jr $31
# the end"""
    # secret
    def explain_failure(self):
        return f"It is at {self.answer}."

    @property
    def answer(self):
        return search(self.field)

    def draw(self, random):
        return [1, 1, 0, 1][:SIZE]

    @interrupt(600, gives=[3])
    def size(self):
        return SIZE

    def verdict(self):
        place = self.register(2)
        return None if place in range(SIZE) and self.field[place] == 0 else "No zero is there."


if __name__ == "__main__":
    print(search([0]), SOLUTION)
'''


def handed_out(folder, puzzle, command=("init", "kit"), copy="kit/zero.py"):
    write_tree(folder, {"zero.py": puzzle})
    done = msweep(*command, "--puzzle", "zero.py", cwd=folder)
    assert done.returncode == 0, done.stderr
    return (folder / copy).read_text(), done.stdout


@pytest.mark.parametrize(
    ("command", "copy"),
    [(("init", "kit"), "kit/zero.py"), (("bundle", "github", "--out", "."), ".github/msweep/zero.py")],
)
def test_students_get_the_same_verdicts_without_the_way_to_the_answer(tmp_path, command, copy):
    text, said = handed_out(tmp_path, PUZZLE, command, copy)
    assert not [word for word in ("secret", "search", "is_zero", "SOLUTION", "answer") if word in text]
    assert "leaves out SOLUTION, search, is_zero, the __main__ block, explain_failure, answer." in said
    assert "Students can read draw, size, verdict in zero.py" in said and '# the end"""' in text
    write_tree(tmp_path, {f"{place}.asm": f"swi 600\naddi $2, $0, {place}\njr $31\n" for place in (1, 2)})
    for puzzle in ("zero.py", copy):
        wrong, right = (msweep("run", f"{place}.asm", "--puzzle", puzzle, cwd=tmp_path) for place in (1, 2))
        assert (wrong.returncode, right.returncode) == (1, 0) and "No zero is there." in wrong.stdout
        assert ("It is at 2." in wrong.stdout) == (puzzle == "zero.py")


@pytest.mark.parametrize("needs", ["self.answer", "getattr(self, 'ans' + 'wer')"])
def test_the_teacher_is_told_when_the_verdict_needs_the_search(tmp_path, needs):
    text, said = handed_out(tmp_path, PUZZLE.replace("self.field[place] == 0", f"place == {needs}"))
    assert "def search" in text and "Students can read search, is_zero, answer, draw" in said


@pytest.mark.parametrize(
    "more",
    ["A = 'é'; SECRET = 5; B = print\nB\n", "class Base(Puzzle):\n    def secret(self): pass\n", "def secret(): pass"],
)
def test_any_layout_of_the_file_still_loads(tmp_path, more):
    parent = "Base" if "Base" in more else "Puzzle"
    text, _ = handed_out(tmp_path, PUZZLE.replace("class Zero(Puzzle)", f"{more}\nclass Zero({parent})"))
    assert "secret" not in text.lower()
    assert msweep("run", "kit/P1-2-shell.asm", "--puzzle", "kit/zero.py", cwd=tmp_path).returncode == 1


def test_a_kit_around_the_teachers_own_file_is_not_called_safe(tmp_path):
    text, said = handed_out(tmp_path, PUZZLE, ("init", "."), "zero.py")
    assert text == PUZZLE and "is not the students' copy" in said and "leaves out" not in said
