import itertools
from dataclasses import replace

import pytest

from harness.similarity.analysis import analyse
from harness.similarity.comparison import compare
from tests.harness.similarity.generated import generated_class
from tests.harness.similarity.labelled import STARTERS, analyses, figures_of, labels, programs


@pytest.mark.parametrize(
    ("set_name", "part", "copies", "above", "flagged"),
    [
        ("development", "asm", 8, 8, 7),
        ("development", "c", 8, 8, 7),
        ("further", "python", 3, 3, 3),
        ("further", "console", 1, 1, 1),
        ("held-out", "asm", 8, 8, 7),
        ("held-out", "c", 8, 8, 6),
        ("held-out", "python", 4, 3, 3),
        ("held-out", "console", 4, 4, 2),
    ],
)
def test_copies_rank_above_every_unrelated_pair_and_none_of_those_is_flagged(set_name, part, copies, above, flagged):
    found = figures_of(compare(analyses(set_name, part), starters=STARTERS), labels(set_name, part))
    assert (found.copies, found.above_unrelated, found.unrelated_flagged) == (copies, above, 0)
    assert found.flagged >= flagged


@pytest.mark.parametrize("part", ["asm", "c"])
@pytest.mark.parametrize("size", [2, 3, 5])
def test_a_small_class_flags_its_copy_and_no_honest_pair(part, size):
    truth, everyone = labels("development", part), analyses("development", part)
    honest = [each for each in everyone if truth[each.program.id].level == 0]
    for members in itertools.combinations(honest, size):
        assert compare(members, starters=STARTERS).groups == []
    for copy in (each for each in everyone if 1 <= truth[each.program.id].level <= 3):
        original, *others = sorted(
            honest, key=lambda each: truth[each.program.id].family != truth[copy.program.id].family
        )
        (group,) = compare([copy, original, *others[: size - 2]], starters=STARTERS).groups
        assert {member.id for member in group.members} == {copy.program.id, original.program.id}


def test_assembly_is_compared_without_being_told_what_its_interrupts_use():
    untold = [replace(each, interrupts={}) for each in programs("development", "asm")]
    found = figures_of(compare(untold, starters=STARTERS), labels("development", "asm"))
    assert (found.above_unrelated, found.unrelated_flagged) == (8, 0)


def test_a_class_too_large_for_every_pair_still_has_its_copies_on_top():
    generated, truth = generated_class("python", 70, copies=4)
    comparison = compare([analyse(each, STARTERS) for each in generated], starters=STARTERS)
    assert len(comparison.pairs) < 70 * 69 / 4
    assert figures_of(comparison, truth)[:3] == (4, 4, 4)
