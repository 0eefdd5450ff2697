"""`msweep sim`, and the system calls as a program sees them."""

import pytest

from asm.standard import java
from tests.support import msweep

PRINT = "li $v0, 1\nsyscall\n"
ECHO = f"li $v0, 5\nsyscall\nmove $a0, $v0\n{PRINT}"


@pytest.fixture
def sim(tmp_path):
    (tmp_path / "own").mkdir()

    def run(code, *options, stdin="", data=""):
        (tmp_path / "own/p.s").write_text(f"main: {code}\nli $v0, 10\nsyscall\n.data\n{data}\n")
        return msweep("sim", "own/p.s", *options, cwd=tmp_path, stdin=stdin)

    return run


def test_the_program_has_the_streams_and_the_status(sim):
    done = sim(f"{ECHO}li $v0, 17\nsyscall", "--count", stdin=" 300\n")
    assert (done.stdout, done.stderr, done.returncode) == ("300", "instructions: 7\n", 44)


def test_a_program_that_does_not_build_is_not_run(sim):
    done = sim(f"{PRINT}addd $t0, $t0, $t0")
    assert (done.stdout, done.returncode) == ("", 1)
    assert "own/p.s:3:1: error" in done.stderr and "^^^^" in done.stderr


@pytest.mark.parametrize(
    ("code", "options", "stdin", "said"),
    [
        (ECHO, (), "", "p.s:2: fault: The program reads an integer of 32 bits after the end"),
        (ECHO, (), "12abc\n", "the line of input is '12abc'"),
        (f"{ECHO}j main", ("--dialect", "spim"), "4\n", "p.s:2: fault: The program keeps reading"),
        (f"{PRINT}j main", ("--max-output", 1), "", "p.s:2: fault: The program went past the limit of 1 KiB"),
        (f"{PRINT}j main", ("--max-calls", 50), "", "limit of 50 system calls"),
        ("j main", ("--max-steps", 1000), "", "1,000"),
        ("li $v0, 51\nsyscall", (), "", "opens a dialog"),
        ("li $v0, 31\nsyscall", (), "", "plays a sound"),
        ("li $v0, 34\nsyscall", ("--dialect", "spim"), "", "SPIM lacks it"),
        ("li $v0, 99\nsyscall", (), "", "no system call 99"),
        ("li $v0, 42\nsyscall", (), "", "below $a1, which is 0"),
    ],
)
def test_a_fault_names_its_line_and_cause(sim, code, options, stdin, said):
    done = sim(code, *options, stdin=stdin)
    assert done.returncode == 107 and said in done.stderr


@pytest.mark.parametrize(("dialect", "printed"), [("mars", "abcxy\n"), ("spim", "abcde\n")])
def test_the_rest_of_a_line(sim, dialect, printed):
    once = "la $a0, text\nli $a1, 4\nli $v0, 8\nsyscall\nli $v0, 4\nsyscall\n"
    assert sim(2 * once, "--dialect", dialect, stdin="abcde\nxy\n", data="text: .space 4").stdout == printed


@pytest.mark.parametrize("ending", ["", "lw $t0, 0"])
def test_many_prints_keep_their_order_whatever_ends_the_run(sim, ending):
    every_64th = "andi $t1, $t0, 63\nbnez $t1, skip\nla $a0, text\nli $v0, 4\nsyscall\n"
    code = f"li $t0, -9000\nnext: move $a0, $t0\n{PRINT}li $a0, 32\nli $v0, 11\nsyscall\nblt $t0, -3000, skip\n"
    done = sim(f"{code}{every_64th}skip: addi $t0, $t0, 1\nbnez $t0, next\n{ending}", data='text: .asciiz "|"')
    assert done.stdout == "".join(f"{n} {'|' * (n >= -3000 and n % 64 == 0)}" for n in range(-9000, 0))


@pytest.mark.parametrize(("limit", "printed"), [(("--max-calls", 5000), 5000), (("--max-output", 9), 9216)])
def test_output_stops_exactly_at_a_limit(sim, limit, printed):
    assert sim(f"{PRINT}j main", *limit).stdout == "0" * printed


def writing(sim, name):
    code = "la $a0, name\nli $a1, 1\nli $v0, 13\nsyscall\nmove $a0, $v0\nla $a1, name\nli $a2, 3\nli $v0, 15\nsyscall\n"
    return sim(code + PRINT, data=f'name: .asciiz "{name}"')


def test_a_file_is_written_beside_the_program(sim, tmp_path):
    assert writing(sim, "out.txt").stdout == "3"
    assert (tmp_path / "own/out.txt").read_text() == "out"


@pytest.mark.parametrize("name", ["../kept", "{}/kept", "link", "up/kept"])
def test_no_file_outside_its_folder_is_opened(sim, tmp_path, name):
    (tmp_path / "kept").write_text("kept")
    (tmp_path / "own/link").symlink_to(tmp_path / "kept")
    (tmp_path / "own/up").symlink_to(tmp_path)
    done = writing(sim, name.format(tmp_path))
    assert done.stdout == "-1" and "outside the program's folder" in done.stderr
    assert (tmp_path / "kept").read_text() == "kept"


def test_numbers_print_as_in_java():
    values = [3.0, 0.001, 1e-5, 1e7, 9999999.0, -0.0, 5e-324, 0.1 + 0.2, float("-inf")]
    texts = ["3.0", "0.001", "1.0E-5", "1.0E7", "9999999.0", "-0.0", "4.9E-324", "0.30000000000000004", "-Infinity"]
    assert [java.float_text(value, is_single=False) for value in values] == texts
    assert java.float_text(0.10000000149011612, is_single=True) == "0.1"


def test_a_seed_gives_javas_numbers(sim):
    assert sim(f"li $a1, 42\nli $v0, 40\nsyscall\nli $v0, 41\nsyscall\n{PRINT}").stdout == "-1170105035"
    stream = java.Random(42)
    assert [stream.below(10) for _ in range(5)] == [0, 3, 8, 4, 0]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("jal f\nli $v0, 10\nsyscall\nf: jal g\njr $ra\ng: jr $ra", "The call on line 4 overwrites $ra"),
        ("jal f\nmove $a0, $v0\nf: li $v0, 3\njr $ra", "runs on into the routine on line 3"),
        ("jal f\nloop: j loop\nf: jr $ra", "Look for a loop"),
    ],
)
def test_an_endless_run_names_a_lost_return_address_or_a_missing_exit(sim, code, cause):
    assert cause in sim(code, "--max-steps", 1000).stderr
