"""Each way in which a C or Python solver can go wrong gets its verdict, and a message that names the cause."""

import pytest

from harness.assignments.minesweeper.c import CRunner
from harness.assignments.minesweeper.c_replays import Replays
from harness.assignments.minesweeper.python import PythonRunner
from harness.support.errors import GraderError
from tests.harness.grading_support import QUICK_LIMITS, graded, output_of, part_of
from tests.support import FIXTURES

MISBEHAVING = FIXTURES / "misbehaving"

LIMITS = [
    ("endless-loop.c", "timeout", "limit of 0.25 s of CPU"),
    ("endless-printing.c", "output-limit", "limit of 64 KiB"),
    ("sleeps.c", "timeout", "look for a sleep"),
    ("runaway-memory.c", "memory-limit", "limit of 128 MiB"),
    ("endless_loop.py", "timeout", "0.25 s of CPU"),
    ("endless_printing.py", "output-limit", "limit of 64 KiB"),
    ("sleeps.py", "timeout", "on the clock"),
    ("runaway_memory.py", "memory-limit", "limit of 128 MiB"),
]
OTHERS = [
    ("endless-display.c", "output-limit", "limit of 64 KiB"),
    ("huge-array.c", "memory-limit", "huge array"),
    ("reads-stdin.c", "timeout", "read stdin"),
    ("runaway-recursion.c", "crash", "recursion"),
    ("exits-234.c", "crash", "called exit(234)"),
    ("exits-0.c", "unfinished", "calling exit"),
    ("congratulates-itself.c", "unfinished", "returned with"),
    ("channel-garbage.c", "crash", "garbage"),
    ("closes-the-channel.c", "crash", "closed its channel"),
    ("raises.py", "crash", "After move 1, guess(3, 4), the solver raised IndexError"),
    ("exits_234.py", "crash", "called exit(234)"),
    ("reads_stdin.py", "crash", "read stdin"),
    ("runaway_recursion.py", "crash", "RecursionError"),
    ("channel_garbage.py", "crash", "garbage"),
    ("fractional_row.py", "crash", "whole numbers, not 1.125 and 1"),
    ("imports_a_solver.py", "crash", "standard library and numpy"),
]


