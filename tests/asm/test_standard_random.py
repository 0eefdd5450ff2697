"""Random programs under `msweep sim`, beside the real spim and a plain interpreter."""

from random import Random

import pytest

from asm.standard.dialect import MARS
from tests.asm.standard import FORMS, SPIM_FORMS, program
from tests.spim import spim
from tests.support import msweep, needs


def printed(folder, source, dialect, stdin=""):
    (folder / "random.s").write_text(source)
    ran = msweep("sim", "random.s", "--dialect", dialect, cwd=folder, stdin=stdin)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def assert_same(made, output, expected):
    for step, line, wanted in zip(made.steps, output.splitlines(), expected, strict=True):
        assert line == wanted, step


@needs("spim")
@pytest.mark.parametrize("seed", range(6))
def test_a_random_program_prints_what_spim_prints(tmp_path, seed):
    made = program(seed, SPIM_FORMS, together=1 + seed % 2 * 4)
    theirs = spim(made.source.encode()).stdout.decode()
    assert_same(made, theirs, made.lines)
    assert_same(made, printed(tmp_path, made.source, "spim"), theirs.splitlines())


@pytest.mark.parametrize("dialect", ["mars", "spim"])
@pytest.mark.parametrize("seed", range(100, 104))
def test_every_form_means_what_the_plain_interpreter_says(tmp_path, seed, dialect):
    made = program(seed, FORMS, together=1 + seed % 2 * 4)
    assert_same(made, printed(tmp_path, made.source, dialect), made.lines)


def test_the_plain_interpreter_knows_every_pseudo_instruction():
    assert MARS.pseudo_instructions
    assert set(MARS.pseudo_instructions) <= {name for name, _ in FORMS}


ECHOES = (
    "li $v0, 5\nsyscall\nmove $a0, $v0\nli $v0, 1\nsyscall",
    "li $v0, 6\nsyscall\nmov.s $f12, $f0\nli $v0, 2\nsyscall",
    "li $v0, 7\nsyscall\nmov.d $f12, $f0\nli $v0, 3\nsyscall",
    "li $v0, 12\nsyscall\nmove $a0, $v0\nli $v0, 1\nsyscall",
    *(f"la $a0, room\nli $a1, {size}\nli $v0, 8\nsyscall\nli $v0, 4\nsyscall" for size in (0, 1, 2, 4, 40)),
    *(f"li $a0, {size}\nli $v0, 9\nsyscall\nmove $a0, $v0\nli $v0, 1\nsyscall" for size in (0, 3, 64)),
)
TYPED = (
    "12",
    "-7",
    "+3",
    "  42 ",
    "12abc",
    "1 2",
    "abc",
    "",
    "010",
    "4294967298",
    "0.1",
    "-2.5e3",
    ".5",
    "1e-7",
    "1e30",
)


@needs("spim")
@pytest.mark.parametrize("seed", range(3))
def test_random_system_calls_read_and_print_as_in_spim(tmp_path, seed):
    random = Random(seed)
    calls = "".join(f"{call}\nli $a0, 124\nli $v0, 11\nsyscall\n" for call in random.choices(ECHOES, k=200))
    source = f".data\nroom: .space 40\n.text\nmain:\n{calls}jr $ra\n"
    stdin = "".join(f"{line}\n" for line in random.choices(TYPED, k=200))
    theirs = spim(source.encode(), stdin.encode()).stdout.decode()
    assert theirs.count("|") == 200
    assert printed(tmp_path, source, "spim", stdin).split("|") == theirs.split("|")
