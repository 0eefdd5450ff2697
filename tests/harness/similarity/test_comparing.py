import os
import pickle
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.similarity.analysis import analyse
from harness.similarity.comparison import compare
from harness.similarity.programs import Program, Starter
from harness.similarity.report import comparison_json
from tests.harness.similarity.hostile import HOSTILE
from tests.harness.similarity.labelled import SETS, STARTERS, analyses, labels, program
from tests.support import FIXTURES, ROOT


def source(file):
    return (SETS / file).read_text()


def honest(part="c"):
    return [each for each in analyses("development", part) if labels("development", part)[each.program.id].level == 0]


def renamed(analysis, name):
    return analysis._replace(program=replace(analysis.program, id=name, label=name))


def members(comparison):
    return [[member.id for member in group.members] for group in comparison.groups]


def pair_of(comparison, *ids):
    return next(pair for pair in comparison.pairs if (pair.a.id, pair.b.id) == ids)


@pytest.mark.parametrize("others", [0, 4])
def test_six_copies_are_one_group(others):
    original, *rest = honest()
    comparison = compare([*(renamed(original, name) for name in "uvwxyz"), *rest[:others]], starters=STARTERS)
    assert members(comparison) == [list("uvwxyz")]
    assert len(comparison.groups[0].pairs) == 15


def test_eighty_copies_of_a_known_solution_are_one_group_that_holds_it():
    original, *rest = honest()
    copies = [renamed(original, f"{number:02}") for number in range(80)]
    (group,) = compare([*copies, *rest], [renamed(original, "public")], STARTERS).groups
    assert len(group.members) == 81
    assert sum(pair.b_is_known for pair in group.pairs) == 80


def test_known_solutions_are_compared_with_students_and_never_with_each_other():
    first, second, *_ = honest()
    known = [renamed(first, "2019"), renamed(second, "2020"), renamed(second, "2021")]
    comparison = compare([renamed(first, "student")], known, STARTERS)
    assert {(pair.a.id, pair.b_is_known) for pair in comparison.pairs} == {("student", True)}
    assert members(comparison) == [["2019", "student"]]
    assert "The second program, 2019, is a known solution" in " ".join(comparison.pairs[0].reasons)


def test_a_students_own_attempts_are_never_paired():
    first, second, *_ = honest()
    comparison = compare([first, first, second], [first], STARTERS)
    assert [(pair.a.id, pair.flagged) for pair in comparison.pairs if pair.a.id == pair.b.id or pair.flagged] == []


def test_programs_of_different_parts_are_never_paired():
    first = honest()[0].program
    assert compare([first, replace(first, id="other", part="another")]).pairs == []


@pytest.mark.parametrize("starter", STARTERS, ids=lambda starter: starter.part)
def test_empty_files_and_barely_touched_starters_are_never_flagged(starter):
    texts = ["", " \n\n", starter.source, starter.source.replace("Name:", "Name: Pat Madeup"), starter.source + "\nx(1"]
    programs = [program(f"{number}{twin}", starter.part, text) for number, text in enumerate(texts) for twin in "ab"]
    comparison = compare(programs, starters=STARTERS)
    assert len(comparison.pairs) == 45
    assert max(pair.score for pair in comparison.pairs) < 0.2


def _around_a_given_function(analysis):
    given = source("development/c/s08.c").replace("void solver", "void given")
    own = analysis.program.source.replace("void solver(int total_mine_num) {", "void solver(int k) { given(k);")
    return replace(analysis.program, source=given + own)


def test_code_that_the_whole_class_shares_is_discounted_and_marked_common():
    programs = [_around_a_given_function(each) for each in honest() if each.program.id != "c/s08.c"]
    assert compare(programs[:2], starters=STARTERS).pairs[0].flagged
    comparison = compare(programs, starters=STARTERS)
    assert comparison.groups == []
    line = 1 + programs[0].source.split("d / 3")[0].count("\n")
    assert comparison.pairs[0].discounted[0][line] == "common"


def test_code_from_the_starter_is_discounted_in_a_class_of_two():
    programs = [_around_a_given_function(each) for each in honest()[:2]]
    starter = Starter("c", "c", source("development/c/s08.c"))
    assert compare(programs, starters=[starter]).groups == []
    twins = compare([programs[0], replace(programs[0], id="twin")], starters=[starter]).pairs[0]
    assert "starter" not in {twins.discounted[0].get(line) for region in twins.regions for line in region.a}


@pytest.mark.parametrize(
    ("part", "original", "copy", "right", "wrong", "why"),
    [
        ("asm", "development/asm/s05.asm", "development/asm/s11.asm", "mflo", "move", "does not build"),
        ("c", "development/c/s01.c", "development/c/s12.c", "++rounds;", "++rounds", "has syntax errors"),
        ("python", "further/python/s03.py", "further/python/s06.py", "pending:", "pending", "has syntax errors"),
    ],
)
def test_a_typing_error_hides_no_disguised_copy(part, original, copy, right, wrong, why):
    programs = [program("a", part, source(original)), program("b", part, source(copy).replace(right, wrong))]
    others = [each for each in analyses(original.split("/")[0], part) if not original.endswith(each.program.id)]
    others = [each for each in others if not labels(original.split("/")[0], part)[each.program.id].level]
    pair = pair_of(compare([*programs, *others], starters=STARTERS), "a", "b")
    assert pair.flagged
    assert f"The file of b {why}." in pair.reasons


