import json
from dataclasses import replace
from pathlib import PurePosixPath

from hypothesis import given
from hypothesis import strategies as st

from harness.similarity.comparison import compare
from harness.similarity.programs import Program, Starter, export_layout
from harness.similarity.report import comparison_json, comparison_text
from tests.harness.similarity.labelled import STARTERS, analyses


def test_similarity_json_has_the_flagged_pairs_and_the_next_few_highest_first():
    comparison = compare(analyses("further", "python"), starters=STARTERS)
    document = json.loads(json.dumps(comparison_json(comparison)))
    assert document["format"] == 1
    assert [pair["flagged"] for pair in document["pairs"]] == [True] * 3 + [False] * 5
    first = document["pairs"][0]
    assert (first["part"], first["a"], first["b"]) == ("python", "python/s03.py", "python/s06.py")
    assert first["regions"][0].keys() == {"a", "b"}
    scores = [pair["score"] for pair in comparison_json(comparison, every_pair=True)["pairs"]]
    assert len(scores) == 21
    assert scores == sorted(scores, reverse=True)


def test_similarity_text_lists_groups_and_keeps_names_from_steering_the_terminal():
    original = analyses("further", "python")[0].program
    programs = [replace(original, id="1", label="Ann\x1b[2J\nMadeup"), replace(original, id="2", label="Bo Madeup")]
    assert comparison_text(compare(programs)).split("\n") == [
        "Flagged: 1 pair in 1 group.",
        "",
        r"Group 1 (python): Ann\x1b[2J\nMadeup, Bo Madeup",
        r"  0.98  Ann\x1b[2J\nMadeup and Bo Madeup",
        "",
        "Similarity is not proof of copying. This is for staff alone, and changes no grade.",
        "",
    ]


def test_similarity_text_says_when_there_is_nothing_to_compare():
    assert comparison_text(compare([])).startswith("No two programs")


def test_the_export_has_a_folder_for_each_submission():
    student = Program("1001", "Ann Madeup", "P1-2", "mips", "late/P1-2.asm.txt", "ours")
    files = export_layout([student], [replace(student, id="2019", file="x.s")], [Starter("P1-2", "mips", "given")])
    assert files == {
        "P1-2/mips/students/1001/P1-2.asm": "ours",
        "P1-2/mips/known/2019/x.asm": "ours",
        "P1-2/mips/starter/starter.asm": "given",
    }


@given(st.lists(st.tuples(*[st.text("aA./\\-+2 \0é", max_size=4)] * 3), max_size=8))
def test_the_export_loses_no_file_and_stays_in_its_folder_whatever_the_names(names):
    programs = [Program(id, "", part, "c", file, str(number)) for number, (id, part, file) in enumerate(names)]
    files = export_layout(programs)
    assert sorted(files.values()) == [each.source for each in programs]
    assert len({str(PurePosixPath(path).parent).lower() for path in files}) == len(programs)
    for path in files:
        assert len(PurePosixPath(path).parts) == 5
        assert not any(part.startswith((".", "-", "/")) or "\\" in part for part in PurePosixPath(path).parts)
