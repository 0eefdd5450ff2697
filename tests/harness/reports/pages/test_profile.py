import re

import pytest

from harness.grading.results import examined
from harness.reports import as_text
from harness.reports.view import views_of
from tests.harness.reports.pages.samples import BASELINE, HASTY, READS_UNDEFINED_WORD, graded
from tests.support import msweep

# Runs before the baseline, and keeps $31 for it.
WASTEFUL = """\
        addi $20, $0, 0
        addi $21, $0, 500
Count:  addi $20, $20, 1
        addi $21, $21, -1
        bne  $21, $0, Count
        addi $22, $0, 1
        sw   $21, -4($29)
        sw   $21, 400($0)
        j    Start
Dead:   add  $23, $22, $0

        jr   $31
"""


def profile_of(result):
    return examined(result, steps=0).parts[0].details


def profile_text(result):
    return as_text.profile_text(examined(result, steps=0))


@pytest.mark.parametrize("rules", ["handout", "original"])
@pytest.mark.parametrize("source", [BASELINE, HASTY, WASTEFUL + BASELINE], ids=["baseline", "hasty", "wasteful"])
def test_every_table_adds_up_to_the_graded_metrics(source, rules):
    result = graded(source, trials=100, rules=rules)
    part, costs = result.parts[0].part, profile_of(result).costs
    solved = [trial for trial in part.trials if trial.solved]
    for rows in (costs.lines, costs.labels, costs.mix):
        assert sum(row.executions or 0 for row in rows) == sum(trial.dynamic for trial in solved) > 0
    for rows in (costs.labels, costs.mix):
        assert sum(row.static for row in rows) == part.static
    assert sum(each.words for each in costs.registers) == sum(trial.registers for trial in solved)
    assert sum(each.words for each in costs.memory) == sum(trial.memory + trial.stack for trial in solved)


def test_labels_and_storage_are_named():
    costs = profile_of(graded(WASTEFUL + BASELINE, trials=2)).costs
    assert {("(no label)", 2, 4), ("Count", 7, 3008), ("Dead", 2, 0)} <= set(costs.labels)
    assert [each.name for each in costs.memory] == ["(no label)", "Board", "Steps", "stack"]
    assert costs.memory[-1] == ("stack", "addresses 99996 to 99999", 2)


def test_following_the_advice_earns_what_it_promised():
    result = graded(WASTEFUL + BASELINE)
    prices, *savings = views_of(examined(result, steps=0))[0].advice()
    assert re.findall(r"\d+\.\d+", prices) == ["0.14", "0.26", "1.24"]
    changes = [("lines 10-12", (10, 12)), ("lines 1, 3 put in $20", (1, 3)), ("line 6 puts in $22", (6,))]
    for subject, numbers in changes:
        (sentence,) = (each for each in savings if subject in each)
        lines = enumerate(WASTEFUL.split("\n"), 1)
        leaner = "\n".join(line[:7] if number in numbers else line for number, line in lines)
        assert f"earn {graded(leaner + BASELINE).points - result.points:.2f} points" in sentence


def test_a_register_that_only_unreached_code_reads_is_priced_too():
    source = f"addi $22, $0, 1\nbne $0, $29, Start\nsw $22, 0($0)\n{BASELINE}"
    result = graded(source, trials=2)
    gain = graded(source.partition("\n")[2], trials=2).points - result.points
    sentence = f"$22 is written (line 1) but never read. Doing without it would earn {gain:.2f} points."
    assert sentence in views_of(examined(result, steps=0))[0].advice()


def test_with_no_solved_trial_the_profile_is_of_the_failed_ones():
    text = profile_text(graded(READS_UNDEFINED_WORD + "# \x1b[2J\n", trials=3))
    assert "over 3 failed trials" in text
    assert "Fix the failures first" in text
    assert "Never reached" not in text
    assert "\x1b" not in text


@pytest.mark.parametrize(("source", "words"), [("oops", "only assembly that builds"), ("jr $5", "no instruction ran")])
def test_nothing_to_profile(source, words):
    assert words in profile_text(graded(source, trials=2))


def test_the_terminal_listing_adds_up():
    output = msweep("grade", "baseline.asm", "--seed", 3, "--trials", 20, "--profile").stdout
    counts = re.findall(r"(?m)^ *([\d,]+) +[\d,.]+ +[\d.]+% +\d+ \|", output)
    dynamic = sum(trial.dynamic for trial in graded(BASELINE).parts[0].part.trials)
    assert sum(int(count.replace(",", "")) for count in counts) == dynamic
    assert all(title in output for title in ("By label", "Instruction mix", "Storage", "Advice"))
