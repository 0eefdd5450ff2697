import ast
import io
import subprocess
import tarfile
import zipfile

import pytest

from asm.misasim.assembler import assemble
from harness.classroom.gradebooks import returns
from harness.classroom.gradebooks.returns import HandedIn, ToReturn
from harness.support.text import decode

REPORT = 'Fictícia: 3 / 25\n\nline 1: */ /* """ ends in \\\nand in ??/\ncoding: nothing\rx = \x00\x0c(\u2028)\nlast \\'
ASSEMBLY = "main: addi $1, $0, 1  # é\r\n  jr $31"


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def canvas(student, downloaded, data=b"x = 1\n", layout="canvas", report=REPORT):
    return ToReturn(student, layout, [HandedIn(downloaded, downloaded.rpartition("_")[2], data)], report)


def feedback_zip(feedback):
    return returns.feedback_zip(filter(None, map(returns.returned, feedback)))


def returned(name, data):
    return members(feedback_zip([canvas("1", f"doe_1_2_{name}", data)]).data)[f"doe_1_2_{name}"]


def as_canvas_reads(name, groups=("team_4",)):
    """The user and the attachment."""
    for group in groups:
        name = name.removeprefix(group)
    pieces = [piece for piece in name.rpartition("/")[2].split("_") if piece != "LATE"]
    return tuple(pieces[1:3] if pieces[0] == "anon" else [piece for piece in pieces if piece.isdigit()][:2])


def as_moodle_reads(name):
    """The participant, the plugin and the file's name."""
    _, participant, kind, plugin, file = name.replace("_file/", "_file_/").split("_", 4)
    return participant, f"{kind}_{plugin}", file.lstrip("/")


def test_canvas_gives_each_file_to_its_own_student():
    students = [
        canvas("11", "Section A/doejane_LATE_11_901_P1-1-1.py", report="for 11"),
        canvas("12", "team_4_12_902_P1-1.py", report="for 12"),
        canvas("aB3", "LATE_anon_aB3_903_P1-1.py", layout="anonymous", report="for aB3"),
    ]
    upload = feedback_zip(students)
    got = {as_canvas_reads(name): data.split()[-1].decode() for name, data in members(upload.data).items()}
    assert got == {("11", "901"): "11", ("12", "902"): "12", ("aB3", "903"): "aB3"}
    assert not upload.warnings and not any("/" in name for name in members(upload.data))
    assert feedback_zip(reversed(students)) == upload


@pytest.mark.parametrize("ending", ["", "\n", "\n// open \\", "\r\n\x1a"])
def test_c_with_its_report_builds_without_warnings(ending):
    source = f"int main(void) {{ return 0; }}{ending}".encode()
    data = returned("P1-1.c", source)
    assert data.startswith(source.rstrip(b"\x1a")) and "// Fictícia: 3 / 25".encode() in data
    flags = ["-Werror"] * ("open" not in ending)
    subprocess.run(["gcc", "-std=c99", "-Wall", *flags, "-fsyntax-only", "-xc", "-"], input=data, check=True)


@pytest.mark.parametrize("source", [b"x = 1", b"# coding: ascii\nx = 1\n", b"# coding: latin-1\nx = '\xe9'\r\n", b""])
def test_python_with_its_report_is_the_same_program(source):
    data = returned("P1-1.py", source)
    assert ast.dump(ast.parse(data)) == ast.dump(ast.parse(source)) and b"3 / 25" in data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_assembly_with_its_report_keeps_its_bytes_and_builds_in_misasim(encoding):
    data = returned("P1-2.asm", ASSEMBLY.encode(encoding))
    assert data.startswith(ASSEMBLY.encode(encoding)) and "\r\n# Fictícia: 3 / 25\r\n" in data.decode(encoding)
    assert assemble(decode(data, "P1-2.asm"), strict=True).program


def test_a_file_that_is_not_text_comes_back_as_the_report_alone():
    assert returned("P1-2.asm", b"%PDF-1.7\n\x00").startswith(b"# ==== Feedback")


@pytest.mark.parametrize("ending", ["zip", "tar", "tar-1.gz"])
def test_who_handed_in_an_archive_gets_one_of_the_same_sort(ending):
    name = f"doe_1_2_work.{ending}"
    files = [HandedIn(f"{name}/../src/P1-1.py", "P1-1.py", b"x = 1\n")]
    data = members(feedback_zip([ToReturn("1", "canvas", files, "3 / 25")]).data)[name]
    if ending == "zip":
        inside = members(data)
    else:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:" if ending == "tar" else "r:gz") as archive:
            inside = {member.name: archive.extractfile(member).read() for member in archive}
    assert list(inside) == ["feedback.txt", "src/P1-1.py"]
    assert inside["feedback.txt"] == b"3 / 25" and inside["src/P1-1.py"].endswith(b"# 3 / 25\n")


def test_files_of_one_archive_are_told_apart_by_their_own_names():
    files = [HandedIn("doe_1_2_a.zip", name, b"# x") for name in ("P1-1.py", "P1-2.asm")]
    data = members(feedback_zip([ToReturn("1", "canvas", files, "3 / 25")]).data)["doe_1_2_a.zip"]
    assert list(members(data)) == ["feedback.txt", "P1-1.py", "P1-2.asm"]


@pytest.mark.parametrize(
    "name", ["doe_71_text.html", "doe_jane71_question_71_9001_P1-1.c", "doe_71_2_report.pdf", "doe_71_2_all.rar"]
)
def test_who_cannot_get_feedback_through_canvas_is_listed(name):
    upload = feedback_zip([canvas("71", name)])
    assert not upload.data and upload.warnings[0].endswith("by hand: 71.")


@pytest.mark.parametrize("tail", ["/P1-2.asm", "_/src/P1-2.asm", "_P1-2.asm", "_work.zip/P1-2.asm"])
def test_moodle_gives_the_page_to_its_own_student(tail):
    paths = ["Ana Fictícia_4411_assignsubmission_onlinetext/a.html", f"Ana Fictícia_4411_assignsubmission_file{tail}"]
    upload = feedback_zip([ToReturn("4411", "moodle", [HandedIn(path, "") for path in paths], page="<p>é")])
    got = {as_moodle_reads(name): data for name, data in members(upload.data).items()}
    assert got == {("4411", "assignsubmission_file", "feedback.html"): "<p>é".encode()}


def test_nobody_gets_the_feedback_of_one_who_shares_their_file():
    files = [HandedIn("Team_4_assignsubmission_file/a.c", "a.c")]
    upload = feedback_zip([ToReturn(student, "moodle", files, page=student) for student in "12"])
    assert not upload.data and upload.warnings[0].endswith("1, 2.")


def test_other_systems_have_nothing_to_upload():
    assert feedback_zip([canvas("1", "doe_1_2_a.c", layout="blackboard")]) == (b"", [], {})