def test_files_that_cannot_be_parsed_at_all_are_compared_as_text():
    broken = program("broken", "python", source("further/python/s04.py").replace(":\n", "\n").replace("grid", "g"))
    comparison = compare([*analyses("further", "python")[:4], broken], starters=STARTERS)
    assert members(comparison) == [["broken", "python/s04.py"]]
    assert "word by word" in " ".join(comparison.pairs[0].reasons)
    assert comparison.pairs[0].regions


def test_a_shared_comment_changes_no_score():
    def score(comment):
        programs = [replace(each.program, source=each.program.source + comment) for each in honest()[:2]]
        return compare([*programs, *honest()[2:]], starters=STARTERS).pairs[0].score

    assert score("// off by one here, do not touch, it is neccessary\n") == score("")


def test_a_copy_with_other_constants_is_flagged_and_identical_programs_share_everything():
    def compared(folder):
        return compare(
            program(path.name, "c", path.read_text()) for path in (FIXTURES / "cases/copies" / folder).iterdir()
        )

    assert members(compared("constants")) == [["copy.c", "original.c"]]
    assert compared("identical").pairs[0].reasons[0].count("100%") == 2


@pytest.mark.parametrize(("other", "is_flagged"), [("BC", True), ("CD", False)])
def test_a_third_program_raises_two_that_resemble_it_only_if_they_share_something(other, is_flagged):
    def made_of(blocks):
        lines = (
            f"x = {1000 * ord(block) + number};" for block in blocks for number in range(45 if block == "B" else 160)
        )
        return Program(blocks, blocks, "lab", "java", "Main.java", "\n".join(lines))

    two, unrelated = [made_of("AB"), made_of(other)], list(map(made_of, "KLMNOPQRSTUV"))
    assert not pair_of(compare([*two, *unrelated]), "AB", other).flagged
    pair = pair_of(compare([*two, made_of("A" + other.strip("B") + "B"), *unrelated]), "AB", other)
    assert pair.flagged == is_flagged
    assert not is_flagged or "closer to a third" in " ".join(pair.reasons)


def test_regions_follow_blocks_that_were_moved_and_never_overlap():
    pair = pair_of(compare(analyses("development", "asm"), starters=STARTERS), "asm/s05.asm", "asm/s11.asm")
    for ours, theirs in [("div", "div"), ("andi $4, $6, 112", "112"), ("0xFFF8F7F6", "0xFFF8F7F6")]:
        a, b = (
            next(number for number, line in enumerate(each.source.split("\n"), 1) if text in line.split("#")[0])
            for each, text in ((pair.a, ours), (pair.b, theirs))
        )
        assert any(region.a[0] <= a <= region.a[1] and region.b[0] <= b <= region.b[1] for region in pair.regions)
    for side in zip(*pair.regions, strict=True):
        lines = [line for first, last in side for line in range(first, last + 1)]
        assert len(lines) == len(set(lines))


def test_the_result_is_the_same_in_any_order_and_with_analyses_from_another_process():
    code = (
        "import pickle, sys; from tests.harness.similarity.labelled import analyses; "
        "sys.stdout.buffer.write(pickle.dumps(analyses('further', 'python')))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "4242"}
    sent = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=environment, capture_output=True, check=True)
    here = analyses("further", "python")
    mixed = [*here[:3], *pickle.loads(sent.stdout)[3:]][::-1]
    first, second = (comparison_json(compare(each, starters=STARTERS), every_pair=True) for each in (here, mixed))
    assert first == second


@pytest.mark.parametrize(("part", "name"), [(part, name) for part in HOSTILE for name in HOSTILE[part]])
def test_a_hostile_source_is_compared_like_any_other(part, name):
    hostile = analyse(program("a", part, HOSTILE[part][name](3_000)), STARTERS)
    (pair,) = comparison_json(compare([hostile, renamed(hostile, "b")]))["pairs"]
    assert 0 <= pair["score"] <= 1


def test_a_file_past_the_limit_is_compared_by_the_text_of_its_start():
    original = honest()[0].program
    padded = replace(original, id="padded", label="padded", source=original.source + "int x;\n" * 15_000)
    (pair,) = compare([original, padded], starters=STARTERS).pairs
    assert pair.flagged
    assert "padded is too large" in " ".join(pair.reasons)


@settings(max_examples=25)
@given(st.sampled_from(["held-out/asm/s05.asm", "further/console/s03.c", "further/python/s03.py"]), st.data())
def test_any_damage_to_a_source_still_gives_a_score_and_regions_inside_the_file(file, data):
    text = damaged = source(file)
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(damaged)))
        damaged = (
            damaged[:start]
            + data.draw(st.text("(){}[];:#\"'\n\r\f&*=$\\1a", max_size=3))
            + damaged[start + data.draw(st.integers(0, 30)) :]
        )
    part = file.split("/")[1]
    (pair,) = compare([program("a", part, damaged), program("b", part, text)]).pairs
    assert 0 <= pair.score <= 1
    assert all(1 <= region.a[0] <= region.a[1] <= damaged.count("\n") + 1 for region in pair.regions)


def test_a_language_without_a_reader_is_compared_as_text():
    text = source("development/c/s02.c")
    assert compare(Program(name, name, "lab", "java", "Main.java", text) for name in "ab").pairs[0].flagged
