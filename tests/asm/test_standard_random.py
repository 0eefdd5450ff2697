"""Random programs under `msweep sim`, beside the real spim and a plain interpreter."""

import pytest

from tests.asm.standard import FORMS, SPIM_FORMS, program
from tests.spim import spim
from tests.support import msweep, needs


def printed(folder, source, dialect):
    (folder / "random.s").write_text(source)
    ran = msweep("sim", "random.s", "--dialect", dialect, cwd=folder)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def assert_same(made, output, expected):
    for step, line, wanted in zip(made.steps, output.splitlines(), expected, strict=True):
        assert line == wanted, step


@needs("spim")
@pytest.mark.parametrize("seed", range(6))
def test_a_random_program_prints_what_spim_prints(tmp_path, seed):
    made = program(seed, SPIM_FORMS)
    theirs = spim(made.source.encode()).stdout.decode()
    assert_same(made, theirs, made.lines)
    assert_same(made, printed(tmp_path, made.source, "spim"), theirs.splitlines())


@pytest.mark.parametrize("dialect", ["mars", "spim"])
@pytest.mark.parametrize("seed", range(100, 104))
def test_every_form_means_what_the_plain_interpreter_says(tmp_path, seed, dialect):
    made = program(seed, FORMS)
    assert_same(made, printed(tmp_path, made.source, dialect), made.lines)
