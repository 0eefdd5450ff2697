import pytest

from harness.assignments.minesweeper.kinds import UNOPTIMISED
from harness.model.settings import Keep
from harness.reports.as_json import result_json
from harness.reports.as_text import grade_text
from harness.reports.wording import reliability_sentences
from harness.trials.failures import Reliability
from tests.harness.grading_support import graded, output_of, part_of
from tests.support import FIXTURES, ROOT

MIPS = FIXTURES / "recordings" / "mips"
ONE_SQUARE_C = (ROOT / "solvers" / "one-square.c").read_text()
GUESS_THE_CORNER = "addi $2, $0, 0\naddi $3, $0, -1\nswi 568\n"


@pytest.mark.parametrize(("solver", "trials"), [("baseline.asm", 1000), ("one-square", 300), ("one-square.c", 60)])
def test_the_bundled_solvers_solve_everything(solver, trials):
    part = part_of(solver, trials=trials, rules="handout")
    assert (part.solved, part.diagnostics) == (trials, [])


@pytest.mark.parametrize("solver", ["baseline.asm", "one-square", "one-square.c"])
def test_the_bundled_solvers_solve_the_extreme_fields(solver):
    assert part_of(solver, trials=None, fields=(1, 1 << 63, 2**64 - 1, 2**64 - 2, 0x070507)).passed


@pytest.mark.parametrize("keep", [Keep.ALL_FAULTS, Keep.SHOWN_FAULTS])
def test_the_number_of_jobs_changes_no_result(keep):
    one, two = (graded(MIPS / "sweep-guesses-early.asm", trials=120, jobs=jobs, keep=keep) for jobs in (1, 2))
    assert one.parts == two.parts


def test_keeping_only_the_shown_faults_gives_the_same_report():
    brief, full = (
        graded(MIPS / "sweep-opens-mines.asm", trials=150, keep=keep) for keep in (Keep.SHOWN_FAULTS, Keep.ALL_FAULTS)
    )
    assert grade_text(brief) == grade_text(full)


@pytest.mark.parametrize(
    ("source", "kind", "line"),
    [
        ("swi 567\nswi 567\njr $31", "bad-interrupt", 2),
        (GUESS_THE_CORNER + "jr $31", "bad-interrupt", 3),
        ("jr $31", "unfinished", 1),
        ("addi $25, $0, 2035\nswi 567\njr $31", "unfinished", 3),
        ("swi 567\nL: " + GUESS_THE_CORNER + "j L", "step-limit", 5),
        ("L: j L", "step-limit", 1),
    ],
)
def test_the_loopholes_and_endless_loops_of_assembly(source, kind, line):
    fault = part_of("P1-2.asm", source, "[limits]\nmoves = 500").trials[0].faults[-1]
    assert (fault.kind, fault.line) == (kind, line)


def test_assembly_runs_on_and_lists_each_kind_once_a_square():
    source = "swi 567\n" + GUESS_THE_CORNER * 3 + "addi $2, $0, 63\naddi $3, $0, 0\nswi 568\nlw $1, 1($0)"
    faults = part_of("P1-2.asm", source, fields=(1 << 63,)).trials[0].faults
    assert [(fault.kind, fault.move, fault.line) for fault in faults] == [
        ("unnecessary-guess", 2, 7),
        ("overwrite", 2, 7),
        ("opened-mine", 4, 13),
        ("unaligned", None, 14),
    ]


def test_the_stack_pointer_is_storage_only_under_the_handout():
    handout, original = (part_of(MIPS / "sweep-uses-stack.asm", rules=rules) for rules in ("handout", "original"))
    assert handout.trials[0].registers == original.trials[0].registers + 1


def test_after_an_overwrite_the_original_rules_score_is_given_if_higher():
    file = MIPS / "sweep-flags-twice.asm"
    [part] = result_json(graded(file, trials=10))["parts"]
    assert part["other_scores"] == {"original": graded(file, trials=10, rules="original").points}
    assert "other_scores" not in result_json(graded(MIPS / "sweep-opens-a-guess.asm", trials=10))["parts"][0]


def test_a_field_without_mines_is_solved_only_under_the_handout():
    assert part_of("one-square.c", fields=(0,)).passed
    assert part_of("one-square.c", fields=(0,), rules="original").trials[0].faults[0].kind == "unfinished"


def test_a_warning_is_reported_with_its_line_and_costs_a_tenth():
    result = graded("P1-1.c", "static int never_used;\n" + ONE_SQUARE_C, trials=2)
    [warning] = result.parts[0].part.diagnostics
    assert (result.points, warning.kind, warning.line, warning.column) == (22.5, "warning", 1, 12)


def test_every_warning_is_in_the_text_report():
    source = "".join(f"static int unused{number};\n" for number in range(8)) + ONE_SQUARE_C
    text = grade_text(graded("P1-1.c", source))
    assert all(f"P1-1.c:{number + 1}:12: warning" in text for number in range(8))


def test_jobs_do_not_change_a_profile():
    one, two = (part_of("baseline.asm", trials=300, jobs=jobs, profile=True) for jobs in (1, 2))
    assert one.profile == two.profile
    assert sum(one.profile.executions) == sum(trial.dynamic for trial in one.trials)


def test_a_rare_failure_does_not_round_away():
    sentences = " ".join(reliability_sentences(Reliability(1, 1e-6, (1e-12, 0.5), 0.9999, (0.5, 1), 0)))
    assert "0.0001% (95% interval under 0.000001% to 50%)" in sentences
    assert "99.99% (95% interval 50% to 100%)" in sentences


def test_the_student_does_not_answer_for_our_glue(monkeypatch):
    monkeypatch.setenv("CC", "gcc -Wconversion -Wmissing-prototypes")
    assert graded("one-square.c").points == 25
    monkeypatch.setenv("CC", "gcc -Dstatic=no_such_type")
    assert graded("P1-1.c", "void solver(int n) {}").points is None


def test_a_crash_only_at_o3_gives_both_scores():
    source = ONE_SQUARE_C.replace("(void)total_mine_num;", "\n#ifdef __OPTIMIZE__\nabort();\n#endif")
    result = graded("P1-1.c", source, trials=2)
    assert (result.points, result.parts[0].score.reruns) == (0, ((UNOPTIMISED, 25),))
    assert "-O0 it scores 25.00" in grade_text(result)


def test_c_may_use_the_names_of_library_functions_for_its_own():
    names = "int read, write, kill, signal, link, index_, step, table, front, tell, hear, signs;\n"
    assert part_of("P1-1.c", names + ONE_SQUARE_C).passed


def test_in_grading_rand_starts_from_one_in_every_game():
    source = '#include "minefield.h"\nvoid solver(int n) { printf("%d", rand()); srand(7); printf(" %d", rand()); }'
    trials = part_of("P1-1.c", source, trials=2, keep=Keep.WHOLE_TRIALS).trials
    assert list(map(output_of, trials)) == ["1804289383 1045618677"] * 2


def test_a_python_solver_never_holds_the_seed_or_the_field():
    source = """
import gc, sys
def solver(total):
    found = set()
    for thing in gc.get_objects():
        found.update(each for each in gc.get_referents(thing) if type(each) is int)
    frame = sys._getframe()
    while frame:
        print(frame.f_locals)
        frame = frame.f_back
    print(found, sorted(sys.modules))
"""
    [trial] = part_of("P1-1.py", "import gc; gc.unfreeze()" + source, seed=918273645546372).trials
    seen = output_of(trial)
    assert "total" in seen
    assert not any(secret in seen for secret in ("918273645546372", str(trial.field), "backend.referee"))
