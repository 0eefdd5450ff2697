"""The advice is followed from its words alone, as a student would follow it."""

import re
from collections import Counter

import pytest

from asm.flow.graph import Surroundings
from asm.misasim.assembler import assemble
from asm.misasim.fix.fix import fix_source
from harness.grading.results import examined
from harness.reports import as_text
from harness.reports.view import views_of
from tests.asm.mars import CELLS, MarsProgram
from tests.asm.reference import Reference
from tests.harness.reports.pages.samples import BASELINE, grade_page, graded
from tests.support import FIXTURES

NAMED = (FIXTURES / "cases/assembly/named-registers.asm").read_text(encoding="utf-8")
LINES = r"lines? (\d+(?:, \d+)*)"
KINDS = ("The constant", "never used", "next instruction", "over a jump", "only jumps on", "different values")


def advice_on(source, trials=2):
    result = graded(source, trials=trials)
    sentences = views_of(examined(result, steps=0))[0].advice()
    together = next((each for each in sentences if each.startswith("Making these")), None)
    return result, [each for each in sentences if ". That " in each], together


def followed(source, sentences):
    text = " ".join(sentences)
    parts = [re.fullmatch(r"(\w+: *)?(.*)", line.partition("#")[0].strip()) for line in source.split("\n")]
    labels, code = [each[1] or "" for each in parts], [each[2].strip() for each in parts]

    def each_line(pattern):
        for *found, numbers in re.findall(pattern.format(LINES), text):
            yield from ((int(number) - 1, *found) for number in numbers.split(", "))

    for line, new in each_line('Write "(.*?)" on {}'):
        code[line] = new
    for line, label in each_line(r"Go to (\w+) on {}"):
        code[line] = re.sub(r"\w+$", label, code[line])
    for line, new, old in each_line(r"read (\$\w+) in place of (\$\w+) on {}"):
        kept = re.match(r"(?:sw|sb|beq|bne|multu?|divu?|jr)\s|\w+\s+\$\w+", code[line])[0]
        code[line] = kept + re.sub(rf"\{old}\b", new, code[line][len(kept) :])
    for line, _ in each_line("([Dd]elete) {}"):
        code[line] = ""
    for new, old in re.findall(r"Write (\$\w+) for every (\$\w+)", text):
        code = [re.sub(rf"\{old}\b", new, each) for each in code]
    lines = [label + each for label, each in zip(labels, code, strict=True)]
    first = assemble(source).program.instructions[0].line - 1
    lines[first:first] = re.findall('put "(.*?)" before the first instruction', text)
    return "\n".join(lines)


def promised(sentence):
    return pytest.approx(float(re.search(r"would earn (\S+) points", sentence)[1]), abs=0.00501)


def wasteful(seed):
    """A random program that then plays as the baseline does."""
    fixed = fix_source(MarsProgram(seed, 9).text(), Surroundings({}, ())).source
    before, exit_register, after = re.split(r"jr (\$\d+)\s*# note", fixed, maxsplit=1)
    return f"{before}add $31, {exit_register}, $0\nj Start\n#{after}{BASELINE}"


def cells_before_the_game(source):
    machine = Reference(assemble(source).program, {})
    assert machine.run(100_000) == "bad-interrupt"
    return [machine.word(5000 + 4 * place) for place in range(CELLS)]


def check_every_piece(source):
    result, pieces, together = advice_on(source)
    assert result.parts[0].part.passed
    for sentences, promise in [*(([each], each) for each in pieces), *([(pieces, together)] if together else [])]:
        better = followed(source, sentences)
        assert cells_before_the_game(better) == cells_before_the_game(source), promise
        assert graded(better, trials=2).points - result.points == promised(promise), promise
    return Counter(kind for kind in KINDS for each in pieces if kind in each)


def test_each_piece_of_advice_on_random_programs_keeps_their_behaviour_and_earns_its_points():
    assert sum((check_every_piece(wasteful(seed)) for seed in (9, 10, 11, 83)), Counter()).keys() == set(KINDS)


def test_the_two_constants_of_the_hottest_loop_are_named_in_the_students_own_registers():
    result, pieces, together = advice_on(NAMED, trials=20)
    assert "The constant 10 is set" in pieces[0]
    assert 'put "addi $s1, $zero, 10" before' in pieces[0]
    assert "read $t7 in place of $t1 on lines 64, 86" in pieces[1]
    assert not re.search(r"\$\d", " ".join(pieces))
    assert "The constant 9 is set" in grade_page(result)
    assert "The constant 9 is set" in as_text.profile_text(examined(result, steps=0))

    def performance(result):
        return sum(each.points for each in result.parts[0].score.categories if each.key not in ("correct", "floor"))

    better = graded(followed(NAMED, pieces))
    assert better.points - result.points == promised(together)
    assert f"adds {performance(better) - performance(result):.2f} to performance" in together


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (
            "addi $20, $0, 50\nL: lui $21, 3\nori $21, $21, 4\nsw $21, 0($0)\naddi $20, $20, -1\nbne $20, $0, L",
            "196612",
        ),
        ("addi $20, $0, 50\nL: addi $21, $0, 0\naddi $20, $20, -1\nbne $20, $21, L", "$0 holds it already"),
        ("addi $22, $0, 2\naddi $20, $0, 50\nL: addi $21, $0, 2\nsub $20, $20, $22\nbne $20, $21, L", "$22 holds it"),
        ("addi $20, $0, 5\nmult $20, $20\nmflo $21", "put in $20, Hi and Lo, $21 is never used"),
        (
            "addi $20, $0, 90\nL: jal R\nbne $20, $0, L\nj Play\nR: addi $20, $20, -1\nj End\n"
            "sw $0, 4($0)\nEnd: jr $31",
            'Write "jr $31" on line 7',
        ),
        (
            "addi $20, $0, 90\nL: addi $20, $20, -1\nbeq $20, $0, Play\nandi $21, $20, 3\nbne $21, $0, On\n"
            "sw $21, 0($0)\nOn: j L",
            "Go to L on line 6.",
        ),
    ],
    ids=["in two halves", "zero", "held already", "a product", "a jump to a return", "a branch to a jump"],
)
def test_advice_of_each_shape_is_given_and_earns_its_points(start, words):
    source = f"add $28, $31, $0\n{start}\nPlay: add $31, $28, $0\n{BASELINE}"
    assert words in " ".join(advice_on(source)[1])
    check_every_piece(source)


def test_no_change_is_advised_that_would_move_the_target_of_a_number_or_of_a_computed_jump():
    waste = "addi $20, $0, 1\n"
    assert "never used" in " ".join(advice_on(waste + BASELINE)[1])
    assert "never used" not in " ".join(advice_on(f"bne $0, $0, 1\n{waste}{BASELINE}")[1])
    assert advice_on(f"{waste}addi $21, $0, 1012\njr $21\n{BASELINE}")[1] == []
