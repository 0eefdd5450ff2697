"""tuned.asm wins honestly: on any field, with no help from 32-bit wrap-around or from where its data lies."""

import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asm.interrupts import Interrupt, Operand
from asm.misasim.assembler import assemble
from backend.field import ALL_SQUARES, AROUND, SQUARES, parse_field, square_set, squares_in
from backend.position import FLAG, FLAGGED, GUESS, MINE
from backend.referee import Referee
from harness.assignments.minesweeper.fields import MineFields
from solvers.catalog import source_paths
from tests.asm.reference import Reference, wrap
from tests.support import msweep

SOURCE = source_paths()["tuned.asm"].read_text(encoding="utf-8")
ROW, COLUMN = 0xFF, 0x0101010101010101
INNER_SQUARES = [square for square in range(SQUARES) if AROUND[square].bit_count() == 8]

CRAFTED = {
    "no mine": 0,
    "no safe square": ALL_SQUARES,
    "a mine with seven mines around it and a count beside it": 0x003E5E38001000C0,
    "checkerboard": 0xAA55AA55AA55AA55,
    "a winding corridor": parse_field(
        "........ *******. ........ .******* ........ *******. ........ .*******",
    ).mines,
    **{f"rows {row} and {row + 1}": 0xFFFF << 8 * row for row in range(7)},
    **{f"columns {column} and {column + 1}": 3 * COLUMN << column for column in range(7)},
    "first and last rows": ROW | ROW << 56,
    "first and last columns": COLUMN | COLUMN << 7,
}


class Unbounded(Reference):
    """Refuses whatever a machine with unbounded, signed integers would do differently."""

    def observe(self, instruction, operands, result):
        name = instruction.name
        assert result == wrap(result), f"line {instruction.line} overflows"
        if name in ("srl", "srlv", "sltu", "sltiu", "multu", "divu", "div"):
            assert min(operands) >= 0, f"line {instruction.line} depends on how signs are treated"
        assert name not in ("mult", "multu"), "MiSaSiM's mult does not fill Hi"


def build(source):
    program, remarks = assemble(source, strict=True)
    assert remarks == []
    return program


def play(program, mines):
    """Returns the moves of a game that was won without a fault."""
    referee = Referee(mines, runs_on=True)
    operands = Operand(2, range(SQUARES), "out-of-bounds", ""), Operand(3, range(GUESS, FLAG + 1), "bad-interrupt", "")
    interrupts = {
        567: Interrupt((), (1,), lambda: mines.bit_count()),
        568: Interrupt(operands, (4,), lambda square, command: referee.move(command, square)),
    }
    assert Unbounded(program, interrupts).run(100_000) == ""
    referee.finish()
    assert referee.violations == []
    return referee.moves


def scattered(rng, density):
    return square_set(square for square in range(SQUARES) if rng.random() < density)


def grade(*arguments):
    result = msweep("grade", "tuned.asm", "--jobs", 1, "--format", "json", *arguments)
    assert result.returncode == 0, result.stdout[:2000] + result.stderr
    (part,) = json.loads(result.stdout)["parts"]
    return part


@pytest.fixture(scope="module")
def program():
    return build(SOURCE)


def test_words_are_decimal_and_come_before_the_code():
    code = "\n".join(line.partition("#")[0] for line in SOURCE.lower().splitlines())
    assert "0x" not in code
    assert code.rindex(".word") < code.index(".text")


def test_seeded_fields_need_no_wrap_around_and_end_at_the_last_mine(program):
    for mines in MineFields(mines=16).drawn(1, 0, 100):
        assert play(program, mines)[-1][2] in (MINE, FLAGGED)


@pytest.mark.parametrize("mines", CRAFTED.values(), ids=CRAFTED)
def test_crafted_fields_need_no_wrap_around(program, mines):
    play(program, mines)


@given(st.integers(0, 2**32), st.floats(0, 1))
def test_any_density_needs_no_wrap_around(program, seed, density):
    play(program, scattered(Random(seed), density))


def test_an_8_is_revealed_and_understood_wherever_it_lies(program):
    revealed = [(GUESS, square, 8) in play(program, AROUND[square] | 1 << 7) for square in INNER_SQUARES]
    assert sum(revealed) > len(revealed) / 2


@pytest.mark.parametrize("words", [1, 333])
def test_tuned_asm_plays_the_same_wherever_its_data_lies(program, words):
    moved = build(SOURCE.replace(".data\n", f".data\n.alloc {words}\n"))
    assert moved.data.keys() != program.data.keys()
    (mines,) = MineFields(mines=16).drawn(2, 0, 1)
    assert play(moved, mines) == play(program, mines)


@pytest.mark.parametrize(
    "code",
    [
        "lui $1, 0x4000\nadd $1, $1, $1",
        "lui $1, 0x1000\nsll $1, $1, 4",
        "addi $1, $0, -1\nsrl $1, $1, 4",
        "addi $1, $0, -1\nsltu $1, $0, $1",
    ],
)
def test_the_check_catches_reliance_on_32_bits(code):
    with pytest.raises(AssertionError, match="line 2"):
        play(build(f"{code}\njr $31"), 0)


def test_clusters_where_a_digit_could_carry_into_its_neighbour(tmp_path):
    """A block of mines with one square taken out gives the largest totals that a digit must hold."""
    rng = Random(3)
    blocks = [around | 1 << centre for centre, around in enumerate(AROUND)]
    fields = [
        (block | scattered(rng, density)) & ~(1 << gap)
        for block in blocks
        for gap in squares_in(block)
        for density in (0, 0.05, 0.15, 0.3, 0.6, 0.9)
    ]
    path = tmp_path / "fields.txt"
    path.write_text("".join(f"0x{mines:016x}\n" for mines in fields))
    assert grade("--fields", path)["solved"] == len(fields)


@pytest.mark.parametrize("rules", ["handout", "original"])
def test_tuned_asm_earns_over_76_performance_points(rules):
    part = grade("--trials", 1000, "--seed", 1, "--rules", rules)
    assert (part["solved"], part["diagnostics"]) == (1000, [])
    assert part["score"] - 25 > 76