@pytest.mark.parametrize(
    ("off", "file", "kind", "words"),
    [("", *case) for case in LIMITS + OTHERS] + [("landlock,seccomp", *case) for case in LIMITS],
)
def test_a_misbehaving_solver_gets_its_kind_of_fault(off, file, kind, words, monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", off)
    # The further builds that add source lines have their own tests, and cost more than the games.
    monkeypatch.setattr(CRunner, "look_closer", lambda self, trial: trial)
    clock = "clock_seconds = 0.2" if file.startswith("sleeps") else ""
    part = part_of(MISBEHAVING / file, rubric=QUICK_LIMITS + clock, trials=2)
    assert [[fault.kind for fault in trial.faults] for trial in part.trials] == [[kind], [kind]]
    assert words in part.trials[0].faults[0].text
    assert set(off.split(",")) - {""} <= set(part.confinement.missing)


@pytest.mark.parametrize(
    ("file", "line", "words"),
    [
        ("own-main.c", 4, "its own main"),
        ("no-solver.c", None, "does not define solver"),
        ("open-clash.c", 3, "fcntl.h"),
        ("syntax-error.c", 5, "expected ';'"),
        ("undefined-function.c", 4, "helper is used but never defined"),
        ("includes-endless-input.c", None, "limit of 256 MiB"),
        ("no_solver.py", None, "does not define solver"),
    ],
)
def test_what_does_not_build_scores_zero_and_says_why(file, line, words):
    result = graded(MISBEHAVING / file, rubric=QUICK_LIMITS)
    error = next(each for each in result.parts[0].part.diagnostics if each.kind == "error")
    assert (result.points, result.exit_status, error.line) == (0, 1, line)
    assert words in error.message + error.tip


def test_a_python_syntax_error_has_its_line():
    [error] = part_of("P1-1.py", "def solver(n):\n    if n\n").diagnostics
    assert (error.kind, error.line) == ("error", 2)


def test_ignoring_the_timer_gains_nothing():
    [trial] = part_of(MISBEHAVING / "ignores-the-timer.c", rubric=QUICK_LIMITS + "clock_seconds = 30").trials
    assert "of CPU time" in trial.faults[0].text


def test_a_crash_has_its_signal_last_move_line_cause_and_output():
    [trial] = part_of(MISBEHAVING / "null-pointer.c").trials
    [fault] = trial.faults
    assert "After move 1, guess(3, 4), the solver crashed with SIGSEGV" in fault.text
    assert "line 9: store to null pointer" in fault.text
    assert (fault.line, trial.replay.lines, output_of(trial)) == (9, [7], "about to fall")


def test_an_overrun_names_the_index():
    [fault] = part_of(MISBEHAVING / "overrun.c").trials[0].faults
    assert (fault.kind, fault.line) == ("crash", 8)
    assert "index 268435456 out of bounds" in fault.text


def test_a_broken_rule_in_c_has_its_line():
    [fault] = part_of(MISBEHAVING / "off-the-field.c").trials[0].faults
    assert (fault.kind, fault.move, fault.square, fault.line) == ("out-of-bounds", 2, None, 6)


def test_python_faults_have_their_lines():
    assert part_of(MISBEHAVING / "raises.py").trials[0].faults[0].line == 8
    assert part_of(MISBEHAVING / "sleeps.py", rubric="[limits]\nclock_seconds = 0.5").trials[0].faults[0].line == 7


def test_endless_output_keeps_its_head_and_tail():
    text = output_of(part_of(MISBEHAVING / "endless-printing.c").trials[0])
    assert text.startswith("the first line\n")
    assert "and another" in text.partition("left out")[2]
    assert len(text) < 20_000


def test_endless_moves_meet_the_move_limit():
    source = "from minefield import open\ndef solver(n):\n    while True:\n        open(0, 0)\n"
    [trial] = part_of("P1-1.py", source, "[limits]\nmoves = 50", fields=(2,), rules="original").trials
    assert (trial.faults[0].kind, len(trial.replay.moves)) == ("timeout", 50)


@pytest.mark.parametrize("jobs", [1, 2])
def test_after_too_many_limits_in_a_row_the_rest_are_not_run(jobs):
    part = part_of(MISBEHAVING / "endless_printing.py", rubric=QUICK_LIMITS + "in_a_row = 3", trials=8, jobs=jobs)
    assert [trial.faults[0].kind for trial in part.trials] == ["output-limit"] * 3
    assert part.not_run.count == 5


def test_a_plain_inline_function_does_not_hide_the_cause_of_a_crash():
    source = (MISBEHAVING / "null-pointer.c").read_text().replace("guess(3", "guess(three()")
    part = part_of("P1-1.c", source.replace("\nint *", "\ninline int three(void) { return 3; } int *"))
    assert "null pointer" in part.trials[0].faults[0].text
    assert part.reruns["O0"].trials


@pytest.mark.parametrize(
    ("file", "source", "words"),
    [
        ("P1-1.py", "def solver(n):\n    open(0, 0)", "from minefield import open"),
        ("P1-1.py", "class A:\n    def solver(self, n):\n        self.solver(n)", "does not define solver"),
        ("P1-1.c", "void solver(int n) { char *text = \u201cx\u201d; }", "word processor"),
        ("P1-2.asm", "add $5\uff0c $0, $0", "U+FF0C"),
    ],
)
def test_common_slips_get_a_tip(file, source, words):
    part = part_of(file, source)
    assert words in str([part.diagnostics, [trial.faults for trial in part.trials]])


@pytest.mark.parametrize(("generator", "erratic"), [("SystemRandom()", True), ("Random(5)", False)])
def test_a_solver_that_does_not_repeat_itself_is_told_so(generator, erratic):
    source = f"""import random, minefield
def solver(n):
    for square in random.{generator}.sample(range(1, 64), 40):
        minefield.open(*divmod(square, 8))"""
    [fault] = part_of("P1-1.py", source, fields=(1,)).trials[0].faults
    assert ("made other moves" in fault.text) == erratic


@pytest.mark.parametrize(
    ("runner", "second_play", "file", "source"),
    [
        (Replays, "_build", "P1-1.c", '#include "minefield.h"\nvoid solver(int n) { open(0, 0); }'),
        (PythonRunner, "play_one", "P1-1.py", "import minefield\ndef solver(n): minefield.open(0, 0)"),
    ],
    ids=["c", "python"],
)
def test_the_verdict_stands_if_the_second_play_cannot_start(runner, second_play, file, source, monkeypatch):
    attempts = []

    def fail(*arguments, **settings):
        attempts.append(arguments)
        raise GraderError("the sandbox failed")

    monkeypatch.setattr(runner, second_play, fail)
    assert [fault.kind for fault in part_of(file, source, fields=(1,)).trials[0].faults] == ["opened-mine"]
    assert attempts


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("volatile char a[3000000000], b[3000000000]; void solver(int n) { a[n] = b[n] = 1; }", "too large to link"),
        ("extern int errno; void solver(int n) { errno = n; }", "temporary.o"),
    ],
    ids=["huge arrays", "its own errno"],
)
def test_the_linker_fails_in_the_same_words_each_time(source, words):
    first, second = (part_of("P1-1.c", source).diagnostics for _ in range(2))
    assert first == second
    assert words in first[0].message
