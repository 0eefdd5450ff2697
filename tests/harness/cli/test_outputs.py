"""No option that writes replaces an input or source code."""

import os
import subprocess
from pathlib import Path

import pytest

from harness.support.errors import InputError
from harness.support.files import check_outputs
from tests.classes import BASELINE, ONE_SQUARE, read_tree, write_tree, zipped
from tests.support import FIXTURES, MSWEEP

FIELD = "0x78008508b8010212\n"
PLAYER = (FIXTURES / "arena" / "player.py").read_text()
FILES = {
    "P1-1.c": ONE_SQUARE,
    "P1-2.asm": BASELINE,
    "draft": BASELINE,
    "player": PLAYER,
    "field.txt": FIELD,
    "mine.toml": "trials = 2\n",
    "msweep.toml": "trials = 2\n",
    "work.zip": zipped({"P1-2.asm": BASELINE}),
    "work/P1-2.asm": BASELINE,
    "work/notes.txt": "Remember the corners.\n",
    "download/ada/P1-2.asm": BASELINE,
    "download/bo/P1-2.asm": BASELINE,
    "results/grades.csv": "student,points\nada,1\n",
    "question/tests/rubric.toml": "trials = 2\n",
    "image/Dockerfile": "FROM scratch\n",
}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("grade --html P1-1.c P1-2.asm", "it is source code"),
        ("grade P1-2.asm --html new.PY", "a name for source code"),
        ("grade P1-2.asm --html new.asm.txt", "a name for source code"),
        ("grade P1-2.asm --html draft", "holds source code"),
        ("grade P1-2.asm --html work.zip", "holds source code"),
        ("grade P1-2.asm --html link-to-c.html", "source code"),
        ("grade P1-2.asm --html link-to-nothing.html", "source code"),
        ("grade P1-2.asm --html msweep.toml", "being read"),
        ("grade P1-2.asm --rubric mine.toml --html work/../mine.toml", "being read"),
        ("grade P1-2.asm --fields field.txt --html same-as-field.html", "being read"),
        ("grade work.zip --html work.zip", "being read"),
        ("grade work --html work/notes.txt", "folder being read"),
        ("grade P1-2.asm --html nowhere/page.html", "no folder nowhere"),
        ("grade P1-2.asm --html field.txt/page.html", "Not a directory"),
        ("grade P1-2.asm --html work", "a folder"),
        ("run P1-2.asm --html P1-2.asm", "being read"),
        ("run P1-2.asm --field field.txt --html ./field.txt", "being read"),
        ("arena player --html player", "being read"),
        ("arena knowledge --html P1-1.c", "source code"),
        ("bundle gradescope --out work.zip", "holds source code"),
        ("bundle student --out work.zip", "holds source code"),
        ("bundle autolab --out P1-1.c", "is a file"),
        ("bundle autolab --out new.c", "a name for source code"),
        ("bundle autolab --out image", "source code"),
        ("bundle prairielearn --out question --rubric question/tests/rubric.toml", "being read"),
        ("class download --out download", "being graded"),
        ("class download --out download/ada", "being graded"),
        ("class download --out new.asm", "a name for source code"),
        ("class work.zip --out work.zip", "is a file"),
        ("class download --out results --adjust results/grades.csv", "being read"),
    ],
)
def test_an_output_that_would_lose_a_file_is_refused_before_any_work(line, words, call, tmp_path):
    write_tree(tmp_path, FILES)
    os.link("field.txt", "same-as-field.html")
    os.symlink("P1-1.c", "link-to-c.html")
    os.symlink("new.c", "link-to-nothing.html")
    before = read_tree(tmp_path)
    done = call(line)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1) and words in done.err
    assert read_tree(tmp_path) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("source", [BASELINE, ONE_SQUARE, PLAYER, "int main(void)\n{\n}\n", "Go: jr $31"], ids=len)
def test_source_code_is_known_by_its_content_however_it_was_saved(source, encoding, tmp_path):
    (tmp_path / "page.html").write_bytes(source.replace("\n", "\r\n").encode(encoding))
    with pytest.raises(InputError, match="holds source code"):
        check_outputs([tmp_path / "page.html"], [])


def test_two_outputs_cannot_share_a_file(in_tmp_path):
    os.symlink("a.png", "b.png")
    with pytest.raises(InputError, match="two outputs"):
        check_outputs([Path("a.png"), None, in_tmp_path / "b.png"], [])


def test_an_earlier_page_is_replaced_even_in_the_folder_being_graded(call, tmp_path):
    write_tree(tmp_path, {"P1-2.asm": BASELINE})
    for seed in ("918273", "564738"):
        assert call("grade . --trials 2 --html page.html --seed", seed).status == 0
        assert seed in Path("page.html").read_text()


@pytest.mark.parametrize(
    "line",
    ["gradescope --out a.zip", "autolab --out a", "autolab --out a.zip", "github --out .", "student --out a/b.zip"],
)
def test_an_earlier_bundle_is_replaced(line, call):
    assert [call(f"bundle {line}").status for _ in range(2)] == [0, 0]


def test_a_bundle_is_made_again_from_its_own_rubric(call):
    call("bundle prairielearn --out q --seed 918273")
    assert call("bundle prairielearn --out q --rubric q/tests/rubric.toml --trials 7").status == 0
    assert {"seed = 918273", "trials = 7"} <= set(Path("q/tests/rubric.toml").read_text().splitlines())


def test_a_class_is_graded_again_from_its_own_rubric_inside_the_download(call, tmp_path):
    write_tree(tmp_path, {"ada/P1-2.asm": BASELINE, "bo/P1-2.asm": BASELINE})
    assert call("class . --out marks --trials 1 --jobs 1").status == 0
    assert call("class . --out marks --rubric marks/rubric.toml --jobs 1").status == 0


def test_a_page_sent_to_stdout_is_added_to_the_file_that_stdout_is_added_to(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as stdout:
        subprocess.run([*MSWEEP, "run", "baseline.asm", "--html", "/dev/stdout"], stdout=stdout, check=True)
    assert log.read_text().startswith("earlier\n") and log.read_text().rstrip().endswith("</html>")
